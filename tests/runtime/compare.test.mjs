// The one comparison: what is alike passes, and any one change does not, whatever it is made to.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { Script } from 'node:vm';
import { encodeOutcome } from '../../runtime-js/compare/encode-outcome.js';
import { allowsEffect } from '../../runtime-js/compare/exchanges.js';
import { Findings } from '../../runtime-js/compare/findings.js';
import { compareOutcomes } from '../../runtime-js/compare/outcomes.js';
import { Printer } from '../../runtime-js/compare/print.js';
import { Tolerance } from '../../runtime-js/compare/tolerance.js';
import { createRealm } from '../../runtime-js/offline/realm.js';
import { CaseComparison } from '../../runtime-js/replay/case-comparison.js';
import { Encoder, Keys } from '../../runtime-js/value/encode.js';
import { nameBuiltins } from '../../runtime-js/value/language.js';
import { seeded } from '../../runtime-js/value/pattern.js';
import { takeSnapshot } from '../../runtime-js/value/snapshot.js';
import { generator } from './graphs.mjs';

const realm = createRealm();
nameBuiltins(realm);
const context = { realm, version: 2, membrane: { hosts: new WeakMap() }, keys: new Keys(new Map(), realm) };
const makeGraph = realm.run(new Script(`(${generator})`));
const stored = (value) => JSON.parse(JSON.stringify(value));

/** `refer` gives the reference of an object that is not new. */
function encode(fill, refer = () => undefined) {
  const objects = [];
  const encoder = new Encoder(
    context,
    (object) => refer(object) ?? ['new', objects.includes(object) ? objects.indexOf(object) : objects.push(object) - 1],
  );
  const fields = fill(encoder);
  const nodes = [];
  for (const object of objects) nodes.push(encoder.node(object, takeSnapshot(context, object)));
  return stored({ ...fields, nodes });
}

function compareCase(expected, actual) {
  const tape = { hosts: [], steps: [{ do: '"call",0,"on",[["f"]]' }] };
  const booted = {
    tape,
    tolerance: new Tolerance(),
    program: {
      variableById: new Map([['total', {}]]),
      functionById: new Map([
        ['save', {}],
        ['remove', {}],
      ]),
    },
    functionFor: () => ({}),
    printer: (given, expect) => new Printer({ new: expect.nodes, tape }),
  };
  const findings = new Findings();
  new CaseComparison(findings, booted, {}, expected, actual).run();
  return findings;
}

// Node's own printer is the judge: it shows holes, `-0`, key order, hidden keys and cycles.
const show = (value) => inspect(value, { depth: 12, showHidden: true, maxArrayLength: null });

test('an outcome passes as itself, and never after a change that shows', () => {
  let changed = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const { root, made, change } = makeGraph(seed);
    const outcome = () => encode((encoder) => ({ returned: encoder.value(root) }));
    const [before, text] = [outcome(), show(root)];
    assert.ok(compareOutcomes(before, outcome(), new Tolerance()).passed, `seed ${seed}`);
    change(made[seed % made.length]);
    if (show(root) === text) continue;
    changed++;
    assert.equal(compareOutcomes(before, outcome(), new Tolerance()).verdict, 'failed', `seed ${seed}`);
    assert.equal(compareOutcomes(outcome(), before, new Tolerance()).verdict, 'failed', `seed ${seed}`);
  }
  assert.ok(changed > 150, `only ${changed} changes showed`);
});

test('a state change never passes as one that went further', () => {
  let changed = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const { made, change } = makeGraph(seed);
    const object = made[seed % made.length];
    const before = takeSnapshot(context, object);
    const known = [...made];
    const refer = (other) => (known.includes(other) ? ['r', known.indexOf(other)] : undefined);
    const fill = (encoder) => ({
      returned: null,
      changes: { r0: encoder.change(before, takeSnapshot(context, object)) ?? {} },
    });
    change(object);
    const [expected, text] = [encode(fill, refer), show(object)];
    assert.ok(compareCase(expected, encode(fill, refer)).passed, `seed ${seed}`);
    change(object);
    if (show(object) === text) continue;
    changed++;
    assert.equal(compareCase(expected, encode(fill, refer)).verdict, 'failed', `seed ${seed}`);
  }
  assert.ok(changed > 150, `only ${changed} changes showed`);
});

/** Every primitive in some JSON, as its holder and key. Tags and the numbers of references are the encoding's own. */
function leavesOf(holder) {
  const isReference = Array.isArray(holder) && holder[0] === 'new';
  return Object.entries(isReference ? {} : holder).flatMap(([key, value]) =>
    typeof value === 'object' && value !== null ? leavesOf(value) : [[holder, key]],
  );
}

const other = (value) => (typeof value === 'string' ? `${value}A` : typeof value === 'number' ? value + 1 : !value);

test('each field of a case is compared', () => {
  const expect = {
    returned: ['new', 0],
    resumed: [{ returned: 1 }, { threw: 'no' }],
    calls: ['args[0] after 0 host steps'],
    callbacks: [{ callee: 'f', args: [1, 'a'], after: 0, later: true }],
    moreCallbacks: '3 with the hash a',
    handed: { '0 0': ['new', 1] },
    settled: [[1, 2]],
    variables: { total: 5 },
    changes: {
      r0: { proto: null, props: { a: 1 }, flags: { a: 1 }, removed: ['b'], order: ['a'], closed: true, inner: 1 },
      r1: { length: 1, items: { 0: 1 }, itemFlags: 4, offset: 1, bytes: 'AAAA' },
    },
    nodes: [
      {
        proto: null,
        props: { a: ['new', 2], b: ['new', 3], c: ['new', 4], d: ['new', 5] },
        flags: { a: 1 },
        closed: true,
      },
      { kind: 'function', id: 'save', vars: { n: 1 }, above: 1, prototypeOf: 1, scope: 1, parent: 1 },
      { kind: 'array', items: [1], closed: true, itemFlags: 4, inner: 1, primitive: 1, parts: [1], texts: ['a'] },
      {
        kind: 'view',
        type: 'Uint8Array',
        buffer: 1,
        offset: 0,
        count: 1,
        length: 1,
        bytes: 'AAAA',
        pattern: ['a', 'g'],
      },
      { kind: 'promise', fulfilled: 1, later: 0, of: 'map' },
      { kind: 'promise', rejected: 1 },
    ],
    atReturn: {
      taken: 0,
      variables: { total: ['new', 0] },
      changes: { r0: { props: { a: 2 } } },
      nodes: [{ props: { a: 1 } }],
    },
    rejections: 1,
    rejected: ['why'],
  };
  assert.ok(compareCase(expect, stored(expect)).passed);
  leavesOf(expect).forEach((_, index) => {
    const actual = stored(expect);
    const [holder, key] = leavesOf(actual)[index];
    holder[key] = other(holder[key]);
    assert.equal(compareCase(expect, actual).verdict, 'failed', `${key} in ${JSON.stringify(holder)}`);
  });
  assert.throws(() => compareCase({ ...expect, added: 1 }, expect), /unknown field added/);
});

test('every difference is told, each with its kind', () => {
  const shared = {};
  const before = {
    n: 1,
    list: [1],
    gone: 1,
    frozen: Object.freeze({}),
    one: shared,
    two: shared,
    order: { a: 1, b: 2 },
    size: [],
  };
  const after = { n: 2, list: new Set([1]), frozen: {}, one: {}, two: {}, order: { b: 2, a: 1 }, size: [1], come: 1 };
  const [a, b] = [before, after].map((returned) => encodeOutcome({ returned }, new Tolerance()));
  const { differences } = compareOutcomes(a, b, new Tolerance());
  assert.deepEqual(differences.map(({ kind, where }) => `${kind}: ${where}`).sort(), [
    'aliasing: the result.two',
    'attributes: the attributes of the result.frozen',
    'key-added: the result.come',
    'key-order: the order of the keys of the result.order',
    'key-removed: the result.gone',
    'length: the result.size',
    'other-kind: the result.list',
    'primitive: the result.n',
  ]);
});

test('too many differences are bounded, and said to be', () => {
  const [a, b] = [0, 1].map((n) =>
    encodeOutcome({ returned: Array.from({ length: 500 }, (_, i) => i + n) }, new Tolerance()),
  );
  const { differences, partial } = compareOutcomes(a, b, new Tolerance()).toAnswer();
  assert.deepEqual([differences.length, partial], [40, true]);
});

test('a tolerance lets no other change to an effect pass', () => {
  const tolerance = new Tolerance({ precision: 0, masks: [{ key: 'id' }, { pattern: 'T\\d+' }] });
  const effect = (args, first = 3) => JSON.stringify(['call', 7, 'send', args, first]).slice(1, -1);
  const args = [
    ['h', 4],
    ['o', 'id', 1, 'at', 'T1', 'n', 2],
    ['a', true, 'x'],
    ['b', 'Float32Array', 4, 5],
    ['b', 'bytes', 99, ['hash', 6]],
  ];
  const masked = stored(args).with(1, ['o', 'id', ['a'], 'at', 'T22', 'n', 2.2]);
  assert.ok(allowsEffect(tolerance, effect(args), effect(masked)));
  assert.deepEqual(tolerance.hits, { 'key id': 1, 'pattern T\\d+': 1, precision: 1 });
  assert.ok(!allowsEffect(tolerance, effect(args), effect(args, 4)), 'another listener is removed');

  const below = seeded(1);
  for (let round = 0; round < 200; round++) {
    const changed = stored(masked);
    const leaves = leavesOf(changed).filter(
      ([holder, key]) => !(holder[0] === 'a' && holder.length === 1) && key !== '0',
    );
    const [holder, key] = leaves[below(leaves.length)];
    holder[key] = other(holder[key]);
    assert.ok(!allowsEffect(tolerance, effect(args), effect(changed)), effect(changed));
  }
  assert.equal(tolerance.hits.precision, 1, 'an effect that fails counts no hit');
});
