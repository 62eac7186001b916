// Grouping, the operations of sets, and `getOrInsert`.

import { types } from 'node:util';
import { isObject } from '../../value/builtins.js';

/** @param {import('./tools.js').Tools} tools */
export function collections({ realm, own, fail, callable, array, each, source, values }) {
  /** @type {(items: unknown, keyOf: unknown, toKey: (key: unknown) => unknown) => [unknown, unknown[]][]} */
  function groups(items, keyOf, toKey) {
    const call = callable(keyOf);
    const found = new Map();
    let index = 0;
    for (const item of each(items)) {
      const key = toKey(call(item, index++));
      if (!found.get(key)?.push(item)) found.set(key, [item]);
    }
    return [...found].map(([key, members]) => [key, array(members)]);
  }

  /** @type {(set: unknown) => Set<unknown>} */
  const copyOf = (set) =>
    types.isSet(set) ? new Set(Set.prototype.values.call(set)) : fail('The receiver is not a Set');
  /** @type {(members: Iterable<unknown>) => Set<unknown>} */
  const setOf = (members) => Object.setPrototypeOf(new Set(members), own.Set.prototype);

  /** @type {(other: unknown) => {size: number, has(item: unknown): boolean, keys(): Iterable<unknown>}} */
  function setLike(other) {
    if (!isObject(other)) return fail('The argument must be an object');
    const size = Math.trunc(Number(Reflect.get(other, 'size')));
    if (Number.isNaN(size)) fail('The .size property must not be NaN');
    if (size < 0) fail(`${size} is an invalid size`, own.RangeError);
    const [has, keys] = ['has', 'keys'].map((key) => callable(Reflect.get(other, key)));
    return {
      size,
      has: (item) => !!Reflect.apply(has, other, [item]),
      keys: () => values(source(Reflect.apply(keys, other, []))),
    };
  }

  /** @type {(items: Iterable<unknown>, test: (item: unknown) => boolean) => boolean} */
  function all(items, test) {
    for (const item of items) if (!test(item)) return false;
    return true;
  }

  /** @type {(Class: MapConstructor | WeakMapConstructor, isOne: (value: unknown) => boolean) => object} */
  function inserting({ prototype: { has, get, set } }, isOne) {
    /** @type {(map: object, key: unknown, make: () => unknown) => unknown} */
    const getOr = (map, key, make) => {
      if (!isOne(map)) fail('The receiver is of another class');
      if (Reflect.apply(has, map, [key])) return Reflect.apply(get, map, [key]);
      const value = make();
      Reflect.apply(set, map, [key, value]);
      if (types.isWeakMap(map)) realm.weak.set(map, (realm.weak.get(map) ?? new Map()).set(key, value));
      return value;
    };
    return {
      /** @type {(this: object, key: unknown, value: unknown) => unknown} */
      getOrInsert(key, value) {
        return getOr(this, key, () => value);
      },
      /** @type {(this: object, key: unknown, make: unknown) => unknown} */
      getOrInsertComputed(key, make) {
        const call = callable(make);
        return getOr(this, key, () => call(key === 0 ? 0 : key));
      },
    };
  }

  /** @type {Record<string, (this: unknown, other: unknown) => unknown>} Which side is gone through decides the order. */
  const sets = {
    union(other) {
      copyOf(this);
      const keys = setLike(other).keys();
      return setOf([...copyOf(this), ...keys]);
    },
    intersection(other) {
      const [mine, theirs] = [copyOf(this), setLike(other)];
      if (mine.size <= theirs.size) return setOf([...mine].filter(theirs.has));
      return setOf([...theirs.keys()].filter((item) => mine.has(item)));
    },
    difference(other) {
      const [mine, theirs] = [copyOf(this), setLike(other)];
      if (mine.size <= theirs.size) return setOf([...mine].filter((item) => !theirs.has(item)));
      for (const item of theirs.keys()) mine.delete(item);
      return setOf(mine);
    },
    symmetricDifference(other) {
      copyOf(this);
      const keys = setLike(other).keys();
      const [mine, theirs] = [copyOf(this), new Set(keys)];
      return setOf([...mine, ...theirs].filter((item) => mine.has(item) !== theirs.has(item)));
    },
    isSubsetOf(other) {
      const [mine, theirs] = [copyOf(this), setLike(other)];
      return mine.size <= theirs.size && all(mine, theirs.has);
    },
    isSupersetOf(other) {
      const [mine, theirs] = [copyOf(this), setLike(other)];
      return mine.size >= theirs.size && all(theirs.keys(), (item) => mine.has(item));
    },
    isDisjointFrom(other) {
      const [mine, theirs] = [copyOf(this), setLike(other)];
      if (mine.size <= theirs.size) return all(mine, (item) => !theirs.has(item));
      return all(theirs.keys(), (item) => !mine.has(item));
    },
  };

  return {
    Object: {
      /** @type {(items: unknown, keyOf: unknown) => object} */
      groupBy(items, keyOf) {
        const entries = groups(items, keyOf, (key) => (typeof key === 'symbol' ? key : `${key}`));
        return Object.setPrototypeOf(Object.fromEntries(entries), null);
      },
    },
    Map: {
      /** @type {(items: unknown, keyOf: unknown) => object} */
      groupBy: (items, keyOf) => Object.setPrototypeOf(new Map(groups(items, keyOf, (key) => key)), own.Map.prototype),
    },
    'Map.prototype': { ...inserting(Map, types.isMap) },
    'WeakMap.prototype': { ...inserting(WeakMap, types.isWeakMap) },
    'Set.prototype': sets,
  };
}
