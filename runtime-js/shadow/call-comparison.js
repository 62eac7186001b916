// Whether a call of the original and a call of another run had the same inputs, and did the same.
//
// The two runs share no object. Two that meet in the same place are paired for good, so that returning or
// changing another object that merely looks the same is a difference. What they hold is compared as in a case.

import { Findings } from '../compare/findings.js';
import { Place } from '../compare/place.js';
import { Printer } from '../compare/print.js';
import { Comparison } from '../compare/structure.js';
import { isObject } from '../value/builtins.js';
import { Encoder, indexIn } from '../value/encode.js';
import { sameList } from '../value/snapshot.js';
import { Counterparts } from './counterparts.js';

/** @typedef {import('./history.js').Tracked} Tracked */
/** @typedef {import('./history.js').History} History */
/** @typedef {import('./logged-run.js').Call} Call */
/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */

/** How deep two objects are compared when they first meet, if they are older than the call. What it makes is compared whole. */
const LEVELS = 3;
/** A difference here only sends the call to a case, which puts it into words. */
const ANYWHERE = Place.root('');
/** Negative, to differ from the marks of `History`. */
let marks = 0;

/** One run's side of the comparison. */
class Side {
  /** @type {Tracked[]} What its references lead to. */
  met = [];
  /** The moment at which it is compared, and the one after which an object is new. */
  moment = 0;
  birth = 0;

  /** @param {History} history */
  constructor(history) {
    this.history = history;
    this.encoder = new Encoder(history.context, (object) => ['new', this.met.push(history.track(object, 0)) - 1]);
  }

  /** @type {(moment: number, birth: number) => void} */
  begin(moment, birth) {
    this.moment = moment;
    this.birth = birth;
    if (this.met.length > 0) this.met = [];
  }

  /** @type {(tracked: Tracked) => Format.Node} */
  node(tracked) {
    const snapshot = tracked.snapshotAt(this.moment);
    if (tracked.kind !== 'function') return this.encoder.node(Object(tracked.subject), snapshot);
    // An arrow has no prototype, which is no behaviour until something is put on it.
    const isKept = (/** @type {unknown} */ _, /** @type {number} */ i) =>
      snapshot.keys[i] !== 'prototype' || Reflect.ownKeys(Object(snapshot.values[i])).length > 1;
    const { props } = this.encoder.node(Object(tracked.subject), {
      ...snapshot,
      keys: snapshot.keys.filter(isKept),
      values: snapshot.values.filter(isKept),
      flags: null,
    });
    const captured = (tracked.held ?? []).filter(({ born }) => born >= this.birth);
    return {
      props,
      vars: Object.fromEntries(
        captured.map((variable) => [variable.name, this.encoder.value(variable.at(this.moment))]),
      ),
    };
  }
}

export class CallComparison extends Comparison {
  /** @type {Tracked[]} Those that the present comparison has paired. */
  paired = [];
  /** @type {{a: Tracked, b: Tracked, levels: number}[]} */
  queue = [];
  /** How many levels are left below the objects that are being compared. */
  levels = LEVELS;
  mark = 0;
  isSame = true;
  /** The outcome holds a promise or a generator, and so is not known yet. */
  goesOn = false;

  /**
   * @param {History} ours The original's.
   * @param {History} theirs
   * @param {'again' | 'candidate'} partner The field that holds the pairs.
   * @param {import('../compare/tolerance.js').Tolerance} tolerance
   */
  constructor(ours, theirs, partner, tolerance) {
    super(new Findings(), tolerance, new Printer({}), new Printer({}));
    this.ours = new Side(ours);
    this.theirs = new Side(theirs);
    this.partner = partner;
    this.counterparts = new Counterparts(ours, theirs);
  }

  /** @type {Comparison['differ']} */
  differ() {
    this.isSame = false;
  }

  /** @type {(a: Call, b: Call) => boolean} */
  sameInputs(a, b) {
    if (a.key !== b.key || a.subject !== b.subject || a.from !== b.from || !a.target !== !b.target) return false;
    if (a.inputs.length !== b.inputs.length) return false;
    this.ours.begin(a.start, Infinity);
    this.theirs.begin(b.start, Infinity);
    this.begin();
    for (let i = 0; this.isSame && i < a.inputs.length; i++) this.live(a.inputs[i], b.inputs[i], ANYWHERE);
    return this.end();
  }

  /** @type {(a: Call, b: Call) => boolean} The effects are those of the tape, unless a call left it. */
  sameWork(a, b) {
    if (a.faults > 0 || b.faults > 0 || a.to !== b.to || a.threw !== b.threw) return false;
    this.ours.begin(a.end, a.start);
    this.theirs.begin(b.end, b.start);
    this.begin();
    this.goesOn = a.partial || b.partial;
    this.live(a.result, b.result, ANYWHERE);
    if (this.isSame && (a.changed || b.changed)) this.changes(a, b);
    return this.end();
  }

  begin() {
    this.isSame = true;
    this.levels = LEVELS;
    this.mark = --marks;
  }

  /** @returns {boolean} Compares what is queued. After a difference, no new pair stands. */
  end() {
    const { queue, paired } = this;
    for (let i = 0; this.isSame && i < queue.length; i++) {
      const { a, b, levels } = queue[i];
      if ((a.kind === 'promise' || a.kind === 'opaque') && a.born >= this.ours.birth) this.goesOn = true;
      this.levels = levels;
      this.node(this.ours.node(a), this.theirs.node(b), ANYWHERE);
    }
    if (!this.isSame) for (const tracked of paired) tracked[this.partner] = null;
    if (queue.length > 0) this.queue = [];
    if (paired.length > 0) this.paired = [];
    return this.isSame;
  }

  /** @type {(a: unknown, b: unknown, place: Place) => void} */
  live(a, b, place) {
    if (!Object.is(a, b)) this.value(this.ours.encoder.value(a), this.theirs.encoder.value(b), place);
  }

  /** @type {Comparison['references']} */
  references(a, b) {
    const ours = this.ours.met[indexIn(a, 'new')];
    const theirs = this.theirs.met[indexIn(b, 'new')];
    if (!ours || !theirs || !this.pair(ours, theirs, this.levels)) this.isSame = false;
  }

  /** @type {(a: Tracked, b: Tracked, levels: number) => boolean} False if one cannot stand for the other. */
  pair(a, b, levels) {
    if (a.name !== null || b.name !== null) return a.name === b.name;
    if (a.kind !== b.kind) return false;
    const isNew = a.born >= this.ours.birth;
    // A function that only one side has may stand for another such, but only as an input.
    if (a.fn?.id !== b.fn?.id && (isNew || b.fn?.id !== null)) return false;
    // A closure that captures nothing may have been lifted out, or put back in.
    const isLifted = () => a.fn !== undefined && !a.held && !b.held && this.tolerance.lenient('lifted-closure');
    if (isNew !== b.born >= this.theirs.birth) return isLifted();
    const isFirst = a[this.partner] === null && b[this.partner] === null;
    if (!isFirst && a[this.partner] !== b) return !isNew && isLifted();
    if (isFirst) {
      if (!isNew && !this.counterparts.allow(a, b)) return false;
      a[this.partner] = b;
      b[this.partner] = a;
      this.paired.push(a, b);
    }
    // Methods come and go with refactors, and those that run are compared by their own calls.
    if (isNew ? a.mark !== this.mark : isFirst && levels > 0 && a.kind !== 'function')
      this.queue.push({ a, b, levels: isNew ? LEVELS : levels - 1 });
    a.mark = this.mark;
    return true;
  }

  /** @type {Comparison['prototypes']} Old prototypes are told apart by their classes. */
  prototypes(a, b, place) {
    const ours = this.ours.met[indexIn(a.proto, 'new')];
    const theirs = this.theirs.met[indexIn(b.proto, 'new')];
    if (!ours || !theirs) return super.prototypes(a, b, place);
    const isKnown = ours.name !== null || ours[this.partner] === theirs;
    this.isSame &&= this.pair(ours, theirs, 0);
    if (isKnown) return;
    const classes = [ours, theirs]
      .map((tracked) => tracked.snapshotAt(Infinity))
      .map(({ keys, values }) => values[keys.indexOf('constructor')]);
    if (!classes.includes(undefined)) this.live(classes[0], classes[1], place);
  }

  /** @type {(a: Call, b: Call) => void} */
  changes(a, b) {
    /** @type {Map<unknown, Tracked[]>} What they changed: by name, by partner, or under null where it has neither. */
    const open = new Map();
    for (const theirs of b.changed?.toReversed() ?? []) {
      const key = theirs.name ?? theirs[this.partner];
      // State that only the candidate has, such as a cache, is compared wherever its consequences show.
      if (key === null && theirs.added) this.tolerance.lenient('one-sided-variable');
      else if (!open.get(key)?.push(theirs)) open.set(key, [theirs]);
    }
    for (const ours of a.changed ?? []) {
      const list = open.get(ours.name ?? ours) ?? open.get(null);
      const theirs = list?.pop();
      this.isSame &&= !!theirs && this.pair(ours, theirs, 0);
      if (!theirs || !this.isSame) return;
      if (ours.kind === 'variable') this.live(ours.at(a.end), theirs.at(b.end), ANYWHERE);
      else this.objectChange(ours, theirs, ours.name === null && list === open.get(null));
    }
    for (const list of open.values()) this.isSame &&= list.length === 0;
  }

  /** @type {(a: Tracked, b: Tracked, isFirstMeeting: boolean) => void} */
  objectChange(a, b, isFirstMeeting) {
    const { ours, theirs } = this;
    const [before, theirsBefore] = [a.snapshotAt(ours.birth), b.snapshotAt(theirs.birth)];
    const change = ours.encoder.change(before, a.snapshotAt(ours.moment));
    this.change(change ?? {}, theirs.encoder.change(theirsBefore, b.snapshotAt(theirs.moment)) ?? {}, ANYWHERE);
    // Two objects that meet here for the first time must also have been alike.
    if (isFirstMeeting && a.kind !== 'function') this.primitives(before, theirsBefore);
  }

  /** @type {(a: Snapshot, b: Snapshot) => void} Compares the primitives that both hold. */
  primitives(a, b) {
    /** @type {(x: unknown, y: unknown, place?: Place) => true} */
    const compare = (x, y, place = ANYWHERE) => {
      if (!isObject(x) || !isObject(y)) this.live(x, y, place);
      return true;
    };
    if (!sameList(a.items, b.items, compare)) this.isSame = false;
    a.keys.forEach((key, i) => b.keys[i] === key && compare(a.values[i], b.values[i], ANYWHERE.at(String(key))));
  }
}
