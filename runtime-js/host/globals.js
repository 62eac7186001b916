// The hooks through which rewritten code looks up the names that its file does not declare.

import {
  NativeProxy,
  SafeMap,
  SafeSet,
  createObject,
  defineProperty,
  getOwnPropertyDescriptor,
} from '../value/builtins.js';
import { getProperty, hasProperty, isSame, ownKeys, propertyOf, setProperty, startsWith } from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';
import { asScript } from './declarations.js';
import { evalHooks, tryPeek } from './evaluated.js';
import { ABSENT } from './membrane.js';
import { compiles, declaredIn } from './syntax.js';

/**
 * @param {import('./membrane.js').Membrane} membrane
 * @param {(name: string, isFunction: boolean) => unknown} takeOver Makes a global the app's; returns the host's value or ABSENT.
 * @param {(base: number, exponent: number) => number} power
 * @param {import('./evaluated.js').EvalSetting} setting
 */
export function globalHooks(membrane, takeOver, power, setting) {
  const { window, realm } = membrane;
  /** @type {Map<PropertyKey, object>} */
  const lexicals = new SafeMap();
  const { captureStackTrace } = realm.own.Error;

  /** @type {(key: PropertyKey) => boolean} */
  const isLexical = (key) => lexicals.has(key);
  /** @type {(key: PropertyKey) => boolean} */
  const exists = (key) => lexicals.has(key) || window.has(window.shadow, key);
  /** @type {(key: PropertyKey, trap: Function) => never} The error's place is the code that set the trap off. */
  const missing = (key, trap) => {
    const error = new realm.own.ReferenceError(`${/** @type {string} */ (key)} is not defined`);
    captureStackTrace(error, trap);
    throw error;
  };

  /** The scope in which `with` last found a name. A function that is found there gets it as `this`. */
  let found = realm.global;

  /** @type {(quiet: boolean, strict: boolean, has: (key: PropertyKey) => boolean, own?: object) => object} `own` comes before the globals. */
  const scope = (quiet, strict, has, own) => {
    const holderOf = (/** @type {PropertyKey} */ key) => (own && hasProperty(own, key) ? own : lexicals.get(key));
    const handler = {
      __proto__: null,
      /** @type {(target: unknown, key: PropertyKey) => boolean} */
      has(target, key) {
        if (!has(key)) return false;
        found = proxy;
        return true;
      },
      /** @type {(target: unknown, key: PropertyKey) => unknown} */
      get(target, key) {
        const holder = holderOf(key);
        if (holder) return getProperty(holder, key);
        if (typeof key === 'symbol') return undefined;
        const value = window.find(key, window.proxy);
        if (value !== ABSENT) return value;
        return quiet ? undefined : missing(key, handler.get);
      },
      /** @type {(target: unknown, key: PropertyKey, value: unknown) => boolean} */
      set(target, key, value) {
        if (strict && !exists(key)) missing(key, handler.set);
        return setProperty(holderOf(key) ?? window.proxy, key, value);
      },
      /** @type {(target: unknown, key: PropertyKey) => boolean} */
      deleteProperty: (target, key) => !lexicals.has(key) && window.deleteProperty(window.shadow, key),
    };
    const proxy = new NativeProxy(createObject(null), handler);
    return proxy;
  };

  /** @type {(key: PropertyKey) => key is string} */
  const mayBeGlobal = (key) => typeof key === 'string' && !LANGUAGE.has(key) && !startsWith(key, '$$');

  /** @type {(names: string[] | null) => object} For `with`: these names, or with null every global. */
  const dynamic = (names) => {
    const listed = new SafeSet();
    for (let i = 0; names && i < names.length; i++) listed.add(names[i]);
    return scope(true, false, (key) => (names ? listed.has(key) : mayBeGlobal(key)) && exists(key));
  };

  const everything = dynamic(null);
  const evaluating = evalHooks(membrane, setting, (isLocal, own) =>
    scope(true, false, (key) => hasProperty(own, key) || (mayBeGlobal(key) && exists(key) && !isLocal(key)), own),
  );
  /** @type {(self: unknown) => unknown} */
  const ownThis = (self) => (self === realm.global || self === everything || self === found ? window.proxy : self);
  /** @type {(accessors: object, name: string) => object} */
  const watched = (accessors, name) => setting.watch?.(accessors, name) ?? accessors;
  /** @type {(text: string) => unknown} */
  const runScript = (text) => {
    if (!compiles(realm.own, text)) return evaluating.runGlobal(text);
    const taken = declaredIn(realm.own, text, 'let', isLexical)[0];
    if (taken) throw new realm.own.SyntaxError(`Identifier '${taken}' has already been declared`);
    return evaluating.runGlobal(asScript(realm.own, text, setting.hooksName));
  };
  return {
    ...evaluating,
    isLexical,
    /** @returns {import('./language.js').GlobalScope} */
    globalScope: () => ({ everything, window: window.proxy, runScript, withOwnThis: evaluating.withOwnThis }),
    /** @type {(accessors: object) => void} Makes global the `let`, `const` and `class` of a script's text. */
    share(accessors) {
      const names = /** @type {string[]} */ (ownKeys(accessors));
      for (let i = 0; i < names.length; i++) lexicals.set(names[i], watched(accessors, names[i]));
    },
    /** @type {(accessors: object) => void} Puts on `window` the `var` and functions of a strict script's text. */
    expose(accessors) {
      const names = /** @type {string[]} */ (ownKeys(accessors));
      for (let i = 0; i < names.length; i++) {
        const name = names[i];
        const earlier = getOwnPropertyDescriptor(realm.global, name)?.value;
        if (getProperty(accessors, name) === undefined) setProperty(accessors, name, earlier);
        defineProperty(realm.global, name, { ...propertyOf(watched(accessors, name), name), configurable: true });
      }
    },
    /** @type {(name: string, local: object, globals: object) => object} Which of the two has a name that a direct `eval` may have declared. */
    either(name, local, globals) {
      if (isLexical(name) || (setting.isOutside && exists(name))) return globals;
      const found = tryPeek((key) => getProperty(local, key), name);
      const isGlobal = hasProperty(realm.global, name) && isSame(found?.value, getProperty(realm.global, name));
      return !found || isGlobal ? globals : local;
    },
    /** @type {(texts: unknown, self: unknown) => unknown} */
    self: (_texts, self) => ownThis(self),
    s: scope(false, false, exists),
    q: scope(true, false, exists),
    z: scope(false, true, exists),
    d: dynamic,
    t: ownThis,
    p: power,
    /** @type {(accessors: object) => void} */
    l(accessors) {
      const keys = ownKeys(accessors);
      for (let i = 0; i < keys.length; i++) lexicals.set(keys[i], accessors);
    },
    /** @type {(variables: string[], functions: string[]) => void} */
    declare(variables, functions) {
      for (let i = 0; i < functions.length; i++) takeOver(functions[i], true);
      for (let i = 0; i < variables.length; i++) {
        // `var URL = URL || webkitURL` starts from the host's value.
        const value = takeOver(variables[i], false);
        if (value === ABSENT) continue;
        const { enumerable } = getOwnPropertyDescriptor(realm.global, variables[i]) ?? {};
        defineProperty(realm.global, variables[i], { value, writable: true, enumerable });
      }
    },
    /** @type {(name: string, value: unknown) => unknown} For `var onload = …`, where the host's property stays. */
    keep(name, value) {
      // `var self = this` changes nothing.
      if (membrane.local.get(name) !== value || value === undefined)
        window.set(window.shadow, name, value, window.proxy);
      // The declaration assigns the result to the real property, which must keep what it has.
      return getProperty(realm.global, name);
    },
  };
}
