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

test('a secret is replaced in each spelling by a stand-in of its shape', () => {
  const secrets = new Secrets({ secrets: ['Pa "ss" 1'] });
  const batch = JSON.stringify([
    'Pa "ss" 1',
    JSON.stringify('Pa "ss" 1'),
    encodeURIComponent('Pa "ss" 1'),
    'access_token',
    'abc.DEF-123456789',
  ]);
  assert.deepEqual(JSON.parse(secrets.scrub(batch)), [
    'Xx "xx" 7',
    '"Xx \\"xx\\" 7"',
    'Xx%20%22xx%22%207',
    'access_token',
    'abc.DEF-123456789',
  ]);
  const { found, replaced } = JSON.parse(secrets.news());
  assert.deepEqual(replaced, { env: 3 });
  assert.deepEqual([found.length, found[0].kind], [1, 'token']);
  assert.deepEqual(found[0].spellings[0], ['abc.DEF-123456789', 'xxx.XXX-777777777']);
  assert.equal(secrets.scrub('["DOMTokenList","DOMStringMap"]'), '["DOMTokenList","DOMStringMap"]');
  assert.equal(secrets.news(), '');
});
