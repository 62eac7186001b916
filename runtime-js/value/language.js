// The part of a realm that is pure ECMAScript, with a name for each of its objects that holds in every engine.

import {
  SafeMap,
  SafeWeakMap,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  isObject,
  ownKeys,
  words,
} from './builtins.js';

/** The instrumenter leaves these names alone. Every other global belongs to the host or the app. */
export const LANGUAGE = words(`AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Boolean
  DataView Date Error EvalError FinalizationRegistry Float32Array Float64Array Function Infinity Int16Array Int32Array
  Int8Array JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol
  SyntaxError TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet
  decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval isFinite isNaN parseFloat parseInt undefined
  unescape`);

/**
 * @typedef {object} Realm
 * @property {any} global The real global object.
 * @property {typeof globalThis} own Its language globals, as they were before the app ran.
 * @property {Map<unknown, string>} names The name of each built-in, such as `Array.prototype.map`.
 * @property {Map<string, object>} builtins The reverse.
 * @property {WeakMap<object, [object, object]>} proxies The target and handler of each Proxy that the app made.
 * @property {ReturnType<typeof natives>} natives
 */

/** @type {(realm: Realm, name: string) => new (...args: unknown[]) => object} One of its classes, by a name that is stored. */
export const classNamed = ({ own }, name) => Reflect.get(own, name);

/** What only code compiled inside a realm can make. It closes over nothing, so Node can compile its text there. */
export function natives() {
  const { then } = Promise.prototype;
  const { apply } = Reflect;
  const { bind } = Function.prototype;
  const settled = Promise.resolve();
  return {
    samples: {
      generator: function* () {},
      asyncGenerator: async function* () {},
      async: async () => {},
      iterator: [].values(),
      otherIterators: [new Map().keys(), new Set().keys(), ''[Symbol.iterator](), ''.matchAll(/ /g)],
    },
    /** @type {() => Function} A function that can be called and constructed, and has no `prototype`. */
    callable: () => apply(bind, function () {}, []),
    /** @type {(promise: unknown, done: (ok: boolean, value: unknown) => void) => void} */
    whenSettled: (promise, done) =>
      void apply(then, promise, [
        (/** @type {unknown} */ value) => done(true, value),
        (/** @type {unknown} */ error) => done(false, error),
      ]),
    /** @type {(callback: () => void) => void} */
    queueMicrotask: (callback) => void apply(then, settled, [() => callback()]),
    /** @type {(...items: unknown[]) => IArguments} */
    argumentsOf() {
      return arguments;
    },
  };
}

/**
 * @param {object} global
 * @param {ReturnType<typeof natives>} made What `natives` returned inside that realm.
 * @returns {Realm}
 */
export function openRealm(global, made) {
  const own = /** @type {typeof globalThis} */ ({});
  LANGUAGE.forEach((name) => Reflect.set(own, name, Reflect.get(global, name)));
  return { global, own, natives: made, names: new SafeMap(), builtins: new SafeMap(), proxies: new SafeWeakMap() };
}

/**
 * Names the built-ins, once those that depend on the host have been patched.
 * @param {Realm} realm
 */
export function nameBuiltins({ global, names, builtins, natives: { samples } }) {
  /** @type {(value: unknown, name: string, depth: number) => void} */
  const add = (value, name, depth) => {
    if (!isObject(value)) return;
    builtins.set(name, value);
    if (names.has(value)) return;
    names.set(value, name);
    if (depth === 0) return;
    for (const key of ownKeys(value)) {
      if (key === 'constructor') continue;
      const label = typeof key === 'symbol' ? `@@${key.description}` : key;
      add(getOwnPropertyDescriptor(value, key)?.value, `${name}.${label}`, key === 'prototype' ? 1 : 0);
    }
  };
  // Globals first, so that `parseInt` is not known as `Number.parseInt`.
  LANGUAGE.forEach((name) => add(global[name], /** @type {string} */ (name), 1));
  const arrayIterator = /** @type {object} */ (getPrototypeOf(samples.iterator));
  add(getPrototypeOf(global.Uint8Array), '%TypedArray', 1);
  add(arrayIterator, '%ArrayIterator', 1);
  add(getPrototypeOf(arrayIterator), '%Iterator', 1);
  add(getPrototypeOf(samples.generator), '%Generator', 1);
  add(getPrototypeOf(samples.asyncGenerator), '%AsyncGenerator', 1);
  add(getPrototypeOf(Object(builtins.get('%AsyncGenerator.prototype'))), '%AsyncIterator', 1);
  add(getPrototypeOf(samples.async), '%Async', 0);
}
