// Runs one case on a set stage: the call, what was done with its generator, and its asynchronous work.

import { Listeners } from '../host/exchange.js';
import { Cursor } from '../offline/cursor.js';
import { takeRejections } from '../offline/rejections.js';
import { Closure } from '../offline/scopes.js';
import { STOP } from '../offline/watch.js';
import { isObject } from '../value/builtins.js';
import { Observer } from './observe.js';

/**
 * @typedef {object} Result
 * @property {import('../offline/watch.js').Finding | null} finding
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

/** @type {(stage: import('./stage.js').Stage, options: Options) => void} */
function placeOnTape({ bench, given, decode }, { allowed = [] }) {
  const { player, tape } = bench.session;
  const { at = 0, until = 0, plan = [], series = {}, repetitions = {}, links = {} } = given.tape ?? {};
  player.cursor = new Cursor(tape, plan, at, until);
  player.cursor.repetitions = new Map(Object.entries(repetitions));
  Object.assign(player, {
    ownSeries: series,
    seriesAt: {},
    deviations: [],
    allowed,
    guessed: null,
    overtaken: [],
    listeners: new Listeners(),
  });
  Object.assign(player.answers, { links: new Map(), settlers: new Map() });
  for (const [name, encoded] of Object.entries(links)) {
    const value = decode(encoded);
    player.answers.links.set(name, value);
    const listener = name.match(/^listener (\d+) (.*)$/s);
    if (listener) player.listen(value, listener[2], Number(listener[1]));
  }
}

/** @type {(stage: import('./stage.js').Stage, args: any[], calls: string[]) => void} A call to a function that was passed in is an effect. */
function watchCallbacks({ bench }, args, calls) {
  const { program, player } = bench.session;
  bench.callbacks = args.flatMap((value, position) => {
    const fn = typeof value === 'function' && !bench.stubs.has(value) && program.functionOf(value);
    if (!fn) return [];
    const called = () =>
      calls.length < MOST_CALLS && calls.push(`args[${position}] after ${player.cursor.taken} host steps`);
    return [{ index: fn.index, scope: Closure.scopeOf(value), called }];
  });
}

/** @type {(stage: import('./stage.js').Stage, options: Options) => Result} */
export function runCase(stage, options) {
  const { bench, given, decode, watch } = stage;
  const { realm, player } = bench.session;
  /** @type {Result} */
  const result = { finding: null, actual: null, steps: 0, syncSteps: 0, reached: [] };
  /** @type {string[]} */
  const calls = [];
  watch.restart(Infinity);
  Object.assign(watch, { touch: stage.touch, use: stage.use.bind(stage) });
  try {
    stage.set();
    placeOnTape(stage, options);
    const [fn, self, target] = [given.subject, given.this, given.new].map(decode);
    const args = (given.args ?? []).map(decode);
    const resumes = (given.resumed ?? []).map((/** @type {any[]} */ [method, value]) => [method, decode(value)]);
    stage.finishWork();
    realm.drain();
    takeRejections();
    stage.mirrorIn();

    watchCallbacks(stage, args, calls);
    bench.reached = result.reached;
    watch.restart(fuelFor(options.learn?.steps ?? options.steps ?? 0));
    watch.on = true;
    for (const value of [self, ...args]) if (isObject(value)) stage.touch(value);
    const outcome = attempt(() => invoke(fn, self, args, target));
    result.syncSteps = watch.steps;
    if (outcome.threw && outcome.result !== STOP) result.thrown = { error: outcome.result };
    const resumed = outcome.threw
      ? []
      : resumes.map((/** @type {any[]} */ [method, value]) => attempt(() => outcome.result[method](value)));
    if (!given.sync) {
      realm.drain();
      finishWaiting(stage, options);
    }
    while (!watch.stopped && given.sync && player.cursor.peek()) player.miss();
    stage.mirrorOut();
    watch.on = false;
    result.steps = watch.steps;
    if (!watch.stopped) result.actual = new Observer(stage).observe(outcome, resumed, calls);
    // The observer has handled those that it found, and compares them by value.
    const rejections = result.actual && !given.sync ? takeRejections() : 0;
    if (rejections > 0) result.actual.rejections = rejections;
    if (result.actual && player.deviations.length > 0) result.actual.effects = player.deviations;
  } catch (error) {
    if (error !== STOP)
      watch.stopped ??= {
        verdict: 'inconclusive',
        message: `its state cannot be built: ${/** @type {Error} */ (error)?.message}`,
      };
  }
  result.finding = watch.stopped;
  // Work that is still queued ends at its first hook, and what it touches before that is undone too.
  Object.assign(watch, {
    on: true,
    limit: -1,
    stopped: watch.stopped ?? { verdict: 'inconclusive', message: 'the case has ended' },
  });
  const { stale } = stage;
  realm.drain();
  stage.stale = stale;
  watch.on = false;
  return result;
}

/**
 * Goes on along the tape. A promise that something else settled is settled here when the call can get no further.
 * @type {(stage: import('./stage.js').Stage, options: Options) => void}
 */
function finishWaiting(stage, options) {
  const { realm, turns, watch } = stage.bench.session;
  for (;;) {
    turns.runTo(Infinity, () => stage.waiting.length > 0 || endEarly(stage, options));
    const next = watch.stopped ? undefined : stage.waiting.sort((a, b) => a.order - b.order).shift();
    if (!next) return;
    next.settle();
    realm.drain();
  }
}

/**
 * Work that waited for something outside the case never runs when the call runs alone. The case ends there.
 * @type {(stage: import('./stage.js').Stage, options: Options) => boolean}
 */
function endEarly({ bench, given }, { learn }) {
  const { cursor } = bench.session.player;
  if (!learn || cursor.taken < learn.taken) return false;
  const plan = [...cursor.plan.slice(0, cursor.range + 1), cursor.next];
  given.tape.plan = plan.at(-2) === plan.at(-1) ? plan.slice(0, -2) : plan;
  given.tape.until = cursor.next;
  return true;
}
