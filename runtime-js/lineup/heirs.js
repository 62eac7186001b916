// A function that no state ran may be merged into one that runs, as two handlers are into `turn(-1)` and `turn(1)`.
// Every line of its heir has then run, and nothing has tried that use of it.

import { types } from 'node:util';
import { codeOf } from '../offline/details.js';
import { ownValue } from '../value/builtins.js';
import { bubbling } from './events.js';
import { firedAmong, isSplit, listenersOf, onlyCalls } from './handlers.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./side.js').Side} Side */

/** @type {(side: Side, fn: Fn | undefined) => boolean} */
const hasRun = ({ session }, fn) => !!fn && session.callCounts[fn.index] > 0;

/** @type {(side: Side, fn: Fn | undefined) => boolean} On this tape. */
const isIdleEdit = (side, fn) => !!fn && side.isChanged[fn.index] && !hasRun(side, fn);

/** @type {(recorded: Side, fn: Fn | undefined) => boolean} In any state. */
const isUntried = (recorded, fn) => isIdleEdit(recorded, fn) && !recorded.versions.hints.tested.includes(`${fn?.id}`);

/** @type {(sides: Side[]) => Fn[]} Of an event that has fewer idle handlers than it had. */
function ofHandlers(sides) {
  const [before, now] = sides.map((side) => [...listenersOf(side), ...side.handovers.filter((it) => !it.isGuess)]);
  const hasFired = firedAmong(sides[1], now);
  const events = new Set(before.filter(({ fn }) => isUntried(sides[0], fn)).map(({ event }) => bubbling(event)));
  return [...events].flatMap((event) => {
    const [recorded, today] = [before, now].map((all) => all.filter((it) => bubbling(it.event) === event));
    const [wasIdle, isIdle] = [recorded.filter((it) => !isSplit(it, today)), today].map(
      (all, side) => new Set(all.map(({ fn }) => fn).filter((fn) => isIdleEdit(sides[side], fn))),
    );
    const isKept = (/** @type {Fn | undefined} */ fn) => isIdle.has(sides[0].versions.todayOf(fn));
    if (wasIdle.size <= isIdle.size || ![...wasIdle].some((fn) => isUntried(sides[0], fn) && !isKept(fn))) return [];
    const running = today.filter(
      ({ fn, hasArguments }) => fn && (hasArguments || hasRun(sides[1], fn)) && !sides[1].versions.libraryOf(fn),
    );
    const unfired = running.filter((it) => !hasFired(it));
    const inNewUse = running.filter(({ fn, hasArguments }) => hasArguments || (fn && sides[1].isChanged[fn.index]));
    const heirs = unfired.length > 0 ? unfired : inNewUse;
    return heirs.flatMap(({ fn }) => fn ?? []);
  });
}

/** @type {(sides: Side[]) => Fn[]} A method that is bound in the place of a wrapper gets the event, and its `this` at once. */
function ofWrappers(sides) {
  const [before, now] = sides.map(listenersOf);
  const wrappers = before.filter(({ fn }) => isUntried(sides[0], fn) && !sides[0].versions.todayOf(fn));
  const { port, realm } = sides[1].session;
  return now.flatMap(({ fn, event, at }) => {
    const takesEvent = !!fn && /^[^(]*\(\s*[^\s)]/.test(fn.file.source(fn));
    const isBound = realm.bound.has(Object(port.values.links.get(`app ${at} 0`)));
    /** @type {(wrapper: import('./side.js').Handover) => boolean} */
    const isReplaced = (wrapper) =>
      wrapper.event === event && onlyCalls(wrapper.fn, [fn]) && (isBound || (takesEvent && !passesEvent(wrapper.fn)));
    return fn && wrappers.some(isReplaced) ? fn : [];
  });
}

/** @type {(wrapper: Fn | undefined) => boolean} */
const passesEvent = (wrapper) => /[\w$]\([\w$]+\)[\s;}]*$/.test(`${wrapper?.file.source(wrapper)}`);

/** @type {(sides: Side[], object: object, partner: object) => Fn[]} As in a table of actions. */
function ofMembers([recorded, today], object, partner) {
  if (types.isProxy(object) || types.isProxy(partner) || ArrayBuffer.isView(object)) return [];
  return Object.keys(object).flatMap((key) => {
    const fn = codeOf(recorded.session, ownValue(object, key));
    const heir = isUntried(recorded, fn) ? codeOf(today.session, ownValue(partner, key)) : undefined;
    return heir && hasRun(today, heir) && !today.versions.libraryOf(heir) && !onlyCalls(fn, [heir]) ? heir : [];
  });
}

/** @type {(sides: Side[], partners: Map<object, Set<object>>) => Fn[]} Today's, once both sides have come to their end. */
export function heirsOf(sides, partners) {
  const members = [...partners].flatMap(([object, [partner]]) => ofMembers(sides, object, partner));
  return [...new Set([...ofHandlers(sides), ...ofWrappers(sides), ...members])];
}
