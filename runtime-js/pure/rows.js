// Runs the rows of a table against today's function, and compares as replay does.

import { compareOutcomes } from '../compare/outcomes.js';
import { Refusal, encodeOutcome } from '../compare/encode-outcome.js';
import { Tolerance } from '../compare/tolerance.js';
import { NoLiteral, evaluate, isStill, literal } from './literal.js';
import { makeSubject } from './subject.js';

/** Five hundred times what a generated row may take. */
const MOST_STEPS = 10_000_000;
const LONGEST_ROW = 2000;
const SHAPE = 'write { args: […], returns: … } or { args: […], throws: … }, with literals only';

/** @typedef {ReturnType<typeof makeSubject>} Subject */

/** @type {(args: string, outcome: import('./subject.js').Outcome | null) => string | undefined} */
export function rowText(args, outcome) {
  try {
    if (!outcome) return undefined;
    const result = 'threw' in outcome ? `throws: ${literal(outcome.threw)}` : `returns: ${literal(outcome.returned)}`;
    const text = `{ args: ${args}, ${result} }`;
    return text.length <= LONGEST_ROW ? text : undefined;
  } catch (error) {
    if (error instanceof NoLiteral) return undefined;
    throw error;
  }
}

/**
 * @param {Subject} subject
 * @param {string} text
 * @param {Tolerance} tolerance
 * @returns {Format.CheckedRow}
 */
export function checkRow(subject, text, tolerance) {
  let row, args;
  try {
    row = evaluate(text);
    args = literal(row.args);
  } catch (error) {
    return { message: `the row cannot be read${error instanceof NoLiteral ? '' : ` (${error})`}: ${SHAPE}` };
  }
  if (!Array.isArray(row.args) || 'returns' in row === 'throws' in row) return { message: `in each row, ${SHAPE}` };
  const { outcome } = subject(row.args);
  if (!outcome) return { args, message: 'it hangs' };
  if (!isStill(row.args, args)) return { args, message: 'it changes its arguments' };
  try {
    const expected = 'throws' in row ? { threw: row.throws } : { returned: row.returns };
    const [recorded, replayed] = [expected, outcome].map((each) => encodeOutcome(each, tolerance));
    const findings = compareOutcomes(recorded, replayed, tolerance);
    if (findings.passed) return { args };
    return { args, message: `${findings.message}`, differences: findings.differences, today: rowText(args, outcome) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { args, message: error.message.split('\n')[0] };
  }
}

/** @type {(job: Extract<Format.Job, {job: 'rows'}>) => Format.Checked} */
export function rows({ code, rows, tolerance: settings }) {
  const tolerance = new Tolerance(settings);
  let subject;
  try {
    subject = makeSubject(code, MOST_STEPS);
  } catch (error) {
    return {
      rows: rows.map(() => ({ message: `it does not load with its constants: ${error}` })),
      tolerated: {},
      leniencies: {},
    };
  }
  const check = (/** @type {string} */ row) => {
    const { today, ...rest } = checkRow(subject, row, tolerance);
    return {
      ...rest,
      message: rest.message?.toWellFormed(),
      today: today && !checkRow(subject, today, new Tolerance()).message ? today : undefined,
    };
  };
  return { rows: rows.map(check), tolerated: tolerance.hits, leniencies: tolerance.leniencies };
}
