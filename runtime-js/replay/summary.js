// The readable lines of a case, for its fixture and its test file.

import { clip, describeExchange } from '../compare/effects.js';

const LINE = 160;
const MOST_NOTES = 4;

/** @type {(lines: string[], count: number, what: string) => string[]} */
const few = (lines, count, what) => [
  ...lines.slice(0, MOST_NOTES),
  ...(count > MOST_NOTES ? [`… and ${count - MOST_NOTES} more ${what}`] : []),
];

/**
 * @param {import('../compare/print.js').Printer} printer
 * @param {string} label
 * @param {any} given
 * @param {any} expect
 * @returns {{call: string, result: string, notes: string[]}}
 */
export function summarize(printer, label, given, expect) {
  const show = (/** @type {any} */ value) => clip(printer.value(value), 70);
  const on = given.this === undefined || `${given.this}` === 'h,0' ? '' : ` on ${show(given.this)}`;
  const call = `${given.new ? 'new ' : ''}${label.split('>').at(-1)}(${(given.args ?? []).map(show).join(', ')})${on}`;

  const read = [
    ...(given.variables ?? []).map((/** @type {any[]} */ [, id, value]) => [id, value]),
    ...Object.entries(printer.nodeAt(printer.nodeAt(given.subject)?.scope)?.vars ?? {}).filter(
      () => given.subject[0] === 'r' && printer.nodeAt(given.subject).scope[0] === 'r',
    ),
  ];
  /** @type {(() => string)[]} */
  const writes = Object.entries(expect.variables ?? {}).map(
    ([id, value]) =>
      () =>
        `sets ${id} = ${show(value)}`,
  );
  for (const [name, change] of Object.entries(expect.changes ?? {})) {
    const path = () => printer.pathOf([name[0], Number(name.slice(1))]);
    const entries = Object.entries({ ...change.items, ...change.props });
    writes.push(
      ...entries.map(
        ([key, value]) =>
          () =>
            `sets ${path()}${/^\d+$/.test(key) ? `[${key}]` : `.${key.replace(/^@@#/, '#')}`} = ${show(value)}`,
      ),
    );
    if (entries.length === 0) writes.push(() => `changes ${path()}`);
  }
  const effects = printer.booted.effectsOf(given);
  const { tape } = printer.booted.session;
  const notes = [
    ...(given.variation ? ['a variation: the recorded call had another text'] : []),
    ...few(
      read.slice(0, MOST_NOTES).map(([id, value]) => `with ${id} = ${show(value)}`),
      read.length,
      'variables',
    ),
    ...few(
      writes.slice(0, MOST_NOTES).map((line) => line()),
      writes.length,
      'changes',
    ),
    ...few(
      effects.slice(0, MOST_NOTES).map((text) => `host: ${describeExchange(tape, text, 50)}`),
      effects.length,
      'effects',
    ),
    ...(expect.effects ?? [])
      .slice(0, MOST_NOTES)
      .map(
        (/** @type {any} */ { at, replayed }) =>
          `accepted at step ${at}: ${replayed ? describeExchange(tape, replayed) : 'no effect'}`,
      ),
  ];
  const wellFormed = (/** @type {string} */ line) => clip(line, LINE).toWellFormed();
  return { call: wellFormed(call), result: wellFormed(printer.outcome(expect)), notes: notes.map(wellFormed) };
}
