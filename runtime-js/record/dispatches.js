// An event tells where its dispatch is. The tape gets that at the start of each turn, for each event that is under way.

import { headOf } from '../host/exchange.js';
import { getProperty } from '../value/builtins.js';
import { soon } from './log.js';

/** @typedef {import('../host/membrane.js').Host} Host */

const MEMBERS = ['target', 'currentTarget', 'eventPhase'];

export class Dispatches {
  /** @type {{event: Host, isNested: boolean}[]} */
  open = [];
  /** Whether no microtask has run since a listener was entered. */
  areMicrotasksWaiting = false;

  /**
   * @param {import('./incoming.js').Incoming} incoming
   * @param {import('./log.js').Log} log
   */
  constructor(incoming, log) {
    this.incoming = incoming;
    this.log = log;
  }

  /** @type {(event: Host | undefined, isNested: boolean) => void} Called after a turn's step, with the event that it brings. */
  enterTurn(event, isNested) {
    if (!isNested) this.noteIfAtOnce(event);
    if (!event && this.open.length === 0) return;
    const all = this.open;
    this.open = [];
    for (let i = 0; i < all.length; i++) if (all[i].event !== event) this.note(all[i]);
    if (event) this.note({ event, isNested });
  }

  /** @type {(event: Host | undefined) => void} Microtasks run after each listener, unless a script that is not recorded is dispatching. */
  noteIfAtOnce(event) {
    if (this.areMicrotasksWaiting) return this.log.event('"atOnce"');
    if (!event) return;
    this.areMicrotasksWaiting = true;
    soon(() => (this.areMicrotasksWaiting = false));
  }

  /** @type {(dispatch: {event: Host, isNested: boolean}) => void} */
  note(dispatch) {
    const { id, real } = dispatch.event;
    for (let i = 0; i < MEMBERS.length; i++) {
      this.incoming.take(getProperty(real, MEMBERS[i]));
      this.log.fact(headOf('get', id, MEMBERS[i]), this.incoming.text);
    }
    if (real.eventPhase) this.open[this.open.length] = dispatch;
  }

  /**
   * A dispatch that the app itself began ends with no step between. On the tape, the answer after it would hide the
   * answer during it, and an offline run knows it anyway.
   * @type {(host: Host, key: PropertyKey) => boolean}
   */
  goesWithoutSaying(host, key) {
    if (key !== 'currentTarget' && key !== 'eventPhase') return false;
    for (let i = 0; i < this.open.length; i++)
      if (this.open[i].event === host) return this.open[i].isNested && !host.real.eventPhase;
    return false;
  }
}
