// Effects against a tape: any one change is found, and so are those after it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Tolerance } from '../../runtime-js/compare/tolerance.js';
import { Alignment, PATIENCE } from '../../runtime-js/offline/alignment.js';
import { findingsOf } from '../../runtime-js/offline/deviations.js';
import { Monitor, STOP } from '../../runtime-js/offline/monitor.js';
import { TapePort } from '../../runtime-js/offline/port.js';
import { createRealm } from '../../runtime-js/offline/realm.js';
import { seeded } from '../../runtime-js/value/pattern.js';

const realm = createRealm();
const HOSTS = ['Window', 'HTMLElement', 'AudioParam'].map((name) => ['object', null, name]);

/** Each effect is a write: a host object's id, a key and a value. */
function replay(recorded, today, patience = PATIENCE.report, accepted = []) {
  const steps = recorded.map(([id, key, value]) => ({ do: `"set",${id},"${key}",[${value}]` }));
  const tape = { version: 2, globals: [], hosts: HOSTS, steps, reads: {}, facts: {} };
  const monitor = new Monitor();
  const port = new TapePort(realm, tape, monitor, new Tolerance());
  port.alignment = new Alignment(port, patience, accepted);
  try {
    for (const [id, key, value] of today) port.values.host(id).proxy[key] = value;
    while (port.cursor.peek()) port.alignment.miss();
  } catch (error) {
    if (error !== STOP) throw error;
  }
  return { findings: findingsOf({ tape, monitor, port }), deviations: port.alignment.deviations };
}

test('no effect can be changed, dropped, added or moved unseen, and only that change can be accepted', () => {
  for (let seed = 1; seed <= 500; seed++) {
    const below = seeded(seed * 7919);
    const effect = () => [1 + below(2), ['title', 'value', 'hidden'][below(3)], below(3)];
    const recorded = Array.from({ length: 1 + below(8) }, effect);
    const at = below(recorded.length);
    const today = [
      () => recorded.with(at, effect()),
      () => recorded.toSpliced(at, 1),
      () => recorded.toSpliced(at, 0, effect()),
      () => [...recorded.toSpliced(at, 1), recorded[at]],
    ][below(4)]();
    const expected = `${today}` === `${recorded}` ? 'passed' : 'failed';
    for (const patience of Object.values(PATIENCE))
      assert.equal(replay(recorded, today, patience).findings.verdict, expected, `seed ${seed}`);
    const { deviations } = replay(recorded, today);
    for (const patience of Object.values(PATIENCE)) {
      assert.ok(replay(recorded, today, patience, deviations).findings.passed, `seed ${seed}`);
      assert.equal(replay(recorded, recorded, patience, deviations).findings.verdict, expected, `seed ${seed}`);
    }
  }
});

test('a run goes on past a difference, and says of each whether scenes would show it', () => {
  const recorded = [
    [1, 'title', 1],
    [1, 'hidden', 1],
    [1, 'lang', 1],
    [2, 'value', 1],
    [1, 'dir', 1],
  ];
  const today = [
    [1, 'title', 2],
    [1, 'inert', 1],
    [1, 'lang', 1],
    [1, 'dir', 1],
    [1, 'unknown', 1],
  ];
  const { differences, partial } = replay(recorded, today).findings;
  assert.deepEqual(
    differences.map(({ kind, effects }) => [kind, ...effects.map(({ member, observed }) => `${member} ${observed}`)]),
    [
      ['effect-arguments', 'title true', 'title true'],
      ['other-effect', 'hidden true', 'inert true'],
      ['effect-missing', 'value false'],
      ['effect-extra', 'unknown false'],
    ],
  );
  assert.equal(partial, false);
});
