// The original's boot heap as it is stored. Cases refer into it, and replay walks it beside the candidate's.

import { exportsAmong, offeredBy } from '../offline/exports.js';
import { Heap, behindBuiltin, nodeOf } from '../offline/heap.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { Encoder, indexIn, joinReference } from '../value/encode.js';
import { sameSnapshot, takeSnapshot } from '../value/snapshot.js';

/** @type {(fn: object) => boolean} The functions that settle a promise are the only built-in ones with no name. */
export const isSettler = (fn) => Function.prototype.toString.call(fn) === 'function () { [native code] }';

export class BootHeap extends Heap {
  /** @type {Map<unknown, number>} The node of each scope. */
  scopeNodes = new Map();
  /** @type {Map<object, import('../value/snapshot.js').Snapshot>} Every built-in, as the boot left it. */
  builtinsAtBoot = new Map();
  /** @type {Set<object>} */
  changing = new Set();
  /** @type {Set<string | null>} */
  changingVariables = new Set();
  /** @type {Map<import('../offline/program.js').Fn, object[]>} */
  instances = new Map();
  /** @type {Set<object>} The functions that settle a promise. That cannot be undone, so a case gets its own. */
  settlers = new Set();

  /** @param {import('../offline/session.js').Session} session */
  constructor(session) {
    super(session);
    this.session = session;
    const { context, realm } = session;
    this.context = context;
    this.serial = session.monitor.serial;
    /** @type {Format.StoredBoot} */
    this.stored = {
      version: context.version,
      nodes: [],
      globals: Object.create(null),
      callbacks: {},
      hosts: {},
      changing: [],
      changingVariables: [],
    };
    const { nodes, globals, callbacks, hosts } = this.stored;
    const { entries } = this;
    entries.forEach((entry, index) => {
      const host = session.membrane.hosts.get(entry.object);
      entry.ref = host ? ['h', host.id] : ['b', index];
      if (host && (entry.snapshot.keys.length > 0 || host.mixed)) hosts[host.id] = index;
    });
    [...this.scopes].forEach((scope, index) => this.scopeNodes.set(scope, entries.length + index));

    const encoder = new Encoder(context, (object) => this.objects.get(object)?.ref ?? ['h', 0]);
    for (const entry of entries) nodes.push(this.nodeOf(encoder, entry));
    for (const scope of this.scopes) {
      const vars = Object.create(null);
      for (const cell of scope.cells?.values() ?? [])
        if (this.cells.get(cell) !== UNSET) vars[`${cell.id}`] = encoder.value(this.cells.get(cell));
      nodes.push({ kind: 'scope', parent: this.scopeRef(scope.parent), vars });
    }
    for (const cell of this.globals.map((name) => session.global(name))) {
      if (this.cells.get(cell) !== UNSET) globals[`${cell.id}`] = encoder.value(this.cells.get(cell));
    }
    const exports = context.version > 1 ? exportsAmong(session.program, this.globals) : [];
    if (exports.length > 0) this.stored.exports = exports;
    const offers = exports.flatMap((name) => offeredBy(session, name).map((key) => [name, key]));
    if (offers.length > 0) this.stored.offers = offers;
    for (const [name, callback] of this.callbacks) callbacks[name] = encoder.value(callback);
    for (const [name, { before, after }] of this.builtins)
      (this.stored.builtins ??= {})[name] = encoder.change(before, after) ?? {};
    for (const builtin of context.version > 1 ? realm.names.keys() : [])
      this.builtinsAtBoot.set(Object(builtin), takeSnapshot(context, behindBuiltin(Object(builtin))));
  }

  /** @type {(scope: unknown) => Format.Value | undefined} */
  scopeRef(scope) {
    const index = this.scopeNodes.get(scope);
    return index === undefined ? undefined : ['b', index];
  }

  /** @type {(encoder: Encoder, entry: import('../offline/heap.js').Entry) => Format.Node} */
  nodeOf(encoder, entry) {
    const { object, snapshot } = entry;
    const node = nodeOf(encoder, entry);
    const fn = snapshot.kind === 'function' ? this.session.program.functionOf(object) : undefined;
    if (!fn && snapshot.kind === 'function' && isSettler(object)) this.settlers.add(object);
    if (!fn) return node;
    if (!this.instances.has(fn)) this.instances.set(fn, []);
    this.instances.get(fn)?.push(object);
    return { id: fn.id, scope: this.scopeRef(Closure.scopeOf(object)), ...node };
  }

  /** @type {(builtin: object) => string} */
  nameOf(builtin) {
    return joinReference(['l', `${this.context.realm.names.get(builtin)}`]);
  }

  /** Called at the end of the tape. Cases have reported what changed and changed back. */
  finish() {
    for (const { object, snapshot } of this.objects.values()) {
      if (!sameSnapshot(snapshot, takeSnapshot(this.context, object))) this.changing.add(object);
    }
    for (const [cell, value] of this.cells) if (!Object.is(cell.get(), value)) this.changingVariables.add(cell.id);
    const atBoot = new Set(this.globals);
    for (const name of Object.keys(this.context.realm.global))
      if (!atBoot.has(name)) this.changingVariables.add(this.session.global(name).id);
    for (const [builtin, snapshot] of this.builtinsAtBoot)
      if (!sameSnapshot(snapshot, takeSnapshot(this.context, behindBuiltin(builtin))))
        this.changingVariables.add(this.nameOf(builtin));
    const indexes = [...this.changing].map((object) => indexIn(this.objects.get(object)?.ref, 'b'));
    this.stored.changing = indexes.filter((index) => index >= 0).sort((a, b) => a - b);
    this.stored.changingVariables = /** @type {string[]} */ ([...this.changingVariables]).sort();
  }
}
