// Walks the recorded code's values beside today's, like for like. What differs is a mismatch, unless it is form.

import { types } from 'node:util';
import { clip } from '../compare/findings.js';
import { Place } from '../compare/place.js';
import { sameButForHooks, sameButForStack } from '../compare/wording.js';
import { isObject } from '../value/builtins.js';
import { Accessor, HOLE } from '../value/snapshot.js';
import {
  hasOtherRows,
  isContainer,
  itemsAcross,
  itemsInWrapper,
  keyedEntries,
  membersAcross,
  ofOtherSize,
} from './containers.js';
import { withMethods } from './level.js';
import { isHalfRenamed, isLostMark } from './marks.js';
import { findMoves } from './moves.js';

/** @typedef {import('./level.js').Level} Level */
/** @typedef {import('./level.js').Look} Look */
/** @typedef {import('./moves.js').Stray} Stray */
/** @typedef {{where: string, names: string[], recorded: string, replayed: string}} Mismatch */

/** What comes and goes with the way in which a function, a class, a module or a script is written. */
const PLUMBING = /^(?:prototype|constructor|__esModule|globalThis|@@.*)$/;
const MARKUP = /<\/?[a-z][^<>]*>/i;
const MOST_MISMATCHES = 50;

/** A place, with the names that the code has for it. An item of a list goes by the names of the list. */
export class Spot {
  /**
   * @param {import('./versions.js').Versions} versions
   * @param {Place} place
   * @param {string[]} names None for an input or the result of a call.
   */
  constructor(versions, place, names) {
    this.versions = versions;
    this.place = place;
    this.names = names;
  }

  /** @type {(key: string) => Spot} */
  at(key) {
    return new Spot(this.versions, this.place.at(key), this.versions.isSpeltOut(key) ? [key] : this.names);
  }

  /** @type {(index: number | string) => Spot} */
  item(index) {
    return new Spot(this.versions, this.place.at(`${index}`), this.names);
  }

  /** @returns {Spot} Stands for each of its items. */
  each() {
    return new Spot(this.versions, Place.root(`${this.place.describe()}[]`), this.names);
  }

  /** @type {(words: string) => Spot} */
  part(words) {
    return new Spot(this.versions, this.place.part(words), this.names);
  }

  /** @returns {string[]} A variable goes by its recorded name, and only its place has today's. */
  allNames() {
    return this.names.length === 0 ? [] : [...this.names, this.place.key ?? this.place.describe()];
  }

  /** Whether edited code uses it, so that it may have a new form. */
  get isTouched() {
    return this.names.length === 0 || this.names.some((name) => this.versions.touched.has(name));
  }
}

export class Walk {
  /** @type {Mismatch[]} */
  mismatches = [];
  /** @type {Stray[][]} The recorded side's, and today's. */
  strays = [[], []];
  /** @type {Stray[][]} For each side, what has a form that is too far from the other's to be compared item by item. */
  uncompared = [[], []];
  /** @type {Set<unknown>} Those among them that have a partner. */
  reformed = new Set();
  /** @type {Map<object, Set<object>>} */
  seen = new Map();
  /** @type {[object, object, Spot][]} */
  queue = [];

  /**
   * @param {import('./forms.js').Forms} forms Is told of each new form.
   * @param {Look[]} looks The recorded side's, and today's.
   */
  constructor(forms, looks) {
    this.forms = forms;
    this.versions = forms.versions;
    this.looks = looks;
    /** @type {Look[]} What a library keeps for itself has not moved, so these do not see it. */
    this.appLooks = looks.map((look) => (object) => {
      const level = look(object);
      return this.versions.isLoose(level?.code) ? undefined : level;
    });
  }

  /** @type {(words: string, names?: string[]) => Spot} */
  root(words, names = []) {
    return new Spot(this.versions, Place.root(words), names);
  }

  /** @type {(histories?: import('./histories.js').Histories) => Mismatch[]} */
  finish(histories) {
    this.drain();
    const strays = this.strays;
    this.strays = [[], []];
    this.followMoves(strays, false, histories);
    this.drain();
    const left = [0, 1].map((side) => [...strays[side], ...this.strays[side]].filter(({ isPaired }) => !isPaired));
    left.forEach((own, side) => (this.uncompared[side] = [...this.uncompared[side], ...own]));
    // Only a walk of the whole state has histories, and can tell that a key is nowhere else.
    const look = histories && this.looksAtUncompared()[1];
    for (const stray of left[0]) {
      if (look && isLostMark(stray, this.uncompared[1], look, (key) => this.isHeld(key)))
        this.differ(stray.spot, stray.value, HOLE);
      else this.judgeStray(stray, 0);
    }
    for (const stray of left[1]) this.judgeStray(stray, 1);
    return this.mismatches;
  }

  /** @returns {Look[]} They see no object that has been compared with a partner. */
  looksAtUncompared() {
    /** @type {Set<object> | undefined} Most steps leave nothing to look at. */
    let paired;
    const listPaired = () => new Set([...this.seen].flatMap(([recorded, partners]) => [recorded, ...partners]));
    /** @type {(object: object) => boolean} */
    const isCompared = (object) => (paired ??= listPaired()).has(object) && !this.reformed.has(object);
    return this.appLooks.map((look) => (object) => (isCompared(object) ? undefined : look(object)));
  }

  /** @type {(key: string) => boolean} By one of today's objects that have been compared. */
  isHeld(key) {
    const has = (/** @type {object} */ object) => !types.isProxy(object) && Object.hasOwn(object, key);
    return [...this.seen.values()].some((partners) => [...partners].some(has));
  }

  drain() {
    for (const [a, b, spot] of this.queue) this.objects(a, b, spot);
    this.queue = [];
  }

  /** @type {(a: unknown, b: unknown, spot: Spot) => void} */
  values(a, b, spot) {
    if (Accessor.is(a) || Accessor.is(b)) {
      if (Accessor.is(a) !== Accessor.is(b)) this.forms.reshape(spot.names);
    } else if (isObject(a) && isObject(b)) {
      const partners = this.seen.get(a) ?? new Set();
      if (!partners.has(b)) this.queue.push([a, b, spot]);
      this.seen.set(a, partners.add(b));
    } else if (typeof a === 'boolean' && this.forms.hasBecomeHandle([a, b], spot.allNames())) {
      if (a === !!b) this.forms.reshape(spot.names);
      else this.differ(spot, a, b);
    } else if (isObject(a) || isObject(b)) this.objectAndPrimitive(a, b, spot);
    else this.primitives(a, b, spot);
  }

  /** @type {(a: unknown, b: unknown, spot: Spot) => void} */
  primitives(a, b, spot) {
    if (Object.is(a, b) || this.forms.isSameByHost(a, b)) return;
    if (typeof a === 'symbol' && typeof b === 'symbol' && a.description === b.description) return;
    if (sameButForHooks(a, b) || sameButForStack(a, b)) return;
    const isMarkup = typeof a === 'string' && typeof b === 'string' && MARKUP.test(a) && MARKUP.test(b);
    const isOtherNothing = isNothing(a) && isNothing(b) && !this.forms.isAskedFor(a, spot);
    const isUnused = isOtherNothing || this.forms.isForgottenHandle([a, b], spot);
    if (this.forms.namesRenamedMethod(a, b)) return;
    if (isUnused || (isMarkup && spot.isTouched)) this.forms.reshape(spot.names);
    else this.differ(spot, a, b);
  }

  /** @type {(a: unknown, b: unknown, spot: Spot) => void} An object in the place of nothing is a write that one side lacks. */
  objectAndPrimitive(a, b, spot) {
    const level = isObject(a) ? this.looks[0](a) : this.looks[1](/** @type {object} */ (b));
    if (!level) return;
    const isGone = isObject(a) && !!level.code && !this.versions.todayOf(level.code);
    const isEmpty = isContainer(level.kind) && level.entries.size + level.items.length === 0;
    const isWrite = (isNothing(a) || isNothing(b)) && !isEmpty && !this.forms.isForgottenHandle([a, b], spot);
    if (isGone || this.versions.isLoose(level.code) || (spot.isTouched && !isWrite)) this.forms.reshape(spot.names);
    else this.differ(spot, a, b);
  }

  /** @type {(a: object, b: object, spot: Spot) => void} */
  objects(a, b, spot) {
    const [recorded, today] = [this.looks[0](a), this.looks[1](b)];
    if (!recorded || !today) return;
    const isGoneInstance = recorded.kind === 'object' && recorded.code && !this.versions.todayOf(recorded.code);
    if (isGoneInstance && this.versions.isLoose(recorded.code)) return this.forms.reshape(spot.names);
    if (recorded.kind === 'function' && today.kind === 'function') return this.functions(a, b, recorded, today, spot);
    if (recorded.kind !== today.kind) return this.otherKind(a, b, recorded, today, spot);

    if (recorded.content !== today.content) this.differ(spot, a, b);
    if (recorded.isClosed && !today.isClosed) this.mismatch(spot, 'frozen or sealed', 'open to change');
    if (today.isClosed && !recorded.isClosed) this.forms.reshape(spot.names);
    if (recorded.kind === 'host') return this.expandos(recorded, today, spot);
    if (spot.isTouched && hasOtherRows(recorded, today)) this.leaveUncompared(a, b, spot);
    if (recorded.kind === 'map') this.byKey(recorded, today, spot);
    else this.lists(recorded.items, today.items, spot);
    const hasBecomeInstance = !recorded.prototype && today.prototype;
    this.properties(recorded.entries, hasBecomeInstance ? withMethods(today, this.looks[1]) : today.entries, spot);
    if (recorded.prototype && today.prototype)
      this.values(recorded.prototype, today.prototype, spot.part('the prototype'));
  }

  /** @type {(a: object, b: object, recorded: Level, today: Level, spot: Spot) => void} */
  functions(a, b, recorded, today, spot) {
    if (!recorded.code || !today.code || this.versions.isLoose(recorded.code)) return;
    const counterpart = this.versions.todayOf(recorded.code);
    if (!counterpart && today.code.id === null) this.forms.pair(recorded.code, today.code);
    else if (counterpart !== today.code) {
      if (counterpart && today.code.id !== null && !this.versions.isChanged(today.code)) this.differ(spot, a, b);
      return;
    }
    this.properties(recorded.entries, today.entries, spot);
  }

  /** @type {(a: object, b: object, recorded: Level, today: Level, spot: Spot) => void} */
  otherKind(a, b, recorded, today, spot) {
    // A helper may have become the built-in that it stood in for.
    if (typeof a === 'function' && typeof b === 'function') return;
    const isTouched = spot.isTouched || (today.kind === 'host' && this.hasEditedMethod(recorded));
    if (!isTouched && !this.versions.isLoose(recorded.code)) return this.differ(spot, a, b);
    this.forms.reshape(spot.names);
    if (today.kind === 'host') return this.expandos(recorded, today, spot);
    if (!isContainer(recorded.kind) || !isContainer(today.kind) || recorded.code) return;
    this.leaveUncompared(a, b, spot);
    if (keyedEntries(recorded) && keyedEntries(today)) return this.byKey(recorded, today, spot);
    const { looks } = this;
    const items =
      membersAcross(recorded, today) ??
      itemsInWrapper(recorded, today, looks) ??
      itemsAcross(recorded, today, looks) ??
      ofOtherSize(recorded, today);
    if (items) this.lists(items[0], items[1], spot);
  }

  /** @type {(a: object, b: object, spot: Spot) => void} */
  leaveUncompared(a, b, spot) {
    [a, b].forEach((value, side) => {
      this.reformed.add(value);
      this.uncompared[side].push({ path: spot.names.slice(-1), value, spot, sort: 'property' });
    });
  }

  /** @type {(recorded: Level) => boolean} Such an object may have become one of the host's, such as an `EventTarget`. */
  hasEditedMethod({ kind, entries, prototype }) {
    const [look] = this.looks;
    const members = [...entries.values(), ...((prototype && look(prototype)?.entries.values()) || [])];
    const methods = members.flatMap((member) => (typeof member === 'function' && look(member)?.code) || []);
    return kind === 'object' && methods.some((fn) => this.versions.isChanged(fn));
  }

  /** @type {(a: unknown[], b: unknown[], spot: Spot) => void} */
  lists(a, b, spot) {
    if (a.length !== b.length) return this.mismatch(spot, countOf(a), countOf(b));
    for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) this.values(a[i], b[i], spot.item(i));
  }

  /** @type {(recorded: Level, today: Level, spot: Spot) => void} */
  byKey(recorded, today, spot) {
    const [a, b] = [keyedEntries(recorded) ?? [], keyedEntries(today) ?? []];
    if ([...a, ...b].some(([key]) => isObject(key))) {
      if (recorded.kind === today.kind) this.lists(recorded.items, today.items, spot);
      return;
    }
    const [old, now] = [a, b].map((entries) => new Map(entries.map(([key, value]) => [String(key), value])));
    if (old.size > 0 && old.size === now.size && [...old.keys()].every((key) => !now.has(key)) && spot.isTouched) {
      this.forms.reshape(spot.names);
      this.lists([...old.values()], [...now.values()], spot);
    } else this.properties(old, now, spot, 'entry');
  }

  /** @type {(recorded: Level, today: Level, spot: Spot) => void} Libraries hang their own books on host objects. */
  expandos(recorded, today, spot) {
    for (const [key, value] of recorded.entries)
      if (!isObject(value) && today.entries.has(key) && this.versions.isSpeltOut(key))
        this.values(value, today.entries.get(key), spot.at(key));
  }

  /** @type {(recorded: Map<string, unknown>, today: Map<string, unknown>, spot: Spot, sort?: Stray['sort']) => void} */
  properties(recorded, today, spot, sort = 'property') {
    /** @type {Stray[][]} */
    const strays = [[], []];
    /** @type {(side: number, key: string, value: unknown) => void} */
    const stray = (side, key, value) => {
      if (!PLUMBING.test(key)) strays[side].push({ path: [key], value, spot: spot.at(key), sort });
    };
    let common = 0;
    for (const [key, value] of recorded) {
      if (!today.has(key)) stray(0, key, value);
      else if (++common && !Object.is(value, today.get(key))) this.values(value, today.get(key), spot.at(key));
      // Code that a rename has missed has brought the old name back.
      const renamed = today.has(key) ? this.forms.newNameOf(key) : undefined;
      if (renamed && today.has(renamed) && !recorded.has(renamed))
        this.values(value, today.get(renamed), spot.at(renamed));
    }
    if (common < today.size) for (const [key, value] of today) if (!recorded.has(key)) stray(1, key, value);
    this.followMoves(strays, true);
    strays.forEach((list, side) => list.forEach((each) => each.isPaired || this.strays[side].push(each)));
  }

  /** @type {(strays: Stray[][], isOneObject: boolean, histories?: import('./histories.js').Histories) => void} */
  followMoves(strays, isOneObject, histories) {
    for (const [from, to] of findMoves(strays, this.appLooks, this.forms, histories)) {
      const isRename = isOneObject && from.path.length === 1 && to.path.length === 1;
      if (isRename && isHalfRenamed(from)) this.differ(from.spot, from.value, HOLE);
      this.forms.move(from, to, isRename);
      const names = [...from.spot.names, ...to.spot.names];
      this.values(from.value, to.value, new Spot(this.versions, to.spot.place, names));
    }
  }

  /** @type {(stray: Stray, side: number) => void} Data comes or goes only where edited code uses it. Code is free to. */
  judgeStray({ path: [key], value, spot, sort }, side) {
    if (typeof value === 'function' || Accessor.is(value)) return;
    const { touched, mentioned } = this.versions;
    // In a table, a key that both versions spell out is data all the same.
    const isData = sort === 'entry' && !!value && key !== 'length' && mentioned.every((names) => names.has(key));
    const isVariable = sort === 'variable' || sort === 'global';
    if (isVariable || value === undefined || (touched.has(key) && !isData)) return this.forms.reshape([key]);
    const shown = this.show(side, value);
    this.mismatch(spot, side === 0 ? shown : '(absent)', side === 0 ? '(absent)' : shown);
  }

  /** @type {(spot: Spot, a: unknown, b: unknown) => void} */
  differ(spot, a, b) {
    this.mismatch(spot, this.show(0, a), this.show(1, b));
  }

  /** @type {(spot: Spot, recorded: string, replayed: string) => void} */
  mismatch({ place, names }, recorded, replayed) {
    if (names.some((name) => this.versions.looseNames.has(name))) return this.forms.reshape(names);
    if (this.mismatches.length < MOST_MISMATCHES)
      this.mismatches.push({ where: place.describe(), names, recorded, replayed });
  }

  /** @type {(side: number, value: unknown) => string} */
  show(side, value) {
    if (typeof value === 'string') return JSON.stringify(clip(value, 200));
    if (!isObject(value)) return value === HOLE ? '(absent)' : Object.is(value, -0) ? '-0' : String(value);
    const level = this.looks[side](value);
    if (!level) return 'an object';
    if (level.kind === 'function') return `function ${level.code?.label ?? ''}`;
    if (level.content !== undefined) return clip(level.content, 200);
    return level.kind === 'array' ? countOf(level.items) : `an object (${level.code?.label ?? level.kind})`;
  }
}

/** @type {(items: unknown[]) => string} */
const countOf = ({ length }) => (length === 1 ? '1 item' : `${length} items`);

/** @type {(value: unknown) => boolean} */
const isNothing = (value) => value === undefined || value === null || value === HOLE;
