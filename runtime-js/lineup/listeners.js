// Listeners may move up and down the page. But after each step, input must be heard where it was, and no more often.

import { entryOf } from '../value/encode.js';
import { isOfBoot, madeOnce, onceForOneKey, signalSpent, usedUp } from './early-ends.js';
import { HEIRS, INPUT, NEWS, bubbling } from './events.js';
import { LOOKS_AT_TARGET, madePassive, narrowedDrag, narrowedInput, uncaptured, widened } from './listening.js';
import { Lists } from './lists.js';
import { LiveListeners, areInLine, areTogether, gainAt } from './live-listeners.js';

/** @typedef {import('./live-listeners.js').Listener} Listener */
/** @typedef {import('./effects.js').Finding} Finding */

/** @type {(a: Listener, b: Listener) => boolean} Whether they are one handler on two elements, as on the items of a list. */
const areFellows = (a, b) => !!a.fn && a.fn === b.fn && a.event === b.event && !areInLine(a, b);

/** @type {(listeners: Listener[], test: (listener: Listener) => boolean) => number} */
const count = (listeners, test) => listeners.filter(test).length;

export class ListenerLineup {
  /** @type {Listener[][]} Those of each side when the last step ended. */
  before = [[], []];
  /** @type {Listener[][]} */
  now = [[], []];

  /**
   * @param {import('./versions.js').Versions} versions
   * @param {import('./side.js').Side[]} sides
   */
  constructor(versions, sides) {
    this.versions = versions;
    this.sides = sides;
    this.lists = new Lists(sides[0]);
    this.live = sides.map(({ session }) => new LiveListeners(session));
  }

  /** @type {(step: number) => Finding[]} Called for each step in turn. */
  compare(step) {
    const ends = this.sides.map((side) => side.rangeOf(step)[1]);
    // A page that has been left tells of no places.
    if (this.sides.some(({ session: { tape } }, side) => tape.left && ends[side] === tape.steps.length)) return [];
    this.before = this.now;
    this.now = this.live.map((live, side) =>
      live.upTo(ends[side]).filter(({ event }) => INPUT.test(event) || NEWS.test(event)),
    );
    const [recorded, today] = this.now;
    /** @type {(side: number, listener: Listener | undefined, was: string, is: string) => Finding[]} */
    const finding = (side, listener, was, is) => {
      if (!listener) return [];
      const fn = this.versions.todayOf(this.sides[side].makers.get(listener.at ?? -1)?.author);
      const where = `the listener ${listener.fn?.label ?? 'in an attribute'} for ${listener.event}`;
      return [{ side, at: Math.max(0, ends[side] - 1), fn, where, recorded: was, replayed: is }];
    };
    const kept = new Set(today.map(({ place, fn }) => `${place} ${fn?.index}`));
    const moved = recorded.filter(({ place, fn }) => !fn || !kept.has(`${place} ${this.versions.todayOf(fn)?.index}`));
    const lost =
      moved.find((it) => this.mustStay(it) && !this.isHeardToday(it)) ??
      recorded.find((it) => this.isUnheard(it, ends[1]));
    const doubled = today.find((it) => this.isDoubled(it, this.sides[1].rangeOf(step)[0]));
    const left = today.find((it) => this.isLeftOver(it) || this.outstays(it));
    return [
      ...finding(0, lost, 'it is there when the step ends', 'nothing listens there'),
      ...finding(1, doubled, 'it is there once', 'it is added again'),
      ...finding(1, left, 'it is removed', 'it stays'),
      ...this.slips(step, !!lost).flatMap(({ listener, was, is }) => finding(1, listener, was, is)),
    ];
  }

  /** @type {(step: number, isOneLost: boolean) => import('./listening.js').Slip[]} */
  slips(step, isOneLost) {
    const { sides, now, live } = this;
    const added = live.map((each, side) => each.addedIn(sides[side].rangeOf(step)));
    const ends = sides.map((side) => side.rangeOf(step)[1]);
    const aborted = live.map((each, side) => each.placed(each.aborted, ends[side]));
    const spent = live[1].placed([...live[1].spent, ...live[1].replaced], ends[1]);
    // One that a step adds to the whole page, or with a signal, may be there only while it is needed.
    const ended = [...spent, ...aborted[1]].filter((it) => isOfBoot(sides[1], it) || (it.isOnce && it.place !== ''));
    return [
      ...madePassive(sides, [now[0], added[1]]),
      ...widened(sides, now),
      ...uncaptured(now),
      ...narrowedInput(sides, now),
      ...this.lists.unheardItems(step, now, added[1]),
      ...(isOneLost ? [] : usedUp(sides, now, ended)),
      ...madeOnce(sides, now),
      ...onceForOneKey(added),
      ...signalSpent(sides, now[1], aborted),
      ...(step > 0 ? narrowedDrag(sides, added) : []),
    ];
  }

  /** @type {(fn: Listener['fn']) => boolean} */
  isUnedited(fn) {
    const today = this.versions.todayOf(fn);
    return !!today && !this.versions.isChanged(today) && !this.versions.libraryOf(today);
  }

  /** @type {(listener: Listener) => boolean} One that fires, or is the whole page's, may have come to be attached only while it is needed. */
  mustStay({ event, place, isShown, hasFired, fn, at }) {
    if (!isShown) return false;
    if (at === undefined) return !hasFired;
    // Where an event has no listener at all, `handlers.js` tells whether another may stand for it.
    if (!fn || this.versions.libraryOf(fn) || !this.live[1].events.has(event)) return false;
    if (!hasFired && place !== '') return true;
    return this.isUnedited(fn) && this.live[1].spent.some(({ type }) => bubbling(type) === event);
  }

  /** @type {(listener: Listener) => boolean} */
  isHeardToday(listener) {
    const today = this.now[1];
    const counterpart = this.versions.todayOf(listener.fn);
    const isOwn = (/** @type {Listener} */ { fn }) => !!counterpart && fn === counterpart;
    const inLine = today.filter((other) => areInLine(listener, other));
    if (inLine.some(isOwn)) return true;
    const mayPassOn = (/** @type {Listener} */ { fn }) => !this.isUnedited(fn) || !today.some(isOwn);
    const isStillDirect = this.now[0].some((other) => areFellows(listener, other) && gainAt(other, this.now) >= 0);
    const mayStandFor = (/** @type {Listener} */ other) =>
      !isStillDirect || other.place === listener.place || gainAt(other, this.now) > 0;
    return inLine.some((other) => other.event === listener.event && mayPassOn(other) && mayStandFor(other));
  }

  /** @type {(listener: Listener, end: number) => boolean} States may fire another event with it, and hide its loss. */
  isUnheard(listener, end) {
    const { event, place, isShown, fn } = listener;
    const heirs = entryOf(HEIRS, event);
    if (!heirs || !isShown || place === '' || !fn || this.versions.libraryOf(fn)) return false;
    if (this.now[1].some((other) => heirs.includes(other.event) && areInLine(listener, other))) return false;
    // A list may have no item left that would have a listener of its own.
    if (event !== 'input' && LOOKS_AT_TARGET.test(fn.file.source(fn))) return false;
    return !this.live[1].addsLater(event, end);
  }

  /** @type {(listener: Listener, stepStart: number) => boolean} Whether it has joined a copy of itself, where the recorded code added none. */
  isDoubled(listener, stepStart) {
    const { fn, at = -1, event } = listener;
    if (!fn || at < stepStart || !this.versions.isChanged(fn)) return false;
    const isCopy = (/** @type {Listener} */ other) => other.fn === fn && areTogether(listener, other);
    const copies = count(this.now[1], isCopy);
    if (!this.before[1].some(isCopy) || copies <= count(this.before[1], isCopy)) return false;
    const there = this.now[0].filter((other) => areInLine(listener, other) && other.event === event);
    const [was, is] = [this.before[0], this.now[0]].map((all) => count(all, (other) => other.event === event));
    // A library keeps many handlers behind one listener.
    return there.length > 0 && is <= was && !there.some((other) => other.fn && this.versions.libraryOf(other.fn));
  }

  /** @type {(listener: Listener) => boolean} As in a drag, both sides began to listen on the whole page in one step, and only today's still does. */
  outstays({ place, event, at = -1, fn }) {
    const isAlike = (/** @type {Listener} */ other) => other.place === '' && other.event === event;
    if (place !== '' || !fn || this.versions.libraryOf(fn) || this.now[0].some(isAlike)) return false;
    const step = this.sides[1].stepsBefore(at);
    return step > 0 && this.live[0].addedIn(this.sides[0].rangeOf(step)).some(isAlike);
  }

  /** @type {(listener: Listener) => boolean} */
  isLeftOver(listener) {
    const removed = this.before[0].filter((other) => areTogether(listener, other));
    const isNear = (/** @type {Listener} */ other) => areTogether(listener, other);
    if (removed.length === 0 || count(this.now[0], isNear) >= removed.length) return false;
    if (count(this.now[1], isNear) <= count(this.now[0], isNear)) return false;
    const isSame = (/** @type {Listener} */ { fn }) => this.versions.todayOf(fn) === listener.fn;
    const isForgotten =
      this.isUnedited(listener.fn) && removed.some(isSame) && !this.now[0].filter(isNear).some(isSame);
    return isForgotten || this.live[1].misnamed.has(listener.at ?? -1);
  }
}
