// Random object graphs go through the codec and come back alike; a change to one can be replayed and undone.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Script } from 'node:vm';
import { inspect } from 'node:util';
import { CaseBuffers } from '../../runtime-js/offline/buffers.js';
import { createRealm } from '../../runtime-js/offline/realm.js';
import { Decoder } from '../../runtime-js/replay/decode.js';
import { Encoder, Keys } from '../../runtime-js/value/encode.js';
import { nameBuiltins } from '../../runtime-js/value/language.js';
import { takeSnapshot } from '../../runtime-js/value/snapshot.js';
import { applyChange, restore } from '../../runtime-js/value/write.js';
import { generator } from './graphs.mjs';

function setUp(seed) {
  const realm = createRealm();
  nameBuiltins(realm);
  const context = { realm, version: 2, membrane: { hosts: new WeakMap() }, keys: new Keys(new Map(), realm) };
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
  const state = new Decoder(
    { stubs: new WeakSet(), session: { context, port, buffers: new CaseBuffers(realm) } },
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
    applyChange(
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
