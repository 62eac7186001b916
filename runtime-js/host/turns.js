// A turn is the host entering the app. The page writes each on the tape and performs it; Node reads it
// from the tape and performs it with the same code.

import { apply, construct, getProperty, inherits, isArray, stringify } from '../value/builtins.js';

/**
 * @typedef {object} Side
 * @property {import('../value/language.js').Realm} realm
 * @property {() => {everything: any, window: any}} scope
 * @property {(operation: string, value: any) => any} report An effect that tells the host how a turn ended; returns what it gets.
 */

/** @type {(this: any, key: string, value: any) => any} Old toolkits give every array a `toJSON` that makes it a string. */
function withoutAddedToJson(key, value) {
  return typeof value === 'string' && isArray(this[key]) ? this[key] : value;
}

/** @type {Record<string, (side: Side, operands: any[]) => any>} */
const TURNS = {
  call(side, { 0: fn, 1: self, 2: args, 3: wanted }) {
    const result = apply(fn, self, args);
    // An `on…` handler speaks only by returning true or false.
    const heard = wanted === 'flag' ? typeof result === 'boolean' : wanted && result !== undefined;
    return heard ? side.report('return', result) : undefined;
  },
  construct: (side, { 0: Class }) => side.report('return', construct(Class, [])),
  invoke: (side, { 0: self, 1: name, 2: args }) => void apply(self[name], self, args),
  get(side, { 0: object, 1: key }) {
    const value = getProperty(object, key);
    return value === undefined ? undefined : side.report('return', value);
  },
  handler(side, { 0: source, 1: { 0: self, 1: event, 2: form } }) {
    const { everything, window } = side.scope();
    const body = `with ($$scope) with ($$document) with ($$form) with ($$self) return function (event) {${source}\n}`;
    const handler = side.realm.own.Function('$$scope', '$$document', '$$form', '$$self', body);
    return TURNS.call(side, [
      handler(everything, window.document, form ?? { __proto__: null }, self),
      self,
      [event],
      'flag',
    ]);
  },
  // An expression of the states file. `done` is only there in the page.
  evaluate(side, { 0: source, 1: kind, 2: done }) {
    const { everything, window } = side.scope();
    const run = side.realm.own.Function('$$scope', '$$source', 'with ($$scope) return eval($$source)');
    /** @type {(ok: boolean, value: any) => void} */
    const finish = (ok, value) => {
      if (!ok) return done?.(false, value);
      const text =
        kind === 'eval' ? 'null' : (stringify(kind === 'waitUntil' ? !!value : value, withoutAddedToJson) ?? 'null');
      if (kind !== 'eval') side.report(kind, text);
      return done?.(true, text);
    };
    const value = apply(run, window, [everything, kind === 'snapshot' ? `(${source}\n)` : source]);
    if (inherits(side.realm.own.Promise.prototype, value)) side.realm.natives.whenSettled(value, finish);
    else finish(true, value);
  },
};

/** @type {(side: Side, kind: string, operands: any[]) => any} What the app throws is an effect too. */
export function performTurn(side, kind, operands) {
  try {
    return TURNS[kind](side, operands);
  } catch (error) {
    side.report('throw', error);
    throw error;
  }
}
