// The first difference between two scenes, as replay would find it. `node compare.js <job file>` prints it.

import { readFileSync } from 'node:fs';
import { compareOutcomes } from '../compare/outcomes.js';
import { encodeOutcome } from '../compare/encode-outcome.js';
import { Tolerance } from '../compare/tolerance.js';

/** From the nearest to a cause, to the farthest. */
const PARTS = ['errors', 'snapshot', 'inspectors', 'three', 'accessibility'];

const { recorded, replayed, tolerance: settings } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const tolerance = new Tolerance(settings);

// Lists of two lengths would be shown by their first items, which hides the line that differs.
const lines = Math.max(...[recorded, replayed].map((scene) => scene.accessibility?.length ?? 0));
for (const scene of [recorded, replayed])
  scene.accessibility = Array.from({ length: lines }, (_, index) => scene.accessibility?.[index] ?? '(no more lines)');

/** @type {(scene: any, part: string, tolerance: Tolerance) => object} */
const encode = (scene, part, tolerance) =>
  encodeOutcome({ returned: part in scene ? { [part]: scene[part] } : {} }, tolerance);

let difference;
for (const part of PARTS) {
  const before = encode(recorded, part, new Tolerance(settings));
  difference ??= compareOutcomes(before, encode(replayed, part, tolerance), tolerance).differences[0];
}
if (difference) difference.where = difference.where.replace('the result.', '');
const wellFormed = (/** @type {string} */ _key, /** @type {any} */ value) => value?.toWellFormed?.() ?? value;
process.stdout.write(JSON.stringify({ difference, hits: tolerance.hits }, wellFormed));
