// The jobs that give verdicts: a tape's cases with its boot, and a whole tape as a state replay.

import { Script } from 'node:vm';
import { deviationFinding } from '../offline/effects.js';
import { readJson, readLines } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { takeRejections } from '../offline/rejections.js';
import { Session } from '../offline/session.js';
import { describeThrown } from '../offline/wording.js';
import { Bench } from './bench.js';
import { bootDigest } from './boot-digest.js';
import { summarize } from './summary.js';
import { Tolerance } from './tolerance.js';
import { Usage } from './usage.js';

/** @typedef {import('../offline/watch.js').Finding} Finding */

/** The state replay's code counts no steps, so it has a time limit: this, plus a millisecond for so many steps of the original. */
const [BASE_MS, STEPS_PER_MS] = [10_000, 1000];
const GUARDED = new Script('globalThis[Symbol.for("tracepin.run")]()');

/** @type {(id: string, finding: Finding | null, tolerance: Tolerance) => Record<string, any>} */
function verdictOf(id, finding, tolerance) {
  const masked = Object.keys(tolerance.hits).length > 0 ? tolerance.hits : undefined;
  tolerance.hits = {};
  return { case: id, verdict: 'passed', ...finding, masked };
}

/**
 * @param {{program: string, tape: string, boot: string, cases: string, checkBoot?: boolean, bootAccepted?: any, accept?: boolean, firstFailure?: boolean, observe?: boolean, tolerance?: any}} job
 * @param {(line: object) => void} send
 */
export function cases(job, send) {
  send({ start: 'boot' });
  const bench = new Bench(loadProgram(job.program), readJson(job.tape), readJson(job.boot), job.tolerance);
  const observer = job.observe ? new Usage(bench) : null;
  if (job.checkBoot) {
    const { finding, changes } = bench.checkBoot(job.bootAccepted);
    const accepted =
      job.accept && finding?.verdict === 'failed' && changes && !bench.booted.guessed ? changes : undefined;
    send({
      ...verdictOf('boot', finding, bench.tolerance),
      reached: bench.booted?.reached ?? [],
      steps: bench.booted?.steps ?? 0,
      digest: bootDigest(bench),
      accepted,
      usage: observer?.ofBoot(),
    });
    if (finding && job.firstFailure) return {};
  }
  for (const line of readLines(job.cases)) {
    const item = JSON.parse(line);
    send({ start: item.id });
    const { finding, reached, steps, usage } = observer?.check(item) ?? { ...bench.check(item), usage: undefined };
    const accepted = job.accept && finding?.verdict === 'failed' && !finding.load ? accept(bench, item) : {};
    send({ ...verdictOf(item.id, finding, bench.tolerance), reached, steps, usage, ...accepted });
    if (finding?.verdict === 'failed' && job.firstFailure) break;
  }
  return {};
}

/** @type {(bench: Bench, item: any) => object} What the case would expect of today's code, unless that needs a new answer of the host's. */
function accept(bench, { function: id, given, expect }) {
  const run = bench.run(given, { steps: expect.steps, allowed: 'any' });
  if (run.finding || run.guessed || run.stage.stale) return {};
  const accepted = JSON.parse(JSON.stringify({ ...run.actual, steps: Math.max(expect.steps, run.steps) }));
  const { result, notes } = summarize(bench.printer(given, accepted), id, given, accepted);
  return { accepted, result, notes };
}

/** @param {{program: string, tape: string, accepted?: any, accept?: boolean, tolerance?: any}} job */
export function state(job) {
  return stateVerdict(loadProgram(job.program), readJson(job.tape), job);
}

/** @type {(program: import('../offline/program.js').Program, tape: import('../offline/tape.js').Tape, job: {accepted?: any, accept?: boolean, tolerance?: any}) => Record<string, any>} */
export function stateVerdict(program, tape, job) {
  const tolerance = new Tolerance(job.tolerance ?? undefined);
  const play = (/** @type {any} */ allowed) => playTape(program, tape, allowed, tolerance);
  const accepted = job.accepted ?? [];
  const first = play(accepted);
  const gone = accepted[first.deviations.length];
  const finding =
    first.finding ??
    (gone ? deviationFinding(tape, { at: gone.at, recorded: gone.replayed, replayed: gone.recorded }) : null);
  const verdict = { ...verdictOf('state', finding, tolerance), reached: first.reached, steps: tape.steps.length };
  const again = job.accept && finding?.verdict === 'failed' && !finding.load ? play('any') : undefined;
  return again && !again.finding && !again.guessed ? { ...verdict, accepted: again.deviations } : verdict;
}

/** @type {(program: import('../offline/program.js').Program, tape: import('../offline/tape.js').Tape, allowed: any, tolerance: Tolerance) => {finding: Finding | null, deviations: any[], guessed: Finding | null, reached: number[]}} */
function playTape(program, tape, allowed, tolerance) {
  const session = new Session(program, tape, 'host');
  const { watch, player, turns } = session;
  const entered = new Uint8Array(program.functions.length);
  session.onTextRead = (index) => (entered[index] = 1);
  player.allowed = allowed;
  player.tolerates = (recorded, replayed) => tolerance.allowsEffect(recorded, replayed);
  const timeout = Math.ceil(BASE_MS + tape.work / STEPS_PER_MS + tape.steps.length / 10);
  Reflect.set(globalThis, Symbol.for('tracepin.run'), () => {
    session.install(({ entry: { firstFunction } }) => ({
      e: (/** @type {number} */ number) => void (entered[firstFunction + number] = 1),
    }));
    turns.runTo(tape.boot);
    session.booting = false;
    turns.runTo(Infinity);
  });
  takeRejections();
  try {
    GUARDED.runInThisContext({ timeout });
    const [recorded, replayed] = [tape.rejections ?? 0, takeRejections()].map((count) => `"reject",0,"",[${count}]`);
    if (recorded !== replayed && !watch.stopped && !tape.cut) player.deviate(recorded, replayed);
  } catch (error) {
    const hangs = /** @type {any} */ (error)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    watch.stopped ??= {
      verdict: 'failed',
      load: !hangs,
      message: hangs
        ? `it hangs: still running after ${Math.round(timeout / 1000)} s`
        : `the code does not load: ${describeThrown(error)}`,
    };
  }
  const reached = [...entered.keys()].filter((index) => entered[index]);
  return { finding: watch.stopped, deviations: player.deviations, guessed: player.guessed, reached };
}
