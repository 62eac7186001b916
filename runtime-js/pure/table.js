// Chooses the rows of one function's table: recorded calls first, then inputs that go new ways or give new results.

import { Tolerance } from '../compare/tolerance.js';
import { boundaryInputs, nearby } from './inputs.js';
import { NoLiteral, evaluate, fromPreview, isStill, isWhole, literal } from './literal.js';
import { checkRow, rowText } from './rows.js';
import { makeSubject } from './subject.js';

const MOST_STEPS = 20_000;
const MOST_TRIES = 600;
/** How many rows a table has at most: from traces; for coverage; for variety; if all results are alike. */
const [RECORDED_ROWS, COVERING_ROWS, VARIED_ROWS, ALIKE_ROWS] = [10, 40, 10, 3];
/** Results that tell of an input of the wrong type. */
const POOR = /NaN|\[object |['\w]undefined|undefined['\w]/;

/** @typedef {{args: string, text: string, result: string, features: Set<string>}} Row */

/** @type {(text: string) => string} Engines differ in the last bits of `Math.sin` and its kin. */
const roughly = (text) => text.replace(/\d+\.\d+(e[-+]\d+)?/g, (number) => `${+Number(number).toPrecision(10)}`);

/** @type {(args: string) => boolean} With a 0, a 1 or two equal numbers, a wrong formula often gives the right result. */
function isTelling(args) {
  const numbers = args.match(/\b\d+(\.\d+)?/g) ?? [];
  return new Set(['0', '1', ...numbers]).size === numbers.length + 2;
}

class Tries {
  /** @type {Set<string>} */
  tried = new Set();
  /** @type {string | undefined} How a run has shown what the function's text did not. */
  contradiction;

  /** @param {string} code */
  constructor(code) {
    this.subject = makeSubject(code, MOST_STEPS);
  }

  /** @type {(args: string) => {row?: Row, run: import('./subject.js').Run}} */
  run(args) {
    const values = evaluate(args);
    const run = this.subject(values);
    if (!isStill(values, args)) this.contradiction ??= `changes its arguments when they are ${args}`;
    const text = run.isEngineError ? undefined : rowText(args, run.outcome);
    if (!text) return { run };
    // A function such as `clamp` has no branch of its own, and still goes three ways.
    const returned = Object.values(run.outcome ?? {})[0];
    if (values.indexOf(returned) === values.lastIndexOf(returned))
      run.features.add(`gives ${values.indexOf(returned)}`);
    if (typeof returned === 'boolean') run.features.add(`gives ${returned}`);
    return { run, row: { args, text, result: text.slice(args.length + '{ args: , '.length), features: run.features } };
  }

  /** @type {(inputs: Iterable<unknown[]>) => Row[]} */
  explore(inputs) {
    const [rows, pending, turned] = [/** @type {Row[]} */ ([]), [...inputs], new Set()];
    for (const values of pending) {
      const args = literal(values);
      if (this.tried.has(args) || this.tried.add(args).size > MOST_TRIES) continue;
      const { row, run } = this.run(args);
      if (row) rows.push(row);
      for (const [comparison, operands] of run.compared) {
        const id = `${comparison} ${isTelling(args)}`;
        const more = turned.has(id) ? [] : nearby(values, operands).filter((other) => literal(other) !== args);
        if (more.length > 0) turned.add(id);
        pending.push(...more);
      }
    }
    return rows;
  }

  /** @type {(call: Format.Call, shapes: Format.Shape[]) => Row | string | undefined} A text tells how the call contradicts purity. */
  repeat({ args, returned, threw, isOfToday }, shapes) {
    // `map` passes more arguments than most callbacks take.
    const [given, preview] = [
      shapes.at(-1)?.optional ? args : args.slice(0, shapes.length),
      (returned ?? threw)?.[0] ?? null,
    ];
    const text = literal(given.map(fromPreview));
    const { row } = this.run(text);
    // An error's preview has no literal, and a large result's is cut short.
    const recorded = threw ? 'throws' : isWhole(preview) ? `returns: ${literal(fromPreview(preview))} }` : 'returns';
    if (!row || roughly(row.result).startsWith(roughly(recorded))) return row;
    if (!isOfToday || !given.every(isWhole)) return undefined;
    const [then, now] = [recorded, row.result].map((result) => result.replace(/:(.*) }$/, '$1'));
    return `${then} for ${text} in a trace, and ${now} alone`;
  }
}

/** @type {(job: Extract<Format.Job, {job: 'table'}>) => Format.Chosen} */
export function table({ slice: { code, shapes, words, arrow }, kept, calls, explores }) {
  const tries = new Tries(code);
  /** @type {Row[]} */
  const recorded = [];
  for (const call of calls.filter(({ args }) => !arrow || args.length === shapes.length)) {
    try {
      const row = tries.repeat(call, shapes);
      if (typeof row === 'string') return { rows: [], contradiction: row };
      if (row && recorded.every(({ args }) => args !== row.args)) recorded.push(row);
    } catch (error) {
      if (!(error instanceof NoLiteral)) throw error;
    }
  }

  const [rows, taken, results, features] = [[...kept], new Set(), new Map(), new Set()];
  const note = (/** @type {Row} */ row) => {
    taken.add(row.args);
    results.set(row.result, (results.get(row.result) ?? 0) + 1);
    row.features.forEach((feature) => features.add(feature));
  };
  kept.flatMap((text) => tries.run(literal(evaluate(text).args)).row ?? []).forEach(note);
  /** @type {(list: Row[], most: number, isWanted?: (row: Row) => boolean) => void} */
  const take = (list, most, isWanted = () => true) => {
    for (const row of list) {
      if (rows.length >= most || taken.has(row.args) || !isWanted(row)) continue;
      // The literal must mean all that the function gave.
      if (checkRow(tries.subject, row.text, new Tolerance()).message) continue;
      rows.push(row.text);
      note(row);
    }
  };
  const goesANewWay = (/** @type {Row} */ row) => [...row.features].some((feature) => !features.has(feature));
  take(recorded.slice(0, RECORDED_ROWS), Infinity);
  const invented = explores ? tries.explore(boundaryInputs(shapes, words)) : [];
  const sound = invented.filter((row) => !POOR.test(row.result));
  const telling = sound.filter((row) => isTelling(row.args));
  take([...recorded, ...telling, ...sound], COVERING_ROWS, goesANewWay);
  // A way that only a row such as `f(0, 0)` went gets a second row.
  const told = new Set(telling.filter((row) => taken.has(row.args)).flatMap((row) => [...row.features]));
  take(telling, COVERING_ROWS, (row) => [...row.features].filter((it) => !told.has(it) && told.add(it)).length > 0);
  // The rarest results first, so that a predicate gets as many rows of each answer as there are.
  for (let alike = 1; alike <= (results.size > 1 ? VARIED_ROWS / 2 : ALIKE_ROWS); alike++)
    take(sound, VARIED_ROWS, (row) => (results.get(row.result) ?? 0) < alike);
  if (rows.length === 0) take(invented, ALIKE_ROWS);
  return { rows, contradiction: tries.contradiction };
}
