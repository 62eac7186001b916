// Runs one case: the call, what was done with its generator, and its asynchronous work.

import { Listeners } from '../host/exchange.js';
import { Cursor } from '../offline/cursor.js';
import { takeRejections } from '../offline/rejections.js';
import { Closure } from '../offline/scopes.js';
import { STOP } from '../offline/monitor.js';
import { isObject } from '../value/builtins.js';
import { ExpectEncoder } from './observe.js';

/**
 * @typedef {object} Result
 * @property {import('../offline/monitor.js').Finding | null} finding
 * @property {any} actual What it did, unless it was stopped.
 * @property {number} steps
 * @property {number} syncSteps Up to the call's return.
 * @property {number[]} reached
 * @property {{error: any}} [thrown]
 */

/**
 * @typedef {object} Options
 * @property {{taken: number, steps: number}} [learn] For the original: how many steps of the tape the call itself took.
 * @property {import('../offline/cursor.js').Deviation[] | 'any'} [allowed]
 * @property {number} [steps] What the original took.
 */

const MOST_CALLS = 100;
/** A refactor may cost many more steps than the original took; a hang costs more still. */
const fuelFor = (/** @type {number} */ steps) => 50 * steps + 300_000;

/** @type {(run: () => any) => {threw: boolean, result: any}} */
function attempt(run) {
  try {
    return { threw: false, result: run() };
  } catch (error) {
    return { threw: true, result: error };
  }
}

/** @type {(fn: any, self: any, args: any[], target: any) => any} */
function invoke(fn, self, args, target) {
  if (target) return Reflect.construct(fn, args, target);
  if (!isObject(self) || !/^class\b/.test(Function.prototype.toString.call(fn))) return Reflect.apply(fn, self, args);
  // `Parent.call(this)` has become `super()`: what the class puts on a new object goes on the receiver.
  const Receiver = function () {};
  Receiver.prototype = Reflect.getPrototypeOf(self);
  Object.defineProperties(self, Object.getOwnPropertyDescriptors(Reflect.construct(fn, args, Receiver)));
  return undefined;
}

/** @type {(state: import('./case-state.js').CaseState, options: Options) => void} */
function placeOnTape({ booted, given, decode }, { allowed = [] }) {
  const { port, tape } = booted.session;
  const { at = 0, until = 0, plan = [], series = {}, repetitions = {}, links = {} } = given.tape ?? {};
  port.cursor = new Cursor(tape, plan, at, until);
  port.cursor.repetitions = new Map(Object.entries(repetitions));
  Object.assign(port, {
    ownSeries: series,
    seriesAt: {},
    deviations: [],
    allowed,
    guessed: null,
    overtaken: [],
    listeners: new Listeners(),
  });
  Object.assign(port.values, { links: new Map(), settlers: new Map() });
  for (const [name, encoded] of Object.entries(links)) {
    const value = decode(encoded);
    port.values.links.set(name, value);
    const listener = name.match(/^listener (\d+) (.*)$/s);
    if (listener) port.listen(value, listener[2], Number(listener[1]));
  }
}

/** @type {(state: import('./case-state.js').CaseState, args: any[], calls: string[]) => void} A call to a function that was passed in is an effect. */
function watchCallbacks({ booted }, args, calls) {
  const { program, port } = booted.session;
  booted.callbacks = args.flatMap((value, position) => {
    const fn = typeof value === 'function' && !booted.stubs.has(value) && program.functionOf(value);
    if (!fn) return [];
    const called = () =>
      calls.length < MOST_CALLS && calls.push(`args[${position}] after ${port.cursor.taken} host steps`);
    return [{ index: fn.index, scope: Closure.scopeOf(value), called }];
  });
}

/** @type {(state: import('./case-state.js').CaseState, options: Options) => Result} */
export function runCase(state, options) {
  const { booted, given, decode, monitor } = state;
  const { realm, port } = booted.session;
  /** @type {Result} */
  const result = { finding: null, actual: null, steps: 0, syncSteps: 0, reached: [] };
  /** @type {string[]} */
  const calls = [];
  monitor.restart(Infinity);
  Object.assign(monitor, { touch: state.touch, use: state.use.bind(state) });
  try {
    state.set();
    placeOnTape(state, options);
    const [fn, self, target] = [given.subject, given.this, given.new].map(decode);
    const args = (given.args ?? []).map(decode);
    const resumes = (given.resumed ?? []).map((/** @type {any[]} */ [method, value]) => [method, decode(value)]);
    state.finishWork();
    realm.drain();
    takeRejections();
    state.mirrorIn();

    watchCallbacks(state, args, calls);
    booted.reached = result.reached;
    monitor.restart(fuelFor(options.learn?.steps ?? options.steps ?? 0));
    monitor.on = true;
    for (const value of [self, ...args]) if (isObject(value)) state.touch(value);
    const outcome = attempt(() => invoke(fn, self, args, target));
    result.syncSteps = monitor.steps;
    if (outcome.threw && outcome.result !== STOP) result.thrown = { error: outcome.result };
    const resumed = outcome.threw
      ? []
      : resumes.map((/** @type {any[]} */ [method, value]) => attempt(() => outcome.result[method](value)));
    if (!given.sync) {
      realm.drain();
      finishWaiting(state, options);
    }
    while (!monitor.stopped && given.sync && port.cursor.peek()) port.miss();
    state.mirrorOut();
    monitor.on = false;
    result.steps = monitor.steps;
    if (!monitor.stopped) result.actual = new ExpectEncoder(state).observe(outcome, resumed, calls);
    // The observer has handled those that it found, and compares them by value.
    const rejections = result.actual && !given.sync ? takeRejections() : 0;
    if (rejections > 0) result.actual.rejections = rejections;
    if (result.actual && port.deviations.length > 0) result.actual.effects = port.deviations;
  } catch (error) {
    if (error !== STOP)
      monitor.stopped ??= {
        verdict: 'inconclusive',
        message: `its state cannot be built: ${/** @type {Error} */ (error)?.message}`,
      };
  }
  result.finding = monitor.stopped;
  // Work that is still queued ends at its first hook, and what it touches before that is undone too.
  Object.assign(monitor, {
    on: true,
    limit: -1,
    stopped: monitor.stopped ?? { verdict: 'inconclusive', message: 'the case has ended' },
  });
  const { stale } = state;
  realm.drain();
  state.stale = stale;
  monitor.on = false;
  return result;
}

/**
 * Goes on along the tape. A promise that something else settled is settled here when the call can get no further.
 * @type {(state: import('./case-state.js').CaseState, options: Options) => void}
 */
function finishWaiting(state, options) {
  const { realm, turns, monitor } = state.booted.session;
  for (;;) {
    turns.runTo(Infinity, () => state.waiting.length > 0 || endEarly(state, options));
    const next = monitor.stopped ? undefined : state.waiting.sort((a, b) => a.order - b.order).shift();
    if (!next) return;
    next.settle();
    realm.drain();
  }
}

/**
 * Work that waited for something outside the case never runs when the call runs alone. The case ends there.
 * @type {(state: import('./case-state.js').CaseState, options: Options) => boolean}
 */
function endEarly({ booted, given }, { learn }) {
  const { cursor } = booted.session.port;
  if (!learn || cursor.taken < learn.taken) return false;
  const plan = [...cursor.plan.slice(0, cursor.range + 1), cursor.next];
  given.tape.plan = plan.at(-2) === plan.at(-1) ? plan.slice(0, -2) : plan;
  given.tape.until = cursor.next;
  return true;
}
