// Lines up the calls of one step. Two calls with the same inputs must have the same outcome, and leave them the same.

import { types } from 'node:util';
import { peek } from '../offline/realm.js';
import { isObject } from '../value/builtins.js';
import { Walk } from './walk.js';

/** @typedef {import('./side.js').Call} Call */
/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./forms.js').Forms} Forms */
/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./walk.js').Mismatch} Mismatch */

/** @type {import('./level.js').Look} */
const UNSEEN = () => undefined;
const RETURNS_PROPERTY = /^[^{]*\{\s*return [\w$.]+(?:\.[\w$]+|\[[\w$.]+\]);?\s*\}$/;

export class CallLineup {
  /** @type {{call: Call, mismatches: Mismatch[]}[]} The first for each function. */
  found = [];
  /** @type {Set<Fn>} The changed functions that passed other values on, and were not given other values themselves. */
  passers = new Set();
  /** @type {Set<Fn>} */
  #receivers = new Set();

  /**
   * @param {Forms} forms
   * @param {Side[]} sides
   */
  constructor(forms, sides) {
    this.forms = forms;
    this.sides = sides;
    const [recorded, today] = sides;
    for (const [fn, calls] of recorded.calls) {
      const counterpart = forms.versions.todayOf(fn);
      const others = counterpart && today.calls.get(counterpart);
      if (!others || forms.versions.isLoose(fn)) continue;
      // With more or fewer calls, nothing says which one stands for which.
      if (recorded.countOf(fn) === today.countOf(counterpart)) this.compareAll(calls, others);
      else calls.slice(0, 1).forEach((call) => this.inputs(call, others[0]));
    }
    for (const fn of this.#receivers) this.passers.delete(fn);
    this.found.sort((a, b) => Number(a.call.end) - Number(b.call.end));
  }

  /** @type {(call: Call, names: string[]) => Fn | undefined} The changed function that made a call end otherwise: its own, or one within it. */
  culpritOf({ fn, inside }, names) {
    if (!this.forms.versions.isChanged(fn)) return inside;
    const source = inside?.id === null ? inside.file.source(inside) : undefined;
    const isNewAndNear = source !== undefined && (names.length === 0 || names.some((name) => source.includes(name)));
    const isSuspect = isNewAndNear || this.found.some(({ call }) => call.fn === inside);
    return isSuspect ? inside : fn;
  }

  /** @type {(recorded: Call[], today: Call[]) => void} */
  compareAll(recorded, today) {
    const id = `${recorded[0].fn.id}`;
    const isSameSignature = !this.forms.versions.signatures.has(id);
    for (const [index, a] of recorded.entries()) {
      const b = today[index];
      if (a.end === undefined || b.end === undefined) continue;
      const { hasOtherArguments, hasOtherState } = this.inputs(a, b);
      if (hasOtherArguments) this.forms.otherArguments.add(id);
      // A wrapper need not pass on what the host gave to a function with no use for it.
      const isWrapped = !a.caller && b.args?.length === 0;
      if (hasOtherArguments && !isWrapped && (isSameSignature || lacksValues(a, b))) this.notePassed(b);
      if (hasOtherArguments && isSameSignature) return;
      if (hasOtherState) return;
      this.forms.compared.add(id);
      const mismatches = this.outcomes(a, b, !hasOtherArguments, isSameSignature);
      if (mismatches.length > 0) return void this.found.push({ call: b, mismatches });
    }
  }

  /** @type {(call: Call) => void} */
  notePassed({ fn, caller }) {
    if (caller && this.forms.versions.isChanged(caller)) this.passers.add(caller);
    if (caller !== fn) this.#receivers.add(fn);
  }

  /** @type {(a: Call, b: Call) => {hasOtherArguments: boolean, hasOtherState: boolean}} */
  inputs(a, b) {
    const looks = [a.before ?? UNSEEN, b.before ?? UNSEEN];
    const [ofArguments, ofReceiver] = [new Walk(this.forms, looks), new Walk(this.forms, looks)];
    const isSameKinds = this.walkArguments(ofArguments, a, b);
    if (!isSameKinds) this.forms.otherKinds.add(`${a.fn.id}`);
    if (isObject(a.self) && isObject(b.self)) ofReceiver.values(a.self, b.self, ofReceiver.root('this'));
    return {
      hasOtherArguments: ofArguments.finish().length > 0 || !isSameKinds,
      hasOtherState: ofReceiver.finish().length > 0,
    };
  }

  /** @type {(walk: Walk, a: Call, b: Call) => boolean} False if an object stands where there was none, or the reverse. */
  walkArguments(walk, { args: recorded = [] }, { args: today = [] }) {
    let isSameKinds = true;
    for (let i = 0; i < Math.max(recorded.length, today.length); i++) {
      if (isObject(recorded[i]) !== isObject(today[i])) isSameKinds = false;
      else walk.values(recorded[i], today[i], walk.root(`args[${i}]`));
    }
    return isSameKinds;
  }

  /** @type {(a: Call, b: Call, isSameArguments: boolean, isSameSignature: boolean) => Mismatch[]} */
  outcomes(a, b, isSameArguments, isSameSignature) {
    const walk = new Walk(this.forms, [a.after ?? UNSEEN, b.after ?? UNSEEN]);
    const [recorded, today] = [this.settled(0, a), this.settled(1, b)];
    const spot = walk.root('the result');
    const isSameType = typeof recorded.value === typeof today.value;
    if (recorded.way !== today.way) {
      if (isSameSignature) walk.mismatch(spot, recorded.way, today.way);
    } else if (isSameType || (isSameSignature && !this.isForOthers(a, b) && !isNoMark(a, b)))
      walk.values(recorded.value, today.value, spot);
    if (isObject(a.self) && isObject(b.self)) walk.values(a.self, b.self, walk.root('this'));
    if (isSameArguments) this.walkArguments(walk, a, b);
    return walk.finish();
  }

  /** @type {(a: Call, b: Call) => boolean} A handler's result is for the host or a library, and scenes show what came of it. */
  isForOthers(a, b) {
    return [a.caller, b.caller].some((caller) => !caller || this.forms.versions.isLoose(caller));
  }

  /** @type {(side: number, call: Call) => {way: string, value: unknown}} */
  settled(side, { result, threw, after }) {
    if (threw) return { way: 'throws', value: result };
    if (!types.isPromise(result)) return { way: 'returns', value: result };
    const outcome = after && peek(this.sides[side].session.realm, result);
    if (!outcome) return { way: 'returns a promise', value: undefined };
    return { way: outcome.ok ? 'fulfils its promise' : 'rejects its promise', value: outcome.value };
  }
}

/** @type {(a: Call, b: Call) => boolean} `return row.selected` said no with `undefined`, and today's form says it with `false`. */
const isNoMark = ({ fn, result }, today) =>
  result === undefined && today.result === false && RETURNS_PROPERTY.test(fn.file.source(fn));

/** @type {(a: Call, b: Call) => boolean} Regrouped arguments still have each plain value, if only as a property. */
function lacksValues({ args: recorded = [] }, { args: today = [], before }) {
  if (!before) return false;
  const left = today.flatMap((value) => (isObject(value) ? [...(before(value)?.entries.values() ?? [])] : [value]));
  for (const value of recorded.filter((value) => !isObject(value) && value !== undefined)) {
    const at = left.findIndex((other) => Object.is(other, value));
    if (at < 0) return true;
    left.splice(at, 1);
  }
  return false;
}

/** @type {(call: Call) => string} */
const inputsOf = ({ args = [] }) => args.map((value) => (isObject(value) ? typeof value : String(value))).join();

/**
 * A function that is gone and a new one are the same if one caller has given both the same values, and no others.
 * @type {(forms: Forms, sides: Side[]) => void}
 */
export function pairByCalls(forms, [recorded, today]) {
  const { versions } = forms;
  /** @type {(side: Side, isOpen: (fn: Fn) => boolean) => Map<string, Fn | null>} */
  const byCalls = ({ calls }, isOpen) => {
    const found = new Map();
    for (const [fn, list] of calls) {
      const isTelling = list.some(({ args = [] }) => args.some((value) => !isObject(value) && value !== undefined));
      const caller = versions.todayOf(list[0].caller);
      if (!isOpen(fn) || !isTelling || !caller) continue;
      const print = `${caller.index} ${list.map(inputsOf).join(';')}`;
      found.set(print, found.has(print) ? null : fn);
    }
    return found;
  };
  const made = byCalls(today, (fn) => fn.id === null);
  for (const [print, gone] of byCalls(recorded, (fn) => !versions.todayOf(fn))) {
    const counterpart = made.get(print);
    if (gone && counterpart) forms.pair(gone, counterpart);
  }
}
