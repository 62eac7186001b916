// The value of a state's `snapshot`, as the recorder writes it.

import { isArray, stringify } from '../value/builtins.js';

/** @type {(this: Record<string, unknown>, key: string, item: unknown) => unknown} Old toolkits give every array a `toJSON`. */
function withoutAddedToJson(key, item) {
  return typeof item === 'string' && isArray(this[key]) ? this[key] : item;
}

/** @type {(value: unknown) => string} */
export const plainText = (value) => stringify(value, withoutAddedToJson) ?? 'null';
