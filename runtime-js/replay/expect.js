// What a run did, in the form of a case's `expect`: its outcome, its changes to the state, and what it made.

import { types } from 'node:util';
import { ENGINE_WORDING } from '../compare/wording.js';
import { ownMessage } from '../offline/details.js';
import { peek } from '../offline/realm.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { Encoder, joinReference, tagOf } from '../value/encode.js';
import { sameSnapshot, takeSnapshot } from '../value/snapshot.js';

/** @typedef {import('../offline/scopes.js').Cell} Cell */
/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */
/** @typedef {{threw: boolean, result: unknown}} Ending */

/** An iterator over an array that grows as it is read has no end. */
const MOST_ITERATED = 100_000;

/** @type {(a: [string, ...unknown[]], b: [string, ...unknown[]]) => number} */
const byName = ([a], [b]) => (a < b ? -1 : a > b ? 1 : 0);

export class ExpectEncoder {
  /** @type {Map<object, Format.Value>} */
  refs = new Map();
  /** @type {object[]} The objects that the run made, in the order in which they were met. */
  made = [];
  /** @type {Format.Node[]} */
  nodes = [];
  /** @type {Map<object, Snapshot>} The objects that the run touched, as `addState` found them. */
  after = new Map();

  /**
   * @param {import('./case-state.js').CaseState} state
   * @param {boolean} isOver Only then may promises and iterators be looked into, which moves them on.
   */
  constructor(state, isOver) {
    this.state = state;
    this.isOver = isOver;
    this.booted = state.booted;
    this.context = state.context;
    this.encoder = new Encoder(this.context, (object) => this.refer(object));
  }

  /** @type {(object: object) => Format.Value} */
  refer(object) {
    const known = this.state.referenceTo(object) ?? this.refs.get(object);
    if (known) return known;
    /** @type {Format.Value} */
    const ref = ['new', this.made.push(object) - 1];
    this.refs.set(object, ref);
    return ref;
  }

  /** @type {(value: unknown) => Format.Value} */
  value(value) {
    return value === UNSET ? ['unset'] : this.encoder.value(value);
  }

  /** @type {(ending: Ending) => Format.Outcome} */
  outcome({ threw, result }) {
    return threw ? { threw: this.value(result) } : { returned: this.value(result) };
  }

  /** @type {(into: Pick<Format.Expect, 'variables' | 'changes'>) => void} Adds what the run has changed so far. */
  addState(into) {
    for (const [name, cell] of this.changedCells()) (into.variables ??= {})[name] = this.value(cell.get());
    /** @type {[string, Snapshot, Snapshot][]} */
    const changed = [];
    for (const [object, before] of this.state.before) {
      const now = takeSnapshot(this.context, object);
      this.after.set(object, now);
      if (sameSnapshot(before, now)) continue;
      const ref = this.state.referenceTo(object);
      if (ref) changed.push([joinReference(ref), before, now]);
      else this.leniently('one-sided-variable');
    }
    for (const [name, before, now] of changed.sort(byName)) {
      const change = this.encoder.change(before, now);
      if (change) (into.changes ??= {})[name] = change;
    }
  }

  /** @type {(into: Pick<Format.Expect, 'nodes'>) => void} Adds the objects that have been met, and all that they lead to. */
  addNodes(into) {
    while (this.nodes.length < this.made.length) this.nodes.push(this.node(this.made[this.nodes.length]));
    if (this.nodes.length > 0) into.nodes = this.nodes;
  }

  /** @type {(leniency: Format.Leniency) => void} What a case leaves out is counted once, at its end. */
  leniently(leniency) {
    if (this.isOver) this.booted.tolerance.lenient(leniency);
  }

  /** @returns {[string, Cell][]} Two of one name are told apart by the order of their first use. */
  changedCells() {
    const counts = new Map();
    /** @type {[string, Cell][]} */
    const changed = [];
    for (const [cell, before] of this.state.cells) {
      if (Object.is(cell.get(), before)) continue;
      if (cell.id === null) {
        this.leniently('one-sided-variable');
        continue;
      }
      counts.set(cell.id, (counts.get(cell.id) ?? 0) + 1);
      changed.push([counts.get(cell.id) > 1 ? `${cell.id} (${counts.get(cell.id)})` : cell.id, cell]);
    }
    return changed.sort(byName);
  }

  /** @type {(object: object) => Format.Node} */
  node(object) {
    const snapshot = takeSnapshot(this.context, object);
    if (snapshot.kind === 'function') return this.functionNode(object, snapshot);
    const node = this.encoder.node(object, snapshot);
    // An object from today's boot that no recorded one matches is shared, which a new one is not.
    const isShared = this.booted.heap.objects.has(object);
    if (snapshot.kind === 'promise' && this.isOver && !this.state.given.sync) {
      const outcome = peek(this.context.realm, object);
      if (outcome) node[outcome.ok ? 'fulfilled' : 'rejected'] = this.value(outcome.value);
    } else if (snapshot.kind === 'error') this.leaveOutEngineText(object, node);
    else if (snapshot.kind === 'opaque' && this.isOver && !isShared) this.addRest(object, node);
    if (isShared && (snapshot.kind !== 'regexp' || isStateful(node))) node.shared = true;
    return node;
  }

  /** @type {(error: object, node: Format.Node) => void} */
  leaveOutEngineText(error, node) {
    this.leniently('stack');
    const { props } = node;
    const mayBeEngines = this.context.version < 2 || ownMessage(this.booted.session, error) === null;
    if (!props || !mayBeEngines || tagOf(node.proto) !== 'l' || !ENGINE_WORDING.test(`${props.message}`)) return;
    props.message = "(the engine's words)";
    this.leniently('engine-wording');
  }

  /** @type {(object: object, node: Format.Node) => void} Adds what an iterator has left, or what a `WeakRef` holds. */
  addRest(object, node) {
    if (this.context.version < 2 || types.isProxy(object)) return;
    if (types.isGeneratorObject(object)) return this.leniently('opaque-function');
    if (this.context.realm.names.get(Reflect.getPrototypeOf(object)) === 'WeakRef.prototype') {
      node.items = [this.value(WeakRef.prototype.deref.call(object))];
      return;
    }
    const iterator = /** @type {Iterator<unknown>} */ (object);
    node.items = [];
    for (let step; node.items.length < MOST_ITERATED && !(step = iterator.next()).done; )
      node.items.push(this.value(step.value));
  }

  /** @type {(object: object, snapshot: Snapshot) => Format.Node} */
  functionNode(object, snapshot) {
    const { program } = this.booted.session;
    const { realm } = this.context;
    const fn = program.functionOf(object);
    if (!fn) {
      this.leniently('opaque-function');
      return { kind: 'native' };
    }
    // An arrow has no prototype and an async function has another parent; neither is behaviour until it is used.
    const at = snapshot.keys.indexOf('prototype');
    const prototype = Object(snapshot.values[at]);
    const isBare =
      at >= 0 &&
      !this.state.referenceTo(prototype) &&
      takeSnapshot(this.context, prototype).keys.every((key) => key === 'constructor');
    /** @type {<T>(list: readonly T[]) => T[]} */
    const without = (list) => list.filter((_, index) => !(isBare && index === at));
    const proto = realm.names.has(snapshot.proto) ? realm.own.Function.prototype : snapshot.proto;
    const node = this.encoder.node(object, {
      ...snapshot,
      proto,
      keys: without(snapshot.keys),
      values: without(snapshot.values),
      flags: null,
    });
    node.id = this.booted.idOf(fn);
    const scope = Closure.scopeOf(object);
    /** @type {[string, Cell][]} */
    const held = [];
    for (const variable of scope ? program.mentionedBy(fn) : []) {
      const cell = scope?.cell(variable);
      if (cell?.id && cell.scope && cell.scope.serial > this.state.serial && !variable.atModuleScope)
        held.push([cell.id, cell]);
    }
    for (const [id, cell] of held.sort(byName)) (node.vars ??= {})[id] = this.value(cell.get());
    return node;
  }
}

/** @type {(regexp: Format.Node) => boolean} Only then does it matter whether a pattern is made once or each time. */
const isStateful = ({ pattern }) => /[gy]/.test(pattern?.[1] ?? '');
