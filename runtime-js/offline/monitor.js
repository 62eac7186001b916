// What the hooks of one realm report to, and the way to end a run from inside.

/** Thrown through the app to end a run. The app may catch it, so every later hook throws it again. */
export const STOP = Object.freeze({ stopped: true });

/**
 * @typedef {object} Finding Why a run is not green.
 * @property {'failed' | 'inconclusive'} verdict
 * @property {string} message
 * @property {{where: string, recorded: string, replayed: string}} [difference]
 * @property {string[]} [missing]
 * @property {boolean} [load]
 * @property {boolean} [readsBoot]
 * @property {string} [extraLoad]
 * @property {boolean} [certain] State that could not be placed is not to blame.
 */

export class Monitor {
  /** Whether objects and variables are being noted. */
  on = false;
  /** Calls and branches so far. */
  steps = 0;
  limit = Infinity;
  /** Counts scopes, so that one can tell those that a call made. */
  serial = 0;
  /** @type {Finding | null} */
  stopped = null;
  /** @type {(object: any) => void} */
  touch = () => {};
  /** @type {(cell: import('./scopes.js').Cell) => void} */
  use = () => {};

  /** @type {(finding: Finding) => never} */
  stop(finding) {
    this.stopped ??= finding;
    this.limit = -1;
    throw STOP;
  }

  /** @returns {never} */
  exhausted() {
    return this.stop({ verdict: 'failed', message: `it hangs: still running after ${this.limit} steps` });
  }

  /** @type {(limit: number) => void} */
  restart(limit) {
    this.steps = 0;
    this.limit = limit;
    this.stopped = null;
  }
}
