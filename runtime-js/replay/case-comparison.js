// Compares what a case expects with what a run did. Each field of `expect` has a rule here, or `tsc` fails.

import { describeExchange } from '../compare/effects.js';
import { excuseForFunction } from '../compare/functions.js';
import { OutcomeComparison } from '../compare/outcomes.js';
import { Place } from '../compare/place.js';
import { isCallable, isEqual } from '../compare/structure.js';
import { calledBack } from '../offline/standards.js';
import { entryOf, indexIn, splitReference, tagOf } from '../value/encode.js';

/** @typedef {Format.Expect} Expect */
/** @typedef {(comparison: CaseComparison, a: Expect, b: Expect) => void} Rule */

/** @type {Rule} */
const outcome = (comparison, a, b) => comparison.outcome(a, b, 'the result');

/** @type {(field: 'calls' | 'moreCallbacks' | 'rejections', kind: Format.DifferenceKind, where: string) => Rule} */
const plain = (field, kind, where) => (comparison, a, b) => {
  if (!isEqual(a[field], b[field]))
    comparison.differ(kind, Place.root(where), `${a[field] ?? 'none'}`, `${b[field] ?? 'none'}`);
};

/** @type {Record<keyof Expect, Rule>} In the order in which differences are reported. */
const RULES = {
  returned: outcome,
  threw: outcome,
  resumed: (comparison, a, b) =>
    comparison.list('outcome', 'the steps of its generator', a.resumed, b.resumed, (x, y, i) =>
      comparison.outcome(x, y, `step ${i + 1} of its generator`),
    ),
  calls: plain('calls', 'callbacks', 'the calls to functions that it was given'),
  callbacks: (comparison, a, b) => comparison.callbacks(a.callbacks ?? [], b.callbacks ?? []),
  moreCallbacks: plain('moreCallbacks', 'callbacks', 'the further calls to functions that it was given'),
  settled: (comparison, a, b) =>
    comparison.list('callbacks', 'the promises that it settles', a.settled, b.settled, (x, y) =>
      x.forEach((part, i) => comparison.value(part, y[i], Place.root('the promise that it settles'))),
    ),
  rejections: plain('rejections', 'outcome', 'the number of unhandled rejections'),
  rejected(comparison, { rejected: a = [] }, { rejected: b = [] }) {
    if (a.length === b.length)
      a.forEach((reason, i) => comparison.value(reason, b[i], Place.root('the unhandled rejection')));
  },
  variables: (comparison, a, b) => comparison.variables(a.variables ?? {}, b.variables ?? {}),
  changes: (comparison, a, b) => comparison.changes(a.changes ?? {}, b.changes ?? {}),
  handed: (comparison, a, b) => comparison.handed(a.handed ?? {}, b.handed ?? {}),
  // Each is reached by way of a reference.
  nodes: (comparison) => comparison.finish(),
  atReturn: (comparison, a, b) => comparison.atReturn(a.atReturn, b.atReturn),
  // The run was given those that are accepted, and has told of each other.
  effects: () => {},
  // What a run costs is no behaviour.
  steps: () => {},
};
const FIELDS = /** @type {(keyof Expect)[]} */ (Object.keys(RULES));

/** @type {Record<keyof Format.AtReturn, (comparison: CaseComparison, a: Format.AtReturn, b: Format.AtReturn) => void>} */
const AT_RETURN_RULES = {
  taken(comparison, a, b) {
    if (a.taken !== b.taken)
      comparison.differ('timing', Place.root('the number of its effects'), `${a.taken}`, `${b.taken}`);
  },
  variables: RULES.variables,
  changes: RULES.changes,
  nodes: RULES.nodes,
};

export class CaseComparison extends OutcomeComparison {
  /** Whether this compares the state at the return, of a call that goes on after it. */
  isAtReturn = false;

  /**
   * @param {import('../compare/findings.js').Findings} findings
   * @param {import('./booted.js').BootedProgram} booted
   * @param {Format.Given} given
   * @param {Expect} expected
   * @param {Expect} actual
   */
  constructor(findings, booted, given, expected, actual) {
    super(findings, booted.tolerance, booted.printer(given, expected), booted.printer(given, actual));
    this.renames = booted.program.properties;
    this.booted = booted;
    this.given = given;
    this.expected = expected;
    this.actual = actual;
  }

  run() {
    const { expected, actual } = this;
    const unknown = Object.keys({ ...expected, ...actual }).find((field) => !Object.hasOwn(RULES, field));
    if (unknown) throw new Error(`a case has the unknown field ${unknown}`);
    for (const field of FIELDS) if (field in expected || field in actual) RULES[field](this, expected, actual);
  }

  /** @type {OutcomeComparison['differ']} */
  differ(kind, place, recorded, replayed) {
    if (!this.isAtReturn) return super.differ(kind, place, recorded, replayed);
    super.differ(
      kind,
      Place.root(() => `${place.describe()} when the call returns`, place.key),
      recorded,
      replayed,
    );
  }

  /** @type {<T>(kind: Format.DifferenceKind, what: string, a: T[] | undefined, b: T[] | undefined, each: (a: T, b: T, index: number) => void) => void} */
  list(kind, what, a = [], b = [], each) {
    if (a.length !== b.length) this.differ(kind, Place.root(`the number of ${what}`), `${a.length}`, `${b.length}`);
    a.slice(0, b.length).forEach((item, index) => each(item, b[index], index));
  }

  /** @type {(a: Format.Callback[], b: Format.Callback[]) => void} */
  callbacks(a, b) {
    /** @type {(printer: import('../compare/print.js').Printer, call: Format.Callback | undefined) => string} */
    const words = (printer, call) => {
      if (!call) return 'no such call';
      const args = call.args.map((value) => (tagOf(value) === 'unset' ? '…' : printer.value(value, 1)));
      return `${printer.value(call.callee)}(${args.join(', ')}) after ${call.after} host steps${call.later ? ', later' : ''}`;
    };
    for (let i = 0; i < Math.max(a.length, b.length); i++) {
      const place = Place.root(`call ${i + 1} to a function that it was given`);
      const { args: x = [], ...frameA } = a[i] ?? {};
      const { args: y = [], ...frameB } = b[i] ?? {};
      const isUnknown = tagOf(x[0]) === 'unset' || tagOf(y[0]) === 'unset';
      // After one call too many or too few, each further one would differ.
      if (!isEqual(frameA, frameB) || (x.length !== y.length && !isUnknown))
        return this.differ('callbacks', place, words(this.recorded, a[i]), words(this.replayed, b[i]));
      if (isUnknown) this.tolerance.lenient('function-form');
      else x.forEach((value, position) => this.value(value, y[position], place.part(`argument ${position + 1}`)));
    }
  }

  /** @type {(a: Record<string, Format.Value>, b: Record<string, Format.Value>) => void} */
  variables(a, b) {
    for (const name of Object.keys({ ...a, ...b })) {
      const id = name.replace(/ \(\d+\)$/, '');
      const replayed = entryOf(b, name);
      if (replayed === undefined && !id.startsWith('window.') && !this.booted.program.variableById.has(id))
        this.findings.doubts.push({
          cause: 'missing-variable',
          message: `it should change the variable ${id}, which cannot be found`,
        });
      else this.write(entryOf(a, name), replayed, Place.root(`the variable ${name}`, id));
    }
  }

  /** @type {(a: Record<string, Format.Change>, b: Record<string, Format.Change>) => void} */
  changes(a, b) {
    for (const name of Object.keys({ ...a, ...b }))
      this.change(
        a[name] ?? {},
        b[name] ?? {},
        Place.root(() => this.recorded.pathOf(splitReference(name))),
      );
  }

  /** @type {(a: Record<string, Format.Value>, b: Record<string, Format.Value>) => void} An effect that only one side has is a difference already. */
  handed(a, b) {
    const { tape, program } = this.booted;
    for (const [name, recorded] of Object.entries(a)) {
      const replayed = b[name];
      if (replayed === undefined) continue;
      const place = Place.root(
        () => `what it hands over in ${describeExchange(tape, `${tape.steps[parseInt(name)].do}`)}`,
      );
      const [x, y] = [codeBehind(this.recorded, recorded), codeBehind(this.replayed, replayed)];
      const isSameCode = x?.id === y?.id && x?.isBound === y?.isBound;
      const excuse =
        x &&
        y &&
        !isSameCode &&
        excuseForFunction({
          recordedExists: !x.id || program.functionById.has(x.id),
          todayIsKnown: !!y.id && y.id !== x.id,
          isCalled: calledBack(tape).has(name),
        });
      if (excuse) this.tolerance.lenient(excuse);
      else this.value(recorded, replayed, place);
    }
  }

  /** @type {(a: Format.AtReturn | undefined, b: Format.AtReturn | undefined) => void} Where there is none, the call had done all by then. */
  atReturn(a, b) {
    // What differs at the end mostly did so at the return, and would be told twice.
    const isAlone = this.findings.differences.length === 0;
    if (!a || !b) {
      const words = (/** @type {unknown} */ side) =>
        side ? 'partly after the call has returned' : 'before the call returns';
      if (isAlone) this.differ('timing', Place.root('its work'), words(a), words(b));
      return;
    }
    const known = new Set(this.findings.differences.map(({ where }) => `${where} when the call returns`));
    const comparison = new CaseComparison(this.findings, this.booted, this.given, a, b);
    comparison.isAtReturn = true;
    for (const rule of Object.values(AT_RETURN_RULES)) rule(comparison, a, b);
    this.findings.differences = this.findings.differences.filter(({ where }) => !known.has(where));
  }

  /** @type {OutcomeComparison['references']} */
  references(a, b, place) {
    const [isNewA, isNewB] = [tagOf(a) === 'new', tagOf(b) === 'new'];
    const [recorded, replayed] = [this.recorded.nodeAt(a), this.replayed.nodeAt(b)];
    if (isNewA === isNewB || !recorded || !replayed) return super.references(a, b, place);
    // A closure that captured nothing may have been lifted out, or put back in.
    if (recorded.id && recorded.id === replayed.id && !recorded.vars && !replayed.vars)
      return void this.tolerance.lenient('lifted-closure');
    const index = indexIn(a, 'b');
    if (index < 0 || this.booted.pairing.objects[index] !== undefined) return super.references(a, b, place);
    const message = `${place.describe()} should be an object from boot that cannot be found`;
    this.findings.doubts.push({ cause: 'missing-object', message, missing: recorded.id ?? undefined });
  }

  /** @type {OutcomeComparison['unlike']} */
  unlike(a, b, place) {
    const isGone = a.id && !this.booted.functionFor(a.id) && (b.kind === 'function' || b.kind === 'bound') && !b.id;
    if (!a.id || !isGone) return super.unlike(a, b, place);
    this.findings.doubts.push({
      cause: 'missing-function',
      message: `${place.describe()} should be ${a.id}, which cannot be found`,
      missing: a.id,
    });
  }
}

/** @type {(printer: import('../compare/print.js').Printer, value: Format.Value | undefined) => {id: string | null, isBound: boolean} | undefined} */
function codeBehind(printer, value) {
  const node = printer.nodeAt(value);
  if (node?.kind === 'bound') return { id: codeBehind(printer, node.parts?.[0])?.id ?? null, isBound: true };
  return isCallable(node) || tagOf(value) === 'l' ? { id: node?.id ?? null, isBound: false } : undefined;
}
