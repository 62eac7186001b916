// The second offline run: while a chosen call or its asynchronous work runs, notes all that it touches.

import { promiseHooks } from 'node:v8';
import { types } from 'node:util';
import { replaceBuiltin } from '../host/disguise.js';
import { WINDOW } from '../host/membrane.js';
import { callHooks } from '../offline/call-hooks.js';
import { behindBuiltin, touchBehind } from '../offline/heap.js';
import { isObject, ownList } from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';
import { takeSnapshot } from '../value/snapshot.js';

/** How many turns, and how many steps of a generator, one case follows. */
const MOST_TURNS = 40;
/** Beyond this, a case is the work of the whole app and not of one function. */
const MOST_LATER_STEPS = 200_000;

/** One call, as it happened. */
export class WatchedCall {
  /** @type {Map<object, import('../value/snapshot.js').Snapshot>} Each object as it was when first touched. */
  objects = new Map();
  /** @type {Map<import('../offline/scopes.js').Cell, unknown>} */
  cells = new Map();
  /** @type {number[]} Its steps of the tape, as pairs of start and end. */
  plan = [];
  /** @type {Map<string, unknown>} */
  links = new Map();
  /** @type {Record<string, Format.Plain[]>} */
  series = {};
  /** @type {Map<string, number>} How often a question had been asked already when the call began. */
  repetitions = new Map();
  /** @type {[string, unknown][]} What was done with the generator that it returned. */
  resumed = [];
  /** Whether it made a promise or a generator, and so may go on after it returns. */
  lasting = false;
  /** @type {Set<object>} The promises of others that it waits for. */
  awaited = new Set();
  turns = 0;
  taken = 0;
  /** @type {{threw: boolean, result: unknown, steps: number, taken: number} | null} */
  end = null;
  /** How many calls in it, itself included, may have ended before their body began. Replay counts no step for those. */
  unentered = 0;

  /**
   * @param {import('../offline/session.js').Session} session
   * @param {Omit<import('../offline/call-hooks.js').CallStart, 'args'> & {args: unknown[]}} call
   */
  constructor({ monitor, port, booting }, call) {
    this.call = call;
    this.boot = booting;
    this.serial = ++monitor.serial;
    this.start = monitor.steps;
    this.at = this.until = port.cursor.epoch;
  }
}

export class CallWatcher {
  /** @type {WatchedCall[]} Those to which the running code belongs, the innermost last. */
  active = [];
  /** @type {WatchedCall[]} Those that have returned, and wait to be written. */
  finished = [];
  /** Changes whenever `active` gains a member, who has seen nothing yet. */
  generation = 0;
  /** @type {Map<unknown, number>} */
  seen = new Map();
  /** @type {WeakMap<object, WatchedCall[]>} To whom each promise or generator belongs. */
  owners = new WeakMap();
  /** @type {WeakMap<object, number>} */
  settledAt = new WeakMap();
  /** @type {Map<string, {serial: number, owners: WatchedCall[]}>} */
  madeLinks = new Map();

  /**
   * @param {import('../offline/session.js').Session} session
   * @param {Record<string, number[]>} wanted
   */
  constructor(session, wanted) {
    const { monitor, port, program, turns } = session;
    this.session = session;
    this.context = session.context;
    this.wanted = program.functions.map(({ id }) =>
      id !== null && Object.hasOwn(wanted, id) ? new Set(wanted[id]) : null,
    );
    /** The app may replace `Promise` and its kin, and no hook stands where it uses one. */
    this.languageCells = [...(session.context.version > 1 ? LANGUAGE : [])]
      .filter((name) => isObject(Reflect.get(session.realm.own, name)))
      .map((name) => session.global(String(name)));
    this.touch = this.touch.bind(this);
    monitor.touch = this.touch;
    monitor.use = (cell) => this.use(cell);
    port.values.onLink = (name, value, made) => this.link(name, value, made);
    port.observer = {
      step: (at) => this.step(at),
      read: (question, repetition) => this.read(question, repetition),
      series: (name, value) => this.series(name, value),
    };
    turns.around = (at, run) => this.within(this.ownersOfTurn(at), run);
    this.followGenerators();
  }

  hooks() {
    return callHooks(this.session, {
      wants: ({ index }, ordinal) => this.wanted[index] !== null && this.wanted[index].has(ordinal),
      open: ({ self, args, ...start }) =>
        this.open({
          ...start,
          // A function that text calls by its bare name gets the scope of that text.
          self: start.target ? undefined : this.session.shared.t(self),
          args: ownList(args),
        }),
      close: (watched, result, threw) => this.close(watched, result, threw),
      afterMoved: (_watched, result, threw) => {
        if (threw || types.isGeneratorObject(result))
          for (const each of this.active) each.unentered += Number(!each.end);
      },
    });
  }

  /** @type {(call: WatchedCall['call']) => WatchedCall} */
  open(call) {
    const watched = new WatchedCall(this.session, call);
    this.activate([...this.active, watched]);
    for (const value of [call.self, call.target, ...call.args]) if (isObject(value)) this.touch(value);
    if (call.target) this.session.noteLevels(Reflect.getOwnPropertyDescriptor(call.target, 'prototype')?.value, 1);
    for (const cell of this.languageCells) this.use(cell);
    // A refactor may read a closure's variable on a path that did not read it before.
    for (const variable of this.session.program.mentionedBy(call.fn)) {
      const cell = variable.atModuleScope ? undefined : call.scope.cell(variable);
      if (cell) this.use(cell);
    }
    return watched;
  }

  /** @type {(watched: WatchedCall, result: unknown, threw: boolean) => void} */
  close(watched, result, threw) {
    watched.end = { threw, result, steps: this.session.monitor.steps - watched.start, taken: watched.taken };
    if (!threw && types.isGeneratorObject(result) && !this.owners.has(result)) this.own(result, [watched]);
    this.activate(this.active.filter((other) => other !== watched));
    if (!this.session.monitor.stopped) this.finished.push(watched);
  }

  /** @type {(calls: WatchedCall[]) => void} */
  activate(calls) {
    for (const watched of this.active) watched.until = this.session.port.cursor.epoch;
    if (calls.some((watched) => !this.active.includes(watched))) this.generation++;
    this.active = calls;
    this.session.monitor.on = calls.length > 0;
    if (calls.length === 0 && this.seen.size > 0) this.seen.clear();
  }

  /** @type {<T>(calls: WatchedCall[], run: () => T) => T} */
  within(calls, run) {
    const outer = this.active;
    this.activate([...new Set([...outer, ...calls])]);
    try {
      return run();
    } finally {
      this.activate(outer);
    }
  }

  /** @param {object} object */
  touch(object) {
    if (this.seen.get(object) === this.generation) return;
    this.seen.set(object, this.generation);
    const { realm, membrane } = this.session;
    const isBuiltin = realm.names.has(object);
    if ((isBuiltin && this.context.version < 2) || membrane.hostOf(object)?.id === WINDOW) return;
    let snapshot;
    for (const { objects } of this.active)
      if (!objects.has(object))
        objects.set(object, (snapshot ??= takeSnapshot(this.context, isBuiltin ? behindBuiltin(object) : object)));
    if (!snapshot) return;
    touchBehind(this.context, object, snapshot, this.touch);
    // `join`, `concat.apply` and `new Map` look into the arrays that an array holds.
    if (snapshot.items && snapshot.items.length <= 64)
      for (const item of snapshot.items)
        if (isObject(item) && !types.isProxy(item) && Array.isArray(item)) this.touch(item);
  }

  /** @param {import('../offline/scopes.js').Cell} cell */
  use(cell) {
    if (cell.mark === this.generation) return;
    cell.mark = this.generation;
    for (const { cells, serial } of this.active)
      if (!cells.has(cell) && !(cell.scope && cell.scope.serial > serial)) cells.set(cell, cell.get());
  }

  /** @param {number} at */
  step(at) {
    for (const watched of this.active) {
      watched.taken++;
      if (watched.plan.at(-1) === at) watched.plan[watched.plan.length - 1]++;
      else watched.plan.push(at, at + 1);
    }
  }

  /** @type {(question: string, repetition: number) => void} */
  read(question, repetition) {
    for (const { at, repetitions } of this.active) {
      if (at === this.session.port.cursor.epoch && !repetitions.has(question)) repetitions.set(question, repetition);
    }
  }

  /** @type {(name: string, value: Format.Plain) => void} */
  series(name, value) {
    for (const { series } of this.active) (series[name] ??= []).push(value);
  }

  /** @type {(name: string, value: unknown, made: boolean) => void} */
  link(name, value, made) {
    if (made) return void this.madeLinks.set(name, { serial: this.session.monitor.serial, owners: this.active });
    const serial = this.madeLinks.get(name)?.serial ?? 0;
    for (const watched of this.active) if (serial < watched.serial) watched.links.set(name, value);
    return undefined;
  }

  /** @type {(watched: WatchedCall) => boolean} */
  goesOn(watched) {
    const isOver =
      watched.end &&
      this.session.monitor.steps - watched.start - watched.end.steps > MOST_LATER_STEPS &&
      watched.turns > 0;
    return watched.turns < MOST_TURNS && !isOver;
  }

  /**
   * A promise of the host's settles for those who asked for it. A callback runs for those who handed
   * it over, as long as the promise that they returned is waiting.
   * @type {(at: number) => WatchedCall[]}
   */
  ownersOfTurn(at) {
    const { turn, with: operands = [] } = this.session.tape.steps[at];
    const name =
      turn === 'settle'
        ? `value ${operands[0]}`
        : turn === 'call' && Array.isArray(operands[0])
          ? operands[0].join(' ')
          : '';
    const waits = (/** @type {WatchedCall} */ { end }) =>
      types.isPromise(end?.result) && !this.settledAt.has(end?.result);
    const owners = (this.madeLinks.get(name)?.owners ?? []).filter(
      (watched) => watched.lasting && this.goesOn(watched) && (turn === 'settle' || waits(watched)),
    );
    for (const watched of owners) watched.turns++;
    return owners;
  }

  /** @type {(object: object, owners: WatchedCall[]) => void} */
  own(object, owners) {
    this.owners.set(object, owners);
    for (const watched of owners) watched.lasting = true;
  }

  /** @returns {Function} Stops following promises. */
  followPromises() {
    /** @type {WatchedCall[][]} */
    const outer = [];
    return promiseHooks.createHook({
      init: (promise, parent) => {
        if (this.session.turns.isQueuing) return;
        if (this.active.length > 0) this.own(promise, this.active);
        for (const watched of parent === undefined ? [] : this.active)
          if (!this.owners.get(parent)?.includes(watched)) watched.awaited.add(parent);
      },
      settled: (promise) => this.settledAt.set(promise, ++this.session.monitor.serial),
      before: (promise) => {
        outer.push(this.active);
        this.activate(this.owners.get(promise)?.filter((watched) => this.goesOn(watched)) ?? []);
      },
      after: () => this.activate(outer.pop() ?? []),
    });
  }

  followGenerators() {
    const { builtins, names } = this.session.realm;
    for (const kind of ['%Generator.prototype', '%AsyncGenerator.prototype']) {
      for (const method of ['next', 'return', 'throw']) {
        const replacement = replaceBuiltin(Object(builtins.get(kind)), method, {
          apply: (resume, generator, args) => {
            const [watched] = this.owners.get(generator) ?? [];
            if (!watched || watched.resumed.length >= MOST_TURNS) return Reflect.apply(resume, generator, args);
            watched.resumed.push([method, args[0]]);
            return this.within([watched], () => Reflect.apply(resume, generator, args));
          },
        });
        names.set(replacement, `${kind}.${method}`);
      }
    }
  }
}
