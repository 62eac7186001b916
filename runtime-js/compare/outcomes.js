// Two runs of a probe or corpus, compared case by case as replay compares them.

import { Comparison } from './cases.js';
import { Printer } from './print.js';

/** @typedef {import('./tolerance.js').Tolerance} Tolerance */

/** @type {(recorded: any, replayed: any, tolerance: Tolerance) => import('../offline/monitor.js').Finding | null} */
export function compareOutcomes(recorded, replayed, tolerance) {
  /** @type {any} A result refers to no boot, tape or input, so this much of a booted serves. */
  const booted = {
    tolerance,
    session: {},
    printer: (/** @type {any} */ given, /** @type {any} */ result) => new Printer(booted, given, result),
  };
  return new Comparison(booted, {}, recorded, replayed).run();
}

/** @type {(recorded: any[], replayed: any[], tolerance: Tolerance) => string[]} */
export function compareResults(recorded, replayed, tolerance) {
  const [before, after] = [recorded, replayed].map((results) => new Map(results.map((result) => [result.id, result])));
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((id) => {
    let message;
    if (!after.has(id)) message = 'it is missing from the corpus';
    else if (!before.has(id)) message = 'it has no recording';
    else message = compareOutcomes(before.get(id), after.get(id), tolerance)?.message;
    return message ? [`${id === undefined ? '' : `case ${id}: `}${message}`.toWellFormed()] : [];
  });
}
