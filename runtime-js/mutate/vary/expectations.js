// Makes cases of variations. What they expect comes from the original, like that of any other case.

import { caseLine } from '../../carve/carve.js';
import { writeLines } from '../../offline/files.js';
import { loadProgram } from '../../offline/program.js';
import { readBoot, readTape } from '../../offline/stored.js';
import { BootedProgram } from '../../replay/booted.js';
import { outcomeOf, varied } from './bases.js';

/** @type {(job: Extract<Format.Job, {job: 'expectations'}>) => object} */
export function expectations({ tests, variations }) {
  const booted = new BootedProgram(loadProgram(tests.program), readTape(tests.tape), readBoot(tests.boot));
  const calls = variations.flatMap(([base, texts]) =>
    texts.flatMap((text) => {
      const given = varied(base, text);
      const [fn, outcome] = [booted.functionFor(base.function), outcomeOf(booted, given)];
      return fn && outcome ? { fn, ordinal: base.ordinal, given, ...outcome } : [];
    }),
  );
  // The other way round, to find one that only passes after another.
  const steady = calls.reverse().filter((call) => booted.check(call).findings.passed);
  writeLines(
    tests.cases,
    steady.reverse().map((call) => caseLine(booted, call.fn, call)),
  );
  return {};
}
