// The first offline run of a tape: does the original follow it, and which calls are worth a case?

import { callHooks } from '../offline/call-hooks.js';
import { rejectionsInWords } from '../offline/details.js';
import { findingsOf } from '../offline/deviations.js';
import { readLines } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { takeRejections } from '../offline/rejections.js';
import { Session } from '../offline/session.js';
import { BROWSER_KB, isOverflow, withStack } from '../offline/stack.js';
import { writeTape } from '../offline/stored.js';
import { foldTape } from '../offline/tape.js';

/** How many of a function's first calls are offered, and among how many it looks for as many again with other values. */
const FIRST_CALLS = 3;
const EARLY_CALLS = 32;
/** Boundaries are looked for in the first argument that is a number or a text, among so many. */
const ARGUMENTS = 4;
/** Far more than a page gets through while it is recorded; only a run that has left the tape gets here. */
const MOST_STEPS = 5e9;
/** An original that gets by with this has room to spare in a state replay. */
const TIGHT_KB = BROWSER_KB / 2;

/** @type {WeakSet<object>} The programs that have needed more. That may have been to compile them, which happens only once. */
const deepPrograms = new WeakSet();

/** @typedef {import('../offline/program.js').Program} Program */
/** @typedef {{session: Session, offers: Offers[], hasOverflowed: boolean}} Followed */
/** @typedef {Omit<Format.SurveyedCall, 'features'> & {features: (string | number)[], values: number}} Call */
/** @typedef {{fn: import('../offline/program.js').Fn, ordinal: number, start: number, epoch: number, values: number, size: number}} OpenCall */

/** A call during boot needs more of its state stored, and says less about the app in use. */
const costOf = (/** @type {Call} */ { steps, boot }) => (boot ? 4 * steps + 50 : steps);

/** @type {(result: unknown, threw: boolean) => string} */
function outcomeKind(result, threw) {
  if (threw) return 'throws';
  // The cheapest call often has zeros and empty texts, on which a wrong formula gives the right result.
  if (typeof result === 'number' && result !== 0) return Number.isInteger(result) ? 'integer' : 'fraction';
  if (result === '') return 'empty';
  return result === null ? 'null' : typeof result === 'boolean' ? `${result}` : typeof result;
}

/** @type {(hash: number, value: unknown) => number} Quick, since it runs for every call. A collision only costs a case. */
function mix(hash, value) {
  if (typeof value === 'number') return Math.imul(hash ^ value ^ Math.imul((value % 1) * 0x1000000, 31), 0x01000193);
  if (typeof value !== 'string') return Math.imul(hash ^ (value === true ? 1 : value ? 2 : 3), 0x01000193);
  const stride = 1 + (value.length >> 4);
  for (let at = value.length - 1; at >= 0; at -= stride) hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193);
  return mix(hash, value.length);
}

/** The calls of one function that may be worth a case. */
class Offers {
  /** @type {Map<string | number, {first: Call, cheapest: Call}>} By feature. */
  best = new Map();
  /** @type {Call[]} Early calls, no two with the same values. */
  early = [];
  /** @type {Call[]} The first few, then two of those that are ever further apart, and have seen more of the app's life. */
  spare = [];
  /** @type {{call: Call, size: number} | null} */
  least = null;
  /** @type {{call: Call, size: number} | null} */
  greatest = null;

  /** @type {(call: Call, size: number) => void} */
  add(call, size) {
    const { ordinal, features, values } = call;
    for (const feature of features) {
      const known = this.best.get(feature);
      if (!known) this.best.set(feature, { first: call, cheapest: call });
      else if (costOf(call) < costOf(known.cheapest)) known.cheapest = call;
    }
    if (ordinal < FIRST_CALLS) this.spare.push(call);
    else if ((ordinal & (ordinal - 1)) === 0) this.spare[FIRST_CALLS + (Math.log2(ordinal) & 1)] = call;
    if (
      ordinal < EARLY_CALLS &&
      this.early.length < FIRST_CALLS &&
      this.early.every((other) => other.values !== values)
    )
      this.early.push(call);
    if (Number.isNaN(size)) return;
    if (!this.least || size < this.least.size) this.least = { call, size };
    if (!this.greatest || size > this.greatest.size) this.greatest = { call, size };
  }

  /** @returns {Format.SurveyedCall[]} */
  all() {
    const boundaries = [this.least, this.greatest].flatMap((each) => each?.call ?? []);
    const chosen = [...this.best.values()].flatMap(({ first, cheapest }) => [cheapest, first]);
    const calls = [...new Set([...chosen, ...this.spare.filter(Boolean), ...this.early, ...boundaries])];
    return calls
      .sort((a, b) => a.ordinal - b.ordinal)
      .map((call) => ({
        ...call,
        features: call.features.map(String),
        values: call.values >>> 0,
        boundary: boundaries.includes(call),
      }));
  }
}

/** @type {(followed: Followed) => import('../offline/call-hooks.js').CallListener<OpenCall>} */
function surveyCalls(followed) {
  const { session, offers } = followed;
  const { monitor, branches, port, tape } = session;
  return {
    open({ fn, ordinal, args }) {
      let values = args.length;
      let size = NaN;
      for (let i = Math.min(args.length, ARGUMENTS) - 1; i >= 0; i--) {
        const value = args[i];
        values = mix(values, value);
        size = typeof value === 'number' ? value : typeof value === 'string' ? value.length : size;
      }
      return { fn, ordinal, start: monitor.steps, epoch: port.cursor.epoch, values, size };
    },
    close({ fn, ordinal, start, epoch, values, size }, result, threw) {
      if (threw) followed.hasOverflowed ||= isOverflow(result);
      if (monitor.stopped || fn.id === null) return;
      /** @type {Call['features']} */
      const features = [outcomeKind(result, threw)];
      for (let i = 0; i < fn.branches.length; i++) if (branches[fn.branches[i]] > start) features.push(i);
      values = mix(values, result);
      if (port.cursor.epoch > epoch) {
        features.push('effects');
        values = mix(values, tape.steps[epoch].do);
      }
      (offers[fn.index] ??= new Offers()).add(
        { function: fn.id, ordinal, steps: monitor.steps - start, boot: session.booting, features, values },
        size,
      );
    },
  };
}

/** @type {(program: Program, trace: string, stack: number) => Followed} */
function follow(program, trace, stack) {
  const session = new Session(program, foldTape(readLines(trace)), 'calls');
  /** @type {Followed} */
  const followed = { session, offers: new Array(program.functions.length), hasOverflowed: false };
  session.install(callHooks(session, surveyCalls(followed)));
  session.monitor.restart(MOST_STEPS);
  session.turns.learning = true;
  takeRejections();
  withStack(stack, () => session.runWholeTape());
  return followed;
}

/** @type {(program: Program, trace: string) => Followed} */
function followWithEnoughStack(program, trace) {
  const throwing = (/** @type {Session} */ { tape }) => tape.steps.filter((step) => step.throws).length;
  const course = (/** @type {Followed} */ { session }) =>
    `${session.monitor.steps} ${session.port.cursor.epoch} ${throwing(session)}`;
  const tight = deepPrograms.has(program) ? undefined : follow(program, trace, TIGHT_KB);
  if (tight && !tight.hasOverflowed && !tight.session.monitor.stopped && throwing(tight.session) === 0) return tight;
  const roomy = follow(program, trace, Infinity);
  if (tight && course(tight) !== course(roomy)) deepPrograms.add(program);
  if (deepPrograms.has(program)) roomy.session.tape.deep = true;
  return roomy;
}

/** @type {(job: Extract<Format.Job, {job: 'survey'}>) => Format.Survey} */
export function survey(job) {
  const { session, offers } = followWithEnoughStack(loadProgram(job.program), job.trace);
  const { monitor, port, program, tape, callCounts } = session;

  // The recorder is cut off when its page is left, which may be in the middle of a turn.
  if (tape.left && monitor.stopped && port.cursor.next < 0 && port.alignment.deviations.length > 0) tape.cut = true;
  tape.work = monitor.steps;
  const reasons = takeRejections();
  if (reasons.length > 0)
    Object.assign(tape, { rejections: reasons.length, rejected: rejectionsInWords(session, reasons) });
  writeTape(job.tape, tape);
  const ran = program.functions.filter(({ index }) => callCounts[index] > 0);
  return {
    divergence: tape.cut ? undefined : findingsOf(session).message,
    needsBrowser: !!(tape.cut || tape.deep),
    page: tape.page,
    scripts: [...new Set(tape.steps.filter(({ turn }) => turn === 'script').map((step) => `${step.with?.[0]}`))],
    ran: Object.fromEntries(ran.map(({ id, index }) => [id, callCounts[index]])),
    calls: offers.flatMap((each) => each.all()),
  };
}
