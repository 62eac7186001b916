// The value of a state's `snapshot`, or of an inspector, as JSON.

import { plainText } from '../driver/json.js';
import { isArray, stringify } from '../value/builtins.js';
import { exposedBy } from '../value/exposed.js';

/** @type {(object: object, entries: [string, unknown][]) => object} To the engine, any function with a spread may change something. */
const withEntries = (object, entries) => ({ ...object, ...Object.fromEntries(entries) });

/** @type {(value: unknown) => string} The values that `JSON.stringify` loses or confuses stay apart. */
export function exactText(value) {
  /** @type {(key: string, item: unknown) => unknown} */
  const replace = (_key, item) => {
    if (item instanceof Map) return { '(Map)': [...item] };
    if (item instanceof Set) return { '(Set)': [...item] };
    if (item instanceof Element) return item.outerHTML;
    if (typeof item === 'bigint') return `(${item}n)`;
    const isLost = typeof item === 'number' ? !Number.isFinite(item) || Object.is(item, -0) : item === undefined;
    if (isLost || item instanceof RegExp || item instanceof Error) return `(${item === 0 ? '-0' : item})`;
    if (typeof item === 'function') return '(function)';
    const exposed = Object(item) !== item || isArray(item) || ArrayBuffer.isView(item) ? [] : exposedBy(item);
    return exposed.length > 0 ? withEntries(Object(item), exposed) : item;
  };
  return stringify(value, replace) ?? 'null';
}

/** @type {(value: unknown) => {plain: string, exact: string}} An app may break the built-ins that the exact form needs. */
export function bothTexts(value) {
  const plain = plainText(value);
  try {
    return { plain, exact: exactText(value) };
  } catch {
    return { plain, exact: plain };
  }
}
