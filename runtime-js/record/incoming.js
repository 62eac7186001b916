// Values that the real host gives to the app. A host object gets a Proxy; data is handed over, and written
// on the tape once.
//
//   ["h", 7] a host object   ["v", 3] data   ["app", effect, slot] one of the app's   ["l", name] a built-in

import { isOtherWindow } from '../host/exchange.js';
import { WINDOW } from '../host/membrane.js';
import {
  NativeBytes,
  SafeMap,
  SafeSet,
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
  ownValue,
  plainProperty,
  sliceText,
  stringify,
  timeOf,
} from '../value/builtins.js';
import { typedName, uncurry } from '../value/builtins.js';
import { LARGE, eachChangedSpan } from '../value/bytes.js';
import { primitiveText } from '../value/primitive.js';
import { originalBehind } from './frames.js';

const { fromCharCode } = String;
const encodeBase64 = globalThis.btoa.bind(globalThis);
const partOf = uncurry(Uint8Array.prototype.subarray);
const eachEntry = uncurry(Map.prototype.forEach);
const eachMember = uncurry(Set.prototype.forEach);
const { set: setEntry } = Map.prototype;
const { add: addMember } = Set.prototype;
const { toStringTag } = Symbol;
const CHUNK = 8192;
const MOST_STACKS = 100;
/** @type {ReadonlySet<Format.Role>} */
const SHARED = new SafeSet(['shared']);

/** @type {(bytes: Uint8Array) => string} */
export function base64(bytes) {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK)
    text += apply(fromCharCode, undefined, partOf(bytes, at, at + CHUNK));
  return encodeBase64(text);
}

/** @type {(bytes: Uint8Array) => string} As `value/spans.js` reads them. */
function bytesText(bytes) {
  if (bytes.length < LARGE) return base64(bytes);
  let text = `${bytes.length}:`;
  eachChangedSpan(new NativeBytes(bytes.length), bytes, (start, end) => {
    text += ` ${start}:${base64(partOf(bytes, start, end))}`;
  });
  return text;
}

export class Incoming {
  /** The text of the value that `take` last returned. */
  text = '';
  /** @type {WeakMap<object, {value: unknown, text: string}>} What the app has for each real object. */
  known = new SafeWeakMap();
  hostCount = WINDOW;
  valueCount = 0;
  /** @type {Map<unknown, string>} By its stack, the text of each error that the app has lately handed over. */
  stacks = new SafeMap();

  /**
   * @param {import('../host/membrane.js').Membrane} membrane
   * @param {import('./log.js').Log} log
   * @param {import('./frames.js').Frames} frames
   * @param {(id: number, ok: boolean, text: string) => void} settled Told when a promise of the host's settles.
   */
  constructor(membrane, log, frames, settled) {
    this.frames = frames;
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
    const original = originalBehind(real);
    return original ? this.shared(real, original) : (this.data(real) ?? this.host(real));
  }

  /** @type {(standIn: object, original: object) => {value: unknown, text: string}} An object of another frame's script. */
  shared(standIn, original) {
    const { value, text } = this.host(standIn);
    const host = /** @type {import('../host/membrane.js').Host} */ (this.membrane.hostOf(value));
    host.roles = SHARED;
    this.log.event(`"role",${host.id},"shared"`);
    if (typeof original === 'function') return { value, text };
    host.original = original;
    return this.remember(original, value, text);
  }

  /** @type {(error: object, text: string) => void} A clone has the stack of its original, and that differs offline. */
  noteStack(error, text) {
    if (this.stacks.size >= MOST_STACKS) this.stacks.clear();
    // Chrome has it as an accessor of the error's own.
    if (hasOwn(error, 'stack')) this.stacks.set(/** @type {Error} */ (error).stack, text);
  }

  /** @type {(error: Error) => string} */
  errorText(error) {
    const { name, message, stack } = error;
    let text = `"e",${stringify(`${name}`)},${stringify(`${message}`)}`;
    if (typeof stack === 'string') text += `,"stack",${this.stacks.get(stack) ?? stringify(stack)}`;
    if (!hasOwn(error, 'cause') || ownValue(error, 'cause') === error) return text;
    defineProperty(error, 'cause', { value: this.take(ownValue(error, 'cause')) });
    return `${text},"cause",${this.text}`;
  }

  /** @type {(real: any) => {value: unknown, text: string}} */
  host(real) {
    const prototype = this.take(getPrototypeOf(real));
    const prototypeText = this.text;
    const kind = typeof real === 'function' ? 'function' : isArray(real) ? 'array' : 'object';
    const id = real === this.membrane.realm.global ? WINDOW : ++this.hostCount;
    let name = 'Object';
    try {
      // Asking a stand-in would put the name on the other frame's tape too.
      name =
        kind === 'function'
          ? `${getOwnPropertyDescriptor(originalBehind(real) ?? real, 'name')?.value || `#${id}`}`
          : sliceText(objectTag(real), 8, -1);
    } catch {
      // An object of another origin tells nothing.
    }
    const host = this.membrane.add(id, kind, /** @type {object | null} */ (prototype), name);
    host.real = real;
    this.log.event(`"host",${id},"${kind}",${prototypeText},${stringify(name)}`);
    if (isOtherWindow(host)) this.frames.windows[this.frames.windows.length] = host;
    host.twin = kind === 'function' ? this.frames.builtinName(real) : undefined;
    if (host.twin) this.log.event(`"twin",${id},${stringify(host.twin)}`);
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
      text = `"b","${typedName(real) ?? (isView(real) ? 'DataView' : 'ArrayBuffer')}","${bytesText(bytesOf(real))}"`;
    } else if (prototype === own.Date.prototype) text = `"d",${primitiveText(timeOf(real))}`;
    else if (prototype === own.RegExp.prototype) text = `"re",${stringify(real.source)},${stringify(real.flags)}`;
    else if (names.has(prototype) && hasOwn(real, 'stack')) text = this.errorText(real);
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
    (isMap ? eachEntry : eachMember)(real, (/** @type {unknown} */ item, /** @type {unknown} */ key) => {
      const pair = this.takeAll([key, item]);
      text += `,${this.text}`;
      apply(isMap ? setEntry : addMember, copy, pair);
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
