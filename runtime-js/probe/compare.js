// Two runs of a probe or corpus, compared case by case as replay compares them.

import { Comparison } from '../replay/compare.js';
import { Printer } from '../replay/print.js';

/** @type {(recorded: any[], replayed: any[], tolerance: import('../replay/tolerance.js').Tolerance) => string[]} */
export function compareResults(recorded, replayed, tolerance) {
  /** @type {any} A result refers to no boot, tape or input, so this much of a bench serves. */
  const bench = {
    tolerance,
    session: {},
    printer: (/** @type {any} */ given, /** @type {any} */ result) => new Printer(bench, given, result),
  };
  const [before, after] = [recorded, replayed].map((results) => new Map(results.map((result) => [result.id, result])));
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((id) => {
    let message;
    if (!after.has(id)) message = 'it is missing from the corpus';
    else if (!before.has(id)) message = 'it has no recording';
    else message = new Comparison(bench, {}, before.get(id), after.get(id)).run()?.message;
    return message ? [`${id === undefined ? '' : `case ${id}: `}${message}`.toWellFormed()] : [];
  });
}
