// The hooks along an optional chain, which note its objects and keep its meaning.

/** @type {(realm: import('./realm.js').OfflineRealm, note: (value: unknown) => unknown) => object} */
export function chainHooks({ own }, note) {
  /** Whether a `?.` has ended the present chain. Chains that are inside it have forgotten theirs by then. */
  let isCutShort = false;
  /** @type {(value: unknown) => object} Only the member's name is still missing for the error. */
  const thrower = (value) => {
    /** @type {(target: object, key: PropertyKey) => never} */
    const fail = (target, key) => {
      throw new own.TypeError(`Cannot read properties of ${value} (reading '${String(key)}')`);
    };
    return new Proxy({}, { get: fail, deleteProperty: fail });
  };
  return {
    /** @type {(value: unknown, isReceiver?: number) => unknown} */
    ask(value, isReceiver) {
      isCutShort = !!isReceiver || value === null || value === undefined;
      return note(value);
    },
    called() {
      isCutShort = false;
      return [];
    },
    /** @type {(value: unknown, isLast?: number) => unknown} */
    need(value, isLast) {
      const mayLack = isCutShort;
      if (isLast) isCutShort = false;
      return mayLack ? value : (note(value) ?? thrower(value));
    },
  };
}
