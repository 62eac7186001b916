// Walks the recorded boot heap beside the candidate's. That finds today's object for each recorded one,
// by any path that still leads to it, and is the boot test: data that differs on the way is drift.

import { Closure, UNSET } from '../offline/scopes.js';
import { isObject } from '../value/builtins.js';
import { sameButForHooks } from '../compare/wording.js';
import { Encoder } from '../value/encode.js';
import { decodePrimitive } from '../value/primitive.js';
import { Accessor, HOLE, fixedParts, sameList } from '../value/snapshot.js';

/** @typedef {{at: number, key: string, recorded: any, replayed: any}} BootDifference `at` is a node, or -1 for the globals. */

/** A long linked list would take for ever to describe. */
const LONGEST_PATH = 32;
const PRIMITIVE_TAGS = new Set(['u', 'n', 'i', 's']);
/** @type {(kind: string | undefined) => boolean} */
const isCallable = (kind) => kind === 'function' || kind === 'bound' || kind === 'compiled';

export class BootPairing {
  /** @type {any[]} Today's object for each node. */
  objects = [];
  /** @type {Map<number, import('../offline/scopes.js').AnyScope[]>} For each recorded scope, today's scopes that can see its variables. */
  anchors = new Map();
  /** @type {Map<number, [number, string]>} How each node was first reached. */
  paths = new Map();
  /** @type {BootDifference[]} */
  differences = [];
  /** @type {Set<number | string | null>} Every node and variable with a difference. */
  differing = new Set();
  /** @type {Map<import('../offline/program.js').Fn, string>} Functions that only their place in the heap could match. */
  learnt = new Map();
  /** @type {Set<string>} The scope variables that have been compared. */
  compared = new Set();
  /** @type {number[]} */
  queue = [];

  /**
   * @param {import('../offline/session.js').Session} session
   * @param {import('../offline/heap.js').ValueContext} context
   * @param {import('../offline/heap.js').Heap} heap
   * @param {import('../carve/boot.js').StoredBoot} stored
   */
  constructor(session, context, heap, stored) {
    this.session = session;
    this.context = context;
    this.heap = heap;
    this.stored = stored;
    this.unsteady = new Set(stored.unsteady);
    this.encoder = new Encoder(
      context,
      (object) => heap.objects.get(object)?.ref ?? (context.membrane.hosts.has(object) ? ['h', 0] : ['other']),
    );
    for (const { object, snapshot } of heap.objects.values()) {
      if (snapshot.kind === 'host')
        /** @type {any} */ (heap.objects.get(object)).ref = ['h', session.membrane.hosts.get(object)?.id];
    }
    for (const id of Object.keys(stored.globals)) this.variable(-1, id, stored.globals[id]);
    stored.nodes.forEach((node, index) => node.kind === 'scope' && this.scope(index));
    for (const [name, value] of Object.entries(stored.callbacks))
      if (heap.callbacks.has(name)) this.match(-1, name, value, heap.callbacks.get(name), false);
    for (const [id, index] of Object.entries(stored.hosts)) {
      this.objects[index] = session.port.values.host(Number(id)).proxy;
      this.paths.set(index, [-1, `host object ${id}`]);
      if (heap.objects.has(this.objects[index])) this.queue.push(index);
    }
    this.walk();
    this.pairByIdentity();
  }

  walk() {
    for (const index of this.queue) this.children(index);
    this.queue = [];
  }

  /** A function that exists once on each side needs no path, and may lead to more. */
  pairByIdentity() {
    const { program } = this.session;
    const unpaired = new Map();
    this.stored.nodes.forEach((node, index) => {
      if (node.id && this.objects[index] === undefined) unpaired.set(node.id, unpaired.has(node.id) ? -1 : index);
    });
    if (unpaired.size === 0) return;
    const found = new Map();
    for (const { object, snapshot, ref } of this.heap.objects.values()) {
      const id = ref === null && snapshot.kind === 'function' ? program.functionOf(object)?.id : undefined;
      if (unpaired.get(id) >= 0) found.set(id, found.has(id) ? undefined : object);
    }
    for (const [id, object] of found) if (object) this.match(-1, id, ['b', unpaired.get(id)], object, false);
    this.walk();
  }

  /** @type {(scope: number, id: string) => import('../offline/scopes.js').Cell | undefined} Today's cell for a recorded variable. */
  cell(scope, id) {
    const { session } = this;
    const variable = session.program.variableById.get(id);
    if (!variable) return id.startsWith('window.') ? session.global(id.slice('window.'.length)) : undefined;
    for (const anchor of this.anchors.get(scope) ?? []) {
      const cell = anchor.cell(variable);
      if (cell) return cell;
    }
    return session.onlyCell(variable);
  }

  /** @type {(index: number) => void} */
  scope(index) {
    const { vars } = this.stored.nodes[index];
    for (const id of Object.keys(vars)) if (!this.compared.has(`${index} ${id}`)) this.variable(index, id, vars[id]);
  }

  /** @type {(scope: number, id: string, recorded: any) => void} */
  variable(scope, id, recorded) {
    const cell = this.cell(scope, id);
    if (!cell) return;
    this.compared.add(`${scope} ${id}`);
    const value = cell.get();
    // A global that is gone was a name, not behaviour, unless something still needs it.
    if (value !== UNSET) this.match(-1, id, recorded, value, true);
  }

  /** @type {(at: number, key: string, recorded: any, value: any) => void} */
  differ(at, key, recorded, value) {
    if (this.unsteady.has(`${at} ${key}`)) return;
    this.differing.add(at < 0 ? key : at);
    this.differences.push({ at, key, recorded, replayed: value === UNSET ? ['hole'] : this.encoder.value(value) });
  }

  /** @type {(at: number, key: string, recorded: any, value: any, tested: boolean) => void} */
  match(at, key, recorded, value, tested) {
    if (typeof recorded !== 'object' || recorded === null) {
      if (recorded !== value && tested && !sameButForHooks(recorded, value)) this.differ(at, key, recorded, value);
    } else if (recorded[0] === 'b') {
      if (!this.pair(at, key, recorded[1], value) && tested) this.differ(at, key, recorded, value);
    } else if (recorded[0] === 'accessor') {
      if (Accessor.is(value))
        [value.get, value.set].forEach((part, i) => this.match(at, key, recorded[i + 1], part, false));
    } else if (tested && !Accessor.is(value)) {
      const same =
        PRIMITIVE_TAGS.has(recorded[0]) && recorded[0] !== 's'
          ? Object.is(decodePrimitive(recorded, Symbol), value)
          : sameList(recorded, this.encoder.value(value));
      if (!same) this.differ(at, key, recorded, value);
    }
  }

  /** @type {(at: number, key: string, index: number, object: any) => boolean} False if they are plainly not the same thing. */
  pair(at, key, index, object) {
    if (this.objects[index] === object && object !== undefined) return true;
    if (!isObject(object)) return false;
    const node = this.stored.nodes[index];
    const entry = this.heap.objects.get(object);
    // A helper may have become the built-in that it stood in for, and data may now come from a getter.
    if (!entry) return Accessor.is(object) || isCallable(node.kind);
    if (node.kind === 'function' && entry.snapshot.kind === 'function') {
      if (!this.sameFunction(node, object)) return !this.isOtherFunction(node, object);
    } else if ((node.kind ?? 'object') !== entry.snapshot.kind)
      return isCallable(node.kind) && isCallable(entry.snapshot.kind);
    if (this.objects[index] !== undefined || entry.ref !== null)
      return isCallable(node.kind) || this.objects[index] === undefined || entry.ref === null;
    this.objects[index] = object;
    entry.ref = ['b', index];
    this.paths.set(index, [at, key]);
    this.queue.push(index);
    return true;
  }

  /** @type {(node: any, object: Function) => boolean} */
  sameFunction({ id }, object) {
    const { program } = this.session;
    const fn = program.functionOf(object);
    if (!fn || !id) return !fn && !id;
    if (fn.id === null && !program.functionById.has(id) && !this.learnt.has(fn)) this.learnt.set(fn, id);
    return (fn.id ?? this.learnt.get(fn)) === id;
  }

  /** @type {(node: any, object: Function) => boolean} Whether both are known functions, and one stands in the other's place. */
  isOtherFunction({ id }, object) {
    const { program } = this.session;
    return program.functionById.has(id) && !!program.functionOf(object)?.id;
  }

  /** @param {number} index */
  children(index) {
    const node = this.stored.nodes[index];
    const object = this.objects[index];
    const snapshot = /** @type {import('../offline/heap.js').Entry} */ (this.heap.objects.get(object)).snapshot;
    const items = node.items ?? [];
    if (items.length !== (snapshot.items?.length ?? 0))
      this.differ(index, 'length', items.length, snapshot.items?.length);
    else
      items.forEach((/** @type {any} */ item, /** @type {number} */ i) =>
        this.match(index, `${i}`, item, snapshot.items?.[i], true),
      );
    this.properties(index, node.props ?? {}, snapshot);
    if (node.proto) this.match(index, '__proto__', node.proto, snapshot.proto, false);
    if (node.kind === 'regexp' || node.inner !== undefined) {
      const { pattern, inner } = this.encoder.node(object, snapshot);
      if (JSON.stringify([pattern, inner]) !== JSON.stringify([node.pattern, node.inner]))
        this.differ(index, 'content', `${node.pattern ?? node.inner}`, `${pattern ?? inner}`);
    }
    const parts = fixedParts(this.context, object, snapshot.kind);
    (node.parts ?? (node.buffer ? [node.buffer] : [])).forEach((/** @type {any} */ part, /** @type {number} */ i) =>
      this.match(index, `part ${i}`, part, parts[i], true),
    );
    const anchor = node.scope && Closure.scopeOf(object);
    for (let ref = node.scope; anchor && ref; ref = this.stored.nodes[ref[1]].parent) {
      const anchors = this.anchors.get(ref[1]) ?? [];
      if (anchors.includes(anchor) || anchors.length >= 4) break;
      this.anchors.set(ref[1], [...anchors, anchor]);
      this.scope(ref[1]);
    }
  }

  /** @type {(index: number, props: Record<string, any>, snapshot: import('../value/snapshot.js').Snapshot) => void} */
  properties(index, props, snapshot) {
    const { keys } = this.context;
    let found = 0;
    // Methods and accessors come and go with refactors; only data counts.
    snapshot.keys.forEach((key, i) => {
      const name = keys.name(key);
      const value = snapshot.values[i];
      if (Object.hasOwn(props, name)) {
        found++;
        this.match(index, name, props[name], value, name !== 'prototype' && name !== 'constructor');
      } else if (
        !isObject(value) &&
        value !== undefined &&
        value !== HOLE &&
        typeof key === 'string' &&
        key !== '__esModule'
      )
        this.differ(index, name, ['hole'], value);
    });
    const names = Object.keys(props);
    for (const name of found < names.length ? names : []) {
      const [tag, node] = Array.isArray(props[name]) ? props[name] : [];
      const isCode =
        tag === 'accessor' || tag === 'u' || tag === 'l' || (tag === 'b' && isCallable(this.stored.nodes[node].kind));
      const isPlumbing = name === 'prototype' || name === '__esModule' || name.startsWith('@@Symbol.');
      if (!isCode && !isPlumbing && !snapshot.keys.includes(keys.key(name)))
        this.differ(index, name, props[name], UNSET);
    }
  }

  /** @type {(index: number, key?: string) => string} */
  pathOf(index, key) {
    const parts = key === undefined ? [] : [key];
    let step = this.paths.get(index);
    for (; step && parts.length < LONGEST_PATH; step = this.paths.get(step[0])) parts.unshift(step[1]);
    if (step) parts.unshift(`(${index})…`);
    return (
      parts.map((part, i) => (i === 0 ? part : /^\d+$/.test(part) ? `[${part}]` : `.${part}`)).join('') ||
      'an object from boot'
    );
  }
}
