// Whether two effects differ only in what the user's tolerance allows. Their arguments become nodes for that.

import { compareOutcomes } from './outcomes.js';
import { isEqual } from './structure.js';
import { Tolerance } from './tolerance.js';

/** Numbers the objects of one tree. */
class Nodes {
  /** @type {Format.Node[]} */
  nodes = [];

  /** @type {(node: Format.Node) => Format.Value} */
  add(node) {
    return ['new', this.nodes.push(node) - 1];
  }

  /** @type {(entries: [string, Format.Value][]) => Format.Value} */
  object(entries) {
    return this.add({ props: Object.fromEntries(entries) });
  }

  /** @type {(value: Format.Outgoing) => Format.Value} */
  outgoing(value) {
    if (!Array.isArray(value)) return value;
    const each = (/** @type {number} */ from) =>
      /** @type {Format.Outgoing[]} */ (value.slice(from)).map((part) => this.outgoing(part));
    switch (value[0]) {
      case 'a':
      case 'm':
      case 'set':
      case 'd':
      case 'e':
        return this.add({ kind: 'array', type: value[0], items: each(1) });
      case 'b':
        return this.add({ kind: 'view', type: value[1], count: value[2], items: each(3) });
      case 'o':
        return this.object(each(1).flatMap((part, i, parts) => (i % 2 ? [[`${parts[i - 1]}`, part]] : [])));
      default:
        // An id or a hash is no number or text of the app's.
        return this.add({ kind: 'opaque', type: JSON.stringify(value) });
    }
  }

  /** @type {(value: unknown) => Format.Value} */
  json(value) {
    if (Array.isArray(value)) return this.add({ kind: 'array', items: value.map((item) => this.json(item)) });
    if (typeof value !== 'object' || value === null) return /** @type {Format.Plain} */ (value);
    return this.object(Object.entries(value).map(([key, item]) => [key, this.json(item)]));
  }
}

/** @type {(text: string) => {frame: unknown[], graph: import('./outcomes.js').Graph}} `frame` is all but the arguments. */
function parse(text) {
  /** @type {[Format.Exchange[0], number, string, Format.Outgoing[], ...unknown[]]} */
  const [operation, target, key, args, ...rest] = JSON.parse(`[${text}]`);
  const tree = new Nodes();
  let returned;
  if (operation === 'snapshot') returned = tree.json(JSON.parse(`${args[0]}`));
  else if (operation === 'set') returned = tree.object([[key, tree.outgoing(args[0])]]);
  else returned = tree.outgoing(['a', ...args]);
  return { frame: [operation, target, key, ...rest], graph: { returned, nodes: tree.nodes } };
}

/** @type {(tolerance: Tolerance, recorded: string, replayed: string) => boolean} For the texts of two effects. */
export function allowsEffect(tolerance, recorded, replayed) {
  if (!tolerance.isOn) return false;
  const [a, b] = [parse(recorded), parse(replayed)];
  // Its hits count only if they let the whole effect pass.
  const trial = new Tolerance(tolerance.settings);
  if (!isEqual(a.frame, b.frame) || !compareOutcomes(a.graph, b.graph, trial).passed) return false;
  for (const [rule, count] of Object.entries(trial.hits)) tolerance.hit(rule, count);
  return true;
}
