// Values that leave the app, as JSON text. The page and Node write the same text for the same value,
// so comparing effects is comparing strings. No getter and no Proxy trap of the app's runs.
//
//   ["h", 7] a host object    ["a", …] an array       ["o", key, value, …] a plain object
//   ["f"] a function          ["x"] an instance       ["b", type, length, …] bytes, or their hash
//   ["d", time]  ["re", text]  ["e", name, message]  ["m", key, value, …]  ["set", …]  ["…"] left out

import {
  SafeMap,
  SafeSet,
  bytesOf,
  createObject,
  defineProperty,
  getOwnPropertyDescriptor,
  getPrototypeOf,
} from './builtins.js';
import {
  isArray,
  isObject,
  isView,
  ownKeys,
  ownValue,
  propertyOf,
  plainProperty,
  sliceText,
  stringify,
  timeOf,
  typedName,
  uncurry,
} from './builtins.js';
import { hashBytes } from './bytes.js';
import { primitiveText } from './primitive.js';

/** Where a host object keeps the buffer that it shares with the app, such as an ImageData's pixels, or a list of them. */
export const LENT = Symbol('lent');
const LISTED_NUMBERS = 16;
const eachEntry = uncurry(Map.prototype.forEach);
const eachMember = uncurry(Set.prototype.forEach);
const patternText = uncurry(RegExp.prototype.toString);

/** @type {(host: {shadow: object}) => object[]} */
export function lentBy({ shadow }) {
  const lent = ownValue(shadow, LENT);
  return isArray(lent) ? lent : isObject(lent) ? [lent] : [];
}

/** @type {(name: unknown) => boolean} Whether engines make errors of this class. Each words them in its own way. */
export const isEngineClass = (name) =>
  name === 'TypeError' || name === 'ReferenceError' || name === 'SyntaxError' || name === 'RangeError';

/** @type {(object: object, key: string) => unknown} An inherited data property, if it is a primitive. */
export function dataOf(object, key) {
  for (let holder = /** @type {object | null} */ (object); holder; holder = getPrototypeOf(holder)) {
    const found = getOwnPropertyDescriptor(holder, key);
    if (found) return isObject(found.value) ? undefined : found.value;
  }
  return undefined;
}

/**
 * @typedef {object} Crossing What the two sides of the membrane do differently.
 * @property {import('./language.js').Realm} realm
 * @property {(value: unknown) => {id: number, real?: unknown, original?: object, shadow: object} | undefined} hostOf
 * @property {boolean} [isVersion1] The text must be as a recorder of that version wrote it.
 * @property {(block: Uint8Array) => boolean} [isBlank]
 * @property {(object: object) => void} [touch] Called for each object that is looked into.
 * @property {(value: object, kind: Opaque, slot: number) => unknown} [stand] What the real host gets instead.
 */

/** @typedef {{instances: boolean, budget: number, depth: number, characters: number, byReference?: boolean}} Limits `instances` looks inside class instances, as a structured clone does. `byReference` looks into no object. */
/** @typedef {'function' | 'instance' | 'shared'} Opaque */

/** Writes the values of one exchange. */
export class Outgoing {
  text = '';
  /** @type {object[]} The app's objects and functions that crossed, in order. The tape names them by place. */
  slots = [];
  /** @type {unknown[]} What the host got for each. */
  reals = [];
  /** @type {Map<unknown, number> | null} */
  seen = null;
  /** @type {object[]} The buffers and views among them. */
  buffers = [];
  /** @type {number[]} The slots of the functions and instances, which the text says nothing about. */
  opaqueSlots = [];
  /** @type {number[]} */
  errorSlots = [];
  /** Whether a limit has left something out. */
  isCut = false;

  /**
   * @param {Crossing} crossing
   * @param {Limits} limits
   */
  constructor(crossing, limits) {
    this.crossing = crossing;
    this.limits = limits;
    this.budget = limits.budget;
  }

  /** @type {(values: ArrayLike<unknown>) => unknown[]} Writes a list, and returns what the host gets for it. */
  list(values) {
    const reals = [];
    this.text += '[';
    for (let i = 0; i < values.length; i++) {
      if (i > 0) this.text += ',';
      reals[i] = this.value(values[i], 0);
    }
    this.text += ']';
    return reals;
  }

  /** @type {(value: unknown, depth: number) => unknown} */
  value(value, depth) {
    if (!isObject(value)) {
      const long = typeof value === 'string' && value.length > this.limits.characters;
      this.text += long ? `["…",${value.length}]` : primitiveText(value);
      return value;
    }
    const host = this.crossing.hostOf(value);
    if (host) {
      this.crossing.touch?.(value);
      this.text += `["h",${host.id}`;
      const lent = lentBy(host);
      for (let i = 0; i < lent.length; i++) {
        this.crossing.touch?.(lent[i]);
        this.text += `,${hashBytes(lent[i], this.crossing)}`;
      }
      this.text += ']';
      // The browser could not clone a stand-in.
      return this.limits.byReference ? host.real : (host.original ?? host.real);
    }
    const earlier = this.seen?.get(value);
    if (earlier !== undefined) {
      this.text += `["again",${earlier}]`;
      return this.reals[earlier];
    }
    const slot = this.slots.length;
    this.slots[slot] = this.reals[slot] = value;
    if (this.limits.byReference && !this.isBytes(value)) return (this.reals[slot] = this.opaque(value, 'shared', slot));
    if (typeof value === 'function') return (this.reals[slot] = this.opaque(value, 'function', slot));
    if (this.isSpent() || depth >= this.limits.depth) {
      this.isCut = true;
      this.text += '["…"]';
      return value;
    }
    return (this.reals[slot] = this.object(value, slot, depth + 1));
  }

  /** Takes one from the budget. */
  isSpent() {
    if (this.budget-- > 0) return false;
    this.isCut = true;
    return true;
  }

  /** @type {(value: object, kind: Opaque, slot: number) => unknown} */
  opaque(value, kind, slot) {
    this.opaqueSlots[this.opaqueSlots.length] = slot;
    this.text += typeof value === 'function' ? '["f"]' : '["x"]';
    return this.crossing.stand ? this.crossing.stand(value, kind, slot) : value;
  }

  /** @type {(value: object, slot: number, depth: number) => unknown} */
  object(value, slot, depth) {
    const { own, proxies } = this.crossing.realm;
    if (proxies.has(value)) return this.opaque(value, 'instance', slot);
    this.crossing.touch?.(value);
    const prototype = getPrototypeOf(value);
    if (isArray(value)) return this.array(value, slot, depth);
    if (prototype === own.Object.prototype || prototype === null) return this.properties(value, slot, depth);
    if (this.isBytes(value)) this.bytes(value);
    else if (prototype === own.Date.prototype) this.text += `["d",${primitiveText(timeOf(value))}]`;
    else if (prototype === own.RegExp.prototype) this.text += `["re",${stringify(patternText(value))}]`;
    else if (prototype === own.Promise.prototype) this.text += '["p"]';
    else if (prototype === own.Map.prototype || prototype === own.Set.prototype)
      return this.collection(value, slot, depth);
    else if (this.isError(prototype)) this.error(value, slot);
    else return this.limits.instances ? this.properties(value, slot, depth) : this.opaque(value, 'instance', slot);
    return value;
  }

  /** @type {(value: object) => boolean} */
  isBytes(value) {
    const { own, proxies } = this.crossing.realm;
    return isView(value) || (!proxies.has(value) && getPrototypeOf(value) === own.ArrayBuffer.prototype);
  }

  /** @type {(prototype: object | null) => boolean} Stops at a Proxy, which would see the walk. */
  isError(prototype) {
    const { own, proxies } = this.crossing.realm;
    while (prototype && prototype !== own.Error.prototype && !proxies.has(prototype))
      prototype = getPrototypeOf(prototype);
    return prototype === own.Error.prototype;
  }

  /** @type {(value: object, slot: number) => void} */
  error(value, slot) {
    const name = dataOf(value, 'name');
    this.errorSlots[this.errorSlots.length] = slot;
    this.text += `["e",${primitiveText(name)},${isEngineClass(name) ? 'null' : primitiveText(dataOf(value, 'message'))}]`;
  }

  /** @type {(buffer: object) => void} */
  bytes(buffer) {
    this.buffers[this.buffers.length] = buffer;
    const value = /** @type {ArrayLike<number>} */ (buffer);
    const type = typedName(value);
    const size = bytesOf(value).length;
    this.text += `["b",${stringify(type ?? 'bytes')},${size}`;
    if (type && value.length <= LISTED_NUMBERS)
      for (let i = 0; i < value.length; i++) this.text += `,${primitiveText(value[i])}`;
    else if (size <= this.limits.characters) this.text += `,["hash",${hashBytes(value, this.crossing)}]`;
    this.text += ']';
  }

  /** @type {(value: object, slot: number, depth: number) => unknown} */
  collection(value, slot, depth) {
    const isMap = getPrototypeOf(value) === this.crossing.realm.own.Map.prototype;
    (this.seen ??= new SafeMap()).set(value, slot);
    const map = new SafeMap();
    const set = new SafeSet();
    let changed = false;
    this.text += isMap ? '["m"' : '["set"';
    /** @type {(item: unknown) => unknown} */
    const write = (item) => {
      this.text += ',';
      const real = this.value(item, depth);
      changed ||= isObject(item) && real !== item;
      return real;
    };
    (isMap ? eachEntry : eachMember)(value, (/** @type {unknown} */ item, /** @type {unknown} */ key) => {
      if (this.isSpent()) return;
      if (isMap) map.set(write(key), write(item));
      else set.add(write(item));
    });
    this.text += ']';
    return changed && this.budget > 0 ? (isMap ? map : set) : value;
  }

  /** @type {(value: unknown[], slot: number, depth: number) => unknown} */
  array(value, slot, depth) {
    (this.seen ??= new SafeMap()).set(value, slot);
    const copy = [];
    let changed = false;
    this.text += '["a"';
    for (let i = 0; i < value.length; i++) {
      this.text += ',';
      if (this.isSpent()) {
        this.text += `["…",${value.length}]]`;
        return value;
      }
      const item = ownValue(value, i);
      copy[i] = this.value(item, depth);
      changed ||= isObject(item) && copy[i] !== item;
    }
    this.text += ']';
    return changed ? copy : value;
  }

  /** @type {(value: object, slot: number, depth: number) => unknown} */
  properties(value, slot, depth) {
    const keys = ownKeys(value);
    // The host must run a getter or a method itself, when it would have, and on the object itself.
    for (let i = 0; i < keys.length && !this.limits.instances; i++) {
      const isCalled = keys[i] === 'handleEvent' || keys[i] === 'toString' || typeof keys[i] === 'symbol';
      const found = propertyOf(value, keys[i]);
      if (found.get || (isCalled && typeof found.value === 'function')) return this.opaque(value, 'instance', slot);
    }
    (this.seen ??= new SafeMap()).set(value, slot);
    const copy = createObject(this.crossing.realm.own.Object.prototype);
    let changed = false;
    this.text += '["o"';
    for (let i = 0; i < keys.length && !this.isSpent(); i++) {
      const found = propertyOf(value, keys[i]);
      if (typeof keys[i] === 'symbol' || !found.enumerable) continue;
      this.text += `,${stringify(sliceText(keys[i], 0, this.limits.characters))},`;
      const real = this.value(found.value, depth);
      changed ||= isObject(real) && real !== found.value;
      defineProperty(copy, keys[i], plainProperty(real));
    }
    this.text += ']';
    return changed && this.budget > 0 ? copy : value;
  }
}
