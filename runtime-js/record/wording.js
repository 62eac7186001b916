// The engine quotes the code in some of its errors, as in `$$tp.s.cart.add is not a function`. An app may show that.

import { defineProperty, indexOfText, isObject, ownValue, sliceText, uncurry } from '../value/builtins.js';

const swapAll = uncurry(/** @type {(from: string, to: string) => string} */ (String.prototype.replaceAll));
const CALLEE = '(0 , $$tp.s.';

/** @type {(text: string) => string} */
function withoutHooks(text) {
  for (let start; (start = indexOfText(text, CALLEE)) >= 0; ) {
    const end = indexOfText(text, ')', start);
    if (end < 0) break;
    text = sliceText(text, 0, start) + sliceText(text, start + CALLEE.length, end) + sliceText(text, end + 1);
  }
  return swapAll(swapAll(text, '$$tp.s.', ''), '$$tp.t(...)', 'this');
}

/** @type {(membrane: import('../host/membrane.js').Membrane, error: unknown) => void} */
export function restoreWording({ realm, hostOf }, error) {
  if (!isObject(error) || realm.proxies.has(error) || hostOf(error)) return;
  const message = ownValue(error, 'message');
  if (typeof message === 'string' && indexOfText(message, '$$tp.') >= 0)
    defineProperty(error, 'message', { value: withoutHooks(message) });
}
