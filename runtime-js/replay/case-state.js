// Puts one case's state into a booted realm, notes what the run touches, and takes it all back.

import { WINDOW } from '../host/membrane.js';
import { touchBehind } from '../offline/heap.js';
import { UNSET } from '../offline/scopes.js';
import { indexIn, joinReference, splitReference } from '../value/encode.js';
import { sameSnapshot, takeSnapshot } from '../value/snapshot.js';
import { applyChange, restore } from '../value/write.js';
import { Callbacks } from './callbacks.js';
import { RecordedScope } from './closures.js';
import { Decoder } from './decode.js';

/** @typedef {import('../offline/heap.js').Entry} Entry */
/** @typedef {import('../offline/scopes.js').Cell} Cell */

let marks = 0;

export class CaseState extends Decoder {
  mark = ++marks;
  /** @type {Map<object, import('../value/snapshot.js').Snapshot>} Each object that the run touched, as it found it. */
  before = new Map();
  /** @type {Set<object>} All that it touched, with what it made itself. */
  seen = new Set();
  /** @type {Set<Entry>} The objects of the boot heap that must be put back. */
  borrowed = new Set();
  /** @type {Map<object, import('../value/snapshot.js').Snapshot> | null} As it left them, if nothing has run since. */
  after = null;
  /** @type {Map<Cell, unknown>} Each variable that the run used, as it found it. */
  cells = new Map();
  /** @type {Map<Cell, unknown>} The same, as the boot left it. */
  borrowedCells = new Map();
  /** @type {string | null} The first thing read that may have changed since boot, and is not in the case. */
  stale = null;
  /** Whether the call has looked into an object. Until then, none can have misled it. */
  hasLooked = false;

  /**
   * @param {import('./booted.js').BootedProgram} booted
   * @param {Format.Given} given
   */
  constructor(booted, given) {
    super(booted, given);
    /** @type {Set<number | string | null>} Of all that changes after boot, that whose value at this call the case knows. */
    this.known = new Set([...(given.unchanged ?? []), ...(given.read ?? [])]);
    this.serial = ++this.monitor.serial;
    /** @type {Callbacks} */
    this.callbacks = new Callbacks(this);
  }

  /** Patches in the recorded state. */
  set() {
    const { booted, given, context } = this;
    const { variableById } = booted.program;
    for (const [name, change] of Object.entries(given.changes ?? {})) {
      const ref = splitReference(name);
      const object = Object(this.decode(ref));
      const entry = booted.entryOf(object);
      this.known.add(ref[0] === 'b' ? ref[1] : name);
      if (entry) this.borrow(entry);
      else this.finishWork();
      const before = entry && !booted.unfinished ? entry.snapshot : undefined;
      this.later(() =>
        applyChange(
          context,
          entry?.object ?? object,
          change,
          this.decode,
          before ?? takeSnapshot(context, entry?.object ?? object),
        ),
      );
    }
    for (const [scope, id, value] of given.variables ?? []) {
      const cell = booted.pairing.cell(indexIn(scope, 'b'), id) ?? (scope ? this.scope(scope).stored(id) : undefined);
      if (!cell || (scope && !variableById.has(id))) this.lacks('missing-variable', `the variable ${id}`);
      if (cell) this.borrowedCells.set(cell, cell.get());
      cell?.set(this.decode(value));
    }
    for (const { kind, vars = {} } of given.nodes ?? []) {
      const lost = kind === 'scope' && Object.keys(vars).find((id) => !variableById.has(id));
      if (lost) this.lacks('missing-variable', `the variable ${lost}`);
    }
  }

  /** Gives each variable that was a property the value that the case has put on that property. */
  mirrorIn() {
    for (const { holder, key, cell } of this.booted.session.mirrors) {
      if (!this.borrowedCells.has(cell)) this.borrowedCells.set(cell, cell.get());
      cell.set(holder[key]);
    }
  }

  /** Makes the use of such a variable count as the use of its property. */
  mirrorOut() {
    for (const { holder, key, cell } of this.booted.session.mirrors) {
      if (!this.cells.delete(cell)) continue;
      this.touch(holder);
      holder[key] = cell.get();
    }
  }

  /** @type {(object: object) => import('../value/encode.js').Reference | undefined} Unless the run or today's boot made it. */
  referenceTo(object) {
    const host = this.context.membrane.hosts.get(object);
    return host ? ['h', host.id] : (this.refs.get(object) ?? this.booted.heap.objects.get(object)?.ref ?? undefined);
  }

  /** @type {(entry: Entry) => void} */
  borrow(entry) {
    if (this.borrowed.has(entry)) return;
    this.borrowed.add(entry);
    const node = this.booted.unfinished && this.nodeAt(entry.ref ?? undefined);
    if (node) this.aside(() => this.complete(entry, node));
  }

  /** @type {(entry: Entry, node: Format.Node) => void} Gives an object what an unfinished boot did not come to put there. */
  complete({ object, snapshot }, { props = {}, flags, items = [] }) {
    const isLacking = (/** @type {string} */ name) =>
      snapshot.values[snapshot.keys.indexOf(this.context.keys.key(name))] === undefined;
    /** @type {Format.Change} */
    const change = { props: Object.fromEntries(Object.entries(props).filter(([name]) => isLacking(name))), flags };
    if (snapshot.items && snapshot.items.length !== items.length)
      Object.assign(change, { length: items.length, items: { ...items } });
    applyChange(this.context, object, change, this.decode, snapshot);
  }

  /** @type {(object: object) => void} */
  touch = (object) => {
    const { booted, context, seen } = this;
    if (seen.has(object)) return;
    seen.add(object);
    let entry = booted.heap.objects.get(object);
    if (!entry) {
      const ref = this.refs.get(object);
      if (ref && booted.stubs.has(object)) return;
      if (ref) return this.note(object, takeSnapshot(context, object, this.spansAt(ref)));
      if (context.membrane.hosts.get(object)?.id === WINDOW) return;
      entry = booted.entryOf(object);
    }
    if (!entry || entry.mark === this.mark) return;
    entry.mark = this.mark;
    const isAsBooted = !this.borrowed.has(entry) && !booted.unfinished;
    this.borrow(entry);
    const { ref } = entry;
    const name = ref?.[0] === 'l' ? joinReference(ref) : indexIn(ref, 'b');
    if (ref && booted.changing.has(name) && !this.known.has(name))
      this.stale ??= booted.printer(this.given).sharedPath(ref);
    this.note(entry.object, isAsBooted ? entry.snapshot : takeSnapshot(context, entry.object));
  };

  /** @type {(ref: Format.Value) => string | undefined} Until its first touch, a large buffer holds what it was given. */
  spansAt(ref) {
    const { kind, inner } = this.given.nodes?.[indexIn(ref, 'r')] ?? {};
    return kind === 'buffer' && typeof inner === 'string' && inner.includes(':') ? inner : undefined;
  }

  /** @type {(object: object, snapshot: import('../value/snapshot.js').Snapshot) => void} */
  note(object, snapshot) {
    this.before.set(object, snapshot);
    this.callbacks.addFound(snapshot);
    touchBehind(this.context, object, snapshot, this.touch);
  }

  /** @type {(cell: Cell) => void} */
  use = (cell) => {
    if (cell.mark === this.mark) return;
    cell.mark = this.mark;
    if (cell.scope && cell.scope.serial > this.serial) return;
    if (!(cell.scope instanceof RecordedScope) && !this.borrowedCells.has(cell)) this.borrowCell(cell);
    const value = cell.get();
    this.cells.set(cell, value);
    if (cell.scope) this.callbacks.addCaptured(cell, value);
  };

  /** @type {(cell: Cell) => void} */
  borrowCell(cell) {
    const { changing, unfinished, pairing } = this.booted;
    this.borrowedCells.set(cell, cell.get());
    if (changing.has(cell.id) && !this.known.has(cell.id)) this.stale ??= `the variable ${cell.id}`;
    const recorded = unfinished ? pairing.unset.get(cell) : undefined;
    if (recorded === undefined) return;
    cell.set(this.aside(() => this.decode(recorded)));
    // A constant in its dead zone takes no value.
    if (cell.get() === UNSET)
      this.monitor.stop({ cause: 'unfinished-boot', message: `it needs ${cell.id}, which the boot did not come to` });
  }

  /** @returns {boolean} Whether the run used anything but its own inputs. */
  usesBoot() {
    const { builtins = {}, hosts } = this.booted.stored;
    /** @type {(entry: Entry) => boolean} A built-in or a host object is the boot's if that added to it. */
    const isOfBoot = ({ ref }) =>
      ref?.[0] === 'l' ? Object.hasOwn(builtins, ref[1]) : ref?.[0] !== 'h' || ref[1] in hosts;
    if (this.cells.size > 0) return true;
    if (!this.hasLooked) return false;
    return [...this.borrowed].some(isOfBoot) || [...this.made.keys()].some((name) => name < 0);
  }

  /** @returns {boolean} Whether the realm is again as the boot left it. */
  clear() {
    let clean = true;
    for (const { object, snapshot } of this.borrowed) {
      const now = this.after?.get(object) ?? takeSnapshot(this.context, object);
      if (!sameSnapshot(snapshot, now)) clean = restore(this.context, object, snapshot, now) && clean;
    }
    for (const [cell, value] of this.borrowedCells) if (!Object.is(cell.get(), value)) cell.set(value);
    return clean;
  }

  /**
   * For when nothing more is asked of it. V8's caches hold on to a few objects of each case, and through them to all
   * this, which it would then copy twice before it could free it.
   */
  release() {
    const { before, seen, after, made, refs, scopes, cells, callbacks } = this;
    for (const table of [before, seen, after, made, refs, scopes, cells, callbacks.given]) table?.clear();
    this.given = { subject: null };
  }
}
