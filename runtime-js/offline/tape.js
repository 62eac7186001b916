// A tape: one load's exchanges with the host, folded from the recorder's lines into tables.

import { INEXACT } from '../host/language.js';
import { encodePrimitive } from '../value/primitive.js';

/** @type {(exchange: Format.Exchange) => string} */
const textOf = (exchange) => JSON.stringify(exchange).slice(1, -1);

/** @type {(lines: string[]) => Format.Tape} */
export function foldTape(lines) {
  const { version, page, origin, locale, timeZone, globals, lacks } = JSON.parse(lines[0]);
  /** @type {Format.Tape} */
  const tape = {
    version,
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
  if (lacks?.length > 0) tape.lacks = lacks;
  for (const line of lines) {
    if (line.startsWith('{"type":"tape"')) for (const event of JSON.parse(line).events) fold(tape, event);
  }
  tape.rounding = [...new Map(tape.rounding.map((row) => [`${row.slice(0, 3)}`, row])).values()];
  // A worker has no such event: its boot is its scripts, or the text of its blob.
  if (tape.boot < 0)
    tape.boot = tape.steps.findIndex(
      (step, at) => at > 0 && step.turn && step.turn !== 'script' && step.in === undefined,
    );
  if (tape.boot < 0) tape.boot = tape.steps.length;
  return tape;
}

/** @type {(tape: Format.Tape, event: Format.TapeEvent) => unknown} */
function fold(tape, event) {
  const { steps } = tape;
  switch (event[0]) {
    case 'host':
      return (tape.hosts[event[1]] = [event[2], event[3], event[4]]);
    case 'role': {
      const [, id, ...roles] = event;
      return ((tape.roles ??= {})[id] = roles);
    }
    case 'twin':
      return ((tape.twins ??= {})[event[1]] = event[2]);
    case 'value':
      return (tape.values[event[1]] = event[2]);
    case 'read':
      return (tape.reads[textOf(event[1])] ??= []).push(steps.length, event[3], event[2]);
    case 'fact':
      return (tape.facts[textOf(event[1])] ??= []).push(steps.length, event[2]);
    case 'layout':
      return (tape.layoutReads ??= []).push(textOf(event[1]));
    case 'series':
      return (tape.series[event[1]] ??= []).push(steps.length, event[2]);
    case 'do':
      return steps.push({ do: textOf(event[1]) });
    case 'got':
      return (steps[event[1]].got = event[2]);
    case 'wrote':
      return (steps[event[1]].wrote ??= []).push([event[2], event[3], event[4]]);
    case 'detached':
      return (steps[event[1]].detached ??= []).push(event[2]);
    case 'turn': {
      const [, parent, turn, ...operands] = event;
      return steps.push({ turn, in: parent < 0 ? undefined : parent, with: operands });
    }
    case 'atOnce':
      return (steps[steps.length - 1].atOnce = true);
    case 'queues':
      steps[event[1]].queues = true;
      return (steps[steps.length - 1].queuedBy = event[1]);
    case 'math':
      return keepDifferences(event[1], tape.rounding);
    case 'booted':
      if (event.length > 1) tape.names = event.slice(1);
      return (tape.boot = steps.length);
    case 'leaving':
      return (tape.left = true);
    default:
      throw new Error(`the trace has an unknown event: ${JSON.stringify(/** @satisfies {never} */ (event))}`);
  }
}

/** @type {(encoded: string, into: Format.Tape['rounding']) => void} */
function keepDifferences(encoded, into) {
  const numbers = new Float64Array(new Uint8Array(Buffer.from(encoded, 'base64')).buffer);
  for (let at = 0; at < numbers.length; at += 4) {
    const [index, x, y, result] = numbers.subarray(at, at + 4);
    const name = INEXACT[index];
    if (!Object.is(Reflect.get(Math, name)(x, y), result))
      into.push([name, encodePrimitive(x), encodePrimitive(y), encodePrimitive(result)]);
  }
}

/** @type {(list: unknown[], stride: number, epoch: number) => number} The first entry at or after an epoch. Each starts with its own. */
export function seek(list, stride, epoch) {
  let low = 0;
  for (let high = list.length / stride; low < high; ) {
    const middle = (low + high) >>> 1;
    if (/** @type {number} */ (list[middle * stride]) < epoch) low = middle + 1;
    else high = middle;
  }
  return low * stride;
}

/** @type {(tape: Format.Tape, question: string, epoch: number) => unknown[]} The items of a fact that is a list. */
export function factList(tape, question, epoch) {
  const facts = tape.facts[question] ?? [];
  const list = facts[seek(facts, 2, epoch + 1) - 1];
  return Array.isArray(list) ? list.slice(1) : [];
}
