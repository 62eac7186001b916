// For carving, an async function or a generator moves into a plain one. The app must not be able to tell.

/** @type {(hooks: Record<string, Function>, session: import('./session.js').Session) => object} The hooks that get each new function, and now also give it the prototype of its kind. */
export function wrapperHooks({ f, o, k }, { program, realm }) {
  /** @type {(value: unknown) => void} */
  const restore = (value) => {
    if (typeof value !== 'function') return;
    const fn = program.functionOf(value);
    const kind = fn && fn.file.entry.tables.kinds[fn.number];
    if (kind) Reflect.setPrototypeOf(value, Reflect.getPrototypeOf(Reflect.get(realm.natives.samples, kind)));
  };
  /** @type {(holder: object) => void} */
  const restoreMembers = (holder) =>
    Reflect.ownKeys(holder).forEach((key) => restore(Reflect.getOwnPropertyDescriptor(holder, key)?.value));
  return {
    /** @type {(fn: Function, scope: unknown) => Function} */
    f(fn, scope) {
      restore(fn);
      return f(fn, scope);
    },
    /** @type {(literal: object, scope: unknown) => object} */
    o(literal, scope) {
      restoreMembers(literal);
      return o(literal, scope);
    },
    /** @type {(Class: Function, scope: unknown) => void} */
    k(Class, scope) {
      [Class, Class.prototype].forEach(restoreMembers);
      k(Class, scope);
    },
    /** @type {(get: (key: PropertyKey) => unknown, set: (key: PropertyKey, value: unknown) => void) => object} What `super` is to a generator that has moved. */
    above: (get, set) => new Proxy({}, { get: (_, key) => get(key), set: (_, key, value) => (set(key, value), true) }),
  };
}
