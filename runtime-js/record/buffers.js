// What the host does to the app's buffers during an effect: it may write into them, or take them away.

import { NativeBytes, bytesOf, uncurry } from '../value/builtins.js';
import { base64 } from './incoming.js';

/** Changes that are further apart are written one by one. */
const GAP = 64;
const partOf = uncurry(Uint8Array.prototype.subarray);

/** @type {(log: import('./log.js').Log, effect: number, buffers: (object | undefined)[], run: () => unknown) => unknown} */
export function watchBuffers(log, effect, buffers, run) {
  const copies = [];
  for (let i = 0; i < buffers.length; i++) copies[i] = new NativeBytes(bytesOf(buffers[i] ?? 0));
  const result = run();
  for (let which = 0; which < buffers.length; which++) {
    const before = copies[which];
    const bytes = bytesOf(buffers[which] ?? 0);
    const size = bytes.length;
    if (size === 0 && before.length > 0) log.event(`"detached",${effect},${which}`);
    for (let start = 0; start < size; start++) {
      if (bytes[start] === before[start]) continue;
      let last = start;
      for (let at = start; at < size && at <= last + GAP; at++) if (bytes[at] !== before[at]) last = at;
      log.event(`"wrote",${effect},${which},${start},"${base64(partOf(bytes, start, last + 1))}"`);
      start = last;
    }
  }
  return result;
}
