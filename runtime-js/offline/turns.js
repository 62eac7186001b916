// Drives a session along its tape: runs the scripts, and enters the app wherever the host did.

import { performTurn } from '../host/turns.js';
import { isObject } from '../value/builtins.js';
import { STOP } from './monitor.js';
import { OVERFLOW, isOverflow } from './stack.js';
import { describeThrown } from '../compare/wording.js';

/** @typedef {Format.Step} Step */
/** @typedef {import('./program.js').File} File */

export class Turns {
  /** @type {Map<number, () => unknown>} For each promise of an `import()`, what loads its module. */
  imports = new Map();
  /** Whether errors and globals of scripts are being learnt from the original. */
  learning = false;
  /** @type {(at: number, run: () => void) => void} Wraps each turn that is not nested. */
  around = (at, run) => run();
  /** Called when nothing of the app's is running. */
  between = () => {};
  /** @type {unknown[]} Those of the innermost turn that is running. */
  operands = [];
  /** Whether a promise that is made now is the host's microtask, and no work of the app's. */
  isQueuing = false;

  /** @param {import('./session.js').Session} session */
  constructor(session) {
    this.session = session;
    this.port = session.port;
    this.port.perform = (step) => this.perform(step);
    this.port.queueTurns = (effect) => this.queue(effect);
    this.turnPort = { realm: session.realm, scope: () => session.scope(), report: this.report.bind(this) };
  }

  /** @type {import('../host/turns.js').TurnPort['report']} The stack may overflow inside a hook, whose errors are of another realm. */
  report(operation, values) {
    const isForeign = operation === 'throw' && isOverflow(values[0]) && values[0] instanceof RangeError;
    this.port.report(operation, isForeign ? [new this.session.realm.own.RangeError(OVERFLOW)] : values);
  }

  /**
   * Runs up to a step, or until the run is stopped.
   * @param {number} end
   * @param {() => boolean} [mayEnd] Asked before an effect counts as missing.
   */
  runTo(end, mayEnd) {
    const { port } = this;
    const { realm, monitor } = this.session;
    try {
      while (!monitor.stopped && (port.overtaken.length > 0 || (port.cursor.next >= 0 && port.cursor.next < end))) {
        if (port.overtaken.length > 0) this.perform(/** @type {Step} */ (port.overtaken.shift()));
        else if (port.cursor.peek()?.do) {
          if (mayEnd?.()) return;
          port.alignment.miss();
        } else this.performNext();
        if (port.cursor.peek()?.atOnce && port.cursor.next < end) continue;
        realm.drain();
        this.between();
      }
    } catch (error) {
      if (error !== STOP) throw error;
    }
  }

  performNext() {
    const { port } = this;
    const at = port.cursor.next;
    port.series.enterTurn(at);
    this.around(at, () => this.perform(port.tape.steps[port.take()]));
  }

  /** @type {(effect: number) => void} */
  queue(effect) {
    this.isQueuing = true;
    this.session.realm.natives.queueMicrotask(() => this.performQueued(effect));
    this.isQueuing = false;
  }

  /** @type {(effect: number) => void} Those that are not next on the tape are left to `runTo`. */
  performQueued(effect) {
    try {
      while (!this.session.monitor.stopped && this.port.cursor.peek()?.queuedBy === effect) this.performNext();
    } catch (error) {
      if (error !== STOP) throw error;
    }
  }

  /** @type {(step: Step) => void} */
  perform(step) {
    const { values, alignment } = this.port;
    const operands = step.with ?? [];
    if (step.turn === 'script') return this.runScript(step, `${operands[0]}`);
    if (step.turn === 'settle') return this.settle(Number(operands[0]), !!operands[1], operands[2]);
    // The callback was handed over by an effect that this run has missed.
    const [first] = operands;
    if (
      alignment.deviations.length > 0 &&
      Array.isArray(first) &&
      first[0] === 'app' &&
      !values.links.has(first.join(' '))
    )
      return undefined;
    const live = operands.map((operand) => values.decode(operand));
    // The host reads and writes these with no hook between.
    if (this.session.monitor.on && (step.turn === 'reflect' || step.turn === 'get'))
      for (const value of [live[0], ...(Array.isArray(live[2]) ? live[2] : [])]) this.session.noteLevels(value, 1);
    const outer = this.operands;
    this.operands = live;
    try {
      if (step.turn) performTurn(this.turnPort, step.turn, live);
    } catch (error) {
      // The host reports any other error and goes on.
      if (error === STOP) throw error;
    } finally {
      this.operands = outer;
    }
    return undefined;
  }

  /** @type {(id: number, ok: boolean, outcome: Format.Incoming) => void} */
  settle(id, ok, outcome) {
    const { values } = this.port;
    const [resolve, reject] = values.settlers.get(id) ?? [];
    if (!resolve) return;
    if (!Array.isArray(outcome) || outcome[0] !== 'module') return (ok ? resolve : reject)(values.decode(outcome));
    try {
      resolve(this.imports.get(id)?.());
    } catch (error) {
      if (error === STOP) throw error;
      reject(error);
    }
  }

  /** @type {(from: File, specifier: string) => unknown} */
  importModule(from, specifier) {
    const { modules, tape, membrane } = this.session;
    const promise = this.port.effect({ operation: 'import', host: membrane.window, key: '', args: [] });
    const { got } = tape.steps[this.port.cursor.epoch - 1];
    this.imports.set(Array.isArray(got) && got[0] === 'v' ? got[1] : -1, () => {
      const file = modules.resolve(from, specifier);
      const waiting = modules.evaluate(file);
      return waiting ? waiting.then(() => modules.namespace(file)) : modules.namespace(file);
    });
    return promise;
  }

  /** @type {(step: Step, key: string) => void} */
  runScript(step, key) {
    const { program, tape, realm, monitor } = this.session;
    const before = this.learning ? new Set(Reflect.ownKeys(realm.global)) : null;
    for (const index of program.scripts[tape.page]?.[key] ?? program.scripts['*']?.[key] ?? []) {
      const file = program.files[index];
      // The release of version 1 could not run a script twice, and its boots and cases lack what that does.
      if (step.throws && this.port.isVersion1 && this.session.hasLoaded(index)) continue;
      try {
        this.runFile(file);
        if (file.entry.goal !== 'script') this.defineGlobals(file, tape.defines[key] ?? {});
      } catch (error) {
        if (monitor.stopped) throw STOP;
        if (this.learning) step.throws = true;
        else if (!step.throws) this.failToLoad(file, error);
      }
    }
    for (const name of before ? Object.keys(realm.global).filter((name) => !before.has(name)) : []) {
      const value = Reflect.getOwnPropertyDescriptor(realm.global, name)?.value;
      const isPlain =
        typeof value === 'object' && value && !this.session.membrane.hostOf(value) && !realm.proxies.has(value);
      (tape.defines[key] ??= {})[name] = isPlain ? Object.keys(value).slice(0, 50) : null;
    }
  }

  /** @type {(file: File) => void} */
  runFile(file) {
    const { realm, modules, code } = this.session;
    if (file.entry.goal === 'script') realm.run(file.code(code).script);
    else modules.evaluate(file);
  }

  /** @type {(file: File, error: unknown) => never} */
  failToLoad(file, error) {
    const { monitor, booting } = this.session;
    // The error may be that of a result which no browser would have given.
    if (this.port.alignment.isGuessing)
      return monitor.stop({
        cause: 'unanswered',
        message: `${file.entry.name} needs the result of an effect that was never recorded`,
      });
    const message = `${file.entry.name} throws while it loads: ${describeThrown(error)}`;
    return monitor.stop({ cause: 'load', message, isLate: !booting });
  }

  /**
   * What a UMD bundle's `exports` was. The bundle kept a variable that changes on it, as `exports.name`,
   * so that property and the module's variable are one piece of state.
   * @type {(namespace: Record<string, unknown>) => object}
   */
  exportsObject(namespace) {
    const { realm, monitor, code, mirrors } = this.session;
    const holder = /** @type {Record<string, unknown>} */ (new realm.own.Object());
    const { use } = monitor;
    for (const key of Object.keys(namespace)) {
      /** @type {import('./scopes.js').Cell[]} */
      const cells = [];
      Object.assign(monitor, { on: true, use: cells.push.bind(cells) });
      holder[key] = namespace[key];
      Object.assign(monitor, { on: false, use });
      if (typeof holder[key] === 'function') continue;
      if (cells[0]?.id === null) mirrors.push({ holder, key, cell: cells[0] });
      if (code === 'host') Object.defineProperty(holder, key, { get: () => namespace[key] });
    }
    return holder;
  }

  /**
   * Other scripts expect the globals that a bundle made. An entry that stands in for it has exports instead.
   * @type {(file: File, recorded: Record<string, string[] | null>) => void}
   */
  defineGlobals(file, recorded) {
    const { realm, modules } = this.session;
    for (const [name, keys] of Object.entries(recorded)) {
      if (Object.hasOwn(realm.global, name)) continue;
      const exported = modules.require(file);
      const count = (/** @type {unknown} */ holder) =>
        isObject(holder) ? (keys ?? []).filter((key) => key in holder).length : -1;
      const candidates = [exported?.[name], exported?.default, exported].filter((value) => value !== undefined);
      const value = candidates.reduce((best, next) => (count(next) > count(best) ? next : best));
      if (value !== exported || file.entry.goal !== 'module') realm.global[name] = value;
      else if (keys && count(value) > 0) realm.global[name] = this.exportsObject(value);
    }
  }
}
