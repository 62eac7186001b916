// Plain data as the source text that a person would write, and as a trace's call record previews it.

import { decodePrimitive } from '../value/primitive.js';

/** The value has no literal, or the trace has only part of it. */
export class NoLiteral extends Error {}

const ERRORS = [Error, TypeError, RangeError, SyntaxError, URIError, EvalError, ReferenceError];
const DEEPEST = 8;
const LONGEST = 2000;
/** @type {Record<string, string>} */
const ESCAPES = { '\n': '\\n', '\r': '\\r', '\t': '\\t', "'": "\\'", '\\': '\\\\' };

/** @type {(text: string) => string} Vitest looks for `@vitest-` in the whole text of a file, strings included. */
function quote(text) {
  const unsafe = /['\\\p{Cc}\p{Cs}\p{Cf}\p{Zl}\p{Zp}]|@(?=vitest-|jest-)/gu;
  return `'${text.replace(unsafe, (found) => ESCAPES[found] ?? `\\u{${found.codePointAt(0)?.toString(16)}}`)}'`;
}

/** @type {(value: any, depth?: number) => string} What it leaves out, such as aliasing, shows when a row is run. */
export function literal(value, depth = 0) {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'symbol' || typeof value === 'function' || depth > DEEPEST) throw new NoLiteral();
  if (value === null || typeof value !== 'object') return Object.is(value, -0) ? '-0' : `${value}`;
  if (value.length > LONGEST) throw new NoLiteral();
  const inner = (/** @type {unknown} */ item) => literal(item, depth + 1);
  const type = Object.getPrototypeOf(value)?.constructor;
  if (type === Array) return `[${Array.from(value, inner).join(', ')}]`;
  if (type === RegExp) return `new RegExp(${quote(value.source)}, ${quote(value.flags)})`;
  if (type === Date) return `new Date(${inner(Number.isNaN(+value) ? NaN : value.toISOString())})`;
  if (ERRORS.includes(type)) return `new ${type.name}(${Object.hasOwn(value, 'message') ? inner(value.message) : ''})`;
  if (type === Map || type === Set || (ArrayBuffer.isView(value) && type !== DataView))
    return `new ${type.name}(${inner([.../** @type {any} */ (value)])})`;
  if (type !== Object && Object.getPrototypeOf(value) !== null) throw new NoLiteral();
  const name = (/** @type {string} */ key) =>
    key === '__proto__' ? `[${quote(key)}]` : /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
  const entries = Object.keys(value).map((key) => `${name(key)}: ${inner(value[key])}`);
  if (type !== Object) entries.unshift('__proto__: null');
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}

/** @type {(value: unknown, text: string) => boolean} Whether a value that was written as `text` still is. */
export function isStill(value, text) {
  try {
    return literal(value) === text;
  } catch (error) {
    if (error instanceof NoLiteral) return false;
    throw error;
  }
}

/** @type {(text: string) => any} */
export const evaluate = (text) => new Function(`'use strict'; return (${text}\n);`)();

/** @type {(preview: Format.Outgoing) => any} The reverse of `value/outgoing.js`, where that left nothing out. */
export function fromPreview(preview) {
  if (!Array.isArray(preview)) return preview;
  const [tag] = preview;
  const parts = /** @type {Format.Outgoing[]} */ (preview.slice(1));
  if (['u', 'n', 'i'].includes(tag)) return decodePrimitive(preview, Symbol);
  const pairs = () => parts.flatMap((key, i) => (i % 2 ? [] : [[key, parts[i + 1]].map(fromPreview)]));
  switch (tag) {
    case 'a':
      return parts.map(fromPreview);
    case 'o':
      return Object.fromEntries(pairs());
    case 'm':
      return new Map(/** @type {[unknown, unknown][]} */ (pairs()));
    case 'set':
      return new Set(parts.map(fromPreview));
    case 'd':
      return new Date(fromPreview(parts[0]));
    case 'b': {
      const Type = /^\w+Array$/.test(`${parts[0]}`) && Reflect.get(globalThis, `${parts[0]}`);
      const view = Type && Type.from(parts.slice(2), fromPreview);
      if (view?.byteLength === parts[1]) return view;
    }
  }
  throw new NoLiteral();
}

/** @type {(preview: Format.Outgoing) => boolean} An object's preview may lack its prototype, or the keys past its budget. */
export const isWhole = (preview) =>
  !Array.isArray(preview) ||
  ['u', 'n', 'i'].includes(preview[0]) ||
  (preview[0] === 'a' && /** @type {Format.Outgoing[]} */ (preview.slice(1)).every(isWhole));
