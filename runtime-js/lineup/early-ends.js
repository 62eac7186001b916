// A listener that ends sooner than it did still hears all that a short state sends it.

import { areTogether } from './live-listeners.js';
import { mayRun } from './reach.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./live-listeners.js').Listener} Listener */
/** @typedef {import('./listening.js').Slip} Slip */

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

/** @type {(side: Side, listener: Listener) => boolean} Nothing will add such a one again. */
export const isOfBoot = (side, { at = 0 }) => side.stepsBefore(at) <= side.bootStep;

/** @type {(side: Side, listener: Listener) => Listener[]} A library's listener stands for the handlers that it was given. */
function behind({ versions, handovers }, listener) {
  if (!listener.fn || !versions.libraryOf(listener.fn)) return [listener];
  const given = handovers.filter(({ event, fn }) => event === listener.event && fn && !versions.libraryOf(fn));
  if (given.length === 0) return [{ ...listener, fn: undefined }];
  return given.map(({ fn, to }) => ({ ...listener, fn, isOnce: typeof to === 'object' && /\bonc?e$/.test(to.label) }));
}

/** @type {(side: Side, recorded: Listener[], endings: RegExp[]) => boolean} Whether one of them may do its work only once. */
function mayEnd(side, recorded, endings) {
  const handlers = recorded.flatMap((listener) => behind(side, listener));
  return handlers.some(({ isOnce, fn }) => isOnce || endings.some((it) => mayRun(side, fn, it, { inOwnCode: true })));
}

/** @type {(sides: Side[], now: Listener[][], ended: Listener[]) => Slip[]} `ended` has those of today's that `once`, a signal or another handler has ended. */
export function usedUp(sides, [recorded, today], ended) {
  return ended.flatMap((listener) => {
    const isThere = (/** @type {Listener} */ other) => areTogether(listener, other);
    const staying = recorded.filter(isThere);
    if (!listener.isShown || staying.length <= today.filter(isThere).length) return [];
    if (mayEnd(sides[0], staying, [GUARD])) return [];
    return { listener, was: 'it is there when the step ends', is: 'nothing listens there' };
  });
}

/** @type {(sides: Side[], now: Listener[][]) => Slip[]} One that no state fires shows only in its options that it will end. */
export function madeOnce(sides, [recorded, today]) {
  return today.flatMap((listener) => {
    if (!listener.isOnce || listener.hasFired || !isOfBoot(sides[1], listener)) return [];
    const before = recorded.filter((other) => areTogether(listener, other));
    const endings = listener.place === '' ? [GUARD, UNLISTENS] : [GUARD, UNLISTENS, REMOVES_ELEMENT];
    if (before.length === 0 || mayEnd(sides[0], before, endings)) return [];
    return { listener, was: 'it hears each event', is: 'it hears only the first' };
  });
}

/** @type {(added: Listener[][]) => Slip[]} `added` has the listeners of one step. Any other key uses up one that waits for Escape. */
export function onceForOneKey([recorded, today]) {
  return today.flatMap((listener) => {
    if (!listener.isOnce || !listener.event.startsWith('key')) return [];
    const source = listener.fn?.file.source(listener.fn) ?? '';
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
  if (aborted[0].length > 0 || aborted[1].length === 0) return [];
  const { session, makers } = sides[1];
  const lastMade = session.tape.steps.findLastIndex((step) => MAKES_CONTROLLER.test(`${step.do}`));
  if (lastMade >= session.tape.boot) return [];
  return aborted[1].flatMap((listener) => {
    const adders = [...sides[1].runningAt(Number(listener.at)), makers.get(Number(listener.at))?.fn];
    if (isOfBoot(sides[1], listener) || !today.some(({ fn }) => fn && adders.includes(fn))) return [];
    return { listener, was: 'it is added each time', is: 'its signal is aborted for good' };
  });
}
