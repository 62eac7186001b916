// Writes nodes, changes and snapshots into live objects.

import { bytesOf } from './builtins.js';
import { entryOf } from './encode.js';
import { Accessor, FIXED, HIDDEN, HOLE, READONLY, holderOf } from './snapshot.js';
import { sameList, sameSnapshot, sameValue, takeSnapshot } from './snapshot.js';
import { writeBytes } from './spans.js';

/** @typedef {import('./encode.js').EncodingContext} Context */
/** @typedef {import('./snapshot.js').Snapshot} Snapshot */
/** @typedef {(encoded: Format.Value) => unknown} Decode */

/** @type {(context: Context, object: object, key: PropertyKey, value: unknown, flags?: number) => void} */
function define(context, object, key, value, flags = 0) {
  const holder = holderOf(context, object);
  if (holder !== object) context.membrane.expandos.add(key);
  const enumerable = !(flags & HIDDEN);
  const configurable = !(flags & FIXED);
  const descriptor = Accessor.is(value)
    ? { get: value.get, set: value.set, enumerable, configurable }
    : { value, writable: !(flags & READONLY), enumerable, configurable };
  // A property that cannot be redefined, such as a function's `prototype`, may still take a value.
  const write = (/** @type {PropertyDescriptor} */ wanted) =>
    Reflect.defineProperty(holder, key, wanted) || Reflect.defineProperty(holder, key, { value });
  const { loose } = context.realm;
  if (loose && (!configurable || loose.has(holder, key))) loose.define(holder, key, descriptor, write);
  else write(descriptor);
}

/** @type {(array: unknown[], items: unknown[]) => void} */
function writeElements(array, items) {
  if (array.length === 0 && Object.isExtensible(array) && !items.includes(HOLE)) {
    for (let i = 0; i < items.length; i++) array[i] = items[i];
    return;
  }
  Reflect.set(array, 'length', items.length);
  items.forEach((item, index) =>
    item === HOLE ? Reflect.deleteProperty(array, index) : Reflect.set(array, index, item),
  );
}

/** @type {(context: Context, object: object, kind: Format.Kind, items: unknown[]) => void} */
function writeItems({ realm }, object, kind, items) {
  if (Array.isArray(object)) return writeElements(object, items);
  const isPaired = kind === 'map' || kind === 'weakmap';
  const isWeak = kind === 'weakmap' || kind === 'weakset';
  const { prototype } = isWeak ? (isPaired ? WeakMap : WeakSet) : isPaired ? Map : Set;
  /** @type {(method: string, ...args: unknown[]) => void} */
  const call = (method, ...args) => Reflect.apply(Reflect.get(prototype, method), object, args);
  if (!isWeak) call('clear');
  else for (const key of realm.weak.get(object)?.keys() ?? []) call('delete', key);
  const entries = new Map();
  for (let at = 0; at < items.length; at += isPaired ? 2 : 1) {
    call(isPaired ? 'set' : 'add', items[at], items[at + 1]);
    if (isWeak) entries.set(items[at], isPaired ? items[at + 1] : undefined);
  }
  if (isWeak) realm.weak.set(object, entries);
}

/** @type {(object: object, kind: Format.Kind, inner: unknown) => void} */
function writeInner(object, kind, inner) {
  if (kind === 'date') Date.prototype.setTime.call(object, Number(inner));
  else if (kind === 'array') Reflect.set(object, 'length', inner);
}

/** @type {(context: Context, object: object, proto: unknown) => void} */
function writePrototype(context, object, proto) {
  if (Reflect.getPrototypeOf(holderOf(context, object)) !== proto)
    Reflect.setPrototypeOf(object, /** @type {object | null} */ (proto));
}

/** @type {(context: Context, object: object, node: Format.Node, decode: Decode) => void} Fills an empty object. */
export function fill(context, object, node, decode) {
  const { kind = 'object', props = {}, flags } = node;
  if (node.items) writeItems(context, object, kind, node.items.map(decode));
  if (node.inner !== undefined && kind !== 'buffer') writeInner(object, kind, decode(node.inner));
  for (const name of Object.keys(props)) {
    const key = context.keys.key(name);
    const value = decode(props[name]);
    const flag = entryOf(flags, name);
    // Assigning is several times quicker, and the same where nothing can intercept it.
    if (kind === 'object' && !flag && !Accessor.is(value) && !node.prototypeOf && !(key in object))
      /** @type {Record<PropertyKey, unknown>} */ (object)[key] = value;
    else define(context, object, key, value, flag);
  }
  if (node.proto !== undefined) writePrototype(context, object, decode(node.proto));
  if (node.closed) close(context, object, kind, node.itemFlags ?? 0);
}

/** @type {(context: Context, object: object, kind: Format.Kind, itemFlags: number) => void} */
function close(context, object, kind, itemFlags) {
  // Version 1 does not say how an array was closed.
  if (kind === 'array' && (itemFlags & READONLY || context.version < 2)) Object.freeze(object);
  else if (itemFlags & FIXED) Object.seal(object);
  else Object.preventExtensions(holderOf(context, object));
}

/**
 * A call during the boot may have found a built-in without a key that is fixed by now. That key stays, and so do those
 * before it, which could never be put back in their places.
 * @type {(context: Context, holder: object, names: string[], before: Snapshot) => void}
 */
function removeKeys(context, holder, names, { keys, flags }) {
  /** @type {PropertyKey[]} */
  const removed = names.map((name) => context.keys.key(name));
  /** @type {(flag: number, at: number) => boolean} */
  const stays = (flag, at) => (flag & FIXED) !== 0 && removed.includes(keys[at]);
  const lastFixed = flags && context.version > 1 ? flags.findLastIndex(stays) : -1;
  for (const key of removed) if (lastFixed < 0 || keys.indexOf(key) > lastFixed) Reflect.deleteProperty(holder, key);
}

/** @type {(context: Context, object: object, change: Format.Change, decode: Decode, before: Snapshot) => void} For an object that is as `before` shows it. */
export function applyChange(context, object, change, decode, before) {
  const { keys } = context;
  const holder = holderOf(context, object);
  if ((change.items || change.length !== undefined) && before.kind !== 'buffer') {
    const items = (before.items ?? []).slice(0, change.length);
    for (const [index, item] of Object.entries(change.items ?? {})) items[Number(index)] = decode(item);
    writeItems(context, object, before.kind, items);
  }
  if (change.bytes) writeBytes(object, change.offset ?? 0, change.bytes);
  if (change.inner !== undefined) writeInner(object, before.kind, decode(change.inner));
  if (change.removed) removeKeys(context, holder, change.removed, before);
  for (const [name, value] of Object.entries(change.props ?? {}))
    define(context, object, keys.key(name), decode(value), entryOf(change.flags, name));
  for (const key of (change.order ?? []).map((name) => keys.key(name))) {
    const found = Reflect.getOwnPropertyDescriptor(holder, key);
    if (context.realm.loose?.has(holder, key)) continue;
    if (found && Reflect.deleteProperty(holder, key)) Reflect.defineProperty(holder, key, found);
  }
  if (change.proto !== undefined) writePrototype(context, object, decode(change.proto));
}

/**
 * Puts an object back as it was. False if that cannot be done, as for one that has been frozen.
 * @type {(context: Context, object: object, snapshot: Snapshot, now: Snapshot) => boolean}
 */
export function restore(context, object, snapshot, now) {
  const { kind, keys, values, flags, items, inner } = snapshot;
  const holder = holderOf(context, object);
  writePrototype(context, object, snapshot.proto);
  if (items && !sameList(items, now.items)) writeItems(context, object, kind, items);
  if (typeof inner === 'number') writeInner(object, kind, inner);
  else if (typeof inner === 'string') writeBytes(bytesOf(object).fill(0), 0, inner);
  else if (inner && bytesOf(object).length === inner.length) bytesOf(object).set(inner);
  // From the first key that is out of place, all go and come back, which restores their order.
  let intact = 0;
  while (intact < keys.length && keys[intact] === now.keys[intact]) intact++;
  for (let i = now.keys.length - 1; i >= intact; i--) Reflect.deleteProperty(holder, now.keys[i]);
  keys.forEach((key, i) => {
    if (i >= intact || !sameValue(values[i], now.values[i]) || (flags?.[i] ?? 0) !== (now.flags?.[i] ?? 0))
      define(context, object, key, values[i], flags?.[i]);
  });
  return sameSnapshot(snapshot, takeSnapshot(context, object));
}
