// Arguments to try when no trace has any: boundary values of the types that the function's text suggests.
// The same function always gets the same ones.

import { sampler, seeded } from '../value/pattern.js';
import { evaluate } from './literal.js';

/** @typedef {Format.Shape} Shape */

// No large one, because a number may be a length. No NaN, because few callers mean to pass one.
const NUMBERS = [2, 0, 0.5, 1, -1, 3, 10, 0.25, 7, -2.5, 100, 0.75, 5, 255, 1.2, 12, 0.001, 4, 1000, 19.99];
const TEXTS = ['abc', '', 'Hello, World', 'a', ' two words ', '42', 'a-b_c.d/e', 'line 1\nline 2', 'Éa<b>&"', '-1.5'];
const DATES = ['2020-02-29T12:34:56.789Z', '1970-01-01T00:00:00.000Z', '1999-12-31T23:59:59.000Z'];
/** What a value of unknown type is, in the order of the tries. */
const GUESSES = ['number', 'number', 'number', 'text', 'text', 'list', 'record', 'truth', 'nothing', 'view'];
const VIEWS = [Float32Array, Uint8Array, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array, Float64Array];
const TRIES_A_GUESS = 20;
const DEEPEST = 4;

/** @type {(words: string[]) => string[]} */
function vocabulary(words) {
  const texts = words.flatMap((word) => {
    try {
      const value = evaluate(word);
      if (typeof value === 'string') return [value];
      const plainest = sampler(value.source)(() => 0);
      return [plainest, `x ${plainest.repeat(2)} y`];
    } catch {
      // Such as an octal escape, which strict code refuses.
      return [];
    }
  });
  return [...new Set(texts)];
}

/** @type {(shapes: Shape[], words: string[]) => Generator<unknown[]>} */
export function* boundaryInputs(shapes, words) {
  const known = vocabulary(words);
  let [guess, round] = ['', 0];
  const below = seeded(1);
  /** @type {<T>(list: T[]) => T} Early tries keep to the plainest values. */
  const pick = (list) => list[below(Math.min(list.length, 6 + 2 * round))];
  const text = () => (known.length > 0 && below(2) ? known[below(known.length)] : pick(TEXTS));

  /** @type {(shape: Partial<Shape>, depth: number) => unknown} */
  function make(shape, depth) {
    const fields = Object.entries(shape.fields ?? {});
    const item = () => make(shape.items ?? {}, depth + 1);
    const list = () => Array.from({ length: shape.size || [3, 2, 1, 0, 4][below(5)] }, item);
    const record = () => Object.fromEntries(Array.from({ length: below(4) }, (_, i) => ['abc'[i], item()]));
    if (depth > DEEPEST || (shape.truth && round > 2 && below(8) === 0)) return null;
    const view = () => VIEWS[below(VIEWS.length)].of(1, 2);
    if (fields.some(([key]) => key === 'constructor')) return view();
    if (fields.length > 0) return Object.fromEntries(fields.map(([key, field]) => [key, make(field, depth + 1)]));
    if (shape.text) return text();
    if (shape.list || shape.size) return list();
    if (shape.sequence) return guess === 'text' ? text() : list();
    if (shape.items) return guess === 'record' ? record() : list();
    if (shape.date) return new Date(pick(DATES));
    if (shape.number) return pick(NUMBERS);
    if (guess === 'truth' || (shape.truth && guess === 'number')) return below(2) === 0;
    if (guess === 'text') return text();
    if (guess === 'view' && depth === 0) return view();
    if (guess === 'nothing') return below(2) ? null : undefined;
    return depth > 0 || guess === 'number' ? pick(NUMBERS) : guess === 'list' ? list() : record();
  }

  for (guess of GUESSES) {
    for (let i = 0; i < TRIES_A_GUESS; i++, round++) {
      const args = shapes.map((shape) => make(shape, 0));
      while (shapes[args.length - 1]?.optional && below(3) === 0) args.pop();
      yield args;
    }
  }
}

/** @type {(args: unknown[], operands: [unknown, unknown]) => unknown[][]} Inputs that may turn a comparison. */
export function nearby(args, operands) {
  if (operands.some((operand) => Object(operand) === operand || Math.abs(Number(operand?.toString())) > 1e6)) return [];
  /** @type {(value: unknown, from: unknown, to: unknown) => unknown} */
  const swap = (value, from, to) => {
    if (Array.isArray(value)) return value.map((item) => swap(item, from, to));
    if (typeof value !== 'object' || value?.constructor !== Object) return value === from ? to : value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, swap(item, from, to)]));
  };
  return [operands, [operands[1], operands[0]]].flatMap(([from, to]) => {
    const step = Number.isInteger(to) ? 1 : 0.05;
    const values = typeof to === 'number' ? [to, ...[to + step, to - step].map((near) => +near.toFixed(2))] : [to];
    return values.flatMap((value) => args.map((arg, i) => args.with(i, swap(arg, from, value))));
  });
}
