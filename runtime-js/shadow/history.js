// What each object and variable of one run held at each moment, and which calls changed it.
//
// The hooks mark an object before it is written. It is looked at again when the call that marked it ends, or
// when a call further in uses it. So a write costs one snapshot, however many calls are open around it.

import { WINDOW } from '../host/membrane.js';
import { behindBuiltin } from '../offline/heap.js';
import { Closure } from '../offline/scopes.js';
import { seek } from '../offline/tape.js';
import { isObject } from '../value/builtins.js';
import { eachChild, fixedParts, sameSnapshot, takeSnapshot } from '../value/snapshot.js';

/** @typedef {import('../offline/scopes.js').Cell} Cell */
/** @typedef {import('./logged-run.js').Call} Call */
/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */

/** An object or a variable. Moments are values of `Monitor.serial`. */
export class Tracked {
  /** @type {unknown} A snapshot, or a variable's value. */
  now = undefined;
  /** @type {unknown[] | null} Pairs: a moment, and what it held until then. */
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
   * @param {object} subject The object, or the variable's cell.
   * @param {Format.Kind | 'variable' | 'builtin'} kind
   * @param {number} born The start of the call that made it.
   * @param {boolean} added It was reached through a variable that the original does not have.
   */
  constructor(subject, kind, born, added) {
    this.subject = subject;
    this.kind = kind;
    this.born = born;
    this.added = added;
  }

  /** @type {(moment: number) => unknown} */
  at(moment) {
    const { past } = this;
    return past === null || Number(past[past.length - 2]) <= moment ? this.now : past[seek(past, 2, moment + 1) + 1];
  }

  /** @type {(moment: number) => Snapshot} For an object. */
  snapshotAt(moment) {
    return /** @type {Snapshot} */ (this.at(moment));
  }

  /** @type {(moment: number) => boolean} */
  hasChangedSince(moment) {
    return this.kind === 'variable'
      ? !Object.is(this.at(moment), this.now)
      : !sameSnapshot(this.snapshotAt(moment), this.snapshotAt(Infinity));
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
   * @param {import('../offline/session.js').Session} session
   * @param {Call[]} open The open calls, the innermost last. The first stands for the host.
   */
  constructor({ context, membrane, monitor, program }, open) {
    this.membrane = membrane;
    this.context = context;
    this.monitor = monitor;
    this.program = program;
    this.open = open;
  }

  /** @type {(object: object, born: number, added?: boolean) => Tracked} All that it leads to is tracked with it. */
  track(object, born, added = false) {
    const known = this.objects.get(object);
    if (known) return known;
    const tracked = this.add(object, born, added);
    this.explore();
    return tracked;
  }

  /** @type {(object: object, born: number, added: boolean) => Tracked} */
  add(object, born, added) {
    const { realm } = this.context;
    const host = this.membrane.hostOf(object);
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
    const visit = (/** @type {object} */ child) => this.objects.has(child) || this.add(child, born, added);
    if (kind !== 'variable') eachChild(this.context, subject, /** @type {Snapshot} */ (now), visit);
    else if (isObject(now)) visit(now);
  }

  /** @type {(object: object) => Snapshot} */
  snapshot(object) {
    const snapshot = takeSnapshot(this.context, object);
    this.weight +=
      10 + 2 * snapshot.keys.length + (snapshot.items?.length ?? (Object(snapshot.inner).length ?? 0) >> 3);
    return snapshot;
  }

  /** @type {(moment: number) => number} The innermost call that is open, and was so at that moment. */
  depthAt(moment) {
    let depth = moment < this.open[1]?.start ? 0 : this.open.length - 1;
    while (depth > 0 && this.open[depth].start > moment) depth--;
    return depth;
  }

  /** @param {object} object */
  read(object) {
    const tracked = this.objects.get(object);
    if (tracked === undefined) return;
    // A search with a regular expression sets its `lastIndex`.
    if (tracked.kind === 'regexp') this.write(object);
    else if (tracked.writer >= 0) this.catchUp(tracked, tracked.writer);
  }

  /** @type {(object: object) => void} */
  write(object) {
    const depth = this.open.length - 1;
    const tracked = this.track(object, this.open[depth].start);
    if (tracked.writer === depth || tracked.name === 'window') return;
    // A built-in is looked into only once it may be written.
    if (tracked.kind === 'builtin') tracked.now ??= this.snapshot(behindBuiltin(object));
    if (tracked.kind === 'proxy' || tracked.kind === 'view')
      return this.write(Object(fixedParts(this.context, object, tracked.kind)[0]));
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
    const call = this.open[depth];
    (call.marked ??= []).push(tracked);
    (call.earlierWriters ??= []).push(tracked.writer);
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
    const { kind, subject } = tracked;
    let now;
    if (kind === 'variable') {
      now = /** @type {Cell} */ (subject).get();
      if (Object.is(now, tracked.now)) return;
    } else {
      now = this.snapshot(kind === 'builtin' ? behindBuiltin(subject) : subject);
      if (sameSnapshot(now, tracked.snapshotAt(Infinity))) return;
    }
    if (tracked.past === null) this.withPast.push(tracked);
    (tracked.past ??= []).push(Math.max(moment, Number(tracked.past.at(-2) ?? 0)), tracked.now);
    tracked.now = now;
    this.changed.push(tracked);
    this.addChildren(tracked, writer.start);
    this.explore();
  }

  /** @type {(call: Call, moment: number) => void} Looks at all that the innermost call may have written. */
  settle(call, moment) {
    const { marked, earlierWriters } = call;
    // The list grows when an update finds a closure over this call's variables.
    for (let i = 0; marked && earlierWriters && i < marked.length; i++) {
      this.update(marked[i], call, moment);
      marked[i].writer = earlierWriters[i];
    }
    call.marked = call.earlierWriters = null;
  }

  /** @type {(call: Call) => Tracked[] | null} All that is older than the call, and that it leaves changed. */
  changedBy(call) {
    const { changed } = this;
    let kept = call.firstChange;
    /** @type {Tracked[] | null} */
    let changes = null;
    for (let i = kept; i < changed.length; i++) {
      const tracked = changed[i];
      // What is new to this call is new to those around it.
      if (tracked.born >= call.start || tracked.mark === call.end) continue;
      tracked.mark = call.end;
      changed[kept++] = tracked;
      if (tracked.hasChangedSince(call.start)) (changes ??= []).push(tracked);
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
