// Compares two outcomes whose new objects are in their `nodes`. Two that meet in one place are a pair from then on, so
// it counts which objects are one and the same.

import { indexIn } from '../value/encode.js';
import { Findings, sentenceOf } from './findings.js';
import { Place } from './place.js';
import { Printer } from './print.js';
import { Comparison } from './structure.js';

/** @typedef {import('./tolerance.js').Tolerance} Tolerance */
/** @typedef {Format.Outcome & {nodes?: Format.Node[]}} Graph */

export class OutcomeComparison extends Comparison {
  /** @type {Map<number, number>} Which new object of the run stands for which recorded one, and the reverse. */
  forward = new Map();
  /** @type {Map<number, number>} */
  backward = new Map();
  /** @type {[Format.Node, Format.Node, Place][]} */
  queue = [];

  /** @type {(a: Format.Outcome, b: Format.Outcome, where: string) => void} */
  outcome(a, b, where) {
    if (a.threw !== undefined && b.threw !== undefined) this.value(a.threw, b.threw, Place.root('the error'));
    else if (a.returned !== undefined && b.returned !== undefined)
      this.value(a.returned, b.returned, Place.root(where));
    else this.differ('outcome', Place.root(where), this.recorded.outcome(a), this.replayed.outcome(b));
  }

  /** Compares the objects that have been paired, and those that they lead to. */
  finish() {
    for (const [a, b, place] of this.queue) this.node(a, b, place);
    this.queue = [];
  }

  /** @type {Comparison['references']} */
  references(a, b, place) {
    const [indexA, indexB] = [indexIn(a, 'new'), indexIn(b, 'new')];
    if (indexA < 0 || indexB < 0) return super.references(a, b, place);
    if (this.forward.get(indexA) === indexB) return;
    const [recorded, replayed] = [this.recorded.nodeOf(a), this.replayed.nodeOf(b)];
    // One function may serve where the original made two that were alike.
    const isLifted = recorded.kind === 'function' && replayed.shared;
    if (this.forward.has(indexA) || (this.backward.has(indexB) && !isLifted)) {
      const words = (/** @type {boolean} */ isTaken) =>
        isTaken ? 'an object that it also holds elsewhere' : 'an object of its own';
      return this.differ('aliasing', place, words(this.forward.has(indexA)), words(this.backward.has(indexB)));
    }
    this.forward.set(indexA, indexB);
    this.backward.set(indexB, indexA);
    this.queue.push([recorded, replayed, place]);
  }
}

/** @type {(recorded: Graph, replayed: Graph, tolerance: Tolerance) => Findings} For outcomes that refer to no boot, tape or input. */
export function compareOutcomes(recorded, replayed, tolerance) {
  const [a, b] = [recorded, replayed].map(({ nodes }) => new Printer({ new: nodes }));
  const comparison = new OutcomeComparison(new Findings(), tolerance, a, b);
  comparison.outcome(recorded, replayed, 'the result');
  comparison.finish();
  return comparison.findings;
}

/** @type {(recorded: Format.ProbeResult[], replayed: Format.ProbeResult[], tolerance: Tolerance) => string[]} Each difference between two runs of a probe or corpus. */
export function compareResults(recorded, replayed, tolerance) {
  const [before, after] = [recorded, replayed].map((results) => new Map(results.map((result) => [result.id, result])));
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((id) => {
    const [a, b] = [before.get(id), after.get(id)];
    const lacking = b ? 'it has no recording' : 'it is missing from the corpus';
    const messages = a && b ? compareOutcomes(a, b, tolerance).differences.map(sentenceOf) : [lacking];
    return messages.map((message) => `${id === undefined ? '' : `case ${id}: `}${message}`.toWellFormed());
  });
}
