// A property that a case adds to an object of the boot's for good could only be taken back by booting again, which is
// slow. So it is defined loose: it stays configurable, and reads as if it were not.
//
// Whatever could tell makes it firm first. Only `delete` goes unseen, and a run that used it is made again.

import { types } from 'node:util';
import { wrapBuiltin } from './builtins.js';

/** Each can tell whether a property of its first argument is configurable. */
const TELLING = {
  Object: 'defineProperties freeze getOwnPropertyDescriptors preventExtensions seal',
  Reflect: 'defineProperty deleteProperty getOwnPropertyDescriptor preventExtensions',
};

/** @type {(found?: PropertyDescriptor) => boolean} Such a property is not made by assigning, so a `delete` shows. */
const isSpecial = (found) => !!found && !(found.writable && found.enumerable);

export class LooseProperties {
  /** @type {Map<unknown, Set<PropertyKey>>} */
  keys = new Map();
  /** @type {((object: object) => boolean) | null} Set while a case runs: whether an object must be put back. */
  isOfBoot = null;
  wasDeleted = false;

  /** @type {(realm: import('../value/language.js').Realm) => void} */
  watch({ own }) {
    for (const [holder, names] of Object.entries(TELLING))
      for (const name of names.split(' '))
        wrapBuiltin(
          Reflect.get(own, holder),
          name,
          (method, self, args) => (this.firm(args[0]), Reflect.apply(method, self, args)),
        );
    for (const name of ['__defineGetter__', '__defineSetter__'])
      wrapBuiltin(
        own.Object.prototype,
        name,
        (method, self, args) => (this.firm(self), Reflect.apply(method, self, args)),
      );
    wrapBuiltin(own.Object, 'defineProperty', (method, _self, [object, key, descriptor]) =>
      this.define(object, key, descriptor, (wanted) => method(object, key, wanted)),
    );
    wrapBuiltin(own.Object, 'getOwnPropertyDescriptor', (method, _self, [object, key]) => {
      if (!isPlainUse(object, key)) this.firm(object);
      const found = method(object, key);
      if (found && this.has(object, key)) found.configurable = false;
      return found;
    });
  }

  /** @type {(object: unknown, key: PropertyKey) => boolean} */
  has(object, key) {
    return this.keys.size > 0 && !!this.keys.get(object)?.has(key);
  }

  /** @type {<T>(object: object, key: PropertyKey, descriptor: PropertyDescriptor, define: (wanted: PropertyDescriptor) => T) => T} */
  define(object, key, descriptor, define) {
    if (!this.isOfBoot) return define(descriptor);
    if (!isPlainUse(object, key) || this.has(object, key)) return this.firm(object), define(descriptor);
    if (!this.isOfBoot(object) || !wouldFix(object, key, descriptor)) return define(descriptor);
    const result = define(Object.create(descriptor, { configurable: { value: true } }));
    const found = Reflect.getOwnPropertyDescriptor(object, key);
    if (isSpecial(found)) this.keys.set(object, (this.keys.get(object) ?? new Set()).add(key));
    else if (found) Reflect.defineProperty(object, key, { configurable: false });
    return result;
  }

  /** @type {(object: unknown) => void} A Proxy may stand for any object. */
  firm(object) {
    if (this.keys.size === 0) return;
    for (const holder of types.isProxy(object) ? [...this.keys.keys()] : [object]) {
      for (const key of this.stillThere(holder)) Reflect.defineProperty(Object(holder), key, { configurable: false });
      this.keys.delete(holder);
    }
  }

  /** @type {(holder: unknown) => PropertyKey[]} */
  stillThere(holder) {
    const keys = [...(this.keys.get(holder) ?? [])];
    const there = keys.filter((key) => isSpecial(Reflect.getOwnPropertyDescriptor(Object(holder), key)));
    this.wasDeleted ||= there.length < keys.length;
    return there;
  }

  /** @returns {boolean} Ends a case, and tells whether it went as it would have with firm properties. */
  release() {
    for (const holder of this.keys.keys()) this.stillThere(holder);
    const { wasDeleted } = this;
    this.keys.clear();
    this.isOfBoot = null;
    this.wasDeleted = false;
    return !wasDeleted;
  }
}

/** @type {(object: unknown, key: unknown) => boolean} Whether it runs no code of the app's, and the key has one spelling. */
const isPlainUse = (object, key) => !types.isProxy(object) && (typeof key === 'string' || typeof key === 'symbol');

/** @type {(object: object, key: PropertyKey, descriptor: unknown) => boolean} False where that is not plain to see. */
function wouldFix(object, key, descriptor) {
  if (Array.isArray(object) || ArrayBuffer.isView(object)) return false;
  if (typeof descriptor !== 'object' || !descriptor || types.isProxy(descriptor)) return false;
  const earlier = Reflect.getOwnPropertyDescriptor(object, key);
  if (earlier && !earlier.configurable) return false;
  const asked = Reflect.getOwnPropertyDescriptor(descriptor, 'configurable');
  return asked ? asked.value === false : !earlier && !('configurable' in descriptor);
}
