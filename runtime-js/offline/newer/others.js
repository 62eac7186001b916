// The newer built-ins of promises, errors, patterns and symbols.

import { types } from 'node:util';

const CONTROLS = new Map(Object.entries({ '\t': 't', '\n': 'n', '\v': 'v', '\f': 'f', '\r': 'r' }));

/** @type {(character: string, index: number) => string} */
function escaped(character, index) {
  if (/[$^\\.*+?()[\]{}|/]/.test(character)) return `\\${character}`;
  if (CONTROLS.has(character)) return `\\${CONTROLS.get(character)}`;
  const isSpecial =
    /[,\-=<>#&!%:;@~'`"\s\p{Surrogate}]/u.test(character) || (index === 0 && /[a-z\d]/i.test(character));
  if (!isSpecial) return character;
  const code = character.charCodeAt(0);
  return code > 0xff ? `\\u${code.toString(16).padStart(4, '0')}` : `\\x${code.toString(16).padStart(2, '0')}`;
}

/** @param {import('./tools.js').Tools} tools */
export function others({ realm, own, fail, callable, object, array, each, close }) {
  const { resolve: promiseOf } = own.Promise;

  /** @type {(Class: unknown) => {promise: object, resolve: Function, reject: Function}} */
  function resolvers(Class) {
    /** @type {Function[]} */
    let settlers = [];
    const promise = Reflect.construct(callable(Class), [(/** @type {Function[]} */ ...given) => (settlers = given)]);
    return { promise, resolve: settlers[0], reject: settlers[1] };
  }

  /** @type {(steps: Generator<unknown>) => object} Each `yield` is an `await` in the realm. One in Node would run only after the job. */
  function runAsync(steps) {
    const { promise, resolve, reject } = resolvers(own.Promise);
    /** @type {(ok: boolean, outcome: unknown) => void} */
    const resume = (ok, outcome) => {
      try {
        const { done, value } = ok ? steps.next(outcome) : steps.throw(outcome);
        if (done) resolve(value);
        else realm.natives.whenSettled(Reflect.apply(promiseOf, own.Promise, [value]), resume);
      } catch (error) {
        reject(error);
      }
    };
    resume(true, undefined);
    return promise;
  }

  /** @type {(Class: unknown, items: unknown, map: unknown, self: unknown) => Generator<unknown, object, any>} */
  function* gather(Class, items, map, self) {
    const call = map === undefined ? undefined : callable(map);
    const source = Object(items ?? fail(`${items} is not iterable`));
    const isSubclass = typeof Class === 'function' && Class !== own.Array;
    const result = isSubclass ? Reflect.construct(Class, []) : array([]);
    let count = 0;
    /** @type {(item: unknown) => Generator<unknown>} */
    function* add(item) {
      result[count] = call ? yield Reflect.apply(call, self, [item, count]) : item;
      count++;
    }
    const iterator = source[Symbol.asyncIterator]?.();
    if (!iterator)
      for (const item of source[Symbol.iterator] ? each(items) : Array.from(source)) yield* add(yield item);
    for (let step; iterator && !(step = yield iterator.next()).done; ) {
      try {
        yield* add(step.value);
      } catch (error) {
        close(iterator);
        throw error;
      }
    }
    result.length = count;
    return result;
  }

  return {
    Array: {
      /** @type {(this: unknown, items: unknown, ...rest: unknown[]) => object} */
      fromAsync(items, ...rest) {
        return runAsync(gather(this, items, rest[0], rest[1]));
      },
    },
    Atomics: { pause() {} },
    Error: { isError: (/** @type {unknown} */ value) => types.isNativeError(value) },
    Promise: {
      /** @type {(this: unknown, task: unknown, ...args: unknown[]) => object} */
      try(task, ...args) {
        const { promise, resolve, reject } = resolvers(this);
        try {
          resolve(callable(task)(...args));
        } catch (error) {
          reject(error);
        }
        return promise;
      },
      withResolvers() {
        return object(resolvers(this));
      },
    },
    RegExp: {
      /** @type {(text: unknown) => string} */
      escape: (text) =>
        typeof text === 'string' ? [...text].map(escaped).join('') : fail('input argument must be a string'),
    },
    Symbol: { asyncDispose: Symbol('Symbol.asyncDispose'), dispose: Symbol('Symbol.dispose') },
  };
}
