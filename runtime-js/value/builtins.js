// Built-ins saved before the app runs. Code that shares a realm with the app uses only these, index
// loops and string concatenation, because the app may patch or freeze the rest.

export const { apply, construct, defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;
export const { getPrototypeOf, ownKeys, preventExtensions, setPrototypeOf } = Reflect;
export const { get: getProperty, set: setProperty, has: hasProperty } = Reflect;
export const { hasOwn, is: isSame, create: createObject } = Object;
export const { isArray } = Array;
export const { isView } = ArrayBuffer;
export const { stringify } = JSON;
export const { keyFor } = Symbol;
export const { imul } = Math;
export const NativeProxy = Proxy;
export const NativeBytes = Uint8Array;

/** @type {<A extends unknown[], R>(method: (...args: A) => R) => (self: unknown, ...args: A) => R} */
export const uncurry =
  (method) =>
  (self, ...args) =>
    apply(method, self, args);

/** @type {(holder: object, key: PropertyKey) => (self: unknown) => any} */
export const getterOf = (holder, key) =>
  uncurry(/** @type {() => unknown} */ (getOwnPropertyDescriptor(holder, key)?.get));

export const sliceText = uncurry(String.prototype.slice);
export const indexOfText = uncurry(String.prototype.indexOf);
export const startsWith = uncurry(String.prototype.startsWith);
export const search = uncurry(RegExp.prototype.exec);
export const functionText = uncurry(Function.prototype.toString);
export const objectTag = uncurry(Object.prototype.toString);
export const inherits = uncurry(Object.prototype.isPrototypeOf);
export const timeOf = uncurry(Date.prototype.getTime);
export const descriptionOf = getterOf(Symbol.prototype, 'description');

const typedPrototype = /** @type {object} */ (getPrototypeOf(Uint8Array.prototype));
/** @type {(value: unknown) => string | undefined} The class of a typed array. */
export const typedName = getterOf(typedPrototype, Symbol.toStringTag);
const [typedBuffer, typedOffset, typedSize] = ['buffer', 'byteOffset', 'byteLength'].map((key) =>
  getterOf(typedPrototype, key),
);

/**
 * A subclass with its own copy of every method.
 * @template {Function} T
 * @param {T} Base
 * @returns {T}
 */
function sealed(Base) {
  const Safe = class extends /** @type {ObjectConstructor} */ (/** @type {unknown} */ (Base)) {
    // The default constructor spreads its arguments, by an iterator that the app may have replaced.
    constructor(/** @type {unknown} */ items) {
      super(items);
    }
  };
  for (const key of ownKeys(Base.prototype)) {
    defineProperty(
      Safe.prototype,
      key,
      /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(Base.prototype, key)),
    );
  }
  return /** @type {T} */ (/** @type {unknown} */ (Safe));
}

export const SafeMap = sealed(Map);
export const SafeSet = sealed(Set);
export const SafeWeakMap = sealed(WeakMap);

/** @type {(value: unknown) => value is object} */
export const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';

/**
 * The engine makes a trap's arguments in the caller's realm, where the app may have replaced the methods of arrays.
 * @type {(list: ArrayLike<unknown>) => unknown[]}
 */
export function ownList(list) {
  const copy = [];
  for (let i = 0; i < list.length; i++) copy[i] = list[i];
  return copy;
}

/** @type {(text: string) => Set<PropertyKey>} */
export const words = (text) => new SafeSet(text.trim().split(/\s+/));

/** @type {(value: unknown) => PropertyDescriptor} */
export const plainProperty = (value) =>
  /** @type {PropertyDescriptor} */ ({ __proto__: null, value, writable: true, enumerable: true, configurable: true });

/** @type {(object: object, key: PropertyKey) => PropertyDescriptor} For a key that the object is known to have. */
export const propertyOf = (object, key) => /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(object, key));

/** @type {(object: object, key: PropertyKey) => unknown} The value of an own property. No getter runs. */
export const ownValue = (object, key) => getOwnPropertyDescriptor(object, key)?.value;

/**
 * The bytes of a buffer or a view, shared with it. A detached one has none.
 * @param {unknown} source
 * @returns {Uint8Array}
 */
export function bytesOf(source) {
  try {
    if (!isView(source)) return new NativeBytes(/** @type {ArrayBuffer} */ (source));
    if (typedName(source) === undefined) return new NativeBytes(source.buffer, source.byteOffset, source.byteLength);
    return new NativeBytes(typedBuffer(source), typedOffset(source), typedSize(source));
  } catch {
    return new NativeBytes(0);
  }
}
