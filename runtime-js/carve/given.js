// What a case is given: the call's inputs, the state that it read, and its place on the tape.
// An object that the call never looked into is a stub, and one from the boot heap is stored as its change.

import { peek } from '../offline/realm.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { isObject } from '../value/builtins.js';
import { Encoder, indexIn, joinReference, tagOf } from '../value/encode.js';
import { kindOf, sameLayout, sameValue, takeSnapshot } from '../value/snapshot.js';
import { isSettler } from './boot.js';

/** @typedef {import('../value/encode.js').Reference} Reference */

/** Kinds that are known whole at any time, touched or not. */
const IMMUTABLE = new Set(['function', 'bound', 'compiled', 'regexp', 'view', 'boxed', 'proxy']);

export class GivenEncoder {
  /** @type {Format.Node[]} */
  nodes = [];
  /** @type {Map<unknown, Reference>} */
  refs = new Map();
  /** @type {[object, number][]} */
  queue = [];
  /** @type {Set<unknown>} Objects of the boot heap that cannot be put back as they were, and so are made anew. */
  detached = new Set();
  /** @type {Map<unknown, import('../offline/scopes.js').Cell[]>} */
  cellsByScope = new Map();

  /**
   * @param {import('./call-watcher.js').CallWatcher} watcher
   * @param {import('./boot.js').BootHeap} boot
   * @param {import('./call-watcher.js').WatchedCall} watched
   */
  constructor(watcher, boot, watched) {
    this.watcher = watcher;
    this.boot = boot;
    this.watched = watched;
    this.context = watcher.context;
    this.encoder = new Encoder(this.context, (object) => this.refer(object));
    for (const [object, snapshot] of watched.objects) {
      const atBoot = boot.objects.get(object)?.snapshot;
      if (
        atBoot &&
        snapshot.kind !== 'host' &&
        watched.boot &&
        !sameLayout(atBoot, snapshot) &&
        (atBoot.flags || atBoot.closed)
      )
        this.detached.add(object);
    }
    for (const cell of watched.cells.keys()) {
      if (!this.cellsByScope.has(cell.scope)) this.cellsByScope.set(cell.scope, []);
      this.cellsByScope.get(cell.scope)?.push(cell);
    }
  }

  /** @type {(object: object) => boolean} */
  isDetached(object) {
    if (this.detached.has(object) || this.boot.settlers.has(object)) return true;
    const settled = this.watcher.settledAt.get(object);
    return settled !== undefined && settled > Math.min(this.boot.serial, this.watched.serial);
  }

  /** @type {(a: unknown, b: unknown) => boolean} */
  same = (a, b) => sameValue(a, b) && !(isObject(a) && this.isDetached(a));

  /** @type {(object: object) => Reference} */
  refer(object) {
    const host = this.context.membrane.hosts.get(object);
    if (host) return ['h', host.id];
    const entry = this.boot.objects.get(object);
    if (entry && !this.isDetached(object)) return /** @type {Reference} */ (entry.ref);
    if (!this.refs.has(object)) {
      this.refs.set(object, ['r', this.nodes.length]);
      this.queue.push([object, this.nodes.push({}) - 1]);
    }
    return /** @type {Reference} */ (this.refs.get(object));
  }

  /** @type {(scope: import('../offline/scopes.js').AnyScope | null | undefined) => Format.Value | undefined} The nearest scope that the boot heap has or the call read from. */
  scopeRef(scope) {
    while (scope && !this.boot.scopeNodes.has(scope) && !this.cellsByScope.has(scope)) scope = scope.parent;
    if (!scope || this.boot.scopeNodes.has(scope)) return this.boot.scopeRef(scope);
    if (!this.refs.has(scope)) {
      const vars = Object.create(null);
      const parent = this.scopeRef(scope.parent);
      this.refs.set(scope, ['r', this.nodes.push({ kind: 'scope', parent, vars }) - 1]);
      for (const cell of this.cellsByScope.get(scope) ?? []) vars[`${cell.id}`] = this.cellValue(cell);
    }
    return this.refs.get(scope);
  }

  /** @type {(cell: import('../offline/scopes.js').Cell) => Format.Value} */
  cellValue(cell) {
    const value = this.watched.cells.get(cell);
    return value === UNSET ? ['unset'] : this.encoder.value(value);
  }

  /** @type {(object: object) => Format.Node} */
  nodeOf(object) {
    const { context, watched, watcher } = this;
    const kind = kindOf(context, object);
    if (kind === 'promise') {
      const settledAt = watcher.settledAt.get(object) ?? Infinity;
      const isLater = settledAt > watched.serial;
      const outcome = settledAt < Infinity && (!isLater || watched.awaited.has(object)) && peek(context.realm, object);
      if (!outcome) return { kind };
      const earlier = [...watched.awaited].filter((each) => (watcher.settledAt.get(each) ?? Infinity) < settledAt);
      const later = isLater ? { later: earlier.length } : {};
      return { kind, ...later, [outcome.ok ? 'fulfilled' : 'rejected']: this.encoder.value(outcome.value) };
    }
    let snapshot = watched.objects.get(object);
    if (kind === 'opaque' || (!snapshot && !IMMUTABLE.has(kind))) return { kind: 'stub', of: kind };
    snapshot ??= { ...takeSnapshot(context, object), keys: [], closed: false };
    const node = this.encoder.node(object, snapshot);
    if (kind === 'function') return this.functionNode(object, node);
    // A class's prototype cannot be replaced, so the class that is made anew supplies it.
    const Class = snapshot.values[snapshot.keys.indexOf('constructor')];
    const held =
      typeof Class === 'function' &&
      kindOf(context, Class) === 'function' &&
      Reflect.getOwnPropertyDescriptor(Class, 'prototype');
    if (held && held.value === object && /^class\b/.test(Function.prototype.toString.call(Class)))
      node.prototypeOf = this.encoder.value(Class);
    return node;
  }

  /** @type {(object: object, node: Format.Node) => Format.Node} */
  functionNode(object, node) {
    const fn = this.watcher.session.program.functionOf(object);
    if (!fn) return isSettler(object) ? { kind: 'settler' } : { kind: 'stub', of: 'function' };
    const home = Closure.homeOf(object);
    if (home && /\bsuper\s*[.[]/.test(fn.file.piece(fn).text))
      node.above = this.encoder.value(Reflect.getPrototypeOf(home));
    // Carving has turned an async function into a plain one.
    if (tagOf(node.proto) === 'l' && !fn.file.piece(fn).text.startsWith('class')) delete node.proto;
    return { id: fn.id, scope: this.scopeRef(Closure.scopeOf(object)), ...node };
  }

  drain() {
    for (const [object, index] of this.queue) this.nodes[index] = this.nodeOf(object);
    this.queue = [];
  }

  /** @returns {Format.Value} The hooks know which function was called and in which scope, but not the object. */
  subject() {
    const { fn, scope } = this.watched.call;
    const isSubject = (/** @type {unknown} */ object) =>
      typeof object === 'function' &&
      Closure.scopeOf(object) === scope &&
      this.watcher.session.program.functionOf(object) === fn;
    const object =
      this.boot.instances.get(fn)?.find(isSubject) ??
      [...this.refs.keys(), ...this.watched.objects.keys()].find(isSubject);
    if (object) return this.encoder.value(object);
    const ref = this.scopeRef(scope);
    return ['r', this.nodes.push({ id: fn.id, scope: ref, kind: 'function' }) - 1];
  }

  /** @returns {{changes: Record<string, Format.Change>, unchanged: number[], builtins: string[]}} */
  bootObjects() {
    /** @type {Record<string, Format.Change>} */
    const changes = {};
    const unchanged = [];
    const builtins = [];
    for (const [object, snapshot] of this.watched.objects) {
      const builtin = this.boot.builtinsAtBoot.get(object);
      if (builtin) {
        const name = this.boot.nameOf(object);
        const change = this.encoder.change(builtin, snapshot, this.same);
        if (change) changes[name] = change;
        else builtins.push(name);
        if (change && !this.watched.boot) this.boot.changingVariables.add(name);
        continue;
      }
      const entry = this.boot.objects.get(object);
      const host = this.watcher.session.membrane.hosts.get(object);
      if (!host && (!entry || this.isDetached(object))) continue;
      // A host object that the boot never saw starts with no expando.
      const atBoot = entry?.snapshot ?? {
        ...snapshot,
        proto: host?.parent?.proxy ?? host?.root ?? null,
        keys: [],
        values: [],
        flags: null,
      };
      const change = this.encoder.change(atBoot, snapshot, this.same);
      if (change) changes[joinReference(this.refer(object))] = change;
      else if (!host) unchanged.push(indexIn(entry?.ref, 'b'));
      if (change && entry && !this.watched.boot) this.boot.changing.add(object);
    }
    return { changes, unchanged, builtins };
  }

  /** @returns {{variables: NonNullable<Format.Given['variables']>, read: string[]}} */
  bootVariables() {
    /** @type {Format.Given['variables']} */
    const variables = [];
    const read = [];
    for (const [cell, value] of this.watched.cells) {
      if (cell.scope && !this.boot.scopeNodes.has(cell.scope)) continue;
      const atBoot = this.boot.cells.has(cell) ? this.boot.cells.get(cell) : UNSET;
      read.push(`${cell.id}`);
      const isLanguage = !cell.scope && `${cell.id}`.slice('window.'.length) in this.context.realm.own;
      if (isLanguage && atBoot === UNSET && this.context.realm.names.has(value)) continue;
      if (this.same(atBoot, value)) continue;
      variables.push([this.boot.scopeRef(cell.scope) ?? null, `${cell.id}`, this.cellValue(cell)]);
      if (!this.watched.boot) this.boot.changingVariables.add(cell.id);
    }
    return { variables, read };
  }

  /** For a call that another worker carves. Each must come to the same boot. */
  noteWhatChanges() {
    this.bootVariables();
    this.bootObjects();
  }

  /** @returns {Format.Given} */
  encode() {
    const { call, links, resumed, repetitions, at, until, plan, series } = this.watched;
    const value = (/** @type {unknown} */ item) => this.encoder.value(item);
    const inputs = {
      this: value(call.self),
      args: call.args.map(value),
      new: call.target ? value(call.target) : undefined,
    };
    const { variables, read } = this.bootVariables();
    const { changes, unchanged, builtins } = this.bootObjects();
    const tape = {
      at,
      until,
      plan,
      series,
      repetitions: Object.fromEntries([...repetitions].filter(([, count]) => count > 0)),
      links: Object.fromEntries([...links].map(([name, linked]) => [name, value(linked)])),
    };
    /** @type {Format.Given['resumed']} */
    const steps = resumed.map(([method, argument]) => [method, value(argument)]);
    this.drain();
    const subject = this.subject();
    this.drain();
    return {
      subject,
      ...inputs,
      resumed: steps,
      variables,
      changes,
      nodes: this.nodes,
      unchanged,
      read: [...read, ...builtins],
      tape,
      boot: this.watched.boot,
    };
  }
}
