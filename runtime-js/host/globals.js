// The hooks through which rewritten code looks up the names that its file does not declare.

import {
  NativeProxy,
  SafeMap,
  SafeSet,
  createObject,
  defineProperty,
  getOwnPropertyDescriptor,
} from '../value/builtins.js';
import { apply, getProperty, ownKeys, setProperty, startsWith } from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';
import { asScript, declaredIn } from './declarations.js';
import { compiles, evalHooks } from './evaluated.js';
import { ABSENT } from './membrane.js';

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

  /** @type {(key: PropertyKey) => boolean} */
  const isLexical = (key) => lexicals.has(key);
  /** @type {(key: PropertyKey) => boolean} */
  const exists = (key) => lexicals.has(key) || window.has(window.shadow, key);
  /** @type {(key: PropertyKey) => never} */
  const missing = (key) => {
    throw new realm.own.ReferenceError(`${/** @type {string} */ (key)} is not defined`);
  };

  /** The scope in which `with` last found a name. A function that is found there gets it as `this`. */
  let found = realm.global;

  /** @type {(quiet: boolean, strict: boolean, has: (key: PropertyKey) => boolean, source?: string) => object} */
  const scope = (quiet, strict, has, source) => {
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
        if (source !== undefined && key === '$$source') return source;
        const holder = lexicals.get(key);
        if (holder) return getProperty(holder, key);
        if (typeof key === 'symbol') return undefined;
        const value = window.find(key, window.proxy);
        if (value !== ABSENT) return value;
        return quiet ? undefined : missing(key);
      },
      /** @type {(target: unknown, key: PropertyKey, value: unknown) => boolean} */
      set(target, key, value) {
        if (strict && !exists(key)) missing(key);
        return setProperty(lexicals.get(key) ?? window.proxy, key, value);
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
  const evaluating = evalHooks(membrane, setting, (isLocal, source) =>
    scope(true, false, (key) => key === '$$source' || (mayBeGlobal(key) && exists(key) && !isLocal(key)), source),
  );
  return {
    ...evaluating,
    isLexical,
    /** @type {(text: string) => unknown} */
    runScript(text) {
      if (!compiles(realm.own, text)) return evaluating.runGlobal(text);
      const taken = declaredIn(realm.own, text, 'let', isLexical)[0];
      if (taken) throw new realm.own.SyntaxError(`Identifier '${taken}' has already been declared`);
      return evaluating.runGlobal(asScript(realm.own, text, setting.hooksName));
    },
    /** @type {(accessors: object) => void} Makes global the `let`, `const` and `class` of a script's text. */
    share(accessors) {
      const names = /** @type {string[]} */ (ownKeys(accessors));
      for (let i = 0; i < names.length; i++) lexicals.set(names[i], setting.watch?.(accessors, names[i]) ?? accessors);
    },
    /** @type {(body: Function) => void} */
    onWindow: (body) => void apply(body, window.proxy, []),
    s: scope(false, false, exists),
    q: scope(true, false, exists),
    z: scope(false, true, exists),
    d: dynamic,
    everything,
    /** @type {(self: unknown) => unknown} */
    t: (self) => (self === realm.global || self === everything || self === found ? window.proxy : self),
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
      window.set(window.shadow, name, value, window.proxy);
      // The declaration assigns the result to the real property, which must keep what it has.
      return getProperty(realm.global, name);
    },
  };
}
