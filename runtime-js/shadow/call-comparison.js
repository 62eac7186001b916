// Whether a call of the original and a call of another run had the same inputs, and did the same.
//
// The two runs share no object. Two that meet in the same place are paired for good, so that returning or
// changing another object that merely looks the same is a difference.

import { sameButForHooks } from '../compare/wording.js';
import { isObject } from '../value/builtins.js';
import { Accessor, fixedParts, patternOf, sameList, viewParts } from '../value/snapshot.js';
import { BYTES } from './change.js';
import { Counterparts } from './counterparts.js';

/** @typedef {import('./history.js').Tracked} Tracked */
/** @typedef {import('./logged-run.js').Call} Call */
/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */

/** How deep two objects are compared when they first meet, if they are older than the call. What it makes is compared whole. */
const LEVELS = 3;
/** Negative, to differ from the marks of `History`. */
let marks = 0;

export class CallComparison {
  /** @type {Tracked[]} Those that the present comparison has paired. */
  paired = [];
  /** @type {any[]} Triples to compare: two objects, and how many levels are left. */
  queue = [];
  mark = 0;
  /** The moments at which the two runs are compared, and those after which an object is new. */
  moments = [0, 0];
  births = [0, 0];
  /** The outcome holds a promise or a generator, and so is not known yet. */
  goesOn = false;

  /**
   * @param {import('./history.js').History} ours The original's.
   * @param {import('./history.js').History} theirs
   * @param {'again' | 'candidate'} partner The field that holds the pairs.
   * @param {import('../compare/tolerance.js').Tolerance} tolerance
   */
  constructor(ours, theirs, partner, tolerance) {
    this.ours = ours;
    this.theirs = theirs;
    this.partner = partner;
    this.tolerance = tolerance;
    this.counterparts = new Counterparts(ours, theirs);
  }

  /** @type {(a: Call, b: Call) => boolean} */
  sameInputs(a, b) {
    if (a.key !== b.key || a.subject !== b.subject || a.from !== b.from || !a.target !== !b.target) return false;
    this.begin(a.start, b.start, Infinity, Infinity);
    return this.end(this.list(a.inputs, b.inputs, LEVELS));
  }

  /** @type {(a: Call, b: Call) => boolean} The effects are those of the tape, unless a call left it. */
  sameWork(a, b) {
    if (a.faults > 0 || b.faults > 0 || a.to !== b.to || a.threw !== b.threw) return false;
    this.begin(a.end, b.end, a.start, b.start);
    this.goesOn = a.partial || b.partial;
    return this.end(this.value(a.result, b.result, LEVELS) && this.changes(a, b));
  }

  /** @type {(a: number, b: number, birthA: number, birthB: number) => void} */
  begin(a, b, birthA, birthB) {
    this.moments[0] = a;
    this.moments[1] = b;
    this.births[0] = birthA;
    this.births[1] = birthB;
    this.mark = --marks;
  }

  /** @type {(same: boolean) => boolean} Compares what is queued. After a difference, no new pair stands. */
  end(same) {
    const { queue, paired } = this;
    for (let i = 0; same && i < queue.length; i += 3) same = this.content(queue[i], queue[i + 1], queue[i + 2]);
    if (!same) for (const tracked of paired) tracked[this.partner] = null;
    if (queue.length > 0) this.queue = [];
    if (paired.length > 0) this.paired = [];
    return same;
  }

  /** @type {(a: readonly any[], b: readonly any[], levels: number) => boolean} */
  list(a, b, levels) {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (!this.value(a[i], b[i], levels)) return false;
    return true;
  }

  /** @type {(a: any, b: any, levels: number, key?: any) => boolean} */
  value(a, b, levels, key) {
    if (!isObject(a) || !isObject(b)) {
      if (Object.is(a, b) || (typeof a === 'symbol' && this.key(a, b)) || sameButForHooks(a, b)) return true;
      return this.tolerance.isOn && this.tolerance.allows(a, b, key);
    }
    if (this.tolerance.isOn && this.tolerance.keys.has(key)) return true;
    if (Accessor.is(a) || Accessor.is(b))
      return Accessor.is(a) && Accessor.is(b) && this.list([a.get, a.set], [b.get, b.set], levels);
    return this.object(this.ours.track(a, 0), this.theirs.track(b, 0), levels);
  }

  /** @type {(a: any, b: any) => boolean} */
  key(a, b) {
    if (a === b) return true;
    const [ours, theirs] = [this.ours.context, this.theirs.context];
    if (typeof a === 'symbol' && !ours.realm.symbolNames.has(a)) return false;
    return typeof a === typeof b && ours.keys.name(a) === theirs.keys.name(b);
  }

  /** @type {(a: Tracked, b: Tracked, levels: number) => boolean} */
  object(a, b, levels) {
    if (a.name !== null || b.name !== null) return a.name === b.name;
    if (a.kind !== b.kind) return false;
    const isNew = a.born >= this.births[0];
    // A function that only one side has may stand for another such, but only as an input.
    const isSameCode = a.fn?.id === b.fn?.id || (!isNew && b.fn?.id === null);
    if (!isSameCode) return false;
    // A closure that captures nothing may have been lifted out, or put back in.
    if (isNew !== b.born >= this.births[1]) return a.fn !== undefined && !a.held && !b.held;
    const isFirst = a[this.partner] === null && b[this.partner] === null;
    if (!isFirst && a[this.partner] !== b) return !isNew && a.fn !== undefined && !a.held && !b.held;
    if (isFirst) {
      if (!isNew && !this.counterparts.allow(a, b)) return false;
      a[this.partner] = b;
      b[this.partner] = a;
      this.paired.push(a, b);
    }
    // Methods come and go with refactors, and those that run are compared by their own calls.
    if (isNew ? a.mark !== this.mark : isFirst && levels > 0 && a.kind !== 'function')
      this.queue.push(a, b, isNew ? LEVELS : levels - 1);
    a.mark = this.mark;
    return true;
  }

  /** @type {(a: Tracked, b: Tracked, levels: number) => boolean} */
  content(a, b, levels) {
    const { kind } = a;
    /** @type {Snapshot[]} */
    const [x, y] = [a.at(this.moments[0]), b.at(this.moments[1])];
    if (kind === 'function') return this.closure(a, b, x, y);
    if (kind !== 'object' && kind !== 'array' && !this.sameInside(a, b, levels)) return false;
    if (kind === 'buffer' ? !x.inner.equals(y.inner) : !this.value(x.inner, y.inner, 0)) return false;
    if (x.closed !== y.closed || !sameList(x.flags, y.flags) || !this.prototype(x.proto, y.proto)) return false;
    if ((x.items || y.items) && !this.list(x.items ?? [], y.items ?? [], levels)) return false;
    if (x.keys.length !== y.keys.length) return false;
    for (let i = 0; i < x.keys.length; i++)
      if (!this.key(x.keys[i], y.keys[i]) || !this.value(x.values[i], y.values[i], levels, x.keys[i])) return false;
    return true;
  }

  /** @type {(a: any, b: any) => boolean} Old prototypes are told apart by their classes. */
  prototype(a, b) {
    if (a === null || b === null) return a === b;
    const [x, y] = [this.ours.track(a, 0), this.theirs.track(b, 0)];
    if (x.name !== null || x[this.partner] === y) return this.object(x, y, 0);
    const classOf = (/** @type {Tracked} */ { now }) => now?.values[now.keys.indexOf('constructor')];
    const classes = [classOf(x), classOf(y)];
    return this.object(x, y, 0) && (classes.includes(undefined) || this.value(classes[0], classes[1], 0));
  }

  /** @type {(a: Tracked, b: Tracked, levels: number) => boolean} What built-in kinds hold outside their properties. */
  sameInside({ kind, subject: a, born }, { subject: b }, levels) {
    if ((kind === 'promise' || kind === 'opaque') && born >= this.births[0]) this.goesOn = true;
    /** @type {(context: import('../offline/heap.js').ValueContext, object: any) => any[]} */
    const inside = (context, object) => {
      if (kind === 'regexp') return patternOf(object);
      if (kind === 'view') return Object.values(viewParts(object));
      if (kind === 'boxed') return [object.valueOf()];
      return context.realm.compiled.get(object) ?? fixedParts(context, object, kind);
    };
    return this.list(inside(this.ours.context, a), inside(this.theirs.context, b), levels);
  }

  /** @type {(a: Tracked, b: Tracked, x: Snapshot, y: Snapshot) => boolean} For two functions that the calls made. */
  closure(a, b, x, y) {
    // An arrow has no prototype, which is no behaviour until something is put on it.
    /** @type {(snapshot: Snapshot) => any[]} */
    const properties = ({ keys, values }) =>
      keys.flatMap((key, i) =>
        key === 'prototype' && Reflect.ownKeys(Object(values[i])).length <= 1 ? [] : [key, values[i]],
      );
    if (!this.list(properties(x), properties(y), LEVELS)) return false;
    // A variable that only one side captures is a matter of how the code is written.
    return (a.held ?? []).every((ours) => {
      const theirs = ours.born >= this.births[0] ? b.held?.find(({ name }) => name === ours.name) : undefined;
      return !theirs || this.value(ours.at(this.moments[0]), theirs.at(this.moments[1]), LEVELS);
    });
  }

  /** @type {(a: Call, b: Call) => boolean} */
  changes({ changes: ours, start }, { changes: theirs, start: theirStart }) {
    if (ours === null && theirs === null) return true;
    /** @type {Map<any, any[]>} Their changes, by name, by partner, or under null where they have neither. */
    const open = new Map();
    for (let i = (theirs?.length ?? 0) - 2; theirs && i >= 0; i -= 2) {
      const key = theirs[i].name ?? theirs[i][this.partner];
      // State that only the candidate has, such as a cache, is compared wherever its consequences show.
      if (key === null && theirs[i].added) continue;
      if (!open.get(key)?.push(theirs[i + 1], theirs[i])) open.set(key, [theirs[i + 1], theirs[i]]);
    }
    for (let i = 0; ours && i < ours.length; i += 2) {
      /** @type {Tracked} */
      const a = ours[i];
      const list = open.get(a.name ?? a) ?? open.get(null);
      const [b, change] = [list?.pop(), list?.pop()];
      if (!b || !this.object(a, b, 0) || !this.change(ours[i + 1], change)) return false;
      // Two objects that meet here for the first time must also have been alike.
      const isKnown = a.name !== null || list !== open.get(null) || a.kind === 'function';
      if (!isKnown && !this.sameData(a.at(start), b.at(theirStart))) return false;
    }
    for (const list of open.values()) if (list.length > 0) return false;
    return true;
  }

  /** @type {(x: Snapshot, y: Snapshot) => boolean} Whether the primitives that both hold are the same. */
  sameData(x, y) {
    const same = (/** @type {any} */ a, /** @type {any} */ b, /** @type {any} */ key = undefined) =>
      (isObject(a) && isObject(b)) || this.value(a, b, 0, key);
    const sameAt = (/** @type {PropertyKey} */ key, /** @type {number} */ i) =>
      y.keys[i] !== key || same(x.values[i], y.values[i], key);
    return sameList(x.items, y.items, same) && x.keys.every(sameAt);
  }

  /** @type {(a: any[], b: any[]) => boolean} */
  change(a, b) {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i += 2) {
      if (!this.key(a[i], b[i])) return false;
      if (a[i] === BYTES ? !a[i + 1].equals(b[i + 1]) : !this.value(a[i + 1], b[i + 1], LEVELS, a[i])) return false;
    }
    return true;
  }
}
