// One program running in one realm on one tape.

import { types } from 'node:util';
import { Script } from 'node:vm';
import { hideHooks } from '../host/disguise.js';
import { writeExchange } from '../host/exchange.js';
import { globalHooks } from '../host/globals.js';
import { INEXACT, patchLanguage } from '../host/language.js';
import { ABSENT } from '../host/membrane.js';
import { isObject } from '../value/builtins.js';
import { nameBuiltins } from '../value/language.js';
import { decodePrimitive } from '../value/primitive.js';
import { noteOperands, numberSymbols, openWeakCollections, wordLikeChrome } from './builtins.js';
import { chainHooks } from './chains.js';
import { Modules } from './modules.js';
import { TapePort } from './port.js';
import { hidePrivates, publicPart } from './privates.js';
import { createRealm } from './realm.js';
import { Closure, Scope, globalCell } from './scopes.js';
import { recordedText } from './texts.js';
import { Turns } from './turns.js';
import { Monitor } from './monitor.js';
import { wrapperHooks } from './wrappers.js';

/** @typedef {import('./program.js').File} File */

export class Session {
  monitor = new Monitor();
  /** @type {Map<string, import('./scopes.js').Cell>} */
  globals = new Map();
  /** @type {Map<number, Scope[]>[]} For each file, the scopes that were made while it loaded, by their id. */
  loadedScopes = [];
  booting = true;
  /** @type {{holder: any, key: string, cell: import('./scopes.js').Cell}[]} Properties that are variables today. */
  mirrors = [];
  /** @type {any[]} Each file's hooks. */
  hooks = [];
  /** @type {(index: number) => void} Told of each function whose text is read: an edit there shows with no call. */
  onTextRead = () => {};

  /**
   * @param {import('./program.js').Program} program
   * @param {import('./tape.js').Tape} tape
   * @param {'host' | 'cases' | 'calls' | 'shadow'} code Which of its texts to run.
   */
  constructor(program, tape, code) {
    if (process.env.TZ !== tape.timeZone) process.env.TZ = tape.timeZone;
    this.program = program;
    this.tape = tape;
    this.code = code;
    /** For each branch, the step at which it last ran. */
    this.branches = new Float64Array(code === 'host' ? 0 : program.branchCount);
    const realm = (this.realm = createRealm());
    if (code !== 'host') {
      numberSymbols(realm, () => this.booting || code !== 'cases');
      openWeakCollections(realm);
      hidePrivates(realm);
      noteOperands(realm, this.monitor, (value, levels) => this.noteLevels(value, levels));
    }
    const power = patchLanguage(realm, this.machine());
    wordLikeChrome(realm);
    hideHooks(realm, (value) => this.textOf(value));
    nameBuiltins(realm);
    this.port = new TapePort(realm, tape, this.monitor, realm.symbolFor);
    this.port.useGlobal = (name) => this.monitor.use(this.global(name));
    this.membrane = this.port.membrane;
    this.membrane.undoable = code !== 'host';
    this.shared = globalHooks(this.membrane, (name, isFunction) => this.takeOver(name, isFunction), power);
    this.modules = new Modules(program, realm);
    this.turns = new Turns(this);
  }

  /**
   * Gives each file its hooks, and defines the modules without running them.
   * @param {(file: File) => object} callHooks
   */
  install(callHooks) {
    const { program, realm } = this;
    this.hooks = program.files.map((file) => ({
      ...this.shared,
      l: (/** @type {object} */ accessors) => this.declareLexicals(accessors),
      ...this.linkHooks(file),
      ...this.trackHooks(file),
      ...callHooks(file),
    }));
    const hasWrappers = this.code === 'calls' || this.code === 'shadow';
    for (const { index, entry } of program.files)
      if (hasWrappers && Object.keys(entry.tables?.kinds ?? {}).length > 0)
        Object.assign(this.hooks[index], wrapperHooks(this.hooks[index], this));
    this.hooks.forEach((hooks, index) =>
      Object.defineProperty(hooks, 'm', { configurable: true, get: () => this.importsOf(index) }),
    );
    // Constants of the global scope are quick to reach, and are no properties of `window`.
    realm.global.$$ = this.hooks;
    realm.run(new Script(this.hooks.map((_, index) => `const $$${index} = $$[${index}];`).join('')));
    delete realm.global.$$;
    program.prepare(realm);
    for (const file of program.files)
      if (file.entry.goal !== 'script' && file.entry.code?.[this.code]) realm.run(file.code(this.code).script);
  }

  /** @type {(index: number) => any[]} */
  importsOf(index) {
    const imported = this.program.files[index].entry.requests.map(
      (/** @type {number} */ request) => this.program.files[request],
    );
    // A case may run a function of a chunk that this realm has not loaded.
    if (!this.modules.list[index].namespace) for (const file of imported) this.modules.evaluate(file);
    const value = imported.map((/** @type {File} */ file) => this.modules.namespace(file));
    Object.defineProperty(this.hooks[index], 'm', { value });
    return value;
  }

  /** @returns {import('../host/language.js').Machine} */
  machine() {
    /** @type {Map<number, Map<number, number>>[]} */
    const rounding = [];
    for (const [name, ...numbers] of this.tape.rounding) {
      const [x, y, result] = numbers.map((number) => decodePrimitive(number, this.realm.symbolFor));
      const table = (rounding[INEXACT.indexOf(name)] ??= new Map());
      table.set(x, (table.get(x) ?? new Map()).set(y, result));
    }
    return {
      series: (name) => this.port.series(name),
      localized: (name, operands, live) => {
        const { text } = writeExchange(this.port.crossing, 'local', this.membrane.window, name, operands).out;
        const answer = this.port.lookUp(text);
        if (answer !== undefined || name !== 'localeCompare') return this.port.answer(text, answer);
        return operands[2] === undefined
          ? new Intl.Collator(this.tape.locale, operands[3]).compare(operands[0], operands[1])
          : live();
      },
      rounded: (index, x, y, result) => rounding[index]?.get(x)?.get(y) ?? result,
      compiled: (made, parts) => this.watchCompiled(made, parts),
      scope: () => this.scope(),
    };
  }

  scope() {
    return { everything: this.shared.everything, window: this.membrane.window.proxy };
  }

  /** @type {(made: Function, parts: string[]) => Function} Code made from text has no hooks, so all that it is given counts as read. */
  watchCompiled(made, parts) {
    if (this.code === 'host') return made;
    const watched = new Proxy(made, {
      apply: (target, self, args) => {
        if (this.monitor.on) this.noteLevels([self, ...args], 5);
        return Reflect.apply(target, self, args);
      },
    });
    this.realm.compiled.set(watched, parts.map(String));
    return watched;
  }

  /** @type {(value: any) => string | undefined} */
  textOf(value) {
    const host = this.membrane.hosts.get(value);
    if (host) return `function ${host.name}() { [native code] }`;
    const parts = this.realm.compiled.get(value);
    if (parts) return `function anonymous(${parts.slice(0, -1)}\n) {\n${parts.at(-1)}\n}`;
    if (typeof value !== 'function') return undefined;
    this.program.functionsIn(value).forEach(this.onTextRead);
    const fn = this.code === 'host' ? undefined : this.program.functionOf(value);
    return fn && recordedText(this.tape, fn, this.turns.learning);
  }

  /** @type {(accessors: object) => void} A page runs no script whose `let`, `const` or `class` takes a fixed name of `window`. */
  declareLexicals(accessors) {
    const taken = ['document', 'location', 'top', 'window'].find((name) => Object.hasOwn(accessors, name));
    if (taken && this.port.hostGlobals.has('document'))
      throw new this.realm.own.SyntaxError(`Identifier '${taken}' has already been declared`);
    this.shared.l(accessors);
  }

  /** @type {(name: string, isFunction: boolean) => any} */
  takeOver(name, isFunction) {
    if (isFunction || !this.port.hostGlobals.has(name) || this.realm.global[name] !== undefined) return ABSENT;
    const answer = this.port.about('get', this.membrane.window, name);
    return answer === undefined ? ABSENT : this.port.values.decode(answer);
  }

  /** @type {(name: string) => import('./scopes.js').Cell} */
  global(name) {
    let cell = this.globals.get(name);
    if (!cell)
      this.globals.set(
        name,
        (cell = globalCell(this.realm.global, name, this.program.globalIds.get(name) ?? `window.${name}`)),
      );
    return cell;
  }

  /** @type {(variable: import('./program.js').Variable) => import('./scopes.js').Cell | undefined} One that exists only once. */
  onlyCell(variable) {
    if (variable.scope === -1) return this.global(variable.name);
    const scopes = variable.atModuleScope ? this.loadedScopes[variable.file.index].get(variable.scope) : undefined;
    return scopes?.length === 1 ? scopes[0].cell(variable) : undefined;
  }

  /** @type {(value: any, levels: number) => void} */
  noteLevels(value, levels) {
    if (levels === 1) return void (isObject(value) && !this.realm.names.has(value) && this.monitor.touch(value));
    const seen = new Set();
    for (let layer = [value]; layer.length > 0 && levels-- > 0; ) {
      /** @type {any[]} */
      const next = [];
      for (const item of layer) {
        if (!isObject(item) || seen.has(item) || this.realm.names.has(item)) continue;
        seen.add(item);
        this.monitor.touch(item);
        if (levels === 0 || typeof item === 'function' || ArrayBuffer.isView(item) || this.membrane.hostOf(item))
          continue;
        const inner = this.realm.proxies.get(item)?.[0] ?? item;
        for (const key of Reflect.ownKeys(inner)) next.push(Reflect.getOwnPropertyDescriptor(inner, key)?.value);
        if (types.isMap(inner)) Map.prototype.forEach.call(inner, (entry, key) => next.push(key, entry));
        else if (types.isSet(inner)) Set.prototype.forEach.call(inner, (entry) => next.push(entry));
      }
      layer = next;
    }
  }

  /** @type {(file: File) => object} */
  linkHooks(file) {
    const define = (/** @type {Function} */ body) => (this.modules.list[file.index].body = body);
    const url = this.tape.origin + encodeURI(file.entry.key ?? `/${file.entry.name}`);
    const meta = { url, resolve: (/** @type {string} */ specifier) => new URL(specifier, url).href };
    return {
      module: define,
      commonjs: define,
      exports: (/** @type {object} */ getters) => this.modules.declareExports(file, getters),
      // What `require` in an ES module becomes. A browser's `import.meta` does not list it.
      meta: Object.defineProperty(meta, 'require', { value: this.modules.requireFor(file) }),
      i: (/** @type {any} */ specifier) => this.turns.importModule(file, `${specifier}`),
    };
  }

  /** @type {(file: File) => object} */
  trackHooks(file) {
    const { monitor, branches } = this;
    const { firstBranch, variables } = file;
    /** @type {Map<number, Scope[]>} */
    const loaded = (this.loadedScopes[file.index] = new Map());
    /** @type {Map<string, symbol>} */
    const hidden = new Map();
    const note = (/** @type {any} */ value) => {
      if (monitor.on && isObject(value)) monitor.touch(value);
      return value;
    };
    return {
      r: note,
      ...chainHooks(this.realm, note),
      n: (/** @type {any} */ value, /** @type {number} */ levels) => {
        if (monitor.on) this.noteLevels(value, levels);
        return value;
      },
      v: (/** @type {Scope} */ scope, /** @type {number} */ number) => {
        if (!monitor.on) return;
        const variable = variables[number];
        const cell = variable.scope === -1 ? this.global(variable.name) : scope.cell(variable);
        if (cell) monitor.use(cell);
      },
      u(/** @type {number} */ branch) {
        if ((branches[firstBranch + branch] = ++monitor.steps) > monitor.limit) monitor.exhausted();
      },
      b(/** @type {number} */ branch, /** @type {any} */ value) {
        branches[firstBranch + branch + (value ? 0 : 1)] = ++monitor.steps;
        return value;
      },
      scope: (/** @type {number} */ id, /** @type {Scope} */ parent, /** @type {any} */ access) => {
        const scope = new Scope(file, id, parent, access, ++monitor.serial);
        if ((this.booting || id === 0) && file.scopes.get(id)?.[0].atModuleScope !== false)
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
        const name = this.program.privates[file.entry.firstFunction + owner]?.[label] ?? label;
        if (!hidden.has(name)) this.realm.privates.add(hidden.set(name, this.realm.symbolFor(name)).get(name));
        return hidden.get(name);
      },
      spread: (/** @type {any} */ value) => publicPart(this.realm, note(value)),
    };
  }
}
