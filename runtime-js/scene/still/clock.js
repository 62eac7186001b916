// A clock that moves only when the driver says so, one frame at a time. A page and its same-origin frames share one.

import { SafeMap } from '../../value/builtins.js';

/** Must match `FRAME` in the driver. */
export const FRAME_MS = 16;
/** Code that reads the clock this often within one frame is waiting for it to move. */
const BUSY_READS = 20_000;
const { ceil, max } = Math;

/** @typedef {{ view: Window, run: () => void }} Callback */
/** @typedef {Callback & { at: number, every?: number }} Timer */

export class Clock {
  /** Milliseconds since the document started. */
  now = 0;
  /** The date at which the document started. */
  origin = 0;
  reads = 0;
  /** Far from any count that an app keeps, so that a line-up can tell the ids among its numbers. */
  lastId = 31_000;
  /** How many frames have passed. */
  frame = 0;
  /** @type {Map<number, Timer>} */
  timers = new SafeMap();
  /** @type {Map<number, Callback>} */
  frames = new SafeMap();

  read() {
    if (++this.reads > BUSY_READS && this.reads % 100 === 0) this.now++;
    return this.now;
  }

  date() {
    return this.origin + this.read();
  }

  /** How many of the next frames have nothing to run; null if none has. */
  idleFrames() {
    if (this.frames.size > 0) return 0;
    const timer = this.timers.get(this.firstTimer(Infinity));
    return timer ? max(0, ceil((timer.at - this.now) / FRAME_MS) - 1) : null;
  }

  /** @param {number} frames */
  skip(frames) {
    this.now += frames * FRAME_MS;
    this.frame += frames;
  }

  /**
   * Runs the timers of the next frame in order.
   * @param {() => Promise<void>} between Lets each one's own tasks run.
   */
  async runTimers(between) {
    const end = this.now + FRAME_MS;
    this.frame++;
    for (let id = this.firstTimer(end); id > 0; id = this.firstTimer(end)) {
      const timer = /** @type {Timer} */ (this.timers.get(id));
      this.now = max(this.now, timer.at);
      if (timer.every) timer.at = this.now + timer.every;
      else this.timers.delete(id);
      call(timer);
      await between();
    }
    this.now = max(this.now, end);
    this.reads = 0;
  }

  /** @param {() => Promise<void>} between */
  async runFrameCallbacks(between) {
    /** @type {number[]} */
    const due = [];
    this.frames.forEach((_, id) => (due[due.length] = id));
    for (let index = 0; index < due.length; index++) {
      const callback = this.frames.get(due[index]);
      if (!callback) continue;
      this.frames.delete(due[index]);
      call(callback);
      await between();
    }
  }

  /** @type {(end: number) => number} The id of the timer that is due first, or 0. */
  firstTimer(end) {
    let first = 0;
    let soonest = Infinity;
    this.timers.forEach(({ at }, id) => {
      if (at > end || at >= soonest) return;
      first = id;
      soonest = at;
    });
    return first;
  }
}

/** @param {Callback} callback */
export function call({ view, run }) {
  // A frame that has been removed has no parent.
  if (view.parent === null) return;
  try {
    run();
  } catch (error) {
    view.reportError(error);
  }
}
