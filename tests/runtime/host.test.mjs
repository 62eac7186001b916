import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sortList } from '../../runtime-js/host/sort.js';
import { Secrets } from '../../runtime-js/record/secrets.js';

test('the shared sort gives the order of the built-in one, and is as stable', () => {
  let seed = 7;
  const next = () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8;
  for (const length of [0, 1, 2, 7, 8, 63, 64, 65, 500]) {
    const items = Array.from({ length }, (_, place) => (next() % 11 ? { rank: next() % 9, place } : undefined));
    delete items[3];
    const compare = (a, b) => a.rank - b.rank;
    assert.deepEqual(sortList(items.slice(), compare), items.slice().sort(compare));
  }
});

test('the driver hears of each token in a batch once, and of no name that only looks like one', () => {
  const secrets = new Secrets();
  const batch = JSON.stringify(['access_token', 'abc.DEF-123456789', 'DOMTokenList', 'DOMStringMap']);
  assert.deepEqual(JSON.parse(secrets.news(batch)).found, [
    { kind: 'token', name: 'access_token', value: 'abc.DEF-123456789' },
  ]);
  assert.equal(secrets.news(batch), '');
});
