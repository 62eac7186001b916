// Everything that the app holds at the end of its boot.

import { WINDOW } from '../host/membrane.js';
import { isObject } from '../value/builtins.js';
import { Keys } from '../value/encode.js';
import { eachChild, takeSnapshot, viewParts } from '../value/snapshot.js';
import { Closure, Scope } from './scopes.js';

/**
 * @typedef {object} Entry One object of the heap.
 * @property {any} object
 * @property {import('../value/snapshot.js').Snapshot} snapshot
 * @property {any[] | null} ref How fixtures refer to it.
 * @property {number} mark
 */

/** @typedef {ReturnType<typeof contextOf>} ValueContext */

/** @param {import('./session.js').Session} session */
export const contextOf = ({ realm, membrane, program }) => ({
  realm,
  membrane,
  keys: new Keys(program.properties, realm),
});

export class Heap {
  /** @type {Map<any, Entry>} */
  objects = new Map();
  /** @type {Set<Scope>} */
  scopes = new Set();
  /** @type {Map<import('./scopes.js').Cell, any>} */
  cells = new Map();
  /** @type {Map<string, Function>} The callbacks that the host holds. */
  callbacks = new Map();

  /** @param {import('./session.js').Session} session */
  constructor(session) {
    const { realm, port } = session;
    const context = contextOf(session);
    /** @type {Entry[]} */
    const queue = [];
    const visit = (/** @type {any} */ object) => {
      if (
        !isObject(object) ||
        this.objects.has(object) ||
        realm.names.has(object) ||
        session.membrane.hostOf(object)?.id === WINDOW
      )
        return;
      const entry = { object, snapshot: takeSnapshot(context, object), ref: null, mark: -1 };
      this.objects.set(object, entry);
      queue.push(entry);
    };
    const read = (/** @type {import('./scopes.js').Cell} */ cell) => visit(this.cells.set(cell, cell.get()).get(cell));
    const open = (/** @type {any} */ start) => {
      for (let scope = start; scope instanceof Scope && !this.scopes.has(scope); scope = scope.parent) {
        this.scopes.add(scope);
        for (const variable of scope.file.scopes.get(scope.id) ?? []) read(/** @type {any} */ (scope.cell(variable)));
      }
    };

    this.globals = Object.getOwnPropertyNames(realm.global).filter((name) => {
      const value = Reflect.getOwnPropertyDescriptor(realm.global, name)?.value;
      return name !== 'globalThis' && !(name in realm.own && (realm.names.has(value) || !isObject(value)));
    });
    for (const name of this.globals) read(session.global(name));
    for (const loaded of session.loadedScopes) for (const scopes of loaded.values()) scopes.forEach(open);
    for (const [name, value] of port.values.links) {
      if (name.startsWith('app') && typeof value === 'function') visit(this.callbacks.set(name, value).get(name));
    }
    port.values.hosts.forEach((host) => visit(host.proxy));
    for (const { object, snapshot } of queue) {
      eachChild(context, object, snapshot, visit);
      if (snapshot.kind === 'function') open(Closure.scopeOf(object));
    }
  }
}

/**
 * Passes on what else the engine reads when it reads this object.
 * @type {(context: ValueContext, object: any, snapshot: import('../value/snapshot.js').Snapshot, touch: (object: any) => void) => void}
 */
export function touchBehind(context, object, { kind, proto }, touch) {
  if (proto && !context.realm.names.has(proto)) touch(proto);
  if (kind === 'view') touch(viewParts(object).buffer);
  else if (kind === 'proxy') context.realm.proxies.get(object)?.forEach(touch);
}
