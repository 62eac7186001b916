// The callbacks of mutation observers run in one microtask, among the app's own. The tape tells which effect queued it.

import { soon } from './log.js';

/** @typedef {import('../host/membrane.js').Host} Host */

/** @type {(host: Host | undefined) => boolean} */
const isObserver = (host) => host?.name === 'MutationObserver';

export class Mutations {
  isObserving = false;
  /** The last effect that came before the microtask which is running, or -1. */
  reached = -1;

  /** @param {import('./log.js').Log} log */
  constructor(log) {
    this.log = log;
  }

  /** @type {(effect: number, host: Host | undefined) => void} */
  beforeEffect(effect, host) {
    this.isObserving ||= isObserver(host);
    if (this.isObserving) soon(() => this.reach(effect));
  }

  /** @type {(effect: number) => void} What a later task mutates is not this effect's doing. */
  reach(effect) {
    this.reached = effect;
    soon(() => {
      if (this.reached === effect) this.reached = -1;
    });
  }

  /** @type {(receiver: Host | undefined) => void} Called after the step of a turn that is not nested. */
  enterTurn(receiver) {
    if (this.reached >= 0 && isObserver(receiver)) this.log.event(`"queues",${this.reached}`);
  }
}
