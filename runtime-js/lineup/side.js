// One program on its own tape, run a step of the state at a time, with a log of its calls and of who made each effect.

import { promiseHooks } from 'node:v8';
import { callHooks } from '../offline/call-hooks.js';
import { codeOf, uncutText } from '../offline/details.js';
import { readLines } from '../offline/files.js';
import { hasOwnArguments } from '../offline/receivers.js';
import { UNSET } from '../offline/scopes.js';
import { Session } from '../offline/session.js';
import { readTape } from '../offline/stored.js';
import { foldTape } from '../offline/tape.js';
import { isObject } from '../value/builtins.js';
import { cancelAt, inputOf } from './cancels.js';
import { levelOf, pictureOf } from './level.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('../offline/call-hooks.js').CallStart} CallStart */
/** @typedef {import('./level.js').Look} Look */

/**
 * @typedef {object} Call
 * @property {Fn} fn
 * @property {Fn} [caller] None if the host called it.
 * @property {Fn} [author] The innermost changed function on the stack, itself included.
 * @property {Call} [edited] The innermost call of a changed function around it.
 * @property {Fn} [inside] The last changed function that ended within it.
 * @property {unknown} [self]
 * @property {unknown[]} [args] Only a call that is logged has them.
 * @property {unknown} [result]
 * @property {boolean} [threw]
 * @property {number} [end] Its place among the ends of all calls.
 * @property {Look} [before]
 * @property {Look} [after]
 */

/** @typedef {{event: string, fn: Fn | undefined, to: Fn | string, isGuess?: boolean, hasArguments?: boolean}} Handover `to` is a function, or a host object's class. */
/** @typedef {{name: string, id: string | null, isDeclared: boolean, value: unknown}} Variable */

/** How many calls of one function are logged in one step, and how many of the first get pictures. */
const LOGGED_CALLS = 5000;
const PICTURED_CALLS = 8;
const MOST_EVENTS = 16;
/** Vite's dev server keeps its port there, and books on the app's files, which may be renamed. */
const VITE_CLIENT = '/@vite/client';
const VITE_PREFIX = '__vite__';

export class Side {
  /** @type {Call[]} */
  stack = [];
  /** @type {Map<Fn, Call[]>} The logged calls of this step. */
  calls = new Map();
  /** @type {Map<number, Call | undefined>} The call that made each effect, by its place on the tape. */
  makers = new Map();
  /** @type {Map<number, string>} The whole text of each effect of this step that the tape has only in part. */
  uncut = new Map();
  /** @type {import('./cancels.js').Cancel[]} Those of this step. */
  cancels = [];
  /** @type {Map<string | undefined, Fn>} For each class of input, the last listener that it reached in this step, or the first changed function within that. */
  listeners = new Map();
  /** @type {Handover[]} Each function that was passed on together with the name of an event. */
  handovers = [];
  /** @type {Map<import('../offline/program.js').Variable, import('../offline/scopes.js').Cell | null>} Null if there are several. */
  closed = new Map();
  /** @type {unknown[]} */
  lastScopes = [];
  /** @type {Fn | undefined} The changed function whose asynchronous work is running. */
  resumed = undefined;
  /** @type {WeakMap<object, Fn>} */
  promiseAuthors = new WeakMap();
  step = -1;
  ends = 0;
  turnStart = 0;
  isLogging = false;

  /**
   * @param {import('../offline/program.js').Program} program
   * @param {Format.Recorded} recorded
   * @param {import('./versions.js').Versions} versions
   */
  constructor(program, { tape, stepEnds }, versions) {
    const folded = tape.endsWith('.jsonl') ? foldTape(readLines(tape)) : readTape(tape);
    const session = (this.session = new Session(program, folded, 'calls'));
    this.versions = versions;
    this.stepEnds = stepEnds;
    this.countsBefore = session.callCounts.slice();
    this.isChanged = program.functions.map((fn) => versions.isChanged(fn));
    this.isWatched = program.functions.map((fn) => this.isChanged[fn.index] || versions.watched.has(`${fn.id}`));
    /** @type {Look} */
    this.look = (object) => levelOf(session, object);
    session.port.observer = { step: (at) => this.noteStep(at), read() {}, series() {} };
    session.port.onEffect = (at, out, args) => {
      session.noteEffect(at, out, args);
      if (out.isCut) this.uncut.set(at, uncutText(out, args));
    };
    session.turns.between = () => (this.turnStart = session.monitor.serial);
    session.install(callHooks(session, { open: (start) => this.open(start), close: this.close.bind(this) }));
    session.monitor.restart(Infinity);
    // Each side runs the very code that its tape was recorded from.
    session.turns.learning = true;
  }

  /** Whether it has left its tape. The recorder is cut off when its page is left, which may be in the middle of a turn. */
  get isLost() {
    const { monitor, tape, port } = this.session;
    return !!monitor.stopped && !(tape.left && port.cursor.next < 0);
  }

  /** The step of the state in which its boot ends. */
  get bootStep() {
    return this.stepEnds.findIndex((_, step) => this.rangeOf(step)[1] >= this.session.tape.boot);
  }

  /** @type {(step: number) => [number, number]} Where a step of the state starts and ends on the tape. */
  rangeOf(step) {
    const { length } = this.session.tape.steps;
    const [start, end] = [this.stepEnds[step - 1] ?? 0, step < this.stepEnds.length - 1 ? this.stepEnds[step] : length];
    // A page that is left may have counted steps that it could no longer send.
    return [Math.min(start, length), Math.min(end, length)];
  }

  /** @type {(at: number) => number} How many steps had ended by this place on the tape. */
  stepsBefore(at) {
    return this.stepEnds.filter((end) => end <= at).length;
  }

  /** @type {(isLogging: boolean) => void} */
  beginStep(isLogging) {
    this.step++;
    this.calls = new Map();
    this.uncut.clear();
    this.cancels = [];
    this.listeners.clear();
    this.isLogging = isLogging;
    this.countsBefore = this.session.callCounts.slice();
  }

  /** @type {(end: number) => void} */
  runTo(end) {
    const { session, promiseAuthors } = this;
    const stop = promiseHooks.createHook({
      init: (promise) => {
        const author = this.maker()?.author;
        if (author && !session.turns.isQueuing) promiseAuthors.set(promise, author);
      },
      before: (promise) => (this.resumed = promiseAuthors.get(promise)),
      after: () => (this.resumed = undefined),
    });
    try {
      session.turns.runTo(Math.min(end, session.tape.boot));
      session.booting &&= end < session.tape.boot;
      session.turns.runTo(end);
    } finally {
      stop();
    }
  }

  /** @type {(fn: Fn) => number} In this step. */
  countOf({ index }) {
    return this.session.callCounts[index] - this.countsBefore[index];
  }

  /** @returns {Fn[]} In this step. */
  changedThatRan() {
    return this.session.program.functions.filter((fn) => this.isChanged[fn.index] && this.countOf(fn) > 0);
  }

  /** @type {(at: number) => Set<Fn>} The changed functions that were running when an effect was made. */
  runningAt(at) {
    const running = new Set();
    for (let call = this.makers.get(at); call; call = call.edited)
      if (this.isChanged[call.fn.index]) running.add(call.fn);
    return running;
  }

  /** @type {(at: number) => void} */
  noteStep(at) {
    this.makers.set(at, this.maker());
    const cancel = cancelAt(this.session, at);
    if (cancel) this.cancels.push(cancel);
  }

  /** @returns {Call | undefined} */
  maker() {
    return this.stack.at(-1) ?? (this.resumed && { fn: this.resumed, author: this.resumed });
  }

  /** @type {(start: CallStart) => Call} */
  open({ fn, scope, self, args, target }) {
    const outer = this.maker();
    /** @type {Call} */
    const call = { fn, caller: outer?.fn, author: this.isChanged[fn.index] ? fn : outer?.author };
    call.edited = outer && this.isChanged[outer.fn.index] ? outer : outer?.edited;
    this.stack.push(call);
    if (!outer || (call.author && !outer.author)) this.listeners.set(inputOf(this.session), fn);
    if (scope !== this.lastScopes[fn.index]) this.noteClosure(fn, scope);
    if (typeof args[0] === 'string' || typeof args[1] === 'string') this.noteHandover(fn, args);
    if (!this.isLogging || !this.isWatched[fn.index]) return call;

    const logged = this.calls.get(fn) ?? [];
    if (logged.length >= LOGGED_CALLS) return call;
    const ordinal = logged.push(call) - 1;
    this.calls.set(fn, logged);
    // A plain call of sloppy code gets the global object, whose variables may have become `let`.
    call.self = target || self === this.session.realm.global ? undefined : self;
    call.args = Array.from(args);
    // Later calls, ever further apart, have seen more of the step.
    if (ordinal < PICTURED_CALLS || (ordinal & (ordinal - 1)) === 0) {
      call.before = pictureOf(this.session, [call.self, ...call.args]);
      if (target) call.result = self;
    }
    return call;
  }

  /** @type {(call: Call, result: unknown, threw: boolean) => void} */
  close(call, result, threw) {
    this.stack.pop();
    const outer = this.stack.at(-1);
    if (outer) outer.inside = call.inside ?? (this.isChanged[call.fn.index] ? call.fn : outer.inside);
    if (!call.args) return;
    call.result = threw || isObject(result) ? result : (call.result ?? result);
    call.threw = threw;
    call.end = this.ends++;
    if (call.before) call.after = pictureOf(this.session, [call.result, call.self, ...call.args]);
  }

  /** @type {(fn: Fn, scope: CallStart['scope']) => void} A variable that outlives the turn which made it is state. */
  noteClosure(fn, scope) {
    if (!scope || scope.serial > this.turnStart) return;
    this.lastScopes[fn.index] = scope;
    for (const variable of this.session.program.mentionedBy(fn)) {
      const cell = variable.atModuleScope ? undefined : scope.cell(variable);
      if (cell)
        this.closed.set(variable, !this.closed.has(variable) || this.closed.get(variable) === cell ? cell : null);
    }
  }

  /**
   * As in `on('click.menu keyup', handler)`. A helper may take the event in another place, so each text is a guess.
   * @type {(to: Fn, args: ArrayLike<unknown>) => void}
   */
  noteHandover(to, args) {
    for (let i = 1; i < args.length; i++) {
      const fn = codeOf(this.session, args[i]);
      for (let at = 0; fn && at < i; at++) {
        const events = args[at];
        for (const event of typeof events === 'string' ? events.split(' ', MOST_EVENTS) : [])
          this.handovers.push({
            event: event.split('.')[0],
            fn,
            to,
            isGuess: at > 0,
            hasArguments: hasOwnArguments(this.session, args[i]),
          });
      }
    }
  }

  /** @returns {Variable[]} Each variable that exists only once, and each global. */
  variables() {
    const { session } = this;
    const { program, realm } = session;
    /** @type {Map<import('../offline/scopes.js').Cell, Variable>} */
    const found = new Map();
    const files = program.files.filter(({ entry }) => !entry.key?.endsWith(VITE_CLIENT));
    for (const variable of files.flatMap((file) => file.variables)) {
      const cell = this.closed.get(variable) ?? session.onlyCell(variable);
      if (cell) found.set(cell, { name: variable.name, id: variable.id, isDeclared: true, value: cell.get() });
    }
    for (const name of Object.keys(realm.global)) {
      const cell = session.global(name);
      if (!found.has(cell)) found.set(cell, { name, id: cell.id, isDeclared: false, value: cell.get() });
    }
    return [...found.values()].filter(({ name, value }) => value !== UNSET && !name.startsWith(VITE_PREFIX));
  }
}
