// The original's boot heap as it is stored. Cases refer into it, and replay walks it beside the candidate's.

import { Heap } from '../offline/heap.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { Encoder } from '../value/encode.js';
import { sameSnapshot, takeSnapshot } from '../value/snapshot.js';

/**
 * @typedef {object} StoredBoot
 * @property {import('../value/encode.js').Node[]} nodes Objects, and scopes: `{kind: 'scope', parent, vars}`.
 * @property {Record<string, any>} globals By variable id.
 * @property {Record<string, any>} callbacks By their name on the tape.
 * @property {Record<string, number>} hosts The node that holds each host object's expandos.
 * @property {number[]} changing The nodes that changed after boot.
 * @property {string[]} changingVariables
 * @property {string[]} [unsteady] The places that the boot test leaves out.
 */

/** @type {(fn: Function) => boolean} The functions that settle a promise are the only built-in ones with no name. */
export const isSettler = (fn) => Function.prototype.toString.call(fn) === 'function () { [native code] }';

export class BootHeap extends Heap {
  /** @type {Map<any, number>} The node of each scope. */
  scopeNodes = new Map();
  /** @type {Set<any>} */
  changing = new Set();
  /** @type {Set<string | null>} */
  changingVariables = new Set();
  /** @type {Map<import('../offline/program.js').Fn, Function[]>} */
  instances = new Map();
  /** @type {Set<object>} The functions that settle a promise. That cannot be undone, so a case gets its own. */
  settlers = new Set();

  /**
   * @param {import('../offline/session.js').Session} session
   * @param {import('../offline/heap.js').ValueContext} context
   */
  constructor(session, context) {
    super(session);
    this.session = session;
    this.context = context;
    this.serial = session.monitor.serial;
    /** @type {StoredBoot} */
    this.stored = {
      nodes: [],
      globals: Object.create(null),
      callbacks: {},
      hosts: {},
      changing: [],
      changingVariables: [],
    };
    const { nodes, globals, callbacks, hosts } = this.stored;
    const entries = [...this.objects.values()];
    entries.forEach((entry, index) => {
      const host = session.membrane.hosts.get(entry.object);
      entry.ref = host ? ['h', host.id] : ['b', index];
      if (host && (entry.snapshot.keys.length > 0 || host.mixed)) hosts[host.id] = index;
    });
    [...this.scopes].forEach((scope, index) => this.scopeNodes.set(scope, entries.length + index));

    const encoder = new Encoder(context, (object) => this.objects.get(object)?.ref ?? ['h', 0]);
    for (const { object, snapshot } of entries) nodes.push(this.nodeOf(encoder, object, snapshot));
    for (const scope of this.scopes) {
      const vars = Object.create(null);
      for (const cell of scope.cells?.values() ?? [])
        if (this.cells.get(cell) !== UNSET) vars[`${cell.id}`] = encoder.value(this.cells.get(cell));
      nodes.push({ kind: 'scope', parent: this.scopeRef(scope.parent), vars });
    }
    for (const cell of this.globals.map((name) => session.global(name))) {
      if (this.cells.get(cell) !== UNSET) globals[`${cell.id}`] = encoder.value(this.cells.get(cell));
    }
    for (const [name, callback] of this.callbacks) callbacks[name] = encoder.value(callback);
  }

  /** @type {(scope: any) => any[] | undefined} */
  scopeRef(scope) {
    return this.scopeNodes.has(scope) ? ['b', this.scopeNodes.get(scope)] : undefined;
  }

  /** @type {(encoder: Encoder, object: any, snapshot: import('../value/snapshot.js').Snapshot) => import('../value/encode.js').Node} */
  nodeOf(encoder, object, snapshot) {
    const node = encoder.node(object, snapshot);
    const fn = snapshot.kind === 'function' ? this.session.program.functionOf(object) : undefined;
    if (!fn && snapshot.kind === 'function' && isSettler(object)) this.settlers.add(object);
    if (!fn) return node;
    if (!this.instances.has(fn)) this.instances.set(fn, []);
    this.instances.get(fn)?.push(object);
    return { id: fn.id, scope: this.scopeRef(Closure.scopeOf(object)), ...node };
  }

  /** Called at the end of the tape. Cases have reported what changed and changed back. */
  finish() {
    for (const { object, snapshot } of this.objects.values()) {
      if (!sameSnapshot(snapshot, takeSnapshot(this.context, object))) this.changing.add(object);
    }
    for (const [cell, value] of this.cells) if (!Object.is(cell.get(), value)) this.changingVariables.add(cell.id);
    const refs = [...this.changing].map((object) => /** @type {any[]} */ (this.objects.get(object)?.ref));
    this.stored.changing = refs
      .filter(([kind]) => kind === 'b')
      .map(([, index]) => index)
      .sort((a, b) => a - b);
    this.stored.changingVariables = /** @type {string[]} */ ([...this.changingVariables]).sort();
  }
}
