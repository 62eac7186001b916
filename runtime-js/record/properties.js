// For how long the real host's answer about a property holds, and whether a write is the host's business.

import { isIndex } from '../host/exchange.js';
import { WINDOW } from '../host/membrane.js';
import { traitsOf } from '../host/rules.js';
import {
  SafeMap,
  SafeSet,
  functionText,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  hasOwn,
  indexOfText,
  sliceText,
  startsWith,
  words,
} from '../value/builtins.js';

/** @typedef {import('../host/membrane.js').Host} Host */

/** Any name may be an entry of these, at any time. */
const DICTIONARIES = words('DOMStringMap Storage');
/** Elements and globals appear on these by name, at any time. */
const NAMED = words('Window HTMLDocument HTMLFormElement HTMLCollection HTMLFormControlsCollection NamedNodeMap');
/** Each of these has properties of its own. */
const IRREGULAR = words('Object CSSStyleDeclaration CSSStyleProperties');

/** @type {Format.Role[]} */
const ROLES = [
  'read',
  'layout',
  'computesStyle',
  'series',
  'listener',
  'ignoresResult',
  'clones',
  'logs',
  'lends',
  'keepsBuffers',
  'defines',
];

/** @type {(host: Host) => boolean} */
export const isEvent = (host) => sliceText(host.name, -5) === 'Event' && typeof host.real === 'object';

/** @typedef {'read' | 'object' | 'class'} Span A read holds until the next step; the others are facts. */

/**
 * The host's descriptor of a property, and whether it is the object's own.
 * @type {(host: Host, key: PropertyKey) => {found?: PropertyDescriptor, own: boolean}}
 */
function lookUp(host, key) {
  const { names } = host.membrane.realm;
  for (let holder = host.real; holder && !names.has(holder); holder = getPrototypeOf(holder)) {
    if (hasOwn(holder, key)) return { found: getOwnPropertyDescriptor(holder, key), own: holder === host.real };
  }
  return { own: false };
}

/** @type {Map<string, Set<import('../host/rules.js').Trait>>} `document` and its like are asked for at every use. */
const knownTraits = new SafeMap();

/** @type {(host: Host, key: string) => Set<import('../host/rules.js').Trait>} */
export function memberTraits(host, key) {
  const name = `${host.name}.${key}`;
  const traits = knownTraits.get(name) ?? traitsOf(host.interfaces(), key);
  knownTraits.set(name, traits);
  return traits;
}

/** @typedef {{present: boolean, span: Span, shared: boolean, forcesLayout?: boolean}} Property `shared` says that every object of the class would give the same. */

/** @type {(host: Host, key: PropertyKey) => Property} */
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
  const shared =
    !own &&
    host.parent !== undefined &&
    !NAMED.has(host.name) &&
    !IRREGULAR.has(host.name) &&
    !DICTIONARIES.has(host.name);
  if (found?.get) {
    const traits = memberTraits(host, typeof key === 'string' ? key : '');
    const isConstant = traits.has('constant') || (isEvent(host) && !traits.has('changes'));
    return { present, span: isConstant ? 'object' : 'read', shared, forcesLayout: traits.has('layout') };
  }
  if (shared) return { present, span: 'class', shared };
  if (NAMED.has(host.name) && host.id !== WINDOW && !isMethod && typeof key === 'string')
    return { present, span: 'read', shared };
  const fixed = !present || isMethod || !found.writable || host.id === WINDOW || typeof host.real === 'function';
  return { present, span: fixed ? 'object' : 'read', shared };
}

/**
 * The roles of a function that was found under a key of a host object, or as the getter of that key.
 * @type {(holder: Host, key: string, fn: Host, isGetter: boolean) => Set<Format.Role>}
 */
export function rolesOf(holder, key, fn, isGetter) {
  const traits = traitsOf(holder.interfaces(), key);
  if (isGetter) traits.add('read');
  // Another frame's script may have put its own function there.
  if (indexOfText(functionText(fn.real), '{ [native code] }') < 0 || startsWith(fn.name, 'bound '))
    traits.delete('read');
  const roles = new SafeSet();
  for (let i = 0; i < ROLES.length; i++) if (traits.has(ROLES[i])) roles.add(ROLES[i]);
  return roles;
}

/** @type {(host: Host, key: PropertyKey) => boolean} */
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
