// A case's calls to functions that it was given. The recorded one may ignore its arguments, and the next may not.
//
// A function counts as given if it is an argument, or if the run finds it in data that was there before: in a list, in
// a record of a list, in an object that is an argument, or in a variable of the function's closure.

import { createHash } from 'node:crypto';
import { codeOf } from '../offline/details.js';
import { Closure } from '../offline/scopes.js';
import { isObject, ownList } from '../value/builtins.js';
import { primitiveText } from '../value/primitive.js';

/** @typedef {{callee: object, args: unknown[] | null, after: number, later: boolean}} Call Its arguments are null if the callee takes them apart. */

const MOST_CALLS = 100;
/** A longer list is data, and its records are not looked into. */
const MOST_RECORDS = 64;

export class Callbacks {
  /** @type {Map<number, {scope: unknown, callee: object, position: number}[]>} By the index of their code. */
  given = new Map();
  /** @type {Call[]} */
  calls = [];
  /** @type {string[]} The same, as version 1 has them. */
  positions = [];
  more = 0;
  /** @type {import('node:crypto').Hash | null} */
  hash = null;
  /** @type {object | null} The one whose body has just been entered. */
  entered = null;
  hasReturned = false;

  /** @param {import('./case-state.js').CaseState} state */
  constructor(state) {
    this.state = state;
    this.session = state.booted.session;
    this.isVersion1 = state.context.version < 2;
  }

  /** @type {(value: unknown, position?: number) => void} */
  add(value, position = -1) {
    if (typeof value !== 'function' || this.state.booted.stubs.has(value)) return;
    const { realm, program } = this.session;
    const fn = this.isVersion1 ? program.functionOf(value) : codeOf(this.session, value);
    if (!fn || !(this.isVersion1 || this.state.referenceTo(value))) return;
    let target = /** @type {object} */ (value);
    for (let parts; (parts = realm.bound.get(target)); ) target = Object(parts[0]);
    const alike = this.given.get(fn.index) ?? [];
    if (!this.isVersion1 && alike.some(({ callee }) => callee === value)) return;
    this.given.set(fn.index, [...alike, { scope: Closure.scopeOf(target), callee: value, position }]);
  }

  /** @type {(args: unknown[]) => void} */
  addArguments(args) {
    args.forEach((value, position) => this.add(value, position));
    if (!this.isVersion1) for (const value of args) this.addRecord(value);
  }

  /** @type {(value: unknown, mayBeOfBoot?: boolean) => void} The functions in a plain object. A library's namespace is one too, and holds only helpers. */
  addRecord(value, mayBeOfBoot = false) {
    const { booted, context, refs } = this.state;
    if (
      !isObject(value) ||
      booted.stubs.has(value) ||
      !(refs.has(value) || (mayBeOfBoot && booted.heap.objects.has(value)))
    )
      return;
    if (context.realm.proxies.has(value) || Reflect.getPrototypeOf(value) !== context.realm.own.Object.prototype)
      return;
    for (const key of Object.keys(value)) this.add(Reflect.getOwnPropertyDescriptor(value, key)?.value);
  }

  /** @type {(snapshot: import('../value/snapshot.js').Snapshot) => void} For an object that the run has come to look into. */
  addFound({ items, keys, values }) {
    if (this.isVersion1) return;
    for (const item of items ?? []) {
      if (typeof item === 'function') this.add(item);
      else if (items && items.length <= MOST_RECORDS) this.addRecord(item, true);
    }
    for (let i = 0; i < keys.length; i++)
      if (typeof values[i] === 'function' && isCallbackName(keys[i])) this.add(values[i]);
  }

  /** @type {(cell: import('../offline/scopes.js').Cell, value: unknown) => void} For a variable of a closure. One that was made in that very scope is a helper. */
  addCaptured(cell, value) {
    if (
      !this.isVersion1 &&
      typeof value === 'function' &&
      Closure.scopeOf(value) !== cell.scope &&
      !cell.atModuleScope &&
      !this.session.program.variableById.get(`${cell.id}`)?.atModuleScope
    )
      this.add(value);
  }

  /** @type {(index: number, scope: unknown) => boolean} Told of each call. True if `called` is to get its arguments. */
  enter(index, scope) {
    const alike = this.given.get(index);
    // The first step is the case's own call.
    if (!alike || this.session.monitor.steps <= 1) return false;
    if (this.isVersion1) {
      for (const each of alike)
        if (each.scope === scope && this.positions.length < MOST_CALLS)
          this.positions.push(`args[${each.position}] after ${this.session.port.cursor.taken} host steps`);
      return false;
    }
    this.entered = alike.find((each) => each.scope === scope)?.callee ?? null;
    return this.entered !== null;
  }

  /** @type {(named?: ArrayLike<unknown>, rest?: ArrayLike<unknown>) => void} */
  called(named, rest = []) {
    const args = named ? ownList(named).concat(ownList(rest)) : null;
    // An arrow cannot tell an argument that is left out from one that is `undefined`.
    while (args && args.length > 0 && args.at(-1) === undefined) args.pop();
    const call = { callee: Object(this.entered), args, after: this.session.port.cursor.taken, later: this.hasReturned };
    if (this.calls.length < MOST_CALLS) return void this.calls.push(call);
    const words = (/** @type {unknown} */ value) =>
      isObject(value) ? `${this.state.referenceTo(value) ?? ''}` : primitiveText(value);
    this.more++;
    (this.hash ??= createHash('sha256')).update(
      `${words(call.callee)}(${args?.map(words)}) ${call.after} ${call.later};`,
    );
  }

  /** @type {(encoder: import('./expect.js').ExpectEncoder, into: Format.Expect) => void} */
  addTo(encoder, into) {
    if (this.positions.length > 0) into.calls = this.positions;
    if (this.calls.length === 0) return;
    into.callbacks = this.calls.map(({ callee, args, after, later }) => ({
      callee: encoder.value(callee),
      args: args?.map((value) => encoder.value(value)) ?? [['unset']],
      after,
      ...(later && { later }),
    }));
    if (this.hash) into.moreCallbacks = `${this.more} with the hash ${this.hash.digest('hex').slice(0, 12)}`;
  }
}

/** @type {(key: PropertyKey) => boolean} Other functions that an instance holds are its methods. */
const isCallbackName = (key) =>
  typeof key === 'string' && /^_*on[A-Z_]|([Cc]allback|[Hh]andler|[Ll]istener)$/.test(key);
