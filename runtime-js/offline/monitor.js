// What the hooks of one realm report to, and the way to end a run from inside.

/** Thrown through the app to end a run. The app may catch it, so every later hook throws it again. */
export const STOP = Object.freeze({ stopped: true });

/** @typedef {import('../compare/findings.js').Doubt} Doubt */

/** @type {(keyof ProxyHandler<object>)[]} */
const TRAPS = [
  'get',
  'set',
  'has',
  'ownKeys',
  'getOwnPropertyDescriptor',
  'defineProperty',
  'deleteProperty',
  'getPrototypeOf',
  'setPrototypeOf',
  'isExtensible',
  'preventExtensions',
  'apply',
  'construct',
];

/** The handler of an object that stands for one which is not known. Whatever is done with it ends the run. */
class Tripwire {
  /** @param {(trap: string, key: unknown) => unknown} trip */
  constructor(trip) {
    this.trip = trip;
  }
}
for (const trap of TRAPS) {
  /** @type {(this: Tripwire, target: object, key: unknown) => unknown} */
  const handle = function (_target, key) {
    return this.trip(trap, key);
  };
  Reflect.set(Tripwire.prototype, trap, handle);
}

/** @type {(target: object, trip: Tripwire['trip']) => object} */
export const tripwire = (target, trip) => new Proxy(target, /** @type {ProxyHandler<object>} */ (new Tripwire(trip)));

export class Monitor {
  /** Whether objects and variables are being noted. */
  on = false;
  /** Calls and branches so far. */
  steps = 0;
  limit = Infinity;
  /** Counts scopes, so that one can tell those that a call made. */
  serial = 0;
  /** @type {Doubt | null} */
  stopped = null;
  /** @type {(object: object) => void} */
  touch = () => {};
  /** @type {(cell: import('./scopes.js').Cell) => void} */
  use = () => {};

  /** @type {(why: Doubt) => never} */
  stop(why) {
    this.stopped ??= why;
    this.limit = -1;
    throw STOP;
  }

  /** @returns {never} */
  exhausted() {
    return this.stop({ cause: 'hang', message: `it hangs: still running after ${this.limit} steps` });
  }

  /** @type {(limit: number) => void} */
  restart(limit) {
    this.steps = 0;
    this.limit = limit;
    this.stopped = null;
  }
}
