// Hooked code has a symbol for each `#private` name. The built-ins that go through all keys must pass over those.

import { types } from 'node:util';
import { isObject } from '../value/builtins.js';
import { wrapBuiltin } from './builtins.js';

/** @typedef {import('./realm.js').OfflineRealm} OfflineRealm */

/** @type {(realm: OfflineRealm, value: unknown) => value is Record<PropertyKey, unknown>} */
const hasPrivates = ({ privates }, value) =>
  privates.size > 0 &&
  isObject(value) &&
  !types.isProxy(value) &&
  Object.getOwnPropertySymbols(value).some((key) => privates.has(key));

/** @type {(realm: OfflineRealm, object: object) => PropertyKey[]} */
const publicKeys = ({ privates }, object) => Reflect.ownKeys(object).filter((key) => !privates.has(key));

/** @type {(realm: OfflineRealm, value: unknown) => unknown} What a spread or `Object.assign` may copy from. */
export function publicPart(realm, value) {
  if (!hasPrivates(realm, value)) return value;
  const keys = publicKeys(realm, value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
  return Object.fromEntries(keys.map((key) => [key, value[key]]));
}

/** @type {(session: import('./session.js').Session, value: unknown, key: symbol) => unknown} Only its class's own instances have a private member. */
export function branded({ realm, isRebuilt }, value, key) {
  if (value === undefined || value === null || key in Object(value)) return value;
  // An instance that a case has made lacks the fields that are new today.
  if (isRebuilt(Object(value)) && !realm.names.has(Reflect.getPrototypeOf(Object(value)))) return value;
  throw new realm.own.TypeError(
    `Cannot read private member ${key.description} from an object whose class did not declare it`,
  );
}

/** @param {OfflineRealm} realm */
export function hidePrivates(realm) {
  const { own, privates } = realm;
  wrapBuiltin(own.Object, 'assign', (assign, self, [target, ...sources]) =>
    assign(target, ...sources.map((source) => publicPart(realm, source))),
  );
  for (const [key, holder] of Object.entries({ ownKeys: own.Reflect, getOwnPropertySymbols: own.Object })) {
    wrapBuiltin(holder, key, (list, self, [object]) => {
      const keys = list(object);
      for (let at = keys.length - 1; privates.size > 0 && at >= 0; at--)
        if (privates.has(keys[at])) Array.prototype.splice.call(keys, at, 1);
      return keys;
    });
  }
  /** @type {(object: object, key: PropertyKey) => boolean} */
  const isWritable = (object, key) => !!Reflect.getOwnPropertyDescriptor(object, key)?.writable;
  wrapBuiltin(own.Object, 'freeze', (freeze, self, [object]) => {
    if (!hasPrivates(realm, object)) return freeze(object);
    for (const key of publicKeys(realm, Object.seal(object)))
      if (isWritable(object, key)) Object.defineProperty(object, key, { writable: false });
    return object;
  });
  wrapBuiltin(own.Object, 'isFrozen', (isFrozen, self, [object]) =>
    hasPrivates(realm, object)
      ? Object.isSealed(object) && !publicKeys(realm, object).some((key) => isWritable(object, key))
      : isFrozen(object),
  );
}
