// A turn is the host entering the app. The page writes each on the tape and performs it; Node reads it
// from the tape and performs it with the same code.

import {
  apply,
  construct,
  deleteProperty,
  getOwnPropertyDescriptor,
  getProperty,
  getPrototypeOf,
  hasProperty,
  inherits,
  isArray,
  ownKeys,
  setProperty,
  stringify,
} from '../value/builtins.js';

/**
 * @typedef {object} TurnPort
 * @property {import('../value/language.js').Realm} realm
 * @property {() => import('./language.js').GlobalScope} scope
 * @property {(operation: Format.Exchange[0], values: unknown[]) => unknown[] | void} report An effect that tells the host how a turn ended. In the page, it returns what the host gets.
 */

/** @typedef {Exclude<Format.Turn, 'script' | 'settle'>} CodeTurn */

/** @type {(this: Record<string, unknown>, key: string, value: unknown) => unknown} Old toolkits give every array a `toJSON` that makes it a string. */
function withoutAddedToJson(key, value) {
  return typeof value === 'string' && isArray(this[key]) ? this[key] : value;
}

/** @type {Record<string, (object: Function, args: any[]) => unknown[]>} What another frame can do with an object. Each gives a list of results. */
const OPERATIONS = {
  get: (object, { 0: key }) => [getProperty(object, key)],
  set: (object, { 0: key, 1: value }) => [setProperty(object, key, value)],
  has: (object, { 0: key }) => [hasProperty(object, key)],
  remove: (object, { 0: key }) => [deleteProperty(object, key)],
  keys: (object) => ownKeys(object),
  prototype: (object) => [getPrototypeOf(object)],
  describe(object, { 0: key }) {
    const found = getOwnPropertyDescriptor(object, key);
    return found ? [found.enumerable, found.value, found.get, found.set] : [];
  },
  call: (fn, args) => [apply(call, fn, args)],
  construct: (Class, args) => [construct(Class, args)],
};
const { call } = Function.prototype;

/** @type {(key: PropertyKey) => true | 'flag'} An `on…` handler speaks only by returning true or false. This one asks before the page is left by returning anything. */
export const wantedOf = (key) => key === 'onbeforeunload' || 'flag';

/** @type {Record<CodeTurn, (port: TurnPort, operands: any[]) => unknown>} */
const TURNS = {
  call(port, { 0: fn, 1: self, 2: args, 3: wanted }) {
    const result = apply(fn, self, args);
    const heard = wanted === 'flag' ? typeof result === 'boolean' : wanted && result !== undefined;
    return heard ? port.report('return', [result])?.[0] : undefined;
  },
  construct: (port, { 0: Class }) => port.report('return', [construct(Class, [])])?.[0],
  invoke: (port, { 0: self, 1: name, 2: args }) => void apply(self[name], self, args),
  get(port, { 0: object, 1: key }) {
    const value = getProperty(object, key);
    return value === undefined ? undefined : port.report('return', [value])?.[0];
  },
  reflect: (port, { 0: object, 1: operation, 2: args }) => port.report('share', OPERATIONS[operation](object, args)),
  text: (port, { 0: source }) => port.scope().runScript(source),
  handler(
    port,
    { 0: source, 1: { 0: self, 1: event, 2: form }, 2: wanted = 'flag', 3: params = 'event', 4: args = [event] },
  ) {
    const { everything, window } = port.scope();
    const body = `with ($$scope) with ($$document) with ($$form) with ($$self) return function (${params}) {${source}\n}`;
    const handler = port.realm.own.Function('$$scope', '$$document', '$$form', '$$self', body);
    return TURNS.call(port, [
      handler(everything, getProperty(window, 'document'), form ?? { __proto__: null }, self),
      self,
      args,
      wanted,
    ]);
  },
  // An expression of the states file. `done` is only there in the page.
  evaluate(port, { 0: source, 1: kind, 2: done }) {
    const { everything, window } = port.scope();
    const run = port.realm.own.Function('$$scope', '$$source', 'with ($$scope) return eval($$source)');
    /** @type {(ok: boolean, value: unknown) => void} */
    const finish = (ok, value) => {
      if (!ok) return done?.(false, value);
      const text =
        kind === 'eval' ? 'null' : (stringify(kind === 'waitUntil' ? !!value : value, withoutAddedToJson) ?? 'null');
      if (kind !== 'eval') port.report(kind, [text]);
      return done?.(true, text);
    };
    const value = apply(run, window, [everything, kind === 'snapshot' ? `(${source}\n)` : source]);
    if (inherits(port.realm.own.Promise.prototype, Object(value))) port.realm.natives.whenSettled(value, finish);
    else finish(true, value);
  },
};

/** @type {(port: TurnPort, kind: CodeTurn, operands: unknown[]) => unknown} What the app throws is an effect too. */
export function performTurn(port, kind, operands) {
  try {
    return TURNS[kind](port, operands);
  } catch (error) {
    port.report('throw', [error]);
    throw error;
  }
}
