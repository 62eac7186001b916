// Looks for texts with which one recorded call tells a mutant from the code. A text that takes a new branch is kept
// to start from. Work is counted in steps, so every machine finds the same.

import { readBoot, readTape } from '../../offline/stored.js';
import { BootedProgram } from '../../replay/booted.js';
import { seeded } from '../../value/pattern.js';
import { loadSwitched, switchboard, withMutant } from '../switches.js';
import { outcomeOf, varied } from './bases.js';
import { cpuSeconds } from './clock.js';
import { Editor, LONGEST, shrink } from './editor.js';

/** @typedef {Extract<Format.Job, {job: 'vary'}>} Job */
/** @typedef {{text: string, given: Format.Given, expect: Format.Expect, reached: number[], infected: Set<number>, isNew: boolean}} Try */

/** What it costs to set up a run, in steps of the app's code. */
const RUN_STEPS = 500;
/** A mutant that this many texts have infected is run with ever fewer of them. */
const PATIENCE = 4;
/** The search ends when it has found nothing for this many steps. */
const STALL_STEPS = 3_000_000;
const RUNS_A_LINE = 20;

class Search {
  steps = 0;
  runs = 0;
  isLate = false;
  /** The step at which a text was last kept. */
  lastKept = 0;
  /** @type {Set<string>} */
  tried = new Set();

  /**
   * @param {Job} job
   * @param {(line: Format.Caught) => void} send
   */
  constructor(job, send) {
    this.deadline = cpuSeconds() + job.left.seconds;
    const { tests } = job;
    this.base = job.base;
    this.send = send;
    this.booted = new BootedProgram(loadSwitched(tests.program), readTape(tests.tape), readBoot(tests.boot), tests);
    this.editor = new Editor(seeded(job.seed));
    /** For each mutant that is not yet caught, how many texts have infected it. */
    this.open = new Map(job.mutants.map((mutant) => [mutant, 0]));
    this.taken = new Uint8Array(this.booted.program.branchCount);
  }

  /** @type {(steps: number) => void} An empty line now and then tells that it does not hang. */
  count(steps) {
    this.steps += steps + RUN_STEPS;
    if (++this.runs % RUNS_A_LINE > 0) return;
    this.send({});
    this.isLate = cpuSeconds() > this.deadline;
  }

  /** @type {(text: string) => Try | null} Runs the code with no mutant. */
  run(text) {
    const { branches, monitor } = this.booted.session;
    const [given, infected] = [varied(this.base, text), new Set()];
    branches.fill(0);
    switchboard.observer = (mutant, isInfected) => void (isInfected && this.open.has(mutant) && infected.add(mutant));
    try {
      const outcome = outcomeOf(this.booted, given);
      const isNew = branches.some((step, branch) => step > 0 && !this.taken[branch]);
      return outcome && { text, given, ...outcome, infected, isNew };
    } finally {
      switchboard.observer = null;
      this.count(monitor.steps);
    }
  }

  /** @type {(attempt: Try | null, mutant: number) => boolean} */
  catches(attempt, mutant) {
    if (!attempt?.infected.has(mutant)) return false;
    const { findings, run } = withMutant(mutant, () => this.booted.check(attempt));
    this.count(run?.steps ?? 0);
    return findings.verdict === 'failed';
  }

  /** @type {(text: string) => void} Keeps a text to start from, with the strings and patterns that it met. */
  keep(text) {
    const { branches, realm } = this.booted.session;
    const { prototype } = realm.own.RegExp;
    const { exec } = prototype;
    const { editor } = this;
    prototype.exec = function (/** @type {string} */ input) {
      editor.learnPattern(this.source);
      return exec.call(this, input);
    };
    const attempt = this.run(text);
    prototype.exec = exec;
    if (!attempt) return;
    this.lastKept = this.steps;
    for (const index of attempt.reached) editor.learnLiterals(this.booted.program.functions[index]);
    branches.forEach((step, branch) => step > 0 && (this.taken[branch] = 1));
    if (text.length <= LONGEST && !editor.texts.includes(text)) editor.texts.push(text);
  }

  /** @type {(text: string) => void} */
  offer(text) {
    text = text.replace(this.base.oneLine ? /[\r\n]/g : /\r/g, '').toWellFormed();
    const attempt = this.tried.has(text) ? null : this.run(text);
    this.tried.add(text);
    if (!attempt) return;
    if (attempt.isNew) this.keep(text);
    for (const mutant of attempt.infected) {
      const seen = this.open.get(mutant);
      if (seen === undefined) continue;
      this.open.set(mutant, seen + 1);
      const isDue = attempt.isNew || seen % Math.ceil((seen + 1) / PATIENCE) === 0;
      if (isDue && this.catches(attempt, mutant)) this.report(text, mutant);
    }
  }

  /** @type {(text: string, mutant: number) => void} */
  report(text, mutant) {
    const limit = this.steps + 1000 * RUN_STEPS;
    const mayGoOn = () => this.steps < limit && !this.isLate;
    text = shrink(text, (less) => mayGoOn() && less.isWellFormed() && this.catches(this.run(less), mutant));
    const attempt = this.run(text);
    const caught = [...new Set([mutant, ...(attempt?.infected ?? [])])].filter((each) => this.catches(attempt, each));
    for (const each of [mutant, ...caught]) this.open.delete(each);
    this.keep(text);
    this.send({ text, caught });
  }
}

/** @type {(job: Job, send: (line: Format.Caught) => void) => Format.SearchLeft} */
export function vary(job, send) {
  const search = new Search(job, send);
  const { editor, open } = search;
  const recorded = `${job.base.given.args?.[job.base.position]}`;
  const parts = [...recorded.split(/\n\s*\n/), ...recorded.split('\n')].map((part) => part.slice(0, LONGEST));
  search.keep(recorded);
  const isOver = () =>
    open.size === 0 || search.isLate || search.steps >= Math.min(job.steps, search.lastKept + STALL_STEPS);
  for (const text of [...job.left.texts, ...parts, '']) if (!isOver()) search.offer(text);
  editor.texts = [...new Set([...job.left.texts, ...editor.texts])];
  // A text that was tried before costs something too, or the search might never end.
  for (; !isOver() && editor.texts.length > 0; search.steps += 10) search.offer(editor.next());
  return { texts: editor.texts, seconds: search.deadline - cpuSeconds() };
}
