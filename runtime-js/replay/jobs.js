// The jobs that give verdicts: a tape's cases with its boot, and a whole tape as a state replay.

import { Script } from 'node:vm';
import { deviationFinding } from '../compare/effects.js';
import { readJson, readLines } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { takeRejections } from '../offline/rejections.js';
import { Session } from '../offline/session.js';
import { describeThrown } from '../compare/wording.js';
import { BootedProgram } from './booted.js';
import { bootDigest } from './boot-digest.js';
import { summarize } from './summary.js';
import { Tolerance } from '../compare/tolerance.js';
import { Usage } from './usage.js';

/** @typedef {import('../offline/monitor.js').Finding} Finding */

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
  const booted = new BootedProgram(loadProgram(job.program), readJson(job.tape), readJson(job.boot), job.tolerance);
  const observer = job.observe ? new Usage(booted) : null;
  if (job.checkBoot) {
    const { finding, changes } = booted.checkBoot(job.bootAccepted);
    const accepted =
      job.accept && finding?.verdict === 'failed' && changes && !booted.bootRun.guessed ? changes : undefined;
    send({
      ...verdictOf('boot', finding, booted.tolerance),
      reached: booted.bootRun?.reached ?? [],
      steps: booted.bootRun?.steps ?? 0,
      digest: bootDigest(booted),
      accepted,
      usage: observer?.ofBoot(),
    });
    if (finding && job.firstFailure) return {};
  }
  for (const line of readLines(job.cases)) {
    const item = JSON.parse(line);
    send({ start: item.id });
    const { finding, reached, steps, usage } = observer?.check(item) ?? { ...booted.check(item), usage: undefined };
    const accepted = job.accept && finding?.verdict === 'failed' && !finding.load ? accept(booted, item) : {};
    send({ ...verdictOf(item.id, finding, booted.tolerance), reached, steps, usage, ...accepted });
    if (finding?.verdict === 'failed' && job.firstFailure) break;
  }
  return {};
}

/** @type {(booted: BootedProgram, item: any) => object} What the case would expect of today's code, unless that needs a new answer of the host's. */
function accept(booted, { function: id, given, expect }) {
  const run = booted.run(given, { steps: expect.steps, allowed: 'any' });
  if (run.finding || run.guessed || run.state.stale) return {};
  const accepted = JSON.parse(JSON.stringify({ ...run.actual, steps: Math.max(expect.steps, run.steps) }));
  const { result, notes } = summarize(booted.printer(given, accepted), id, given, accepted);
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
  const { monitor, port, turns } = session;
  const entered = new Uint8Array(program.functions.length);
  session.onTextRead = (index) => (entered[index] = 1);
  port.allowed = allowed;
  port.tolerates = (recorded, replayed) => tolerance.allowsEffect(recorded, replayed);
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
    if (recorded !== replayed && !monitor.stopped && !tape.cut) port.deviate(recorded, replayed);
  } catch (error) {
    const hangs = /** @type {any} */ (error)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    monitor.stopped ??= {
      verdict: 'failed',
      load: !hangs,
      message: hangs
        ? `it hangs: still running after ${Math.round(timeout / 1000)} s`
        : `the code does not load: ${describeThrown(error)}`,
    };
  }
  const reached = [...entered.keys()].filter((index) => entered[index]);
  return { finding: monitor.stopped, deviations: port.deviations, guessed: port.guessed, reached };
}
