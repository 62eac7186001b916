// A worker's messages come when the page is at rest.

import { SafeWeakMap } from '../../value/builtins.js';
import { holdBack } from './events.js';
import { after, listen, prototypeOf, replaceClass } from './replace.js';

/** @param {import('./work.js').Work} work */
export function holdWorkers(work) {
  /** @type {WeakMap<object, boolean>} */
  const terminated = new SafeWeakMap();
  replaceClass('Worker', (args, real) => {
    const worker = real(args);
    const receive = work.openMailbox();
    listen(worker, 'message', (/** @type {Event} */ event) => {
      if (!event.isTrusted) return;
      const send = holdBack(event);
      // The browser drops those that are still on their way.
      receive(() => terminated.get(worker) || send());
    });
    return worker;
  });
  after(prototypeOf('Worker'), 'postMessage', () => work.posted());
  after(prototypeOf('Worker'), 'terminate', (worker) => terminated.set(worker, true));
}
