// Keeps the text that `eval` runs inside the membrane. It has no hooks, so it finds its globals through `with`:
//
//   eval('a + top.b')   runs   with (T.outside("a", "a + top.b")) eval($$source)
//
// The inner `eval` is direct, so what it declares lands where it would have.

import { NativeProxy, SafeMap, apply, indexOfText, stringify } from '../value/builtins.js';
import { disguise } from './disguise.js';

/**
 * @typedef {object} EvalSetting
 * @property {string} hooksName A global name by which text reaches the hooks.
 * @property {(text: string) => void} [onGlobalCode] Told before text runs that may declare globals.
 * @property {(accessors: object, name: string) => object} [watch] Stands between other code and a name that such text shares.
 * @property {boolean} [isOutside] Such text ran outside the membrane when the tape was recorded.
 */

/**
 * @param {import('./membrane.js').Membrane} membrane
 * @param {EvalSetting} setting
 * @param {(isLocal: (name: string) => boolean, text: string) => object} globalsBut The scope of all other globals, and of `$$source`.
 */
export function evalHooks(membrane, { hooksName, onGlobalCode, isOutside }, globalsBut) {
  const { global, own } = membrane.realm;

  /** @type {(text: unknown, locals: string | null) => unknown} `locals` is null for global code. */
  const code = (text, locals) =>
    typeof text !== 'string' || isOutside
      ? text
      : `with(${hooksName}.outside(${stringify(locals)},${stringify(text)}))eval($$source)`;

  /** @type {(text: unknown) => unknown} */
  const runGlobal = (text) => {
    if (typeof text === 'string') onGlobalCode?.(text);
    const result = apply(own.eval, undefined, [code(text, null)]);
    // `(0, eval)('this')` is a usual way to find the global object.
    return result === global && !isOutside ? membrane.window.proxy : result;
  };
  const handler = { __proto__: null, apply: (/** @type {unknown[]} */ ...call) => runGlobal(Object(call[2])[0]) };
  const indirect = disguise(new NativeProxy(own.eval, /** @type {ProxyHandler<Function>} */ (handler)), own.eval);
  membrane.indirectEval = indirect;
  membrane.realm.names.set(indirect, 'eval');
  membrane.realm.builtins.set('eval', indirect);

  return {
    code,
    runGlobal,
    /** @type {(value: unknown) => unknown} */
    indirect: (value) => (value === own.eval ? indirect : value),
    /** @type {(locals: string | null, text: string) => object} */
    outside(locals, text) {
      /** @type {Map<string, boolean>} */
      const known = new SafeMap();
      return globalsBut((name) => {
        if (locals === null) return false;
        if (!known.has(name))
          known.set(name, indexOfText(` ${locals} `, ` ${name} `) >= 0 || declares(own, text, name));
        return !!known.get(name);
      }, text);
    },
  };
}

/** @type {(own: typeof globalThis, text: string, name: string) => boolean} At its top level. The engine knows: it refuses a second declaration. */
function declares(own, text, name) {
  return !compiles(own, `${text}\n;let ${name}`);
}

/** @type {(own: typeof globalThis, body: string) => boolean} False too where the page forbids making code from text. */
export function compiles(own, body) {
  try {
    own.Function(body);
    return true;
  } catch {
    return false;
  }
}
