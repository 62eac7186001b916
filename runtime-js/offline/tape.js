// A tape: one load's exchanges with the host, folded from the recorder's lines into tables.

import { INEXACT } from '../host/language.js';
import { encodePrimitive } from '../value/primitive.js';

/**
 * @typedef {object} Step An effect, with `do`, or a turn.
 * @property {string} [do] The effect's text.
 * @property {any} [got] Its result.
 * @property {[number, number, string][]} [wrote] What it wrote into buffers: which, where, and the bytes.
 * @property {string} [turn] The kind of turn.
 * @property {number} [in] The effect that the turn is nested in.
 * @property {any[]} [with] Its operands.
 * @property {boolean} [throws] The script ended with an error.
 */

/**
 * An epoch is the number of steps before a read.
 * @typedef {object} Tape
 * @property {string} page
 * @property {string} origin
 * @property {string} locale
 * @property {string} timeZone
 * @property {string[]} globals The host's.
 * @property {[string, any, string][]} hosts Kind, prototype and name, by id.
 * @property {any[][]} values
 * @property {Step[]} steps
 * @property {Record<string, any[]>} reads For each question, triples: epoch, repetition, answer.
 * @property {Record<string, any[]>} facts Pairs: epoch, answer.
 * @property {Record<string, any[]>} series Pairs: epoch, value.
 * @property {any[][]} rounding Function, operands and Chrome's result, where Node's differed.
 * @property {number} boot How many steps the boot has.
 * @property {number} work How many steps of code the original took.
 * @property {number} [rejections] How many promises the original left rejected, with no handler.
 * @property {boolean} [left] The page was left while it was recorded.
 * @property {boolean} [cut] That was in the middle of a turn.
 * @property {Record<string, string>} texts The text of each function that the app read, by its id.
 * @property {Record<string, Record<string, string[] | null>>} defines The globals that each script made, with their keys.
 */

/** @type {(parts: any[]) => string} */
const textOf = (parts) => JSON.stringify(parts).slice(1, -1);

/** @type {(lines: string[]) => Tape} */
export function foldTape(lines) {
  const { page, origin, locale, timeZone, globals } = JSON.parse(lines[0]);
  /** @type {Tape} */
  const tape = {
    page,
    origin,
    locale,
    timeZone,
    globals,
    hosts: [],
    values: [],
    steps: [],
    reads: {},
    facts: {},
    series: {},
    rounding: [],
    boot: -1,
    work: 0,
    texts: {},
    defines: {},
  };
  const { steps } = tape;
  const rounded = new Map();
  /** @type {Record<string, (event: any[]) => unknown>} */
  const folds = {
    host: ([, id, ...rest]) => (tape.hosts[id] = /** @type {any} */ (rest)),
    value: ([, id, value]) => (tape.values[id] = value),
    read: ([, question, answer, repetition]) =>
      (tape.reads[textOf(question)] ??= []).push(steps.length, repetition, answer),
    fact: ([, question, answer]) => (tape.facts[textOf(question)] ??= []).push(steps.length, answer),
    series: ([, name, value]) => (tape.series[name] ??= []).push(steps.length, value),
    do: ([, effect]) => steps.push({ do: textOf(effect) }),
    got: ([, effect, result]) => (steps[effect].got = result),
    wrote: ([, effect, ...rest]) => (steps[effect].wrote ??= []).push(/** @type {any} */ (rest)),
    turn: ([, parent, turn, ...operands]) => steps.push({ turn, in: parent < 0 ? undefined : parent, with: operands }),
    leaving: () => (tape.left = true),
    booted: () => (tape.boot = steps.length),
    math: ([, numbers]) => keepDifferences(numbers, rounded),
  };
  for (const line of lines) {
    if (line.startsWith('{"type":"tape"')) for (const event of JSON.parse(line).events) folds[event[0]](event);
  }
  tape.rounding = [...rounded.values()];
  // A worker has no such event: its boot is its scripts.
  if (tape.boot < 0)
    tape.boot = steps.findIndex((step) => step.turn && step.turn !== 'script' && step.in === undefined);
  if (tape.boot < 0) tape.boot = steps.length;
  return tape;
}

/** @type {(encoded: string, into: Map<string, any[]>) => void} */
function keepDifferences(encoded, into) {
  const numbers = new Float64Array(new Uint8Array(Buffer.from(encoded, 'base64')).buffer);
  for (let at = 0; at < numbers.length; at += 4) {
    const [index, x, y, result] = numbers.subarray(at, at + 4);
    const name = INEXACT[index];
    if (!Object.is(/** @type {any} */ (Math)[name](x, y), result))
      into.set(`${name} ${x} ${y}`, [name, ...[x, y, result].map(encodePrimitive)]);
  }
}

/** @type {(list: any[], stride: number, epoch: number) => number} The first entry at or after an epoch. */
export function seek(list, stride, epoch) {
  let low = 0;
  for (let high = list.length / stride; low < high; ) {
    const middle = (low + high) >>> 1;
    if (list[middle * stride] < epoch) low = middle + 1;
    else high = middle;
  }
  return low * stride;
}
