// A fresh realm with nothing in it but the language. Its microtasks run only when asked.

import { setFlagsFromString } from 'node:v8';
import { Script, constants, createContext } from 'node:vm';
import { LANGUAGE, natives, openRealm } from '../value/language.js';
import { WELL_KNOWN } from '../value/primitive.js';
import { LooseProperties } from './loose.js';

// Most code is hot only briefly, in one of many realms, and optimising it cost a third of a replay. Later versions of
// V8 have a cheaper tier, and lack the first flag.
if (parseInt(process.versions.v8) < 12) setFlagsFromString('--interrupt-budget=1000000 --no-turbo-inlining');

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
    /** @type {WeakMap<object, unknown[]>} The target, receiver and arguments of each bound function. */
    bound: new WeakMap(),
    /** @type {WeakMap<object, string[]>} The texts from which each function was made. */
    compiled: new WeakMap(),
    /** @type {WeakMap<object, unknown[]>} For a function that one of those returned: that one, its receiver and its arguments. */
    madeBy: new WeakMap(),
    /** @type {WeakMap<object, Map<object, unknown>>} The entries of each weak collection. */
    weak: new WeakMap(),
    loose: new LooseProperties(),
    /** @type {WeakSet<object>} The errors that the app or the host worded, and not the engine. */
    ownErrors: new WeakSet(),
    /** @type {Set<unknown>} The symbols that stand for `#private` names. */
    privates: new Set(),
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

/** @type {(realm: OfflineRealm, promise: object) => {ok: boolean, value: unknown} | undefined} */
export function peek(realm, promise) {
  let outcome;
  realm.natives.whenSettled(promise, (ok, value) => (outcome = { ok, value }));
  realm.drain();
  return outcome;
}

/** @type {(realm: OfflineRealm, promise: object) => boolean} Whether `then` would find the built-in class for its result, and so run no code of the app's. */
export function isPlainPromise({ own }, promise) {
  const species = Reflect.getOwnPropertyDescriptor(own.Promise, Symbol.species)?.get;
  return (
    Reflect.getPrototypeOf(promise) === own.Promise.prototype &&
    !Object.hasOwn(promise, 'constructor') &&
    Reflect.getOwnPropertyDescriptor(own.Promise.prototype, 'constructor')?.value === own.Promise &&
    !!species &&
    Function.prototype.toString.call(species).endsWith('{ [native code] }')
  );
}
