// Runs one case whose state is in place: the call, what was done with its generator, and its asynchronous work.

import { types } from 'node:util';
import { Listeners } from '../host/exchange.js';
import { Alignment } from '../offline/alignment.js';
import { Cursor } from '../offline/cursor.js';
import { STOP } from '../offline/monitor.js';
import { takeRejections } from '../offline/rejections.js';
import { Series } from '../offline/series.js';
import { isObject } from '../value/builtins.js';
import { ExpectEncoder } from './expect.js';

/** @typedef {import('./case-state.js').CaseState} CaseState */
/** @typedef {import('./expect.js').Ending} Ending */

/**
 * @typedef {object} Result
 * @property {Format.Expect | null} actual What it did, unless it was stopped.
 * @property {number} steps
 * @property {number} syncSteps Up to the call's return.
 * @property {number[]} reached
 * @property {{error: unknown}} [thrown]
 * @property {boolean} [missedReturn] It went on after its return, unforeseen, so its state at the return is not known.
 */

/**
 * @typedef {object} Options
 * @property {number} patience How many deviations from the tape it goes on past.
 * @property {Format.Deviation[]} [accepted]
 * @property {number} [steps] What the original took.
 * @property {number} [taken] While carving, how many steps of the tape the call itself took.
 * @property {boolean} [notesReturn]
 * @property {boolean} [isFirm] No property is defined loose.
 */

/** A refactor may cost many more steps than the original took; a hang costs more still. */
const fuelFor = (/** @type {number} */ steps) => 50 * steps + 300_000;

/** @type {(run: () => unknown) => Ending} */
function attempt(run) {
  try {
    return { threw: false, result: run() };
  } catch (error) {
    return { threw: true, result: error };
  }
}

/** @type {(fn: Function, self: unknown, args: unknown[], target: unknown) => unknown} */
function invoke(fn, self, args, target) {
  if (typeof target === 'function') return Reflect.construct(fn, args, target);
  if (!isObject(self) || !/^class\b/.test(Function.prototype.toString.call(fn))) return Reflect.apply(fn, self, args);
  // `Parent.call(this)` has become `super()`: what the class puts on a new object goes on the receiver.
  const Receiver = function () {};
  Receiver.prototype = Reflect.getPrototypeOf(self);
  Object.defineProperties(self, Object.getOwnPropertyDescriptors(Reflect.construct(fn, args, Receiver)));
  return undefined;
}

/** @type {(state: CaseState, options: Options) => void} */
function placeOnTape({ booted, given, decode }, { patience, accepted }) {
  const { port, tape, handed } = booted.session;
  const { at = 0, until = 0, plan = [], series = {}, repetitions = {}, links = {} } = given.tape ?? {};
  port.cursor = new Cursor(tape, plan, at, until);
  port.cursor.repetitions = new Map(Object.entries(repetitions));
  port.alignment = new Alignment(port, patience, accepted);
  port.series = new Series(port, series);
  port.overtaken = [];
  port.listeners = new Listeners();
  port.values.links = new Map();
  port.values.settlers = new Map();
  if (handed.size > 0) handed.clear();
  for (const [name, encoded] of Object.entries(links)) {
    const value = decode(encoded);
    port.values.links.set(name, value);
    const [, effect, place] = /^listener (\d+) (.*)$/s.exec(name) ?? [];
    if (effect) port.listeners.add({ listener: Object(value), place }, Number(effect));
  }
}

/** @type {(state: CaseState, options: Options) => Result} Why it was stopped, if it was, is with the monitor. */
export function runCase(state, options) {
  const { monitor } = state;
  const { realm } = state.context;
  /** @type {Result} */
  const result = { actual: null, steps: 0, syncSteps: 0, reached: [] };
  monitor.restart(Infinity);
  /** @type {object | undefined} Code often uses one object several times in a row. */
  let last;
  monitor.touch = (object) => {
    state.hasLooked = true;
    if (object !== last) state.touch((last = object));
  };
  monitor.use = state.use;
  state.booted.session.isRebuilt = (object) => state.refs.has(object);
  try {
    placeOnTape(state, options);
    play(state, options, result);
  } catch (error) {
    const message = `its state cannot be built: ${/** @type {Error} */ (error)?.message}`;
    if (error !== STOP) monitor.stopped ??= { cause: 'unstorable', message };
  }
  // Work that is still queued ends at its first hook, and what it touches before that is undone too.
  const { stopped } = monitor;
  const { stale } = state;
  Object.assign(monitor, {
    on: true,
    limit: -1,
    stopped: stopped ?? { cause: 'lost-place', message: 'the case has ended' },
  });
  realm.drain();
  Object.assign(monitor, { on: false, stopped });
  if (monitor.steps !== result.steps) state.after = null;
  state.stale = stale;
  if (stopped) result.actual = null;
  return result;
}

/** @type {(state: CaseState, options: Options, result: Result) => void} */
function play(state, options, result) {
  const { booted, given, decode, monitor, callbacks } = state;
  const { realm, port } = booted.session;
  state.set();
  const subject = /** @type {Function} */ (decode(given.subject));
  const self = given.this === undefined ? undefined : decode(given.this);
  const target = given.new && decode(given.new);
  const args = (given.args ?? []).map(decode);
  const resumes = (given.resumed ?? []).map(([method, value]) => ({ method, value: decode(value) }));
  state.finishWork();
  realm.drain();
  takeRejections();
  state.mirrorIn();

  callbacks.addArguments(args);
  booted.reached = result.reached;
  monitor.restart(fuelFor(options.steps ?? 0));
  monitor.on = true;
  for (const value of [self, ...args]) if (isObject(value)) state.touch(value);
  state.hasLooked = false;
  port.callStart = port.cursor.epoch;
  const ending = attempt(() => invoke(subject, self, args, target));
  port.callStart = -1;
  callbacks.hasReturned = true;
  result.syncSteps = monitor.steps;
  if (ending.threw && ending.result !== STOP) result.thrown = { error: ending.result };

  const hasReturn = state.context.version > 1 && !given.sync && resumes.length === 0;
  const mayGoOn =
    options.notesReturn || types.isPromise(ending.result) || port.cursor.peek() || state.waiting.length > 0;
  const atReturn = hasReturn && mayGoOn && !monitor.stopped ? stateNow(state) : undefined;
  const resumed = ending.threw
    ? []
    : resumes.map(({ method, value }) => attempt(() => Object(ending.result)[method](value)));
  if (!given.sync) finishWaiting(state, options);
  while (!monitor.stopped && given.sync && port.cursor.peek()) port.alignment.miss();
  state.mirrorOut();
  monitor.on = false;
  result.steps = monitor.steps;
  if (monitor.stopped) return;
  result.missedReturn = hasReturn && !atReturn && result.steps > result.syncSteps;
  result.actual = whatItDid(state, ending, resumed);
  if (atReturn && !isStateOf(atReturn, stateNow(state))) result.actual.atReturn = atReturn;
}

/** @type {(state: CaseState) => Format.AtReturn} */
function stateNow(state) {
  const encoder = new ExpectEncoder(state, false);
  /** @type {Format.AtReturn} */
  const now = { taken: state.booted.session.port.cursor.taken };
  encoder.addState(now);
  encoder.addNodes(now);
  return now;
}

/** @type {(a: Format.AtReturn, b: Format.AtReturn) => boolean} */
const isStateOf = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @type {(state: CaseState, ending: Ending, resumed: Ending[]) => Format.Expect} */
function whatItDid(state, ending, resumed) {
  const { port, handed } = state.booted.session;
  const encoder = new ExpectEncoder(state, true);
  /** @type {Format.Expect} */
  const actual = encoder.outcome(ending);
  if (resumed.length > 0) actual.resumed = resumed.map((step) => encoder.outcome(step));
  state.callbacks.addTo(encoder, actual);
  if (state.settled.length > 0) actual.settled = state.settled.map(([ref, value]) => [ref, encoder.value(value)]);
  encoder.addState(actual);
  // A case that ends at its return leaves work in the queue, and that may run with no step.
  if (!state.given.sync) state.after = encoder.after;
  for (const [name, value] of handed) (actual.handed ??= {})[name.slice('app '.length)] = encoder.value(value);
  encoder.addNodes(actual);
  // The encoder has handled the promises that it found, and they are compared by value.
  const reasons = state.given.sync ? [] : takeRejections();
  if (reasons.length > 0) actual.rejections = reasons.length;
  if (reasons.length > 0 && state.context.version > 1) {
    actual.rejected = reasons.map((reason) => encoder.value(reason));
    encoder.addNodes(actual);
  }
  if (port.alignment.deviations.length > 0) actual.effects = port.alignment.deviations;
  return actual;
}

/**
 * Goes on along the tape. A promise that something else settled is settled here when the call can get no further.
 * @type {(state: CaseState, options: Options) => void}
 */
function finishWaiting(state, options) {
  const { realm, turns, monitor } = state.booted.session;
  for (;;) {
    realm.drain();
    turns.runTo(Infinity, () => state.waiting.length > 0 || endEarly(state, options));
    const next = monitor.stopped ? undefined : state.waiting.sort((a, b) => a.order - b.order).shift();
    if (!next) return;
    next.settle();
  }
}

/**
 * Work that waited for something outside the case never runs when the call runs alone. The case ends there.
 * @type {(state: CaseState, options: Options) => boolean}
 */
function endEarly({ booted, given }, { taken }) {
  const { cursor } = booted.session.port;
  if (taken === undefined || cursor.taken < taken) return false;
  const plan = [...cursor.plan.slice(0, cursor.range + 1), cursor.next];
  given.tape = { ...given.tape, plan: plan.at(-2) === plan.at(-1) ? plan.slice(0, -2) : plan, until: cursor.next };
  return true;
}
