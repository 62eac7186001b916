// The jobs of a mutation run: which tests of a tape reach each mutant, and whether one of them fails with it.

import { readJson, readLines } from '../offline/files.js';
import { BootedProgram } from '../replay/booted.js';
import { stateVerdict } from '../replay/jobs.js';
import { loadSwitched, switchboard, withMutant } from './switches.js';

/**
 * @typedef {object} Job
 * @property {string} program
 * @property {string} tape
 * @property {string} boot
 * @property {string} cases
 * @property {any} tolerance
 * @property {any} [bootAccepted]
 * @property {any} [accepted]
 */

/** @typedef {'boot' | 'state' | number} Test A case goes by its line in the file of cases. */
/** @typedef {{verdict: string, message?: string, load?: boolean}} Finding */
/** @typedef {(line: object) => void} Send */

const [REACHED, INFECTED] = [1, 2];

/** The tests of one tape. Each file is read once, when it is first needed. */
class TapeTests {
  /** @param {Job} job */
  constructor(job) {
    this.job = job;
    this.program = loadSwitched(job.program);
    this.tape = readJson(job.tape);
    this.lines = readLines(job.cases);
    /** @type {any[]} */
    this.items = [];
    /** @type {any} The recorded boot. */
    this.stored = undefined;
  }

  /** Boots with the mutant that is active. */
  boot() {
    this.stored ??= readJson(this.job.boot);
    return new BootedProgram(this.program, this.tape, this.stored, this.job.tolerance);
  }

  /** @type {(booted: BootedProgram, line: number) => {finding: Finding | null, steps: number}} */
  check(booted, line) {
    return booted.check((this.items[line] ??= JSON.parse(this.lines[line])));
  }

  /** @returns {Finding | null} */
  playState() {
    const verdict = stateVerdict(this.program, this.tape, this.job);
    return verdict.verdict === 'passed' ? null : /** @type {Finding} */ (verdict);
  }
}

/** @type {(finding: Finding | null, job: {lenient: boolean}) => finding is Finding} */
const isRed = (finding, { lenient }) => finding !== null && (finding.verdict === 'failed' || !lenient);

/**
 * Runs each test with no mutant, and tells which switches it passes.
 * @type {(job: Job & {mutants: number, state: boolean, lenient: boolean}, send: Send) => object}
 */
export function reach(job, send) {
  const tests = new TapeTests(job);
  const levels = new Uint8Array(job.mutants);
  /** @type {number[]} */
  let passed = [];
  /** @type {(test: Test, finding: Finding | null, steps: number) => void} */
  const report = (test, finding, steps) => {
    const at = (/** @type {number} */ level) => passed.filter((mutant) => levels[mutant] === level);
    const message = isRed(finding, job) ? (finding.message ?? '') : undefined;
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
    report('boot', booted.checkBoot(job.bootAccepted).finding, booted.bootRun?.steps ?? 0);
    for (const line of tests.lines.keys()) {
      const { finding, steps } = tests.check(booted, line);
      report(line, finding, steps);
    }
    if (job.state) report('state', tests.playState(), tests.tape.work);
  } finally {
    switchboard.observer = null;
  }
  return {};
}

/**
 * Runs each mutant's tests up to the first that fails. Tests that start with the boot get a realm of their own;
 * the others share one that booted with no mutant.
 * @type {(job: Job & {lenient: boolean, trials: {mutant: number, tests: Test[]}[]}, send: Send) => object}
 */
export function trials(job, send) {
  const tests = new TapeTests(job);
  /** @type {BootedProgram | undefined} */
  let shared;

  /** @type {(mutant: number, line: number) => Finding | null} */
  const checkShared = (mutant, line) => {
    const run = () => withMutant(mutant, () => tests.check(/** @type {BootedProgram} */ (shared), line).finding);
    const finding = run();
    if (!isRed(finding, job) || !isRed(tests.check(/** @type {BootedProgram} */ (shared), line).finding, job))
      return finding;
    // The case fails with no mutant too, so this one or an earlier one has left something behind.
    shared = tests.boot();
    const again = run();
    shared = undefined;
    return again;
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
        if (test === 'boot') return (own = tests.boot()).checkBoot(job.bootAccepted).finding;
        return test === 'state' ? tests.playState() : tests.check(/** @type {BootedProgram} */ (own), test).finding;
      };
      const finding = typeof test === 'number' && !own ? checkShared(mutant, test) : withMutant(mutant, runAlone);
      if (!isRed(finding, job)) continue;
      // The switches shift lines, so the place of an error would mislead.
      const message = (finding.message ?? '').split('\n')[0].replace(/ \([^()]+:\d+\)$/, '');
      send({ mutant, test, verdict: finding.verdict, message, load: finding.load && !message.startsWith('it hangs') });
      break;
    }
  }
  return {};
}
