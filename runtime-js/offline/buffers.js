// The large buffers of a realm's cases. A WebAssembly memory costs more to get from the system than its case does to run.

import { bytesOf } from '../value/builtins.js';
import { BLOCK, LARGE, blockAt } from '../value/bytes.js';
import { isBlank } from '../value/spans.js';

const MOST_SPARE = 4;

export class CaseBuffers {
  /** @type {ArrayBuffer[]} Those of the case that is running. */
  #taken = [];
  /** @type {ArrayBuffer[]} */
  #spare = [];

  /** @param {import('../value/language.js').Realm} realm */
  constructor({ own }) {
    this.own = own;
  }

  /** @type {(size: number) => ArrayBuffer} All zeros. */
  take(size) {
    if (size < LARGE) return new this.own.ArrayBuffer(size);
    const at = this.#spare.findIndex((buffer) => bytesOf(buffer).length === size);
    const buffer = at < 0 ? new this.own.ArrayBuffer(size) : cleared(this.#spare.splice(at, 1)[0]);
    this.#taken.push(buffer);
    return buffer;
  }

  /** Called when a case is over. A buffer that it has changed in more than its bytes is not used again. */
  takeBack() {
    if (this.#taken.length === 0) return;
    const unchanged = this.#taken.filter(
      (buffer) =>
        Reflect.isExtensible(buffer) &&
        Reflect.ownKeys(buffer).length === 0 &&
        Reflect.getPrototypeOf(buffer) === this.own.ArrayBuffer.prototype,
    );
    this.#spare = [...unchanged, ...this.#spare].slice(0, MOST_SPARE);
    this.#taken = [];
  }
}

/** @type {(buffer: ArrayBuffer) => ArrayBuffer} A block that was never written stays without memory of its own. */
function cleared(buffer) {
  const bytes = bytesOf(buffer);
  for (let start = 0; start < bytes.length; start += BLOCK) {
    const block = blockAt(bytes, start);
    if (!isBlank(block)) block.fill(0);
  }
  return buffer;
}
