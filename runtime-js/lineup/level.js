// One level of an object, in a form that is alike for every kind of container.

import { codeOf } from '../offline/details.js';
import { isObject, ownValue } from '../value/builtins.js';
import { fixedParts, patternOf, takeSnapshot } from '../value/snapshot.js';

/** @typedef {import('../offline/session.js').Session} Session */

/**
 * @typedef {object} Level
 * @property {string} kind A typed array is an `array`, and a bound function a `function`.
 * @property {Map<string, unknown>} entries Its own properties.
 * @property {unknown[]} items For a map, keys and values in turn.
 * @property {string} [content] What has no parts: a date's time, a pattern, bytes, an error's class, the name of a built-in.
 * @property {boolean} isClosed
 * @property {object} [prototype] Unless it is the language's.
 * @property {import('../offline/program.js').Fn} [code] A function's own, or that of an instance's class.
 */

/** @typedef {(object: object) => Level | undefined} Look Undefined for an object that was not looked at. */

/** A picture of a call's inputs holds at most this many objects, and no list that is longer than that. */
const PICTURED_OBJECTS = 48;
const PICTURED_ITEMS = 2000;

/** @type {WeakMap<object, Level['code']>} */
const codes = new WeakMap();
/** @type {WeakMap<object, Level>} Of the functions and host objects that pictures have met. */
const bareLevels = new WeakMap();

/** @type {typeof codeOf} */
function knownCodeOf(session, value) {
  if (typeof value !== 'function') return undefined;
  if (!codes.has(value)) codes.set(value, codeOf(session, value));
  return codes.get(value);
}

/** @type {(session: Session, object: object) => Level} */
export function levelOf(session, object) {
  const { context, realm } = session;
  const builtin = realm.names.get(object);
  if (builtin) return { kind: 'builtin', entries: new Map(), items: [], content: builtin, isClosed: false };
  const { kind, proto, keys, values, items, inner, closed } = takeSnapshot(context, object);
  if (kind === 'proxy') return levelOf(session, /** @type {object} */ (fixedParts(context, object, kind)[0]));

  /** @type {Level} */
  const level = { kind, entries: new Map(), items: items ?? [], isClosed: closed };
  for (let i = 0; i < keys.length; i++) {
    const name = context.keys.nameAmong(keys[i], keys);
    level.entries.set(name.startsWith('@@#') ? name.slice(2) : name, values[i]);
  }
  if (typeof object === 'function' && kind !== 'host') {
    level.kind = 'function';
    level.code = knownCodeOf(session, object);
  } else if (kind === 'object' && proto && !realm.names.has(proto) && !session.membrane.hosts.has(proto)) {
    level.prototype = proto;
    level.code = knownCodeOf(session, ownValue(proto, 'constructor'));
  } else if (kind === 'view' && 'length' in object) {
    level.kind = 'array';
    level.items = Array.from(/** @type {Uint8Array} */ (object));
  } else if (kind === 'error') level.content = proto ? realm.names.get(proto)?.replace('.prototype', '') : undefined;
  else if (kind === 'regexp') level.content = `/${patternOf(/** @type {RegExp} */ (object)).join('/')}`;
  else if (inner !== undefined) level.content = Buffer.isBuffer(inner) ? inner.toString('base64') : `${inner}`;
  return level;
}

/** @type {(session: Session, roots: unknown[]) => Look} The data near these values, as it is now. */
export function pictureOf(session, roots) {
  /** @type {Map<object, Level>} */
  const levels = new Map();
  const queue = [...roots];
  let budget = PICTURED_OBJECTS;
  for (const value of queue) {
    if (!isObject(value) || levels.has(value)) continue;
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if (isList && !session.realm.proxies.has(value) && Reflect.get(value, 'length') > PICTURED_ITEMS) continue;
    const level = bareLevels.get(value) ?? levelOf(session, value);
    levels.set(value, level);
    if (level.kind === 'function' || level.kind === 'host') {
      if (level.entries.size > 0) level.entries.clear();
      bareLevels.set(value, level);
    } else if (--budget === 0) break;
    for (const child of level.entries.values()) if (isObject(child)) queue.push(child);
    queue.push(...level.items.slice(0, PICTURED_OBJECTS));
  }
  return (object) => levels.get(object);
}

/** @type {(level: Level, look: Look) => Map<string, unknown>} With the methods of its class, which an object literal has as its own. */
export function withMethods({ entries, prototype }, look) {
  const inherited = [...((prototype && look(prototype)?.entries) || [])];
  const methods = inherited.filter(([key, value]) => typeof value === 'function' && key !== 'constructor');
  return methods.length > 0 ? new Map([...methods, ...entries]) : entries;
}
