// One program running in one realm on one tape.

import { types } from 'node:util';
import { Script } from 'node:vm';
import { Tolerance } from '../compare/tolerance.js';
import { hideHooks, originalOf } from '../host/disguise.js';
import { LOGGED, headOf, sheetKey, writeExchange } from '../host/exchange.js';
import { globalHooks } from '../host/globals.js';
import { INEXACT, patchLanguage } from '../host/language.js';
import { ABSENT, WINDOW } from '../host/membrane.js';
import { isObject } from '../value/builtins.js';
import { Keys } from '../value/encode.js';
import { nameBuiltins } from '../value/language.js';
import { LENT } from '../value/outgoing.js';
import { takeSnapshot } from '../value/snapshot.js';
import { decodePrimitive } from '../value/primitive.js';
import { CaseBuffers } from './buffers.js';
import {
  markOwnErrors,
  noteOperands,
  numberSymbols,
  openBoundFunctions,
  openWeakCollections,
  wordLikeChrome,
} from './builtins.js';
import { compiledText, noteEvaluated, watchCompiled } from './compiled.js';
import { checkDetail, detailsOf } from './details.js';
import { behindBuiltin } from './heap.js';
import { Modules } from './modules.js';
import { supplyNewer } from './newer/supply.js';
import { TapePort } from './port.js';
import { hidePrivates } from './privates.js';
import { createRealm } from './realm.js';
import { accessorCell, globalCell } from './scopes.js';
import { recordedText } from './texts.js';
import { trackHooks } from './track-hooks.js';
import { Turns } from './turns.js';
import { Monitor } from './monitor.js';
import { wrapperHooks } from './wrappers.js';

/** @typedef {import('./program.js').File} File */

/** The version of the boots and cases that are carved today. */
export const VERSION = 2;

/** In a window, only a `var` may have one of these names. */
const FIXED_GLOBALS = ['document', 'location', 'top', 'window'];

export class Session {
  monitor = new Monitor();
  /** @type {Map<string, import('./scopes.js').Cell>} */
  globals = new Map();
  /** @type {Map<number, import('./scopes.js').Scope[]>[]} For each file, the scopes that were made while it loaded, by their id. */
  loadedScopes = [];
  booting = true;
  /** @type {(object: object) => boolean} Whether a case has made it, with no constructor. */
  isRebuilt = () => false;
  /** @type {Set<string>} The globals that only the text of a script holds. No case can take one back. */
  heldByText = new Set();
  /** @type {{holder: Record<string, unknown>, key: string, cell: import('./scopes.js').Cell}[]} Properties that are variables today. */
  mirrors = [];
  /** @type {Record<string, unknown>[]} Each file's hooks. */
  hooks = [];
  /** @type {Map<string, object>} The functions and instances that effects have handed over, by their names on the tape. */
  handed = new Map();
  /** @type {Map<object, import('../value/snapshot.js').Snapshot>} The classes, prototypes and namespaces of the language, before the app ran. */
  pristine = new Map();
  /** @type {(index: number) => void} Told of each function whose text is read: an edit there shows with no call. */
  onTextRead = () => {};

  /**
   * @param {import('./program.js').Program} program
   * @param {Format.Tape} tape
   * @param {Format.Watch} code Which of its texts to run.
   * @param {{tolerance?: Tolerance, version?: number}} [options] `version` is that of the stored boot that it must fit.
   */
  constructor(program, tape, code, { tolerance = new Tolerance(), version = VERSION } = {}) {
    if (process.env.TZ !== tape.timeZone) process.env.TZ = tape.timeZone;
    this.program = program;
    this.tape = tape;
    this.code = code;
    this.tolerance = tolerance;
    /** For each function, where the hooks count calls. */
    this.callCounts = new Float64Array(code === 'calls' || code === 'shadow' ? program.functions.length : 0);
    /** For each branch, the step at which it last ran. */
    this.branches = new Float64Array(code === 'host' ? 0 : program.branchCount);
    const realm = (this.realm = createRealm());
    this.buffers = new CaseBuffers(realm);
    this.supplied = supplyNewer(realm, tape);
    if (code !== 'host') {
      numberSymbols(realm, () => this.booting || code !== 'cases');
      openWeakCollections(realm);
      hidePrivates(realm);
      noteOperands(realm, this.monitor, (value, levels) => this.noteLevels(value, levels));
    }
    if (code === 'cases') realm.loose.watch(realm);
    openBoundFunctions(realm, (value) => this.monitor.on && this.noteLevels(value, 1));
    markOwnErrors(realm);
    if (tape.version) realm.nameSymbol('host:lent', LENT);
    const power = patchLanguage(realm, this.machine());
    wordLikeChrome(realm);
    hideHooks(realm, (value) => this.textOf(value));
    nameBuiltins(realm);
    this.port = new TapePort(realm, tape, this.monitor, tolerance);
    this.port.onEffect = (at, out, args) => this.noteEffect(at, out, args);
    this.port.useGlobal = (name) => this.monitor.use(this.global(name));
    // Each script takes over those of its names that it can, as it starts. In version 1 it took them all.
    for (const name of this.port.isVersion1 ? [] : program.declaredGlobals)
      if (this.port.hostGlobals.has(name)) this.port.keptByVar.add(name);
    this.membrane = this.port.membrane;
    this.membrane.undoable = code !== 'host';
    /** @type {import('../value/encode.js').EncodingContext & {realm: typeof realm}} */
    this.context = { realm, membrane: this.membrane, keys: new Keys(program.properties, realm), version };
    this.shared = globalHooks(this.membrane, (name, isFunction) => this.takeOver(name, isFunction), power, {
      hooksName: '$$0',
      isOutside: tape.version === undefined,
      onGlobalCode: (text) => this.noteDeclared(text),
      watch: (accessors, name) => this.watchShared(accessors, name),
    });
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
      ...trackHooks(this, file),
      ...callHooks(file),
    }));
    const hasWrappers = this.code === 'calls' || this.code === 'shadow';
    for (const { index, entry } of program.files)
      if (hasWrappers && Object.keys(entry.tables.kinds).length > 0)
        Object.assign(
          this.hooks[index],
          wrapperHooks(/** @type {Record<string, Function>} */ (this.hooks[index]), this),
        );
    this.hooks.forEach((hooks, index) =>
      Object.defineProperty(hooks, 'm', { configurable: true, get: () => this.importsOf(index) }),
    );
    // Constants of the global scope are quick to reach, and are no properties of `window`.
    realm.global.$$ = this.hooks;
    realm.run(new Script(this.hooks.map((_, index) => `const $$${index} = $$[${index}]; let $$${index}_0;`).join('')));
    delete realm.global.$$;
    program.prepare(realm);
    for (const [builtin, name] of this.code !== 'host' && this.context.version > 1 ? realm.names : [])
      if (/^[^.]+(\.prototype)?$/.test(name))
        this.pristine.set(Object(builtin), takeSnapshot(this.context, behindBuiltin(Object(builtin))));
    for (const file of program.files)
      if (file.entry.goal !== 'script' && file.entry.code[this.code]) realm.run(file.code(this.code).script);
  }

  /** @type {(file: number) => boolean} Only a text with hooks for its scopes tells. */
  hasLoaded(file) {
    return this.loadedScopes[file].size > 0;
  }

  /** Runs the boot, then the rest of the tape. */
  runWholeTape() {
    this.turns.runTo(this.tape.boot);
    this.booting = false;
    this.turns.runTo(Infinity);
  }

  /** @returns {number[]} So far. */
  takenBranches() {
    const taken = [];
    for (let branch = 0; branch < this.branches.length; branch++) if (this.branches[branch] > 0) taken.push(branch);
    return taken;
  }

  /** @type {import('./port.js').TapePort['onEffect']} */
  noteEffect(at, out, args) {
    const step = this.tape.steps[at];
    if (this.code !== 'host' && out.limits !== LOGGED && this.context.version > 1)
      for (const slot of out.opaqueSlots) this.handed.set(`app ${at} ${slot}`, out.slots[slot]);
    if (this.turns.learning) {
      const details = detailsOf(this, out, args);
      if (details.length > 0) step.details = details;
      return;
    }
    for (const detail of step.details ?? []) {
      const texts = checkDetail(this, at, detail, out, args)?.map(
        (words) => `${step.do},${JSON.stringify([detail[0], words])}`,
      );
      if (texts) this.port.alignment.deviate(texts[0], texts[1], at);
    }
  }

  /** @type {(index: number) => unknown[]} */
  importsOf(index) {
    const imported = this.program.files[index].entry.requests.map((request) => this.program.files[request]);
    // A case may run a function of a chunk that this realm has not loaded.
    if (!this.modules.list[index].namespace) for (const file of imported) this.modules.evaluate(file);
    const value = imported.map((file) => this.modules.namespace(file));
    Object.defineProperty(this.hooks[index], 'm', { value });
    return value;
  }

  /** @returns {import('../host/language.js').Machine} */
  machine() {
    /** @type {Map<number, Map<number, number>>[]} */
    const rounding = [];
    for (const [name, ...numbers] of this.tape.rounding) {
      const [x, y, result] = numbers.map((number) => Number(decodePrimitive(number, this.realm.symbolFor)));
      const table = (rounding[INEXACT.indexOf(name)] ??= new Map());
      table.set(x, (table.get(x) ?? new Map()).set(y, result));
    }
    return {
      series: (name) => Number(this.port.nextOf(name)),
      localized: (name, operands, live) => {
        const { out } = writeExchange(this.port.crossing, {
          operation: 'local',
          host: this.membrane.window,
          key: name,
          args: operands,
        });
        const answer = this.port.lookUp(out.text);
        if (answer !== undefined || name !== 'localeCompare') return this.port.answer(out.text, answer);
        this.tolerance.lenient('locale-order');
        const [text, other, locale, options] = operands;
        if (locale !== undefined) return live();
        return new Intl.Collator(this.tape.locale, /** @type {Intl.CollatorOptions} */ (options)).compare(
          `${text}`,
          `${other}`,
        );
      },
      rounded: (index, x, y, result) => rounding[index]?.get(x)?.get(y) ?? result,
      compiled: (made, parts) => (this.code === 'host' ? made : watchCompiled(this, made, parts)),
      scope: () => this.scope(),
      isVersion1: this.tape.version === undefined,
      isHost: (value) => !!this.membrane.hostOf(value),
    };
  }

  /** @returns {import('../host/language.js').GlobalScope} */
  scope() {
    return this.shared.globalScope();
  }

  /** @type {(text: string) => void} Global code declares its names with no hook, and a case must take them back. */
  noteDeclared(text) {
    if (!this.monitor.on) return;
    for (const [, name] of text.matchAll(/(?:\bfunction\b[\s*]*|\bvar\s+|,\s*)([a-z_$][\w$]*)/gi))
      this.monitor.use(this.global(name));
    noteEvaluated(this, text);
  }

  /** @type {(accessors: object, name: string) => object} Makes it a variable that cases store and compare. */
  watchShared(accessors, name) {
    this.globals.set(name, accessorCell(accessors, name, `window.${name}`));
    this.heldByText.add(name);
    // The text's own functions have no hooks, and may use any of them.
    const use = () => this.monitor.on && this.heldByText.forEach((other) => this.monitor.use(this.global(other)));
    return {
      get [name]() {
        use();
        return Reflect.get(accessors, name);
      },
      set [name](/** @type {unknown} */ value) {
        use();
        Reflect.set(accessors, name, value);
      },
    };
  }

  /** @type {(value: object) => string | undefined} */
  textOf(value) {
    const host = this.membrane.hosts.get(value);
    const source = host && this.tape.facts[headOf('source', host.id, '')]?.[1];
    if (host) return typeof source === 'string' ? source : `function ${host.name}() { [native code] }`;
    if (typeof value !== 'function') return undefined;
    if (this.realm.compiled.has(value)) return compiledText(value);
    if (this.supplied.has(originalOf(value) ?? value)) return `function ${value.name}() { [native code] }`;
    this.program.functionsIn(value).forEach(this.onTextRead);
    const fn = this.code === 'host' ? undefined : this.program.functionOf(value);
    return fn && recordedText(this, fn);
  }

  /** @type {(accessors: object) => void} A page runs no script whose `let`, `const` or `class` takes a fixed name of `window`. */
  declareLexicals(accessors) {
    for (const name of FIXED_GLOBALS) if (Object.hasOwn(accessors, name)) this.refuseIfFixed(name);
    this.shared.l(accessors);
  }

  /** @param {string} name */
  refuseIfFixed(name) {
    if (FIXED_GLOBALS.includes(name) && this.port.hostGlobals.has('document'))
      throw new this.realm.own.SyntaxError(`Identifier '${name}' has already been declared`);
  }

  /** @type {(name: string, isFunction: boolean) => unknown} */
  takeOver(name, isFunction) {
    if (isFunction) this.refuseIfFixed(name);
    this.port.keptByVar.delete(name);
    if (isFunction || !this.port.hostGlobals.has(name) || this.realm.global[name] !== undefined) return ABSENT;
    const answer = this.port.about('get', this.membrane.window, name);
    return answer === undefined ? ABSENT : this.port.values.decode(answer);
  }

  /** @type {(name: string) => import('./scopes.js').Cell} */
  global(name) {
    const known = this.globals.get(name);
    if (known) return known;
    const id = this.program.globalIds.get(name) ?? `window.${name}`;
    const cell = globalCell(this.realm.global, name, id, this.port.keptByVar);
    this.globals.set(name, cell);
    return cell;
  }

  /** @type {(variable: import('./program.js').Variable) => import('./scopes.js').Cell | undefined} One that exists only once. */
  onlyCell(variable) {
    if (variable.scope === -1) return this.global(variable.name);
    const scopes = variable.atModuleScope ? this.loadedScopes[variable.file.index].get(variable.scope) : undefined;
    return scopes?.length === 1 ? scopes[0].cell(variable) : undefined;
  }

  /** @type {(value: unknown, levels: number) => void} */
  noteLevels(value, levels) {
    if (levels === 1) return void (isObject(value) && this.monitor.touch(value));
    const seen = new Set();
    for (let layer = [value]; layer.length > 0 && levels-- > 0; ) {
      /** @type {unknown[]} */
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

  /** @type {(key: string) => unknown} */
  importedSheet(key) {
    return this.port.answer(headOf('get', WINDOW, key), this.port.about('get', this.membrane.window, key));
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
      sheet: (/** @type {string} */ address) => this.importedSheet(sheetKey(address)),
      i: (/** @type {unknown} */ specifier) => this.turns.importModule(file, `${specifier}`),
    };
  }
}
