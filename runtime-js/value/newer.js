// The built-ins that Chrome has and the oldest supported Node lacks. Offline, a realm has those that the page had.

import { getPrototypeOf, hasOwn } from './builtins.js';

const MEMBERS = {
  Array: 'fromAsync',
  'ArrayBuffer.prototype': 'detached transfer transferToFixedLength',
  Atomics: 'pause',
  'DataView.prototype': 'getFloat16 setFloat16',
  Error: 'isError',
  '%Iterator': 'drop every filter find flatMap forEach includes join map reduce some take toArray',
  JSON: 'isRawJSON rawJSON',
  Map: 'groupBy',
  'Map.prototype': 'getOrInsert getOrInsertComputed',
  Math: 'f16round sumPrecise',
  Object: 'groupBy',
  Promise: 'try withResolvers',
  RegExp: 'escape',
  'Set.prototype': 'difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union',
  Symbol: 'asyncDispose dispose',
  Uint8Array: 'fromBase64 fromHex',
  'Uint8Array.prototype': 'setFromBase64 setFromHex toBase64 toHex',
  'WeakMap.prototype': 'getOrInsert getOrInsertComputed',
};

export const NEWER = Object.entries(MEMBERS).flatMap(([holder, keys]) =>
  keys.split(' ').map((key) => `${holder}.${key}`),
);

/** @type {(realm: import('./language.js').Realm, name: string) => {holder: object, key: string}} Only before the app runs. */
export function placeOfBuiltin({ own, natives }, name) {
  const [first, ...keys] = name.split('.');
  const key = `${keys.pop()}`;
  if (first === '%Iterator')
    return { holder: Object(getPrototypeOf(Object(getPrototypeOf(natives.samples.iterator)))), key };
  return { holder: keys.reduce((holder, inner) => holder[inner], Reflect.get(own, first)), key };
}

/** @type {(realm: import('./language.js').Realm, name: string) => boolean} */
export function hasBuiltin(realm, name) {
  const { holder, key } = placeOfBuiltin(realm, name);
  return hasOwn(holder, key);
}
