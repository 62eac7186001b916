// A hash of all that a boot has left, for `replay --changed`: after an edit that leaves it the same, a case that runs
// no edited code starts from the same state, and ends alike. Unlike the boot test, it forgives nothing.

import { createHash } from 'node:crypto';
import { types } from 'node:util';
import { Closure, Scope, UNSET } from '../offline/scopes.js';
import { isPlainPromise, peek } from '../offline/realm.js';
import { WELL_KNOWN, encodePrimitive } from '../value/primitive.js';
import { Accessor, HOLE, fixedParts, indexCount, patternOf, takeSnapshot, viewParts } from '../value/snapshot.js';

/** Thrown at state that is not read, such as a running generator's. */
const UNREADABLE = Symbol('unreadable');
const NATIVE = /^function ([^(]*)\(\) \{ \[native code\] \}$/;
/** What the last match of any regular expression leaves on `RegExp`. */
const LAST_MATCH = [
  'input',
  'leftContext',
  'lastMatch',
  'lastParen',
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `$${n}`),
];
const COMPILED = /^function anonymous\([^\n]*\n\) \{\n/;
const MAKER = /^function (?:Async)?(?:Generator)?Function\(\) \{ \[native code\] \}$/;
const BOXES = /** @type {const} */ ([
  [types.isNumberObject, Number],
  [types.isStringObject, String],
  [types.isBooleanObject, Boolean],
  [types.isBigIntObject, BigInt],
]);

class Digest {
  hash = createHash('sha256');
  /** @type {unknown[]} What has not been hashed yet. */
  parts = [];
  /** @type {Map<object | symbol, number>} Each object, scope and symbol, by the order in which it was met. */
  numbers = new Map();
  /** @type {Map<Function, number>} The same for built-in accessors, of which several share a name. */
  natives = new Map();

  /** @param {import('./booted.js').BootedProgram} booted */
  constructor({ session, heap }) {
    this.session = session;
    this.context = session.context;
    this.heap = heap;
    // What is not looked into: the worker's own, and namespaces, which only show their modules' variables.
    const namespaces = session.modules.list.map(({ namespace }) => namespace);
    const leaves = [Object.prototype, Function.prototype, session.realm.natives.queueMicrotask, ...namespaces];
    this.leaves = new Map(leaves.map((leaf, index) => [leaf, index]));
    /** Built-ins that have no name. */
    this.nameless = session.realm.natives.samples.otherIterators.map(Reflect.getPrototypeOf);
  }

  /** @type {(value: unknown) => void} What JSON lacks comes after a null. */
  add(value) {
    const { numbers, parts } = this;
    const type = typeof value;
    if (type === 'string' || type === 'boolean' || (Number.isFinite(value) && !Object.is(value, -0))) parts.push(value);
    else if (value === undefined || value === null) parts.push(null, value === null);
    else if (type === 'number' || type === 'bigint') parts.push(null, `${encodePrimitive(value)}`);
    else if (value === UNSET || value === HOLE) parts.push(null, null);
    else if (Accessor.is(value)) this.list([value.get, value.set]);
    else {
      const item = /** @type {object | symbol} */ (value);
      parts.push(null, numbers.get(item) ?? numbers.set(item, numbers.size).size - 1);
    }
  }

  /** @type {(values: readonly any[] | null) => void} */
  list(values) {
    this.parts.push(null, '[', values ? values.length : 0);
    for (let i = 0; values && i < values.length; i++) this.add(values[i]);
  }

  /** @returns {string} */
  ofAll() {
    const { realm, modules, loadedScopes, port, hooks } = this.session;
    this.list([realm.global, ...realm.names.keys(), ...this.nameless]);
    this.list(LAST_MATCH.map((key) => Reflect.get(realm.own.RegExp, key)));
    this.list(hooks.map(({ meta }) => meta));
    for (const scopes of loadedScopes) this.list([...scopes.values()].flat());
    for (const { started, commonjs, waiting } of modules.list) this.list([started, commonjs, waiting]);
    for (const callback of this.heap.callbacks) this.list(callback);
    port.values.hosts.forEach((host) => this.add(host.proxy));
    for (const item of this.numbers.keys()) {
      this.describe(item);
      if (this.parts.length > 8000) this.hash.update(JSON.stringify(this.parts.splice(0)));
    }
    return this.hash.update(JSON.stringify(this.parts)).digest('hex');
  }

  /** @type {(item: object | symbol) => void} */
  describe(item) {
    const { realm, membrane } = this.session;
    if (typeof item === 'symbol') this.add(WELL_KNOWN.get(item) ?? realm.symbolNames.get(item) ?? String(item));
    else if (this.leaves.has(item)) this.list(['leaf', this.leaves.get(item)]);
    else if (item === realm.global || realm.names.has(item) || this.nameless.includes(item)) this.builtin(item);
    else if (!types.isProxy(item) && Reflect.getPrototypeOf(item) === Scope.prototype)
      this.scope(/** @type {Scope} */ (item));
    else if (item === membrane.window.proxy) this.object(membrane.window.shadow, 'window');
    else this.object(item, membrane.hosts.get(item)?.id);
  }

  /** @type {(object: object) => void} The app may have added to it, or patched it. */
  builtin(object) {
    const { realm } = this.session;
    /** @type {(part: unknown, nameless: string) => unknown} Accessors and what lies deeper have no name on tapes. */
    const known = (part, nameless) => {
      if (typeof part !== 'function' || realm.names.has(part) || realm.bound.has(part) || types.isProxy(part))
        return part;
      const name = NATIVE.exec(Function.prototype.toString.call(part))?.[1];
      if (name === undefined || !(name || nameless)) return part;
      if (!this.natives.has(part)) this.natives.set(part, this.natives.size);
      return `${name} ${this.natives.get(part)}`;
    };
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set, writable, enumerable, configurable } =
        Reflect.getOwnPropertyDescriptor(object, key) ?? {};
      // Some of the engine's accessors have no name at all. A method with none settles a promise.
      this.list([key, known(get ?? value, get ? 'get' : ''), known(set, 'set'), writable, enumerable, configurable]);
    }
    this.list([Reflect.getPrototypeOf(object), Reflect.isExtensible(object)]);
  }

  /** @type {(scope: Scope) => void} */
  scope(scope) {
    for (const variable of scope.file.scopes.get(scope.id) ?? [])
      this.list([scope.file.index, variable.number, scope.cell(variable)?.get()]);
    this.add(scope.parent);
  }

  /** @type {(object: object, host: unknown) => void} */
  object(object, host) {
    const snapshot = this.heap.objects.get(object)?.snapshot ?? takeSnapshot(this.context, object);
    const { kind, proto, closed, itemFlags, keys, values, flags, items, inner } = snapshot;
    if (typeof inner === 'object') this.hash.update(inner);
    this.list([kind, host, proto, closed, itemFlags, typeof inner === 'object' ? inner.length : inner]);
    this.list(keys);
    this.list(values);
    this.parts.push(flags);
    this.list(items);
    if (kind === 'object') return;
    if (kind === 'array') return this.property(object, 'length');
    this.list(this.slots(object, kind));
    if (types.isProxy(object)) return;
    // A snapshot leaves out such as `stack`, `name` and what a long typed array has beside its items.
    for (const key of Reflect.ownKeys(object).slice(indexCount(object, kind)))
      if (!keys.includes(key)) this.property(object, key);
  }

  /** @type {(object: object, key: PropertyKey) => void} */
  property(object, key) {
    // Reading a stack may run the app's own way to print it.
    if (key === 'stack' && Reflect.get(this.session.realm.own.Error, 'prepareStackTrace') !== undefined)
      throw UNREADABLE;
    const { value, get, set, ...flags } = Reflect.getOwnPropertyDescriptor(object, key) ?? {};
    this.list([key, value, get, set, ...Object.values(flags)]);
  }

  /** @type {(object: object, kind: Format.Kind) => unknown[]} What the engine keeps in an object beside its properties. */
  slots(object, kind) {
    const { realm, program } = this.session;
    switch (kind) {
      case 'opaque':
        throw UNREADABLE;
      case 'function': {
        const fn = program.functionOf(object);
        const text = fn ? '' : Function.prototype.toString.call(object);
        // One of the worker's realm, such as `require`, keeps no state. Nor does `Function`, or what it returned.
        const isOpen =
          fn || Reflect.getPrototypeOf(object) === Function.prototype || COMPILED.test(text) || MAKER.test(text);
        if (!isOpen) throw UNREADABLE;
        return [fn?.index ?? text, Closure.scopeOf(object), Closure.homeOf(object)];
      }
      case 'proxy':
        // This throws for one that has been revoked.
        return [Array.isArray(object), ...fixedParts(this.context, object, kind)];
      case 'compiled':
        // What such a function returned may close over variables that no hook shows.
        if (realm.madeBy.has(object)) throw UNREADABLE;
        return realm.compiled.get(object) ?? [];
      case 'regexp':
        return patternOf(object);
      case 'view':
        return Object.values(viewParts(object));
      case 'boxed': {
        const [, Class] = BOXES.find(([test]) => test(object)) ?? [];
        return [Reflect.apply((Class ?? Symbol).prototype.valueOf, object, [])];
      }
      case 'promise':
        // Looking into a subclass would run the app's code.
        if (!isPlainPromise(realm, object)) throw UNREADABLE;
        return Object.values(peek(realm, object) ?? {});
      default:
        return fixedParts(this.context, object, kind);
    }
  }
}

/** @type {(booted: import('./booted.js').BootedProgram) => string | undefined} Only before the first case. */
export function bootDigest(booted) {
  try {
    return !booted.bootRun.isWhole ? undefined : new Digest(booted).ofAll();
  } catch {
    // Whatever cannot be read only costs the shortcut.
    return undefined;
  }
}
