// Keeps the text that `eval` runs inside the membrane. It has no hooks, so it finds its globals through `with`:
//
//   eval('a + top.b')   runs   with (T.outside("a", "a + top.b")) eval($$source)
//
// The inner `eval` is direct, so what it declares lands where it would have. Strict code may have no `with`, and its
// `eval` declares nothing outside itself. So its text runs elsewhere, and reaches the caller's variables through a `Peek`.

import { NativeProxy, SafeMap, SafeSet, apply, getProperty, indexOfText, isSame } from '../value/builtins.js';
import { deleteProperty, getOwnPropertyDescriptor, hasOwn, search, stringify } from '../value/builtins.js';
import { asHook, disguise } from './disguise.js';
import { compiles, declaredIn, declares, isStrict, replaceThis } from './syntax.js';

/** @typedef {(code: string, value?: unknown) => any} Peek Evaluates code in the scope of a direct `eval`, with `$$value` set. */

/**
 * @typedef {object} EvalSetting
 * @property {string} hooksName A global name by which text reaches the hooks.
 * @property {(text: string) => void} [onGlobalCode] Told before text runs that may declare globals.
 * @property {() => void} [onOutside] Told when text has to run outside the membrane.
 * @property {(accessors: object, name: string) => object} [watch] Stands between other code and a name that such text shares.
 * @property {boolean} [isOutside] Such text ran outside the membrane when the tape was recorded.
 */

const PEEK = '($$code,$$value)=>eval($$code)';
const DECLARES = /\b(?:var|function)\b/;
const NEW_TARGET = /\bnew\s*\.\s*target\b/;
const OF_CLASS = /\bsuper\b|[.\s]#[a-z_$]/i;

/** @type {(names: string, name: string) => boolean} */
const isListed = (names, name) => indexOfText(` ${names} `, ` ${name} `) >= 0;

/**
 * @param {import('./membrane.js').Membrane} membrane
 * @param {EvalSetting} setting
 * @param {(isLocal: (name: string) => boolean, own: object) => object} globalsBut The scope of all other globals, and of what `own` has.
 */
export function evalHooks(membrane, { hooksName, onGlobalCode, onOutside, isOutside }, globalsBut) {
  const { global, own } = membrane.realm;
  // A tagged template may follow `new`, and does not go on with the line before it.
  const hookedThis = `${asHook(`${hooksName}.self\`\${`)}this${asHook('}`')}`;

  /** @type {(text: string) => string} Its `this` is never the real global object. */
  const withOwnThis = (text) => replaceThis(own, text, hookedThis);

  /** @type {(text: unknown, locals: string | null) => unknown} `locals` is null for global code. */
  const code = (text, locals) =>
    typeof text !== 'string' || isOutside
      ? text
      : `with(${hooksName}.outside(${stringify(locals)},${stringify(text)}))eval($$source)`;

  /** @type {object} Offline, those of the module whose `eval` is about to run. */
  let imports = {};
  const hostGlobals = () => membrane.port.hostGlobals;
  /** @type {Map<string, PropertyDescriptor | undefined>} The host's globals that a text declares, as they were before. */
  let hoisting = new SafeMap();

  /** @type {(text: unknown) => unknown} */
  const runGlobal = (text) => {
    if (typeof text !== 'string') return text;
    onGlobalCode?.(text);
    const mayClash = !isOutside && !isStrict(text) && search(DECLARES, text) && compiles(own, text);
    const names = mayClash ? declaredIn(own, text, 'let', (name) => hostGlobals().has(name)) : [];
    hoisting = new SafeMap();
    for (let i = 0; i < names.length; i++) hoisting.set(names[i], getOwnPropertyDescriptor(global, names[i]));
    return apply(own.eval, undefined, [code(names.length > 0 ? `${hooksName}.hoisted();${text}` : text, null)]);
  };
  const handler = { __proto__: null, apply: (/** @type {unknown[]} */ ...call) => runGlobal(Object(call[2])[0]) };
  const indirect = disguise(new NativeProxy(own.eval, /** @type {ProxyHandler<Function>} */ (handler)), own.eval);
  membrane.indirectEval = indirect;
  membrane.realm.names.set(indirect, 'eval');
  membrane.realm.builtins.set('eval', indirect);

  return {
    code,
    runGlobal,
    withOwnThis,
    /** A function takes the place of the host's global. A `var` leaves it there, and offline must not hide it. */
    hoisted() {
      hoisting.forEach((before, name) => {
        const value = getOwnPropertyDescriptor(global, name)?.value;
        if (typeof value === 'function' && value !== before?.value) membrane.port.kept(membrane.window, name);
        else if (!before) deleteProperty(global, name);
      });
    },
    /** @type {(value: unknown) => unknown} */
    indirect: (value) => (value === own.eval ? indirect : value),
    /** @type {(locals: string | null, text: string) => object} */
    outside(locals, text) {
      /** @type {Map<string, boolean>} */
      const known = new SafeMap();
      /** @type {(name: string) => boolean} */
      const isLocal = (name) => {
        if (locals === null) return false;
        if (!known.has(name)) known.set(name, isListed(locals, name) || declares(own, text, name));
        return !!known.get(name);
      };
      return globalsBut(isLocal, { __proto__: null, $$source: withOwnThis(text) });
    },
    /** @type {(text: unknown, locals: string) => unknown} */
    strictCode(text, locals) {
      if (typeof text !== 'string' || isOutside) return text;
      const canMove = compiles(own, `"use strict";${text}`) && !search(NEW_TARGET, text);
      if (canMove) return `${hooksName}.runStrict(${stringify(text)},${stringify(locals)},${PEEK})`;
      if (search(NEW_TARGET, text) || search(OF_CLASS, text)) onOutside?.();
      return text;
    },
    /** @type {(getters: object, text: unknown) => unknown} */
    withImports(getters, text) {
      imports = getters;
      return text;
    },
    /** @type {(text: string, locals: string, peek: Peek) => unknown} */
    runStrict(text, locals, peek) {
      const imported = imports;
      /** @type {Peek} */
      const peekOrImport = (code, value) =>
        hasOwn(imported, code) && !tryPeek(peek, code) ? getProperty(imported, code) : peek(code, value);
      const scope = globalsBut(() => false, variablesOf(locals, peekOrImport, withOwnThis(text)));
      const run = own.Function('$$scope', 'with($$scope)return function(){"use strict";return eval($$source)}')(scope);
      return apply(run, tryPeek(peek, 'this')?.value, tryPeek(peek, 'arguments')?.value ?? []);
    },
    /** @type {(locals: string, peek: Peek) => object} Stands around a `with` statement that has a direct `eval` in it. */
    aroundWith(locals, peek) {
      if (isOutside) return { __proto__: null };
      const declared = new SafeSet();
      /** @type {(name: string) => boolean} What a text declares starts as undefined. */
      const isLocal = (name) => {
        if (isListed(locals, name) || declared.has(name)) return true;
        const found = tryPeek(peek, name);
        if (found && (found.value === undefined || !isSame(found.value, getProperty(global, name)))) declared.add(name);
        return declared.has(name);
      };
      return globalsBut(isLocal, { __proto__: null });
    },
  };
}

/** @type {(peek: Peek, name: string) => {value: any} | undefined} */
export function tryPeek(peek, name) {
  try {
    return { value: peek(name) };
  } catch {
    return undefined;
  }
}

/** @type {(locals: string, peek: Peek, source: string) => object} The caller's variables, and `$$source`. */
function variablesOf(locals, peek, source) {
  const handler = {
    __proto__: null,
    /** @type {(target: object, key: PropertyKey) => boolean} */
    has: (_target, key) => key === '$$source' || (typeof key === 'string' && isListed(locals, key)),
    /** @type {(target: object, key: string) => unknown} */
    get: (_target, key) => (key === '$$source' ? source : peek(key)),
    /** @type {(target: object, key: string, value: unknown) => boolean} */
    set(_target, key, value) {
      peek(`${key}=$$value`, value);
      return true;
    },
  };
  return new NativeProxy({}, handler);
}
