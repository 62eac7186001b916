// Links and runs the modules of one realm. The instrumenter has made each a function.

import { inherits } from '../value/builtins.js';

/** @typedef {import('./program.js').File} File */

/**
 * @typedef {object} Module
 * @property {Function} [body]
 * @property {Record<string, unknown>} [namespace]
 * @property {object} [required] What `require` gives for an ES module.
 * @property {Generator} [run]
 * @property {{exports: any}} [commonjs]
 * @property {boolean} [started]
 * @property {Promise<unknown>} [waiting] A promise, while it or an import of it is at a top-level `await`.
 */

export class Modules {
  /**
   * @param {import('./program.js').Program} program
   * @param {import('../value/language.js').Realm} realm
   */
  constructor(program, realm) {
    this.files = program.files;
    this.realm = realm;
    /** @type {Module[]} */
    this.list = program.files.map(() => ({}));
    /** How many have been started, so that a caller can tell that a run loaded one. */
    this.started = 0;
  }

  /** @type {(file: File) => Record<string, unknown>} Declares a module's bindings, and those of all that it imports. */
  namespace(file) {
    const module = this.list[file.index];
    if (file.entry.linkError) throw new this.realm.own.SyntaxError(file.entry.linkError);
    if (module.namespace) return module.namespace;
    if (file.entry.goal !== 'module') return (module.namespace = this.foreignNamespace(file));
    const namespace = (module.namespace = Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } }));
    module.run = Reflect.apply(/** @type {Function} */ (module.body), undefined, []);
    module.run?.next();
    for (const index of file.entry.requests) this.namespace(this.files[index]);
    this.passOnStars(file);
    return namespace;
  }

  /** @type {(file: File) => void} What CommonJS exports is known only once it has run, so this is done again then. */
  passOnStars(file) {
    const { namespace = {} } = this.list[file.index];
    for (const request of file.stars) {
      const source = this.list[file.entry.requests[request]].namespace ?? {};
      for (const name of Object.keys(source)) {
        if (name !== 'default' && !(name in namespace))
          Object.defineProperty(namespace, name, { enumerable: true, get: () => source[name] });
      }
    }
  }

  /** @type {(file: File, getters: object) => void} */
  declareExports(file, getters) {
    for (const name of Object.keys(getters).sort()) {
      Object.defineProperty(this.list[file.index].namespace, name, {
        enumerable: true,
        get: Object.getOwnPropertyDescriptor(getters, name)?.get,
      });
    }
  }

  /** @type {(file: File) => Record<string, unknown>} How an ES module sees CommonJS or JSON. */
  foreignNamespace(file) {
    /** @type {(target: unknown, name: PropertyKey) => unknown} */
    const get = (target, name) => {
      const exports = this.require(file);
      return name === 'default' && !exports?.__esModule ? exports : exports?.[name];
    };
    const ownKeys = () => {
      const { commonjs } = this.list[file.index];
      return commonjs ? [...new Set([...Object.keys(Object(commonjs.exports)), 'default'])] : [];
    };
    /** @type {(target: object, name: string | symbol) => boolean} */
    const has = (_target, name) => typeof name === 'string' && ownKeys().includes(name);
    /** @type {(target: object, name: string | symbol) => PropertyDescriptor | undefined} */
    const getOwnPropertyDescriptor = (target, name) =>
      has(target, name) ? { enumerable: true, configurable: true, get: () => get(target, name) } : undefined;
    return new Proxy(Object.create(null), { get, has, ownKeys, getOwnPropertyDescriptor });
  }

  /** @type {(file: File) => Promise<unknown> | undefined} Runs a module after its imports. Returns a promise if that takes a wait. */
  evaluate(file) {
    const module = this.list[file.index];
    if (file.entry.goal !== 'module') return void this.require(file);
    if (module.started) return module.waiting;
    module.started = true;
    this.started++;
    this.namespace(file);
    const waits = file.entry.requests.map((index) => this.evaluate(this.files[index])).filter(Boolean);
    this.passOnStars(file);
    const first = waits.length > 0 ? { done: false, value: this.realm.own.Promise.all(waits) } : module.run?.next();
    if (first && !first.done) module.waiting = this.finishLater(module, first.value);
    return module.waiting;
  }

  /** @type {(module: Module, awaited: unknown) => Promise<unknown>} */
  finishLater(module, awaited) {
    const { own, natives } = this.realm;
    return new own.Promise((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
      /** @type {(value: unknown) => void} */
      const wait = (value) =>
        natives.whenSettled(
          inherits(own.Promise.prototype, Object(value)) ? value : own.Promise.resolve(value),
          (ok, outcome) => {
            try {
              const step = /** @type {Generator} */ (module.run)[ok ? 'next' : 'throw'](outcome);
              if (!step.done) return wait(step.value);
              module.waiting = undefined;
              return resolve();
            } catch (error) {
              return reject(error);
            }
          },
        );
      wait(awaited);
    });
  }

  /** @type {(file: File) => any} Its exports. */
  require(file) {
    const module = this.list[file.index];
    const { own } = this.realm;
    if (file.entry.goal === 'module') {
      this.evaluate(file);
      // Compiled CommonJS tells an ES module's exports by this mark.
      return (module.required ??= Object.create(null, {
        ...Object.getOwnPropertyDescriptors(module.namespace),
        __esModule: { value: true },
      }));
    }
    if (module.commonjs) return module.commonjs.exports;
    this.started++;
    const commonjs = (module.commonjs = Object.assign(new own.Object(), { exports: new own.Object() }));
    if (file.entry.goal === 'json') commonjs.exports = own.JSON.parse(file.source());
    module.body?.call(commonjs.exports, commonjs.exports, this.requireFor(file), commonjs);
    return commonjs.exports;
  }

  /** @type {(file: File) => (specifier: string) => unknown} */
  requireFor(file) {
    return (specifier) => this.require(this.resolve(file, specifier));
  }

  /** @type {(from: File, specifier: string) => File} */
  resolve(from, specifier) {
    const key = decodeURIComponent(new URL(specifier, `file://${from.entry.key ?? '/'}`).pathname);
    const file = this.files[from.entry.lazy[specifier]] ?? this.files.find(({ entry }) => entry.key === key);
    if (!file) throw new this.realm.own.Error(`Cannot find module '${specifier}'`);
    return file;
  }
}
