// How a listener is attached decides what it hears and may cancel, though each state's input reaches it all the same.

import { NARROWER } from './events.js';
import { areInLine, areTogether, gainAt, isWithin } from './live-listeners.js';
import { mayRun } from './reach.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./live-listeners.js').Listener} Listener */
/** @typedef {{listener: Listener, was: string, is: string}} Slip Of one of today's listeners. */

const CANCELS = /\bpreventDefault\b/;
export const LOOKS_AT_TARGET = /[tT]arget\b|composedPath|activeElement|:hover/;
const ENDS_DRAG = /^(?:mouse|pointer)up$/;
const CAPTURES = /^"call",\d+,"setPointerCapture",/;

/** @type {(side: Side, listener: Listener) => boolean} */
const cancels = (side, { fn }) => !!fn && !side.versions.libraryOf(fn) && mayRun(side, fn, CANCELS);

/** @type {(sides: Side[], listeners: Listener[][]) => Slip[]} All the recorded ones, and those that today's code has just added. */
export function madePassive(sides, [recorded, today]) {
  return today.flatMap((listener) => {
    if (!listener.isPassive || !cancels(sides[1], listener)) return [];
    const before = recorded.filter((other) => other.event === listener.event && cancels(sides[0], other));
    if (before.length === 0 || before.some(({ isPassive }) => isPassive)) return [];
    return { listener, was: 'it can cancel the event', is: 'it is passive' };
  });
}

/** @type {(sides: Side[], now: Listener[][]) => Slip[]} A listener that cancels whatever it hears has moved up to the page. */
export function widened(sides, [recorded, today]) {
  return today.flatMap((listener) => {
    const { place, event, fn } = listener;
    if (place !== '' || !fn || !CANCELS.test(fn.file.source(fn)) || mayRun(sides[1], fn, LOOKS_AT_TARGET)) return [];
    const [before, now] = [recorded, today].map((all) => all.filter((other) => other.event === event));
    if (before.some((other) => other.place === '')) return [];
    if (before.every((other) => now.some(({ place }) => place === other.place))) return [];
    return { listener, was: 'it cancels the event on an element', is: 'it cancels it on the whole page' };
  });
}

/** @type {(sides: Side[], added: Listener[][]) => Slip[]} `added` has the listeners of one step. A drag ends wherever the button is let go. */
export function narrowedDrag(sides, [recorded, today]) {
  const [before, now] = [recorded, today].map((all) => all.filter(({ event }) => ENDS_DRAG.test(event)));
  const isOnPage = (/** @type {Listener} */ { place }) => place === '';
  if (now.length === 0 || now.some(isOnPage) || before.length === 0 || !before.every(isOnPage)) return [];
  if (sides[1].session.tape.steps.some((step) => CAPTURES.test(`${step.do}`))) return [];
  return [{ listener: now[0], was: 'it hears the whole page', is: 'it hears one element' }];
}

/** @type {(now: Listener[][]) => Slip[]} */
export function uncaptured([recorded, today]) {
  return today.flatMap((listener) => {
    const isThere = (/** @type {Listener} */ other) => areTogether(listener, other);
    if (!recorded.some((it) => isThere(it) && it.captures) || !today.filter(isThere).every((it) => it.missesInner))
      return [];
    return { listener, was: 'it hears the elements inside', is: 'it does not' };
  });
}

/** @type {(sides: Side[], now: Listener[][]) => Slip[]} An element has lost a listener, and got one for less. */
export function narrowedInput(sides, [recorded, today]) {
  /** @type {(listener: Listener) => boolean} */
  const isNew = (listener) => gainAt(listener, [recorded, today]) > 0;
  return NARROWER.flatMap(({ event, others, missed, code }) => {
    const hasCode = (/** @type {Listener} */ { fn }) =>
      !code || (!!fn && !sides[1].versions.libraryOf(fn) && mayRun(sides[1], fn, code, { inOwnCode: true }));
    const lesser = today.filter((it) => others.test(it.event) && it.place !== '' && hasCode(it) && isNew(it));
    const heirs = lesser.length > 0 ? today.filter((it) => it.event === event) : [];
    /** @type {(was: Listener) => boolean} */
    const isLost = (was) => !heirs.some((it) => it.place === was.place || (areInLine(was, it) && isNew(it)));
    const listener = lesser.find(({ place }) =>
      recorded.some((was) => was.event === event && isWithin(was.place, place) && isLost(was)),
    );
    return listener
      ? { listener, was: `it is for ${event}`, is: `it is for ${listener.event}, and misses ${missed}` }
      : [];
  });
}
