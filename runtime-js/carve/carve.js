// Cuts the chosen calls out of an offline run, and keeps those that replay alone as they ran in place.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readJson, writeLines, writeText } from '../offline/files.js';
import { contextOf } from '../offline/heap.js';
import { loadProgram } from '../offline/program.js';
import { Session } from '../offline/session.js';
import { describeThrown } from '../compare/wording.js';
import { isObject } from '../value/builtins.js';
import { encodePrimitive } from '../value/primitive.js';
import { BootedProgram } from '../replay/booted.js';
import { summarize } from '../replay/summary.js';
import { BootHeap } from './boot.js';
import { GivenEncoder } from './given.js';
import { CallWatcher } from './call-watcher.js';

/** @typedef {{fn: import('../offline/program.js').Fn, ordinal: number, given: any, end: any, lasting: boolean}} Carved */

/** @type {(object: Record<string, any>) => Record<string, any>} Leaves out what is empty, which is most fields of most cases. */
const compact = (object) =>
  Object.fromEntries(
    Object.entries(object).filter(
      ([, value]) => value !== undefined && value !== false && !(isObject(value) && Object.keys(value).length === 0),
    ),
  );

/** @type {(program: import('../offline/program.js').Program, tape: import('../offline/tape.js').Tape, wanted: Record<string, number[]>, earlier: import('./boot.js').StoredBoot | undefined) => {carved: Carved[], stored: import('./boot.js').StoredBoot}} */
function record(program, tape, wanted, earlier) {
  const session = new Session(program, tape, 'calls');
  const watcher = new CallWatcher(session, contextOf(session), wanted);
  session.install((file) => watcher.hooks(file));
  session.monitor.restart(tape.work + 1e6);
  const stop = watcher.followPromises();
  try {
    session.turns.runTo(tape.boot);
    session.booting = false;
    const boot = new BootHeap(session, watcher.context);
    /** @type {Carved[]} */
    const carved = [];
    /** @type {import('./call-watcher.js').WatchedCall[]} */
    const lasting = [];
    const encode = (/** @type {import('./call-watcher.js').WatchedCall} */ watched) => {
      const { call, end } = watched;
      const result = isObject(end?.result) ? undefined : encodePrimitive(end?.result);
      carved.push({
        fn: call.fn,
        ordinal: call.ordinal,
        given: new GivenEncoder(watcher, boot, watched).encode(),
        end: { ...end, result, unentered: watched.unentered },
        lasting: watched.lasting,
      });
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
    boot.finish();

    // What is known to change depends on the calls that were watched, and a case must fit the boot that is stored.
    const stored = earlier ?? boot.stored;
    const [changing, changingVariables] = [new Set(stored.changing), new Set(stored.changingVariables)];
    for (const item of carved) {
      const { this: self, unchanged, read, tape: place, ...rest } = item.given;
      item.given = compact({
        ...rest,
        tape: compact(place),
        unchanged: unchanged.filter((/** @type {number} */ index) => changing.has(index)),
        read: [...new Set(read)].filter((id) => changingVariables.has(/** @type {string} */ (id))),
      });
      if (self?.[0] !== 'u' || typeof self === 'string') item.given.this = self;
    }
    return { carved, stored };
  } finally {
    stop();
  }
}

/**
 * Work that a call queues may be shared with other calls, as in a scheduler, and then goes another way
 * when the call runs alone. Such a case ends when the call returns.
 * @type {(given: any, end: {taken: number}) => any}
 */
function endAtReturn(given, { taken }) {
  const { at } = given.tape;
  return Object.assign(given, {
    sync: true,
    tape: { ...given.tape, plan: taken > 0 ? [at, at + taken] : [], until: at + taken },
  });
}

const settlesLater = (/** @type {any} */ node) => node.later !== undefined;

/** @type {(given: any) => any} For a call that goes on, after the wait, in a state that others have made. */
function neverSettled(given) {
  const nodes = given.nodes.map((/** @type {any} */ node) => (settlesLater(node) ? { kind: 'promise' } : node));
  return JSON.parse(JSON.stringify({ ...given, nodes }));
}

/** @type {(carved: Carved, run: import('../replay/run.js').Result) => string | undefined} */
function disagreement({ fn, given, end }, run) {
  if (run.finding) return run.finding.message;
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

/** @type {(booted: BootedProgram, fn: Carved['fn'], call: {ordinal: number, given: any, expect: any, reached: number[]}) => object} */
export function caseLine(booted, fn, { ordinal, given, expect, reached }) {
  const summary = summarize(booted.printer(given, expect), fn.label, given, expect);
  const effects = booted.effectsOf(given);
  const key = createHash('sha256')
    .update(JSON.stringify([fn.id, { ...given, tape: given.tape.series, unchanged: 0, read: 0 }, expect, effects]))
    .digest('hex');
  const reaches = reached.map((index) => booted.program.functions[index].id);
  return { function: fn.id, ordinal, key, ...summary, reaches, given, expect };
}

/** @param {{program: string, tape: string, wanted: Record<string, number[]>, boot: string, cases: string, tolerance?: any}} job */
export function carve(job) {
  const program = loadProgram(job.program);
  const tape = readJson(job.tape);
  const earlier = existsSync(job.boot) ? readJson(job.boot) : undefined;
  const { carved, stored } = record(program, tape, job.wanted, earlier);
  const booted = new BootedProgram(program, tape, JSON.parse(JSON.stringify(stored)));
  // What differs between two boots of the original, such as a stack trace kept as text, says nothing about a candidate.
  stored.unsteady ??= booted.pairing?.differences.map(({ at, key }) => `${at} ${key}`) ?? [];
  if (!earlier) writeText(job.boot, JSON.stringify(stored));

  const dropped = [];
  const kept = [];
  for (const item of carved) {
    let given = JSON.parse(JSON.stringify(item.given));
    const learn = { taken: item.end.taken, steps: Math.min(tape.work, item.end.steps + 20_000) };
    let run = booted.run(given, { learn });
    if ((run.finding || run.state.stale) && given.nodes?.some(settlesLater))
      run = booted.run((given = neverSettled(item.given)), { learn });
    if (run.finding && item.lasting) run = booted.run(endAtReturn(given, item.end), { learn });
    const reason = disagreement(item, run);
    if (reason) dropped.push({ function: item.fn.id, ordinal: item.ordinal, reason });
    else
      kept.push({
        ...item,
        given,
        expect: JSON.parse(JSON.stringify({ ...run.actual, steps: run.steps })),
        reached: run.reached,
      });
  }
  // The other way round, to find a case that only passes after another.
  const lines = [];
  for (const { fn, ordinal, given, expect, reached } of kept.reverse()) {
    const { finding } = booted.check({ given, expect });
    if (finding)
      dropped.push({ function: fn.id, ordinal, reason: `it does not give the same result twice: ${finding.message}` });
    else lines.push(caseLine(booted, fn, { ordinal, given, expect, reached }));
  }
  writeLines(job.cases, lines.reverse());
  return { dropped };
}
