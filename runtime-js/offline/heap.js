// Everything that the app holds at the end of its boot.

import { types } from 'node:util';
import { originalOf } from '../host/disguise.js';
import { WINDOW } from '../host/membrane.js';
import { isObject } from '../value/builtins.js';
import { LENT } from '../value/outgoing.js';
import { eachChild, sameSnapshot, sameValue, takeSnapshot, viewParts } from '../value/snapshot.js';
import { isPlainPromise, peek } from './realm.js';
import { Closure, Scope } from './scopes.js';

/**
 * @typedef {object} Entry One object of the heap.
 * @property {object} object
 * @property {number} index
 * @property {Snapshot} snapshot
 * @property {import('../value/encode.js').Reference | null} ref How fixtures refer to it.
 * @property {number} mark
 * @property {{ok: boolean, value: unknown}} [outcome] Of a promise that has settled.
 */

/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */
/** @typedef {import('../value/encode.js').EncodingContext} Context */

/** @type {(builtin: object) => object} Where a built-in's properties are. Some have a Proxy in their place. */
export const behindBuiltin = (builtin) => (types.isProxy(builtin) ? behindBuiltin(originalOf(builtin) ?? {}) : builtin);

export class Heap {
  /** @type {Map<unknown, Entry>} */
  objects = new Map();
  /** @type {Entry[]} By their index. */
  entries = [];
  /** @type {Map<string, {before: Snapshot, after: Snapshot}>} The built-ins that the boot has changed. */
  builtins = new Map();
  /** @type {Set<Scope>} */
  scopes = new Set();
  /** @type {Map<import('./scopes.js').Cell, unknown>} */
  cells = new Map();
  /** @type {Map<string, object>} The functions and instances that the host holds. */
  callbacks = new Map();

  /** @param {import('./session.js').Session} session */
  constructor(session) {
    const { realm, port, context, membrane } = session;
    const visit = (/** @type {unknown} */ object) => {
      if (
        !isObject(object) ||
        this.objects.has(object) ||
        realm.names.has(object) ||
        membrane.hostOf(object)?.id === WINDOW
      )
        return;
      this.add(object, takeSnapshot(context, object), null);
    };
    const read = (/** @type {import('./scopes.js').Cell} */ cell) => visit(this.cells.set(cell, cell.get()).get(cell));
    const open = (/** @type {import('./scopes.js').AnyScope | null | undefined} */ start) => {
      for (let scope = start; scope instanceof Scope && !this.scopes.has(scope); scope = scope.parent) {
        this.scopes.add(scope);
        for (const variable of scope.file.scopes.get(scope.id) ?? [])
          read(/** @type {import('./scopes.js').Cell} */ (scope.cell(variable)));
      }
    };

    this.globals = Object.getOwnPropertyNames(realm.global).filter((name) => {
      const value = Reflect.getOwnPropertyDescriptor(realm.global, name)?.value;
      return name !== 'globalThis' && !(name in realm.own && (realm.names.has(value) || !isObject(value)));
    });
    this.globals = [...new Set([...this.globals, ...session.heldByText])];
    for (const name of this.globals) read(session.global(name));
    for (const loaded of session.loadedScopes) for (const scopes of loaded.values()) scopes.forEach(open);
    for (const [name, value] of port.values.links) {
      if (!name.startsWith('app') || !isObject(value)) continue;
      if (typeof value === 'function' || session.handed.has(name)) visit(this.callbacks.set(name, value).get(name));
    }
    port.values.hosts.forEach((host) => visit(host.proxy));
    for (const [builtin, before] of session.pristine) {
      const after = takeSnapshot(context, behindBuiltin(builtin));
      if (sameSnapshot(before, after)) continue;
      this.builtins.set(`${realm.names.get(builtin)}`, { before, after });
      const earlier = new Set(before.values);
      eachChild(
        context,
        builtin,
        {
          ...after,
          values: after.values.filter((value, i) => !earlier.has(value) && !sameValue(value, before.values[i])),
        },
        visit,
      );
    }
    for (const entry of this.entries) {
      const { object, snapshot } = entry;
      eachChild(context, object, snapshot, visit);
      if (snapshot.kind === 'function') open(Closure.scopeOf(object));
      if (snapshot.kind !== 'promise' || context.version < 2 || !isPlainPromise(realm, object)) continue;
      entry.outcome = peek(realm, object);
      visit(entry.outcome?.value);
    }
  }

  /** @type {(object: object, snapshot: Snapshot, ref: Entry['ref']) => Entry} */
  add(object, snapshot, ref) {
    const entry = { object, index: this.entries.length, snapshot, ref, mark: -1, outcome: undefined };
    this.entries.push(entry);
    this.objects.set(object, entry);
    return entry;
  }
}

/** @type {(encoder: import('../value/encode.js').Encoder, entry: Entry) => Format.Node} */
export function nodeOf(encoder, { object, snapshot, outcome }) {
  const node = encoder.node(object, snapshot);
  if (outcome) node[outcome.ok ? 'fulfilled' : 'rejected'] = encoder.value(outcome.value);
  return node;
}

/**
 * Passes on what else the engine reads when it reads this object.
 * @type {(context: Context, object: object, snapshot: Snapshot, touch: (object: object) => void) => void}
 */
export function touchBehind({ realm }, object, { kind, proto, keys, values }, touch) {
  if (proto && !realm.names.has(proto)) touch(proto);
  if (kind === 'view') touch(viewParts(object).buffer);
  else if (kind === 'host' && keys.includes(LENT)) touch(Object(values[keys.indexOf(LENT)]));
  else if (kind === 'proxy') realm.proxies.get(object)?.forEach(touch);
}
