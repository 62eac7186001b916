// The first difference between what a case expects and what a run did. Values compare exactly: `-0`,
// holes, the order of keys, and which objects are one and the same.

import { difference } from './effects.js';
import { sameButForHooks } from './wording.js';

/** @typedef {import('../offline/monitor.js').Finding} Finding */
/** @typedef {() => string} Path Spelt out only when there is a difference. */

const PLAIN_FIELDS = [
  'kind',
  'type',
  'offset',
  'count',
  'length',
  'pattern',
  'texts',
  'bytes',
  'removed',
  'order',
  'closed',
];
const VALUE_FIELDS = ['proto', 'inner', 'buffer', 'primitive', 'fulfilled', 'rejected'];
const UNCHANGED = ['unchanged'];

class Found {
  /** @param {Finding} finding */
  constructor(finding) {
    this.finding = finding;
  }
}

/** @type {(path: Path, key: string) => Path} */
const into = (path, key) => () =>
  `${path()}${/^\d+$/.test(key) ? `[${key}]` : key.startsWith('@@#') ? `.${key.slice(2)}` : `.${key}`}`;
/** @type {(a: any, b: any) => boolean} */
const equal = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
/** @type {(object: any, key: string) => any} */
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

export class Comparison {
  /** @type {Map<number, number>} Which new object of the run stands for which recorded one, and the reverse. */
  forward = new Map();
  /** @type {Map<number, number>} */
  backward = new Map();
  /** @type {[number, number, Path][]} */
  queue = [];
  /** @type {Finding | null} Something that could not be compared. A real difference comes first. */
  doubt = null;

  /**
   * @param {import('../replay/booted.js').BootedProgram} booted
   * @param {any} given
   * @param {any} expected
   * @param {any} actual
   */
  constructor(booted, given, expected, actual) {
    this.booted = booted;
    this.expected = expected;
    this.actual = actual;
    this.recorded = booted.printer(given, expected);
    this.replayed = booted.printer(given, actual);
  }

  /** @returns {Finding | null} */
  run() {
    const { expected, actual } = this;
    try {
      this.outcome(expected, actual, 'the result');
      this.list(expected.resumed, actual.resumed, 'the steps of its generator', (a, b, i) =>
        this.outcome(a, b, `step ${i + 1} of its generator`),
      );
      this.plain(expected.calls ?? [], actual.calls ?? [], () => 'the calls to functions that it was given');
      this.list(expected.settled, actual.settled, 'the promises that it settles', (a, b) =>
        [0, 1].forEach((i) => this.value(a[i], b[i], () => 'the promise that it settles')),
      );
      this.plain(expected.effects ?? [], actual.effects ?? [], () => 'the accepted changes to its effects');
      this.plain(expected.rejections ?? 0, actual.rejections ?? 0, () => 'the number of unhandled rejections');
      this.variables();
      for (const name of new Set([...Object.keys(expected.changes ?? {}), ...Object.keys(actual.changes ?? {})])) {
        this.fields(
          expected.changes?.[name] ?? {},
          actual.changes?.[name] ?? {},
          () => this.recorded.pathOf([name[0], Number(name.slice(1))]),
          UNCHANGED,
        );
      }
      for (const [a, b, path] of this.queue) this.node(a, b, path);
    } catch (error) {
      if (error instanceof Found) return error.finding;
      throw error;
    }
    return this.doubt;
  }

  /** @type {(where: string, recorded: string, replayed: string) => never} */
  fail(where, recorded, replayed) {
    throw new Found(difference(where, recorded, replayed === recorded ? `another ${replayed}` : replayed));
  }

  /** @type {(a: any, b: any, path: Path) => void} */
  plain(a, b, path) {
    if (!equal(a, b)) this.fail(path(), JSON.stringify(a) ?? 'none', JSON.stringify(b) ?? 'none');
  }

  /** @type {(a: any[] | undefined, b: any[] | undefined, where: string, each: (a: any, b: any, index: number) => void) => void} */
  list(a = [], b = [], where, each) {
    this.plain(a.length, b.length, () => `the number of ${where}`);
    a.forEach((item, index) => each(item, b[index], index));
  }

  /** @type {(a: any, b: any, where: string) => void} */
  outcome(a, b, where) {
    if ('threw' in a !== 'threw' in b) this.fail(where, this.recorded.outcome(a), this.replayed.outcome(b));
    this.value('threw' in a ? a.threw : a.returned, 'threw' in b ? b.threw : b.returned, () =>
      'threw' in a ? 'the error' : where,
    );
  }

  variables() {
    const [expected = {}, actual = {}] = [this.expected.variables, this.actual.variables];
    for (const name of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const id = name.replace(/ \(\d+\)$/, '');
      const [a, b] = [own(expected, name), own(actual, name)];
      if (b === undefined && !id.startsWith('window.') && !this.booted.session.program.variableById.has(id)) {
        this.doubt ??= {
          verdict: 'inconclusive',
          message: `it should change the variable ${id}, which cannot be found`,
        };
      } else
        this.value(
          a === undefined ? UNCHANGED : a,
          b === undefined ? UNCHANGED : b,
          () => `the variable ${name}`,
          id.split(/[.:]/).at(-1),
        );
    }
  }

  /** @type {(a: any, b: any, path: Path, key?: string) => void} */
  value(a, b, path, key) {
    if (a === b || sameButForHooks(a, b)) return;
    const [tagA, tagB] = [a, b].map((value) => (Array.isArray(value) ? value[0] : undefined));
    const present = ![tagA, tagB].some((tag) => tag === 'unchanged' || tag === 'hole');
    if (
      this.booted.tolerance.isOn &&
      present &&
      !(tagA !== 'new' && equal(a, b)) &&
      this.booted.tolerance.allows(a, b, key)
    )
      return;
    if (tagA === 'accessor' && tagB === 'accessor') [1, 2].forEach((i) => this.value(a[i], b[i], path));
    else if (tagA === 'new' && tagB === 'new') this.bothNew(a, b, path);
    else if (!equal(a, b) && !this.sameCode(a, b, path))
      this.fail(path(), this.recorded.value(a), this.replayed.value(b));
  }

  /** @type {(a: any[], b: any[], path: Path) => void} */
  bothNew(a, b, path) {
    if (this.forward.get(a[1]) === b[1]) return;
    // One function may serve where the original made two that were alike.
    const isCode = this.expected.nodes[a[1]].kind === 'function' && this.actual.nodes[b[1]].shared;
    if (this.forward.has(a[1]) || (this.backward.has(b[1]) && !isCode)) {
      const [same, other] = ['an object that it also holds elsewhere', 'an object of its own'];
      this.fail(path(), this.forward.has(a[1]) ? same : other, this.backward.has(b[1]) ? same : other);
    }
    this.forward.set(a[1], b[1]);
    this.backward.set(b[1], a[1]);
    this.queue.push([a[1], b[1], path]);
  }

  /** @type {(a: any, b: any, path: Path) => boolean} For two references that differ: whether one is only code that has moved. */
  sameCode(a, b, path) {
    const [recorded, replayed] = [this.recorded.nodeAt(a), this.replayed.nodeAt(b)];
    if (!recorded || !replayed) return false;
    // A closure that captured nothing may have been lifted out, or put back in.
    if (
      recorded.id &&
      recorded.id === replayed.id &&
      (a[0] === 'new' || b[0] === 'new') &&
      !recorded.vars &&
      !replayed.vars
    )
      return true;
    if (a[0] !== 'b' || b[0] !== 'new' || this.booted.pairing.objects[a[1]] !== undefined) return false;
    this.doubt ??= {
      verdict: 'inconclusive',
      message: `${path()} should be an object from boot that cannot be found`,
      missing: recorded.id && [recorded.id],
    };
    return true;
  }

  /** @type {(indexA: number, indexB: number, path: Path) => void} */
  node(indexA, indexB, path) {
    const [a, b] = [this.expected.nodes[indexA], this.actual.nodes[indexB]];
    const differ = () => this.fail(path(), this.recorded.value(['new', indexA]), this.replayed.value(['new', indexB]));
    if (
      a.kind === 'function' &&
      a.id !== b.id &&
      !this.booted.functionFor(a.id) &&
      ['function', 'bound'].includes(b.kind) &&
      !b.id
    ) {
      this.doubt ??= {
        verdict: 'inconclusive',
        message: `${path()} should be ${a.id}, which cannot be found`,
        missing: [a.id],
      };
      return;
    }
    if (
      a.kind !== b.kind ||
      a.id !== b.id ||
      (a.items?.length ?? 0) !== (b.items?.length ?? 0) ||
      a.parts?.length !== b.parts?.length
    )
      differ();
    if (b.shared && !a.shared)
      this.doubt ??= { verdict: 'inconclusive', message: `${path()} should be new, and is an object from boot` };
    if (
      'fulfilled' in a !== 'fulfilled' in b ||
      'rejected' in a !== 'rejected' in b ||
      (a.proto?.[0] !== 'new' && b.proto?.[0] !== 'new' && !equal(a.proto, b.proto))
    )
      differ();
    this.fields(a, b, path, ['hole']);
    a.parts?.forEach((/** @type {any} */ part, /** @type {number} */ i) =>
      this.value(part, b.parts[i], () => `part ${i} of ${path()}`),
    );
    // A variable that only one side captures is a matter of how the code is written.
    for (const id of Object.keys(a.vars ?? {}))
      if (own(b.vars, id) !== undefined) this.value(a.vars[id], b.vars[id], () => `the variable ${id} of ${path()}`);
  }

  /** @type {(a: any, b: any, path: Path, absent: any) => void} What nodes and changes have in common. */
  fields(a, b, path, absent) {
    const or = (/** @type {any} */ value) => (value === undefined ? absent : value);
    for (const field of ['items', 'props']) {
      for (const key of new Set([...Object.keys(a[field] ?? {}), ...Object.keys(b[field] ?? {})]))
        this.value(or(own(a[field], key)), or(own(b[field], key)), into(path, key), key);
    }
    for (const field of VALUE_FIELDS)
      this.value(or(a[field]), or(b[field]), () =>
        field === 'fulfilled' ? `the value of ${path()}` : `the ${field} of ${path()}`,
      );
    for (const field of PLAIN_FIELDS) this.plain(a[field], b[field], () => `the ${field} of ${path()}`);
    const named = (/** @type {any} */ node) => Object.keys(node.props ?? {}).filter((key) => !key.startsWith('@@'));
    this.plain(named(a), named(b), () => `the order of the keys of ${path()}`);
    this.plain(a.flags ?? {}, b.flags ?? {}, () => `the property attributes of ${path()}`);
  }
}
