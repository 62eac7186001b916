// What follows from a whole tape or a whole program, and so is worked out once.

/** @type {<K extends object, T>(compute: (key: K) => T) => (key: K) => T} */
export function oncePer(compute) {
  const known = new WeakMap();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}
