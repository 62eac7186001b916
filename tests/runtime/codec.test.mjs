// Random object graphs go through the codec and come back alike; a change to one can be replayed and undone.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Script } from 'node:vm';
import { inspect } from 'node:util';
import { createRealm } from '../../runtime-js/offline/realm.js';
import { CaseState } from '../../runtime-js/replay/case-state.js';
import { Encoder, Keys } from '../../runtime-js/value/encode.js';
import { nameBuiltins } from '../../runtime-js/value/language.js';
import { takeSnapshot } from '../../runtime-js/value/snapshot.js';
import { restore, write } from '../../runtime-js/value/write.js';

/** Compiled inside the realm under test. */
function generator(seed) {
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

function setUp(seed) {
  const realm = createRealm();
  nameBuiltins(realm);
  const context = { realm, membrane: { hosts: new WeakMap() }, keys: new Keys(new Map(), realm) };
  const objects = [];
  const encoder = new Encoder(context, (object) => [
    'r',
    objects.includes(object) ? objects.indexOf(object) : objects.push(object) - 1,
  ]);
  const graph = realm.run(new Script(`(${generator})(${seed})`));
  const root = encoder.value(graph.root);
  const nodes = [];
  for (const object of objects) nodes.push(encoder.node(object, takeSnapshot(context, object)));
  const port = { values: { decode: ([, name]) => realm.builtins.get(name) } };
  const state = new CaseState(
    { context, stubs: new WeakSet(), session: { monitor: { serial: 0 }, port } },
    JSON.parse(JSON.stringify({ nodes })),
  );
  const copy = state.decode(root);
  state.finishWork();
  return { context, encoder, graph, state, copy, objects };
}

// Node's own printer is the judge: it shows holes, `-0`, key order, hidden keys and cycles.
const show = (value) => inspect(value, { depth: 12, showHidden: true });

test('a graph comes back as it was', () => {
  for (let seed = 1; seed <= 150; seed++) {
    const { graph, copy } = setUp(seed);
    assert.notEqual(copy, graph.root);
    assert.equal(show(copy), show(graph.root), `seed ${seed}`);
  }
});

test('a change can be applied to a copy, and taken back', () => {
  for (let seed = 1; seed <= 150; seed++) {
    const { context, encoder, graph, state, copy, objects } = setUp(seed);
    graph.made.length = 0;
    const original = show(graph.root);
    const object = objects[seed % objects.length];
    const before = takeSnapshot(context, object);
    if (['view', 'regexp', 'boxed'].includes(before.kind)) continue;
    graph.change(object);
    const after = takeSnapshot(context, object);
    const twin = state.decode(encoder.value(object));
    write(
      context,
      twin,
      JSON.parse(JSON.stringify(encoder.change(before, after) ?? {})),
      state.decode,
      takeSnapshot(context, twin),
    );
    assert.equal(show(copy), show(graph.root), `seed ${seed}`);
    assert.ok(restore(context, object, before, after), `seed ${seed}`);
    assert.equal(show(graph.root), original, `seed ${seed}`);
  }
});
