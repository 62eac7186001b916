import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CaseBuffers } from '../../runtime-js/offline/buffers.js';
import { BufferWatch } from '../../runtime-js/record/buffers.js';
import { BLOCK, LARGE, hashBytes } from '../../runtime-js/value/bytes.js';
import { seeded } from '../../runtime-js/value/pattern.js';
import { asSpans, isBlank, spansBetween, wholeBytes, writeBytes } from '../../runtime-js/value/spans.js';

test('a large buffer comes back from its spans, and any change to it shows and can be applied', () => {
  const below = seeded(11);
  for (let round = 0; round < 20; round++) {
    const before = Buffer.alloc(LARGE + below(7));
    for (let count = below(30); count > 0; count--) before[below(before.length)] = below(256);
    assert.ok(wholeBytes(asSpans(before)).equals(before));

    const after = Buffer.from(before);
    for (const at of new Set([below(after.length), after.length - 1 - below(9)])) after[at] ^= 1 << below(8);
    assert.notEqual(hashBytes(after, {}), hashBytes(before, {}));
    assert.equal(hashBytes(after, { isBlank }), hashBytes(after, {}));
    const change = spansBetween(asSpans(before), asSpans(after));
    assert.ok(change.length < 50, change);
    writeBytes(before, 0, change);
    assert.ok(before.equals(after));
  }
});

test('two signs that flip do not cancel in a hash', () => {
  const samples = new Float32Array(LARGE).fill(0.5);
  const hash = hashBytes(samples, {});
  samples[3] = samples[9] = -0.5;
  assert.notEqual(hashBytes(samples, {}), hash);
});

test('all that the host writes is noted, as blocks fill and are blank again', () => {
  const below = seeded(3);
  const bytes = new Uint8Array(3 * BLOCK + 5);
  const places = [0, 63, BLOCK - 1, BLOCK, 2 * BLOCK + 8, 3 * BLOCK + 4];
  const scribble = () => (bytes[places[below(places.length)]] = below(2) * below(256));
  for (let round = 0; round < 100; round++) {
    scribble();
    const replayed = bytes.slice();
    const event = (text) => writeBytes(replayed, ...JSON.parse(`[${text}]`).slice(3));
    const watch = new BufferWatch({ event }, [bytes.buffer]);
    scribble();
    scribble();
    watch.note(0);
    assert.ok(Buffer.from(replayed).equals(bytes), `round ${round}`);
  }
});

test('a buffer is blank for the next case, and is not used again if a case has marked it', () => {
  const buffers = new CaseBuffers({ own: globalThis });
  const [first, second] = [buffers.take(LARGE + 1), buffers.take(LARGE + 1)];
  assert.notEqual(first, second);
  new Uint8Array(first).fill(7);
  second.owner = 'app';
  buffers.takeBack();
  assert.equal(buffers.take(LARGE + 1), first);
  assert.equal(asSpans(new Uint8Array(first)), `${LARGE + 1}:`);
  assert.notEqual(buffers.take(LARGE + 1), second);
});
