// Makes cases of variations. What they expect comes from the original, like that of any other case.

import { caseLine } from '../../carve/carve.js';
import { readJson, writeLines } from '../../offline/files.js';
import { loadProgram } from '../../offline/program.js';
import { BootedProgram } from '../../replay/booted.js';
import { outcomeOf, varied } from './bases.js';

/** @param {{program: string, tape: string, boot: string, cases: string, variations: [import('./bases.js').Base, string[]][]}} job */
export function expectations(job) {
  const booted = new BootedProgram(loadProgram(job.program), readJson(job.tape), readJson(job.boot));
  const calls = job.variations.flatMap(([base, texts]) =>
    texts.flatMap((text) => {
      const given = varied(base, text);
      const [fn, outcome] = [booted.functionFor(base.function), outcomeOf(booted, given)];
      return fn && outcome ? { fn, ordinal: base.ordinal, given, ...outcome } : [];
    }),
  );
  // The other way round, to find one that only passes after another.
  const steady = calls.reverse().filter((call) => !booted.check(call).finding);
  writeLines(
    job.cases,
    steady.reverse().map((call) => caseLine(booted, call.fn, call)),
  );
  return {};
}
