// A worker of tracepin's has far more stack than a page, so that hooks fit in. Code that overflows a page's must fail too.

import { types } from 'node:util';
import { ownValue } from '../value/builtins.js';

/** Must match `--stack-size` in the driver. */
const ALL_KB = 7000;
/** Chrome gives a worker about 500 KB, and a page about twice that. */
export const BROWSER_KB = 450;
export const OVERFLOW = 'Maximum call stack size exceeded';
const FILLING_KB = 50;
const FILLING = new Array((FILLING_KB * 1024) / 8).fill(0);

/** @type {(kilobytes: number, run: () => void) => void} Arguments fill the rest. */
export function withStack(kilobytes, run) {
  if (kilobytes + FILLING_KB > ALL_KB) run();
  else Reflect.apply(() => withStack(kilobytes + FILLING_KB, run), undefined, FILLING);
}

/** @type {(thrown: unknown) => boolean} */
export const isOverflow = (thrown) => types.isNativeError(thrown) && ownValue(thrown, 'message') === OVERFLOW;
