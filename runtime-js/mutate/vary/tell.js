// Looks for a variation that tells an edited function from the original: one of its cases, with one value replaced.

import { PATIENCE } from '../../offline/alignment.js';
import { readLines } from '../../offline/files.js';
import { Program } from '../../offline/program.js';
import { readBoot, readTape } from '../../offline/stored.js';
import { BootedProgram } from '../../replay/booted.js';
import { summarize } from '../../replay/summary.js';
import { seeded } from '../../value/pattern.js';
import { outcomeOf } from './bases.js';
import { cpuSeconds } from './clock.js';
import { Editor, LONGEST, shrink } from './editor.js';

/** @typedef {import('../../replay/jobs.js').CaseLine} CaseLine */
/** @typedef {string | number | boolean} Plain */
/** @typedef {{holder: object, key: string}} Slot Where a case's `given` has a plain value. */
/** @typedef {{item: CaseLine, slots: Slot[], editor: Editor}} Subject */

const TRIES_A_CASE = 2000;

/** @type {(given: Format.Given) => Slot[]} An argument comes thrice, since a caller can pass anything. */
function slotsOf({ args = [], variables = [], nodes = [], changes = {} }) {
  const objects = [...nodes, ...Object.values(changes)];
  const holders = [
    ...[args, args, args],
    ...objects.flatMap(({ props, items }) => [props, items]),
    ...nodes.map(({ vars }) => vars),
  ];
  /** @type {Slot[]} */
  const slots = holders.flatMap((holder) => (holder ? Object.keys(holder).map((key) => ({ holder, key })) : []));
  slots.push(...variables.map((holder) => ({ holder, key: '2' })));
  return slots.filter(({ holder, key }) => typeof Reflect.get(holder, key) !== 'object');
}

/** @type {(editor: Editor, value: Plain) => Plain} */
function otherThan(editor, value) {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return editor.editNumber(value);
  editor.texts = [value.slice(0, LONGEST), 'x'.repeat(Math.min(Math.abs(editor.editNumber(0)), LONGEST))];
  return editor
    .pick([() => editor.pick(editor.texts), () => editor.next(), () => editor.next()])()
    .toWellFormed();
}

class Versions {
  variations = 0;

  /** @param {Extract<Format.Job, {job: 'tell'}>} job */
  constructor({ original, tests, seed }) {
    const tape = readTape(tests.tape);
    const boot = readBoot(tests.boot);
    this.original = new BootedProgram(new Program(original), tape, boot, { tolerance: tests.tolerance });
    this.today = new BootedProgram(new Program(tests.program), tape, boot, { ...tests, patience: PATIENCE.report });
    this.below = seeded(seed + 1);
  }

  /** @type {(item: CaseLine) => Subject | null} None for a case that is reshaped or was accepted. */
  subjectOf(item) {
    const editor = new Editor(this.below);
    for (const booted of [this.original, this.today]) {
      const fn = booted.functionFor(item.function);
      if (!fn || !booted.check(item).findings.passed) return null;
      editor.learnLiterals(fn);
    }
    const slots = slotsOf(item.given);
    return slots.length > 0 ? { item, slots, editor } : null;
  }

  /** @type {(item: CaseLine, slot: Slot, value: Plain) => {call: string, message: string} | null} */
  differenceWith({ function: id, given }, { holder, key }, value) {
    const recorded = Reflect.get(holder, key);
    Reflect.set(holder, key, value);
    try {
      const expect = outcomeOf(this.original, given, PATIENCE.report)?.expect;
      if (!expect) return null;
      this.variations++;
      const { findings, run } = this.today.check({ given, expect });
      const isTelling = findings.verdict === 'failed' && findings.doubts.length === 0 && !run?.isGuessing;
      // The original must agree with itself.
      if (!isTelling || !this.original.check({ given, expect }).findings.passed) return null;
      return { call: summarize(this.original, id, given, expect).call, message: `${findings.message}`.toWellFormed() };
    } finally {
      Reflect.set(holder, key, recorded);
    }
  }

  /** @type {(subject: Subject) => Format.TellingVariation | null} */
  tryOnce({ item, slots, editor }) {
    const slot = editor.pick(slots);
    const recorded = Reflect.get(slot.holder, slot.key);
    let value = otherThan(editor, recorded);
    if (!this.differenceWith(item, slot, value)) return null;
    if (typeof value === 'string')
      value = shrink(value, (text) => text.isWellFormed() && !!this.differenceWith(item, slot, text));
    const difference = this.differenceWith(item, slot, value);
    const replaced = `${JSON.stringify(value)} in the place of ${JSON.stringify(recorded).slice(0, LONGEST)}`;
    return (
      difference && { function: item.function, ...difference, replaced: replaced.toWellFormed(), text: `${value}` }
    );
  }
}

/** @type {(job: Extract<Format.Job, {job: 'tell'}>) => Format.Told} */
export function tell(job) {
  const versions = new Versions(job);
  const subjects = readLines(job.tests.cases).flatMap((line) => versions.subjectOf(JSON.parse(line)) ?? []);
  const deadline = cpuSeconds() + job.seconds;
  /** @type {Map<string, Format.TellingVariation>} */
  const telling = new Map();
  for (let round = 0; round < TRIES_A_CASE; round++) {
    for (const subject of subjects) {
      const isOpen = !telling.has(subject.item.function) && cpuSeconds() < deadline;
      const found = isOpen && versions.tryOnce(subject);
      if (found) telling.set(found.function, found);
    }
  }
  return { variations: versions.variations, telling: [...telling.values()] };
}
