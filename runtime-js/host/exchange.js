// The text by which the tape knows a question to the host or an effect on it: `"call",7,"focus",[]`.

import {
  SafeMap,
  SafeWeakMap,
  defineProperty,
  indexOfText,
  isObject,
  plainProperty,
  sliceText,
  stringify,
} from '../value/builtins.js';
import { LENT, Outgoing, lentBy } from '../value/outgoing.js';
import { keyName } from '../value/primitive.js';

/** @typedef {import('./membrane.js').Host} Host */
/** @typedef {import('../value/outgoing.js').Limits} Limits */

/**
 * One thing that the app does to the host.
 * @typedef {object} Action
 * @property {Format.Exchange[0]} operation
 * @property {Host} host
 * @property {PropertyKey} key
 * @property {unknown[]} args
 * @property {Host} [callee] The function that is called or constructed.
 */

/** The step that stands for the first read since the last step that makes the browser compute styles or layout. */
export const LAYOUT = '"layout",0,"",[]';

/** @type {Limits} How far the text of an exchange looks into its arguments. An offline run hashes the rest. */
export const WHOLE = { instances: false, budget: 200_000, depth: 64, characters: Infinity };
export const CLONED = { ...WHOLE, instances: true };
export const LOGGED = { instances: false, budget: 50, depth: 2, characters: Infinity };
/** @type {Limits} Another frame's script gets the app's objects themselves, and each use that it makes of one is a turn. */
export const SHARED = { ...WHOLE, byReference: true };

/** @type {(host: Host) => boolean} */
export const isOtherWindow = (host) => host.name === 'Window' && host !== host.membrane.window;

/** @type {(action: Action) => Limits} */
export function limitsFor({ operation, host, callee }) {
  if (operation === 'share' || (callee ?? host).roles.has('shared')) return SHARED;
  if (operation === 'set' && isOtherWindow(host)) return SHARED;
  return callee?.roles.has('logs') ? LOGGED : callee?.roles.has('clones') ? CLONED : WHOLE;
}

/** @type {(key: PropertyKey) => boolean} */
export const isIndex = (key) => typeof key === 'string' && key[0] >= '0' && key[0] <= '9';

/** @type {Map<PropertyKey, string>} */
const quoted = new SafeMap();
const MOST_QUOTED = 50_000;

/** @type {(operation: Format.Exchange[0], target: number | string, key: PropertyKey) => string} */
export function headOf(operation, target, key) {
  let text = quoted.get(key);
  if (text === undefined) {
    text = stringify(keyName(key));
    if (quoted.size < MOST_QUOTED) quoted.set(key, text);
  }
  return `"${operation}",${target},${text}`;
}

/** @type {(host: Host) => number | string} The target of a fact that holds for every object of this one's class. */
export const classOf = (host) => (host.parent ? `"like ${host.parent.id}"` : host.id);

/**
 * @param {import('../value/outgoing.js').Crossing} crossing
 * @param {Action} action
 * @param {Limits} [limits]
 */
export function writeExchange(crossing, action, limits = limitsFor(action)) {
  const out = new Outgoing(crossing, limits);
  out.text = `${headOf(action.operation, action.host.id, action.key)},`;
  const reals = out.list(action.args);
  return { out, reals };
}

/**
 * A call, as the tape has it. An export of WebAssembly, whose name is its index, may use any memory, so those are
 * further arguments. Another frame's function may have any receiver, which is its first argument.
 * @type {(callee: Host, self: unknown, args: unknown[]) => Action}
 */
export function callAction(callee, self, args) {
  const { membrane, name } = callee;
  const host = membrane.hostOf(self) ?? membrane.window;
  if (callee.roles.has('shared')) {
    const all = [self];
    for (let i = 0; i < args.length; i++) all[i + 1] = args[i];
    return { operation: 'call', host: callee, key: name, args: all, callee };
  }
  if (!isIndex(name) || membrane.memories.length === 0) return { operation: 'call', host, key: name, args, callee };
  const all = [];
  for (let i = 0; i < args.length; i++) all[i] = args[i];
  for (let i = 0; i < membrane.memories.length; i++) all[all.length] = membrane.memories[i].proxy;
  return { operation: 'call', host, key: name, args: all, callee };
}

/** @type {(action: Action, given: object[]) => (object | undefined)[]} The buffers that the host can reach in an effect, in the tape's order. */
export function buffersOf({ callee, host }, given) {
  if (!callee || callee.roles.has('keepsBuffers') || callee.roles.has('logs')) return [];
  const buffers = [];
  const memories = isIndex(callee.name) ? callee.membrane.memories : [];
  for (let i = 0; i < memories.length; i++) buffers[i] = lentBy(memories[i])[0];
  for (let i = 0; i < given.length; i++) buffers[buffers.length] = given[i];
  const lent = lentBy(host);
  for (let i = 0; i < lent.length; i++) buffers[buffers.length] = lent[i];
  return buffers;
}

/** @type {(action: Action, given: object[], result: unknown, touch?: (object: object) => void) => void} Notes the buffer that an effect leaves shared with the host. */
export function noteLending({ operation, callee, host }, given, result, touch) {
  if (!callee?.roles.has('lends')) return;
  const lender = operation === 'new' ? host.membrane.hostOf(result) : host;
  const buffer = operation === 'new' ? given[0] : result;
  if (!lender || !isObject(buffer)) return;
  touch?.(lender.proxy);
  const earlier = lentBy(lender);
  const all = new host.membrane.realm.own.Array();
  for (let i = 0; i < earlier.length; i++) {
    if (earlier[i] === buffer) return;
    all[i] = earlier[i];
  }
  all[all.length] = buffer;
  defineProperty(lender.shadow, LENT, plainProperty(all));
}

/** @typedef {{listener: object, place: string}} Listening */

/** Remembers by which effect each listener was first handed to each target, so that removing the wrong one shows. */
export class Listeners {
  /** @type {WeakMap<object, Map<string, number>>} */
  first = new SafeWeakMap();

  /** @type {(action: Action) => Listening | undefined} */
  static of({ operation, callee, host, args }) {
    if (operation !== 'call' || !callee?.roles.has('listener')) return undefined;
    const typed = typeof args[0] === 'string';
    const listener = args[typed ? 1 : 0];
    return isObject(listener) ? { listener, place: `${host.id} ${typed ? args[0] : ''}` } : undefined;
  }

  /** @type {(listening: Listening) => number | undefined} */
  find({ listener, place }) {
    return this.first.get(listener)?.get(place);
  }

  /** @type {(listening: Listening, effect: number) => void} */
  add({ listener, place }, effect) {
    if (!this.first.has(listener)) this.first.set(listener, new SafeMap());
    this.first.get(listener)?.set(place, effect);
  }
}

/** @type {(url: string) => string} An imported style sheet stands on the tape as this property of `window`. */
export const sheetKey = (url) => `import ${sliceText(url, indexOfText(url, '/', 'https://'.length))}`;
