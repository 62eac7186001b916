// For how long the real host's answer about a property holds, and whether a write is the host's business.

import { CONSTANT, isIndex } from '../host/members.js';
import { WINDOW } from '../host/membrane.js';
import { getOwnPropertyDescriptor, getPrototypeOf, hasOwn, sliceText, words } from '../value/builtins.js';

/** Any name may be an entry of these, at any time. */
const DICTIONARIES = words('DOMStringMap Storage');
/** The page's elements appear on these by name. */
const NAMED = words(
  'Window HTMLDocument HTMLFormElement HTMLCollection HTMLFormControlsCollection NamedNodeMap Object CSSStyleDeclaration CSSStyleProperties',
);

/** All else about an event is fixed while a listener runs. */
const CHANGING = words('cancelBubble defaultPrevented returnValue');

/** @type {(host: import('../host/membrane.js').Host) => boolean} */
export const isEvent = (host) => sliceText(host.name, -5) === 'Event' && typeof host.real === 'object';

/** @typedef {'read' | 'object' | 'class'} Span A read holds until the next step; the others are facts. */

/**
 * The host's descriptor of a property, and whether it is the object's own.
 * @type {(host: import('../host/membrane.js').Host, key: PropertyKey) => {found?: PropertyDescriptor, own: boolean}}
 */
function lookUp(host, key) {
  const { names } = host.membrane.realm;
  for (let holder = host.real; holder && !names.has(holder); holder = getPrototypeOf(holder)) {
    if (hasOwn(holder, key)) return { found: getOwnPropertyDescriptor(holder, key), own: holder === host.real };
  }
  return { own: false };
}

/** @type {(host: import('../host/membrane.js').Host, key: PropertyKey) => {present: boolean, span: Span, shared: boolean}} */
export function classify(host, key) {
  let place;
  try {
    place = lookUp(host, key);
  } catch {
    // A window of another origin: the read itself will throw or answer.
    return { present: true, span: 'read', shared: false };
  }
  const { found, own } = place;
  const present = found !== undefined;
  const isMethod = typeof found?.value === 'function';
  if (isIndex(key) || (DICTIONARIES.has(host.name) && !isMethod && typeof key === 'string'))
    return { present, span: 'read', shared: false };
  // `shared` says that every object of the class would give this same classification.
  const shared = !own && host.parent !== undefined && !NAMED.has(host.name) && !DICTIONARIES.has(host.name);
  if (found?.get)
    return { present, span: CONSTANT.has(key) || (isEvent(host) && !CHANGING.has(key)) ? 'object' : 'read', shared };
  if (shared) return { present, span: 'class', shared };
  const fixed = !present || isMethod || !found.writable || host.id === WINDOW || typeof host.real === 'function';
  return { present, span: fixed ? 'object' : 'read', shared };
}

/** @type {(host: import('../host/membrane.js').Host, key: PropertyKey) => boolean} */
export function isHostWrite(host, key) {
  if (DICTIONARIES.has(host.name) || (isIndex(key) && host.id !== WINDOW)) return true;
  try {
    const { found } = lookUp(host, key);
    if (!found) return false;
    return found.get !== undefined || (typeof found.value !== 'function' && host.id !== WINDOW);
  } catch {
    return true;
  }
}
