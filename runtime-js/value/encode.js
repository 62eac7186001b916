// Objects as JSON nodes, one level deep, and the change between two snapshots of one object.
//
// A value is a primitive, or a reference: ["b", n] into the boot heap, ["r", n] among a case's inputs,
// ["new", n] among what it made, ["h", id] a host object, ["l", name] a built-in.

import { isObject } from './builtins.js';
import { classNamed } from './language.js';
import { encodePrimitive, keyFromName, keyName } from './primitive.js';
import { Accessor, HOLE, fixedParts, patternOf, sameList, sameValue, viewParts } from './snapshot.js';
import { asSpans, sizeOf, spansBetween, wholeBytes } from './spans.js';

/** @type {Partial<Record<Format.Kind, string>>} The prototype that a node of each kind has unless it says otherwise. */
const USUAL_PROTOTYPE = {
  object: 'Object',
  arguments: 'Object',
  array: 'Array',
  map: 'Map',
  set: 'Set',
  weakmap: 'WeakMap',
  weakset: 'WeakSet',
  date: 'Date',
  regexp: 'RegExp',
  promise: 'Promise',
  buffer: 'ArrayBuffer',
  function: 'Function',
  bound: 'Function',
  compiled: 'Function',
  error: 'Error',
};

/** @typedef {import('./snapshot.js').Snapshot} Snapshot */
/** @typedef {import('./snapshot.js').SnapshotContext & {keys: Keys}} EncodingContext */
/** @typedef {Extract<Format.Value, ['b' | 'r' | 'new' | 'h', number] | ['l', string]>} Reference */

/** @type {(ref: Reference) => string} As the key of a change: `b12`, `lMath`. */
export const joinReference = (ref) => `${ref[0]}${ref[1]}`;

/** @type {(name: string) => Reference} */
export const splitReference = (name) =>
  name[0] === 'l' ? ['l', name.slice(1)] : [/** @type {'b' | 'r' | 'h'} */ (name[0]), Number(name.slice(1))];

/** @type {(value: Format.Value | undefined) => Exclude<Format.Value, Format.Plain>[0] | undefined} */
export const tagOf = (value) => (typeof value === 'object' ? value?.[0] : undefined);

/** @type {(value: Format.Value | undefined, table: 'b' | 'r' | 'new' | 'h') => number} Where it points in this table, or -1. */
export const indexIn = (value, table) => (Array.isArray(value) && value[0] === table ? Number(value[1]) : -1);

/** @type {<T>(record: Record<string, T> | undefined, key: string) => T | undefined} Stored keys are the app's, and may be `constructor`. */
export const entryOf = (record, key) => (record && Object.hasOwn(record, key) ? record[key] : undefined);

/** Property names as fixtures spell them, which a map may have renamed since. */
export class Keys {
  /**
   * @param {Map<string, string>} renamed
   * @param {{symbolFor: (name: string) => symbol, symbolNames?: Map<unknown, string>}} symbols
   */
  constructor(renamed, { symbolFor, symbolNames }) {
    this.symbolNames = symbolNames;
    this.today = renamed;
    this.recorded = new Map([...renamed].map(([from, to]) => [to, from]));
    this.symbolFor = symbolFor;
  }

  /** @type {(key: PropertyKey) => string} */
  name(key) {
    const numbered = typeof key === 'symbol' ? this.symbolNames?.get(key) : undefined;
    const name = numbered === undefined ? keyName(key) : `@@${numbered}`;
    return this.recorded.get(name) ?? name;
  }

  /** @type {(key: PropertyKey, all: readonly PropertyKey[]) => string} Code that a rename has missed makes a second property, which must not pass for the first. */
  nameAmong(key, all) {
    const isOld = typeof key === 'string' && this.today.has(key) && !this.recorded.has(key);
    return isOld && all.includes(this.key(key)) ? `${key} (its old name)` : this.name(key);
  }

  /** @type {(name: string) => string | symbol} */
  key(name) {
    return keyFromName(this.today.get(name) ?? name, this.symbolFor);
  }
}

export class Encoder {
  /**
   * @param {EncodingContext} context
   * @param {(object: object) => Format.Value} refer The reference for one of the app's objects.
   */
  constructor(context, refer) {
    this.context = context;
    this.refer = refer;
  }

  /** @type {(value: unknown) => Format.Value} */
  value(value) {
    if (!isObject(value)) {
      if (typeof value !== 'symbol') return encodePrimitive(value);
      const name = this.context.keys.symbolNames?.get(value);
      return name !== undefined ? ['s', name] : value === HOLE ? ['hole'] : encodePrimitive(value);
    }
    if (Accessor.is(value)) return ['accessor', this.value(value.get), this.value(value.set)];
    const builtin = this.context.realm.names.get(value);
    return builtin ? ['l', builtin] : value === this.context.realm.global ? ['h', 0] : this.refer(value);
  }

  /** @type {(object: object, snapshot: Snapshot) => Format.Node} */
  node(object, snapshot) {
    const { kind, proto, keys, values, flags, items, inner } = snapshot;
    const { realm } = this.context;
    /** @type {Format.Node} */
    const node = kind === 'object' ? {} : { kind };
    if (kind === 'view') {
      const { buffer, ...rest } = viewParts(object);
      Object.assign(node, rest, { buffer: this.value(buffer) });
    } else if (kind === 'proxy' || kind === 'bound' || realm.madeBy.has(object))
      node.parts = fixedParts(this.context, object, kind).map((part) => this.value(part));
    else if (kind === 'regexp') node.pattern = patternOf(object);
    else if (kind === 'boxed') node.primitive = this.value(object.valueOf());
    if (kind === 'compiled') node.texts = realm.compiled.get(object);
    if (inner !== undefined) node.inner = typeof inner === 'object' ? inner.toString('base64') : this.value(inner);
    const usual = classNamed(realm, USUAL_PROTOTYPE[kind] ?? node.type ?? '')?.prototype;
    if (proto !== usual && kind !== 'proxy' && kind !== 'opaque') node.proto = this.value(proto);
    if (items?.length) node.items = items.map((item) => this.value(item));
    for (let i = 0; i < keys.length; i++) {
      const name = this.context.keys.nameAmong(keys[i], keys);
      (node.props ??= Object.create(null))[name] = this.value(values[i]);
      if (flags?.[i]) (node.flags ??= Object.create(null))[name] = flags[i];
    }
    if (snapshot.closed) node.closed = true;
    if (snapshot.itemFlags) node.itemFlags = snapshot.itemFlags;
    return node;
  }

  /**
   * What turns `before` into `after`, or null.
   * @param {Snapshot} before
   * @param {Snapshot} after
   * @param {(a: unknown, b: unknown) => boolean} same
   * @returns {Format.Change | null}
   */
  change(before, after, same = sameValue) {
    /** @type {Format.Change} */
    const change = {};
    if (!same(before.proto, after.proto)) change.proto = this.value(after.proto);
    if (!Object.is(before.inner, after.inner)) this.changedInner(change, before, after);
    if (after.items && !sameList(before.items, after.items, same))
      this.changedItems(change, before.items ?? [], after, same);
    this.changedProperties(change, before, after, same);
    if (after.closed && !before.closed) change.closed = true;
    if (after.itemFlags !== before.itemFlags) change.itemFlags = after.itemFlags;
    return Object.keys(change).length > 0 ? change : null;
  }

  /** @type {(change: Format.Change, before: Snapshot, after: Snapshot) => void} */
  changedInner(change, before, after) {
    if (after.kind !== 'buffer') return void (change.inner = this.value(after.inner));
    const [earlier, later] = [before, after].map(({ inner }) => /** @type {Buffer | string} */ (inner));
    if (typeof later === 'string')
      Object.assign(change, {
        offset: 0,
        bytes: spansBetween(typeof earlier === 'string' ? earlier : asSpans(earlier), later),
      });
    else Object.assign(change, changedBytes(wholeBytes(earlier), later));
    const [was, is] = [earlier, later].map((bytes) => (typeof bytes === 'string' ? sizeOf(bytes) : bytes.length));
    if (was !== is && this.context.version > 1) change.length = is;
  }

  /** @type {(change: Format.Change, before: unknown[], after: Snapshot, same: (a: unknown, b: unknown) => boolean) => void} */
  changedItems(change, before, after, same) {
    const items = /** @type {unknown[]} */ (after.items);
    if (items.length !== before.length) change.length = items.length;
    items.forEach((item, index) => {
      if (index >= before.length || !same(before[index], item)) (change.items ??= {})[index] = this.value(item);
    });
  }

  /** @type {(change: Format.Change, before: Snapshot, after: Snapshot, same: (a: unknown, b: unknown) => boolean) => void} */
  changedProperties(change, before, after, same) {
    const { keys } = this.context;
    const places = sameList(before.keys, after.keys) ? null : new Map(before.keys.map((key, index) => [key, index]));
    after.keys.forEach((key, index) => {
      const earlier = places ? places.get(key) : index;
      const flags = after.flags?.[index] ?? 0;
      if (
        earlier !== undefined &&
        same(before.values[earlier], after.values[index]) &&
        flags === (before.flags?.[earlier] ?? 0)
      )
        return;
      const name = keys.nameAmong(key, after.keys);
      (change.props ??= Object.create(null))[name] = this.value(after.values[index]);
      if (flags) (change.flags ??= Object.create(null))[name] = flags;
    });
    if (!places) return;
    const kept = new Set(after.keys);
    const removed = before.keys.filter((key) => !kept.has(key));
    if (removed.length > 0) change.removed = removed.map((key) => keys.name(key));
    // Keys that were deleted and set again have moved. An index or a symbol has its place by its kind.
    const named = (/** @type {readonly PropertyKey[]} */ list) =>
      list.filter((key) => typeof key === 'string' && !/^(0|[1-9]\d*)$/.test(key));
    const natural = named([
      ...before.keys.filter((key) => kept.has(key)),
      ...after.keys.filter((key) => !places.has(key)),
    ]);
    if (!sameList(natural, named(after.keys))) change.order = named(after.keys).map((key) => keys.name(key));
  }
}

/** @type {(before: Buffer, after: Buffer) => Format.Change} */
function changedBytes(before, after) {
  if (before.equals(after)) return {};
  let [start, end] = [0, after.length];
  while (start < end && before[start] === after[start]) start++;
  while (end > start && before[end - 1] === after[end - 1]) end--;
  return { offset: start, bytes: after.toString('base64', start, end) };
}
