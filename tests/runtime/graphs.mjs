// Seeded random object graphs.

/** Compiled inside the realm under test. */
export function generator(seed) {
  const below = (n) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0), (seed >>> 8) % n);
  const pick = (list) => list[below(list.length)];
  const made = [];
  const keep = (object) => (made.push(object), object);
  const primitives = [
    0,
    -0,
    NaN,
    Infinity,
    -Infinity,
    0.1,
    2n ** 70n,
    '',
    'u',
    '\ud800',
    null,
    undefined,
    true,
    Symbol.iterator,
    Symbol.for('k'),
  ];
  const keys = ['a', 'b', '2', '10', '__proto__', '@@a', 'constructor', 'kind', Symbol.for('k')];
  const put = (object, depth) =>
    Reflect.defineProperty(object, pick(keys), {
      value: value(depth),
      writable: true,
      enumerable: below(5) > 0,
      configurable: true,
    });
  const change = (object, depth) => {
    if (object instanceof Map)
      return below(3) ? object.set(value(depth), value(depth)) : object.delete([...object.keys()][0]);
    if (object instanceof Set) return below(3) ? object.add(value(depth)) : object.clear();
    if (object instanceof Date) return object.setTime(pick([NaN, 0, 1e12]));
    if (object instanceof ArrayBuffer) return void (new Uint8Array(object)[below(16)] = below(256));
    if (Array.isArray(object)) return below(3) ? (object[below(6)] = value(depth)) : (object.length = below(4));
    return below(3) ? put(object, depth) : delete object[pick(keys)];
  };
  const value = (depth) => {
    if (depth === 0 || below(4) === 0) return made.length > 0 && below(3) === 0 ? pick(made) : pick(primitives);
    if (below(8) === 0)
      return pick([() => new Float32Array(keep(new ArrayBuffer(16)), 4, 2), () => /a+/gi, () => Object(1n)])();
    const object = keep(
      pick([
        () => ({}),
        () => Object.create(null),
        () => [],
        () => new Map(),
        () => new Set(),
        () => new Date(5),
        () => new ArrayBuffer(16),
      ])(),
    );
    for (let n = below(5); n > 0; n--) change(object, depth - 1);
    return object;
  };
  return {
    root: keep({ first: value(4), second: value(4) }),
    made,
    change: (object) => [0, 1, 2].forEach(() => change(object, 0)),
  };
}
