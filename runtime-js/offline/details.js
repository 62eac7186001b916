// What the text of an effect leaves out: which function it hands over, an error's own words, and all past a limit.
// The page would pay too much for these, so the original's offline run puts them on the tape.

import { createHash } from 'node:crypto';
import { types } from 'node:util';
import { parseExchange } from '../compare/effects.js';
import { excuseForFunction } from '../compare/functions.js';
import { sameButForHooks, withoutEngineText } from '../compare/wording.js';
import { LOGGED, WHOLE } from '../host/exchange.js';
import { bytesOf, isObject, ownValue } from '../value/builtins.js';
import { Outgoing, dataOf, isEngineClass } from '../value/outgoing.js';
import { primitiveText } from '../value/primitive.js';
import { patternOf } from '../value/snapshot.js';
import { calledBack } from './standards.js';

/** @typedef {import('./session.js').Session} Session */

/** @type {(session: Session, error: object) => string | null} Null if the engine worded it. */
export function ownMessage({ realm }, error) {
  const isEngines = types.isNativeError(error) && isEngineClass(dataOf(error, 'name')) && !realm.ownErrors.has(error);
  return isEngines ? null : String(dataOf(error, 'message'));
}

/** @type {(session: Session, value: unknown) => import('./program.js').Fn | undefined} Of a function, or of what it is bound to. */
export function codeOf(session, value) {
  if (typeof value !== 'function') return undefined;
  const bound = session.realm.bound.get(value);
  return bound ? codeOf(session, bound[0]) : session.program.functionOf(value);
}

/** @type {(session: Session, roots: unknown[]) => string} A hash of all the data that these lead to. No code of the app's runs. */
export function digestOf(session, roots) {
  const { realm, membrane, port } = session;
  const hash = createHash('sha256');
  /** @type {Map<object, number>} */
  const numbers = new Map();
  const add = (/** @type {unknown} */ value) => {
    if (!isObject(value))
      return hash.update(`${primitiveText(typeof value === 'string' ? withoutEngineText(value) : value)},`);
    const name =
      membrane.hostOf(value)?.id ?? realm.names.get(value) ?? (typeof value === 'function' ? 'f' : undefined);
    if (name === undefined && !numbers.has(value)) numbers.set(value, numbers.size);
    return hash.update(name === undefined ? `#${numbers.get(value)},` : `${name};`);
  };
  roots.forEach(add);
  for (const object of numbers.keys()) {
    hash.update('{');
    port.crossing.touch(object);
    if (types.isProxy(object)) realm.proxies.get(object)?.slice(0, 1).forEach(add);
    else if (ArrayBuffer.isView(object) || types.isAnyArrayBuffer(object)) hash.update(bytesOf(object));
    else {
      if (types.isMap(object)) Map.prototype.forEach.call(object, (value, key) => [key, value].forEach(add));
      else if (types.isSet(object)) Set.prototype.forEach.call(object, add);
      else if (types.isDate(object)) add(Date.prototype.getTime.call(object));
      else if (types.isRegExp(object)) patternOf(object).forEach(add);
      else if (types.isNativeError(object))
        [dataOf(object, 'name'), ownMessage(session, object), ownValue(object, 'cause')].forEach(add);
      else if (Array.isArray(object)) add(object.length);
      for (const key of Object.keys(object)) [key, ownValue(object, key)].forEach(add);
    }
  }
  return hash.digest('hex').slice(0, 16);
}

/** @type {(session: Session, reasons: unknown[]) => string[]} In an order that no number of microtasks changes. */
export function rejectionsInWords(session, reasons) {
  const words = (/** @type {unknown} */ reason) => {
    if (!isObject(reason)) return primitiveText(reason);
    const digest = digestOf(session, [reason]);
    return types.isNativeError(reason)
      ? `${dataOf(reason, 'name')}: ${withoutEngineText(ownMessage(session, reason) ?? '')} (${digest})`
      : digest;
  };
  return reasons.map(words).sort();
}

/** @type {(out: Outgoing, args: unknown[]) => string} The text of an effect, with what its budget has left out. */
export function uncutText({ crossing, limits, text }, args) {
  const whole = new Outgoing(crossing, { ...limits, budget: Infinity, depth: WHOLE.depth });
  whole.text = `${JSON.stringify(parseExchange(text).slice(0, 3)).slice(1, -1)},`;
  whole.list(args);
  return whole.text;
}

/** @type {(out: Outgoing) => boolean} */
function leavesDataOut({ isCut, limits, slots, opaqueSlots, errorSlots }) {
  // The console shows what is in an instance. Elsewhere the host has to ask for that, in a turn.
  if (isCut || (limits === LOGGED && opaqueSlots.some((slot) => typeof slots[slot] !== 'function'))) return true;
  return errorSlots.some((slot) => Object.keys(slots[slot]).length > 0 || Object.hasOwn(slots[slot], 'cause'));
}

/** @type {(session: Session, out: Outgoing, args: unknown[]) => Format.Detail[]} */
export function detailsOf(session, out, args) {
  /** @type {Format.Detail[]} */
  const details = [];
  for (const slot of out.limits === LOGGED ? [] : out.opaqueSlots) {
    const id = codeOf(session, out.slots[slot])?.id;
    if (id) details.push(['function', slot, id]);
  }
  for (const slot of out.errorSlots)
    if (isEngineClass(dataOf(out.slots[slot], 'name')))
      details.push(['message', slot, ownMessage(session, out.slots[slot])]);
  if (leavesDataOut(out)) details.push(['digest', 0, digestOf(session, args)]);
  return details;
}

/**
 * How today's arguments differ from one detail, as the recorded and today's words; nothing if they do not.
 * @type {(session: Session, at: number, detail: Format.Detail, out: Outgoing, args: unknown[]) => [string, string] | undefined}
 */
export function checkDetail(session, at, [tag, slot, recorded], out, args) {
  const { tolerance, program, tape, code } = session;
  const value = out.slots[slot];
  if (tag === 'digest') {
    const digest = digestOf(session, args);
    return digest === recorded ? undefined : [`${recorded}`, digest];
  }
  if (tag === 'message') {
    const message = isObject(value) ? String(dataOf(value, 'message')) : '';
    if (message === recorded) return undefined;
    const isEngines =
      recorded === null ? isObject(value) && ownMessage(session, value) === null : sameButForHooks(recorded, message);
    return isEngines ? void tolerance.lenient('engine-wording') : [recorded ?? "(the engine's words)", message];
  }
  // A case and a boot compare the function itself, with all that it has captured.
  const fn = code === 'cases' ? undefined : codeOf(session, value);
  if (code === 'cases' || fn?.id === recorded) return undefined;
  const excuse = excuseForFunction({
    recordedExists: program.functionById.has(recorded),
    todayIsKnown: !!fn?.id,
    isCalled: calledBack(tape).has(`${at} ${slot}`),
  });
  return excuse ? void tolerance.lenient(excuse) : [recorded, fn?.id ?? 'a new function'];
}
