// What Chrome's inexact `Math` functions returned. Generating keeps only those that Node rounds otherwise.

import { NativeBytes, imul, isSame } from '../value/builtins.js';
import { base64 } from './incoming.js';

const CACHE_BITS = 14;
const BATCH = 4096;

/**
 * @param {import('./log.js').Log} log
 * @returns {(index: number, x: number, y: number, result: number) => number}
 */
export function recordRounding(log) {
  // Each entry is a function's index, two operands and the result.
  const batch = new Float64Array(4 * BATCH);
  const { buffer } = batch;
  const cache = new Float64Array(3 << CACHE_BITS).fill(-1);
  const operands = new Float64Array(2);
  const halves = new Int32Array(operands.buffer);
  let used = 0;
  const write = () => {
    const bytes = new NativeBytes(buffer, 0, 8 * used);
    used = 0;
    if (bytes.length > 0) log.event(`"math","${base64(bytes)}"`);
  };
  log.holders[log.holders.length] = write;

  return (index, x, y, result) => {
    operands[0] = x;
    operands[1] = y;
    const at =
      3 *
      (imul(halves[0] ^ imul(halves[1] + index, 31) ^ imul(halves[2] ^ halves[3], 131), 0x9e3779b1) >>>
        (32 - CACHE_BITS));
    if (cache[at] === index && isSame(cache[at + 1], x) && isSame(cache[at + 2], y)) return result;
    batch[used] = cache[at] = index;
    batch[used + 1] = cache[at + 1] = x;
    batch[used + 2] = cache[at + 2] = y;
    batch[used + 3] = result;
    used += 4;
    if (used === 4 * BATCH) write();
    return result;
  };
}
