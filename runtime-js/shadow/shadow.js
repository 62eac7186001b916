// Runs the original, the original again and the candidate along one tape, a turn at a time, and compares each call.

import { deviationFinding } from '../compare/effects.js';
import { readJson } from '../offline/files.js';
import { Program, loadProgram } from '../offline/program.js';
import { Tolerance } from '../compare/tolerance.js';
import { CallComparison } from './call-comparison.js';
import { LoggedRun } from './logged-run.js';
import { Subjects } from './subjects.js';
import { Tally } from './tally.js';
import { ALONE, DIFFERS, Twins } from './twins.js';

/** @typedef {import('../offline/monitor.js').Finding} Finding */

/** A refactor may cost many more steps than the original took; a hang costs more still. */
const fuelFor = (/** @type {number} */ steps) => 50 * steps + 1_000_000;

/** @type {Map<string, Program>} A worker's jobs share their programs, and so the engine's work on them. */
const programs = new Map();

/** @type {(name: string, make: () => Program) => Program} */
const programFor = (name, make) => programs.get(name) ?? /** @type {Program} */ (programs.set(name, make()).get(name));

/** @type {(path: string) => Program} Under other file names, as a candidate is, so that what holds a stack trace is noise. */
function renamed(path) {
  const program = new Program(path);
  for (const { entry } of program.files) entry.name += '.again';
  return program;
}

/** @type {(side: LoggedRun) => Finding | null} The first way in which a run has not followed the tape. */
function findingOf({ session: { tape, port, monitor } }) {
  if (monitor.stopped?.verdict === 'failed' && (monitor.stopped.load || port.deviations.length === 0))
    return monitor.stopped;
  return port.deviations.length > 0 ? deviationFinding(tape, port.deviations[0]) : (port.guessed ?? monitor.stopped);
}

/**
 * @param {{original: string, candidate: string, tape: string, subjects: import('./subjects.js').Described[], sample: number, recheck: number, tolerance?: any}} job
 * @param {(line: object) => void} send
 */
export function shadow(job, send) {
  const tape = readJson(job.tape);
  const tolerance = new Tolerance(job.tolerance ?? undefined);
  const versions = [
    programFor(job.original, () => loadProgram(job.original)),
    programFor(job.candidate, () => new Program(job.candidate)),
    programFor(`${job.original} again`, () => renamed(job.original)),
  ];
  const options = { sample: job.sample, isExact: !tolerance.isOn };
  const subjects = new Subjects(job.subjects, versions.slice(0, 2), tape, options);
  const [original, candidate, again] = versions.map((program) => new LoggedRun(program, tape, subjects));
  const tally = new Tally(job.recheck);
  original.skip = (subject, site, reason) => tally.row(subject).count(site, reason);
  const { monitor, port } = original.session;
  for (const { session } of [candidate, again]) {
    session.port.allowed = 'any';
    session.port.tolerates = (recorded, replayed) => tolerance.allowsEffect(recorded, replayed);
  }
  const [noise, comparison] = [
    new CallComparison(original.history, again.history, 'again', new Tolerance(job.tolerance ?? undefined)),
    new CallComparison(original.history, candidate.history, 'candidate', tolerance),
  ];

  /** @type {Finding | null} */
  let finding = null;
  monitor.restart(tape.work + 1e6);
  // The boot is one stretch, since code moves between its scripts.
  for (let end = tape.boot, told = 0; ; end = port.cursor.next + 1) {
    const before = monitor.steps;
    original.runTo(end);
    for (const run of [again, candidate]) {
      if (run.session.monitor.stopped) continue;
      run.session.monitor.limit = run.session.monitor.steps + fuelFor(monitor.steps - before);
      run.runTo(port.cursor.next < 0 ? Infinity : port.cursor.next);
    }
    new Twins(original.calls, again.calls, noise);
    for (const call of original.calls) call.noisy = call.verdict === DIFFERS || call.verdict === ALONE;
    // The two boots may build the same state in different orders.
    if (end > tape.boot && !candidate.session.monitor.stopped) comparison.counterparts.update();
    new Twins(original.calls, candidate.calls, comparison);
    tally.add(original.calls, monitor.stopped !== null);
    // What the original cannot follow either says nothing about the candidate.
    if (!monitor.stopped && !findingOf(again)) finding ??= findingOf(candidate);
    else if (candidate.session.monitor.stopped?.load && !monitor.stopped?.load) finding ??= findingOf(candidate);
    [original, again, candidate].forEach((run) => run.forget());
    if (monitor.stopped || port.cursor.next < 0) break;
    // The caller takes a long silence for a hang.
    if (performance.now() - told < 1000) continue;
    send({ at: end });
    told = performance.now();
  }
  const unsteady = tape.cut ? null : findingOf(again)?.message;
  return { ...tally.finish(), finding, unsteady, masked: tolerance.hits };
}
