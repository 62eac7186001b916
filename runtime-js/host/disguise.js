// Replacing built-ins so that the app cannot tell, and hiding the hooks from `toString`.

import {
  NativeProxy,
  SafeWeakMap,
  apply,
  construct,
  createObject,
  defineProperty,
  functionText,
  getProperty,
  indexOfText,
  ownList,
  sliceText,
} from '../value/builtins.js';

/** @type {WeakMap<object, object>} The built-in behind each replacement. */
const originals = new SafeWeakMap();

/**
 * Puts a Proxy in the place of a built-in function. One that is frozen stays as it is.
 * @type {(holder: object, key: string, traps: Pick<ProxyHandler<any>, 'apply' | 'construct'>) => Function}
 */
export function replaceBuiltin(holder, key, traps) {
  const original = getProperty(holder, key);
  const { apply: call, construct: make } = traps;
  /** @type {ProxyHandler<Function>} */
  const handler = createObject(null);
  if (call) handler.apply = (target, self, args) => call(target, self, ownList(args));
  if (make) handler.construct = (target, args, newTarget) => make(target, ownList(args), newTarget);
  const replacement = new NativeProxy(original, handler);
  originals.set(replacement, original);
  defineProperty(holder, key, { value: replacement });
  if (original.prototype?.constructor === original)
    defineProperty(original.prototype, 'constructor', { value: replacement });
  return replacement;
}

/** @type {(replacement: object) => object | undefined} */
export const originalOf = (replacement) => originals.get(replacement);

/** @type {<T extends object>(replacement: T, original: object) => T} Makes a plain function read like a built-in. */
export function disguise(replacement, original) {
  originals.set(replacement, originals.get(original) ?? original);
  return replacement;
}

// Spelt in pieces, or a file that carries this code would hold a mark.
const OPENING = ' /*@' + '<*/';
const CLOSING = '/*@' + '>';

/** @type {(code: string) => string} Marks code that is put into the app's, as the instrumenter does. */
export const asHook = (code) => `${OPENING}${code}${CLOSING}*/`;

/** @type {(text: string) => string} Takes out what the instrumenter put in, and puts back what it replaced. */
export function withoutHooks(text) {
  let result = '';
  let done = 0;
  for (let start = indexOfText(text, OPENING); start >= 0; start = indexOfText(text, OPENING, done)) {
    const kept = indexOfText(text, CLOSING, start) + CLOSING.length;
    if (kept < CLOSING.length) return result + sliceText(text, done, start);
    let end = indexOfText(text, '*/', kept);
    if (end < 0) end = text.length;
    result += sliceText(text, done, start) + sliceText(text, kept, end);
    done = end + 2;
  }
  return result + sliceText(text, done);
}

/**
 * @param {import('../value/language.js').Realm} realm
 * @param {(fn: object) => string | undefined} textOf The text of a function that is not simply hooked.
 */
export function hideHooks(realm, textOf) {
  replaceBuiltin(realm.own.Function.prototype, 'toString', {
    apply: (toString, fn) =>
      textOf(fn) ?? (originals.has(fn) ? functionText(originals.get(fn)) : withoutHooks(apply(toString, fn, []))),
  });
}

/** @type {(realm: import('../value/language.js').Realm) => void} Nothing else tells a Proxy from an object. */
export function rememberProxies({ global, own, proxies }) {
  replaceBuiltin(own.Proxy, 'revocable', {
    apply(revocable, self, args) {
      const made = apply(revocable, self, args);
      proxies.set(made.proxy, [args[0], args[1]]);
      return made;
    },
  });
  replaceBuiltin(global, 'Proxy', {
    construct(Original, args) {
      const made = construct(Original, args);
      proxies.set(made, [args[0], args[1]]);
      return made;
    },
  });
}
