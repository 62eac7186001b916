// Objects as JSON nodes, one level deep, and the change between two snapshots of one object.
//
// A value is a primitive, or a reference: ["b", n] into the boot heap, ["r", n] among a case's inputs,
// ["new", n] among what it made, ["h", id] a host object, ["l", name] a built-in.

import { isObject } from './builtins.js';
import { encodePrimitive, keyFromName, keyName } from './primitive.js';
import { Accessor, HOLE, fixedParts, patternOf, sameList, sameValue, viewParts } from './snapshot.js';

/** The prototype that a node of each kind has unless it says otherwise. */
export const USUAL_PROTOTYPE = {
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

/** @typedef {Record<string, any>} Node */
/** @typedef {import('./snapshot.js').Snapshot} Snapshot */

/** Property names as fixtures spell them, which a map may have renamed since. */
export class Keys {
  /**
   * @param {Map<string, string>} renamed
   * @param {{symbolFor: (name: string) => symbol, symbolNames?: Map<any, string>}} symbols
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

  /** @type {(name: string) => string | symbol} */
  key(name) {
    return keyFromName(this.today.get(name) ?? name, this.symbolFor);
  }
}

export class Encoder {
  /**
   * @param {import('./snapshot.js').ValueContext & {keys: Keys}} context
   * @param {(object: any) => any[]} refer The reference for one of the app's objects.
   */
  constructor(context, refer) {
    this.context = context;
    this.refer = refer;
  }

  /** @type {(value: any) => any} */
  value(value) {
    if (typeof value === 'symbol' && this.context.keys.symbolNames?.has(value))
      return ['s', this.context.keys.symbolNames.get(value)];
    if (!isObject(value)) return value === HOLE ? ['hole'] : encodePrimitive(value);
    if (Accessor.is(value)) return ['accessor', this.value(value.get), this.value(value.set)];
    const builtin = this.context.realm.names.get(value);
    return builtin ? ['l', builtin] : value === this.context.realm.global ? ['h', 0] : this.refer(value);
  }

  /** @type {(object: any, snapshot: Snapshot) => Node} */
  node(object, snapshot) {
    const { kind, proto, keys, values, flags, items, inner } = snapshot;
    const { realm } = this.context;
    /** @type {Node} */
    const node = kind === 'object' ? {} : { kind };
    if (kind === 'view') {
      const { buffer, ...rest } = viewParts(object);
      Object.assign(node, rest, { buffer: this.value(buffer) });
    } else if (kind === 'proxy' || kind === 'bound')
      node.parts = fixedParts(this.context, object, kind).map((part) => this.value(part));
    else if (kind === 'regexp') node.pattern = patternOf(object);
    else if (kind === 'compiled') node.texts = realm.compiled.get(object);
    else if (kind === 'boxed') node.primitive = this.value(object.valueOf());
    if (inner !== undefined) node.inner = kind === 'buffer' ? inner.toString('base64') : this.value(inner);
    const usual = realm.own[/** @type {any} */ (USUAL_PROTOTYPE)[kind] ?? node.type]?.prototype;
    if (proto !== usual && kind !== 'proxy' && kind !== 'opaque') node.proto = this.value(proto);
    if (items?.length) node.items = items.map((item) => this.value(item));
    for (let i = 0; i < keys.length; i++) {
      const name = this.context.keys.name(keys[i]);
      (node.props ??= Object.create(null))[name] = this.value(values[i]);
      if (flags?.[i]) (node.flags ??= Object.create(null))[name] = flags[i];
    }
    if (snapshot.closed) node.closed = true;
    return node;
  }

  /**
   * What turns `before` into `after`, or null.
   * @param {Snapshot} before
   * @param {Snapshot} after
   * @param {(a: any, b: any) => boolean} same
   * @returns {Node | null}
   */
  change(before, after, same = sameValue) {
    /** @type {Node} */
    const change = {};
    if (!same(before.proto, after.proto)) change.proto = this.value(after.proto);
    if (after.kind === 'buffer') Object.assign(change, changedBytes(before.inner, after.inner));
    else if (!Object.is(before.inner, after.inner)) change.inner = this.value(after.inner);
    if (after.items && !sameList(before.items, after.items, same))
      this.changedItems(change, before.items ?? [], after, same);
    this.changedProperties(change, before, after, same);
    if (after.closed && !before.closed) change.closed = true;
    return Object.keys(change).length > 0 ? change : null;
  }

  /** @type {(change: Node, before: any[], after: Snapshot, same: (a: any, b: any) => boolean) => void} */
  changedItems(change, before, after, same) {
    const items = /** @type {any[]} */ (after.items);
    if (items.length !== before.length) change.length = items.length;
    items.forEach((item, index) => {
      if (index >= before.length || !same(before[index], item)) (change.items ??= {})[index] = this.value(item);
    });
  }

  /** @type {(change: Node, before: Snapshot, after: Snapshot, same: (a: any, b: any) => boolean) => void} */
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
      (change.props ??= Object.create(null))[keys.name(key)] = this.value(after.values[index]);
      if (flags) (change.flags ??= Object.create(null))[keys.name(key)] = flags;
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

/** @type {(before: Buffer, after: Buffer) => Node} */
function changedBytes(before, after) {
  if (before.equals(after)) return {};
  let [start, end] = [0, after.length];
  while (start < end && before[start] === after[start]) start++;
  while (end > start && before[end - 1] === after[end - 1]) end--;
  return { offset: start, bytes: after.toString('base64', start, end) };
}
