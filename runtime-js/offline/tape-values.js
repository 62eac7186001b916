// Turns what the tape says into live values of one realm.

import { ABSENT, WINDOW } from '../host/membrane.js';
import { plainProperty } from '../value/builtins.js';
import { decodePrimitive } from '../value/primitive.js';

export class TapeValues {
  /** @type {import('../host/membrane.js').Host[]} */
  hosts = [];
  /** @type {Map<string, any>} What the app and the host share, by its name on the tape: `app 4 0`, `value 3`. */
  links = new Map();
  /** @type {Map<number, Function[]>} How to settle each promise of the host's. */
  settlers = new Map();
  /** @type {(name: string, value: any, made: boolean) => void} */
  onLink = () => {};

  /**
   * @param {import('../host/membrane.js').Membrane} membrane
   * @param {import('./tape.js').Tape} tape
   * @param {(name: string) => symbol} symbolFor
   * @param {(what: string) => any} unknown
   */
  constructor(membrane, tape, symbolFor, unknown) {
    this.membrane = membrane;
    this.tape = tape;
    this.symbolFor = symbolFor;
    this.unknown = unknown;
    this.host(WINDOW);
  }

  /** @type {(id: number) => import('../host/membrane.js').Host} */
  host(id) {
    const [kind, prototype, name] = this.tape.hosts[id];
    return (this.hosts[id] ??= this.membrane.add(id, kind, this.decode(prototype) ?? null, name));
  }

  /** @type {(encoded: any) => any} */
  decode(encoded) {
    if (typeof encoded !== 'object' || encoded === null) return encoded;
    switch (encoded[0]) {
      case 'h':
        return (this.hosts[encoded[1]] ?? this.host(encoded[1])).proxy;
      case 'l':
        return this.membrane.realm.builtins.get(encoded[1]);
      case 't':
        return encoded.slice(1).map((/** @type {any} */ item) => this.decode(item));
      case 'absent':
        return ABSENT;
      case 'throw':
        throw this.decode(encoded[1]);
      case 'app':
        return this.linked(`app ${encoded[1]} ${encoded[2]}`, () =>
          this.unknown('for a value that it never handed over'),
        );
      case 'v':
        return this.linked(`value ${encoded[1]}`, (name) => this.make(name, encoded[1]));
      default:
        return decodePrimitive(encoded, this.symbolFor);
    }
  }

  /** @type {(name: string, otherwise: (name: string) => any) => any} */
  linked(name, otherwise) {
    const value = this.links.get(name);
    if (value === undefined) return otherwise(name);
    this.onLink(name, value, false);
    return value;
  }

  /** @type {(name: string, value: any) => any} */
  link(name, value) {
    this.links.set(name, value);
    this.onLink(name, value, true);
    return value;
  }

  /** @type {(name: string, id: number) => any} */
  make(name, id) {
    const { own } = this.membrane.realm;
    const [kind, ...parts] = this.tape.values[id];
    const made = this.link(name, this.empty(kind, parts, id));
    if (kind === 'a') parts.forEach((part, index) => (made[index] = this.decode(part)));
    for (let at = 0; kind === 'o' && at < parts.length; at += 2)
      Reflect.defineProperty(made, parts[at], plainProperty(this.decode(parts[at + 1])));
    if (kind === 'm' || kind === 'set') {
      for (const part of parts)
        Reflect.apply(kind === 'm' ? own.Map.prototype.set : own.Set.prototype.add, made, this.decode(part));
    }
    return made;
  }

  /** @type {(kind: string, parts: any[], id: number) => any} */
  empty(kind, parts, id) {
    const { own } = this.membrane.realm;
    switch (kind) {
      case 'a':
        return new own.Array();
      case 'm':
        return new own.Map();
      case 'set':
        return new own.Set();
      case 'd':
        return new own.Date(this.decode(parts[0]));
      case 're':
        return new own.RegExp(parts[0], parts[1]);
      case 'e':
        return new (own[parts[0]] ?? own.Error)(parts[1]);
      case 'p':
        return new own.Promise((/** @type {Function[]} */ ...settle) => this.settlers.set(id, settle));
      case 'b': {
        const { buffer } = new own.Uint8Array(Buffer.from(parts[1], 'base64'));
        return parts[0] === 'ArrayBuffer' ? buffer : new (own[parts[0]] ?? own.Uint8Array)(buffer);
      }
      default:
        return new own.Object();
    }
  }
}
