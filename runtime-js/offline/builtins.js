// Patches the built-ins that would hide state, or reach more of it than the hooks can note.

import { types } from 'node:util';
import { disguise, replaceBuiltin } from '../host/disguise.js';
import { ownList } from '../value/builtins.js';

/** @typedef {import('./realm.js').OfflineRealm} OfflineRealm */
/** @typedef {(value: unknown, levels: number) => void} NoteLevels */

/**
 * Puts a plain method in a built-in's place, which is several times quicker than a Proxy.
 * @type {(holder: object, key: string | symbol, call: (method: Function, self: unknown, args: any[]) => unknown) => void}
 */
export function wrapBuiltin(holder, key, call) {
  const method = Reflect.get(holder, key);
  const { wrapper } = {
    /** @param {unknown[]} args */
    wrapper(...args) {
      return call(method, this, args);
    },
  };
  Object.defineProperties(wrapper, { name: { value: method.name }, length: { value: method.length } });
  Object.setPrototypeOf(wrapper, Object.getPrototypeOf(method));
  Object.defineProperty(holder, key, { value: disguise(wrapper, method) });
}

/** @type {(realm: OfflineRealm, isNumbering: () => boolean) => void} `isNumbering` is false while cases run, since a number would depend on their order. */
export function numberSymbols({ global, nameSymbol }, isNumbering) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  replaceBuiltin(global, 'Symbol', {
    apply(make, self, [description]) {
      const symbol = make(description);
      if (!isNumbering()) return symbol;
      const name = symbol.description ?? '';
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return nameSymbol(count > 1 ? `${name}~${count}` : name, symbol);
    },
  });
}

/** @type {(realm: OfflineRealm) => void} */
export function openWeakCollections({ own, weak }) {
  for (const [write, Class] of Object.entries({ set: own.WeakMap, add: own.WeakSet })) {
    replaceBuiltin(Class.prototype, write, {
      apply(method, self, args) {
        const result = Reflect.apply(method, self, args);
        if (!weak.has(self)) weak.set(self, new Map());
        weak.get(self)?.set(args[0], args[1]);
        return result;
      },
    });
    replaceBuiltin(Class.prototype, 'delete', {
      apply(method, self, args) {
        weak.get(self)?.delete(args[0]);
        return Reflect.apply(method, self, args);
      },
    });
  }
}

/** @type {(realm: OfflineRealm, note: (value: unknown) => void) => void} `note` gets all that a bound built-in is called with. */
export function openBoundFunctions({ own, bound, names }, note) {
  /** @type {ProxyHandler<Function>} `list.push.bind(list)` reaches the list with no hook between. */
  const noting = {
    apply(method, self, args) {
      [self, ...ownList(args)].forEach(note);
      return Reflect.apply(method, self, args);
    },
  };
  replaceBuiltin(own.Function.prototype, 'bind', {
    apply(bind, target, args) {
      const made = Reflect.apply(bind, names.has(target) ? new Proxy(target, noting) : target, args);
      bound.set(made, [target, ...args]);
      return made;
    },
  });
}

/** @type {(realm: OfflineRealm) => void} The engine makes its own errors without these constructors. */
export function markOwnErrors({ global, ownErrors }) {
  const mark = (/** @type {object} */ error) => (ownErrors.add(error), error);
  for (const name of ['RangeError', 'ReferenceError', 'SyntaxError', 'TypeError']) {
    /** @type {Function} */
    const replacement = replaceBuiltin(global, name, {
      apply: (Class, _self, args) => mark(Reflect.construct(Class, args)),
      // A stack trace starts after the frame of the target, and the replacement has none.
      construct: (Class, args, target) => mark(Reflect.construct(Class, args, target === replacement ? Class : target)),
    });
  }
}

/** @type {(realm: OfflineRealm, monitor: import('./monitor.js').Monitor, noteLevels: NoteLevels) => void} */
export function noteOperands({ own }, monitor, noteLevels) {
  /** @type {(self: unknown, args: unknown[]) => void} */
  const noteAll = (self, args) => {
    if (monitor.on) for (const value of [self, ...args]) noteLevels(value, 1);
  };
  /** @type {(method: Function, self: unknown, args: unknown[]) => unknown} */
  const noting = (method, self, args) => {
    noteAll(self, args);
    return Reflect.apply(method, self, args);
  };
  // An operator converts its operands through these.
  wrapBuiltin(own.Date.prototype, Symbol.toPrimitive, noting);
  wrapBuiltin(own.Object.prototype, 'valueOf', noting);
  // These are often called through `apply`, with a spread, or as a callback.
  for (const key of ['assign', 'freeze', 'seal', 'preventExtensions', 'setPrototypeOf', 'values', 'entries'])
    wrapBuiltin(own.Object, key, noting);
  wrapBuiltin(own.Array.prototype, 'flatMap', (method, list, [callback, self]) => {
    /** @type {(...args: unknown[]) => unknown} */
    const noted = (...args) => {
      const result = Reflect.apply(callback, self, args);
      noteAll(result, []);
      return result;
    };
    return Reflect.apply(method, list, [typeof callback === 'function' ? noted : callback]);
  });

  /** @type {[object, string, number, number][]} Holder, name, which argument (-1 for the receiver), and how deep. */
  const deep = [
    [own.JSON, 'stringify', 0, Infinity],
    [own.Object, 'defineProperties', 1, 2],
    [own.Object, 'create', 1, 2],
    [own.Array.prototype, 'flat', -1, 4],
  ];
  for (const [holder, key, position, levels] of deep) {
    wrapBuiltin(holder, key, (method, self, args) => {
      if (monitor.on) noteLevels(position < 0 ? self : args[position], levels);
      return Reflect.apply(method, self, args);
    });
  }
}

/** @type {(realm: OfflineRealm) => void} Chrome says where bad JSON goes wrong. Node 20 does not. */
export function wordLikeChrome({ own }) {
  replaceBuiltin(own.JSON, 'parse', {
    apply(parse, self, [text, reviver]) {
      try {
        return parse(text, reviver);
      } catch (error) {
        const position = types.isNativeError(error) && / JSON at position (\d+)$/.exec(error.message)?.[1];
        if (position && typeof text === 'string') {
          const lines = text.slice(0, Number(position)).split(/\r\n?|\n/);
          error.message += ` (line ${lines.length} column ${lines[lines.length - 1].length + 1})`;
        }
        throw error;
      }
    },
  });
}
