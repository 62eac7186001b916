// Comparing and hashing bytes. A WebAssembly memory has many millions, and each call may change a few that are far apart.

import { bytesOf, imul } from './builtins.js';

/** Changes that are further apart are spans of their own. */
const GAP = 64;
/** From this size on, a buffer is hashed by words and stored as its spans. */
export const LARGE = 1 << 18;
const NativeWords = Int32Array;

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

/** @type {(source: unknown, isBytewise?: boolean) => number} Version 1 hashed each byte of any buffer. */
export function hashBytes(source, isBytewise = false) {
  const bytes = bytesOf(source);
  let hash = 0x811c9dc5;
  let at = 0;
  if (!isBytewise && bytes.length >= LARGE) {
    const words = wordsOf(bytes);
    for (let i = 0, count = words.length; i < count; i++) {
      if (words[i] === 0) continue;
      hash = imul(imul(hash ^ i, 0x01000193) ^ words[i], 0x9e3779b1);
      // A product carries a change only upwards, where a second one could cancel it.
      hash ^= hash >>> 15;
    }
    at = 4 * words.length;
    hash ^= bytes.length;
  }
  for (const size = bytes.length; at < size; at++) hash = imul(hash ^ bytes[at], 0x01000193);
  return hash >>> 0;
}
