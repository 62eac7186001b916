// The Proxy layer through which the app reaches the host. It is the same in the page and in Node; a port
// behind it either asks the real host and writes the tape, or answers from the tape.
//
// What the app adds to a host object (an expando, a patched method) is the app's own state. It lives on
// the Proxy's target, the shadow, and never on the tape.

import {
  NativeProxy,
  SafeMap,
  SafeSet,
  SafeWeakMap,
  apply,
  createObject,
  defineProperty,
  deleteProperty,
} from '../value/builtins.js';
import {
  getOwnPropertyDescriptor,
  getProperty,
  getPrototypeOf,
  hasOwn,
  hasProperty,
  isObject,
  isView,
  ownKeys,
  ownList,
  preventExtensions,
} from '../value/builtins.js';
import { plainProperty, setPrototypeOf, startsWith } from '../value/builtins.js';
import { LENT } from '../value/outgoing.js';
import { WELL_KNOWN } from '../value/primitive.js';
import { twinFor } from './twins.js';

/** The answer for a property that the host does not have. */
export const ABSENT = Symbol('absent');
/** The id of the global object on every tape. */
export const WINDOW = 0;
/** @type {ReadonlySet<Format.Role>} */
export const NO_ROLES = new SafeSet();

/** @typedef {[enumerable: boolean, value: unknown] | [enumerable: boolean, get: () => unknown, set: () => void]} Described */

/**
 * @typedef {object} Port
 * @property {(host: Host, key: PropertyKey) => unknown} get
 * @property {(host: Host, key: PropertyKey) => boolean} has
 * @property {(host: Host) => string[]} keys
 * @property {(host: Host, key: PropertyKey) => Described | undefined} describe
 * @property {(host: Host, key: PropertyKey, value: unknown) => boolean} set False if the property is the app's.
 * @property {(host: Host, key: PropertyKey) => void} remove
 * @property {(callee: Host, self: unknown, args: unknown[]) => unknown} call
 * @property {(callee: Host, args: unknown[], target: Function) => unknown} construct
 * @property {(key: PropertyKey) => boolean} isAppGlobal
 * @property {Set<PropertyKey>} hostGlobals
 * @property {boolean} [isVersion1] Its tape is of that version.
 * @property {(host: Host, key: PropertyKey) => void} kept Told after the app has changed a property of its own.
 */

export class Membrane {
  /** @type {WeakMap<object, Host>} */
  hosts = new SafeWeakMap();
  /** @type {Set<PropertyKey>} Every key on any shadow, so that most lookups need no walk. */
  expandos = new SafeSet();
  /** @type {Host[]} The WebAssembly memories, which any exported function may read or write. */
  memories = [];
  /** @type {Map<PropertyKey, unknown>} Globals that need no host. */
  local = new SafeMap();
  /** Whether a new expando must be removable, so that a case can be undone without booting again. */
  undoable = false;
  /** @type {Function | undefined} What `window.eval` gives. The true one must stay, for direct calls. */
  indirectEval = undefined;
  /** @type {Host} */
  window = /** @type {never} */ (null);

  /** @type {(value: unknown) => Host | undefined} */
  hostOf = (value) => (value === this.realm.global ? this.window : this.hosts.get(/** @type {object} */ (value)));

  /**
   * @param {import('../value/language.js').Realm} realm
   * @param {Port} port
   */
  constructor(realm, port) {
    this.realm = realm;
    this.port = port;
  }

  /** @type {(id: number, kind: Format.HostKind, prototype: object | null, name: string) => Host} */
  add(id, kind, prototype, name) {
    const host = new Host(this, id, kind, prototype, name);
    this.hosts.set(host.proxy, host);
    if (name === 'WebAssembly.Memory') this.memories[this.memories.length] = host;
    if (id === WINDOW) {
      this.window = host;
      host.store = this.realm.global;
      this.local
        .set('self', host.proxy)
        .set('globalThis', host.proxy)
        .set('queueMicrotask', this.realm.natives.queueMicrotask);
      if (name === 'Window') this.local.set('window', host.proxy);
    }
    return host;
  }
}

/** @type {(key: PropertyKey) => boolean} The host has no property under a symbol that the app made. */
const mayBeHost = (key) => typeof key !== 'symbol' || WELL_KNOWN.has(key);

/** One host object, and the handler of its Proxy. */
export class Host {
  /** @type {any} The object itself, in the page. */
  real = undefined;
  /** Whether a prototype of the app's stands between it and the host's. */
  mixed = false;
  /** @type {ReadonlySet<Format.Role>} What it does, if it is a function. */
  roles = NO_ROLES;
  /** @type {string | undefined} Its name in the language, if it is a built-in of another frame. */
  twin = undefined;
  /** @type {object | undefined} In the page, the object behind the stand-in that another frame's recorder gave. */
  original = undefined;

  /**
   * @param {Membrane} membrane
   * @param {number} id
   * @param {Format.HostKind} kind
   * @param {object | null} prototype
   * @param {string} name Its class, or a function's name.
   */
  constructor(membrane, id, kind, prototype, name) {
    this.membrane = membrane;
    this.id = id;
    this.name = name;
    /** @type {object} */
    this.shadow = kind === 'function' ? membrane.realm.natives.callable() : kind === 'array' ? [] : createObject(null);
    deleteProperty(this.shadow, 'name');
    deleteProperty(this.shadow, 'length');
    setPrototypeOf(this.shadow, prototype);
    /** @type {object} Where the app's own properties are. */
    this.store = this.shadow;
    /** @type {Host | undefined} */
    this.parent = prototype ? membrane.hosts.get(prototype) : undefined;
    /** @type {object | null} The built-in prototype at the end of the host's chain. */
    this.root = this.parent ? this.parent.root : prototype;
    /** @type {object} */
    this.proxy = new NativeProxy(this.shadow, this);
  }

  /** @returns {string[]} Its class and those that it inherits from; for a function, its own name first. */
  interfaces() {
    const names = [this.name];
    for (let host = this.parent; host; host = host.parent) names[names.length] = host.name;
    return names;
  }

  /** @type {(key: PropertyKey) => boolean} */
  owns(key) {
    if (this.id === WINDOW) return this.membrane.port.isAppGlobal(key);
    return this.membrane.expandos.has(key) && hasOwn(this.shadow, key);
  }

  /** @type {(key: PropertyKey) => object | undefined} The object of the app's on which this key is found, if any. */
  holderOf(key) {
    if (this.owns(key)) return this.store;
    if (!this.mixed && !this.membrane.expandos.has(key)) return undefined;
    for (let link = getPrototypeOf(this.shadow); link && link !== this.root; ) {
      const holder = this.membrane.hosts.get(link)?.shadow ?? link;
      if (hasOwn(holder, key)) return holder;
      link = getPrototypeOf(holder);
    }
    return undefined;
  }

  /** @type {(key: PropertyKey, receiver: object) => unknown} A property, or ABSENT. */
  find(key, receiver) {
    const { membrane } = this;
    const holder = this.holderOf(key);
    if (holder) {
      const own = getProperty(holder, key, receiver);
      return key === 'eval' && own === membrane.realm.own.eval ? membrane.indirectEval : own;
    }
    if (this.id === WINDOW && membrane.local.has(key)) return membrane.local.get(key);
    const host = receiver === this.proxy ? this : (membrane.hosts.get(receiver) ?? this);
    const value = mayBeHost(key) ? membrane.port.get(host, key) : ABSENT;
    if (value === ABSENT)
      return this.root && hasProperty(this.root, key) ? getProperty(this.root, key, receiver) : ABSENT;
    const isLent =
      (key === 'data' && host.name === 'ImageData' && isView(value)) ||
      (key === 'buffer' && host.name === 'WebAssembly.Memory');
    if (isLent) defineProperty(host.shadow, LENT, plainProperty(value));
    return value;
  }

  /** @type {(shadow: object, key: PropertyKey, receiver: object) => unknown} */
  get(shadow, key, receiver) {
    const value = this.find(key, receiver);
    return value === ABSENT ? undefined : value;
  }

  /** @type {(shadow: object, key: PropertyKey) => boolean} */
  has(shadow, key) {
    if (this.holderOf(key) || (this.root && hasProperty(this.root, key))) return true;
    if (this.id === WINDOW && this.membrane.local.has(key)) return true;
    // Inside `with`, a hook's name is looked up here too, and Node's hooks are not the page's.
    const isHook = typeof key === 'string' && startsWith(key, '$$');
    return mayBeHost(key) && !isHook && this.membrane.port.has(this, key);
  }

  /** @type {(shadow: object, key: PropertyKey, value: unknown, receiver: object) => boolean} */
  set(shadow, key, value, receiver) {
    if (key === '__proto__') return setPrototypeOf(receiver, /** @type {object} */ (value));
    const holder = this.holderOf(key);
    const found = holder && getOwnPropertyDescriptor(holder, key);
    if (found && !found.writable) {
      if (found.set) apply(found.set, receiver, [value]);
      return found.set !== undefined;
    }
    const host = this.membrane.hosts.get(receiver);
    if (!host) return defineProperty(receiver, key, plainProperty(value));
    if (!holder && mayBeHost(key) && this.membrane.port.set(host, key, value)) return true;
    return host.defineProperty(host.shadow, key, holder === host.store ? { value } : plainProperty(value));
  }

  /** @type {(shadow: object, key: PropertyKey, descriptor: PropertyDescriptor) => boolean} */
  defineProperty(shadow, key, descriptor) {
    // A Proxy may only report a fixed property that its target has.
    if (this.store !== shadow && descriptor.configurable === false) defineProperty(shadow, key, descriptor);
    if (this.id !== WINDOW) this.membrane.expandos.add(key);
    // Offline, asking notes the global as it was.
    else if (!this.membrane.port.isVersion1) this.owns(key);
    const loose = this.membrane.undoable && descriptor.configurable === undefined && !hasOwn(this.store, key);
    const done = defineProperty(this.store, key, loose ? { ...descriptor, configurable: true } : descriptor);
    this.membrane.port.kept(this, key);
    return done;
  }

  /** @type {(shadow: object, key: PropertyKey) => boolean} */
  deleteProperty(shadow, key) {
    if (!this.owns(key)) {
      if (mayBeHost(key)) this.membrane.port.remove(this, key);
      return true;
    }
    const done = deleteProperty(this.store, key);
    this.membrane.port.kept(this, key);
    return done;
  }

  /** @type {(shadow: object, key: PropertyKey) => PropertyDescriptor | undefined} */
  getOwnPropertyDescriptor(shadow, key) {
    if (hasOwn(shadow, key) && key !== LENT) return getOwnPropertyDescriptor(shadow, key);
    if (this.owns(key)) return { ...getOwnPropertyDescriptor(this.store, key), configurable: true };
    const found = mayBeHost(key) ? this.membrane.port.describe(this, key) : undefined;
    if (!found) return undefined;
    if (found.length === 2) return { ...plainProperty(found[1]), enumerable: found[0] };
    return { enumerable: found[0], get: found[1], set: found[2], configurable: true };
  }

  /** @returns {(string | symbol)[]} */
  ownKeys() {
    const seen = new SafeSet();
    /** @type {(string | symbol)[]} */
    const keys = [];
    /** @type {(list: (string | symbol)[]) => void} */
    const add = (list) => {
      for (let i = 0; i < list.length; i++) {
        const hidden = list[i] === LENT || (typeof list[i] === 'string' && startsWith(list[i], '$$'));
        if (!seen.has(list[i]) && !(hidden && !hasOwn(this.shadow, list[i])) && list[i] !== LENT)
          keys[keys.length] = list[i];
        seen.add(list[i]);
      }
    };
    add(this.membrane.port.keys(this));
    const own = ownKeys(this.store);
    for (let i = 0; i < own.length; i++) if (this.store === this.shadow || this.owns(own[i])) add([own[i]]);
    return keys;
  }

  /** @type {(shadow: object, prototype: object | null) => boolean} */
  setPrototypeOf(shadow, prototype) {
    this.mixed = true;
    return setPrototypeOf(shadow, prototype);
  }

  /** @type {(shadow: object) => boolean} A closed Proxy has just the keys of its target, so the host must have none of its own. */
  preventExtensions(shadow) {
    const { port } = this.membrane;
    if (port.isVersion1 || this.id === WINDOW || hasOwn(shadow, LENT)) return false;
    return port.keys(this).length === 0 && preventExtensions(shadow);
  }

  /** @type {(shadow: object, self: unknown, args: unknown[]) => unknown} */
  apply(shadow, self, given) {
    const { membrane } = this;
    const args = ownList(given);
    const twin = this.twin && twinFor(membrane, this.twin, self, args[0]);
    if (twin) return apply(twin, self, args);
    const receiver = this.roles.has('shared') ? self : (self ?? membrane.window.proxy);
    return membrane.port.call(
      this,
      receiver,
      this.roles.has('defines') && typeof args[1] === 'function' ? withDefinition(args, args[1]) : args,
    );
  }

  /** @type {(shadow: object, args: unknown[], target: Function) => object} */
  construct(shadow, args, target) {
    const made = this.membrane.port.construct(this, ownList(args), target);
    if (target !== this.proxy && isObject(made)) setPrototypeOf(made, target.prototype);
    return /** @type {object} */ (made);
  }
}
setPrototypeOf(Host.prototype, null);

/** @typedef {{callbacks: string[], observedAttributes: unknown, formAssociated: unknown}} ElementDefinition */

const LIFECYCLE = [
  'connected',
  'disconnected',
  'adopted',
  'attributeChanged',
  'formAssociated',
  'formDisabled',
  'formReset',
  'formStateRestore',
];

/**
 * The arguments of `customElements.define`, and as a fourth what the host would read from the class.
 * @type {(args: unknown[], Class: Function) => [unknown, Function, unknown, ElementDefinition]}
 */
function withDefinition(args, Class) {
  const definition = createObject(null);
  definition.callbacks = [];
  for (let i = 0; i < LIFECYCLE.length; i++) {
    if (Class.prototype[`${LIFECYCLE[i]}Callback`])
      definition.callbacks[definition.callbacks.length] = `${LIFECYCLE[i]}Callback`;
  }
  definition.observedAttributes = Class.prototype.attributeChangedCallback && getProperty(Class, 'observedAttributes');
  definition.formAssociated = getProperty(Class, 'formAssociated');
  return [args[0], Class, args[2], definition];
}
