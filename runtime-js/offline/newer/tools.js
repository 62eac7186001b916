// What the supplied built-ins share. They are Node's functions, so all that they make or throw must be the realm's.

import { isObject } from '../../value/builtins.js';

/** @typedef {ReturnType<typeof toolsFor>} Tools */
/** @typedef {{iterator: object, next: unknown}} Source An iterator, with its `next` as it was at first. */

/** @param {import('../realm.js').OfflineRealm} realm */
export function toolsFor(realm) {
  const { own } = realm;
  const tools = {
    realm,
    own,
    /** @type {Set<unknown>} */
    added: new Set(),

    /** @type {(holder: object, key: PropertyKey, value: unknown) => void} */
    define(holder, key, value) {
      const isMethod = typeof value === 'function';
      if (isMethod) tools.added.add(Object.setPrototypeOf(value, own.Function.prototype));
      Object.defineProperty(holder, key, { value, writable: isMethod, configurable: isMethod });
    },

    /** @type {(message: string, Class?: ErrorConstructor) => never} */
    fail(message, Class = own.TypeError) {
      throw new Class(message);
    },

    /** @type {(value: unknown) => Function} */
    callable: (value) =>
      typeof value === 'function'
        ? value
        : tools.fail(`${isObject(value) ? 'object' : String(value)} is not a function`),

    /** @type {<T extends object>(fields: T) => T} */
    object: (fields) => Object.setPrototypeOf(fields, own.Object.prototype),

    /** @type {(items: Iterable<unknown>) => unknown[]} */
    array: (items) => Object.setPrototypeOf([...items], own.Array.prototype),

    /** @type {(iterator: unknown) => Source} */
    source: (iterator) =>
      isObject(iterator)
        ? { iterator, next: Reflect.get(iterator, 'next') }
        : tools.fail('The iterator is not an object'),

    /** @type {(iterator: object) => void} */
    close(iterator) {
      const end = Reflect.get(iterator, 'return');
      if (end !== undefined && end !== null) Reflect.apply(tools.callable(end), iterator, []);
    },

    /** @type {(source: Source) => Generator<unknown>} Leaving the loop early closes the source. */
    *values({ iterator, next }) {
      for (;;) {
        const step = Reflect.apply(tools.callable(next), iterator, []);
        if (!isObject(step)) tools.fail(`Iterator result ${String(step)} is not an object`);
        if (Reflect.get(step, 'done')) return;
        const value = Reflect.get(step, 'value');
        let isLeft = true;
        try {
          yield value;
          isLeft = false;
        } finally {
          if (isLeft) tools.close(iterator);
        }
      }
    },

    /** @type {(iterable: unknown) => Generator<unknown>} */
    each(iterable) {
      const open = iterable === null || iterable === undefined ? undefined : Object(iterable)[Symbol.iterator];
      if (typeof open !== 'function') tools.fail('object is not iterable');
      return tools.values(tools.source(Reflect.apply(open, iterable, [])));
    },
  };
  return tools;
}
