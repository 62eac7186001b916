// One level of an object, read without running any of the app's code.

import { inspect, types } from 'node:util';
import { bytesOf, isObject, ownList, propertyOf, typedName } from './builtins.js';
import { LARGE } from './bytes.js';
import { classNamed } from './language.js';
import { asSpans } from './spans.js';

/** A missing element of an array. */
export const HOLE = Symbol('hole');
/** Bits of a property that is not writable, not enumerable, not configurable. */
export const [READONLY, HIDDEN, FIXED] = [1, 2, 4];
const FUNCTION_KEYS = new Set(['length', 'name', 'arguments', 'caller']);
/** The properties of a typed array can only be listed with all its indexes, so a longer one is asked first if it has any. */
const LONGEST_VIEW = 256;
/** @type {readonly any[]} */
const NONE = Object.freeze([]);

export class Accessor {
  #accessor = true;

  /** @type {(value: unknown) => value is Accessor} `instanceof` would run a Proxy's trap. */
  static is = (value) => typeof value === 'object' && value !== null && #accessor in value && value.#accessor;

  /** @param {PropertyDescriptor} descriptor */
  constructor({ get, set }) {
    this.get = get;
    this.set = set;
  }
}

/**
 * @typedef {object} Snapshot
 * @property {Format.Kind} kind
 * @property {object | null} proto
 * @property {readonly PropertyKey[]} keys
 * @property {readonly any[]} values
 * @property {number[] | null} flags Null when all are plain.
 * @property {unknown[] | null} items An array's elements, or the keys and values of a collection.
 * @property {Buffer | string | number | undefined} inner A date's time, a buffer's bytes or a large one's spans, or a sparse array's length.
 * @property {boolean} closed Takes no new property.
 * @property {number} itemFlags Those of a closed array's elements.
 */

/**
 * What a realm has noted of state that no property shows.
 * @typedef {object} HiddenState
 * @property {WeakMap<object, unknown[]>} bound The target, receiver and arguments of each bound function.
 * @property {WeakMap<object, string[]>} compiled The texts from which each function was made.
 * @property {WeakMap<object, unknown[]>} madeBy For a function that one of those returned: that one, its receiver and its arguments.
 * @property {WeakMap<object, Map<object, unknown>>} weak The entries of each weak collection.
 * @property {Loose} [loose] The properties that only read as not configurable.
 */

/**
 * @typedef {object} Loose
 * @property {(object: unknown, key: PropertyKey) => boolean} has
 * @property {<T>(object: object, key: PropertyKey, descriptor: PropertyDescriptor, define: (wanted: PropertyDescriptor) => T) => T} define
 */

/**
 * All that it takes to read and write the objects of one realm.
 * @typedef {object} SnapshotContext
 * @property {import('./language.js').Realm & HiddenState} realm
 * @property {{hosts: WeakMap<object, {id: number, shadow: object}>, expandos: Set<PropertyKey>}} membrane
 * @property {number} version Of the stored values that these must fit. An older one has less in it.
 */

/** @type {[Format.Kind, (value: unknown) => boolean][]} */
const EXOTIC = [
  ['map', types.isMap],
  ['set', types.isSet],
  ['view', ArrayBuffer.isView],
  ['regexp', types.isRegExp],
  ['date', types.isDate],
  ['error', types.isNativeError],
  ['promise', types.isPromise],
  ['buffer', types.isAnyArrayBuffer],
  ['weakmap', types.isWeakMap],
  ['weakset', types.isWeakSet],
  ['boxed', types.isBoxedPrimitive],
  ['opaque', types.isGeneratorObject],
  ['opaque', types.isMapIterator],
  ['opaque', types.isSetIterator],
];
/** @type {WeakSet<object>} Prototypes that have only ordinary objects as instances. */
const ordinary = new WeakSet();

/** @type {(context: SnapshotContext, object: object) => Format.Kind} */
export function kindOf({ realm, membrane }, object) {
  if (types.isProxy(object)) {
    if (membrane.hosts.has(object)) return 'host';
    return realm.compiled.has(object) ? 'compiled' : realm.proxies.has(object) ? 'proxy' : 'opaque';
  }
  if (typeof object === 'function') return realm.bound.has(object) ? 'bound' : 'function';
  if (Array.isArray(object)) return 'array';
  const proto = Reflect.getPrototypeOf(object);
  if (proto === realm.own.Object.prototype) return types.isArgumentsObject(object) ? 'arguments' : 'object';
  if (proto === null || ordinary.has(proto)) return 'object';
  const kind = EXOTIC.find(([, test]) => test(object))?.[0];
  if (kind) return kind;
  const name = realm.names.get(proto);
  if (name === '%ArrayIterator' || name === 'WeakRef.prototype') return 'opaque';
  if (ownList(realm.natives.samples.otherIterators).map(Object.getPrototypeOf).includes(proto)) return 'opaque';
  // Below a built-in, one instance may be a `Map`, and the next a subclass's prototype.
  if ([null, realm.own.Object.prototype].includes(builtinAbove(realm, proto))) ordinary.add(proto);
  return 'object';
}

/** @type {(realm: SnapshotContext['realm'], proto: object | null) => object | null} The first built-in or Proxy in a chain of prototypes. */
function builtinAbove({ names }, proto) {
  while (proto !== null && !names.has(proto) && !types.isProxy(proto)) proto = Reflect.getPrototypeOf(proto);
  return proto;
}

/** @type {(realm: SnapshotContext['realm'], proto: object | null) => boolean} An ES5 subclass makes plain objects, and gives them a `stack`. */
const extendsError = (realm, proto) =>
  proto !== realm.own.Object.prototype &&
  proto !== null &&
  !ordinary.has(proto) &&
  !!realm.names.get(builtinAbove(realm, proto))?.endsWith('Error.prototype');

/** @type {(context: SnapshotContext, object: object, spans?: string) => Snapshot} `spans` are a large buffer's, if known. */
export function takeSnapshot(context, object, spans) {
  const kind = kindOf(context, object);
  /** @type {Snapshot} */
  const snapshot = {
    kind,
    proto: null,
    keys: NONE,
    values: NONE,
    flags: null,
    items: null,
    inner: undefined,
    closed: false,
    itemFlags: 0,
  };
  if (kind === 'proxy' || kind === 'opaque') return snapshot;
  const holder = kind === 'host' ? holderOf(context, object) : object;
  snapshot.proto = Reflect.getPrototypeOf(holder);
  if (kind === 'view' && indexCount(object, kind) > LONGEST_VIEW && !hasProperties(context, object)) return snapshot;
  snapshot.closed = !Reflect.isExtensible(holder);
  let keys = kind === 'object' ? keysOf(holder) : Reflect.ownKeys(holder);
  if (kind === 'array') keys = readItems(snapshot, /** @type {unknown[]} */ (holder), keys);
  else if (spans) snapshot.inner = spans;
  else if (kind !== 'object') keys = readInner(context, snapshot, holder, keys);
  else if (extendsError(context.realm, snapshot.proto)) keys = keys.filter((key) => key !== 'stack');
  const values = new Array(keys.length);
  for (let i = 0; i < keys.length; i++) {
    const found = propertyOf(holder, keys[i]);
    if (found.writable && found.enumerable && found.configurable) {
      values[i] = found.value;
      continue;
    }
    values[i] = found.writable === undefined ? new Accessor(found) : found.value;
    const loose = context.realm.loose?.has(holder, keys[i]) ? FIXED : 0;
    (snapshot.flags ??= new Array(keys.length).fill(0))[i] = flagsOf(found) | loose;
  }
  if (snapshot.closed && kind === 'array' && context.version > 1) {
    const first = Reflect.getOwnPropertyDescriptor(holder, 0);
    snapshot.itemFlags = first ? flagsOf(first) : 0;
  }
  snapshot.keys = keys;
  snapshot.values = values;
  return snapshot;
}

/** @type {(object: object) => (string | symbol)[]} As `Reflect.ownKeys`, which cannot use V8's cache of a plain object's names. */
function keysOf(object) {
  const names = Object.getOwnPropertyNames(object);
  const symbols = Object.getOwnPropertySymbols(object);
  return symbols.length === 0 ? names : [...names, ...symbols];
}

/** @type {(found: PropertyDescriptor) => number} */
const flagsOf = ({ writable, enumerable, configurable }) =>
  (writable === false ? READONLY : 0) | (enumerable ? 0 : HIDDEN) | (configurable ? 0 : FIXED);

/** @type {(context: SnapshotContext, object: object) => object} Where the app's properties of an object are. */
export const holderOf = ({ membrane }, object) => membrane.hosts.get(object)?.shadow ?? object;

/** @type {(context: SnapshotContext, view: object) => boolean} Whether a typed array differs from a bare one on its bytes. */
function hasProperties({ realm, version }, view) {
  if (version < 2) return false;
  if (Reflect.getPrototypeOf(view) !== classNamed(realm, viewParts(view).type).prototype) return true;
  // Only Node can list its other keys with no look at the elements.
  return !/more items\s*\]$/.test(inspect(view, { maxArrayLength: 0, depth: 0, customInspect: false }));
}

/** @type {(snapshot: Snapshot, array: unknown[], keys: (string | symbol)[]) => (string | symbol)[]} */
function readItems(snapshot, array, keys) {
  const present = keys.lastIndexOf('length');
  if (array.length > 4 * present + 1024) {
    snapshot.inner = array.length;
    return keys.filter((key) => key !== 'length');
  }
  const items = (snapshot.items = new Array(array.length));
  for (let i = 0; i < array.length; i++)
    items[i] = present === array.length || Object.hasOwn(array, i) ? array[i] : HOLE;
  return keys.slice(present + 1);
}

/** @type {(context: SnapshotContext, snapshot: Snapshot, object: object, keys: (string | symbol)[]) => (string | symbol)[]} */
function readInner({ realm, version }, snapshot, object, keys) {
  switch (snapshot.kind) {
    case 'map':
      snapshot.items = pairs(Map.prototype.entries.call(object));
      return keys;
    case 'set':
      snapshot.items = [...Set.prototype.values.call(object)];
      return keys;
    case 'weakmap':
      snapshot.items = pairs(realm.weak.get(object) ?? []);
      return keys;
    case 'weakset':
      snapshot.items = [...(realm.weak.get(object)?.keys() ?? [])];
      return keys;
    case 'date':
      snapshot.inner = Date.prototype.getTime.call(object);
      return keys;
    case 'buffer': {
      const bytes = bytesOf(object);
      snapshot.inner = version > 1 && bytes.length >= LARGE ? asSpans(bytes) : Buffer.from(bytes);
      return keys;
    }
    case 'error':
      return keys.filter((key) => key !== 'stack');
    case 'arguments':
      return keys.filter((key) => key !== 'callee' && typeof key === 'string');
    case 'boxed':
    case 'view':
      return keys.slice(indexCount(object, snapshot.kind));
    case 'promise':
      // Node keeps notes of its own on promises.
      return keys.filter((key) => typeof key === 'string');
    default:
      return typeof object === 'function' || Array.isArray(object)
        ? keys.filter((key) => !FUNCTION_KEYS.has(/** @type {string} */ (key)))
        : keys;
  }
}

/** @type {(object: object, kind: string) => number} How many of its keys only show its content. They come first. */
export function indexCount(object, kind) {
  if (kind === 'view') return typedName(object) ? Reflect.get(typedPrototype, 'length', object) : 0;
  return kind === 'boxed' && types.isStringObject(object) ? object.length + 1 : 0;
}

/** @type {(entries: Iterable<[unknown, unknown]>) => unknown[]} */
function pairs(entries) {
  const items = [];
  for (const [key, value] of entries) items.push(key, value);
  return items;
}

/** @type {(a: unknown, b: unknown) => boolean} */
export const sameValue = (a, b) =>
  Object.is(a, b) || (Accessor.is(a) && Accessor.is(b) && a.get === b.get && a.set === b.set);

/** @type {(a: readonly any[] | null, b: readonly any[] | null, same?: (a: unknown, b: unknown) => boolean) => boolean} */
export function sameList(a, b, same = Object.is) {
  if (a === null || b === null || a.length !== b.length) return a === b;
  for (let i = 0; i < a.length; i++) if (!same(a[i], b[i])) return false;
  return true;
}

/** @type {(a: Snapshot, b: Snapshot) => boolean} Whether they have the same keys, held in the same way. */
export const sameLayout = (a, b) =>
  a.closed === b.closed && a.itemFlags === b.itemFlags && sameList(a.keys, b.keys) && sameList(a.flags, b.flags);

/** @type {(a: Snapshot, b: Snapshot) => boolean} */
export const sameSnapshot = (a, b) =>
  a.proto === b.proto &&
  sameLayout(a, b) &&
  sameList(a.values, b.values, sameValue) &&
  sameList(a.items, b.items) &&
  (typeof a.inner === 'object' && typeof b.inner === 'object' ? a.inner.equals(b.inner) : Object.is(a.inner, b.inner));

/** @type {(context: SnapshotContext, object: object, kind: string) => unknown[]} The objects that one holds for good, outside its properties. */
export function fixedParts({ realm }, object, kind) {
  if (kind === 'proxy') return realm.proxies.get(object) ?? [];
  if (kind === 'bound') return realm.bound.get(object) ?? [];
  if (kind === 'compiled') return realm.madeBy.get(object) ?? [];
  return kind === 'view' ? [viewParts(object).buffer] : [];
}

const typedPrototype = /** @type {object} */ (Reflect.getPrototypeOf(Uint8Array.prototype));

/** @type {(view: object) => {type: string, buffer: ArrayBuffer, offset: number, count: number}} */
export function viewParts(view) {
  const type = typedName(view);
  /** @type {(key: string) => any} */
  const read = (key) => {
    try {
      return Reflect.get(type ? typedPrototype : DataView.prototype, key, view);
    } catch {
      // A `DataView` whose bytes are gone throws, where a typed array is empty.
      return 0;
    }
  };
  return {
    type: type ?? 'DataView',
    buffer: read('buffer'),
    offset: read('byteOffset'),
    count: read(type ? 'length' : 'byteLength'),
  };
}

/** @type {(regexp: object) => [string, string]} Its source and flags, from a copy, since `flags` would run the app's getters. */
export function patternOf(regexp) {
  const { source, flags } = new RegExp(/** @type {RegExp} */ (regexp));
  return [source, flags];
}

/** @type {(context: SnapshotContext, object: object, snapshot: Snapshot, visit: (child: object) => void) => void} */
export function eachChild(context, object, snapshot, visit) {
  const offer = (/** @type {unknown} */ value) => {
    if (Accessor.is(value)) [value.get, value.set].forEach(offer);
    else if (isObject(value)) visit(value);
  };
  snapshot.items?.forEach(offer);
  snapshot.values.forEach(offer);
  offer(snapshot.proto);
  if (snapshot.kind !== 'object') fixedParts(context, object, snapshot.kind).forEach(offer);
}
