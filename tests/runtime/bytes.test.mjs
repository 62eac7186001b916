import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LARGE, hashBytes } from '../../runtime-js/value/bytes.js';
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
