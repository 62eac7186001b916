import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sampler, seeded } from '../../runtime-js/value/pattern.js';

const PATTERNS = [
  /^ {0,3}(#{1,6}) (.*)$/,
  /^(`+)([^`]+)\1$/,
  /^(?:[*+-]|\d{1,9}[.)])\t?$/,
  /^(?<year>\d{4})-\d\d$/,
  /^[\u00a0\x41]\s\S\w\W\.\/$/,
  /^(a|(b|c)+?)*\b$/,
];

test('a sample matches its pattern', () => {
  const below = seeded(1);
  for (const pattern of PATTERNS) {
    const samples = Array.from({ length: 200 }, sampler(pattern.source).bind(null, below)).filter(Boolean);
    for (const sample of samples) assert.match(sample, pattern);
    assert.ok(new Set(samples).size > 5, `${pattern}`);
  }
});

test('the plainest sample takes each first option once, and passes over lookarounds', () => {
  assert.equal(
    sampler(/^(?=x)(ab|c)+\d{2,}(?!y)z?/.source)(() => 0),
    'ab77z',
  );
});

test('nested repeats stay short', () => {
  assert.ok(sampler('((((((a{40}){40}){40}){40}){40}){40})')(() => 0).length <= 400);
});

test('a source that needs flags gives some text', () => {
  for (const source of ['\\p{Letter}', '\\p{nothing}', '[\\u{1f600}-\\u{1f64f}]', '[[a-z]--[aeiou]]', '(?<a>x)\\k<a>'])
    assert.equal(typeof sampler(source)(seeded(1)), 'string');
});
