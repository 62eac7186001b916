// Writes nodes, changes and snapshots into live objects.

import { bytesOf } from './builtins.js';
import { Accessor, FIXED, HIDDEN, HOLE, READONLY, sameList, sameSnapshot, takeSnapshot } from './snapshot.js';

/** @typedef {import('./snapshot.js').ValueContext & {keys: import('./encode.js').Keys}} ValueContext */

/** @type {(context: ValueContext, object: any, key: PropertyKey, value: any, flags?: number) => void} */
function define({ membrane }, object, key, value, flags = 0) {
  const host = membrane.hosts.get(object);
  if (host) membrane.expandos.add(key);
  const held = Accessor.is(value) ? { get: value.get, set: value.set } : { value, writable: !(flags & READONLY) };
  // A property that cannot be redefined, such as a function's `prototype`, may still take a value.
  if (
    !Reflect.defineProperty(host?.shadow ?? object, key, {
      ...held,
      enumerable: !(flags & HIDDEN),
      configurable: !(flags & FIXED),
    })
  ) {
    Reflect.defineProperty(host?.shadow ?? object, key, { value });
  }
}

/** @type {(context: ValueContext, object: any, kind: string, items: any[]) => void} */
function writeItems({ realm }, object, kind, items) {
  if (kind === 'array' && object.length === 0 && Object.isExtensible(object) && !items.includes(HOLE)) {
    for (let i = 0; i < items.length; i++) object[i] = items[i];
    return;
  }
  if (kind === 'array') {
    Reflect.set(object, 'length', items.length);
    items.forEach((item, index) =>
      item === HOLE ? Reflect.deleteProperty(object, index) : Reflect.set(object, index, item),
    );
    return;
  }
  const paired = kind === 'map' || kind === 'weakmap';
  const { prototype } = { map: Map, set: Set, weakmap: WeakMap, weakset: WeakSet }[kind] ?? Map;
  const methods = /** @type {any} */ (prototype);
  const weak = kind.startsWith('weak') ? new Map() : null;
  if (!weak) methods.clear.call(object);
  else for (const key of realm.weak.get(object)?.keys() ?? []) methods.delete.call(object, key);
  for (let at = 0; at < items.length; at += paired ? 2 : 1) {
    methods[paired ? 'set' : 'add'].call(object, items[at], items[at + 1]);
    weak?.set(items[at], paired ? items[at + 1] : undefined);
  }
  if (weak) realm.weak.set(object, weak);
}

/** @type {(object: any, kind: string, inner: any) => void} */
function writeInner(object, kind, inner) {
  if (kind === 'date') Date.prototype.setTime.call(object, inner);
  else if (kind === 'array') Reflect.set(object, 'length', inner);
}

/** @type {(context: ValueContext, object: any, proto: any) => void} */
function writePrototype({ membrane }, object, proto) {
  const host = membrane.hosts.get(object);
  if (Reflect.getPrototypeOf(host?.shadow ?? object) !== proto) Reflect.setPrototypeOf(object, proto);
}

/**
 * Fills an empty object from its node, or applies a change to one as `before` shows it.
 * @param {ValueContext} context
 * @param {any} object
 * @param {import('./encode.js').Node} node
 * @param {(encoded: any) => any} decode
 * @param {import('./snapshot.js').Snapshot} [before]
 */
export function write(context, object, node, decode, before) {
  const kind = before?.kind ?? node.kind ?? 'object';
  const holder = context.membrane.hosts.get(object)?.shadow ?? object;
  if (node.items || node.length !== undefined) {
    const items = before ? (before.items ?? []).slice(0, node.length) : node.items.map(decode);
    for (const index of before ? Object.keys(node.items ?? {}) : []) items[Number(index)] = decode(node.items[index]);
    writeItems(context, object, kind, items);
  }
  if (node.bytes)
    bytesOf(object).set(
      Buffer.from(node.bytes, 'base64').subarray(0, Math.max(0, object.byteLength - node.offset)),
      Math.min(node.offset, object.byteLength),
    );
  if (node.inner !== undefined && kind !== 'buffer') writeInner(object, kind, decode(node.inner));
  for (const name of node.removed ?? []) Reflect.deleteProperty(holder, context.keys.key(name));
  for (const name of Object.keys(node.props ?? {})) {
    const flags = node.flags && Object.hasOwn(node.flags, name) ? node.flags[name] : 0;
    const [key, value] = [context.keys.key(name), decode(node.props[name])];
    // Assigning is several times quicker, and the same where nothing can intercept it.
    if (!before && kind === 'object' && flags === 0 && !Accessor.is(value) && !node.prototypeOf && !(key in object))
      object[key] = value;
    else define(context, object, key, value, flags);
  }
  for (const key of (node.order ?? []).map((/** @type {string} */ name) => context.keys.key(name))) {
    const found = Reflect.getOwnPropertyDescriptor(holder, key);
    if (found && Reflect.deleteProperty(holder, key)) Reflect.defineProperty(holder, key, found);
  }
  if (node.proto !== undefined) writePrototype(context, object, decode(node.proto));
  if (node.closed && !before) (kind === 'array' ? Object.freeze : Object.preventExtensions)(holder);
}

/**
 * Puts an object back as it was. False if that cannot be done, as for one that has been frozen.
 * @type {(context: ValueContext, object: any, snapshot: import('./snapshot.js').Snapshot, now: import('./snapshot.js').Snapshot) => boolean}
 */
export function restore(context, object, snapshot, now) {
  const { kind, keys, values, flags, items, inner } = snapshot;
  const holder = context.membrane.hosts.get(object)?.shadow ?? object;
  writePrototype(context, object, snapshot.proto);
  if (items && !sameList(items, now.items)) writeItems(context, object, kind, items);
  if (kind === 'buffer' && object.byteLength === inner.length) bytesOf(object).set(inner);
  else if (inner !== undefined) writeInner(object, kind, inner);
  // From the first key that is out of place, all go and come back, which restores their order.
  let intact = 0;
  while (intact < keys.length && keys[intact] === now.keys[intact]) intact++;
  for (let i = now.keys.length - 1; i >= intact; i--) Reflect.deleteProperty(holder, now.keys[i]);
  keys.forEach((key, i) => {
    if (i >= intact || !Object.is(values[i], now.values[i]) || flags?.[i] !== now.flags?.[i])
      define(context, object, key, values[i], flags?.[i]);
  });
  return sameSnapshot(snapshot, takeSnapshot(context, object));
}
