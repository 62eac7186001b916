// One clock's share of the app: a page with its same-origin frames, or a worker. The driver moves it on from here.

import { asBrowser } from '../../driver/as-browser.js';
import { SafeMap, SafeSet } from '../../value/builtins.js';
import { Channels } from './channels.js';
import { Clock } from './clock.js';
import { Drawing } from './drawing.js';
import { global } from './replace.js';
import { Work } from './work.js';

/** @typedef {{ steps: number, flush: () => void, onStepEnd: () => void }} Log A recorder's. */

export class Realm {
  clock = new Clock();
  work = new Work();
  drawing = new Drawing();
  channels = new Channels();
  /** @type {Map<string, {log: Log, mayVanish: boolean}>} By the id of the load. */
  logs = new SafeMap();
  /** @type {((text: string) => void) | undefined} How those reach the driver. */
  outlet;
  /** @type {Set<{enterStep: (step: number) => void}>} One for each of its windows. */
  chances = new SafeSet();
  /** How many frames have joined. */
  joined = 0;
  /** Whether the app's code has run since the last report. */
  hasRun = true;
  wroteDatabase = false;
  editedStyles = false;
  /** Whether the app holds a rule of a style sheet, and may edit it at any time. */
  holdsStyles = false;

  /** Lets the tasks of one callback run before the next one. */
  between = async () => {
    this.hasRun = true;
    await this.work.tasks();
    if (this.drawing.isChanged) this.drawing.findAnimations();
  };

  /**
   * Does what the driver asks, comes to rest, and tells how things stand. `Order` and `Report` in the driver match.
   * @param {object} order
   * @param {number} [order.frames] Passes this many. All but the last must be idle.
   * @param {boolean} [order.touch] The driver has changed the page.
   * @param {boolean} [order.draw] Waits for a real frame.
   * @param {boolean} [order.handOver] Hands over what real frames have brought.
   * @param {boolean} [order.remote] Also waits for work that needs requests.
   * @param {boolean} [order.mail] Hands over what several workers have sent.
   * @param {[number, import('./channels.js').Arrival]} [order.arrival]
   */
  async rest({ frames, touch, draw, handOver, remote, mail, arrival }) {
    const { clock, work, drawing } = this;
    drawing.awaitedInput = null;
    if (touch) drawing.touch();
    if (frames) await this.pass(frames);
    if (arrival) await asBrowser(() => this.channels.receivers.get(arrival[0])?.(arrival[1]));
    if (mail) work.deliverMail();
    if (handOver) drawing.needsFrame = false;
    if (draw && global.document) await drawing.realFrame();
    if (handOver) {
      await work.tasks();
      await drawing.handOver(this.between);
    }
    const hasFinished = await work.finish(!!remote);
    drawing.findAnimations();
    const report = {
      hasRun: this.hasRun || hasFinished,
      isChanged: drawing.isChanged,
      needsFrame: drawing.needsFrame && !!global.document,
      isWorking: !!(work.nextPromise(true) ?? work.nextPromise(false)),
      idleFrames: drawing.running.length > 0 ? 0 : clock.idleFrames(),
      clockReads: clock.reads,
      posts: work.posts,
      hasMail: work.hasMail,
      wroteDatabase: this.wroteDatabase,
      editedStyles: this.editedStyles || this.holdsStyles,
      tapes: this.tapes(),
    };
    this.hasRun = drawing.isChanged = this.wroteDatabase = this.editedStyles = false;
    return report;
  }

  /** @param {number} frames */
  async pass(frames) {
    const { clock, drawing } = this;
    clock.skip(frames - 1);
    await clock.runTimers(this.between);
    // An animation that a frame's callback starts has its first frame next time.
    const { running } = drawing;
    await clock.runFrameCallbacks(this.between);
    drawing.moveOn(running);
  }

  /** How many steps each tape has. */
  tapes() {
    /** @type {[string, number][]} */
    const tapes = [];
    this.logs.forEach(({ log, mayVanish }, load) => {
      if (mayVanish) log.flush();
      tapes[tapes.length] = [load, log.steps];
    });
    return tapes;
  }

  flush() {
    this.logs.forEach(({ log }) => log.flush());
  }
}
