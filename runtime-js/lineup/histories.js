// Finds renamed state by what it has held so far. A bug may have changed each statement that would tell the new name.

import { isObject } from '../value/builtins.js';
import { keyedEntries } from './containers.js';

/** @typedef {import('./level.js').Look} Look */
/** @typedef {import('./moves.js').Stray} Stray */
/** @typedef {import('./signs.js').Signs} Signs */

/**
 * @typedef {object} Life
 * @property {Stray} stray
 * @property {number} side
 * @property {string} path
 * @property {string[]} past Its value in words after each earlier step, since it was first seen.
 * @property {string} now
 * @property {boolean} isEarly It is today's, and has been seen from the first step on.
 * @property {boolean} isRich It holds objects, or has keys.
 */

/**
 * Two places are one if each alone on its side has a key, and they pass the test.
 * @typedef {{keyOf: (life: Life, signs?: Signs) => unknown[] | false, test: (recorded: Life, today: Life, signs?: Signs) => boolean}} Rule
 */

const EMPTY = 'items 0';
const NOT_A_NUMBER = 'number NaN';
/** Many places start so, with nothing else in common. */
const COMMON = /^(?:number -?[01]|string |boolean .*|object null|undefined .*|items 0)$/;

/** @type {(values: string[]) => boolean} */
const isTelling = (values) => new Set(values).size > 1 || !COMMON.test(values[0]);

/** @type {(recorded: Life, today: Life) => boolean} An index may have become an offset, and both start at 0. */
function haveParted({ past, now }, today) {
  const isJunk = today.now === NOT_A_NUMBER || today.now === 'undefined undefined';
  return now !== today.now && (isTelling(past) || isJunk || past[0] === EMPTY);
}

/** @type {(recorded: Life, today: Life) => boolean} */
function havePartedSinceSeen(recorded, { past, now }) {
  const hasAgreed = `${recorded.past.slice(-past.length)}` === `${past}`;
  return hasAgreed && isTelling(past) && recorded.now !== now;
}

/** @type {(words: string | undefined) => number} NaN for any other value. */
const numberIn = (words) => Number(words?.match(/^number (.*)/)?.[1]);

/** @type {(life: Life) => number} By how much a number has changed in this step. */
const riseOf = ({ past, now }) => numberIn(now) - numberIn(past.at(-1));

/** @type {(recorded: Life, today: Life) => boolean} As from pages to rows. A slip seldom does more than double a step. */
function isOtherUnit(recorded, today) {
  const [less, more] = [recorded, today].map((life) => Math.abs(riseOf(life))).sort((a, b) => a - b);
  return more > 2 * less && Number.isInteger(more / less);
}

/** @type {Rule['test']} Where both have started alike, only the page can vouch that today's number has another meaning. */
function havePartedUnseen(recorded, today, signs) {
  const name = `${today.stray.path.at(-1)}`;
  if (!signs || !riseOf(recorded) || recorded.now === today.now) return false;
  if (riseOf(today) !== 0) return !signs.isShown(1, numberIn(today.now)) && !isOtherUnit(recorded, today);
  return signs.isAssigned(name) || (signs.isVariable(name) && !signs.isShown(0, numberIn(recorded.now)));
}

/** @type {Rule['test']} */
const areUnseen = (recorded, today, signs) =>
  !!signs && [recorded, today].every(({ now }, side) => !signs.isShown(side, numberIn(now)));

/** @type {Rule['keyOf']} A number that has never changed, and that only its own side's code has. */
function ownConstant({ side, past, now }, signs) {
  const isConstant = past.length > 0 && past.every((value) => value === now) && !COMMON.test(now);
  return isConstant && !Number.isNaN(numberIn(now)) && !!signs?.isOwnNumber(side, numberIn(now)) && [];
}

/** @type {Rule['test']} Not as seconds and milliseconds, or slides and pixels. A lost or a doubled zero is a slip. */
function haveOneUnit(recorded, today) {
  const [less, more] = [recorded, today].map(({ now }) => Math.abs(numberIn(now))).sort((a, b) => a - b);
  const factor = Math.round((more / less) * 1e6) / 1e6;
  return factor < 3 || factor === 10 || !Number.isInteger(factor);
}

/** @type {(life: Life) => unknown[] | false} Only for a column of numbers, since texts are often cut up anew. */
function nameAndRows({ stray: { path, column } }) {
  const name = `${path.at(-1)}`.replace(/s$/, '');
  const isOfNumbers = !!column?.rows && column.values.every((value) => typeof value === 'number');
  return isOfNumbers && name !== 'key' && [name, column.rows];
}

/** @type {Rule} */
const SAME_LIFE = {
  keyOf: ({ past, now }) => past.length > 0 && [...past, now],
  test: ({ past, now }) => isTelling([...past, now]),
};

/** @type {Rule[]} For those whose life has no equal on the other side. */
const OTHER_RULES = [
  { keyOf: ({ past }) => past.length > 0 && past, test: haveParted },
  { keyOf: ({ past, now }) => past.length > 0 && past.at(-1) !== now && past, test: haveParted },
  { keyOf: nameAndRows, test: () => true },
  // What a closure holds is first seen when it runs, which may be in another step on each side.
  { keyOf: ({ now, isRich }) => isRich && [now], test: (a, b) => a.past.length !== b.past.length },
  { keyOf: ({ past, isEarly }) => !isEarly && past.length > 0 && past.slice(-1), test: havePartedSinceSeen },
  {
    keyOf: ({ now }) => now.startsWith('number ') && [],
    test: (a, b) => b.now === NOT_A_NUMBER && b.past.length === 0,
  },
  { keyOf: (life) => !Number.isNaN(riseOf(life)) && life.past, test: havePartedUnseen },
  // They count alike, from another start.
  { keyOf: (life) => !!riseOf(life) && [riseOf(life), new Set(life.past).size], test: areUnseen },
  { keyOf: ownConstant, test: haveOneUnit },
];

export class Histories {
  /** @type {Map<string, string[]>[]} For each side, by path. */
  #pasts = [new Map(), new Map()];
  /** @type {Map<string, string>} Today's path for a recorded one. A pair stays one after the two have come to differ. */
  #found = new Map();
  #steps = 0;

  /** @param {Signs} [signs] */
  constructor(signs) {
    this.signs = signs;
  }

  /** @type {(strays: Stray[][], looks: Look[]) => [Stray, Stray][]} Called once for each step, with what nothing else has paired. */
  pairs(strays, looks) {
    const lives = strays.map((all, side) => all.flatMap((stray) => this.#lifeOf(stray, side, looks[side])));
    this.#pasts = lives.map(
      (all) => new Map(all.filter(hasBegun).map(({ path, past, now }) => [path, [...past, now]])),
    );
    this.#steps++;
    this.#apply(SAME_LIFE, lives);
    const odd = lives.map((all, side) => withoutEquals(all, lives[1 - side]));
    for (const rule of OTHER_RULES) this.#apply(rule, odd);

    const byPath = new Map(lives[1].map(({ path, stray }) => [path, stray]));
    return lives[0].flatMap(({ path, stray }) => {
      const other = byPath.get(this.#found.get(path) ?? '');
      return other ? [/** @type {[Stray, Stray]} */ ([stray, other])] : [];
    });
  }

  /** @type {(stray: Stray, side: number, look: Look) => Life[]} None for a function or a record, whose parts are strays of their own. */
  #lifeOf(stray, side, look) {
    const { value, spot } = stray;
    const path = spot.place.describe();
    const past = this.#pasts[side].get(path) ?? [];
    const isEarly = side === 1 && past.length === this.#steps;
    if (!isObject(value))
      return [{ stray, side, path, past, isEarly, now: `${typeof value} ${String(value)}`, isRich: false }];
    const level = look(value);
    const isTable = level?.kind === 'object' && !level.prototype && (level.entries.size === 0 || past[0] === EMPTY);
    if (!level || !(isTable || ['array', 'set', 'map'].includes(level.kind))) return [];
    const items = keyedEntries(level) ?? level.items;
    return [{ stray, side, path, past, isEarly, now: `items ${items.length}`, isRich: isObject(items[0]) }];
  }

  /** @type {(rule: Rule, lives: Life[][]) => void} */
  #apply(rule, lives) {
    const taken = [new Set(this.#found.keys()), new Set(this.#found.values())];
    const [recorded, today] = lives.map((all, side) =>
      loneByKey(
        rule,
        all.filter(({ path }) => !taken[side].has(path)),
        this.signs,
      ),
    );
    for (const [key, life] of recorded) {
      const other = today.get(key);
      if (life && other && rule.test(life, other, this.signs)) this.#found.set(life.path, other.path);
    }
  }
}

/** @type {(life: Life) => boolean} A column of records is first seen with its first row, and a list before that. */
const hasBegun = ({ stray, past }) => past.length > 0 || stray.column?.values.length !== 0;

/** @type {(lives: Life[], others: Life[]) => Life[]} Each of the others is the equal of one, so of two twins one may be left. */
function withoutEquals(lives, others) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {(life: Life, change: number) => number} */
  const count = (life, change) => {
    const key = JSON.stringify(SAME_LIFE.keyOf(life));
    return Number(counts.set(key, (counts.get(key) ?? 0) + change).get(key));
  };
  for (const other of others) count(other, 1);
  // The one that lies less deep is the likelier to be state that was renamed.
  return lives.toReversed().filter((life) => life.past.length === 0 || count(life, -1) < 0);
}

/** @type {(rule: Rule, lives: Life[], signs?: Signs) => Map<string, Life | null>} Null where several have one key. */
function loneByKey({ keyOf }, lives, signs) {
  const found = new Map();
  for (const life of lives) {
    const key = keyOf(life, signs);
    if (key) found.set(JSON.stringify(key), found.has(JSON.stringify(key)) ? null : life);
  }
  return found;
}
