// Puts one window's dates, timers and animation frames on a `Clock`.

/** @typedef {import('./clock.js').Clock} Clock */

/** @param {Clock} clock */
export function takeOverTime(clock) {
  takeOverDates(clock);
  takeOverTimers(clock);
  /** @type {[any, string[]][]} What the browser does in its own time, and no request covers. */
  const slow = [
    [Response.prototype, ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']],
    [Blob.prototype, ['arrayBuffer', 'bytes', 'text']],
    [HTMLImageElement.prototype, ['decode']],
    [WebAssembly, ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']],
    [window, ['createImageBitmap', 'fetch']],
  ];
  for (const [holder, names] of slow) {
    for (const name of names.filter((name) => holder[name]))
      holder[name] = new Proxy(holder[name], { apply: (...call) => clock.awaits(Reflect.apply(...call)) });
  }
}

/** @param {Clock} clock */
function takeOverDates(clock) {
  const [RealDate, realNow, now] = [Date, Date.now, () => clock.origin + clock.read()];
  RealDate.now = now;
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });
  Performance.prototype.now = () => clock.read();
  Object.defineProperty(Performance.prototype, 'timeOrigin', { get: () => clock.origin });
  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  Object.defineProperty(Event.prototype, 'timeStamp', {
    get() {
      if (!stamps.has(this)) stamps.set(this, clock.now);
      return stamps.get(this);
    },
  });

  // The cookie jar goes by the real date, and would drop a cookie that is meant to last a week.
  const { set } = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie') ?? {};
  /** @type {(whole: string, key: string, date: string) => string} */
  const shift = (whole, key, date) => {
    const real = RealDate.parse(date) - now() + realNow();
    return Number.isNaN(real) ? whole : key + new RealDate(real).toUTCString();
  };
  Object.defineProperty(Document.prototype, 'cookie', {
    set(cookie) {
      set?.call(this, `${cookie}`.replace(/(;\s*expires=)([^;]*)/i, shift));
    },
  });
}

/** @param {Clock} clock */
function takeOverTimers(clock) {
  /** @type {(repeats: boolean) => (handler: any, delay?: any, ...args: unknown[]) => number} */
  const timer =
    (repeats) =>
    (handler, delay, ...args) => {
      // With no delay at all, a timer that sets itself again would keep its frame from ending.
      const wait = Math.max(1, delay | 0);
      const run = () => (typeof handler === 'function' ? handler.apply(window, args) : (0, eval)(`${handler}`));
      clock.timers.set(++clock.lastId, { view: window, run, at: clock.now + wait, every: repeats ? wait : undefined });
      return clock.lastId;
    };
  const [once, clear] = [timer(false), (/** @type {any} */ id) => void clock.timers.delete(Number(id))];
  /** @type {(callback: FrameRequestCallback) => number} */
  const frame = (callback) => {
    clock.frames.set(++clock.lastId, { view: window, run: () => callback(clock.now) });
    return clock.lastId;
  };
  const cancelFrame = (/** @type {any} */ id) => void clock.frames.delete(Number(id));
  /** @type {(callback: IdleRequestCallback) => number} */
  const idle = (callback) =>
    once(() => {
      const end = clock.now + 10;
      callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - clock.read()) });
    });
  Object.assign(window, {
    setTimeout: once,
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    requestAnimationFrame: frame,
    webkitRequestAnimationFrame: frame,
    cancelAnimationFrame: cancelFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback: idle,
    cancelIdleCallback: clear,
  });
}
