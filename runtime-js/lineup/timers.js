// Timers may move, but a function must wait as long as it did, and what was to run later must still run then.

import { isMethod, takesHostForThis } from '../offline/receivers.js';
import { mayRun } from './reach.js';
import { timersOf } from './taped-timers.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./side.js').Call} Call */
/** @typedef {import('./taped-timers.js').Timer} Timer */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {import('./versions.js').Versions} Versions */
/** @typedef {import('../offline/program.js').Fn} Fn */

/** A shorter timer only yields or animates, and may become a microtask or a frame. */
const SHORTEST_WAIT = 50;
const UNAWAITED = 'a timer that no state waits for';

/** @type {(timer: Timer) => boolean} */
const isWaiting = ({ hasFired, isCleared }) => !hasFired && !isCleared;

/** @type {(versions: Versions, timer: Timer) => Fn | undefined} The edited function that set it, by itself or through helpers that only one version has. */
function setterOf(versions, { maker }) {
  if (!maker || maker.author !== maker.fn) return undefined;
  /** @type {Call | undefined} */
  let call = maker;
  while (call && (call.fn.id === null || !versions.todayOf(call.fn))) call = call.edited;
  return versions.todayOf(call?.fn);
}

/** @type {(versions: Versions, timer: Timer) => Fn | undefined} */
const callbackOf = (versions, { callback }) => (versions.isLoose(callback) ? undefined : versions.todayOf(callback));

/** @type {(recorded: Timer[], today: Timer[]) => [Timer, Timer] | undefined} Where their numbers differ, one delay in common is enough. */
function withOtherDelays(recorded, today) {
  if (recorded.length === today.length) {
    const index = recorded.findIndex(({ delay }, i) => delay !== today[i].delay);
    return index < 0 ? undefined : [recorded[index], today[index]];
  }
  const delays = new Set(recorded.map(({ delay }) => delay));
  return delays.size === 0 || today.some(({ delay }) => delays.has(delay)) ? undefined : [recorded[0], today[0]];
}

/** @type {(versions: Versions, recorded: Timer[], today: Timer[]) => Finding[]} */
function otherDelays(versions, recorded, today) {
  /** @type {(keyOf: typeof setterOf) => Timer[][][]} For each key, the timers of both sides. */
  const groupsBy = (keyOf) => {
    const keys = new Set(today.map((timer) => keyOf(versions, timer)).filter(Boolean));
    return [...keys].map((key) => [recorded, today].map((all) => all.filter((it) => keyOf(versions, it) === key)));
  };
  // A function may come to set timers of quite another use.
  const bySetter = groupsBy(setterOf).filter(([a, b]) => a.length === b.length);
  return [...bySetter, ...groupsBy(callbackOf)].flatMap(([a, b]) => {
    const pair = withOtherDelays(a, b);
    if (!pair) return [];
    const [was, is] = pair.map(({ delay }) => `${delay} ms`);
    const fn = setterOf(versions, pair[1]) ?? pair[1].maker?.author;
    return { side: 1, at: pair[1].at, fn, where: 'the delay of a timer', recorded: was, replayed: is };
  });
}

/** @type {(versions: Versions, recorded: Timer, today: Timer) => boolean} New code and libraries may pass the call on. */
function mayRunSame(versions, recorded, { callback }) {
  const counterpart = recorded.callback ? versions.todayOf(recorded.callback) : undefined;
  if (!counterpart || !callback || callback === counterpart) return true;
  return versions.isChanged(callback) || !!versions.libraryOf(callback);
}

/** @type {(timer?: Timer) => string} */
const describe = (timer) => (timer ? `${timer.callback?.label ?? 'code'} after ${timer.delay} ms` : 'none');

/** @type {(versions: Versions, recorded: Timer[], today: Timer[]) => Finding[]} */
function otherwiseWaiting(versions, recorded, today) {
  const where = UNAWAITED;
  /** @type {Finding[]} */
  const findings = [];
  for (const timer of recorded.filter(isWaiting)) {
    const alike = today.filter(({ delay, isCleared }) => delay === timer.delay && !isCleared);
    if (versions.isLoose(timer.maker?.fn) || alike.some((other) => mayRunSame(versions, timer, other))) continue;
    const fn = versions.todayOf(timer.maker?.author);
    findings.push({ side: 0, at: timer.at, fn, where, recorded: describe(timer), replayed: describe(alike[0]) });
  }
  for (const timer of today.filter(isWaiting)) {
    const callback = callbackOf(versions, timer);
    if (!callback || versions.isChanged(callback)) continue;
    const alike = recorded.filter((other) => callbackOf(versions, other) === callback);
    if (alike.length === 0 || alike.some(({ isCleared }) => !isCleared)) continue;
    const fn = timer.maker?.author;
    findings.push({ side: 1, at: timer.at, fn, where, recorded: 'it is cleared', replayed: describe(timer) });
  }
  return findings;
}

/** @type {(timer: Timer) => number} */
const conditionsIn = ({ callback }) => callback?.file.source(callback).match(/\bif\b|&&|\|\||\?/g)?.length ?? 0;

/** @type {(versions: Versions, recorded: Timer[], today: Timer[]) => Finding[]} Whatever their callbacks have become, unless those now check that they are still wanted. */
function piledUp(versions, recorded, today) {
  const calledOff = recorded.filter(({ isCleared, hasFired, repeats }) => isCleared && !hasFired && !repeats);
  const own = calledOff.filter(
    ({ delay, maker }) => delay >= SHORTEST_WAIT && !(maker && versions.libraryOf(maker.fn)),
  );
  return [...new Map(own.map((timer) => [timer.delay, timer])).values()].flatMap((first) => {
    const [a, b] = [recorded, today].map((all) => all.filter(({ delay }) => delay === first.delay));
    const [was, is] = [a, b].map((all) => all.filter((timer) => timer.hasFired || !timer.isCleared));
    const checks = (/** @type {Timer} */ timer) => !timer.callback || conditionsIn(timer) > conditionsIn(first);
    if (is.length <= was.length || b.some(({ isCleared }) => isCleared) || is.some(checks)) return [];
    const where = `the timers of ${first.delay} ms that are not cleared`;
    return {
      side: 1,
      at: is[0].at,
      fn: is[0].maker?.author,
      where,
      recorded: `${was.length}`,
      replayed: `${is.length}`,
    };
  });
}

/** @type {(side: Side, timer: Timer) => boolean} Whether it will still run after the next time. */
const goesOn = (side, timer) =>
  timer.repeats ? !timer.isCleared : isWaiting(timer) && mayRun(side, timer.callback, /setTimeout|resolve|await/);

/** @type {(versions: Versions, sides: Side[], recorded: Timer[], today: Timer[]) => Finding[]} A chain of timeouts may stand for an interval. */
function otherwiseRepeating(versions, sides, recorded, today) {
  const isOwn = (/** @type {Timer} */ { callback }) => !callback || !versions.libraryOf(callback);
  const delays = new Set([...recorded, ...today].filter((timer) => timer.repeats).map(({ delay }) => delay));
  return [...delays].flatMap((delay) => {
    const [a, b] = [recorded, today].map((all) => all.filter((timer) => timer.delay === delay && isOwn(timer)));
    const last = b.at(-1);
    if (a.length === 0 || !last) return [];
    const [was, is] = [a, b].map((all, side) => all.filter((timer) => goesOn(sides[side], timer)).length);
    // An interval that stands for a timeout may clear itself when it is due.
    const isLeftRunning = is > was && !(a.some(isWaiting) && mayRun(sides[1], last.callback, /clearInterval/));
    const hasStopped = was > 0 && is === 0;
    if (!isLeftRunning && !hasStopped) return [];
    const where = `the timers that go on every ${delay} ms`;
    return { side: 1, at: last.at, fn: last.maker?.author, where, recorded: `${was}`, replayed: `${is}` };
  });
}

/** @type {(versions: Versions, recorded: Timer[], today: Timer[]) => Finding[]} Whatever form a wait has taken, its delay is still asked for, and what was called off does no work. */
function otherwiseFired(versions, recorded, today) {
  const own = recorded.filter(({ delay, maker }) => delay >= SHORTEST_WAIT && maker && !versions.libraryOf(maker.fn));
  return [...new Set(own.map(({ delay }) => delay))].flatMap((delay) => {
    const [a, b] = [recorded, today].map((all) => all.filter((timer) => timer.delay === delay));
    const [fired, worked] = [a.filter(({ hasFired }) => hasFired), b.filter(({ hasWorked }) => hasWorked)];
    const where = `the timers of ${delay} ms that run`;
    if (b.length === 0) {
      const other = today.find((timer) => !recorded.some((it) => it.delay === timer.delay));
      const replayed = other ? `none, but one of ${other.delay} ms` : 'none';
      const fn = other?.maker?.author ?? versions.todayOf(a[0].maker?.author);
      return fired.slice(0, 1).map(({ at }) => ({ side: 0, at, fn, where, recorded: `${fired.length}`, replayed }));
    }
    const isCalledOff = a.some((timer) => timer.isCleared && !timer.hasFired) && !a.some(({ repeats }) => repeats);
    if (!isCalledOff || worked.length <= fired.length || b.some(({ isCleared }) => isCleared)) return [];
    const { at, maker } = worked[0];
    return { side: 1, at, fn: maker?.author, where, recorded: `${fired.length}`, replayed: `${worked.length}` };
  });
}

/** @type {(sides: Side[], recorded: Timer[], today: Timer[]) => Finding[]} */
function lostReceivers([old, now], recorded, today) {
  return today.flatMap(({ at, delay, callback, maker, hasFired }) => {
    if (hasFired || !callback || now.versions.libraryOf(callback)) return [];
    if (!takesHostForThis(now.session, at) || !isMethod(now.session, callback)) return [];
    const before = recorded.filter((timer) => timer.delay === delay);
    if (before.length === 0 || before.some((timer) => takesHostForThis(old.session, timer.at))) return [];
    const replayed = `${callback.label} is handed over without its this`;
    return { side: 1, at, fn: maker?.author, where: UNAWAITED, recorded: describe(before[0]), replayed };
  });
}

/** @type {(versions: Versions, sides: Side[]) => Finding[]} */
export function compareTimers(versions, sides) {
  const [recorded, today] = sides.map((side) => timersOf(side));
  const waiting = otherwiseWaiting(versions, recorded, today);
  return [
    ...otherDelays(versions, recorded, today),
    ...(waiting.length > 0 ? waiting : piledUp(versions, recorded, today)),
    ...lostReceivers(sides, recorded, today),
    ...otherwiseFired(versions, recorded, today),
    ...otherwiseRepeating(versions, sides, recorded, today),
  ];
}
