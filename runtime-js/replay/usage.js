// What cases use of today's code, for the report: the branches that they take and the module state that they change.

import { isObject } from '../value/builtins.js';
import { summarize } from './summary.js';

/** @type {(fn: import('../offline/program.js').Fn) => number[]} Its own, and those of the functions in its text. */
function branchesInside({ file, number }) {
  const places = file.entry.tables.functions;
  let last = number;
  while (last + 1 < places.length && places[last + 1][0] < places[number][1]) last++;
  return file.functions.slice(number, last + 1).flatMap((inner) => inner.branches);
}

export class Usage {
  /** @param {import('./booted.js').BootedProgram} booted */
  constructor(booted) {
    this.booted = booted;
    /** The branches that have been reported. */
    this.seen = new Uint8Array(booted.program.branchCount);
  }

  /** @returns {Format.Usage} Only before the first case. */
  ofBoot() {
    return { branches: this.taken(this.booted.session.branches, []) };
  }

  /** @type {(item: {function: string, given: Format.Given, expect: Format.Expect}) => ReturnType<import('./booted.js').BootedProgram['check']> & {used: Format.Usage}} */
  check(item) {
    // A run may end with a new boot, which replaces both.
    const { session, heap, program } = this.booted;
    const whole = this.wholeLines(item);
    session.branches.fill(0);
    const result = this.booted.check(item);
    const fn = program.functionById.get(item.function);
    const branches = this.taken(session.branches, fn ? branchesInside(fn) : []);
    const changed = result.run?.actual ? this.changed(result.run.actual, result.run.state, heap) : [];
    return { ...result, used: { branches, changed, whole } };
  }

  /** @type {(item: {function: string, given: Format.Given, expect: Format.Expect}) => string[]} None if the brief lines say it all. */
  wholeLines({ function: id, given, expect }) {
    const linesOf = (/** @type {boolean} */ isWhole) => {
      const { call, result, notes } = summarize(this.booted, id, given, expect, isWhole);
      return [call, result, ...notes];
    };
    return linesOf(false).some((line) => line.includes('…')) ? linesOf(true) : [];
  }

  /** @type {(stamps: Float64Array, own: number[]) => number[]} Of the branches elsewhere, only the new ones. */
  taken(stamps, own) {
    const { seen } = this;
    for (const branch of own) seen[branch] = 0;
    const taken = [];
    for (let branch = 0; branch < stamps.length; branch++) {
      if (stamps[branch] === 0 || seen[branch]) continue;
      seen[branch] = 1;
      taken.push(branch);
    }
    return taken;
  }

  /**
   * The module variables that the run assigned to, or from which it could get to an object that it changed.
   * @type {(actual: Format.Expect, state: import('./case-state.js').CaseState, heap: import('../offline/heap.js').Heap) => string[]}
   */
  changed({ variables = {}, changes = {} }, state, heap) {
    /** @type {Map<unknown, unknown[]>} */
    const holders = new Map();
    const tainted = new Set();
    for (const [object, { values, items }] of state.before) {
      const ref = state.refs.get(object) ?? heap.objects.get(object)?.ref;
      if (ref && Object.hasOwn(changes, ref.join(''))) tainted.add(object);
      for (const held of [...values, ...(items ?? [])].filter(isObject)) {
        if (!holders.get(held)?.push(object)) holders.set(held, [object]);
      }
    }
    for (const object of tainted) for (const holder of holders.get(object) ?? []) tainted.add(holder);

    const changed = new Set();
    for (const [{ id, scope }, before] of state.cells) {
      if (id === null || (scope && !this.booted.program.variableById.get(id)?.atModuleScope)) continue;
      if (Object.hasOwn(variables, id) || tainted.has(before)) changed.add(id);
    }
    return [...changed];
  }
}
