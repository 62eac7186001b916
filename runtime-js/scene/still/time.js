// Puts the dates, timers and animation frames of one window or worker on a `Clock`.

import { SafeWeakMap, apply, construct, uncurry } from '../../value/builtins.js';
import { global, prototypeOf, replace, replaceClass, replaceGetter } from './replace.js';

/** @typedef {import('./clock.js').Clock} Clock */

const RealDate = Date;
const dateText = uncurry(Date.prototype.toString);
const runText = eval;
const { max } = Math;
const IDLE_MS = 10;
const HEAP_BYTES = 10_000_000;

/** @param {Clock} clock */
export function takeOverTime(clock) {
  takeOverDates(clock);
  takeOverMeasures(clock);
  takeOverTimers(clock);
}

/** @param {Clock} clock */
function takeOverDates(clock) {
  replace(RealDate, 'now', () => clock.date());
  replaceClass(
    'Date',
    (args, real) => real(args.length > 0 ? args : [clock.date()]),
    () => dateText(construct(RealDate, [clock.date()])),
  );
  const format = Intl.DateTimeFormat.prototype;
  replace(format, 'formatToParts', (real, self, args) => apply(real, self, [args[0] ?? clock.date()]));
  replaceGetter(format, 'format', (real, self) => {
    const holder = { format: apply(real, self, []) };
    replace(holder, 'format', (bound, _, args) => bound(args[0] === undefined ? clock.date() : args[0]));
    return holder.format;
  });
  replaceGetter(prototypeOf('Document'), 'lastModified', () => '01/15/2024 12:00:00');
}

/** @param {Clock} clock */
function takeOverMeasures(clock) {
  replace(Performance.prototype, 'now', () => clock.read());
  replaceGetter(Performance.prototype, 'timeOrigin', () => clock.origin);
  replaceGetter(prototypeOf('AnimationTimeline'), 'currentTime', () => clock.now);
  const timing = prototypeOf('PerformanceTiming') ?? {};
  for (const name of Object.keys(timing))
    replaceGetter(timing, name, (real, self) => apply(real, self, []) && clock.origin);
  // What these report is how fast the machine is.
  replace(prototypeOf('PerformanceObserver'), 'observe', () => {});
  replaceGetter(prototypeOf('PerformanceEntry'), 'duration', () => 0);
  // The heap holds the recorder too, and is collected at any time.
  const memory = Reflect.get(performance, 'memory');
  for (const name of memory ? ['usedJSHeapSize', 'totalJSHeapSize'] : [])
    replaceGetter(Object.getPrototypeOf(memory), name, () => HEAP_BYTES);

  /** @type {WeakMap<object, number>} */
  const stamps = new SafeWeakMap();
  /** @type {import('./replace.js').Call} */
  const stamp = (_, self) => {
    if (!stamps.has(self)) stamps.set(self, clock.now);
    return stamps.get(self);
  };
  replaceGetter(Event.prototype, 'timeStamp', stamp);
  replaceGetter(prototypeOf('IntersectionObserverEntry'), 'time', stamp);
  replaceGetter(prototypeOf('PerformanceEntry'), 'startTime', stamp);
}

/** @param {Clock} clock */
function takeOverTimers(clock) {
  /** @type {(run: () => void, delay: number, repeats: boolean) => number} */
  const addTimer = (run, delay, repeats) => {
    // With no delay at all, a timer that sets itself again would keep its frame from ending.
    const wait = max(1, delay | 0);
    clock.timers.set(++clock.lastId, { view: global, run, at: clock.now + wait, every: repeats ? wait : undefined });
    return clock.lastId;
  };
  /** @type {(repeats: boolean) => import('./replace.js').Call} */
  const timer = (repeats) => (_real, _self, args) => {
    const handler = args[0];
    /** @type {unknown[]} */
    const rest = [];
    for (let index = 2; index < args.length; index++) rest[index - 2] = args[index];
    const run = () => (typeof handler === 'function' ? apply(handler, global, rest) : runText(`${handler}`));
    return addTimer(run, args[1], repeats);
  };
  replace(global, 'setTimeout', timer(false));
  replace(global, 'setInterval', timer(true));
  replace(global, 'requestIdleCallback', (_real, _self, { 0: callback }) => {
    const run = () => {
      const end = clock.now + IDLE_MS;
      callback({ didTimeout: false, timeRemaining: () => max(0, end - clock.read()) });
    };
    return addTimer(run, 0, false);
  });
  replace(global, 'clearTimeout clearInterval cancelIdleCallback', (_real, _self, args) => {
    clock.timers.delete(+args[0]);
  });
  replace(global, 'requestAnimationFrame webkitRequestAnimationFrame', (real, self, args) => {
    const callback = args[0];
    // The real one refuses what it should.
    if (typeof callback !== 'function') return apply(real, self, args);
    clock.frames.set(++clock.lastId, { view: global, run: () => callback(clock.now) });
    return clock.lastId;
  });
  replace(global, 'cancelAnimationFrame webkitCancelAnimationFrame', (_real, _self, args) => {
    clock.frames.delete(+args[0]);
  });
}
