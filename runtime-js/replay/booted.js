// A program booted on one tape, ready to run that tape's cases one after another.

import { deviationFinding, difference } from '../compare/effects.js';
import { Heap, contextOf } from '../offline/heap.js';
import { Session } from '../offline/session.js';
import { describeThrown } from '../compare/wording.js';
import { STOP } from '../offline/monitor.js';
import { takeSnapshot } from '../value/snapshot.js';
import { lockIterators } from './boot-iterators.js';
import { followBootPromises } from './boot-promises.js';
import { Comparison } from '../compare/cases.js';
import { extraLoad } from './extra-load.js';
import { BootPairing } from './boot-pairing.js';
import { Printer } from '../compare/print.js';
import { runCase } from './run.js';
import { CaseState } from './case-state.js';
import { Tolerance } from '../compare/tolerance.js';

/** @typedef {import('../offline/monitor.js').Finding} Finding */

export class BootedProgram {
  /** @type {WeakSet<object>} Objects that stand in for others, and must not be looked into. */
  stubs = new WeakSet();
  /** @type {{index: number, scope: any, called: () => void}[]} */
  callbacks = [];
  /** @type {number[]} The functions that the present run has entered. */
  reached = [];
  /** @type {Finding | null} Why no case can run. */
  broken = null;
  /** Whether a case has settled a promise of the boot's. */
  isSpoilt = false;
  /** @type {Session} */
  session = /** @type {any} */ (null);
  /** @type {import('../offline/heap.js').ValueContext} */
  context = /** @type {any} */ (null);
  /** @type {Heap} */
  heap = /** @type {any} */ (null);
  /** @type {BootPairing} */
  pairing = /** @type {any} */ (null);
  /** @type {{deviations: import('../offline/cursor.js').Deviation[], guessed: Finding | null, reached: number[], steps: number}} */
  bootRun = /** @type {any} */ (null);

  /**
   * @param {import('../offline/program.js').Program} program
   * @param {import('../offline/tape.js').Tape} tape
   * @param {import('../carve/boot.js').StoredBoot} stored
   * @param {any} [tolerance]
   */
  constructor(program, tape, stored, tolerance) {
    this.program = program;
    this.tape = tape;
    this.stored = stored;
    this.tolerance = new Tolerance(tolerance ?? undefined);
    /** @type {Set<number | string | null>} The nodes and variables that change after boot. */
    this.changing = new Set([...stored.changing, ...stored.changingVariables]);
    /** For each function, the last run that entered it. */
    this.entered = new Array(program.functions.length).fill(null);
    this.boot();
  }

  boot() {
    const { program, tape } = this;
    const session = (this.session = new Session(program, tape, 'cases'));
    const { monitor, port, turns } = session;
    this.context = contextOf(session);
    this.reached = [];
    this.callbacks = [];
    session.onTextRead = (index) => this.reach(index);
    port.allowed = 'any';
    port.tolerates = (recorded, replayed) => this.tolerance.allowsEffect(recorded, replayed);
    monitor.restart(50 * tape.work + 1e7);
    this.isSpoilt = false;
    const endBoot = followBootPromises(() => (this.isSpoilt = true));
    let file;
    try {
      session.install((each) => this.hooks(each, monitor));
      turns.runTo(tape.boot);
      this.bootRun = {
        deviations: [...port.deviations],
        guessed: port.guessed,
        reached: this.reached,
        steps: monitor.steps,
      };
      for (file of monitor.stopped ? [] : program.extra.map((index) => program.files[index])) turns.runFile(file);
    } catch (error) {
      if (error !== STOP)
        monitor.stopped = {
          verdict: 'failed',
          message: `${file?.entry.name ?? 'the code'} does not load: ${describeThrown(error)}`,
        };
    }
    endBoot();
    session.booting = false;
    if (monitor.stopped) {
      this.broken = { ...monitor.stopped, verdict: 'failed', load: true };
      return;
    }
    for (const { holder, key, cell } of session.mirrors) holder[key] = cell.get();
    this.heap = new Heap(session);
    this.pairing = new BootPairing(session, this.context, this.heap, this.stored);
    lockIterators(this);
  }

  /** @type {(file: import('../offline/program.js').File, monitor: import('../offline/monitor.js').Monitor) => object} */
  hooks({ entry: { firstFunction } }, monitor) {
    return {
      e: (/** @type {number} */ number, /** @type {any} */ scope) => {
        if (++monitor.steps > monitor.limit) monitor.exhausted();
        const index = firstFunction + number;
        this.reach(index);
        const { callbacks } = this;
        // The first step is the case's own call.
        for (let i = 0; i < callbacks.length; i++)
          if (callbacks[i].index === index && callbacks[i].scope === scope && monitor.steps > 1) callbacks[i].called();
      },
    };
  }

  /** @type {(index: number) => void} */
  reach(index) {
    const { entered, reached } = this;
    if (entered[index] !== reached) (entered[index] = reached).push(index);
  }

  /** @type {(id: string) => import('../offline/program.js').Fn | undefined} */
  functionFor(id) {
    return this.program.functionById.get(id) ?? [...this.pairing.learnt].find(([, learnt]) => learnt === id)?.[0];
  }

  /** @type {(fn: import('../offline/program.js').Fn) => string | null} */
  idOf(fn) {
    return fn.id ?? this.pairing.learnt.get(fn) ?? null;
  }

  /** @type {(object: any) => import('../offline/heap.js').Entry | undefined} A host object joins the heap when a case first meets it. */
  entryOf(object) {
    const host = this.session.membrane.hosts.get(object);
    if (host && !this.heap.objects.has(object))
      this.heap.objects.set(object, {
        object,
        snapshot: takeSnapshot(this.context, object),
        ref: ['h', host.id],
        mark: -1,
      });
    return this.heap.objects.get(object);
  }

  /** @type {(given: any, expect?: any) => Printer} */
  printer(given, expect) {
    return new Printer(this, given, expect);
  }

  /** @type {(given: any) => string[]} */
  effectsOf({ tape: { plan = [] } = {} }) {
    const effects = [];
    for (let i = 0; i < plan.length; i += 2)
      for (const step of this.tape.steps.slice(plan[i], plan[i + 1])) if (step.do) effects.push(step.do);
    return effects;
  }

  /** @type {(given: any, options: import('./run.js').Options) => import('./run.js').Result & {state: CaseState, guessed: Finding | null}} */
  run(given, options) {
    const state = new CaseState(this, given);
    const { modules, port } = this.session;
    const loaded = modules.started;
    const result = { ...runCase(state, options), state, guessed: port.guessed };
    if (!state.clear() || modules.started !== loaded || this.isSpoilt) this.boot();
    return result;
  }

  /**
   * @param {{given: any, expect: any}} item
   * @returns {{finding: Finding | null, reached: number[], steps: number, run?: ReturnType<BootedProgram['run']>}}
   */
  check({ given, expect }) {
    if (this.broken) return { finding: this.broken, reached: [], steps: 0 };
    const run = this.run(given, { steps: expect.steps, allowed: expect.effects });
    const { state, reached, steps } = run;
    const isSame = !run.finding && JSON.stringify({ ...run.actual, steps: expect.steps }) === JSON.stringify(expect);
    let finding = isSame ? null : (run.finding ?? new Comparison(this, given, expect, run.actual).run());
    // What went wrong first is the throw, and not the effects that never came.
    if (run.thrown && !('threw' in expect))
      finding = difference(
        'the result',
        this.printer(given, expect).outcome(expect),
        `throws ${describeThrown(run.thrown.error)}`,
      );
    const usedState = state.cells.size > 0 || steps > 1;
    if (state.stale && !given.boot && finding?.verdict !== 'inconclusive') {
      // A wrong path reads what the right one did not. It has failed only if the difference shows as well.
      if (!finding)
        finding = {
          verdict: 'inconclusive',
          message: `it reads ${state.stale}, which changes after boot and is not in the case`,
        };
    } else if (finding?.verdict === 'failed' && state.unplaced && usedState) {
      finding = {
        verdict: 'inconclusive',
        message: `${state.unplaced} cannot be found, and without it ${finding.message}`,
      };
    }
    if (finding?.verdict === 'failed' && this.readsBoot(state)) finding = { ...finding, readsBoot: true };
    return { finding, reached, steps, run };
  }

  /** @type {(state: CaseState) => boolean} Whether a run used a variable or an object that the boot left different. */
  readsBoot({ cells, before, given }) {
    const { differing } = this.pairing;
    const supplied = new Set((given.variables ?? []).map((/** @type {any[]} */ [, id]) => id));
    const differs = (/** @type {any[] | null | undefined} */ ref) => ref?.[0] === 'b' && differing.has(ref[1]);
    return (
      [...cells.keys()].some(({ id }) => differing.has(id) && !supplied.has(id)) ||
      [...before.keys()].some((object) => differs(this.heap.objects.get(object)?.ref))
    );
  }

  /** @type {(accepted: any) => {finding: Finding | null, changes: any}} The boot as one test. */
  checkBoot(accepted) {
    if (this.broken) return { finding: this.broken, changes: null };
    const printer = this.printer({});
    const data = this.pairing.differences
      .filter(
        ({ key, recorded, replayed }) =>
          !(
            this.tolerance.isOn &&
            `${recorded}` !== 'hole' &&
            `${replayed}` !== 'hole' &&
            this.tolerance.allows(recorded, replayed, key)
          ),
      )
      .map(({ at, key, recorded, replayed }) => ({
        where: this.pairing.pathOf(at, key),
        recorded: printer.value(recorded),
        replayed: printer.value(replayed),
      }));
    const changes = { effects: this.bootRun.deviations, data };
    const known = new Set(
      [...(accepted?.effects ?? []), ...(accepted?.data ?? [])].map((item) => JSON.stringify(item)),
    );
    const isNew = (/** @type {any} */ item) => !known.delete(JSON.stringify(item));
    const [[effect], [value]] = [changes.effects.filter(isNew), data.filter(isNew)];
    let finding = effect
      ? deviationFinding(this.tape, effect)
      : value
        ? difference(`${value.where} after boot`, value.recorded, value.replayed)
        : null;
    if (finding && value) finding = { ...finding, extraLoad: extraLoad(this) };
    if (!finding && known.size > 0)
      finding = { verdict: 'failed', message: `an accepted change to the boot is gone: ${[...known][0]}` };
    return { finding: finding ?? this.bootRun.guessed, changes };
  }
}
