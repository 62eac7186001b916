// Turns what the tape says into live values of one realm.

import { ABSENT, WINDOW } from '../host/membrane.js';
import { isObject, plainProperty } from '../value/builtins.js';
import { classNamed } from '../value/language.js';
import { decodePrimitive } from '../value/primitive.js';
import { sizeOf, writeBytes } from '../value/spans.js';
import { rolesByName } from './version1.js';

/** @typedef {import('../host/membrane.js').Host} Host */

export class TapeValues {
  /** @type {Host[]} */
  hosts = [];
  /** @type {Map<string, unknown>} What the app and the host share, by its name on the tape: `app 4 0`, `value 3`. */
  links = new Map();
  /** @type {Map<number, Function[]>} How to settle each promise of the host's. */
  settlers = new Map();
  /** @type {(name: string, value: unknown, made: boolean) => void} */
  onLink = () => {};

  /**
   * @param {import('../host/membrane.js').Membrane} membrane
   * @param {import('./realm.js').OfflineRealm} realm
   * @param {Format.Tape} tape
   * @param {(what: string) => never} unanswered
   */
  constructor(membrane, realm, tape, unanswered) {
    this.membrane = membrane;
    this.realm = realm;
    this.tape = tape;
    this.unanswered = unanswered;
    this.host(WINDOW);
  }

  /** @type {(id: number) => Host} */
  host(id) {
    if (this.hosts[id]) return this.hosts[id];
    const { hosts, version, roles, twins } = this.tape;
    const [kind, prototype, name] = hosts[id];
    const host = this.membrane.add(id, kind, /** @type {object} */ (this.decode(prototype) ?? null), name);
    const own = version === undefined && kind === 'function' ? rolesByName(name) : roles?.[id];
    if (own) host.roles = new Set(own);
    host.twin = twins?.[id];
    return (this.hosts[id] = host);
  }

  /** @type {(encoded: Format.Incoming) => unknown} */
  decode(encoded) {
    if (typeof encoded !== 'object' || encoded === null) return encoded;
    switch (encoded[0]) {
      case 'h':
        return this.host(encoded[1]).proxy;
      case 'l':
        return this.realm.builtins.get(encoded[1]);
      case 't':
        return this.decodeRest(encoded);
      case 'absent':
        return ABSENT;
      case 'throw':
        throw this.decode(encoded[1]);
      case 'app':
        return (
          this.linked(`app ${encoded[1]} ${encoded[2]}`) ?? this.unanswered('for a value that it never handed over')
        );
      case 'v':
        return this.linked(`value ${encoded[1]}`) ?? this.make(encoded[1]);
      default:
        return decodePrimitive(encoded, this.realm.symbolFor);
    }
  }

  /** @type {(list: [string, ...Format.Incoming[]]) => unknown[]} */
  decodeRest([, ...items]) {
    return items.map((item) => this.decode(item));
  }

  /** @type {(name: string) => unknown} */
  linked(name) {
    const value = this.links.get(name);
    if (value !== undefined) this.onLink(name, value, false);
    return value;
  }

  /** @type {(name: string, value: unknown) => void} */
  link(name, value) {
    this.links.set(name, value);
    this.onLink(name, value, true);
  }

  /** @type {(id: number) => object} It is linked before it is filled, since it may hold itself. */
  make(id) {
    const data = this.tape.values[id];
    const made = this.empty(data, id);
    this.link(`value ${id}`, made);
    if (data[0] === 'a') this.decodeRest(data).forEach((item, index) => Reflect.set(made, index, item));
    else if (data[0] === 'o') {
      const parts = this.decodeRest(data);
      for (let at = 0; at < parts.length; at += 2)
        Reflect.defineProperty(made, `${parts[at]}`, plainProperty(parts[at + 1]));
    } else if (data[0] === 'm' || data[0] === 'set') {
      const add = data[0] === 'm' ? Map.prototype.set : Set.prototype.add;
      for (const entry of this.decodeRest(data)) Reflect.apply(add, made, /** @type {unknown[]} */ (entry));
    } else if (data[0] === 'e') {
      const parts = this.decodeRest(data);
      for (let at = 2; at < parts.length; at += 2) {
        const [key, held] = parts.slice(at);
        const value = key === 'stack' && isObject(held) ? Reflect.get(held, 'stack') : held;
        Reflect.defineProperty(made, `${key}`, { ...plainProperty(value), enumerable: false });
      }
    }
    return made;
  }

  /** @type {(data: Format.Data, id: number) => object} */
  empty(data, id) {
    const { realm } = this;
    const { own } = realm;
    switch (data[0]) {
      case 'a':
        return new own.Array();
      case 'o':
        return new own.Object();
      case 'm':
        return new own.Map();
      case 'set':
        return new own.Set();
      case 'd':
        return new own.Date(Number(this.decode(data[1])));
      case 're':
        return new own.RegExp(data[1], data[2]);
      case 'e': {
        const error = new (classNamed(realm, data[1]) ?? own.Error)(data[2]);
        // Its words are on the tape, and so the same in every run.
        realm.ownErrors.add(error);
        return error;
      }
      case 'p':
        return new own.Promise((...settle) => this.settlers.set(id, settle));
      case 'b': {
        const buffer = new own.ArrayBuffer(sizeOf(data[2]));
        writeBytes(buffer, 0, data[2]);
        return data[1] === 'ArrayBuffer' ? buffer : new (classNamed(realm, data[1]) ?? own.Uint8Array)(buffer);
      }
    }
  }
}
