// A worker's messages come when the page is at rest, and a worker that ends first sends what it has recorded.

import { SafeWeakMap, apply } from '../../value/builtins.js';
import { holdBack } from './events.js';
import { after, global, listen, prototypeOf, replace, replaceClass, stop } from './replace.js';
import { realTimeout } from './work.js';

/** A worker that is stopped because it never rests gets this long, in real time. */
const LAST_TURN_MS = 1000;
const soon = global.queueMicrotask.bind(global);

/**
 * @typedef {object} Child
 * @property {Set<() => void>} mailbox
 * @property {boolean} hasLastWord It has answered, and has not been asked since. So its turn may still be under way.
 * @property {boolean} isTerminated As far as the app knows.
 */

/** @param {import('./work.js').Work} work */
export function holdWorkers(work) {
  /** @type {WeakMap<object, Child>} */
  const children = new SafeWeakMap();
  replaceClass('Worker', (args, real) => {
    const worker = real(args);
    const child = { mailbox: work.openMailbox(), hasLastWord: false, isTerminated: false };
    children.set(worker, child);
    listen(worker, 'error', (/** @type {Event} */ event) => child.isTerminated && stop(event));
    listen(worker, 'message', (/** @type {Event} */ event) => {
      if (!event.isTrusted) return;
      const send = holdBack(event);
      work.receive(child.mailbox, () => {
        child.hasLastWord = true;
        if (!child.isTerminated) send();
      });
    });
    return worker;
  });
  replace(prototypeOf('Worker'), 'postMessage', (real, worker, args) => {
    const child = children.get(worker);
    if (child?.isTerminated) return undefined;
    if (child) child.hasLastWord = false;
    work.posted();
    return apply(real, worker, args);
  });
  replace(prototypeOf('Worker'), 'terminate', (real, worker) => {
    const child = children.get(worker);
    const terminate = () => void apply(real, worker, []);
    if (child) child.isTerminated = true;
    if (!child?.hasLastWord) return terminate();
    child.mailbox.add(terminate);
    return void realTimeout(terminate, LAST_TURN_MS);
  });
}

/** @type {(flush: () => void) => void} In a worker. What it posts may end the frame that it belongs to. */
export function flushBeforeEnd(flush) {
  after(global, 'postMessage close', () => soon(flush));
}
