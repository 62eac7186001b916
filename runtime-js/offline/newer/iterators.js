// The helpers of iterators.

import { isObject } from '../../value/builtins.js';
import { placeOfBuiltin } from '../../value/newer.js';

const generators = Object.getPrototypeOf(function* () {}).prototype;

/** @param {import('./tools.js').Tools} tools */
export function iterators(tools) {
  const { own, fail, callable, source, values, close } = tools;
  const helpers = Object.create(placeOfBuiltin(tools.realm, '%Iterator.map').holder);
  Object.defineProperty(helpers, Symbol.toStringTag, { value: 'Iterator Helper', configurable: true });
  /** @type {WeakMap<object, object>} The source of each helper that has not started. */
  const unstarted = new WeakMap();
  const methods = {
    next() {
      unstarted.delete(this);
      return tools.object(generators.next.call(this));
    },
    return() {
      const iterator = unstarted.get(this);
      if (iterator && unstarted.delete(this)) close(iterator);
      return tools.object(generators.return.call(this));
    },
  };
  for (const [key, method] of Object.entries(methods)) tools.define(helpers, key, method);

  /** @type {(value: unknown) => number} */
  function count(value) {
    const number = Math.trunc(Number(value));
    return number >= 0 ? number : fail(`${value} must be positive`, own.RangeError);
  }

  /** @type {<T>(iterator: unknown, check: () => T) => [Generator<unknown>, T]} A bad argument closes the iterator. */
  function open(iterator, check) {
    if (!isObject(iterator)) return fail('The receiver is not an object');
    let argument;
    try {
      argument = check();
    } catch (error) {
      close(iterator);
      throw error;
    }
    return [values(source(iterator)), argument];
  }

  /**
   * A helper is a generator, so that a case knows that it cannot store one.
   * @type {<T>(iterator: unknown, check: () => T, body: (items: Generator<unknown>, argument: T) => Generator<unknown>) => object}
   */
  function lazy(iterator, check, body) {
    const helper = Object.setPrototypeOf(body(...open(iterator, check)), helpers);
    unstarted.set(helper, Object(iterator));
    return helper;
  }

  /** @type {(iterator: unknown, test: unknown, wanted: boolean) => {item: unknown} | undefined} */
  function first(iterator, test, wanted) {
    const [items, call] = open(iterator, () => callable(test));
    let index = 0;
    for (const item of items) if (!!call(item, index++) === wanted) return { item };
    return undefined;
  }

  /** @type {(iterator: unknown, callback: unknown, step: (item: unknown, result: unknown) => Iterable<unknown>) => object} */
  const mapped = (iterator, callback, step) =>
    lazy(
      iterator,
      () => callable(callback),
      function* (items, call) {
        let index = 0;
        for (const item of items) yield* step(item, call(item, index++));
      },
    );

  /** @type {Record<string, (this: unknown, argument: unknown, ...rest: unknown[]) => unknown>} */
  const prototype = {
    map(callback) {
      return mapped(this, callback, (_item, result) => [result]);
    },
    filter(callback) {
      return mapped(this, callback, (item, result) => (result ? [item] : []));
    },
    flatMap(callback) {
      return mapped(this, callback, (_item, inner) => {
        if (!isObject(inner)) return fail('The mapped value is not an object');
        return Symbol.iterator in inner ? tools.each(inner) : values(source(inner));
      });
    },
    take(limit) {
      const iterator = Object(this);
      return lazy(
        this,
        () => count(limit),
        function* (items, left) {
          if (left === 0) return close(iterator);
          for (const item of items) {
            yield item;
            if (--left === 0) return;
          }
        },
      );
    },
    drop(limit) {
      return lazy(
        this,
        () => count(limit),
        function* (items, left) {
          for (const item of items) if (left-- <= 0) yield item;
        },
      );
    },
    every(test) {
      return !first(this, test, false);
    },
    some(test) {
      return !!first(this, test, true);
    },
    find(test) {
      return first(this, test, true)?.item;
    },
    forEach(callback) {
      const [items, call] = open(this, () => callable(callback));
      let index = 0;
      for (const item of items) call(item, index++);
    },
    includes(wanted, ...rest) {
      const [items, skipped] = open(this, () => count(rest[0] ?? 0));
      let index = 0;
      for (const item of items) if (index++ >= skipped && [item].includes(wanted)) return true;
      return false;
    },
    join(separator) {
      const [items, between] = open(this, () => (separator === undefined ? ',' : `${separator}`));
      return Array.from(items, (item) => `${item ?? ''}`).join(between);
    },
    reduce(callback, ...initial) {
      const [items, call] = open(this, () => callable(callback));
      let [total] = initial;
      let index = 0;
      for (const item of items) total = index++ === 0 && initial.length === 0 ? item : call(total, item, index - 1);
      return index + initial.length > 0 ? total : fail('Reduce of a done iterator with no initial value');
    },
    toArray() {
      return tools.array(values(source(this)));
    },
  };
  return { '%Iterator': prototype };
}
