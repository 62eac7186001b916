// A program booted on one tape, ready to run that tape's cases one after another.

import { Findings } from '../compare/findings.js';
import { Printer } from '../compare/print.js';
import { Tolerance } from '../compare/tolerance.js';
import { describeThrown } from '../compare/wording.js';
import { Alignment, PATIENCE } from '../offline/alignment.js';
import { findingsOf } from '../offline/deviations.js';
import { Heap, behindBuiltin } from '../offline/heap.js';
import { STOP } from '../offline/monitor.js';
import { Session } from '../offline/session.js';
import { indexIn } from '../value/encode.js';
import { takeSnapshot } from '../value/snapshot.js';
import { lockIterators } from './boot-iterators.js';
import { BootPairing } from './boot-pairing.js';
import { followBootPromises } from './boot-promises.js';
import { CaseComparison } from './case-comparison.js';
import { CaseState } from './case-state.js';
import { runCase } from './run.js';

/** @typedef {import('../compare/findings.js').Doubt} Doubt */
/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./run.js').Result & {state: CaseState, findings: Findings, isGuessing: boolean}} Run `findings` are those of its effects and its end. */

/**
 * @typedef {object} BootRun
 * @property {Findings} findings Those of its effects and its end.
 * @property {Format.Deviation[]} deviations
 * @property {boolean} isWhole
 * @property {boolean} isGuessing
 * @property {number[]} reached
 */

/** Stands for a field that `boot` sets. */
const LATER = /** @type {never} */ (null);

export class BootedProgram {
  /** @type {WeakSet<object>} Objects that stand in for others, and must not be looked into. */
  stubs = new WeakSet();
  /** @type {import('./callbacks.js').Callbacks | null} Those of the case that is running. */
  callbacks = null;
  /** @type {number[]} The functions that the present run has entered. */
  reached = [];
  /** @type {Doubt | null} Why no case can run. */
  broken = null;
  /** @type {Doubt | null} Why the boot ended early, with no fault of the code's. Cases take the rest from the recording. */
  unfinished = null;
  /** Whether a case has settled a promise of the boot's. */
  isSpoilt = false;
  /** @type {Set<number>} The branches that were taken, as far as they have been gathered. */
  #taken = new Set();
  /** @type {Session} */
  session = LATER;
  /** @type {Heap} */
  heap = LATER;
  /** @type {BootPairing} */
  pairing = LATER;
  /** @type {BootRun & {steps: number}} */
  bootRun = LATER;

  /**
   * @param {import('../offline/program.js').Program} program
   * @param {Format.Tape} tape
   * @param {Format.StoredBoot} stored
   * @param {{tolerance?: Format.Tolerance, bootAccepted?: Format.BootChanges, patience?: number}} [options]
   */
  constructor(program, tape, stored, { tolerance, bootAccepted, patience = PATIENCE.none } = {}) {
    this.program = program;
    this.tape = tape;
    this.stored = stored;
    this.version = stored.version ?? 1;
    this.accepted = bootAccepted;
    this.patience = patience;
    this.tolerance = new Tolerance(tolerance);
    /** @type {Set<number | string | null>} The nodes, variables and built-ins that change after boot. */
    this.changing = new Set([...stored.changing, ...stored.changingVariables]);
    /** For each function, the last run that entered it. */
    this.entered = new Array(program.functions.length).fill(null);
    this.boot();
  }

  boot() {
    const { program, tape, tolerance, version } = this;
    const session = (this.session = new Session(program, tape, 'cases', { tolerance, version }));
    const { monitor, port } = session;
    this.reached = [];
    this.callbacks = null;
    this.isSpoilt = false;
    session.onTextRead = (index) => this.reach(index);
    port.alignment = new Alignment(port, PATIENCE.accept, this.accepted?.effects);
    monitor.restart(50 * tape.work + 1e7);
    const endBoot = followBootPromises(() => (this.isSpoilt = true));
    this.load();
    endBoot();
    session.booting = false;

    const { stopped } = monitor;
    const { deviations, isGuessing } = port.alignment;
    if (stopped?.cause === 'hang' || stopped?.cause === 'load')
      this.broken = { cause: 'load', message: stopped.message, isHang: stopped.cause === 'hang' };
    else this.unfinished = stopped;
    const findings = findingsOf(session);
    findings.failure &&= this.broken;
    this.bootRun = { findings, deviations, isGuessing, isWhole: !stopped, reached: this.reached, steps: monitor.steps };
    if (this.broken) return;
    monitor.restart(Infinity);
    for (const { holder, key, cell } of session.mirrors) holder[key] = cell.get();
    this.heap = new Heap(session);
    // An unfinished boot is only paired. What it lacks is no leniency.
    this.pairing = new BootPairing(session, this.heap, this.stored, stopped ? new Tolerance() : tolerance);
    this.pairing.run();
    lockIterators(this);
  }

  /** Runs the page's scripts, and then the files that only tests name. */
  load() {
    const { program, tape, session } = this;
    const { monitor, turns, realm } = session;
    let name = 'the code';
    try {
      session.install((file) => this.hooks(file, monitor));
      turns.runTo(tape.boot);
      for (const index of monitor.stopped ? [] : program.extra) {
        name = program.files[index].entry.name;
        turns.runFile(program.files[index]);
      }
    } catch (error) {
      if (error !== STOP)
        monitor.stopped ??= { cause: 'load', message: `${name} does not load: ${describeThrown(error)}` };
    }
    // What is queued after a stop ends at its first hook.
    if (monitor.stopped) realm.drain();
  }

  /** @type {(file: import('../offline/program.js').File, monitor: import('../offline/monitor.js').Monitor) => object} */
  hooks({ entry: { firstFunction } }, monitor) {
    return {
      e: (/** @type {number} */ number, /** @type {unknown} */ scope) => {
        if (++monitor.steps > monitor.limit) monitor.exhausted();
        this.reach(firstFunction + number);
        const { callbacks } = this;
        return callbacks !== null && callbacks.given.size > 0 && callbacks.enter(firstFunction + number, scope);
      },
      a: (/** @type {unknown[]} */ named, /** @type {unknown[]} */ rest) => this.callbacks?.called(named, rest),
    };
  }

  /** @type {(index: number) => void} */
  reach(index) {
    const { entered, reached } = this;
    if (entered[index] !== reached) (entered[index] = reached).push(index);
  }

  /** @type {(id: string) => Fn | undefined} */
  functionFor(id) {
    return this.program.functionById.get(id) ?? [...this.pairing.learnt].find(([, learnt]) => learnt === id)?.[0];
  }

  /** @type {(fn: Fn) => string | null} */
  idOf(fn) {
    return fn.id ?? this.pairing.learnt.get(fn) ?? null;
  }

  /** @type {(object: object) => import('../offline/heap.js').Entry | undefined} A host object or a built-in joins the heap when a case first meets it. */
  entryOf(object) {
    const { membrane, realm, context } = this.session;
    const name = this.version > 1 ? realm.names.get(object) : undefined;
    const holder = name ? behindBuiltin(object) : object;
    const entry = this.heap.objects.get(holder);
    if (entry) return entry;
    if (name) return this.heap.add(holder, takeSnapshot(context, holder), ['l', name]);
    const host = membrane.hosts.get(object);
    return host && this.heap.add(object, takeSnapshot(context, object), ['h', host.id]);
  }

  /** @type {(given: Format.Given, expect?: Pick<Format.Expect, 'nodes'>) => Printer} */
  printer(given, expect) {
    const bootPath = (/** @type {number} */ index) => this.pairing.pathOf(index);
    return new Printer({ boot: this.stored.nodes, bootPath, given, new: expect?.nodes, tape: this.tape });
  }

  /** @type {(given: Format.Given) => string[]} */
  effectsOf({ tape: { plan = [] } = {} }) {
    const effects = [];
    for (let i = 0; i < plan.length; i += 2)
      for (const step of this.tape.steps.slice(plan[i], plan[i + 1])) if (step.do) effects.push(step.do);
    return effects;
  }

  /** @type {(given: Format.Given, options: import('./run.js').Options) => Run} */
  run(given, options) {
    const { session } = this;
    const state = new CaseState(this, given);
    const loadedSoFar = () => session.modules.started + session.heldByText.size;
    const loaded = loadedSoFar();
    this.callbacks = state.callbacks;
    const { loose } = session.realm;
    if (!options.isFirm) loose.isOfBoot = (object) => this.heap.objects.has(object);
    const result = runCase(state, options);
    const isExact = loose.release();
    this.callbacks = null;
    session.buffers.takeBack();
    const { isGuessing } = session.port.alignment;
    const run = Object.assign(result, { state, findings: findingsOf(session), isGuessing });
    if (!state.clear() || loadedSoFar() !== loaded || this.isSpoilt) this.bootAgain();
    if (!isExact) return this.run(given, { ...options, isFirm: true });
    return run.missedReturn ? this.run(given, { ...options, notesReturn: true }) : run;
  }

  /** @returns {number[]} Those of all its boots and cases, unless a caller has emptied `session.branches`. */
  takenBranches() {
    for (const branch of this.session.takenBranches()) this.#taken.add(branch);
    return [...this.#taken];
  }

  /** What this boot lets pass has been counted. */
  bootAgain() {
    const { tolerance } = this;
    const { hits, leniencies } = tolerance;
    tolerance.takeCounts();
    this.takenBranches();
    this.boot();
    Object.assign(tolerance, { hits, leniencies });
  }

  /** @type {(item: {given: Format.Given, expect: Format.Expect}) => {findings: Findings, run?: Run}} */
  check({ given, expect }) {
    if (this.broken) {
      const findings = new Findings();
      findings.endedBy(this.broken);
      return { findings };
    }
    const { steps, effects: accepted } = expect;
    const run = this.run(given, { steps, accepted, patience: this.patience, notesReturn: 'atReturn' in expect });
    const { findings, actual, thrown, state } = run;
    if (thrown && expect.threw === undefined && !run.isGuessing) {
      // What went wrong first is the throw. The effects and the writes that never came are its echo.
      const recorded = this.printer(given, expect).outcome(expect);
      findings.differences = findings.differences.filter(({ kind }) => kind !== 'effect-missing');
      findings.differences.unshift({
        kind: 'outcome',
        where: 'the result',
        recorded,
        replayed: `throws ${describeThrown(thrown.error)}`,
      });
      findings.partial = true;
    } else if (actual && JSON.stringify({ ...actual, steps }) !== JSON.stringify(expect)) {
      new CaseComparison(findings, this, given, expect, actual).run();
    }
    // A wrong path reads what the right one did not, so a difference beside this stands.
    if (state.stale && !given.boot)
      findings.doubts.push({
        cause: 'stale-state',
        message: `it reads ${state.stale}, which changes after boot and is not in the case`,
      });
    else if (state.cells.size > 0 || run.steps > 1) findings.excuse = state.unplaced;
    if (this.unfinished && state.usesBoot()) this.excuseByBoot(findings, this.unfinished);
    if (this.version < 2 || this.tape.version === undefined) this.tolerance.lenient('old-recording');
    return { findings, run };
  }

  /** @type {(findings: Findings, why: Doubt) => void} */
  excuseByBoot(findings, why) {
    findings.excuse = { cause: 'unfinished-boot', message: `the boot ended early (${why.message}), and after it` };
    if (findings.passed) this.tolerance.lenient('recorded-boot');
    else findings.doubts.push({ ...findings.excuse, message: `the boot ended early: ${why.message}` });
  }

  /** @type {(state: CaseState) => boolean} Whether a run used a variable or an object that the boot left different. */
  readsBoot({ cells, before, given }) {
    const { differing } = this.pairing;
    const supplied = new Set(given.variables?.map(([, id]) => id));
    return (
      [...cells.keys()].some(({ id }) => id !== null && differing.has(id) && !supplied.has(id)) ||
      [...before.keys()].some((object) => differing.has(indexIn(this.heap.objects.get(object)?.ref, 'b')))
    );
  }
}
