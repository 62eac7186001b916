import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { readJson } from '../../runtime-js/offline/files.js';
import { readTape, writeTape } from '../../runtime-js/offline/stored.js';
import { seeded } from '../../runtime-js/value/pattern.js';

const folder = mkdtempSync(join(tmpdir(), 'tracepin-'));
const file = join(folder, 'tape.json.gz');
after(() => rmSync(folder, { recursive: true }));

test('any steps come back from a stored tape, each as an object of its own', () => {
  const below = seeded(5);
  for (let round = 0; round < 200; round++) {
    const kinds = 1 + below(4);
    const steps = Array.from({ length: below(120) }, () => ({ do: `${below(kinds)}`, ...(!below(30) && { got: 1 }) }));
    writeTape(file, { steps, values: [] });
    const read = readTape(file);
    assert.deepEqual(read, { steps, values: [] });
    assert.equal(new Set(read.steps).size, steps.length);
  }
});

test('a frame that is drawn again is stored once', () => {
  const frame = Array.from({ length: 50 }, (_, at) => ({ do: `line ${at}` }));
  writeTape(file, { steps: [...frame, ...frame, ...frame, { do: 'end' }], values: [] });
  assert.deepEqual(readJson(file), { steps: [...frame, { do: 'end' }], values: [], repeats: [[50, 0, 100]] });
});
