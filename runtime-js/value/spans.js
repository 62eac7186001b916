// Bytes as cases store them. A small buffer is base64. A large one is mostly zeros, and is a list of spans, each an
// offset and base64, after an empty span at its end: `16777216: 1024:AQID 5242880:BA==`.

import { bytesOf } from './builtins.js';
import { BLOCK, eachChangedSpan } from './bytes.js';

/** Blocks that are all zeros are passed over at the speed of `memcmp`. */
const ZEROS = Buffer.alloc(BLOCK);
const MOST_KEPT_BLOCKS = 256;

/** @type {(block: Uint8Array) => boolean} */
export const isBlank = (block) => ZEROS.equals(block);

/** @type {(before: Uint8Array, after: Uint8Array, offset: number) => string[]} */
function changedSpans(before, after, offset) {
  const bytes = Buffer.from(after.buffer, after.byteOffset, after.length);
  /** @type {string[]} */
  const spans = [];
  eachChangedSpan(before, after, (start, end) =>
    spans.push(`${offset + start}:${bytes.toString('base64', start, end)}`),
  );
  return spans;
}

/** @type {Map<number, {bytes: Buffer, spans: string}>} The block that was last seen at each start. A call changes few. */
const lastBlocks = new Map();

/** @type {(block: Uint8Array, start: number) => string} */
function spansOfBlock(block, start) {
  const last = lastBlocks.get(start);
  if (last?.bytes.equals(block)) return last.spans;
  const spans = changedSpans(ZEROS, block, start).join(' ');
  if (lastBlocks.size < MOST_KEPT_BLOCKS || last) lastBlocks.set(start, { bytes: Buffer.from(block), spans });
  return spans;
}

/** @type {(bytes: Uint8Array) => string} */
export function asSpans(bytes) {
  const blocks = [`${bytes.length}:`];
  for (let start = 0; start < bytes.length; start += BLOCK) {
    const block = bytes.subarray(start, start + BLOCK);
    const spans = isBlank(block) ? '' : spansOfBlock(block, start);
    if (spans) blocks.push(spans);
  }
  return blocks.join(' ');
}

/** @type {(text: string) => Map<number, string>} The spans that `asSpans` gave, by the start of their block. */
function byBlock(text) {
  const blocks = new Map();
  for (const span of text.split(' ').slice(1)) {
    const start = Math.floor(parseInt(span) / BLOCK) * BLOCK;
    blocks.set(start, blocks.has(start) ? `${blocks.get(start)} ${span}` : span);
  }
  return blocks;
}

/** @type {(before: string, after: string) => string} What turns one large buffer into another. */
export function spansBetween(before, after) {
  const [earlier, later] = [before, after].map(byBlock);
  const size = sizeOf(after);
  const starts = [...new Set([...earlier.keys(), ...later.keys()])].sort((a, b) => a - b);
  const changed = starts.filter((start) => start < size && earlier.get(start) !== later.get(start));
  /** @type {(blocks: Map<number, string>, start: number) => Buffer} */
  const bytesAt = (blocks, start) => {
    const bytes = Buffer.alloc(Math.min(BLOCK, size - start));
    writeBytes(bytes, -start, blocks.get(start) ?? `${start}:`);
    return bytes;
  };
  return changed.flatMap((start) => changedSpans(bytesAt(earlier, start), bytesAt(later, start), start)).join(' ');
}

/** @type {(buffer: object, offset: number, text: string) => void} As much as fits. */
export function writeBytes(buffer, offset, text) {
  const target = bytesOf(buffer);
  for (const span of text.split(' ')) {
    const colon = span.indexOf(':');
    const start = offset + (colon < 0 ? 0 : Number(span.slice(0, colon)));
    const bytes = Buffer.from(span.slice(colon + 1), 'base64');
    if (start < target.length) target.set(bytes.subarray(0, target.length - start), start);
  }
}

/** @type {(text: string) => number} Of a whole buffer. */
export const sizeOf = (text) => (text.includes(':') ? parseInt(text) : Buffer.byteLength(text, 'base64'));

/** @type {(stored: Buffer | string) => Buffer} */
export function wholeBytes(stored) {
  if (typeof stored !== 'string') return stored;
  const bytes = Buffer.alloc(sizeOf(stored));
  writeBytes(bytes, 0, stored);
  return bytes;
}

/** @type {(text: string) => string} */
export function bytesInWords(text) {
  const spans = text.split(' ').map((span) => {
    const start = span.indexOf(':') + 1;
    return span.slice(0, start) + Buffer.from(span.slice(start), 'base64').join(' ');
  });
  return spans.join(', ');
}
