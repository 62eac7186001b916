// The listener of a list may move down to its items. Then each item that comes later needs one too.

import { areInLine, gainAt, isWithin } from './live-listeners.js';

/** @typedef {import('./live-listeners.js').Listener} Listener */

const INSERTS = /^"call",(\d+),"(?:append(?:Child)?|prepend|insert(?:Before|AdjacentHTML))",/;

export class Lists {
  /** @type {Map<number | undefined, Listener>} One of today's for each recorded one that has moved down. The list may be empty by now. */
  #heirs = new Map();

  /** @param {import('./side.js').Side} recorded */
  constructor(recorded) {
    this.recorded = recorded;
  }

  /** @type {(step: number, now: Listener[][], added: Listener[]) => import('./listening.js').Slip[]} Called for each step in turn. `added` are today's. */
  unheardItems(step, now, added) {
    const steps = this.recorded.session.tape.steps.slice(...this.recorded.rangeOf(step));
    const grown = new Set(steps.map(({ do: text }) => Number(INSERTS.exec(`${text}`)?.[1])));
    return now[0].flatMap((list) => {
      if (list.place === '' || gainAt(list, now) >= 0) return [];
      const near = (/** @type {Listener[]} */ all) =>
        all.filter((it) => it.event === list.event && areInLine(list, it));
      const gained = near(now[1]).filter((it) => gainAt(it, now) > 0);
      if (gained.some((it) => isWithin(list.place, it.place))) return [];
      const listener = gained[0] ?? this.#heirs.get(list.at);
      if (listener) this.#heirs.set(list.at, listener);
      if (!listener || !grown.has(Number(list.target)) || near(added).length > 0) return [];
      return { listener, was: 'it hears each new item', is: 'an item has come that it does not hear' };
    });
  }
}
