// Finds the recorded calls whose text may be varied. It must be free text, which a person typed or a server sent: any
// other text could have come as well, so a variation pins nothing that the app cannot be made to do.

import { createHash } from 'node:crypto';
import { carve } from '../../carve/carve.js';
import { headOf } from '../../host/exchange.js';
import { PATIENCE } from '../../offline/alignment.js';
import { callHooks } from '../../offline/call-hooks.js';
import { readLines } from '../../offline/files.js';
import { loadProgram } from '../../offline/program.js';
import { Session } from '../../offline/session.js';
import { readTape } from '../../offline/stored.js';
import { LONGEST } from './editor.js';

/** @typedef {Omit<Format.Base, 'given' | 'key'>} Call */

const QUESTION = /^"get",(\d+),"(value|responseText)"$/;
/** A single word, a number, a date or a colour may come from a list or a picker, which give nothing else. */
const PICKED = /^([a-z_-]*|[\d:.TW-]*|#[\da-f]{6})$/i;
/** For each function and tape. */
const MOST_CALLS = 16;
/** Of the texts in an outcome. A number in the text may ask for a result of any size. */
const MOST_CHARACTERS = 200_000;

/** @type {(tape: Format.Tape) => Map<unknown, boolean>} Each, and whether it is one line. */
function freeTexts({ reads, facts, hosts, steps }) {
  const texts = new Map();
  /** @type {(text: unknown, oneLine: boolean) => unknown} */
  const add = (text, oneLine) => typeof text === 'string' && !PICKED.test(text) && texts.set(text, oneLine);
  for (const { turn, with: operands } of steps) if (turn === 'settle' && operands?.[1]) add(operands[2], false);
  for (const [question, answers] of Object.entries(reads)) {
    const [, id, member] = QUESTION.exec(question) ?? [];
    const maxLength = member === 'value' ? Number(facts[headOf('field', Number(id), '')]?.at(-1)) : NaN;
    if (member === 'responseText' || maxLength < 0 || maxLength >= LONGEST)
      for (const answer of answers) add(answer, hosts[Number(id)][2] === 'HTMLInputElement');
  }
  return texts;
}

/**
 * The outermost calls that get a free text and have no effect. One further in may count on what its caller checked,
 * and the tape cannot answer an effect with another text in it.
 * @type {(session: Session, texts: Map<unknown, boolean>, tested: Set<string | null>) => Call[]}
 */
function callsWith(session, texts, tested) {
  const { monitor, port, tape } = session;
  /** @type {Call[]} */
  const found = [];
  /** @type {import('../../offline/call-hooks.js').CallListener<{call: Call, taken: number, inner: number}>} */
  const listener = {
    wants: ({ id }) => tested.has(id),
    open({ fn, ordinal, args }) {
      const position = Array.prototype.findIndex.call(args, (arg) => texts.has(arg));
      if (position < 0) return null;
      const call = { function: `${fn.id}`, ordinal, position, oneLine: !!texts.get(args[position]) };
      return { call, taken: port.cursor.taken, inner: found.length };
    },
    close({ call, taken, inner }) {
      if (taken === port.cursor.taken) found.splice(inner, Infinity, call);
    },
  };
  session.install(callHooks(session, listener));
  monitor.restart(tape.work + 1e6);
  session.runWholeTape();
  return found;
}

/** @type {(job: Extract<Format.Job, {job: 'bases'}>) => Format.Base[]} */
export function bases({ tests, functions }) {
  const tape = readTape(tests.tape);
  const texts = freeTexts(tape);
  if (texts.size === 0) return [];
  const calls = callsWith(new Session(loadProgram(tests.program), tape, 'calls'), texts, new Set(functions));
  if (calls.length === 0) return [];
  /** @type {Record<string, number[]>} */
  const wanted = Object.create(null);
  for (const call of calls) (wanted[call.function] ??= []).push(call.ordinal);
  // Spread over the run, and with the last, since a text grows as it is typed.
  for (const [id, all] of Object.entries(wanted))
    wanted[id] = all.filter((_, index) => (all.length - 1 - index) % Math.ceil(all.length / MOST_CALLS) === 0);
  carve({ ...tests, wanted });

  /** @type {Format.CarvedCase[]} */
  const carved = readLines(tests.cases).map((line) => JSON.parse(line));
  return carved.flatMap(({ function: id, ordinal, given, expect }) => {
    const call = calls.find((call) => call.function === id && call.ordinal === ordinal);
    if (!call || 'threw' in expect || given.tape?.plan?.length) return [];
    const rest = { ...given, args: given.args?.with(call.position, call.oneLine), tape: 0, unchanged: 0, read: 0 };
    return { ...call, given, key: createHash('sha256').update(JSON.stringify(rest)).digest('hex') };
  });
}

/** @type {(base: Format.Base, text: string) => Format.Given} What a variation is given. */
export const varied = ({ given, position }, text) => ({
  ...given,
  args: given.args?.with(position, text),
  variation: true,
});

/**
 * A variation that throws is not pinned: it is how most code turns down a text that it never expected.
 * @type {(booted: import('../../replay/booted.js').BootedProgram, given: Format.Given, patience?: number) => {expect: Format.Expect, reached: number[]} | null}
 */
export function outcomeOf(booted, given, patience = PATIENCE.none) {
  const { thrown, state, actual, steps, reached, isGuessing } = booted.run(given, { patience });
  if (!actual || thrown || state.stale || isGuessing) return null;
  if (actual.nodes?.some((/** @type {object} */ node) => 'rejected' in node)) return null;
  let size = 0;
  /** @type {(key: string, value: unknown) => unknown} */
  const measured = (key, value) =>
    (size += typeof value === 'string' ? value.length : 1) > MOST_CHARACTERS ? 0 : value;
  const text = JSON.stringify({ ...actual, steps }, measured);
  return size > MOST_CHARACTERS ? null : { expect: JSON.parse(text), reached };
}
