// The corners of the language that depend on the machine: clock, randomness, locale, the last bit of
// `Math`, the order of a sort, and code made from text.

import { apply, construct, functionText, inherits, isObject, timeOf } from '../value/builtins.js';
import { rememberProxies, replaceBuiltin } from './disguise.js';
import { sortList } from './sort.js';

/** Engines may round these differently. A tape names one by its place here. */
export const INEXACT =
  'pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log2 log10 log1p cbrt hypot'.split(
    ' ',
  );

/**
 * For code that is made from text.
 * @typedef {object} GlobalScope
 * @property {object} everything All globals.
 * @property {object} window
 * @property {(text: string) => unknown} runScript
 * @property {(text: string) => string} withOwnThis
 */

/**
 * @typedef {object} Machine
 * @property {(name: string, live: () => number) => number} series The next value of the clock or of randomness.
 * @property {(name: string, operands: unknown[], live: () => unknown) => unknown} localized
 * @property {(index: number, x: number, y: number, result: number) => number} rounded
 * @property {(made: Function, parts: string[]) => Function} compiled Told of each function made from text.
 * @property {() => GlobalScope} scope
 * @property {boolean} [isVersion1] The page's recorder was of that version, and patched less.
 * @property {(value: unknown) => boolean} isHost
 */

/**
 * @param {import('../value/language.js').Realm} realm
 * @param {Machine} machine
 * @returns {(base: number, exponent: number) => number} What `**` becomes.
 */
export function patchLanguage(realm, machine) {
  const { global, own } = realm;
  rememberProxies(realm);
  patchClock(realm, machine);
  replaceBuiltin(own.Math, 'random', { apply: (random) => machine.series('random', random) });
  INEXACT.forEach((name, index) => {
    const original = Reflect.get(own.Math, name);
    const binary = original.length === 2;
    // A Proxy would make a hot loop several times slower.
    const patched = {
      /** @type {(x: number, y: number, ...more: number[]) => number} */
      [name](x, y, ...more) {
        if (name === 'hypot' && (more.length > 0 || y === undefined))
          return apply(original, undefined, y === undefined ? [x ?? 0] : [x, y, ...more]);
        const first = +x;
        const second = binary ? +y : 0;
        return machine.rounded(index, first, second, original(first, second));
      },
    }[name];
    Reflect.set(own.Math, name, Object.defineProperty(patched, 'length', { value: original.length }));
  });
  // The host's errors are Proxies.
  if ('isError' in own.Error)
    replaceBuiltin(own.Error, 'isError', {
      apply: (isError, _self, { 0: value }) =>
        isError(value) || (machine.isHost(value) && inherits(own.Error.prototype, value)),
    });
  replaceBuiltin(own.Array.prototype, 'sort', {
    apply: (sort, list, args) =>
      typeof args[0] === 'function' && isObject(list)
        ? sortList(/** @type {unknown[]} */ (list), args[0])
        : apply(sort, list, args),
  });
  /** @type {(holder: object, key: string, plain: (self: number) => unknown) => Function} */
  const localize = (holder, key, plain) =>
    replaceBuiltin(holder, key, {
      apply: (method, self, args) =>
        machine.localized(key, [plain(self), args[0], args[1], args[2]], () => apply(method, self, args)),
    });
  for (const key of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString', 'toString', 'toTimeString']) {
    localize(own.Date.prototype, key, (date) => `Date ${timeOf(date)}`);
  }
  localize(own.Number.prototype, 'toLocaleString', (number) => +number);
  localize(own.String.prototype, 'localeCompare', (text) => `${text}`);

  /** @type {(Original: FunctionConstructor, parts: string[]) => Function} */
  const compile = (Original, parts) => {
    const text = functionText(apply(Original, undefined, parts));
    const { everything, window, withOwnThis } = machine.scope();
    // The recorder of version 1 knew just this way to the global object.
    const isGlobal = machine.isVersion1 && Original === own.Function && /^return this;?$/.test(`${parts}`);
    const code = isGlobal ? '() => $$window' : machine.isVersion1 ? text : withOwnThis(text);
    const made = own.Function('$$scope', '$$window', `with ($$scope) return ${code}`)(everything, window);
    return machine.compiled(made, parts);
  };
  /** @type {Pick<ProxyHandler<FunctionConstructor>, 'apply' | 'construct'>} */
  const compiling = { apply: (Original, _self, parts) => compile(Original, parts), construct: compile };
  replaceBuiltin(global, 'Function', compiling);
  // The constructors of async functions and generators are no globals.
  for (const kind of machine.isVersion1 ? [] : ['async', 'generator', 'asyncGenerator']) {
    const prototype = Object.getPrototypeOf(Reflect.get(realm.natives.samples, kind));
    const replacement = replaceBuiltin(prototype, 'constructor', compiling);
    realm.names.set(replacement, `%${kind}Function`);
    realm.builtins.set(`%${kind}Function`, replacement);
  }

  return (base, exponent) =>
    typeof base === 'number' && typeof exponent === 'number'
      ? machine.rounded(0, base, exponent, base ** exponent)
      : base ** exponent;
}

/** @type {(realm: import('../value/language.js').Realm, machine: Machine) => void} */
function patchClock({ global, own }, machine) {
  const { now } = own.Date;
  const time = () => machine.series('Date.now', now);
  replaceBuiltin(own.Date, 'now', { apply: time });
  replaceBuiltin(global, 'Date', {
    apply: (Original) => `${new Original(time())}`,
    construct: (Original, args, target) => construct(Original, args.length === 0 ? [time()] : args, target),
  });
}
