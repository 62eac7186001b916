// Runs the original, the original again and the candidate along one tape, a turn at a time, and compares each call.

import { Tolerance } from '../compare/tolerance.js';
import { Alignment, PATIENCE } from '../offline/alignment.js';
import { Program, loadProgram } from '../offline/program.js';
import { readTape } from '../offline/stored.js';
import { CallComparison } from './call-comparison.js';
import { LoggedRun } from './logged-run.js';
import { Subjects } from './subjects.js';
import { Tally } from './tally.js';
import { ALONE, DIFFERS, Twins } from './twins.js';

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

/** @type {(job: Extract<Format.Job, {job: 'shadow'}>, send: (line: object) => void) => Format.InStep} */
export function shadow(job, send) {
  const tape = readTape(job.tape);
  const tolerance = new Tolerance(job.tolerance);
  const versions = [
    programFor(job.original, () => loadProgram(job.original)),
    programFor(job.candidate, () => new Program(job.candidate)),
    programFor(`${job.original} again`, () => renamed(job.original)),
  ];
  const subjects = new Subjects(job.subjects, versions.slice(0, 2), tape, {
    sample: job.sample,
    isExact: !tolerance.isOn,
  });
  const original = new LoggedRun(versions[0], tape, subjects, new Tolerance());
  const candidate = new LoggedRun(versions[1], tape, subjects, tolerance);
  const again = new LoggedRun(versions[2], tape, subjects, new Tolerance(job.tolerance));
  const tally = new Tally(job.recheck);
  original.skip = (subject, site, reason) => tally.row(subject).count(site, reason);
  const { monitor, port } = original.session;
  for (const { session } of [candidate, again]) session.port.alignment = new Alignment(session.port, PATIENCE.accept);
  const noise = new CallComparison(original.history, again.history, 'again', again.session.tolerance);
  const comparison = new CallComparison(original.history, candidate.history, 'candidate', tolerance);

  /** @type {Format.Answer | undefined} */
  let finding;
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
    const isFollowed = !monitor.stopped && !again.firstFault;
    if (isFollowed || (candidate.firstFault?.load && !original.firstFault?.load)) finding ??= candidate.firstFault;
    [original, again, candidate].forEach((run) => run.forget());
    if (monitor.stopped || port.cursor.next < 0) break;
    // The caller takes a long silence for a hang.
    if (performance.now() - told < 1000) continue;
    send({});
    told = performance.now();
  }
  const unsteady = tape.cut ? undefined : again.firstFault?.message;
  return { ...tally.finish(), finding, unsteady, masked: tolerance.hits, leniencies: tolerance.leniencies };
}
