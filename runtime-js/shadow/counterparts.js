// Which object of the candidate stands where an object of the original does, by the paths from module variables.
//
// Objects are paired when they first meet. Without this, a call that returned the wrong one of two objects that
// were made during boot, and look the same, would have them paired.

import { isObject } from '../value/builtins.js';
import { Accessor } from '../value/snapshot.js';

/** @typedef {import('./history.js').History} History */
/** @typedef {import('./history.js').Tracked} Tracked */

export class Counterparts {
  /** @type {WeakMap<Tracked, Tracked>} */
  found = new WeakMap();

  /**
   * @param {History} ours The original's.
   * @param {History} theirs
   */
  constructor(ours, theirs) {
    this.ours = ours;
    this.theirs = theirs;
  }

  /** Follows the variables that both runs have come to use, as they were at the start of the present turn. */
  update() {
    const { ours, theirs, found } = this;
    /** @type {unknown[][]} */
    const queue = [];
    for (const [name, variable] of ours.roots) {
      const other = theirs.roots.get(name);
      if (!other) continue;
      queue.push([variable.at(0), other.at(0)]);
      ours.roots.delete(name);
    }
    for (const [our, their] of queue) {
      if (!isObject(our) || !isObject(their) || Accessor.is(our) || Accessor.is(their)) continue;
      const [a, b] = [ours.objects.get(our), theirs.objects.get(their)];
      if (!a || !b || a.name !== null || b.name !== null || a.kind !== b.kind || found.has(a)) continue;
      found.set(a, b);
      const [x, y] = [a.snapshotAt(0), b.snapshotAt(0)];
      if (x.items?.length === y.items?.length) x.items?.forEach((item, i) => queue.push([item, y.items?.[i]]));
      for (let i = 0; i < x.keys.length; i++)
        queue.push([x.values[i], y.values[x.keys[i] === y.keys[i] ? i : y.keys.indexOf(x.keys[i])]]);
      for (const held of a.held ?? []) queue.push([held.at(0), b.held?.find(({ name }) => name === held.name)?.at(0)]);
    }
  }

  /** @type {(a: Tracked, b: Tracked) => boolean} Functions are told apart by their code. */
  allow(a, b) {
    return a.kind === 'function' || (this.found.get(a) ?? b) === b;
  }
}
