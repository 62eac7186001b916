// Finds renamed state by what it has held so far. A bug may have changed each statement that would tell the new name.

import { isObject } from '../value/builtins.js';
import { keyedEntries } from './containers.js';

/** @typedef {import('./level.js').Look} Look */
/** @typedef {import('./moves.js').Stray} Stray */
/** @typedef {{stray: Stray, path: string, past: string[], now: string}} Life `past` is its value in words, after each earlier step. */

/** Many places start so, with nothing else in common. */
const COMMON = /^(?:number -?[01]|string |boolean .*|object null|undefined .*|items 0)$/;

/** @type {(value: unknown, look: Look) => string | undefined} Nothing for a function or a record, whose parts are strays of their own. */
function inWords(value, look) {
  if (!isObject(value)) return `${typeof value} ${String(value)}`;
  const level = look(value);
  if (!level || !['array', 'set', 'map'].includes(level.kind)) return undefined;
  return `items ${(keyedEntries(level) ?? level.items).length}`;
}

/** @type {(life: Life) => boolean} */
const hasJustChanged = ({ past, now }) => past.at(-1) !== now;

/** @type {(life: Life) => string} */
const keyOf = (life) => JSON.stringify([life.past, hasJustChanged(life)]);

/** @type {(recorded: Life, today: Life) => boolean} Of two with one past. An index may have become an offset, and both start at 0. */
function areOne(recorded, today) {
  const isTelling = new Set(recorded.past).size > 1 || !COMMON.test(recorded.past[0]);
  const isJunk = today.now === 'number NaN' || today.now === 'undefined undefined';
  return isTelling || (hasJustChanged(recorded) && (isJunk || recorded.now.startsWith('items ')));
}

export class Histories {
  /** @type {Map<string, string[]>[]} For each side, by path. */
  #pasts = [new Map(), new Map()];
  /** @type {Map<string, string>} Today's path for a recorded one. A pair stays one after the two have come to differ. */
  #found = new Map();

  /** @type {(strays: Stray[][], looks: Look[]) => [Stray, Stray][]} Called once for each step, with what nothing else has paired. */
  pairs(strays, looks) {
    const [recorded, today] = strays.map((all, side) => all.flatMap((it) => this.#lifeOf(it, side, looks[side])));
    this.#find(recorded, today);
    this.#pasts = [recorded, today].map((lives) => new Map(lives.map(({ path, past, now }) => [path, [...past, now]])));
    const byPath = new Map(today.map(({ path, stray }) => [path, stray]));
    return recorded.flatMap(({ path, stray }) => {
      const other = byPath.get(this.#found.get(path) ?? '');
      return other ? [/** @type {[Stray, Stray]} */ ([stray, other])] : [];
    });
  }

  /** @type {(stray: Stray, side: number, look: Look) => Life[]} */
  #lifeOf(stray, side, look) {
    const [path, now] = [stray.spot.place.describe(), inWords(stray.value, look)];
    return now ? [{ stray, path, past: this.#pasts[side].get(path) ?? [], now }] : [];
  }

  /** @type {(recorded: Life[], today: Life[]) => void} */
  #find(recorded, today) {
    const taken = new Set(this.#found.values());
    const before = loneByKey(recorded.filter(({ path }) => !this.#found.has(path)));
    const now = loneByKey(today.filter(({ path }) => !taken.has(path)));
    for (const [key, life] of before) {
      const other = now.get(key);
      if (life && other && areOne(life, other)) this.#found.set(life.path, other.path);
    }
  }
}

/** @type {(lives: Life[]) => Map<string, Life | null>} Null where several have had the same history. */
function loneByKey(lives) {
  const found = new Map();
  for (const life of lives) if (life.past.length > 0) found.set(keyOf(life), found.has(keyOf(life)) ? null : life);
  return found;
}
