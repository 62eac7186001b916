// The one comparison of stored values. Values compare exactly: `-0`, holes, the order of keys and their attributes.
//
// Each field of a node and of a change has a rule here, or `tsc` fails. A subclass says which objects are one and the
// same, and may excuse a difference, by the name of a leniency.

import { entryOf, tagOf } from '../value/encode.js';
import { bytesInWords } from '../value/spans.js';
import { sameButForHooks, sameButForStack } from './wording.js';

/** @typedef {Format.Value} Value */
/** @typedef {Format.Node} Node */
/** @typedef {import('./place.js').Place} Place */
/** @typedef {Record<string, Value>} Entries */
/** @typedef {(comparison: Comparison, a: Node, b: Node, place: Place) => void} NodeRule */
/** @typedef {(comparison: Comparison, a: Format.Change, b: Format.Change, place: Place) => void} ChangeRule */

/** @type {(a: unknown, b: unknown) => boolean} */
export const isEqual = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @type {(tag: string | undefined) => boolean} Whether a value with this tag has a node. */
const hasNode = (tag) => tag === 'b' || tag === 'r' || tag === 'new';

/** @type {(node: Node | undefined) => boolean} */
export const isCallable = (node) => ['function', 'bound', 'compiled', 'native', 'settler'].includes(node?.kind ?? '');

/** @type {Record<string, string>} */
const TYPES = { n: 'number', i: 'bigint', s: 'symbol', u: 'nothing' };

/** @type {(value: Value) => string | undefined} Of a primitive. */
const typeOf = (value) => (value === null ? 'nothing' : typeof value === 'object' ? TYPES[value[0]] : typeof value);

/** For what `node` has compared before it comes to the rules. */
const COMPARED_FIRST = () => {};

/** @type {(field: 'inner' | 'primitive' | 'pattern' | 'texts' | 'bytes') => NodeRule} */
const content = (field) => (comparison, a, b, place) => comparison.content(a, b, field, place);

/** @type {(field: 'type' | 'offset' | 'count' | 'length' | 'of' | 'later', kind: Format.DifferenceKind) => NodeRule} */
const plain = (field, kind) => (comparison, a, b, place) => {
  if (a[field] !== b[field]) comparison.differ(kind, place.part(`the ${field}`), `${a[field]}`, `${b[field]}`);
};

/** @type {(field: 'buffer' | 'above' | 'prototypeOf', words: string) => NodeRule} */
const linked = (field, words) => (comparison, a, b, place) =>
  comparison.value(a[field] ?? null, b[field] ?? null, place.part(words));

/** @type {(field: 'fulfilled' | 'rejected', words: string) => NodeRule} */
const settled = (field, words) => (comparison, a, b, place) => {
  const [recorded, replayed] = [a[field], b[field]];
  if (recorded !== undefined && replayed !== undefined) comparison.value(recorded, replayed, place.part(words));
  else comparison.nodesDiffer('outcome', a, b, place);
};

/** @type {Record<keyof Node, NodeRule>} A rule runs if either side has its field. */
const NODE_RULES = {
  kind: COMPARED_FIRST,
  id: COMPARED_FIRST,
  proto: (comparison, a, b, place) => comparison.prototypes(a, b, place),
  props: (comparison, a, b, place) => comparison.properties(a, b, place),
  flags: (comparison, a, b, place) => comparison.flags(a, b, place),
  closed: (comparison, a, b, place) => comparison.extensibility(a, b, place),
  itemFlags: (comparison, a, b, place) => comparison.extensibility(a, b, place),
  items: (comparison, a, b, place) => comparison.items(a, b, place),
  inner: content('inner'),
  primitive: content('primitive'),
  pattern: content('pattern'),
  texts: content('texts'),
  bytes: content('bytes'),
  type: plain('type', 'other-kind'),
  offset: plain('offset', 'primitive'),
  count: plain('count', 'length'),
  length: plain('length', 'length'),
  of: plain('of', 'other-kind'),
  later: plain('later', 'timing'),
  buffer: linked('buffer', 'the buffer'),
  above: linked('above', 'the parent'),
  prototypeOf: linked('prototypeOf', 'the class'),
  fulfilled: settled('fulfilled', 'the value'),
  rejected: settled('rejected', 'the reason'),
  parts: (comparison, a, b, place) => comparison.parts(a, b, place),
  scope: (comparison, a, b, place) => comparison.scopes(a.scope, b.scope, place),
  parent: (comparison, a, b, place) => comparison.scopes(a.parent, b.parent, place),
  vars: (comparison, a, b, place) => comparison.captured(a.vars ?? {}, b.vars ?? {}, place),
  shared: (comparison, a, b, place) => comparison.sharing(a, b, place),
};

/** @type {(field: keyof Format.Change, kind: Format.DifferenceKind, words: string) => ChangeRule} */
const changed = (field, kind, words) => (comparison, a, b, place) => {
  if (isEqual(a[field], b[field])) return;
  const [recorded, replayed] = [a[field], b[field]].map((value) => JSON.stringify(value) ?? '(unchanged)');
  comparison.differ(kind, place.part(words), recorded, replayed);
};

/** @type {ChangeRule} */
const changedBytes = (comparison, a, b, place) => {
  if (a.offset === b.offset && a.bytes === b.bytes) return;
  const kind = a.bytes === undefined ? 'write-extra' : b.bytes === undefined ? 'write-missing' : 'primitive';
  const show = (/** @type {Format.Change} */ { bytes, offset }) =>
    bytes === undefined ? '(unchanged)' : `from ${offset}: ${bytesInWords(bytes)}`;
  comparison.differ(kind, place.part('the bytes'), show(a), show(b));
};

/** @type {Record<keyof Format.Change, ChangeRule>} */
const CHANGE_RULES = {
  proto: (comparison, a, b, place) => comparison.write(a.proto, b.proto, place.part('the prototype')),
  inner: (comparison, a, b, place) => comparison.write(a.inner, b.inner, place.part('the content')),
  items: (comparison, a, b, place) => comparison.writes(a.items ?? {}, b.items ?? {}, place),
  props(comparison, a, b, place) {
    comparison.writes(a.props ?? {}, b.props ?? {}, place);
    comparison.order(a, b, place);
  },
  flags: (comparison, a, b, place) => comparison.flags(a, b, place),
  removed: changed('removed', 'key-removed', 'the removed keys'),
  order: changed('order', 'key-order', 'the order of the keys'),
  length: changed('length', 'length', 'the length'),
  closed: changed('closed', 'attributes', 'the closing'),
  itemFlags: changed('itemFlags', 'attributes', 'the attributes of the items'),
  offset: changedBytes,
  bytes: changedBytes,
};

/** @type {(flags: number) => string} */
const flagsText = (flags) =>
  ['read-only', 'not enumerable', 'not configurable'].filter((_, bit) => flags & (1 << bit)).join(', ') || 'plain';

/** @type {(node: Node) => string} */
const extensibilityText = ({ closed, itemFlags }) =>
  !closed ? 'extensible' : itemFlags ? `not extensible, with items that are ${flagsText(itemFlags)}` : 'not extensible';

export class Comparison {
  /** @type {Map<string, string> | undefined} Today's name for each recorded key that has another. */
  renames = undefined;

  /**
   * @param {import('./findings.js').Findings} findings
   * @param {import('./tolerance.js').Tolerance} tolerance
   * @param {import('./print.js').Printer} recorded
   * @param {import('./print.js').Printer} replayed
   */
  constructor(findings, tolerance, recorded, replayed) {
    this.findings = findings;
    this.tolerance = tolerance;
    this.recorded = recorded;
    this.replayed = replayed;
  }

  /** @type {(kind: Format.DifferenceKind, place: Place, recorded: string, replayed: string) => void} */
  differ(kind, place, recorded, replayed) {
    if (!this.findings.isFull())
      this.findings.differ({ kind, where: place.describe(), key: place.key, recorded, replayed });
  }

  /** @type {(kind: Format.DifferenceKind, a: Value, b: Value, place: Place) => void} */
  valuesDiffer(kind, a, b, place) {
    this.differ(kind, place, this.recorded.value(a), this.replayed.value(b));
  }

  /** @type {(kind: Format.DifferenceKind, a: Node, b: Node, place: Place) => void} */
  nodesDiffer(kind, a, b, place) {
    this.differ(kind, place, this.recorded.node(a), this.replayed.node(b));
  }

  /** @type {(a: Value, b: Value, place: Place) => void} */
  value(a, b, place) {
    if (a === b) return;
    const tagA = tagOf(a);
    const tagB = tagOf(b);
    if (this.tolerance.isOn && tagA !== 'hole' && tagB !== 'hole' && this.isMasked(a, b, place)) return;
    if (tagA === 'accessor' || tagB === 'accessor') return this.accessors(a, b, place);
    if (hasNode(tagA) || hasNode(tagB)) return this.references(a, b, place);
    if ((tagA && isEqual(a, b)) || this.isTolerated(a, b)) return;
    this.valuesDiffer(this.kindOfDifference(a, b), a, b, place);
  }

  /** @type {(a: Value, b: Value, place: Place) => boolean} A variable goes by the last part of its id. */
  isMasked(a, b, { key, words }) {
    const name = words === undefined ? key : key?.split(/[.:]/).at(-1);
    if (!this.tolerance.keys.has(name)) return false;
    return (tagOf(a) !== 'new' && isEqual(a, b)) || this.tolerance.hit(`key ${name}`);
  }

  /** @type {(a: Value, b: Value) => boolean} */
  isTolerated(a, b) {
    const { tolerance } = this;
    if (sameButForHooks(a, b)) return tolerance.lenient('engine-wording');
    if (sameButForStack(a, b)) return tolerance.lenient('stack');
    return tolerance.isOn && tolerance.allows(a, b);
  }

  /** @type {(a: Value, b: Value) => Format.DifferenceKind} For two values that are not the same. */
  kindOfDifference(a, b) {
    if (tagOf(a) === 'hole') return 'key-added';
    if (tagOf(b) === 'hole') return 'key-removed';
    const types = [typeOf(a), typeOf(b)];
    if (types[0] && types[1]) return types[0] === types[1] || types.includes('nothing') ? 'primitive' : 'other-kind';
    if (types[0] || types[1]) return 'other-kind';
    const [x, y] = [this.recorded.nodeAt(a), this.replayed.nodeAt(b)];
    const isCode = (isCallable(x) || tagOf(a) === 'l') && (isCallable(y) || tagOf(b) === 'l');
    if (isCode) return x?.id && x.id === y?.id ? 'aliasing' : 'other-function';
    if (tagOf(a) === 'h' && tagOf(b) === 'h') return 'aliasing';
    return x && y && (x.of ?? x.kind ?? 'object') === (y.of ?? y.kind ?? 'object') ? 'aliasing' : 'other-kind';
  }

  /** @type {(a: Value, b: Value, place: Place) => void} At least one has a node. Without a subclass, they must be one. */
  references(a, b, place) {
    if (!isEqual(a, b)) this.valuesDiffer(this.kindOfDifference(a, b), a, b, place);
  }

  /** @type {(a: Value, b: Value, place: Place) => void} At least one is an accessor. */
  accessors(a, b, place) {
    if (!Array.isArray(a) || !Array.isArray(b) || a[0] !== 'accessor' || b[0] !== 'accessor')
      return this.valuesDiffer('other-kind', a, b, place);
    this.value(a[1], b[1], place.part('the getter'));
    this.value(a[2], b[2], place.part('the setter'));
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  node(a, b, place) {
    if (a.kind !== b.kind || (a.id ?? null) !== (b.id ?? null)) return this.unlike(a, b, place);
    // A field that has no rule throws.
    for (const field in a) NODE_RULES[/** @type {keyof Node} */ (field)](this, a, b, place);
    for (const field in b) if (!(field in a)) NODE_RULES[/** @type {keyof Node} */ (field)](this, a, b, place);
  }

  /** @type {(a: Node, b: Node, place: Place) => void} For two kinds of object, or two functions. */
  unlike(a, b, place) {
    this.nodesDiffer(isCallable(a) && isCallable(b) ? 'other-function' : 'other-kind', a, b, place);
  }

  /** @type {(a: Format.Change, b: Format.Change, place: Place) => void} */
  change(a, b, place) {
    for (const field in { ...a, ...b }) CHANGE_RULES[/** @type {keyof Format.Change} */ (field)](this, a, b, place);
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  prototypes(a, b, place) {
    if (a.proto === undefined || b.proto === undefined) return this.nodesDiffer('other-kind', a, b, place);
    if (tagOf(a.proto) === 'new' || tagOf(b.proto) === 'new')
      return this.value(a.proto, b.proto, place.part('the prototype'));
    // Callers tell errors apart by their class.
    if (!isEqual(a.proto, b.proto)) this.nodesDiffer(a.kind === 'error' ? 'outcome' : 'other-kind', a, b, place);
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  properties(a, b, place) {
    const recorded = a.props ?? {};
    const replayed = b.props ?? {};
    const keys = Object.keys(recorded);
    const keysToday = Object.keys(replayed);
    let isAligned = keys.length === keysToday.length;
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      isAligned &&= key === keysToday[i];
      const today = isAligned ? replayed[key] : entryOf(replayed, key);
      if (today === undefined) this.oneSided(recorded[key], undefined, place.at(key), a, b);
      else if (recorded[key] !== today) this.value(recorded[key], today, place.at(key));
    }
    if (isAligned) return;
    for (const key of keysToday)
      if (!Object.hasOwn(recorded, key)) this.oneSided(undefined, replayed[key], place.at(key), a, b);
    this.order(a, b, place);
  }

  /** @type {(a: Value | undefined, b: Value | undefined, place: Place, holderA: Node, holderB: Node) => void} For a key that one side lacks. */
  oneSided(a, b, place, _holderA, _holderB) {
    this.valuesDiffer(
      a === undefined ? 'key-added' : 'key-removed',
      a === undefined ? ['hole'] : a,
      b === undefined ? ['hole'] : b,
      place,
    );
  }

  /** @type {(key: string, a: Pick<Node, 'props'>, b: Pick<Node, 'props'>) => Format.Leniency | undefined} Why the place and the attributes of a key that both have do not count. */
  excuseForLayout(_key, _a, _b) {
    return undefined;
  }

  /** @type {(a: Pick<Node, 'props'>, b: Pick<Node, 'props'>, place: Place) => void} Of the keys that both have. Private names have none. */
  order(a, b, place) {
    /** @type {(one: Entries, other: Entries) => string[]} */
    const common = (one, other) =>
      Object.keys(one).filter((key) => Object.hasOwn(other, key) && !(this.renames?.get(key) ?? key).startsWith('@@#'));
    const all = [common(a.props ?? {}, b.props ?? {}), common(b.props ?? {}, a.props ?? {})];
    if (isEqual(all[0], all[1])) return;
    const [recorded, replayed] = all.map((keys) => keys.filter((key) => !this.excuseForLayout(key, a, b)));
    if (isEqual(recorded, replayed)) this.tolerance.lenient('function-form');
    else
      this.differ('key-order', place.part('the order of the keys'), JSON.stringify(recorded), JSON.stringify(replayed));
  }

  /** @type {(a: Pick<Node, 'props' | 'flags'>, b: Pick<Node, 'props' | 'flags'>, place: Place) => void} */
  flags(a, b, place) {
    for (const key of [...Object.keys(a.flags ?? {}), ...Object.keys(b.flags ?? {})]) {
      const recorded = entryOf(a.flags, key) ?? 0;
      const replayed = entryOf(b.flags, key) ?? 0;
      // A key that only one side has is a difference already.
      if (recorded === replayed || entryOf(a.props, key) === undefined || entryOf(b.props, key) === undefined) continue;
      const excuse = this.excuseForLayout(key, a, b);
      if (excuse) this.tolerance.lenient(excuse);
      else this.differ('attributes', place.at(key).part('the attributes'), flagsText(recorded), flagsText(replayed));
    }
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  extensibility(a, b, place) {
    if (a.closed !== b.closed || a.itemFlags !== b.itemFlags)
      this.differ('attributes', place.part('the attributes'), extensibilityText(a), extensibilityText(b));
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  items(a, b, place) {
    const recorded = a.items ?? [];
    const replayed = b.items ?? [];
    if (recorded.length !== replayed.length) return this.lengthsDiffer(a, b, place);
    for (let i = 0; i < recorded.length; i++)
      if (recorded[i] !== replayed[i]) this.value(recorded[i], replayed[i], place.at(`${i}`));
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  lengthsDiffer(a, b, place) {
    this.nodesDiffer('length', a, b, place);
  }

  /** @type {(a: Node, b: Node, field: 'inner' | 'primitive' | 'pattern' | 'texts' | 'bytes', place: Place) => void} */
  content(a, b, field, place) {
    if (isEqual(a[field], b[field])) return;
    // A mask is for texts, and must not match the digits of base64.
    const isBytes = field === 'bytes' || a.kind === 'buffer';
    if (!isBytes && this.tolerance.isOn && this.tolerance.allows(a[field], b[field])) return;
    const [recorded, replayed] = [a[field], b[field]].map((value) =>
      isBytes ? bytesInWords(`${value}`) : (JSON.stringify(value) ?? 'none'),
    );
    this.differ('primitive', place.part(isBytes ? 'the bytes' : 'the content'), recorded, replayed);
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  parts(a, b, place) {
    const recorded = a.parts ?? [];
    const replayed = b.parts ?? [];
    if (recorded.length !== replayed.length) return this.nodesDiffer('length', a, b, place);
    recorded.forEach((part, i) => this.value(part, replayed[i], place.part(`part ${i}`)));
  }

  /** @type {(a: Value | undefined, b: Value | undefined, place: Place) => void} */
  scopes(a, b, place) {
    this.value(a ?? null, b ?? null, place.part('the scope'));
  }

  /** @type {(a: Entries, b: Entries, place: Place) => void} What only one side captures is a matter of how the code is written. */
  captured(a, b, place) {
    for (const id of Object.keys({ ...a, ...b })) {
      const [recorded, replayed] = [entryOf(a, id), entryOf(b, id)];
      if (recorded === undefined || replayed === undefined) this.tolerance.lenient('one-sided-variable');
      else this.value(recorded, replayed, place.part(`the variable ${id}`, id));
    }
  }

  /** @type {(a: Node, b: Node, place: Place) => void} */
  sharing(a, b, place) {
    if (b.shared && !a.shared)
      this.findings.doubts.push({
        cause: 'shared-object',
        message: `${place.describe()} should be new, and is an object from boot`,
      });
    else if (a.shared && !b.shared) this.differ('aliasing', place, 'an object from boot', 'a new object');
  }

  /** @type {(a: Entries, b: Entries, place: Place) => void} */
  writes(a, b, place) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)]))
      this.write(entryOf(a, key), entryOf(b, key), place.at(key));
  }

  /** @type {(a: Value | undefined, b: Value | undefined, place: Place) => void} A side that has no value left the place alone. */
  write(a, b, place) {
    if (a !== undefined && b !== undefined) this.value(a, b, place);
    else if (a !== undefined) this.differ('write-missing', place, this.recorded.value(a), '(unchanged)');
    else if (b !== undefined) this.differ('write-extra', place, '(unchanged)', this.replayed.value(b));
  }
}
