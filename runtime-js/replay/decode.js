// Makes live objects of a case's nodes, and of the boot's nodes that today's boot has no object for.

import { tripwire } from '../offline/monitor.js';
import { UNSET } from '../offline/scopes.js';
import { indexIn, tagOf } from '../value/encode.js';
import { classNamed } from '../value/language.js';
import { decodePrimitive } from '../value/primitive.js';
import { Accessor, HOLE } from '../value/snapshot.js';
import { sizeOf, writeBytes } from '../value/spans.js';
import { fill } from '../value/write.js';
import { ITERATOR } from './boot-iterators.js';
import { RecordedScope, makeClosure } from './closures.js';

/** @typedef {Extract<Format.Value, ['b' | 'r', number]>} NodeReference */

/** @type {Partial<Record<Format.Kind, string>>} */
const CLASSES = { array: 'Array', map: 'Map', set: 'Set', weakmap: 'WeakMap', weakset: 'WeakSet', error: 'Error' };

export class Decoder {
  /** @type {Map<number, object>} What has been made for each node; for one of the boot's, under -1 less its index. */
  made = new Map();
  /** @type {Map<object, NodeReference>} The reverse. */
  refs = new Map();
  /** @type {Map<Format.Node | undefined, RecordedScope>} */
  scopes = new Map();
  /** @type {(() => void)[]} */
  work = [];
  /** @type {import('../compare/findings.js').Doubt | null} The first piece of recorded state for which today's code has no place. */
  unplaced = null;
  /** @type {[NodeReference, unknown][]} Calls to the functions that settle a promise. */
  settled = [];
  /** @type {{order: number, settle: () => void}[]} The promises that were pending at the call, and settled after it. */
  waiting = [];

  /**
   * @param {import('./booted.js').BootedProgram} booted
   * @param {Format.Given} given
   */
  constructor(booted, given) {
    this.booted = booted;
    this.given = given;
    this.context = booted.session.context;
    this.monitor = booted.session.monitor;
  }

  /** @type {(cause: Format.Cause, what: string) => void} */
  lacks(cause, what) {
    this.unplaced ??= { cause, message: `${what} cannot be found, and without it` };
  }

  /** @type {(task: () => void) => void} */
  later(task) {
    this.work.push(task);
  }

  finishWork() {
    for (const task of this.work) task();
    this.work = [];
  }

  /** @type {<T>(task: () => T) => T} Makes objects while the case is running, which must not count as its work. */
  aside(task) {
    const { on, steps } = this.monitor;
    const outer = this.work;
    this.monitor.on = false;
    this.work = [];
    try {
      const result = task();
      this.finishWork();
      return result;
    } finally {
      Object.assign(this.monitor, { on, steps });
      this.work = outer;
    }
  }

  /** @type {(ref: Format.Value | undefined) => Format.Node | undefined} */
  nodeAt(ref) {
    return this.booted.stored.nodes[indexIn(ref, 'b')] ?? this.given.nodes?.[indexIn(ref, 'r')];
  }

  /** @type {(ref: Format.Value | undefined) => RecordedScope} */
  scope(ref) {
    const node = this.nodeAt(ref);
    let scope = this.scopes.get(node);
    if (!scope) this.scopes.set(node, (scope = new RecordedScope(this, ref)));
    return scope;
  }

  /** @type {(encoded: Format.Value) => unknown} An object may still be empty until `finishWork`. */
  decode = (encoded) => {
    if (typeof encoded !== 'object' || encoded === null) return encoded;
    switch (encoded[0]) {
      case 'b':
        return this.booted.pairing.objects[encoded[1]] ?? this.object(encoded, this.booted.stored.nodes[encoded[1]]);
      case 'r':
        return this.object(encoded, /** @type {Format.Node[]} */ (this.given.nodes)[encoded[1]]);
      case 'h':
      case 'l':
        return this.booted.session.port.values.decode(encoded);
      case 'accessor':
        return new Accessor(
          /** @type {PropertyDescriptor} */ ({ get: this.decode(encoded[1]), set: this.decode(encoded[2]) }),
        );
      case 'hole':
        return HOLE;
      case 'unset':
        return UNSET;
      default:
        return decodePrimitive(encoded, this.context.realm.symbolFor);
    }
  };

  /** @type {(ref: NodeReference, node: Format.Node) => object} */
  object(ref, node) {
    const name = ref[0] === 'r' ? ref[1] : -1 - ref[1];
    const known = this.made.get(name);
    if (known) return known;
    if (ref[0] === 'b')
      this.lacks(
        node.id ? 'missing-function' : 'missing-object',
        node.id ? `the function ${node.id}` : 'an object from boot',
      );
    const object = this.allocate(node, ref);
    // Making one object may have made this one, by way of a cycle.
    const meanwhile = this.made.get(name);
    if (meanwhile) return meanwhile;
    this.made.set(name, object);
    this.refs.set(object, ref);
    if (!this.booted.stubs.has(object)) this.later(() => fill(this.context, object, node, this.decode));
    return object;
  }

  /** @type {(node: Format.Node, ref: NodeReference) => object} */
  allocate(node, ref) {
    const { realm } = this.context;
    const { global, own, natives } = realm;
    switch (node.kind) {
      case undefined:
        return (
          (indexIn(node.prototypeOf, 'r') >= 0 && Object(this.decode(node.prototypeOf ?? null)).prototype) ||
          new own.Object()
        );
      case 'function':
        return this.closure(node, ref);
      case 'bound': {
        const [target, ...rest] = (node.parts ?? []).map(this.decode);
        return Reflect.apply(Object(realm.builtins.get('Function.prototype.bind')), target, rest);
      }
      case 'compiled':
        return this.compiled(node);
      case 'proxy':
        return new global.Proxy(...(node.parts ?? []).map(this.decode));
      case 'arguments':
        return natives.argumentsOf();
      case 'regexp':
        return new own.RegExp(node.pattern?.[0] ?? '', node.pattern?.[1]);
      case 'date':
        return new own.Date(0);
      case 'boxed':
        return own.Object(this.decode(node.primitive ?? null));
      case 'buffer': {
        const buffer = this.booted.session.buffers.take(sizeOf(`${node.inner}`));
        writeBytes(buffer, 0, `${node.inner}`);
        return buffer;
      }
      case 'view':
        return this.view(node, ref);
      case 'promise':
        return this.promise(node);
      case 'settler':
        return this.settler(ref);
      default: {
        const name = CLASSES[node.kind];
        return name ? new (classNamed(realm, name))() : this.stub(node.of ?? node.kind, ref);
      }
    }
  }

  /** @type {(node: Format.Node, ref: NodeReference) => object} */
  closure({ id, scope, above }, ref) {
    const fn = id && this.booted.functionFor(id);
    if (!fn) return this.stub('function', ref, id ?? undefined);
    return makeClosure(
      this,
      fn,
      this.scope(scope),
      above === undefined || above === null ? undefined : () => this.decode(above),
    );
  }

  /** @type {(node: Format.Node) => object} */
  compiled({ texts = [], parts, proto = null }) {
    // The prototype tells an async function or a generator.
    const kind = tagOf(proto) === 'l' ? this.decode(proto) : this.context.realm.own.Function.prototype;
    if (!parts) return new (Object(kind).constructor)(...texts);
    const [maker, self, ...args] = this.aside(() => parts.map(this.decode));
    const result = this.aside(() => Reflect.apply(Object(maker), self, args));
    return texts.reduce((holder, key) => Reflect.get(holder, key), Object(result));
  }

  /** @type {(node: Format.Node, ref: NodeReference) => object} */
  view({ type = '', buffer = null, offset, count }, ref) {
    const bytes = Object(this.decode(buffer));
    return this.booted.stubs.has(bytes)
      ? this.stub('view', ref)
      : new (classNamed(this.context.realm, type))(bytes, offset, count);
  }

  /** @type {(node: Format.Node) => object} */
  promise({ fulfilled, rejected, later }) {
    const { own, natives } = this.context.realm;
    const outcome = fulfilled === undefined ? rejected : fulfilled;
    const promise = new own.Promise((resolve, reject) => {
      if (outcome === undefined) return;
      this.later(() => {
        const value = this.decode(outcome);
        const settle = () => (fulfilled === undefined ? reject : resolve)(value);
        // The value is filled first, since resolving looks into it.
        if (later === undefined) this.later(settle);
        else this.waiting.push({ order: later, settle });
      });
    });
    natives.whenSettled(promise, () => {});
    return promise;
  }

  /** @type {(ref: NodeReference) => object} */
  settler(ref) {
    const settler = new Proxy(this.context.realm.natives.callable(), {
      apply: (_target, _self, args) => void this.settled.push([ref, args[0]]),
    });
    this.booted.stubs.add(settler);
    return settler;
  }

  /** @type {(kind: Format.Kind, what: NodeReference | string, missing?: string) => object} Stands for an object that the recorded call never looked into. */
  stub(kind, what, missing) {
    const target = kind === 'function' ? this.context.realm.natives.callable() : kind === 'array' ? [] : {};
    const stub = tripwire(target, (trap, key) => {
      // Resolving a promise with any object asks for `then`, and no hook sees that.
      if (trap === 'get' && key === 'then') return undefined;
      if (missing)
        return this.monitor.stop({
          cause: 'missing-function',
          message: `it needs ${missing}, which cannot be found`,
          missing,
        });
      const place = typeof what === 'string' ? what : this.booted.printer(this.given).pathOf(what);
      const unstorable = kind === 'opaque' ? ITERATOR : kind === 'function' && 'a function without hooks';
      const why = unstorable ? `${unstorable}, which cannot be stored` : 'which the recorded call did not';
      return this.monitor.stop({
        cause: unstorable ? 'unstorable' : 'stub',
        message: `it looks into ${place}, ${why}`,
      });
    });
    this.booted.stubs.add(stub);
    return stub;
  }
}
