// Comparing and hashing bytes. A WebAssembly memory has many millions, and each call may change a few that are far apart.

import { NativeBytes, bytesOf, imul } from './builtins.js';

/** Changes that are further apart are spans of their own. */
const GAP = 64;
/** From this size on, a buffer is hashed by words and stored as its spans. */
export const LARGE = 1 << 18;
/** A large buffer is mostly zeros, and is looked at in blocks of this size. */
export const BLOCK = 1 << 16;
const NativeWords = Int32Array;
const NativeLongs = BigInt64Array;

/** @type {(bytes: Uint8Array, start: number) => Uint8Array} The last one may be shorter. */
export function blockAt({ buffer, byteOffset, length }, start) {
  return new NativeBytes(buffer, byteOffset + start, length - start < BLOCK ? length - start : BLOCK);
}

/** @type {(block: Uint8Array) => boolean} Whether it is a whole block of zeros. A page has no `memcmp` to ask. */
export function isBlankBlock({ buffer, byteOffset, length }) {
  if (length !== BLOCK || byteOffset % 8 !== 0) return false;
  const at = new NativeLongs(buffer, byteOffset, BLOCK / 8);
  for (let i = 0; i < BLOCK / 8; i += 8)
    if ((at[i] | at[i + 1] | at[i + 2] | at[i + 3] | at[i + 4] | at[i + 5] | at[i + 6] | at[i + 7]) !== 0n)
      return false;
  return true;
}

/** @type {(bytes: Uint8Array) => Int32Array} None if they are too few to be worth it, or do not start at a word. */
const wordsOf = ({ buffer, byteOffset, length }) =>
  length < GAP || byteOffset % 4 ? new NativeWords(0) : new NativeWords(buffer, byteOffset, length >>> 2);

/** @type {(a: Int32Array, b: Int32Array, from: number, end: number) => number} */
function firstOtherWord(a, b, from, end) {
  while (from < end && a[from] === b[from]) from++;
  return from;
}

/** @type {(before: Uint8Array, after: Uint8Array, visit: (start: number, end: number) => void) => void} For each span of `after` that differs. */
export function eachChangedSpan(before, after, visit) {
  const size = after.length;
  const wordsBefore = wordsOf(before);
  const wordsAfter = wordsOf(after);
  const words = wordsBefore.length < wordsAfter.length ? wordsBefore.length : wordsAfter.length;
  for (let start = 0; start < size; start++) {
    if (start % 4 === 0) start = 4 * firstOtherWord(wordsBefore, wordsAfter, start >>> 2, words);
    if (start === size || after[start] === before[start]) continue;
    let last = start;
    for (let at = start; at < size && at <= last + GAP; at++) if (after[at] !== before[at]) last = at;
    visit(start, last + 1);
    start = last;
  }
}

/** @type {(hash: number, words: Int32Array, start: number, end: number) => number} Zeros leave it as it is. */
function hashWords(hash, words, start, end) {
  for (let i = start; i < end; i++) {
    if (words[i] === 0) continue;
    hash = imul(imul(hash ^ i, 0x01000193) ^ words[i], 0x9e3779b1);
    // A product carries a change only upwards, where a second one could cancel it.
    hash ^= hash >>> 15;
  }
  return hash;
}

/**
 * Version 1 hashed each byte of any buffer. `isBlank` is a quicker test for a block of zeros, where there is one.
 * @type {(source: unknown, side: {isVersion1?: boolean, isBlank?: (block: Uint8Array) => boolean}) => number}
 */
export function hashBytes(source, { isVersion1, isBlank = isBlankBlock }) {
  const bytes = bytesOf(source);
  let hash = 0x811c9dc5;
  let at = 0;
  if (!isVersion1 && bytes.length >= LARGE) {
    const words = wordsOf(bytes);
    for (let start = 0, count = words.length; start < count; start += BLOCK / 4) {
      const end = start + BLOCK / 4 < count ? start + BLOCK / 4 : count;
      if (!isBlank(new NativeBytes(bytes.buffer, bytes.byteOffset + 4 * start, 4 * (end - start))))
        hash = hashWords(hash, words, start, end);
    }
    at = 4 * words.length;
    hash ^= bytes.length;
  }
  for (const size = bytes.length; at < size; at++) hash = imul(hash ^ bytes[at], 0x01000193);
  return hash >>> 0;
}
