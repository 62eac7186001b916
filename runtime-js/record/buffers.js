// What the host does to the app's buffers during an effect: it may write into them, or take them away.

import { NativeBytes, SafeMap, SafeWeakMap, bytesOf, uncurry } from '../value/builtins.js';
import { BLOCK, blockAt, eachChangedSpan, isBlankBlock } from '../value/bytes.js';
import { base64 } from './incoming.js';

const partOf = uncurry(Uint8Array.prototype.subarray);
const overwrite = uncurry(Uint8Array.prototype.set);

/** @typedef {(block: Uint8Array) => boolean} BlankTest */

/** @returns {BlankTest} For a moment in which no code runs. A memory is both hashed and copied then, and is read once. */
export function blankTestOfMoment() {
  /** @type {Map<object, Map<number, boolean>> | undefined} By buffer and by offset. */
  let known;
  return (block) => {
    if (block.length !== BLOCK) return false;
    known ??= new SafeMap();
    const blanks = known.get(block.buffer) ?? new SafeMap();
    known.set(block.buffer, blanks);
    if (!blanks.has(block.byteOffset)) blanks.set(block.byteOffset, isBlankBlock(block));
    return !!blanks.get(block.byteOffset);
  };
}

/** A buffer as it was. Most of a large one is zeros, and those blocks are only noted. */
class Copy {
  /** @param {number} size */
  constructor(size) {
    this.size = size;
    this.bytes = new NativeBytes(size);
    /** For each block, 1 if it was blank. */
    this.blanks = new NativeBytes(size / BLOCK + 1);
    for (let start = 0; start < size; start += BLOCK) this.blanks[start / BLOCK] = 1;
  }

  /** @type {(bytes: Uint8Array, test: BlankTest) => void} */
  take(bytes, test) {
    for (let start = 0; start < this.size; start += BLOCK) {
      const block = blockAt(bytes, start);
      const isBlank = test(block);
      if (!isBlank || !this.blanks[start / BLOCK]) overwrite(this.bytes, block, start);
      this.blanks[start / BLOCK] = isBlank ? 1 : 0;
    }
  }

  /** @type {(bytes: Uint8Array, visit: (start: number, end: number) => void) => void} */
  eachChange(bytes, visit) {
    if (bytes.length !== this.size) return eachChangedSpan(this.bytes, bytes, visit);
    for (let start = 0; start < this.size; start += BLOCK) {
      const block = blockAt(bytes, start);
      if (this.blanks[start / BLOCK] && isBlankBlock(block)) continue;
      eachChangedSpan(blockAt(this.bytes, start), block, (from, to) => visit(start + from, start + to));
    }
  }
}

/** @type {WeakMap<object, Copy>} One for each buffer, since a new one for every call is slow. */
const copies = new SafeWeakMap();

/**
 * The host has the buffers between `start` and `note`. It may call the app back meanwhile, and then has them anew
 * when that turn is over, so an effect within the turn may use the same copies.
 */
export class BufferWatch {
  /** @type {Copy[]} */
  before = [];

  /**
   * @param {import('./log.js').Log} log
   * @param {(object | undefined)[]} buffers
   * @param {BlankTest} isBlank
   */
  constructor(log, buffers, isBlank) {
    this.log = log;
    this.buffers = buffers;
    this.start(isBlank);
  }

  start(isBlank = isBlankBlock) {
    for (let which = 0; which < this.buffers.length; which++) {
      const buffer = this.buffers[which] ?? [];
      const bytes = bytesOf(buffer);
      const earlier = copies.get(buffer);
      const copy = earlier?.size === bytes.length ? earlier : new Copy(bytes.length);
      copy.take(bytes, isBlank);
      copies.set(buffer, (this.before[which] = copy));
    }
  }

  /** @type {(step: number) => void} Puts what has changed on this step: the effect, or a turn within it. */
  note(step) {
    for (let which = 0; which < this.buffers.length; which++) {
      const bytes = bytesOf(this.buffers[which] ?? []);
      if (bytes.length === 0 && this.before[which].size > 0) this.log.event(`"detached",${step},${which}`);
      this.before[which].eachChange(bytes, (start, end) =>
        this.log.event(`"wrote",${step},${which},${start},"${base64(partOf(bytes, start, end))}"`),
      );
    }
  }
}
