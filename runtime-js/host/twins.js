// Apps take untouched built-ins from a blank frame, and use them on their own objects. The tape cannot hold what such a
// call does to an object, so this realm's built-in of the same name does the work.

import { indexOfText, isObject, startsWith, words } from '../value/builtins.js';

const CALLERS = words('Function.prototype.apply Function.prototype.bind Function.prototype.call');
const NAMESPACES = ['Object.', 'Reflect.', 'JSON.stringify', 'Array.isArray'];

/**
 * Nothing where the call works on an object of the host's.
 * @type {(membrane: import('./membrane.js').Membrane, name: string, self: unknown, first: unknown) => Function | undefined}
 */
export function twinFor({ realm, hostOf }, name, self, first) {
  const twin = /** @type {Function | undefined} */ (realm.builtins.get(name));
  if (CALLERS.has(name)) return twin;
  if (indexOfText(name, '.prototype.') >= 0) return self === undefined || hostOf(self) ? undefined : twin;
  for (let i = 0; i < NAMESPACES.length; i++)
    if (startsWith(name, NAMESPACES[i])) return isObject(first) && !hostOf(first) ? twin : undefined;
  return undefined;
}
