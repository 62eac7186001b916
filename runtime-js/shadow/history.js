// What each object and variable of one run held at each moment, and which calls changed it.
//
// The hooks mark an object before it is written. It is looked at again when the call that marked it ends, or
// when a call further in uses it. So a write costs one snapshot, however many calls are open around it.

import { WINDOW } from '../host/membrane.js';
import { Closure } from '../offline/scopes.js';
import { seek } from '../offline/tape.js';
import { isObject } from '../value/builtins.js';
import { eachChild, fixedParts, sameSnapshot, takeSnapshot } from '../value/snapshot.js';
import { changeOf } from './change.js';

/** @typedef {import('../offline/scopes.js').Cell} Cell */
/** @typedef {import('./logged-run.js').Call} Call */

/** An object or a variable. Moments are values of `Monitor.serial`. */
export class Tracked {
  /** @type {any} A snapshot, or a variable's value. */
  now = undefined;
  /** @type {any[] | null} Pairs: a moment, and what it held until then. */
  past = null;
  /** The depth of the innermost open call that may have written it, or -1. */
  writer = -1;
  checked = 0;
  /** For whoever walks over these, to tell whether it has seen this one. */
  mark = 0;
  /** @type {string | null} The name that a built-in, a host object or a variable has in every run. */
  name = null;
  /** @type {import('../offline/program.js').Fn | undefined} */
  fn = undefined;
  /** @type {Tracked[] | null} The variables that a closure holds. */
  held = null;
  /** @type {Tracked | null} What stands for it in the other run, for each of the two comparisons. */
  again = null;
  /** @type {Tracked | null} */
  candidate = null;

  /**
   * @param {any} subject The object, or the variable's cell.
   * @param {string} kind A snapshot's kind, `variable` or `builtin`.
   * @param {number} born The start of the call that made it.
   * @param {boolean} added It was reached through a variable that the original does not have.
   */
  constructor(subject, kind, born, added) {
    this.subject = subject;
    this.kind = kind;
    this.born = born;
    this.added = added;
  }

  /** @type {(moment: number) => any} */
  at(moment) {
    const { past } = this;
    return past === null || past[past.length - 2] <= moment ? this.now : past[seek(past, 2, moment + 1) + 1];
  }
}

export class History {
  /** @type {WeakMap<object, Tracked>} */
  objects = new WeakMap();
  /** @type {WeakMap<Cell, Tracked>} */
  cells = new WeakMap();
  /** @type {Map<string, Tracked>} The module variables, by their recorded ids. */
  roots = new Map();
  /** @type {Tracked[]} What the open calls have changed, the innermost call's last. */
  changed = [];
  /** @type {Tracked[]} */
  withPast = [];
  /** @type {Tracked[]} Found, and not yet looked into. */
  found = [];
  /** How many values the snapshots since the last `forget` hold. */
  weight = 0;

  /**
   * @param {import('../offline/heap.js').ValueContext} context
   * @param {import('../offline/session.js').Session} session
   * @param {Call[]} open The open calls, the innermost last. The first stands for the host.
   */
  constructor(context, { monitor, program }, open) {
    this.context = context;
    this.monitor = monitor;
    this.program = program;
    this.open = open;
  }

  /** @type {(object: any, born: number, added?: boolean) => Tracked} All that it leads to is tracked with it. */
  track(object, born, added = false) {
    const known = this.objects.get(object);
    if (known) return known;
    const tracked = this.add(object, born, added);
    this.explore();
    return tracked;
  }

  /** @type {(object: any, born: number, added: boolean) => Tracked} */
  add(object, born, added) {
    const { realm, membrane } = this.context;
    const host = membrane.hostOf(object);
    // The window's own properties are variables.
    const builtin = host?.id === WINDOW ? 'window' : realm.names.get(object);
    const snapshot = builtin ? undefined : this.snapshot(object);
    const tracked = new Tracked(object, snapshot?.kind ?? 'builtin', builtin || host ? 0 : born, added && !host);
    tracked.now = snapshot;
    tracked.name = builtin ?? (host ? `host ${host.id}` : null);
    this.objects.set(object, tracked);
    if (snapshot) this.found.push(tracked);
    return tracked;
  }

  /** @type {(cell: Cell) => Tracked} */
  addVariable(cell) {
    const tracked = new Tracked(cell, 'variable', cell.scope?.serial ?? 0, cell.id === null);
    tracked.name = cell.id;
    tracked.now = cell.get();
    this.cells.set(cell, tracked);
    if (cell.id !== null && this.program.variableById.get(cell.id)?.atModuleScope) this.roots.set(cell.id, tracked);
    // No hook tells when a function writes a variable of its own.
    const depth = this.depthAt(tracked.born);
    if (depth > 0) this.mark(tracked, depth);
    this.found.push(tracked);
    return tracked;
  }

  explore() {
    for (let tracked; (tracked = this.found.pop()); ) {
      this.addChildren(
        tracked,
        tracked.kind === 'variable' ? this.open[this.depthAt(tracked.born)].start : tracked.born,
      );
      if (tracked.kind !== 'function') continue;
      tracked.fn = this.program.functionOf(tracked.subject);
      const scope = tracked.fn && Closure.scopeOf(tracked.subject);
      for (const variable of scope && tracked.fn ? this.program.mentionedBy(tracked.fn) : []) {
        const cell = variable.atModuleScope || variable.id === null ? undefined : scope?.cell(variable);
        if (cell) (tracked.held ??= []).push(this.cells.get(cell) ?? this.addVariable(cell));
      }
    }
  }

  /** @type {(tracked: Tracked, born: number) => void} */
  addChildren({ subject, kind, now, added }, born) {
    const visit = (/** @type {any} */ child) => this.objects.has(child) || this.add(child, born, added);
    if (kind !== 'variable') eachChild(this.context, subject, now, visit);
    else if (isObject(now)) visit(now);
  }

  /** @type {(object: any) => import('../value/snapshot.js').Snapshot} */
  snapshot(object) {
    const snapshot = takeSnapshot(this.context, object);
    this.weight += 10 + 2 * snapshot.keys.length + (snapshot.items?.length ?? (snapshot.inner?.length ?? 0) >> 3);
    return snapshot;
  }

  /** @type {(moment: number) => number} The innermost call that is open, and was so at that moment. */
  depthAt(moment) {
    let depth = moment < this.open[1]?.start ? 0 : this.open.length - 1;
    while (depth > 0 && this.open[depth].start > moment) depth--;
    return depth;
  }

  /** @param {any} object */
  read(object) {
    const tracked = this.objects.get(object);
    if (tracked === undefined) return;
    // A search with a regular expression sets its `lastIndex`.
    if (tracked.kind === 'regexp') this.write(object);
    else if (tracked.writer >= 0) this.catchUp(tracked, tracked.writer);
  }

  /** @type {(object: any) => void} */
  write(object) {
    const depth = this.open.length - 1;
    const tracked = this.track(object, this.open[depth].start);
    if (tracked.writer === depth || tracked.kind === 'builtin') return;
    if (tracked.kind === 'proxy' || tracked.kind === 'view')
      return this.write(fixedParts(this.context, object, tracked.kind)[0]);
    if (tracked.writer >= 0) this.catchUp(tracked, tracked.writer);
    this.mark(tracked, depth);
  }

  /** @type {(cell: Cell) => void} The hooks do not tell a read of a variable from a write. */
  use(cell) {
    const depth = this.open.length - 1;
    let tracked = this.cells.get(cell);
    if (tracked === undefined) {
      tracked = this.addVariable(cell);
      this.explore();
    } else if (tracked.writer !== depth && !Object.is(cell.get(), tracked.now)) {
      const writer = Math.max(tracked.writer, this.depthAt(tracked.born));
      this.update(tracked, this.open[writer], this.open[writer + 1]?.start ?? this.monitor.serial);
    }
    if (tracked.writer !== depth) this.mark(tracked, depth);
  }

  /** @type {(tracked: Tracked, depth: number) => void} */
  mark(tracked, depth) {
    (this.open[depth].marked ??= []).push(tracked, tracked.writer);
    tracked.writer = depth;
  }

  /** @type {(tracked: Tracked, writer: number) => void} What a call further out wrote, it wrote before the next call in began. */
  catchUp(tracked, writer) {
    const since = this.open[writer + 1]?.start;
    if (since === undefined || tracked.checked >= since) return;
    tracked.checked = since;
    this.update(tracked, this.open[writer], since);
  }

  /** @type {(tracked: Tracked, writer: Call, moment: number) => void} */
  update(tracked, writer, moment) {
    const isVariable = tracked.kind === 'variable';
    const now = isVariable ? tracked.subject.get() : this.snapshot(tracked.subject);
    if (isVariable ? Object.is(now, tracked.now) : sameSnapshot(now, tracked.now)) return;
    if (tracked.past === null) this.withPast.push(tracked);
    (tracked.past ??= []).push(Math.max(moment, tracked.past.at(-2) ?? 0), tracked.now);
    tracked.now = now;
    this.changed.push(tracked);
    this.addChildren(tracked, writer.start);
    this.explore();
  }

  /** @type {(call: Call, moment: number) => void} Looks at all that the innermost call may have written. */
  settle(call, moment) {
    const { marked } = call;
    // The list grows when an update finds a closure over this call's variables.
    for (let i = 0; marked !== null && i < marked.length; i += 2) {
      this.update(marked[i], call, moment);
      marked[i].writer = marked[i + 1];
    }
    call.marked = null;
  }

  /** @type {(call: Call) => any[] | null} For each thing older than the call that it leaves changed, a pair: that thing and its change. */
  changesOf(call) {
    const { changed } = this;
    let [kept, changes] = [call.firstChange, /** @type {any[] | null} */ (null)];
    for (let i = kept; i < changed.length; i++) {
      const tracked = changed[i];
      // What is new to this call is new to those around it.
      if (tracked.born >= call.start || tracked.mark === call.end) continue;
      tracked.mark = call.end;
      changed[kept++] = tracked;
      const change = changeOf(tracked.kind, tracked.at(call.start), tracked.now);
      if (change) (changes ??= []).push(tracked, change);
    }
    if (kept < changed.length) changed.length = kept;
    return changes;
  }

  /** Keeps only what each thing holds now. No call may be open. */
  forget() {
    for (const tracked of this.withPast) tracked.past = null;
    this.withPast = [];
    this.changed = [];
    this.weight = 0;
  }
}
