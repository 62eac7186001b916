// How a listener is attached decides what it hears and may cancel, though each state's input reaches it all the same.

import { areTogether } from './live-listeners.js';
import { mayRun } from './reach.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./live-listeners.js').Listener} Listener */
/** @typedef {{listener: Listener, was: string, is: string}} Slip Of one of today's listeners. */

const CANCELS = /\bpreventDefault\b/;
const LOOKS_AT_TARGET = /[tT]arget\b|composedPath|activeElement|:hover/;
/** What lets a function do its work only once. */
const GUARD = /\bif \(!?[\w$.#]+\)\s*\{?\s*return\b|\bif \(![\w$.#]+\)|\.disabled = true/;
/** What may take a listener away, alone or with its page. */
const UNLISTENS =
  /removeEventListener|\.(?:off|abort|submit|reload|assign)\(|\.on[a-z]+ *= |\blocation(?:\.href)? *=[^=]|location\.replace/;
/** The same with its element. */
const REMOVES_ELEMENT = /removeChild|\.remove\(\)|innerHTML|\bhidden\b|['"]none['"]/;
const PICKS_KEY = /\.(?:keyCode|key|code|which)\b|\{ *key *\}/;
/** A removal that comes before any condition, or after the last block. */
const ALWAYS_REMOVES = /^(?:(?!\bif\b|\bswitch\b|&&)[^])*removeEventListener|[;}]\s*[\w$.]*removeEventListener[^}]*\}$/;
const MAKES_CONTROLLER = /^"new",\d+,"AbortController"/;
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

/** @type {(side: Side, listener: Listener) => boolean} Nothing will add such a one again. */
export const isOfBoot = (side, { at = 0 }) => side.stepsBefore(at) <= side.bootStep;

/** @type {(sides: Side[], now: Listener[][], ended: Listener[]) => Slip[]} `ended` has those of today's that `once`, a signal or another handler has ended. */
export function usedUp(sides, [recorded, today], ended) {
  return ended.flatMap((listener) => {
    const isThere = (/** @type {Listener} */ other) => areTogether(listener, other);
    const staying = recorded.filter(isThere);
    if (!listener.isShown || staying.length <= today.filter(isThere).length) return [];
    if (staying.some(({ fn }) => mayRun(sides[0], fn, GUARD))) return [];
    return { listener, was: 'it is there when the step ends', is: 'nothing listens there' };
  });
}

/** @type {(sides: Side[], now: Listener[][]) => Slip[]} One that no state fires shows only in its options that it will end. */
export function madeOnce(sides, [recorded, today]) {
  return today.flatMap((listener) => {
    if (!listener.isOnce || listener.hasFired || !isOfBoot(sides[1], listener)) return [];
    const before = recorded.filter((other) => areTogether(listener, other));
    const endings = listener.place === '' ? [GUARD, UNLISTENS] : [GUARD, UNLISTENS, REMOVES_ELEMENT];
    const mayEnd = (/** @type {Listener} */ { isOnce, fn }) =>
      isOnce || endings.some((pattern) => mayRun(sides[0], fn, pattern));
    if (before.length === 0 || before.some(mayEnd)) return [];
    return { listener, was: 'it hears each event', is: 'it hears only the first' };
  });
}

/** @type {(added: Listener[][]) => Slip[]} `added` has the listeners of one step. Any other key uses up one that waits for Escape. */
export function onceForOneKey([recorded, today]) {
  return today.flatMap((listener) => {
    const source = listener.fn?.file.source(listener.fn) ?? '';
    if (!listener.isOnce || !listener.event.startsWith('key')) return [];
    if (!PICKS_KEY.test(source) || source.includes('addEventListener')) return [];
    const before = recorded.filter((other) => other.event === listener.event);
    const endsAtOnce = (/** @type {Listener} */ { isOnce, fn }) =>
      isOnce || !fn || ALWAYS_REMOVES.test(fn.file.source(fn));
    if (before.length === 0 || before.some(endsAtOnce)) return [];
    return { listener, was: 'it waits for its key', is: 'any key ends it' };
  });
}

/** @type {(sides: Side[], today: Listener[], aborted: Listener[][]) => Slip[]} A signal that has ended one drag ends each later one at once. */
export function signalSpent(sides, today, aborted) {
  const { session, makers } = sides[1];
  const lastMade = session.tape.steps.findLastIndex((step) => MAKES_CONTROLLER.test(`${step.do}`));
  if (aborted[0].length > 0 || lastMade >= session.tape.boot) return [];
  return aborted[1].flatMap((listener) => {
    const adders = [...sides[1].runningAt(Number(listener.at)), makers.get(Number(listener.at))?.fn];
    if (isOfBoot(sides[1], listener) || !today.some(({ fn }) => fn && adders.includes(fn))) return [];
    return { listener, was: 'it is added each time', is: 'its signal is aborted for good' };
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
