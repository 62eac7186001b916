// One of the runs that a shadow run keeps in step: a program on the tape, with a log of its calls.

import { callHooks } from '../offline/call-hooks.js';
import { findingsOf } from '../offline/deviations.js';
import { Session } from '../offline/session.js';
import { describeThrown } from '../compare/wording.js';
import { isObject } from '../value/builtins.js';
import { History } from './history.js';
import { watchMutators } from './mutators.js';

/** @typedef {import('./subjects.js').Subject} Subject */
/** @typedef {import('./history.js').Tracked} Tracked */

/** Past either of these, the further calls of a turn are not logged: three logs would not fit in memory. */
const [MOST_CALLS, MOST_WEIGHT] = [400_000, 40_000_000];
/** A candidate that has left the tape this often will not find its way back. */
const MOST_FAULTS = 300;
/** `Session.noteLevels` goes this deep for code that has no hooks, and may write to all that it is given. */
const UNHOOKED_LEVELS = 5;

export class Call {
  /** Its place in the log, and the place after the calls inside it. */
  index = 0;
  next = 0;
  start = 0;
  end = 0;
  /** How many steps of the tape came before its start, and before its end. */
  from = 0;
  to = 0;
  /** Until it ends, these three hold the run's counts at its start. */
  steps = 0;
  faults = 0;
  milliseconds = 0.5;
  firstChange = 0;
  /** @type {Tracked[] | null} What it may have written. */
  marked = null;
  /** @type {number[] | null} The writer of each before it. */
  earlierWriters = null;
  /** @type {Function | undefined} The class that it constructs. */
  target = undefined;
  threw = false;
  /** @type {unknown} */
  result = undefined;
  /** @type {Tracked[] | null} */
  changed = null;
  /** The log does not hold its whole outcome. */
  partial = false;
  /** @type {Call | null} The call of the other run that had the same inputs. */
  twin = null;
  verdict = 0;
  noisy = false;
  /** A call around it matched. */
  vouched = false;

  /**
   * @param {Subject} subject
   * @param {number} ordinal
   * @param {number} site
   * @param {unknown[]} inputs The receiver, then the arguments.
   * @param {number} key Equal for calls that can be twins.
   */
  constructor(subject, ordinal, site, inputs, key) {
    this.subject = subject;
    this.ordinal = ordinal;
    this.site = site;
    this.inputs = inputs;
    this.key = key;
  }
}

export class LoggedRun {
  /** @type {Call[]} The calls since `forget`, in the order of their starts. */
  calls = [];
  open = [new Call(/** @type {never} */ (null), 0, 0, [], 0)];
  /** Where the call that is being made stands, or 0. */
  site = 0;
  /** How many of its turns have ended at a question that the tape cannot answer. */
  unanswered = 0;
  /** @type {Format.Answer | undefined} The first way in which it has not followed the tape. */
  firstFault = undefined;
  /** @type {(subject: Subject, site: number, reason: string) => void} Told of each call that is not logged. */
  skip = () => {};

  /**
   * @param {import('../offline/program.js').Program} program
   * @param {Format.Tape} tape
   * @param {import('./subjects.js').Subjects} subjects
   * @param {import('../compare/tolerance.js').Tolerance} tolerance
   */
  constructor(program, tape, subjects, tolerance) {
    const session = (this.session = new Session(program, tape, 'shadow', { tolerance }));
    const { monitor, turns } = session;
    const history = (this.history = new History(session, this.open));
    this.subjects = subjects;
    const [read, write] = [history.read.bind(history), history.write.bind(history)];
    Object.assign(monitor, { touch: read, use: history.use.bind(history) });
    watchMutators(session.realm, write);

    const noteLevels = session.noteLevels.bind(session);
    session.noteLevels = (value, levels) => {
      monitor.touch = levels === UNHOOKED_LEVELS ? write : read;
      noteLevels(value, levels);
      monitor.touch = read;
    };
    turns.around = (at, run) => {
      this.site = 0;
      run();
    };
  }

  /** How often it has left the tape, or asked what the tape cannot answer. */
  get faults() {
    return this.session.port.alignment.deviations.length + this.unanswered;
  }

  /** @type {(step: number) => void} Runs the turns that start before this step. */
  runTo(step) {
    const { session } = this;
    try {
      if (session.hooks.length === 0) session.install((file) => this.hooks(file));
      session.turns.runTo(step, () => this.faults > MOST_FAULTS && this.giveUp());
    } catch (error) {
      session.monitor.stopped ??= { cause: 'load', message: `the code does not load: ${describeThrown(error)}` };
    }
    if (this.faults > 0 || session.monitor.stopped) this.firstFault ??= findingsOf(session).toAnswer();
    this.unwind(this.open[0]);
    this.history.settle(this.open[0], ++session.monitor.serial);
    if (session.monitor.stopped?.cause === 'unanswered' && !session.booting && ++this.unanswered < MOST_FAULTS)
      this.skipTo(step);
    session.booting = false;
  }

  /** @type {(step: number) => void} Gives up the rest of a turn. Later calls are still compared, where their inputs are the same. */
  skipTo(step) {
    const { port, monitor } = this.session;
    while (port.cursor.next >= 0 && port.cursor.next < step) port.take();
    monitor.stopped = null;
  }

  /** @returns {never} */
  giveUp() {
    return this.session.monitor.stop({ cause: 'lost-place', message: 'it has lost its place on the tape' });
  }

  forget() {
    this.calls = [];
    this.history.forget();
  }

  /** @type {(file: import('../offline/program.js').File) => object} */
  hooks(file) {
    const { session, history } = this;
    const { functions, index } = file;
    const files = session.program.files.length;
    const subjects = functions.map(({ id }) => this.subjects.byId.get(id));
    const hooksOf = callHooks(session, {
      wants: ({ number }) => subjects[number] !== undefined,
      open: ({ fn, ordinal, self, args, target }) =>
        this.enter(/** @type {Subject} */ (subjects[fn.number]), ordinal, self, args, target),
      close: (call, result, threw) => this.leave(call, result, threw),
    });
    return {
      ...hooksOf(file),
      write(/** @type {unknown} */ value) {
        if (isObject(value)) history.write(value);
        return value;
      },
      from: (/** @type {number} */ offset) => {
        const outer = this.site;
        this.site = 1 + offset * files + index;
        return outer;
      },
      back: (/** @type {number} */ outer, /** @type {unknown} */ value) => {
        this.site = outer;
        return value;
      },
    };
  }

  /** @type {(subject: Subject, ordinal: number, self: unknown, args: ArrayLike<unknown>, target: Function | undefined) => Call | null} */
  enter(subject, ordinal, self, args, target) {
    const { history, open, calls, subjects } = this;
    const { monitor, port } = this.session;
    const inputs = subject.inputs(self, args, target);
    const from = subjects.places[port.cursor.epoch];
    const key = subjects.keyOf(subject, from, inputs);
    const isFull = calls.length >= MOST_CALLS || history.weight > MOST_WEIGHT;
    const reason = subject.gone ? 'gone' : !subjects.isSampled(key) ? 'sample' : isFull ? 'size' : undefined;
    if (reason) {
      this.skip(subject, this.site, reason);
      return null;
    }
    const call = new Call(subject, ordinal, this.site, inputs, key);
    for (const input of inputs) if (isObject(input)) history.track(input, open[open.length - 1].start);
    call.start = ++monitor.serial;
    call.firstChange = history.changed.length;
    call.from = from;
    call.steps = monitor.steps;
    call.faults = this.faults;
    call.target = target;
    call.index = calls.push(call) - 1;
    open.push(call);
    for (const input of inputs) if (isObject(input)) history.read(input);
    monitor.on = true;
    this.site = 0;
    call.milliseconds = performance.now();
    return call;
  }

  /** @type {(call: Call, result: unknown, threw: boolean) => void} */
  leave(call, result, threw) {
    const { history } = this;
    const { monitor, port } = this.session;
    call.milliseconds = performance.now() - call.milliseconds;
    this.unwind(call);
    const made = call.target && !threw && !isObject(result) ? (call.inputs[0] ?? this.madeBy(call)) : undefined;
    call.result = made ?? result;
    if (isObject(call.result)) history.track(call.result, call.start);
    // A class sets its fields with no hook.
    if (isObject(made)) history.write(made);
    call.end = ++monitor.serial;
    history.settle(call, call.end);
    call.changed = history.changedBy(call);
    call.threw = threw;
    call.to = this.subjects.places[port.cursor.epoch];
    call.steps = monitor.steps - call.steps + 1;
    call.faults = monitor.stopped ? 1 : this.faults - call.faults;
    call.next = this.calls.length;
    this.open.pop();
    if (isObject(made)) history.write(made);
    this.site = call.site;
  }

  /** @type {(call: Call) => unknown} The constructor of a derived class has no `this` when it starts. */
  madeBy(call) {
    const base = this.calls.slice(call.index + 1).find(({ target }) => target === call.target);
    const prototype = Reflect.getOwnPropertyDescriptor(Object(call.target), 'prototype')?.value;
    const made =
      base?.result ??
      call.marked?.find(
        (it) => it.kind !== 'variable' && it.snapshotAt(Infinity).proto === prototype && it.born >= call.start,
      )?.subject;
    call.partial = made === undefined;
    return made;
  }

  /** @type {(call: Call) => void} Ends the calls inside this one whose hook failed, as it does when the stack is full. */
  unwind(call) {
    while (this.open.length > 1 && this.open[this.open.length - 1] !== call) {
      const lost = this.open[this.open.length - 1];
      lost.end = ++this.session.monitor.serial;
      this.history.settle(lost, lost.end);
      Object.assign(this.open.pop() ?? {}, { faults: 1, steps: 1, next: this.calls.length });
    }
  }
}
