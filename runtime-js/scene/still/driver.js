// What a held page tells the driver of its own accord. `Message` in the driver lists the kinds.

import { apply, bytesOf, imul, stringify, uncurry } from '../../value/builtins.js';
import { global } from './replace.js';

const BINDING = '__tracepinStill';
const CHUNK = 8192;
const { fromCharCode } = String;
const partOf = uncurry(Uint8Array.prototype.subarray);
const toBase64 = global.btoa.bind(global);
const binding = global[BINDING];
delete global[BINDING];

/** @type {(message: {type: string} & Record<string, string | number | boolean | undefined>) => void} */
export function tell(message) {
  // With no prototype, a `toJSON` that the app has added is not found.
  binding?.(stringify({ __proto__: null, ...message }));
}

/** @type {(kind: string, text: string) => void} Something that happened, and leaves no mark on the page. */
export const tellEvent = (kind, text) => tell({ type: 'event', kind, text });

/** @type {(source: ArrayBuffer | ArrayBufferView) => string} */
export function base64Of(source) {
  const bytes = bytesOf(source);
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK)
    text += apply(fromCharCode, undefined, partOf(bytes, at, at + CHUNK));
  return toBase64(text);
}

/** @type {(source: ArrayBuffer | ArrayBufferView) => string} */
export function summaryOf(source) {
  const bytes = bytesOf(source);
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = imul(hash ^ bytes[index], 0x01000193);
  return `${bytes.length} bytes, hash ${hash >>> 0}`;
}
