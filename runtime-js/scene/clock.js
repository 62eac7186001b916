// A clock that moves only when the driver says so, one frame at a time. A page and its same-origin frames share one.
//
// The modules of this folder, `compare.js` aside, are joined into one script, so their top-level names must differ.

import { allRoots } from '../driver/shown.js';

/** Must match `FRAME` in the driver. */
const FRAME_MS = 16;
/** Code that reads the clock this often within one frame is waiting for it to move. */
const BUSY_READS = 20_000;
/** How long, in real time, a frame waits for one piece of the browser's own work. */
const PATIENCE_MS = 5000;

/** @typedef {{ view: Window, run: () => void }} Callback */

export class Clock {
  /** Milliseconds since the document started. */
  now = 0;
  reads = 0;
  lastId = 0;
  /** @type {Map<number, Callback & { at: number, every?: number }>} */
  timers = new Map();
  /** @type {Map<number, Callback>} */
  frames = new Map();
  /** @type {Set<Promise<unknown>>} */
  work = new Set();
  /** The frame that is under way, or the last one. */
  running = Promise.resolve();
  realFrame = requestAnimationFrame.bind(window);
  realTimeout = window.setTimeout.bind(window);
  channel = new MessageChannel();
  /** @type {(() => void)[]} */
  tasks = [];

  /** @param {number} origin The date at which the document starts. */
  constructor(origin) {
    this.origin = origin;
    this.channel.port1.onmessage = () => this.tasks.shift()?.();
  }

  read() {
    if (++this.reads > BUSY_READS && this.reads % 100 === 0) this.now++;
    return this.now;
  }

  /** Runs the timers of the next frame in order, then its CSS animations, then its animation callbacks. */
  advance() {
    return (this.running = this.running.then(async () => {
      const end = this.now + FRAME_MS;
      for (let due = this.nextTimer(end); due; due = this.nextTimer(end)) {
        const [id, timer] = due;
        this.now = Math.max(this.now, timer.at);
        if (timer.every) timer.at = this.now + timer.every;
        else this.timers.delete(id);
        await this.call(timer);
      }
      [this.now, this.reads] = [Math.max(this.now, end), 0];
      // The driver has stopped the documents' timelines.
      for (const animation of allRoots().flatMap((root) => root.getAnimations())) {
        const { playState, currentTime, playbackRate, effect } = animation;
        if (playState !== 'running' || typeof currentTime !== 'number') continue;
        const last = Number(effect?.getComputedTiming().endTime ?? 0);
        animation.currentTime = Math.max(0, Math.min(last, currentTime + FRAME_MS * playbackRate));
      }
      for (const [id, frame] of [...this.frames]) if (this.frames.delete(id)) await this.call(frame);
    }));
  }

  /** Ends when the page has nothing left to do until the clock moves. */
  async rest() {
    await this.running;
    do {
      await Promise.all(this.work);
      // Observers, and the events of scrolling and of animations, come with a real frame.
      await new Promise((resolve) => this.realFrame(resolve));
      await this.nextTask();
    } while (this.work.size > 0);
  }

  /**
   * Holds the next frame back for a promise of the browser's, which in turn never settles inside a frame.
   * @param {Promise<any>} promise
   */
  awaits(promise) {
    /** @type {Promise<unknown>} */
    const done = new Promise((resolve) => {
      promise.then(resolve, resolve);
      this.realTimeout(resolve, PATIENCE_MS);
    }).then(() => this.work.delete(done));
    this.work.add(done);
    return promise.finally(() => this.running);
  }

  /** @param {number} end */
  nextTimer(end) {
    let first;
    for (const entry of this.timers) if (entry[1].at <= end && !(first && first[1].at <= entry[1].at)) first = entry;
    return first;
  }

  /** @param {Callback} callback */
  async call({ view, run }) {
    // A frame that has been removed has no parent.
    if (!view.parent) return;
    try {
      run();
    } catch (error) {
      view.reportError(error);
    }
    await this.nextTask();
  }

  /** @returns {Promise<void>} */
  nextTask() {
    return new Promise((resolve) => {
      this.tasks.push(resolve);
      this.channel.port2.postMessage(null);
    });
  }
}
