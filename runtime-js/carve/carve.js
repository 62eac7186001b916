// Cuts the chosen calls out of an offline run, and keeps those that replay alone as they ran in place.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { describeThrown } from '../compare/wording.js';
import { PATIENCE } from '../offline/alignment.js';
import { writeLines, writeText } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { Session, VERSION } from '../offline/session.js';
import { readBoot, readTape } from '../offline/stored.js';
import { BootedProgram } from '../replay/booted.js';
import { summarize } from '../replay/summary.js';
import { isObject } from '../value/builtins.js';
import { tagOf } from '../value/encode.js';
import { encodePrimitive } from '../value/primitive.js';
import { BootHeap } from './boot.js';
import { CallWatcher } from './call-watcher.js';
import { GivenEncoder } from './given.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./call-watcher.js').WatchedCall} WatchedCall */
/** @typedef {Omit<Extract<Format.Job, {job: 'carve'}>, 'job'>} Job */
/** @typedef {{ordinal: number, given: Format.Given, expect: Format.Expect, reached: number[]}} Call */

/**
 * A call as it ran in place.
 * @typedef {object} Carved
 * @property {Fn} fn
 * @property {number} ordinal
 * @property {Format.Given} given
 * @property {{threw: boolean, result?: Format.Value, steps: number, taken: number, unentered: number}} end Only a primitive result is kept.
 * @property {boolean} lasting
 */

/** @type {<T>(value: T) => T} As it will be read back. */
const stored = (value) => JSON.parse(JSON.stringify(value));

/** @type {<T extends object>(object: T) => T} Leaves out what is empty, which is most fields of most cases. */
function compact(object) {
  const isEmpty = (/** @type {unknown} */ value) =>
    value === undefined || value === false || (isObject(value) && Object.keys(value).length === 0);
  return /** @type {typeof object} */ (
    Object.fromEntries(Object.entries(object).filter(([, value]) => !isEmpty(value)))
  );
}

/** @type {(given: Format.Given, changing: Set<number | string>) => Format.Given} Of what a call read, a case need only name what ever changes. */
function trimmed({ this: self, unchanged = [], read = [], tape = {}, ...rest }, changing) {
  const given = compact({
    ...rest,
    tape: compact(tape),
    unchanged: unchanged.filter((index) => changing.has(index)),
    read: [...new Set(read)].filter((id) => changing.has(id)),
  });
  return tagOf(self) === 'u' ? given : { ...given, this: self };
}

/** @type {(encoder: GivenEncoder, end: NonNullable<WatchedCall['end']>) => Carved} */
function asCarved(encoder, end) {
  const { call, unentered, lasting } = encoder.watched;
  const result = isObject(end.result) ? undefined : encodePrimitive(end.result);
  return { fn: call.fn, ordinal: call.ordinal, given: encoder.encode(), end: { ...end, result, unentered }, lasting };
}

/** @type {(program: import('../offline/program.js').Program, tape: Format.Tape, job: Job, earlier: Format.StoredBoot | undefined) => {carved: Carved[], boot: Format.StoredBoot}} */
function watchCalls(program, tape, { wanted, slice }, earlier) {
  const [own, slices] = slice ?? [0, 1];
  const session = new Session(program, tape, 'calls', { version: earlier ? (earlier.version ?? 1) : VERSION });
  const watcher = new CallWatcher(session, wanted);
  session.install(watcher.hooks());
  session.monitor.restart(tape.work + 1e6);
  const stop = watcher.followPromises();
  try {
    session.turns.runTo(tape.boot);
    session.booting = false;
    const heap = new BootHeap(session);
    /** @type {Carved[]} */
    const carved = [];
    /** @type {WatchedCall[]} */
    const lasting = [];
    let count = 0;
    const encode = (/** @type {WatchedCall} */ watched) => {
      if (!watched.end) return;
      if (count++ % slices === own) carved.push(asCarved(new GivenEncoder(watcher, heap, watched), watched.end));
      else if (!watched.boot) new GivenEncoder(watcher, heap, watched).noteWhatChanges();
      // Links and promises may keep a watched call alive, and its snapshots are large.
      watched.objects.clear();
      watched.cells.clear();
    };
    session.turns.between = () => {
      for (const watched of watcher.finished.splice(0)) {
        if (watched.lasting) lasting.push(watched);
        else encode(watched);
      }
    };
    session.turns.runTo(Infinity);
    session.turns.between();
    lasting.forEach(encode);
    heap.finish();

    // What is known to change depends on the calls that were watched, and a case must fit the boot that is stored.
    const boot = earlier ?? heap.stored;
    const changing = new Set([...boot.changing, ...boot.changingVariables]);
    for (const item of carved) item.given = trimmed(item.given, changing);
    return { carved, boot };
  } finally {
    stop();
  }
}

/**
 * Work that a call queues may be shared with other calls, as in a scheduler, and then goes another way
 * when the call runs alone. Such a case ends when the call returns.
 * @type {(given: Format.Given, taken: number) => Format.Given}
 */
function endingAtReturn(given, taken) {
  const { at = 0 } = given.tape ?? {};
  return { ...given, sync: true, tape: { ...given.tape, plan: taken > 0 ? [at, at + taken] : [], until: at + taken } };
}

const settlesLater = (/** @type {Format.Node} */ node) => node.later !== undefined;

/** @type {(given: Format.Given) => Format.Given} For a call that goes on, after the wait, in a state that others have made. */
const neverSettled = (given) =>
  stored({ ...given, nodes: given.nodes?.map((node) => (settlesLater(node) ? { kind: 'promise' } : node)) });

/** @type {(booted: BootedProgram, carved: Carved) => {given: Format.Given, run: import('../replay/booted.js').Run}} With as much of its later work as it can do alone. */
function runAlone(booted, { given: whole, end, lasting }) {
  const options = { patience: PATIENCE.none, taken: end.taken, steps: Math.min(booted.tape.work, end.steps + 20_000) };
  let given = stored(whole);
  let run = booted.run(given, options);
  if ((!run.actual || run.state.stale) && given.nodes?.some(settlesLater))
    run = booted.run((given = neverSettled(whole)), options);
  if (!run.actual && lasting) run = booted.run((given = endingAtReturn(given, end.taken)), options);
  return { given, run };
}

/** @type {(carved: Carved, run: import('../replay/booted.js').Run) => string | undefined} */
function disagreement({ fn, given, end }, run) {
  if (!run.actual) return run.findings.message;
  const { returned, threw } = run.actual;
  if (end.threw !== (threw !== undefined))
    return end.threw
      ? 'it threw in place, and does not alone'
      : `it throws when it runs alone: ${describeThrown(run.thrown?.error)}`;
  const isSame =
    end.result === undefined ||
    given.new ||
    JSON.stringify(end.result) === JSON.stringify(end.threw ? threw : returned);
  const fewer = end.steps + 1 - run.syncSteps;
  // A class runs the initialisers of its fields before the hook in its constructor.
  const sameSteps =
    (fewer >= 0 && fewer <= end.unentered) ||
    (given.new && fn.file.piece(fn).text.startsWith('class')) ||
    given.resumed;
  return isSame && sameSteps
    ? undefined
    : 'it takes another path when it runs alone, so it depends on state that cannot be stored';
}

/** @type {(booted: BootedProgram, fn: Fn, call: Call) => Format.CarvedCase} */
export function caseLine(booted, fn, { ordinal, given, expect, reached }) {
  // Where on the tape it stands is no part of a call.
  const inputs = { ...given, tape: given.tape?.series, unchanged: 0, read: 0 };
  const outputs = { ...expect, handed: expect.handed && Object.values(expect.handed) };
  const key = createHash('sha256')
    .update(JSON.stringify([fn.id, inputs, outputs, booted.effectsOf(given)]))
    .digest('hex');
  const reaches = reached.map((index) => `${booted.program.functions[index].id}`);
  return { function: `${fn.id}`, ordinal, key, ...summarize(booted, fn.label, given, expect), reaches, given, expect };
}

/** @type {(job: Job) => Format.Carving} */
export function carve(job) {
  const program = loadProgram(job.program);
  const tape = readTape(job.tape);
  const earlier = existsSync(job.boot) ? readBoot(job.boot) : undefined;
  const { carved, boot } = watchCalls(program, tape, job, earlier);
  const booted = new BootedProgram(program, tape, stored(boot));
  // What differs between two boots of the original says nothing about a candidate.
  boot.unsteady ??= [...new Set(booted.bootRun.isWhole ? booted.pairing.differences.map(({ spot }) => spot) : [])];
  if (!earlier) writeText(job.boot, JSON.stringify(boot));

  /** @type {Format.Dropped[]} */
  const dropped = [];
  /** @type {(Call & {fn: Fn})[]} */
  const kept = [];
  for (const item of carved) {
    const { fn, ordinal } = item;
    const { given, run } = booted.broken ? { given: item.given, run: null } : runAlone(booted, item);
    const reason = run ? disagreement(item, run) : booted.broken?.message;
    if (reason) dropped.push({ function: `${fn.id}`, ordinal, reason });
    else if (run)
      kept.push({ fn, ordinal, given, expect: stored({ ...run.actual, steps: run.steps }), reached: run.reached });
    run?.state.release();
  }
  // The other way round, to find a case that only passes after another.
  const lines = [];
  for (const call of kept.reverse()) {
    const { findings, run } = booted.check(call);
    run?.state.release();
    if (findings.passed) lines.push(caseLine(booted, call.fn, call));
    else
      dropped.push({
        function: `${call.fn.id}`,
        ordinal: call.ordinal,
        reason: `it does not give the same result twice: ${findings.message}`,
      });
  }
  writeLines(job.cases, lines.reverse());
  return { dropped };
}
