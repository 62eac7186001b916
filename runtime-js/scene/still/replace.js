// Replaces the browser's functions so that neither the app nor the recorder can tell: name, length and text stay.
//
// This folder shares a realm with the app, which may patch any built-in. So it uses saved ones, and no iterators.

import {
  NativeProxy,
  SafeWeakMap,
  apply,
  construct,
  defineProperty,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  hasOwn,
  uncurry,
} from '../../value/builtins.js';

/** @typedef {any} Live What the app hands to the browser, or gets from it. */
/** @typedef {(real: Function, self: Live, args: Live[]) => unknown} Call */

/** @type {Live} A window or a worker, each of which lacks some of the other's names. */
export const global = globalThis;
export const NativePromise = Promise;
export const listen = uncurry(EventTarget.prototype.addEventListener);
export const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
export const stop = uncurry(Event.prototype.stopImmediatePropagation);
export const whenSettled = uncurry(Promise.prototype.then);

/** @type {WeakMap<Function, Function>} */
const originals = new SafeWeakMap();

/** @type {(original: Function, trap: ProxyHandler<Function>) => Function} */
function disguised(original, trap) {
  const replacement = new NativeProxy(original, /** @type {ProxyHandler<Function>} */ ({ __proto__: null, ...trap }));
  originals.set(replacement, originals.get(original) ?? original);
  return replacement;
}

/** @type {(holder: Live, key: string, part: 'value' | 'get' | 'set', trap: ProxyHandler<Function>) => void} */
function replacePart(holder, key, part, trap) {
  // A worker has its timers on a prototype.
  let owner = holder;
  while (owner && !hasOwn(owner, key)) owner = getPrototypeOf(owner);
  const original = owner && getOwnPropertyDescriptor(owner, key)?.[part];
  if (typeof original !== 'function') return;
  const replacement = disguised(original, trap);
  defineProperty(owner, key, { [part]: replacement });
  if (original.prototype?.constructor === original)
    defineProperty(original.prototype, 'constructor', { value: replacement });
}

/** @type {(holder: Live, names: string, call: Call) => void} `names` has spaces between. One that is absent stays so. */
export function replace(holder, names, call) {
  for (const name of names.split(/\s+/)) replacePart(holder, name, 'value', { apply: call });
}

/** @type {(holder: Live, name: string, call: Call) => void} */
export const replaceGetter = (holder, name, call) => replacePart(holder, name, 'get', { apply: call });

/** @type {(holder: Live, name: string, call: Call) => void} */
export const replaceSetter = (holder, name, call) => replacePart(holder, name, 'set', { apply: call });

/** @type {(name: string, make: (args: Live[], real: (args: Live[]) => Live, Class: Function) => object, call?: Call) => void} */
export function replaceClass(name, make, call) {
  replacePart(global, name, 'value', {
    construct: (Real, args, target) => make(args, (given) => construct(Real, given, target), target),
    apply: call,
  });
}

/** @type {(holder: Live, names: string, hear: (self: Live, args: Live[], result: Live) => void) => void} */
export function after(holder, names, hear) {
  replace(holder, names, (real, self, args) => {
    const result = apply(real, self, args);
    hear(self, args, result);
    return result;
  });
}

/** @type {(name: string) => Live} */
export const prototypeOf = (name) => global[name]?.prototype;

export function hideReplacements() {
  replace(Function.prototype, 'toString', (real, self) => apply(real, originals.get(self) ?? self, []));
}
