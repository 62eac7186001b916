// The hooks that note objects, variables, branches and closures. `crates/tracepin-instrument/src/passes/mod.rs` has
// the table of all hooks.

import { isObject } from '../value/builtins.js';
import { chainHooks } from './chains.js';
import { noteEvaluated, wordsOf } from './compiled.js';
import { branded, publicPart } from './privates.js';
import { Closure, Scope } from './scopes.js';

/** @type {(session: import('./session.js').Session, file: import('./program.js').File) => object} */
export function trackHooks(session, file) {
  const { monitor, branches } = session;
  const { firstBranch, variables } = file;
  /** @type {Map<number, Scope[]>} */
  const loaded = (session.loadedScopes[file.index] = new Map());
  /** @type {Map<string, symbol>} */
  const hidden = new Map();
  const note = (/** @type {unknown} */ value) => {
    if (monitor.on && isObject(value)) monitor.touch(value);
    return value;
  };
  /** @type {(scope: Scope, number: number) => void} */
  const use = (scope, number) => {
    if (!monitor.on) return;
    const variable = variables[number];
    const cell = variable.scope === -1 ? session.global(variable.name) : scope.cell(variable);
    if (cell) monitor.use(cell);
  };
  return {
    r: note,
    ...chainHooks(session.realm, note),
    n: (/** @type {unknown} */ value, /** @type {number} */ levels) => {
      if (monitor.on) session.noteLevels(value, levels);
      return value;
    },
    v: use,
    /** @type {(numbers: number[], scope: Scope, peek: import('../host/evaluated.js').Peek | undefined, text: unknown) => unknown} */
    evaluates(numbers, scope, peek, text) {
      if (!monitor.on || typeof text !== 'string' || session.context.version < 2) return text;
      const names = wordsOf(text);
      for (const number of numbers) if (names.has(variables[number].name)) use(scope, number);
      noteEvaluated(session, text, peek);
      return text;
    },
    u(/** @type {number} */ branch) {
      if ((branches[firstBranch + branch] = ++monitor.steps) > monitor.limit) monitor.exhausted();
    },
    b(/** @type {number} */ branch, /** @type {unknown} */ value) {
      branches[firstBranch + branch + (value ? 0 : 1)] = ++monitor.steps;
      return value;
    },
    scope: (/** @type {number} */ id, /** @type {Scope} */ parent, /** @type {Scope['access']} */ access) => {
      const scope = new Scope(file, id, parent, access, ++monitor.serial);
      if ((session.booting || id === 0) && file.scopes.get(id)?.[0].atModuleScope !== false)
        loaded.set(id, [...(loaded.get(id) ?? []).slice(0, 8), scope]);
      return scope;
    },
    f(/** @type {Function} */ fn, /** @type {Scope} */ scope) {
      Closure.stamp(fn, scope);
      return fn;
    },
    o(/** @type {object} */ literal, /** @type {Scope} */ scope) {
      Closure.stampMembers(literal, scope);
      return literal;
    },
    k(/** @type {Function} */ Class, /** @type {Scope} */ scope) {
      Closure.stamp(Class, scope);
      Closure.stampMembers(Class, scope);
      Closure.stampMembers(Class.prototype, scope);
    },
    h: (/** @type {string} */ label, /** @type {number} */ owner) => {
      const name = session.program.privates[file.entry.firstFunction + owner]?.[label] ?? label;
      if (!hidden.has(name)) session.realm.privates.add(hidden.set(name, session.realm.symbolFor(name)).get(name));
      return hidden.get(name);
    },
    branded: (/** @type {unknown} */ value, /** @type {symbol} */ key) => branded(session, value, key),
    spread: (/** @type {unknown} */ value) => publicPart(session.realm, note(value)),
  };
}
