// The jobs of a mutation run: which tests of a tape reach each mutant, and whether one of them fails with it.

import { Tolerance } from '../compare/tolerance.js';
import { PATIENCE } from '../offline/alignment.js';
import { readLines } from '../offline/files.js';
import { readBoot, readTape } from '../offline/stored.js';
import { checkBoot } from '../replay/boot-test.js';
import { BootedProgram } from '../replay/booted.js';
import { replayState } from '../replay/state-replay.js';
import { loadSwitched, switchboard, withMutant } from './switches.js';

/** @typedef {import('../compare/findings.js').Findings} Findings */

const [REACHED, INFECTED] = [1, 2];

/** The tests of one tape. Each file is read once, when it is first needed. */
class TapeTests {
  /** @type {import('../replay/jobs.js').CaseLine[]} */
  items = [];
  /** @type {Format.StoredBoot | undefined} */
  stored = undefined;

  /** @param {Format.TapeFiles} files */
  constructor(files) {
    this.files = files;
    this.program = loadSwitched(files.program);
    this.tape = readTape(files.tape);
    this.lines = readLines(files.cases);
  }

  /** Boots with the mutant that is active. */
  boot() {
    this.stored ??= readBoot(this.files.boot);
    return new BootedProgram(this.program, this.tape, this.stored, this.files);
  }

  /** @type {(booted: BootedProgram, line: number) => ReturnType<BootedProgram['check']>} */
  check(booted, line) {
    return booted.check((this.items[line] ??= JSON.parse(this.lines[line])));
  }

  playState() {
    const { tolerance, accepted } = this.files;
    return replayState(this.program, this.tape, {
      tolerance: new Tolerance(tolerance),
      patience: PATIENCE.none,
      accepted,
    }).findings;
  }
}

/** @type {(findings: Findings, lenient: boolean) => boolean} */
const isRed = (findings, lenient) => (lenient ? findings.verdict === 'failed' : !findings.passed);

/** @type {(job: Extract<Format.Job, {job: 'reach'}>, send: (line: Format.Reached) => void) => object} */
export function reach(job, send) {
  const tests = new TapeTests(job.tests);
  const levels = new Uint8Array(job.mutants);
  /** @type {number[]} */
  let passed = [];
  /** @type {(test: Format.Slot, findings: Findings, steps: number) => void} */
  const report = (test, findings, steps) => {
    const at = (/** @type {number} */ level) => passed.filter((mutant) => levels[mutant] === level);
    const message = isRed(findings, job.lenient) ? (findings.message ?? '') : undefined;
    send({ test, message, steps, reached: at(REACHED), infected: at(INFECTED) });
    for (const mutant of passed) levels[mutant] = 0;
    passed = [];
  };
  switchboard.observer = (mutant, isInfected) => {
    if (levels[mutant] === 0) passed.push(mutant);
    levels[mutant] = Math.max(levels[mutant], isInfected ? INFECTED : REACHED);
  };
  try {
    const booted = tests.boot();
    report('boot', checkBoot(booted).findings, booted.bootRun.steps);
    for (const line of tests.lines.keys()) {
      const { findings, run } = tests.check(booted, line);
      report(line, findings, run?.steps ?? 0);
    }
    if (job.state) report('state', tests.playState(), tests.tape.work);
  } finally {
    switchboard.observer = null;
  }
  return {};
}

/**
 * Tests that start with the boot get a realm of their own; the others share one that booted with no mutant.
 * @type {(job: Extract<Format.Job, {job: 'trials'}>, send: (line: Format.TrialLine) => void) => object}
 */
export function trials(job, send) {
  const tests = new TapeTests(job.tests);
  /** @type {BootedProgram | undefined} */
  let shared;

  /** @type {(booted: BootedProgram, mutant: number, line: number) => Findings} */
  const checkShared = (booted, mutant, line) => {
    const run = (/** @type {BootedProgram} */ on) => withMutant(mutant, () => tests.check(on, line).findings);
    const findings = run(booted);
    if (!isRed(findings, job.lenient) || !isRed(tests.check(booted, line).findings, job.lenient)) return findings;
    // The case fails with no mutant too, so this one or an earlier one has left something behind.
    shared = undefined;
    return run(tests.boot());
  };

  for (const { mutant, tests: list } of job.trials) {
    /** @type {BootedProgram | undefined} */
    let own;
    for (const test of list) {
      if (typeof test === 'number' && !own && !shared) {
        send({});
        shared = tests.boot();
      }
      send({ mutant, test });
      const runAlone = () => {
        if (test === 'boot') return checkBoot((own = tests.boot())).findings;
        return test === 'state' ? tests.playState() : tests.check(/** @type {BootedProgram} */ (own), test).findings;
      };
      const findings =
        typeof test === 'number' && !own && shared ? checkShared(shared, mutant, test) : withMutant(mutant, runAlone);
      if (!isRed(findings, job.lenient)) continue;
      // The switches shift lines, so the place of an error would mislead.
      const message = (findings.message ?? '').split('\n')[0].replace(/ \([^()]+:\d+\)$/, '');
      const load = findings.toAnswer().load && !findings.failure?.isHang;
      send({ mutant, test, message, load });
      break;
    }
  }
  return {};
}
