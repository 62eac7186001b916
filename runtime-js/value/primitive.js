// Primitives as JSON. What JSON lacks is a tagged array: ["u"], ["n", "-0"], ["i", "12"], ["s", "Symbol.iterator"].

import { SafeMap, descriptionOf, isSame, keyFor, stringify } from './builtins.js';

/** @typedef {Format.Plain | Extract<Format.Value, ['u'] | ['n' | 'i' | 's', string]>} Primitive */

/** @type {Map<symbol, string>} The symbols that every realm shares. */
export const WELL_KNOWN = new SafeMap();
for (const name of [
  'asyncIterator',
  'hasInstance',
  'isConcatSpreadable',
  'iterator',
  'match',
  'matchAll',
  'replace',
  'search',
  'species',
  'split',
  'toPrimitive',
  'toStringTag',
  'unscopables',
]) {
  WELL_KNOWN.set(Reflect.get(Symbol, name), `Symbol.${name}`);
}

/** @type {(symbol: symbol) => string} */
export const symbolName = (symbol) =>
  WELL_KNOWN.get(symbol) ?? `${keyFor(symbol) === undefined ? '' : 'for:'}${descriptionOf(symbol) ?? ''}`;

/**
 * @param {unknown} value
 * @returns {Primitive} The value itself where JSON has it.
 */
export function encodePrimitive(value) {
  switch (typeof value) {
    case 'undefined':
      return ['u'];
    case 'number':
      if (isSame(value, -0)) return ['n', '-0'];
      return value - value === 0 ? value : ['n', `${value}`];
    case 'bigint':
      return ['i', `${value}`];
    case 'symbol':
      return ['s', symbolName(value)];
    default:
      return /** @type {Format.Plain} */ (value);
  }
}

/**
 * The same as text, without the `toJSON` that an app may have put on arrays.
 * @param {unknown} value
 * @returns {string}
 */
export function primitiveText(value) {
  const encoded = encodePrimitive(value);
  if (typeof encoded === 'string') return stringify(encoded);
  if (typeof encoded !== 'object' || encoded === null) return `${encoded}`;
  return encoded.length === 1 ? '["u"]' : `["${encoded[0]}",${stringify(encoded[1])}]`;
}

/**
 * @param {Format.Value | Format.Incoming | Format.Outgoing} encoded
 * @param {(name: string) => symbol} symbolFor
 * @returns {unknown}
 */
export function decodePrimitive(encoded, symbolFor) {
  if (typeof encoded !== 'object' || encoded === null) return encoded;
  if (encoded[0] === 'n') return Number(encoded[1]);
  if (encoded[0] === 'i') return BigInt(encoded[1]);
  return encoded[0] === 's' ? symbolFor(encoded[1]) : undefined;
}

/** @type {(key: PropertyKey) => string} A property key as a string; `@@` marks a symbol. */
export function keyName(key) {
  if (typeof key === 'symbol') return `@@${symbolName(key)}`;
  const text = `${key}`;
  return text[0] === '@' && text[1] === '@' ? `@@"${text}` : text;
}

/** @type {(name: string, symbolFor: (name: string) => symbol) => string | symbol} */
export function keyFromName(name, symbolFor) {
  if (name[0] !== '@' || name[1] !== '@') return name;
  return name[2] === '"' ? name.slice(3) : symbolFor(name.slice(2));
}
