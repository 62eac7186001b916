// Prints all of a case's values, for the report. Each object is written out once.

import { Printer } from '../compare/print.js';
import { joinReference } from '../value/encode.js';

const MOST_OBJECTS = 200;
const MOST_ENTRIES = 100;

export class WholePrinter extends Printer {
  /** The objects of the present value that have been written out. */
  written = new Set();
  isNested = false;

  /** @type {Printer['value']} */
  value(value) {
    if (!this.isNested) this.written.clear();
    return typeof value === 'string' ? JSON.stringify(value) : super.value(value);
  }

  /** @type {Printer['reference']} What the boot made is the same in every case, so inside a value its name will do. */
  reference(ref, depth) {
    const [name, wasNested] = [joinReference(ref), this.isNested];
    const isFunction = this.nodeAt(ref)?.kind === 'function';
    const isAsBooted = ref[0] === 'b' && !this.sources.given?.changes?.[name];
    const isKnown = this.written.has(name) || (isAsBooted && wasNested);
    if (isKnown && !isFunction) return ref[0] === 'new' ? '(the same object)' : this.pathOf(ref);
    if (this.written.size >= MOST_OBJECTS) return '(more)';
    this.written.add(name);
    this.isNested = true;
    const text = super.reference(ref, depth);
    this.isNested = wasNested;
    return text;
  }

  /** @type {Printer['node']} */
  node(node) {
    const { kind, items = [], parts } = node;
    if (kind === 'stub') return `(${node.of === 'array' ? 'an array' : 'an object'} that it does not read)`;
    if (kind === 'array') return `[${all(items, (item) => this.value(item))}]`;
    return parts ? `${kind}(${all(parts, (part) => this.value(part))})` : super.node(node);
  }

  /** @type {Printer['object']} */
  object(name, props) {
    const entries = all(Object.keys(props), (key) => `${key.replace(/^@@#/, '#')}: ${this.value(props[key])}`);
    return `${name && `${name} `}${entries ? `{ ${entries} }` : '{}'}`;
  }
}

/** @type {<T>(list: T[], show: (item: T) => string) => string} */
function all(list, show) {
  const more = list.length > MOST_ENTRIES ? `, and ${list.length - MOST_ENTRIES} more` : '';
  return list.slice(0, MOST_ENTRIES).map(show).join(', ') + more;
}
