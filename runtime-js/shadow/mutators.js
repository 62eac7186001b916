// The built-ins that change an object, which no hook in the app's text would mark.

import { replaceBuiltin } from '../host/disguise.js';
import { isObject } from '../value/builtins.js';

/** By the name of their holder: those that change their receiver, and those that change their first argument. */
const RECEIVER = {
  'Array.prototype': /^(copyWithin|fill|pop|push|reverse|shift|sort|splice|unshift)$/,
  '%TypedArray.prototype': /^(copyWithin|fill|reverse|set|sort)$/,
  'DataView.prototype': /^set/,
  'Date.prototype': /^set/,
  'Map.prototype': /^(clear|delete|set|getOrInsert.*)$/,
  'Set.prototype': /^(add|clear|delete)$/,
  'WeakMap.prototype': /^(delete|set|getOrInsert.*)$/,
  'WeakSet.prototype': /^(add|delete)$/,
  'Object.prototype': /^__define/,
};
const ARGUMENT = {
  Object: /^(assign|defineProperty|defineProperties|freeze|preventExtensions|seal|setPrototypeOf)$/,
  Reflect: /^(defineProperty|deleteProperty|preventExtensions|set|setPrototypeOf)$/,
  Atomics: /^(add|and|compareExchange|exchange|or|store|sub|xor)$/,
};

/** @type {(realm: import('../value/language.js').Realm, write: (object: object) => void) => void} */
export function watchMutators({ builtins, names }, write) {
  for (const table of [RECEIVER, ARGUMENT]) {
    /** @type {ProxyHandler<Function>} */
    const traps = {
      apply(method, self, args) {
        const written = table === RECEIVER ? self : args[0];
        if (isObject(written)) write(written);
        return Reflect.apply(method, self, args);
      },
    };
    for (const [name, pattern] of Object.entries(table)) {
      const holder = builtins.get(name);
      for (const key of Object.getOwnPropertyNames(holder ?? {}).filter((key) => pattern.test(key))) {
        const replacement = replaceBuiltin(Object(holder), key, traps);
        names.set(replacement, `${name}.${key}`);
        builtins.set(`${name}.${key}`, replacement);
      }
    }
  }
}
