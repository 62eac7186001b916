// The text by which the tape knows a question to the host or an effect on it: `"call",7,"focus",[]`.

import { SafeMap, SafeWeakMap, getOwnPropertyDescriptor, isObject, stringify } from '../value/builtins.js';
import { LENT, Outgoing } from '../value/outgoing.js';
import { keyName } from '../value/primitive.js';
import { LISTENERS, isIndex, limitsFor } from './members.js';

/** @type {Map<PropertyKey, string>} */
const quoted = new SafeMap();
const MOST_QUOTED = 50_000;

/** @type {(operation: string, target: number | string, key: PropertyKey) => string} */
export function headOf(operation, target, key) {
  let text = quoted.get(key);
  if (text === undefined) {
    text = stringify(keyName(key));
    if (quoted.size < MOST_QUOTED) quoted.set(key, text);
  }
  return `"${operation}",${target},${text}`;
}

/**
 * @param {import('../value/outgoing.js').Crossing} crossing
 * @param {string} operation
 * @param {{id: number, name: string}} host
 * @param {PropertyKey} key
 * @param {ArrayLike<any>} args
 */
export function writeExchange(crossing, operation, host, key, args) {
  const out = new Outgoing(crossing, limitsFor(host.name, typeof key === 'string' ? key : ''));
  out.text = `${headOf(operation, host.id, key)},`;
  const reals = out.list(args);
  return { out, reals };
}

/** @type {(callee: import('./membrane.js').Host, args: any[]) => boolean} A read cannot call back. */
export function isReadCall(callee, args) {
  if (!callee.reads) return false;
  for (let i = 0; i < args.length; i++) if (typeof args[i] === 'function') return false;
  return true;
}

/**
 * The WebAssembly memories that a call may use, as host objects. An exported function's name is its index.
 * @type {(callee: import('./membrane.js').Host) => import('./membrane.js').Host[]}
 */
export const memoriesOf = (callee) => (isIndex(callee.name) ? callee.membrane.memories : []);

/** @type {(host: import('./membrane.js').Host) => any} */
export const lentBy = (host) => getOwnPropertyDescriptor(host.shadow, LENT)?.value;

/** Remembers by which effect each listener was first handed to each target, so that removing the wrong one shows. */
export class Listeners {
  /** @type {WeakMap<object, Map<string, number>>} */
  first = new SafeWeakMap();

  /**
   * @param {{id: number}} host
   * @param {string} name
   * @param {any[]} args
   * @returns {{listener: object, place: string} | undefined}
   */
  static of(host, name, args) {
    if (!LISTENERS.has(name)) return undefined;
    const typed = typeof args[0] === 'string';
    const listener = args[typed ? 1 : 0];
    return isObject(listener) ? { listener, place: `${host.id} ${typed ? args[0] : ''}` } : undefined;
  }

  /** @type {(listener: object, place: string) => number | undefined} */
  find(listener, place) {
    return this.first.get(listener)?.get(place);
  }

  /** @type {(listener: object, place: string, effect: number) => void} */
  add(listener, place, effect) {
    if (!this.first.has(listener)) this.first.set(listener, new SafeMap());
    this.first.get(listener)?.set(place, effect);
  }
}
