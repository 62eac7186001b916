// Puts one case's state into a booted realm, notes what the run touches, and takes it all back.

import { WINDOW } from '../host/membrane.js';
import { touchBehind } from '../offline/heap.js';
import { UNSET } from '../offline/scopes.js';
import { decodePrimitive } from '../value/primitive.js';
import { Accessor, HOLE, sameSnapshot, takeSnapshot } from '../value/snapshot.js';
import { restore, write } from '../value/write.js';
import { ITERATOR } from './boot-iterators.js';
import { RecordedScope, makeClosure } from './closures.js';

/** @typedef {import('../offline/heap.js').Entry} Entry */
/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */

const TRAPS = [
  'get',
  'set',
  'has',
  'ownKeys',
  'getOwnPropertyDescriptor',
  'defineProperty',
  'deleteProperty',
  'getPrototypeOf',
  'setPrototypeOf',
  'isExtensible',
  'preventExtensions',
  'apply',
  'construct',
];
/** @type {any} The handler of a stub. Resolving a promise with any object asks for `then`, and no hook sees that. */
const TRIPWIRE = {};
for (const trap of TRAPS) {
  TRIPWIRE[trap] = function (/** @type {any} */ target, /** @type {any} */ key) {
    return trap === 'get' && key === 'then' ? undefined : this.trip();
  };
}
const CLASSES = { array: 'Array', map: 'Map', set: 'Set', weakmap: 'WeakMap', weakset: 'WeakSet' };
let marks = 0;

export class CaseState {
  mark = ++marks;
  /** @type {Map<string | number, any>} What has been made for each reference. */
  made = new Map();
  /** @type {Map<any, any[]>} The reverse. */
  refs = new Map();
  /** @type {Map<any, Snapshot>} Each object that the run touched, as it found it. */
  before = new Map();
  /** @type {Set<Entry>} The objects of the boot heap that must be put back. */
  borrowed = new Set();
  /** @type {Map<import('../offline/scopes.js').Cell, any>} Each variable that the run used, as it found it. */
  cells = new Map();
  /** @type {Map<import('../offline/scopes.js').Cell, any>} The same, as the boot left it. */
  borrowedCells = new Map();
  /** @type {(() => void)[]} */
  work = [];
  /** @type {string | null} The first piece of recorded state for which today's code has no place. */
  unplaced = null;
  /** @type {any[][]} Calls to the functions that settle a promise. */
  settled = [];
  /** @type {{order: number, settle: () => void}[]} The promises that were pending at the call, and settled after it. */
  waiting = [];

  /**
   * @param {import('./booted.js').BootedProgram} booted
   * @param {any} given
   */
  constructor(booted, given) {
    this.booted = booted;
    this.given = given;
    this.context = booted.context;
    this.monitor = booted.session.monitor;
    this.decode = this.decode.bind(this);
    this.touch = this.touch.bind(this);
    /** The objects and variables that change after boot, and whose value at this call the case knows. */
    this.known = new Set([...(given.unchanged ?? []), ...(given.read ?? [])]);
    this.serial = ++this.monitor.serial;
  }

  /** Patches in the recorded state. */
  set() {
    const { booted, given } = this;
    for (const [name, change] of Object.entries(given.changes ?? {})) {
      const ref = [name[0], Number(name.slice(1))];
      const object = this.decode(ref);
      const entry = booted.entryOf(object);
      if (ref[0] === 'b') this.known.add(ref[1]);
      if (entry) this.borrowed.add(entry);
      else this.finishWork();
      this.later(() =>
        write(this.context, object, change, this.decode, entry?.snapshot ?? takeSnapshot(this.context, object)),
      );
    }
    for (const [scope, id, value] of given.variables ?? []) {
      const cell = this.bootCell(scope?.[1] ?? -1, id) ?? (scope && this.scope(scope).stored(id));
      if (!booted.session.program.variableById.has(id) && scope) this.unplaced ??= `the variable ${id}`;
      this.borrowedCells.set(cell, cell.get());
      cell.set(this.decode(value));
    }
    for (const node of given.nodes ?? []) {
      const lost =
        node.kind === 'scope' && Object.keys(node.vars).find((id) => !booted.session.program.variableById.has(id));
      if (lost) this.unplaced ??= `the variable ${lost}`;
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

  /** @type {(task: () => void) => void} */
  later(task) {
    this.work.push(task);
  }

  finishWork() {
    for (const task of this.work) task();
    this.work = [];
  }

  /** @type {(encoded: any) => any} Decodes a value while the case is running. */
  valueNow(encoded) {
    const { on, steps } = this.monitor;
    const outer = this.work;
    [this.monitor.on, this.work] = [false, []];
    try {
      const value = this.decode(encoded);
      this.finishWork();
      return value;
    } finally {
      Object.assign(this.monitor, { on, steps });
      this.work = outer;
    }
  }

  /** @type {(ref: any[]) => any} */
  nodeAt([table, index]) {
    return (table === 'b' ? this.booted.stored.nodes : this.given.nodes)[index];
  }

  /** @type {(scope: number, id: string) => import('../offline/scopes.js').Cell | undefined} */
  bootCell(scope, id) {
    return this.booted.pairing.cell(scope, id);
  }

  /** @type {(ref: any[] | undefined) => RecordedScope} */
  scope(ref) {
    const name = `scope ${ref}`;
    if (!this.made.has(name)) this.made.set(name, new RecordedScope(this, ref));
    return this.made.get(name);
  }

  /** @type {(encoded: any) => any} An object may still be empty until `finishWork`. */
  decode(encoded) {
    if (typeof encoded !== 'object' || encoded === null) return encoded;
    switch (encoded[0]) {
      case 'b':
        return this.booted.pairing.objects[encoded[1]] ?? this.object(encoded);
      case 'r':
        return this.object(encoded);
      case 'h':
      case 'l':
        return this.booted.session.port.values.decode(encoded);
      case 'accessor':
        return new Accessor({ get: this.decode(encoded[1]), set: this.decode(encoded[2]) });
      case 'hole':
        return HOLE;
      case 'unset':
        return UNSET;
      default:
        return decodePrimitive(encoded, this.context.realm.symbolFor);
    }
  }

  /** @type {(ref: any[]) => any} */
  object(ref) {
    const name = ref[0] === 'r' ? ref[1] : -1 - ref[1];
    if (this.made.has(name)) return this.made.get(name);
    const node = this.nodeAt(ref);
    if (ref[0] === 'b') this.unplaced ??= node.id ? `the function ${node.id}` : 'an object from boot';
    const object = this.allocate(node, ref);
    // Making one object may have made this one, by way of a cycle.
    if (this.made.has(name)) return this.made.get(name);
    this.made.set(name, object);
    this.refs.set(object, ref);
    if (!this.booted.stubs.has(object)) this.later(() => write(this.context, object, node, this.decode));
    return object;
  }

  /** @type {(node: any, ref: any[]) => any} */
  allocate(node, ref) {
    const { global, own, natives } = this.context.realm;
    const parts = () => node.parts.map(this.decode);
    switch (node.kind) {
      case undefined:
        return (node.prototypeOf?.[0] === 'r' && this.decode(node.prototypeOf).prototype) || new own.Object();
      case 'function':
        return this.closure(node, ref);
      case 'bound':
        return ((/** @type {any[]} */ [target, ...rest]) => Reflect.apply(own.Function.prototype.bind, target, rest))(
          parts(),
        );
      case 'compiled':
        return new global.Function(...node.texts);
      case 'proxy':
        return new global.Proxy(...parts());
      case 'arguments':
        return natives.argumentsOf();
      case 'regexp':
        return new own.RegExp(...node.pattern);
      case 'date':
        return new own.Date(0);
      case 'error':
        return new own.Error();
      case 'boxed':
        return own.Object(this.decode(node.primitive));
      case 'buffer':
        return new own.Uint8Array(Buffer.from(node.inner, 'base64')).buffer;
      case 'view':
        return this.view(node, ref);
      case 'promise':
        return this.promise(node);
      case 'settler':
        return this.settler(ref);
      default:
        return Object.hasOwn(CLASSES, node.kind)
          ? new own[/** @type {any} */ (CLASSES)[node.kind]]()
          : this.stub(node.of ?? node.kind, ref);
    }
  }

  /** @type {(node: any, ref: any[]) => any} */
  closure(node, ref) {
    const fn = node.id && this.booted.functionFor(node.id);
    if (!fn) return this.stub('function', ref, node.id);
    return makeClosure(this, fn, this.scope(node.scope), node.above && (() => this.decode(node.above)));
  }

  /** @type {(node: any, ref: any[]) => any} */
  view({ type, buffer, offset, count }, ref) {
    const bytes = this.decode(buffer);
    return this.booted.stubs.has(bytes)
      ? this.stub('view', ref)
      : new this.context.realm.own[type](bytes, offset, count);
  }

  /** @type {(node: any) => any} */
  promise(node) {
    const { own, natives } = this.context.realm;
    const promise = new own.Promise((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
      if (!('fulfilled' in node || 'rejected' in node)) return;
      this.later(() => {
        const value = this.decode('fulfilled' in node ? node.fulfilled : node.rejected);
        const settle = () => ('fulfilled' in node ? resolve : reject)(value);
        // The value is filled first, since resolving looks into it.
        if (node.later === undefined) this.later(settle);
        else this.waiting.push({ order: node.later, settle });
      });
    });
    natives.whenSettled(promise, () => {});
    return promise;
  }

  /** @type {(ref: any[]) => Function} */
  settler(ref) {
    const settler = new Proxy(this.context.realm.natives.callable(), {
      apply: (target, self, args) => void this.settled.push([ref, args[0]]),
    });
    this.booted.stubs.add(settler);
    return settler;
  }

  /** @type {(kind: string, what: any[] | string, missing?: string) => any} Stands for an object that the recorded call never looked into. */
  stub(kind, what, missing) {
    const trip = () => {
      const place = typeof what === 'string' ? what : this.booted.printer(this.given).pathOf(what);
      if (missing)
        this.monitor.stop({
          verdict: 'inconclusive',
          message: `it needs ${missing}, which cannot be found`,
          missing: [missing],
        });
      const unstorable = kind === 'opaque' ? ITERATOR : kind === 'function' && 'a function without hooks';
      const why = unstorable ? `${unstorable}, which cannot be stored` : 'which the recorded call did not';
      return this.monitor.stop({ verdict: 'inconclusive', message: `it looks into ${place}, ${why}` });
    };
    const handler = Object.create(TRIPWIRE);
    handler.trip = trip;
    const stub = new Proxy(
      kind === 'function' ? this.context.realm.natives.callable() : kind === 'array' ? [] : {},
      handler,
    );
    this.booted.stubs.add(stub);
    return stub;
  }

  /** @type {(what: string) => never} */
  unplaceable(what) {
    return this.monitor.stop({
      verdict: 'inconclusive',
      message: `it reads ${what}, whose value at this call was not recorded`,
    });
  }

  /** @param {any} object */
  touch(object) {
    const entry = this.booted.heap.objects.get(object);
    if (
      entry
        ? entry.mark === this.mark
        : !(this.refs.has(object) || this.context.membrane.hosts.has(object)) || this.before.has(object)
    ) {
      return;
    }
    if (this.booted.stubs.has(object) || this.context.membrane.hosts.get(object)?.id === WINDOW) return;
    this.touchKnown(object, entry ?? this.booted.entryOf(object));
  }

  /** @type {(object: any, entry: Entry | undefined) => void} */
  touchKnown(object, entry) {
    const snapshot = entry && !this.borrowed.has(entry) ? entry.snapshot : takeSnapshot(this.context, object);
    this.before.set(object, snapshot);
    if (entry) {
      entry.mark = this.mark;
      this.borrowed.add(entry);
      const index = entry.ref?.[0] === 'b' ? entry.ref[1] : -1;
      if (this.booted.changing.has(index) && !this.known.has(index)) this.stale ??= this.booted.pairing.pathOf(index);
    }
    touchBehind(this.context, object, snapshot, this.touch);
  }

  /** @type {string | null} The first thing read that may have changed since boot, and is not in the case. */
  stale = null;

  /** @param {import('../offline/scopes.js').Cell} cell */
  use(cell) {
    if (cell.mark === this.mark) return;
    cell.mark = this.mark;
    if (cell.scope && cell.scope.serial > this.serial) return;
    const value = cell.get();
    this.cells.set(cell, value);
    if (cell.scope instanceof RecordedScope || this.borrowedCells.has(cell)) return;
    this.borrowedCells.set(cell, value);
    if (this.booted.changing.has(cell.id) && !this.known.has(cell.id)) this.stale ??= `the variable ${cell.id}`;
  }

  /** @returns {boolean} Whether the realm is again as the boot left it. */
  clear() {
    let clean = true;
    for (const { object, snapshot } of this.borrowed) {
      const now = takeSnapshot(this.context, object);
      if (!sameSnapshot(snapshot, now)) clean = restore(this.context, object, snapshot, now) && clean;
    }
    for (const [cell, value] of this.borrowedCells) if (!Object.is(cell.get(), value)) cell.set(value);
    return clean;
  }
}
