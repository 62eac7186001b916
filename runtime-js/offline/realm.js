// A fresh realm with nothing in it but the language. Its microtasks run only when asked.

import { setFlagsFromString } from 'node:v8';
import { Script, constants, createContext } from 'node:vm';
import { replaceBuiltin } from '../host/disguise.js';
import { LANGUAGE, natives, openRealm } from '../value/language.js';
import { WELL_KNOWN } from '../value/primitive.js';

// Most code is hot only briefly, in one of many realms, and optimising it cost a third of a replay. Later versions of
// V8 have a cheaper tier, and lack this flag.
if (parseInt(process.versions.v8) < 12) setFlagsFromString('--interrupt-budget=1000000');

const NATIVES = new Script(`(${natives})()`);
const NOTHING = new Script('');

/** @typedef {ReturnType<typeof createRealm>} OfflineRealm */

export function createRealm() {
  if (!constants?.DONT_CONTEXTIFY)
    throw new Error(`Node ${process.version} is too old\nhelp: install Node 20.18 or later`);
  const global = createContext(constants.DONT_CONTEXTIFY, { microtaskMode: 'afterEvaluate' });
  for (const name of Reflect.ownKeys(global))
    if (!LANGUAGE.has(name) && name !== 'globalThis') delete global[/** @type {string} */ (name)];
  /** @type {Map<string, symbol>} By name: the description, and from the second that has it a number too. */
  const symbols = new Map([...WELL_KNOWN].map(([symbol, name]) => [name, symbol]));
  /** @type {Map<symbol, string>} */
  const symbolNames = new Map();
  /** @type {(name: string, symbol: symbol) => symbol} */
  const nameSymbol = (name, symbol) => {
    symbols.set(name, symbol);
    symbolNames.set(symbol, name);
    return symbol;
  };
  return {
    ...openRealm(global, NATIVES.runInContext(global)),
    symbolNames,
    nameSymbol,
    /** @type {WeakMap<object, any[]>} The target, receiver and arguments of each bound function. */
    bound: new WeakMap(),
    /** @type {WeakMap<object, string[]>} The texts from which each function was made. */
    compiled: new WeakMap(),
    /** @type {WeakMap<object, Map<object, any>>} The entries of each weak collection. */
    weak: new WeakMap(),
    /** @type {(script: Script) => any} */
    run: (script) => script.runInContext(global),
    drain: () => void NOTHING.runInContext(global),
    /** @type {(name: string) => symbol} */
    symbolFor(name) {
      if (name.startsWith('for:')) return Symbol.for(name.slice(4));
      return symbols.get(name) ?? nameSymbol(name, Symbol(name.replace(/~\d+$/, '')));
    },
  };
}

/** @type {(realm: OfflineRealm, promise: any) => {ok: boolean, value: any} | undefined} */
export function peek(realm, promise) {
  let outcome;
  realm.natives.whenSettled(promise, (ok, value) => (outcome = { ok, value }));
  realm.drain();
  return outcome;
}

/**
 * Patches the built-ins that would hide state, or read more of it than the hooks can note.
 * @param {OfflineRealm} realm
 * @param {import('./watch.js').Watch} watch
 * @param {(value: any, levels: number) => void} noteLevels
 * @param {() => boolean} isNumbering False while cases run, since a number would depend on their order.
 */
export function openBuiltins({ global, own, nameSymbol, bound, weak }, watch, noteLevels, isNumbering) {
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
  replaceBuiltin(own.Function.prototype, 'bind', {
    apply(bind, target, args) {
      const made = Reflect.apply(bind, target, args);
      bound.set(made, [target, ...args]);
      return made;
    },
  });
  for (const [Class, write] of [
    [own.WeakMap, 'set'],
    [own.WeakSet, 'add'],
  ]) {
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
  /** @type {[any, string, number, number][]} Holder, name, which argument (-1 for the receiver), and how deep. */
  const deep = [
    [own.JSON, 'stringify', 0, Infinity],
    [own.Object, 'defineProperties', 1, 2],
    [own.Object, 'create', 1, 2],
    [own.Array.prototype, 'flat', -1, 4],
  ];
  for (const [holder, name, position, levels] of deep) {
    const method = holder[name];
    holder[name] = {
      /** @param {any[]} args */
      [name](...args) {
        if (watch.on) noteLevels(position < 0 ? this : args[position], levels);
        return Reflect.apply(method, this, args);
      },
    }[name];
    Reflect.defineProperty(holder[name], 'length', { value: method.length });
  }
}
