// The switches that Rust writes into the code, one for each mutant. The code is compiled once, and
// `switchboard.active` says which mutant it is.

import { Script } from 'node:vm';
import { loadProgram } from '../offline/program.js';

const NONE = -1;

export const switchboard = {
  active: NONE,
  /**
   * Told of each switch that the unmutated code passes. A mutant is infected where it would have computed
   * something else; a test that never infects it cannot fail with it.
   * @type {((mutant: number, isInfected: boolean) => void) | null}
   */
  observer: null,
};

/** @type {<T>(mutant: number, run: () => T) => T} */
export function withMutant(mutant, run) {
  switchboard.active = mutant;
  try {
    return run();
  } finally {
    switchboard.active = NONE;
  }
}

/** @type {(operator: string, a: any, b: any) => unknown} It is also compiled in the app's realm, so it uses no outer name. */
function compute(operator, a, b) {
  // prettier-ignore
  switch (operator) {
    case '===': return a === b;
    case '!==': return a !== b;
    case '<': return a < b;
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '>': return a > b;
    case '<=': return a <= b;
    case '>=': return a >= b;
    case '/': return a / b;
    // eslint-disable-next-line eqeqeq
    case '==': return a == b;
    // eslint-disable-next-line eqeqeq
    case '!=': return a != b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<<': return a << b;
    case '>>': return a >> b;
    default: return a >>> b;
  }
}

/** @type {(value: unknown) => boolean} Whether an operator can neither run the app's code on it nor throw. */
const isPlain = (value) =>
  typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean' || value == null;

/** @type {(mutant: number, isInfected: boolean) => boolean} */
function isOn(mutant, isInfected) {
  switchboard.observer?.(mutant, isInfected);
  return mutant === switchboard.active;
}

/** The methods are called as `crates/tracepin-mutate/src/switches.rs` shows. */
class Switches {
  /** @type {unknown} The left operand of the last `stops`. */
  left;

  /** @param {typeof compute} computeInRealm An error that an operator throws must be of the app's realm. */
  constructor(computeInRealm) {
    this.computeInRealm = computeInRealm;
  }

  /** @type {(mutant: number) => boolean} */
  on(mutant) {
    return isOn(mutant, true);
  }

  /** @type {(mutant: number, value: unknown) => unknown} */
  always(mutant, value) {
    return isOn(mutant, !value) || value;
  }

  /** @type {(mutant: number, value: unknown) => unknown} */
  never(mutant, value) {
    return !isOn(mutant, !!value) && value;
  }

  /** @type {(mutant: number, value: boolean) => boolean} */
  not(mutant, value) {
    return isOn(mutant, true) !== value;
  }

  /** @type {(mutant: number, value: unknown) => unknown} */
  nothing(mutant, value) {
    return isOn(mutant, value !== undefined) ? undefined : value;
  }

  /** @type {(left: unknown, mutant: number, written: string, mutated: string) => boolean} Whether `&&`, `||` or `??` ends at its left operand. */
  stops(left, mutant, written, mutated) {
    const operator = isOn(mutant, true) ? mutated : written;
    this.left = left;
    return operator === '&&' ? !left : operator === '||' ? !!left : left !== undefined && left !== null;
  }

  /** @type {(a: unknown, b: unknown, written: string, first: number, one: string, second?: number, other?: string) => unknown} */
  binary(a, b, written, first, one, second, other) {
    const { active, observer } = switchboard;
    const arePlain = isPlain(a) && isPlain(b);
    if (observer) {
      const differs = (/** @type {string} */ operator) =>
        !arePlain || !Object.is(compute(written, a, b), compute(operator, a, b));
      observer(first, differs(one));
      if (second !== undefined) observer(second, differs(`${other}`));
    }
    const operator = /** @type {string} */ (active === first ? one : active === second ? other : written);
    return arePlain || operator === '===' || operator === '!=='
      ? compute(operator, a, b)
      : this.computeInRealm(operator, a, b);
  }
}

const COMPUTE = new Script(`(${compute})`);
const DECLARE = new Script('const $$m = $$;');

/** @type {(path: string) => import('../offline/program.js').Program} A program whose code has switches. */
export function loadSwitched(path) {
  const program = loadProgram(path);
  program.prepare = (realm) => {
    realm.global.$$ = new Switches(realm.run(COMPUTE));
    realm.run(DECLARE);
    delete realm.global.$$;
  };
  return program;
}
