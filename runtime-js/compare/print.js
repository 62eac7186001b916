// Encoded values as short text for people. Two primitives that differ never print alike.

import { clip, hostName } from './effects.js';
import { plainWording } from './wording.js';

const MOST_ENTRIES = 6;
/** Classes whose few numbers say it all, as in Three.js, and the keys that hold them. */
const COMPACT = [
  ['x', 'y', 'z', 'w'],
  ['_x', '_y', '_z', '_w'],
  ['_x', '_y', '_z', '_order'],
  ['x', 'y', 'z'],
  ['r', 'g', 'b'],
  ['x', 'y'],
];

export class Printer {
  /** @type {Map<string, string> | null} */
  paths = null;

  /**
   * @param {import('../replay/booted.js').BootedProgram} booted
   * @param {any} given
   * @param {any} [expect]
   */
  constructor(booted, given, expect) {
    this.booted = booted;
    this.given = given;
    this.expect = expect;
  }

  /** @type {(ref: any) => any} */
  nodeAt(ref) {
    if (!Array.isArray(ref)) return undefined;
    return (
      ref[0] === 'b'
        ? this.booted.stored.nodes
        : ref[0] === 'r'
          ? this.given.nodes
          : ref[0] === 'new'
            ? this.expect?.nodes
            : undefined
    )?.[ref[1]];
  }

  /** @type {(ref: any[]) => string} How a reader would reach an object from the call. */
  pathOf(ref) {
    if (!this.paths) {
      const paths = (this.paths = new Map());
      const { this: self, args = [], variables = [], nodes = [], changes = {} } = this.given;
      /** @type {[any, string][]} */
      const queue = [
        [self, 'this'],
        ...args.map((/** @type {any} */ arg, /** @type {number} */ i) => [arg, `args[${i}]`]),
        ...variables.map((/** @type {any[]} */ [, id, value]) => [value, id]),
      ];
      for (const node of nodes) for (const id of Object.keys(node.vars ?? {})) queue.push([node.vars[id], id]);
      const enter = (/** @type {any} */ node, /** @type {string} */ path) => {
        for (const key of Object.keys(node?.items ?? {})) queue.push([node.items[key], `${path}[${key}]`]);
        for (const key of Object.keys(node?.props ?? {}))
          queue.push([node.props[key], `${path}.${key.replace(/^@@#/, '#')}`]);
      };
      for (const name of Object.keys(changes)) enter(changes[name], this.sharedPath([name[0], Number(name.slice(1))]));
      for (const [value, path] of queue) {
        if (!Array.isArray(value) || paths.has(value.join('')) || !['r', 'b'].includes(value[0])) continue;
        paths.set(value.join(''), path);
        if (value[0] === 'r') enter(this.nodeAt(value), path);
      }
    }
    return this.paths.get(ref.join('')) ?? this.sharedPath(ref);
  }

  /** @type {(ref: any[]) => string} */
  sharedPath([table, index]) {
    return table === 'h'
      ? hostName(this.booted.session.tape, index)
      : table === 'b'
        ? this.booted.pairing.pathOf(index)
        : 'one of its inputs';
  }

  /** @type {(outcome: any) => string} */
  outcome(outcome) {
    return 'threw' in outcome ? `throws ${this.value(outcome.threw)}` : `returns ${this.value(outcome.returned)}`;
  }

  /** @type {(value: any, depth?: number) => string} */
  value(value, depth = 2) {
    if (!Array.isArray(value))
      return typeof value === 'string'
        ? JSON.stringify(clip(plainWording(value), depth === 2 ? Infinity : 40))
        : `${value}`;
    /** @type {Record<string, string>} */
    const words = {
      u: 'undefined',
      n: value[1],
      i: `${value[1]}n`,
      s: `Symbol(${value[1]})`,
      l: value[1],
      hole: '(absent)',
      unset: '(unset)',
      unchanged: '(unchanged)',
      accessor: '(accessor)',
      other: 'an object',
    };
    if (value[0] === 'h') return hostName(this.booted.session.tape, value[1]);
    const node = this.nodeAt(value);
    if (!node) return words[value[0]];
    const change = value[0] === 'b' ? this.given.changes?.[value.join('')] : undefined;
    const text = this.node(
      change
        ? {
            ...node,
            props: { ...node.props, ...change.props },
            items: Object.assign((node.items ?? []).slice(0, change.length), change.items),
          }
        : node,
      depth,
    );
    return value[0] === 'b' && !node.id && depth === 2 ? `${this.sharedPath(value)} ${text}` : text;
  }

  /** @type {(node: any) => string} */
  className({ proto }) {
    if (proto?.[0] === 'l') return proto[1].replace('.prototype', '');
    return this.nodeAt(this.nodeAt(proto)?.props?.constructor)?.id?.replace(/~.*/, '') ?? '';
  }

  /** @type {(node: any, depth: number) => string} */
  node(node, depth) {
    const { kind, items = [], props = {} } = node;
    const inner = (/** @type {any} */ value) => this.value(value, depth - 1);
    /** @type {(list: any[], show: (item: any) => string) => string} */
    const some = (list, show) =>
      depth <= 0 && list.length > 0
        ? '…'
        : list.slice(0, MOST_ENTRIES).map(show).join(', ') +
          (list.length > MOST_ENTRIES ? `, … ${list.length} in all` : '');
    switch (kind) {
      case undefined:
      case 'arguments':
        return this.object(this.className(node), props, depth, some);
      case 'array':
        return `[${some(items, inner)}]`;
      case 'function':
        return `function ${node.id ?? '(new)'}`;
      case 'regexp':
        return `/${clip(node.pattern[0], 60)}/${node.pattern[1]}`;
      case 'date':
        return `Date(${typeof node.inner === 'number' ? new Date(node.inner).toISOString() : 'invalid'})`;
      case 'error':
        return `${this.className(node) || 'Error'}(${props.message === undefined ? '' : this.value(props.message)})`;
      case 'promise':
        return 'fulfilled' in node
          ? `Promise of ${inner(node.fulfilled)}`
          : 'rejected' in node
            ? `Promise rejected with ${inner(node.rejected)}`
            : 'Promise (pending)';
      case 'view':
        return `${node.type}(${node.count})`;
      case 'stub':
        return node.of === 'array' ? '[…]' : '{…}';
      default:
        return `${kind}(${some(node.parts ?? items, inner)})`;
    }
  }

  /** @type {(name: string, props: Record<string, any>, depth: number, some: (list: any[], show: (item: any) => string) => string) => string} */
  object(name, props, depth, some) {
    const data = Object.keys(props).filter((key) => !/^(is[A-Z]|_onChange)/.test(key));
    const compact = name && COMPACT.find((keys) => keys.length === data.length && keys.every((key) => key in props));
    if (compact) return `${name}(${compact.map((key) => this.value(props[key], 0)).join(', ')})`;
    if (name && data.length === 1 && data[0] === 'elements')
      return `${name}(${(this.nodeAt(props.elements)?.items ?? ['…']).join(' ')})`;
    if (name && 'uuid' in props) return `${name} ${this.value(props.name || props.type || props.uuid, 0)}`;
    const entries = some(
      Object.keys(props),
      (key) => `${key.replace(/^@@#/, '#')}: ${this.value(props[key], depth - 1)}`,
    );
    return `${name && `${name} `}${entries ? `{ ${entries} }` : '{}'}`;
  }
}
