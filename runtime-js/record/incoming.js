// Values that the real host gives to the app. A host object gets a Proxy; data is handed over, and written
// on the tape once.
//
//   ["h", 7] a host object   ["v", 3] data   ["app", effect, slot] one of the app's   ["l", name] a built-in

import { WINDOW } from '../host/membrane.js';
import {
  SafeWeakMap,
  apply,
  bytesOf,
  createObject,
  defineProperty,
  getOwnPropertyDescriptor,
  getPrototypeOf,
} from '../value/builtins.js';
import {
  hasOwn,
  isArray,
  isObject,
  isView,
  objectTag,
  ownKeys,
  plainProperty,
  sliceText,
  stringify,
  timeOf,
} from '../value/builtins.js';
import { typedName, uncurry } from '../value/builtins.js';
import { primitiveText } from '../value/primitive.js';

const { fromCharCode } = String;
const encodeBase64 = globalThis.btoa.bind(globalThis);
const partOf = uncurry(Uint8Array.prototype.subarray);
const { toStringTag } = Symbol;
const CHUNK = 8192;

/** @type {(bytes: Uint8Array) => string} */
export function base64(bytes) {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK)
    text += apply(fromCharCode, undefined, partOf(bytes, at, at + CHUNK));
  return encodeBase64(text);
}

export class Incoming {
  /** The text of the value that `take` last returned. */
  text = '';
  /** @type {WeakMap<object, {value: unknown, text: string}>} What the app has for each real object. */
  known = new SafeWeakMap();
  hostCount = WINDOW;
  valueCount = 0;

  /**
   * @param {import('../host/membrane.js').Membrane} membrane
   * @param {import('./log.js').Log} log
   * @param {(id: number, ok: boolean, text: string) => void} settled Told when a promise of the host's settles.
   */
  constructor(membrane, log, settled) {
    this.membrane = membrane;
    this.log = log;
    this.settled = settled;
  }

  /** @type {(real: unknown) => unknown} */
  take(real) {
    if (!isObject(real)) {
      this.text = primitiveText(real);
      return real;
    }
    const { value, text } = this.known.get(real) ?? this.meet(real);
    this.text = text;
    return value;
  }

  /** @type {(reals: ArrayLike<unknown>) => unknown[]} A list that has no identity of its own. */
  takeAll(reals) {
    const values = [];
    let text = '["t"';
    for (let i = 0; i < reals.length; i++) {
      values[i] = this.take(reals[i]);
      text += `,${this.text}`;
    }
    this.text = `${text}]`;
    return values;
  }

  /** @type {(real: object, value: unknown, text: string) => {value: unknown, text: string}} */
  remember(real, value, text) {
    const entry = { value, text };
    this.known.set(real, entry);
    return entry;
  }

  /** @type {(real: any) => {value: unknown, text: string}} */
  meet(real) {
    const { realm, hosts } = this.membrane;
    const builtin = realm.names.get(real);
    if (builtin) return this.remember(real, real, `["l",${stringify(builtin)}]`);
    const already = hosts.get(real);
    if (already) return { value: real, text: `["h",${already.id}]` };
    return this.data(real) ?? this.host(real);
  }

  /** @type {(real: any) => {value: unknown, text: string}} */
  host(real) {
    const prototype = this.take(getPrototypeOf(real));
    const prototypeText = this.text;
    const kind = typeof real === 'function' ? 'function' : isArray(real) ? 'array' : 'object';
    const id = real === this.membrane.realm.global ? WINDOW : ++this.hostCount;
    let name = 'Object';
    try {
      name =
        kind === 'function'
          ? `${getOwnPropertyDescriptor(real, 'name')?.value || `#${id}`}`
          : sliceText(objectTag(real), 8, -1);
    } catch {
      // An object of another origin tells nothing.
    }
    const host = this.membrane.add(id, kind, /** @type {object | null} */ (prototype), name);
    host.real = real;
    this.log.event(`"host",${id},"${kind}",${prototypeText},${stringify(name)}`);
    return this.remember(real, host.proxy, `["h",${id}]`);
  }

  /** @type {(real: any) => {value: unknown, text: string} | undefined} */
  data(real) {
    const { own, names } = this.membrane.realm;
    if (typeof real === 'function') return undefined;
    const prototype = getPrototypeOf(real);
    if (prototype === null || prototype === own.Object.prototype)
      return isPlainData(real) ? this.container(real, createObject(prototype)) : undefined;
    if (prototype === own.Array.prototype && isArray(real)) return this.container(real, []);
    if (prototype === own.Map.prototype || prototype === own.Set.prototype)
      return this.collection(real, prototype === own.Map.prototype);
    if (prototype === own.Promise.prototype) return this.promise(real, (ok, value) => this.take(value));
    let text;
    if (isView(real) || prototype === own.ArrayBuffer.prototype) {
      text = `"b","${typedName(real) ?? (isView(real) ? 'DataView' : 'ArrayBuffer')}","${base64(bytesOf(real))}"`;
    } else if (prototype === own.Date.prototype) text = `"d",${primitiveText(timeOf(real))}`;
    else if (prototype === own.RegExp.prototype) text = `"re",${stringify(real.source)},${stringify(real.flags)}`;
    else if (names.has(prototype) && hasOwn(real, 'stack'))
      text = `"e",${stringify(`${real.name}`)},${stringify(`${real.message}`)}`;
    else return undefined;
    const id = this.valueCount++;
    this.log.event(`"value",${id},[${text}]`);
    return this.remember(real, real, `["v",${id}]`);
  }

  /** @type {(real: any, copy: object) => {value: unknown, text: string}} */
  container(real, copy) {
    const id = this.valueCount++;
    const entry = this.remember(real, copy, `["v",${id}]`);
    const list = isArray(copy);
    const keys = list ? real : ownKeys(real);
    let text = list ? '"a"' : '"o"';
    for (let i = 0; i < keys.length; i++) {
      const key = list ? i : keys[i];
      defineProperty(copy, key, plainProperty(this.take(real[key])));
      text += list ? `,${this.text}` : `,${stringify(key)},${this.text}`;
    }
    this.log.event(`"value",${id},[${text}]`);
    return entry;
  }

  /** @type {(real: Map<unknown, unknown>, isMap: boolean) => {value: unknown, text: string}} */
  collection(real, isMap) {
    const { own } = this.membrane.realm;
    const id = this.valueCount++;
    const copy = isMap ? new own.Map() : new own.Set();
    const entry = this.remember(real, copy, `["v",${id}]`);
    let text = isMap ? '"m"' : '"set"';
    real.forEach((/** @type {unknown} */ item, /** @type {unknown} */ key) => {
      const pair = this.takeAll([key, item]);
      text += `,${this.text}`;
      if (copy instanceof own.Map) copy.set(pair[0], pair[1]);
      else copy.add(pair[0]);
    });
    this.log.event(`"value",${id},[${text}]`);
    return entry;
  }

  /**
   * The app gets a promise of its own, which settles in a turn.
   * @type {(real: object, take: (ok: boolean, value: unknown) => unknown) => {value: unknown, text: string}}
   */
  promise(real, take) {
    const { own, natives } = this.membrane.realm;
    const id = this.valueCount++;
    const promise = new own.Promise((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
      natives.whenSettled(real, (ok, outcome) => {
        const value = take(ok, outcome);
        this.settled(id, ok, this.text);
        (ok ? resolve : reject)(value);
      });
    });
    this.log.event(`"value",${id},["p"]`);
    return this.remember(real, promise, `["v",${id}]`);
  }
}

/** @type {(real: object) => boolean} Namespaces and prototypes are plain objects too, but they have a tag or behaviour. */
function isPlainData(real) {
  try {
    if (hasOwn(real, toStringTag)) return false;
    const keys = ownKeys(real);
    for (let i = 0; i < keys.length; i++) {
      const found = getOwnPropertyDescriptor(real, keys[i]);
      if (typeof keys[i] === 'symbol' || found?.get || typeof found?.value === 'function') return false;
    }
    return true;
  } catch {
    return false;
  }
}
