// What the parts of a scene share: hashes, and the changes between two lists of lines.

/** @typedef {[at: number, removed: number, added: string[]]} Edit */

/** @type {(items: string | Int32Array) => string} 64 bits, in hexadecimal. */
export function hashOf(items) {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  const isText = typeof items === 'string';
  for (let index = 0, { length } = items; index < length; index++) {
    const item = isText ? items.charCodeAt(index) : /** @type {number} */ (items[index]);
    low = Math.imul(low ^ item, 0x01000193);
    low ^= low >>> 15;
    high = (Math.imul(high, 0x85ebca6b) + item) | 0;
  }
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** @type {(before: string[], after: string[]) => Edit[]} Each applies to the result of the one before. */
export function editsBetween(before, after) {
  if (before.length === after.length)
    return after.flatMap((line, at) => (line === before[at] ? [] : [/** @type {Edit} */ ([at, 1, [line]])]));
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [[start, before.length - start - end, after.slice(start, after.length - end)]];
}

/** @type {(text: string) => string} One line that any reader takes, and that cannot be mistaken for what is around it. */
export const quoted = (text) => JSON.stringify(text);
