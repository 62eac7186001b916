// A pure function, made from the slice of today's code that it needs, and the probes in its text.

/** @typedef {{returned: unknown} | {threw: unknown}} Outcome */

/**
 * @typedef {object} Run
 * @property {Outcome | null} outcome Null if it took too many steps.
 * @property {boolean} isEngineError It threw what no `throw` of its own made.
 * @property {Set<string>} features The ways that its branches and comparisons went.
 * @property {Map<string, [unknown, unknown]>} compared The first operands that differed, for each comparison.
 */

const EXHAUSTED = Symbol('exhausted');

/** @type {(code: string, mostSteps: number) => (args: unknown[]) => Run} */
export function makeSubject(code, mostSteps) {
  /** @type {Run} */
  let run = { outcome: null, isEngineError: false, features: new Set(), compared: new Map() };
  /** @type {unknown} */
  let thrown;
  // Making its constants is no part of any call.
  let steps = -Infinity;
  const lefts = new Map();
  const step = () => {
    if (++steps > mostSteps) throw EXHAUSTED;
  };
  /** @type {(feature: string, value: unknown) => unknown} */
  const note = (feature, value) => {
    step();
    run.features.add(feature);
    return value;
  };
  const probes = {
    global: globalThis,
    step,
    thrown: (/** @type {unknown} */ value) => (thrown = value),
    branch: (/** @type {string} */ id, /** @type {unknown} */ value) => note(`${id} ${!value}`, value),
    left: (/** @type {string} */ id, /** @type {unknown} */ value) => lefts.set(id, value).get(id),
    /** @type {(leftId: string, id: string, right: unknown) => unknown} */
    right(leftId, id, right) {
      const left = lefts.get(leftId);
      if (left !== right && !run.compared.has(id)) run.compared.set(id, [left, right]);
      return note(`${id} ${left === right ? 'same' : 'other'}`, right);
    },
  };
  const subject = new Function('$$', code)(probes);
  return (args) => {
    run = { outcome: null, isEngineError: false, features: new Set(), compared: new Map() };
    [steps, thrown] = [0, EXHAUSTED];
    try {
      run.outcome = { returned: Reflect.apply(subject, undefined, args) };
    } catch (threw) {
      run.outcome = { threw };
      run.isEngineError = threw !== thrown;
    }
    // The function may have caught what was meant to stop it.
    if (steps > mostSteps) run.outcome = null;
    return run;
  };
}
