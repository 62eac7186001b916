// What an instance shows of state that is not in its properties, such as `#private` fields or a built-in's slots.

/** @type {(object: any) => [string, unknown][]} Its entries, its `toJSON`, and each getter of its class that gives a primitive. */
export function exposedBy(object) {
  /** @type {Map<string, () => unknown>} */
  const readers = new Map();
  const isClass = (/** @type {object | null} */ proto) => proto && Object.getPrototypeOf(proto);
  if (!isClass(Object.getPrototypeOf(object))) return [];
  // With `forEach` it is a collection, which reading neither uses up nor keeps going for ever.
  if (Symbol.iterator in object && 'forEach' in object) readers.set('entries()', () => [...object]);
  if (typeof object.toJSON === 'function') readers.set('toJSON()', () => object.toJSON());
  for (let proto = Object.getPrototypeOf(object); isClass(proto); proto = Object.getPrototypeOf(proto)) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(proto))) {
      // A getter may make a new instance each time, and so lead on for ever.
      const read = () => [object[name]].find((value) => Object(value) !== value);
      if (get && !Object.hasOwn(object, name)) readers.set(name, read);
    }
  }
  return [...readers].flatMap(([name, read]) => {
    try {
      const value = read();
      return value === undefined ? [] : [/** @type {[string, unknown]} */ ([name, value])];
    } catch {
      return [];
    }
  });
}
