// What the browser does for a page in its own time: tasks, messages, databases, and the promises that it returns.
//
// Invariant: the app hears of these in the order in which it asked, however long each one really took.

import { asBrowser, postTask } from '../../driver/as-browser.js';
import { SafeSet } from '../../value/builtins.js';
import { NativePromise, global, whenSettled } from './replace.js';

/** How long, in real time, the page waits for one piece of work. What takes longer may never end. */
const PATIENCE_MS = { local: 20_000, remote: 5000, busy: 5000, tasks: 10_000 };
/** The driver may hold what remote work needs, and is asked again this often. */
const SLICE_MS = 20;
/** Code that answers each message with another is waiting for the clock to move. */
const MOST_ROUNDS = 1000;

export const realTimeout = global.setTimeout.bind(global);
const clearRealTimeout = global.clearTimeout.bind(global);
const realNow = performance.now.bind(performance);
const BACKGROUND = { __proto__: null, priority: 'background' };

/** @typedef {{ isRemote: boolean, waited: number, settle?: () => void }} Promised `settle` is there once it has ended. */

export class Work {
  /** How many messages have been posted. */
  posts = 0;
  /** How many had been when no task was left. */
  heard = 0;
  /** @type {Set<Promised>} */
  promises = new SafeSet();
  /** @type {Set<object>} Work whose events cannot be held back, such as a transaction's. */
  busy = new SafeSet();
  /** @type {Set<() => void>} Each dispatches an event that has come from another thread. */
  arrived = new SafeSet();
  /** @type {Set<Set<() => void>>} For each worker, the messages that wait until all threads are at rest. */
  mailboxes = new SafeSet();
  /** Ends the wait that is under way. */
  wake = () => {};

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.ping = port2.postMessage.bind(port2);
    this.onPing = () => {};
    port1.onmessage = () => this.onPing();
  }

  posted() {
    this.posts++;
    this.wake();
  }

  /** @type {(mailbox: Set<() => void>, message: () => void) => void} The messages of several workers would race. */
  receive(mailbox, message) {
    (this.mailboxes.size > 1 || mailbox.size > 0 ? mailbox : this.arrived).add(message);
  }

  get hasMail() {
    return !!first(this.mailboxes, (mailbox) => mailbox.size > 0);
  }

  /** In the order in which the workers were made. */
  deliverMail() {
    this.mailboxes.forEach((mailbox) => {
      mailbox.forEach((message) => this.arrived.add(message));
      mailbox.clear();
    });
  }

  /**
   * The app's own promise for one of the browser's. It settles when the page comes to rest.
   * @param {Promise<unknown>} real
   * @param {boolean} isRemote Whether it may need a request, which the driver may be holding.
   */
  promise(real, isRemote) {
    /** @type {Promised} */
    const promised = { isRemote, waited: 0, settle: undefined };
    this.promises.add(promised);
    return new NativePromise((resolve, reject) => {
      /** @type {(settle: (outcome: unknown) => void) => (outcome: unknown) => void} */
      const ended = (settle) => (outcome) => {
        promised.settle = () => settle(outcome);
        this.wake();
      };
      whenSettled(real, ended(resolve), ended(reject));
    });
  }

  /** @returns {() => void} Tells that the work has ended. */
  begin() {
    const token = {};
    this.busy.add(token);
    return () => {
      this.busy.delete(token);
      this.wake();
    };
  }

  /** Ends when no task is left, and no database is at work. */
  async tasks() {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const before = this.posts;
      if (before !== this.heard) {
        // Messages arrive in order, so the app's come before this one.
        await new NativePromise((resolve) => {
          this.onPing = () => resolve(undefined);
          this.ping(null);
        });
      }
      if (this.posts === before) await this.otherTasks(before);
      if (this.posts !== before) continue;
      this.heard = before;
      if (this.busy.size === 0) return;
      if (!(await this.until(() => this.busy.size === 0, PATIENCE_MS.busy))) this.busy.clear();
    }
  }

  /** @param {number} posts */
  async otherTasks(posts) {
    let hasRun = false;
    const last = () => {
      hasRun = true;
      this.wake();
    };
    postTask(last, BACKGROUND);
    await this.until(() => hasRun || this.posts !== posts, PATIENCE_MS.tasks);
  }

  /**
   * Hands over what has ended, one at a time, until nothing is left.
   * @param {boolean} withRemote The driver holds no request, so remote work can end too.
   * @returns {Promise<boolean>} Whether anything was handed over.
   */
  async finish(withRemote) {
    let round = 0;
    for (; round < MOST_ROUNDS; round++) {
      await this.tasks();
      const arrival = first(this.arrived, () => true);
      if (arrival) {
        this.arrived.delete(arrival);
        await asBrowser(arrival);
        continue;
      }
      const next = this.nextPromise(false) ?? (withRemote ? this.nextPromise(true) : undefined);
      if (!next) break;
      if (!next.settle) {
        const started = realNow();
        await this.until(() => next.settle !== undefined, next.isRemote ? SLICE_MS : PATIENCE_MS.local);
        next.waited += realNow() - started;
      }
      if (!next.settle) break;
      this.promises.delete(next);
      next.settle();
    }
    return round > 0;
  }

  /** @param {boolean} isRemote */
  nextPromise(isRemote) {
    const patience = isRemote ? PATIENCE_MS.remote : PATIENCE_MS.local;
    return first(this.promises, (each) => each.isRemote === isRemote && (!!each.settle || each.waited < patience));
  }

  /** @type {(holds: () => boolean, limit: number) => Promise<boolean>} */
  async until(holds, limit) {
    let isLate = false;
    const timer = realTimeout(() => {
      isLate = true;
      this.wake();
    }, limit);
    while (!holds() && !isLate) await new NativePromise((resolve) => (this.wake = () => resolve(undefined)));
    clearRealTimeout(timer);
    return holds();
  }
}

/** @type {<T>(items: Set<T>, fits: (item: T) => boolean) => T | undefined} */
function first(items, fits) {
  let found;
  items.forEach((item) => (found ??= fits(item) ? item : undefined));
  return found;
}
