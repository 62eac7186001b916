// A worker's messages come when the page is at rest.

import { SafeSet, SafeWeakMap } from '../../value/builtins.js';
import { tell } from './driver.js';
import { holdBack } from './events.js';
import { after, global, listen, prototypeOf, replaceClass } from './replace.js';

const later = global.queueMicrotask.bind(global);

/** @param {import('./work.js').Work} work */
export function holdWorkers(work) {
  /** @type {WeakMap<object, Set<() => void>>} */
  const mailboxes = new SafeWeakMap();
  replaceClass('Worker', (args, real) => {
    const worker = real(args);
    const mailbox = new SafeSet();
    mailboxes.set(worker, mailbox);
    work.mailboxes.add(mailbox);
    listen(worker, 'message', (/** @type {Event} */ event) => {
      if (!event.isTrusted) return;
      const send = holdBack(event);
      // Once a worker is terminated, the browser drops those that are on their way.
      work.receive(mailbox, () => work.mailboxes.has(mailbox) && send());
    });
    return worker;
  });
  after(prototypeOf('Worker'), 'terminate', (worker) => {
    const mailbox = mailboxes.get(worker);
    if (mailbox) work.mailboxes.delete(mailbox);
  });
  // The code that calls it still runs to its end.
  if (!global.document) after(global, 'close', () => later(() => tell({ type: 'ended' })));
}
