// What the recorders of same-origin frames offer one another. A script that uses another frame's objects gets
// stand-ins. To its own tape they are the host's, and on their owner's tape each use is a turn.

import { isOtherWindow } from '../host/exchange.js';
import { NativeProxy, SafeWeakMap, createObject, defineProperty } from '../value/builtins.js';
import { isArray, ownValue, plainProperty } from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';

/** @typedef {import('../host/membrane.js').Host} Host */

/** Where a window has its `Frames`. */
const FRAMES = Symbol.for('tracepin.frames');
/** Where a stand-in has its original. Asking for that is no turn. */
const ORIGINAL = Symbol.for('tracepin.original');

/** @type {(real: object, key: symbol) => unknown} */
function noteOn(real, key) {
  try {
    return ownValue(real, key);
  } catch {
    // It is of another origin.
    return undefined;
  }
}

/** @type {(real: object) => object | undefined} The object behind a stand-in of another frame's. */
export const originalBehind = (real) => /** @type {object | undefined} */ (noteOn(real, ORIGINAL));

export class Frames {
  /** @type {Host[]} The other windows that the app has met. */
  windows = [];
  /** @type {WeakMap<object, object>} For each of the app's objects. */
  standIns = new SafeWeakMap();

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
    defineProperty(port.realm.global, FRAMES, { value: this });
  }

  /** @type {(host: Host) => Frames | undefined} Looked up each time, since a frame may navigate. */
  of(host) {
    return isOtherWindow(host) ? /** @type {Frames | undefined} */ (noteOn(host.real, FRAMES)) : undefined;
  }

  /** @type {(view: object | null | undefined) => import('./port.js').PagePort | undefined} The recorder of a window, which may be this one. */
  portOf(view) {
    return view ? /** @type {Frames | undefined} */ (noteOn(view, FRAMES))?.port : undefined;
  }

  /** @type {(host: Host, key: PropertyKey, isWrite?: boolean) => object | undefined} The stand-in to ask, if a property is that of another frame's script. */
  standInFor(host, key, isWrite = false) {
    return host.roles.has('shared') ? host.real : this.of(host)?.globalsWith(key, isWrite);
  }

  /** @type {(key: PropertyKey, isWrite: boolean) => object | undefined} Asked by another frame. */
  globalsWith(key, isWrite) {
    const { port } = this;
    if (typeof key !== 'string' || LANGUAGE.has(key)) return undefined;
    const isOwn = port.isAppGlobal(key) || (isWrite && !(key in port.realm.global));
    return isOwn ? this.standIn(port.membrane.window.proxy) : undefined;
  }

  /** @type {(real: object) => string | undefined} The name of a built-in of a frame that the app has met. */
  builtinName(real) {
    for (let i = 0; i < this.windows.length; i++) {
      const name = this.of(this.windows[i])?.port.realm.names.get(real);
      if (name) return name;
    }
    return undefined;
  }

  /** @type {(value: object) => object} */
  standIn(value) {
    const standIn = this.standIns.get(value) ?? this.make(value);
    this.standIns.set(value, standIn);
    return standIn;
  }

  /** @type {(value: object) => object} */
  make(value) {
    const { port } = this;
    const { incoming, membrane, realm } = port;
    /** @type {(operation: string, reals: ArrayLike<unknown>) => any[]} */
    const perform = (operation, reals) => {
      incoming.take(value === membrane.window.proxy ? value : standIn);
      const name = incoming.text;
      const args = incoming.takeAll(reals);
      return Object(port.turn('reflect', `${name},"${operation}",${incoming.text}`, [value, operation, args]));
    };
    const target = typeof value === 'function' ? realm.natives.callable() : isArray(value) ? [] : createObject(null);
    /** @type {ProxyHandler<Function>} */
    const handler = createObject(null);
    handler.get = (_target, key) => perform('get', [key])[0];
    handler.set = (_target, key, real) => perform('set', [key, real])[0];
    handler.has = (_target, key) => perform('has', [key])[0];
    handler.deleteProperty = (_target, key) => perform('remove', [key])[0];
    handler.ownKeys = () => perform('keys', []);
    handler.getPrototypeOf = () => perform('prototype', [])[0];
    handler.construct = (_target, reals) => perform('construct', reals)[0];
    handler.apply = (_target, self, reals) => {
      const all = [self];
      for (let i = 0; i < reals.length; i++) all[i + 1] = reals[i];
      return perform('call', all)[0];
    };
    handler.getOwnPropertyDescriptor = (_target, key) => {
      if (key === ORIGINAL) return plainProperty(value);
      const { length, 0: enumerable, 1: held, 2: get, 3: set } = perform('describe', [key]);
      if (length === 0) return undefined;
      // A Proxy must agree with its target on a fixed property.
      const configurable = !(key === 'length' && isArray(target));
      return get || set ? { get, set, enumerable, configurable } : { ...plainProperty(held), enumerable, configurable };
    };
    const standIn = new NativeProxy(target, handler);
    return standIn;
  }
}
