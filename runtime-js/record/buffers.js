// What the host does to the app's buffers during an effect: it may write into them, or take them away.

import { NativeBytes, SafeWeakMap, bytesOf, uncurry } from '../value/builtins.js';
import { eachChangedSpan } from '../value/bytes.js';
import { base64 } from './incoming.js';

const partOf = uncurry(Uint8Array.prototype.subarray);
const overwrite = uncurry(Uint8Array.prototype.set);

/** @type {WeakMap<object, Uint8Array>} Room for a copy of each buffer, since a new one for every call is slow. */
const copies = new SafeWeakMap();

/**
 * The host has the buffers between `start` and `note`. It may call the app back meanwhile, and then has them anew
 * when that turn is over, so an effect within the turn may use the same copies.
 */
export class BufferWatch {
  /** @type {Uint8Array[]} */
  before = [];

  /**
   * @param {import('./log.js').Log} log
   * @param {(object | undefined)[]} buffers
   */
  constructor(log, buffers) {
    this.log = log;
    this.buffers = buffers;
    this.start();
  }

  start() {
    for (let which = 0; which < this.buffers.length; which++) {
      const buffer = this.buffers[which] ?? [];
      const bytes = bytesOf(buffer);
      const earlier = copies.get(buffer);
      const copy = earlier?.length === bytes.length ? earlier : new NativeBytes(bytes.length);
      overwrite(copy, bytes);
      copies.set(buffer, (this.before[which] = copy));
    }
  }

  /** @type {(step: number) => void} Puts what has changed on this step: the effect, or a turn within it. */
  note(step) {
    for (let which = 0; which < this.buffers.length; which++) {
      const bytes = bytesOf(this.buffers[which] ?? []);
      if (bytes.length === 0 && this.before[which].length > 0) this.log.event(`"detached",${step},${which}`);
      eachChangedSpan(this.before[which], bytes, (start, end) =>
        this.log.event(`"wrote",${step},${which},${start},"${base64(partOf(bytes, start, end))}"`),
      );
    }
  }
}
