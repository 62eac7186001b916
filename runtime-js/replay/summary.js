// The readable lines of a case, for its fixture and its test file.

import { describeExchange } from '../compare/effects.js';
import { clip } from '../compare/findings.js';
import { accessOf } from '../compare/place.js';
import { indexIn, splitReference, tagOf } from '../value/encode.js';
import { WholePrinter } from './whole-printer.js';

/** The most characters of a value, a receiver, an effect's argument and a line, and the most notes of a kind. */
const BRIEF = { value: 70, receiver: 40, effect: 50, line: 160, notes: 3 };
const WHOLE = { value: 2000, receiver: 2000, effect: 1000, line: 4000, notes: 50 };

/**
 * @param {import('./booted.js').BootedProgram} booted
 * @param {string} label
 * @param {Format.Given} given
 * @param {Format.Expect} expect
 * @param {boolean} isWhole For the report, in which a case can be opened.
 * @returns {{call: string, result: string, notes: string[]}}
 */
export function summarize(booted, label, given, expect, isWhole = false) {
  const { tape } = booted;
  const most = isWhole ? WHOLE : BRIEF;
  const brief = booted.printer(given, expect);
  const printer = isWhole ? new WholePrinter(brief.sources) : brief;
  /** @type {<T>(list: T[], what: string, show: (item: T) => string) => string[]} */
  const few = (list, what, show) => [
    ...list.slice(0, most.notes).map(show),
    ...(list.length > most.notes ? [`… and ${list.length - most.notes} more ${what}`] : []),
  ];
  const show = (/** @type {Format.Value} */ value) => clip(printer.value(value), most.value);
  const on =
    given.this === undefined || indexIn(given.this, 'h') === 0
      ? ''
      : ` on ${clip(printer.value(given.this), most.receiver)}`;
  const call = `${given.new ? 'new ' : ''}${label.split('>').at(-1)}(${(given.args ?? []).map(show).join(', ')})${on}`;

  const scope = tagOf(given.subject) === 'r' ? printer.nodeOf(given.subject).scope : undefined;
  const captured = tagOf(scope) === 'r' ? printer.nodeAt(scope)?.vars : undefined;
  const read = [
    ...(given.variables ?? []).map(([, id, value]) => /** @type {const} */ ([id, value])),
    ...Object.entries(captured ?? {}),
  ];
  const writes = Object.entries(expect.variables ?? {}).map(
    ([id, value]) =>
      () =>
        `sets ${id} = ${show(value)}`,
  );
  for (const [name, change] of Object.entries(expect.changes ?? {})) {
    const path = () => printer.pathOf(splitReference(name));
    const entries = Object.entries({ ...change.items, ...change.props });
    for (const [key, value] of entries) writes.push(() => `sets ${path()}${accessOf(key)} = ${show(value)}`);
    if (entries.length === 0) writes.push(() => `changes ${path()}`);
  }
  const notes = [
    ...(given.variation ? ['a variation: the recorded call had another text'] : []),
    ...few(read, 'variables', ([id, value]) => `with ${id} = ${show(value)}`),
    ...few(writes, 'changes', (line) => line()),
    ...few(booted.effectsOf(given), 'effects', (text) => `host: ${describeExchange(tape, text, most.effect)}`),
    ...few(
      expect.effects ?? [],
      'accepted',
      ({ at, replayed }) => `accepted at step ${at}: ${replayed ? describeExchange(tape, replayed) : 'no effect'}`,
    ),
  ];
  const wellFormed = (/** @type {string} */ line) => clip(line, most.line).toWellFormed();
  return { call: wellFormed(call), result: wellFormed(printer.outcome(expect)), notes: notes.map(wellFormed) };
}
