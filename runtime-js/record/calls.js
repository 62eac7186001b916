// The light hooks: a count for every function, and a bounded record of its first few distinct calls.

import { SafeSet, defineProperty, plainProperty } from '../value/builtins.js';
import { Outgoing } from '../value/outgoing.js';

const CALLS_LOOKED_AT = 3;
const PREVIEW = { instances: true, budget: 40, depth: 3, characters: 2000 };

/**
 * Puts the hooks `e`, `c` and `x` on an object.
 * @param {object} hooks
 * @param {import('./log.js').Log} log
 * @param {import('../value/outgoing.js').Crossing} crossing
 * @param {number} size How many functions there may be.
 * @param {(number: number) => string} nameOf A function's name in a record, as JSON.
 */
export function addCallHooks(hooks, log, crossing, size, nameOf) {
  const counts = new Uint32Array(size);
  const reported = new Uint32Array(size);
  /** @type {number[]} */
  const ran = [];
  const written = new SafeSet();

  /** @type {(values: ArrayLike<unknown>) => string} */
  const preview = (values) => {
    const out = new Outgoing(crossing, PREVIEW);
    try {
      out.list(values);
      return out.text;
    } catch {
      // A full stack, or an object that only poses as a built-in, must not reach the app.
      return '[["…"]]';
    }
  };

  log.holders[log.holders.length] = () => {
    let fields = '';
    for (let i = 0; i < ran.length; i++) {
      const added = counts[ran[i]] - reported[ran[i]];
      if (added > 0) fields += `${fields === '' ? '' : ','}"${ran[i]}":${added}`;
      reported[ran[i]] = counts[ran[i]];
    }
    if (fields !== '') log.line('counts', `"counts":{${fields}}`);
  };

  /** @type {(name: string, hook: Function) => void} */
  const add = (name, hook) => void defineProperty(hooks, name, plainProperty(hook));
  add('e', (/** @type {number} */ number) => {
    const earlier = counts[number]++;
    if (earlier === 0) ran[ran.length] = number;
    return earlier < CALLS_LOOKED_AT;
  });
  add('c', (/** @type {number} */ number, /** @type {unknown} */ self, /** @type {ArrayLike<unknown>} */ args) => {
    // Written on entry, since the body may change its arguments.
    return {
      fields: `"function":${nameOf(number)},"this":${preview([self])},"args":${preview(args)}`,
      steps: log.steps,
    };
  });
  add(
    'x',
    (
      /** @type {{fields: string, steps: number}} */ call,
      /** @type {unknown} */ result,
      /** @type {1 | undefined} */ threw,
    ) => {
      const fields = `${call.fields},"${threw ? 'threw' : 'returned'}":${preview([result])},"effects":${log.steps - call.steps}`;
      if (written.has(fields)) return;
      written.add(fields);
      log.line('call', fields);
    },
  );
}
