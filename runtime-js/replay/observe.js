// What a run did, in the form of a case's `expect`: its outcome, its changes to the state, and what it made.

import { peek } from '../offline/realm.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { Encoder } from '../value/encode.js';
import { sameSnapshot, takeSnapshot } from '../value/snapshot.js';

/** The messages of errors that the engine makes, which change with its version and with the names in the code. */
const ENGINE_WORDING =
  /is not (a function|a constructor|iterable|defined|valid JSON)|^Cannot (read|set) propert|^Cannot (destructure|access|assign to|convert|use 'in')|^Maximum call stack|in JSON at|^Unexpected (token|end)|^Invalid (array length|regular expression)/;

/** @type {(a: [string, any], b: [string, any]) => number} */
const byName = ([a], [b]) => (a < b ? -1 : a > b ? 1 : 0);

export class ExpectEncoder {
  /** @type {Map<any, any[]>} */
  refs = new Map();
  /** @type {any[]} */
  queue = [];

  /** @param {import('./case-state.js').CaseState} state */
  constructor(state) {
    this.state = state;
    this.booted = state.booted;
    this.context = state.context;
    this.encoder = new Encoder(this.context, (object) => this.refer(object));
  }

  /** @type {(object: any) => any[] | null | undefined} */
  knownAs(object) {
    const host = this.context.membrane.hosts.get(object);
    return host ? ['h', host.id] : (this.state.refs.get(object) ?? this.booted.heap.objects.get(object)?.ref);
  }

  /** @type {(object: any) => any[]} */
  refer(object) {
    const ref = this.knownAs(object) ?? this.refs.get(object);
    if (ref) return ref;
    this.refs.set(object, ['new', this.queue.push(object) - 1]);
    return ['new', this.queue.length - 1];
  }

  /** @type {(value: any) => any} */
  value(value) {
    return value === UNSET ? ['unset'] : this.encoder.value(value);
  }

  /**
   * @param {{threw: boolean, result: any}} outcome
   * @param {{threw: boolean, result: any}[]} resumed
   * @param {string[]} calls
   */
  observe(outcome, resumed, calls) {
    const encode = (/** @type {{threw: boolean, result: any}} */ { threw, result }) => ({
      [threw ? 'threw' : 'returned']: this.value(result),
    });
    /** @type {Record<string, any>} */
    const actual = encode(outcome);
    if (resumed.length > 0) actual.resumed = resumed.map(encode);
    if (calls.length > 0) actual.calls = calls;
    if (this.state.settled.length > 0)
      actual.settled = this.state.settled.map(([ref, value]) => [ref, this.value(value)]);
    for (const [name, cell] of this.changedCells()) (actual.variables ??= {})[name] = this.value(cell.get());
    /** @type {[string, any][]} */
    const touched = [];
    for (const [object, before] of this.state.before) {
      const now = takeSnapshot(this.context, object);
      const ref = sameSnapshot(before, now) ? null : this.knownAs(object);
      if (ref) touched.push([ref.join(''), [before, now]]);
    }
    for (const [name, [before, now]] of touched.sort(byName)) {
      const change = this.encoder.change(before, now);
      if (change) (actual.changes ??= {})[name] = change;
    }
    const nodes = [];
    for (const object of this.queue) nodes.push(this.node(object));
    if (nodes.length > 0) actual.nodes = nodes;
    return actual;
  }

  /** @returns {[string, import('../offline/scopes.js').Cell][]} Two of one name are told apart by the order of their first use. */
  changedCells() {
    const counts = new Map();
    /** @type {[string, any][]} */
    const changed = [];
    for (const [cell, before] of this.state.cells) {
      if (cell.id === null || Object.is(cell.get(), before)) continue;
      counts.set(cell.id, (counts.get(cell.id) ?? 0) + 1);
      changed.push([counts.get(cell.id) > 1 ? `${cell.id} (${counts.get(cell.id)})` : cell.id, cell]);
    }
    return changed.sort(byName);
  }

  /** @type {(object: any) => import('../value/encode.js').Node} */
  node(object) {
    const snapshot = takeSnapshot(this.context, object);
    if (snapshot.kind === 'function') return this.functionNode(object, snapshot);
    const node = this.encoder.node(object, snapshot);
    if (snapshot.kind === 'promise' && !this.state.given.sync) {
      const outcome = peek(this.context.realm, object);
      if (outcome) node[outcome.ok ? 'fulfilled' : 'rejected'] = this.value(outcome.value);
    }
    if (snapshot.kind === 'error' && node.proto?.[0] === 'l' && ENGINE_WORDING.test(node.props?.message))
      node.props.message = "(the engine's words)";
    // An object from today's boot that no recorded one matches is shared, which a new one is not.
    if (this.booted.heap.objects.has(object) && snapshot.kind !== 'regexp') node.shared = true;
    return node;
  }

  /** @type {(object: Function, snapshot: import('../value/snapshot.js').Snapshot) => import('../value/encode.js').Node} */
  functionNode(object, snapshot) {
    const { program } = this.booted.session;
    const fn = program.functionOf(object);
    if (!fn) return { kind: 'native' };
    // An arrow has no prototype and an async function has another parent; neither is behaviour until it is used.
    const at = snapshot.keys.indexOf('prototype');
    const isBare =
      at >= 0 &&
      !this.knownAs(snapshot.values[at]) &&
      takeSnapshot(this.context, Object(snapshot.values[at])).keys.every((key) => key === 'constructor');
    const without = (/** @type {readonly any[]} */ list) => list.filter((_, index) => !(isBare && index === at));
    const proto = this.context.realm.names.has(snapshot.proto)
      ? this.context.realm.own.Function.prototype
      : snapshot.proto;
    const node = this.encoder.node(object, {
      ...snapshot,
      proto,
      keys: without(snapshot.keys),
      values: without(snapshot.values),
      flags: null,
    });
    node.id = this.booted.idOf(fn);
    const scope = Closure.scopeOf(object);
    /** @type {[string, any][]} */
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
