// Stored values as short text for people. Two primitives that differ never print alike.

import { indexIn, joinReference, splitReference } from '../value/encode.js';
import { hostName } from './effects.js';
import { clip } from './findings.js';
import { accessOf } from './place.js';
import { plainWording, showPrimitive } from './wording.js';

/** @typedef {Format.Value} Value */
/** @typedef {import('../value/encode.js').Reference} Reference */

/**
 * What references lead to. A case has all of these, and a probe's result only `new`.
 * @typedef {object} Sources
 * @property {{at(index: number): Format.Node | undefined}} [new]
 * @property {Format.Node[]} [boot]
 * @property {(index: number) => string} [bootPath]
 * @property {Format.Given} [given]
 * @property {Format.Tape} [tape]
 */

const MOST_ENTRIES = 6;
const DEPTH = 2;
/** Classes whose few numbers say it all, as in Three.js, and the keys that hold them. */
const COMPACT = [
  ['x', 'y', 'z', 'w'],
  ['_x', '_y', '_z', '_w'],
  ['_x', '_y', '_z', '_order'],
  ['x', 'y', 'z'],
  ['r', 'g', 'b'],
  ['x', 'y'],
];

/** @type {<T>(list: T[], depth: number, show: (item: T) => string) => string} */
function some(list, depth, show) {
  if (depth <= 0 && list.length > 0) return '…';
  return (
    list.slice(0, MOST_ENTRIES).map(show).join(', ') + (list.length > MOST_ENTRIES ? `, … ${list.length} in all` : '')
  );
}

export class Printer {
  /** @type {Map<string, string> | null} */
  paths = null;

  /** @param {Sources} sources */
  constructor(sources) {
    this.sources = sources;
  }

  /** @type {(value: Value | undefined) => Format.Node | undefined} */
  nodeAt(value) {
    if (!Array.isArray(value)) return undefined;
    if (value[0] === 'b') return this.sources.boot?.[value[1]];
    if (value[0] === 'r') return this.sources.given?.nodes?.[value[1]];
    return value[0] === 'new' ? this.sources.new?.at(value[1]) : undefined;
  }

  /** @type {(ref: Value) => Format.Node} For a reference that must lead somewhere. */
  nodeOf(ref) {
    const node = this.nodeAt(ref);
    if (!node) throw new Error(`there is no node for ${JSON.stringify(ref)}`);
    return node;
  }

  /** @type {(ref: Reference) => string} How a reader would reach an object from the call. */
  pathOf(ref) {
    return (this.paths ??= this.findPaths()).get(joinReference(ref)) ?? this.sharedPath(ref);
  }

  findPaths() {
    const { this: self = null, args = [], variables = [], nodes = [], changes = {} } = this.sources.given ?? {};
    /** @type {[Value, string][]} */
    const queue = [[self, 'this']];
    args.forEach((arg, i) => queue.push([arg, `args[${i}]`]));
    for (const [, id, value] of variables) queue.push([value, id]);
    for (const node of nodes) for (const [id, value] of Object.entries(node.vars ?? {})) queue.push([value, id]);
    /** @type {(holder: Format.Node | Format.Change, path: string) => void} */
    const enter = ({ items, props }, path) => {
      for (const [key, value] of Object.entries({ .../** @type {Record<string, Value>} */ (items), ...props }))
        queue.push([value, path + accessOf(key)]);
    };
    for (const [name, change] of Object.entries(changes)) enter(change, this.sharedPath(splitReference(name)));
    /** @type {Map<string, string>} */
    const paths = new Map();
    for (const [value, path] of queue) {
      if (!Array.isArray(value) || (value[0] !== 'r' && value[0] !== 'b') || paths.has(joinReference(value))) continue;
      paths.set(joinReference(value), path);
      if (value[0] === 'r') enter(this.nodeOf(value), path);
    }
    return paths;
  }

  /** @type {(ref: Reference) => string} */
  sharedPath(ref) {
    if (ref[0] === 'l') return ref[1];
    if (ref[0] === 'h') return hostName(this.sources.tape ?? { hosts: [] }, ref[1]);
    return (ref[0] === 'b' && this.sources.bootPath?.(ref[1])) || 'one of its inputs';
  }

  /** @type {(outcome: Format.Outcome) => string} */
  outcome({ returned = null, threw }) {
    return threw === undefined ? `returns ${this.value(returned)}` : `throws ${this.value(threw)}`;
  }

  /** @type {(value: Value, depth?: number) => string} */
  value(value, depth = DEPTH) {
    if (typeof value === 'string') return JSON.stringify(clip(plainWording(value), depth === DEPTH ? Infinity : 40));
    if (!Array.isArray(value)) return `${value}`;
    switch (value[0]) {
      case 'u':
      case 'n':
      case 'i':
      case 's':
        return showPrimitive(value);
      case 'h':
      case 'l':
        return this.sharedPath(value);
      case 'hole':
        return '(absent)';
      case 'unset':
      case 'accessor':
        return `(${value[0]})`;
      default:
        return this.reference(value, depth);
    }
  }

  /** @type {(ref: Reference, depth: number) => string} One of the boot's is shown as the case found it. */
  reference(ref, depth) {
    let node = this.nodeAt(ref);
    if (!node) return 'an object';
    const change = ref[0] === 'b' ? this.sources.given?.changes?.[joinReference(ref)] : undefined;
    if (change) {
      const items = Object.assign((node.items ?? []).slice(0, change.length), change.items);
      node = { ...node, props: { ...node.props, ...change.props }, items };
    }
    const text = this.node(node, depth);
    return indexIn(ref, 'b') >= 0 && !node.id && depth === DEPTH ? `${this.sharedPath(ref)} ${text}` : text;
  }

  /** @type {(node: Format.Node) => string} */
  className({ proto }) {
    if (Array.isArray(proto) && proto[0] === 'l') return proto[1].replace('.prototype', '');
    const { constructor } = /** @type {{constructor?: Value}} */ (this.nodeAt(proto)?.props ?? {});
    return this.nodeAt(constructor)?.id?.replace(/~.*/, '') ?? '';
  }

  /** @type {(node: Format.Node, depth?: number) => string} */
  node(node, depth = DEPTH) {
    const { kind, items = [], props = {}, pattern = ['', ''] } = node;
    const inner = (/** @type {Value} */ value) => this.value(value, depth - 1);
    switch (kind) {
      case undefined:
      case 'arguments':
        return this.object(this.className(node), props, depth);
      case 'array':
        return `[${some(items, depth, inner)}]`;
      case 'function':
        return `function ${node.id ?? '(new)'}`;
      case 'regexp':
        return `/${clip(pattern[0], 60)}/${pattern[1]}`;
      case 'date':
        return `Date(${typeof node.inner === 'number' ? new Date(node.inner).toISOString() : 'invalid'})`;
      case 'error':
        return `${this.className(node) || 'Error'}(${props.message === undefined ? '' : this.value(props.message)})`;
      case 'promise':
        if (node.fulfilled !== undefined) return `Promise of ${inner(node.fulfilled)}`;
        return node.rejected === undefined ? 'Promise (pending)' : `Promise rejected with ${inner(node.rejected)}`;
      case 'view':
        return `${node.type}(${node.count ?? node.length})`;
      case 'stub':
        return node.of === 'array' ? '[…]' : '{…}';
      default:
        return `${kind}(${some(node.parts ?? items, depth, inner)})`;
    }
  }

  /** @type {(name: string, props: Record<string, Value>, depth: number) => string} */
  object(name, props, depth) {
    const data = Object.keys(props).filter((key) => !/^(is[A-Z]|_onChange)/.test(key));
    const compact = name && COMPACT.find((keys) => keys.length === data.length && keys.every((key) => key in props));
    if (compact) return `${name}(${compact.map((key) => this.value(props[key], 0)).join(', ')})`;
    if (name && data.length === 1 && data[0] === 'elements')
      return `${name}(${(this.nodeAt(props.elements)?.items ?? ['…']).join(' ')})`;
    if (name && 'uuid' in props) return `${name} ${this.value(props.name || props.type || props.uuid, 0)}`;
    const entries = some(
      Object.keys(props),
      depth,
      (key) => `${key.replace(/^@@#/, '#')}: ${this.value(props[key], depth - 1)}`,
    );
    return `${name && `${name} `}${entries ? `{ ${entries} }` : '{}'}`;
  }
}
