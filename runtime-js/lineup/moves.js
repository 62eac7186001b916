// Finds where state has gone: pairs the places that only the recorded code has with those that only today's has.

import { isObject, ownValue } from '../value/builtins.js';
import { withMethods } from './level.js';
import { areOfOneList } from './marks.js';

/** @typedef {import('./forms.js').Forms} Forms */
/** @typedef {import('./level.js').Look} Look */

/**
 * A property or a variable that one side lacks, or a part of one.
 * @typedef {object} Stray
 * @property {string[]} path From the nearest object that both sides have.
 * @property {unknown} value
 * @property {import('./walk.js').Spot} spot
 * @property {'variable' | 'global' | 'property' | 'entry'} sort An entry is a `Map`'s, whose keys are data.
 * @property {Stray} [whole] The stray that it is a part of.
 * @property {boolean} [isPaired]
 * @property {import('./columns.js').Column} [column] If it stands for one part of all the items of a list.
 */

const DEEPEST = 4;
const MOST_PARTS = 200;

/** @type {(strays: Stray[], look: Look) => Stray[]} With the properties of each, since state moves in and out of objects. */
function withParts(strays, look) {
  // An object that is held twice has its parts once, and by a name if it has one.
  const all = strays.toSorted((a, b) => Number(a.path[0] === 'this') - Number(b.path[0] === 'this'));
  const opened = new Set();
  for (const whole of all) {
    const level = isObject(whole.value) && whole.path.length < DEEPEST ? look(whole.value) : undefined;
    if (level?.kind !== 'object' || level.entries.size > MOST_PARTS || opened.has(whole.value)) continue;
    opened.add(whole.value);
    for (const [key, value] of withMethods(level, look))
      all.push({ path: [...whole.path, key], value, spot: whole.spot.at(key), sort: 'property', whole });
  }
  return all;
}

/** @type {(stray: Stray) => string[]} Its last name, its last two, and so on. */
const endingsOf = ({ path }) => path.map((_, index) => path.slice(-1 - index).join('.'));

/** @type {(ending: string) => string} `count`, `_count` and `#count` are namesakes, and so are `dirty` and `isDirty`. */
const unmarked = (ending) =>
  ending
    .replace(/(?<=^|\.)[#_]*is([A-Z])/g, (_, letter) => letter.toLowerCase())
    .replace(/(?<=^|\.)[#_]+(?=[a-z])|(?<=[a-z])_+(?=\.|$)/gi, '');

/** @type {(stray: Stray | undefined) => boolean} */
const isTaken = (stray) => !!stray && (!!stray.isPaired || isTaken(stray.whole));

/** @type {(strays: Stray[]) => Stray[]} */
const untaken = (strays) => strays.filter((stray) => !isTaken(stray));

/** @type {(a: unknown, b: unknown) => boolean} Two flags that have become one text are not that text under a new name. */
const fits = (a, b) => typeof a === typeof b || a == null || b == null;

/** @type {(a: Stray, b: Stray) => boolean} A helper that stands where another function stood is seldom that function. */
const takesAsMany = ({ value: a }, { value: b }) =>
  typeof a !== 'function' || typeof b !== 'function' || ownValue(a, 'length') === ownValue(b, 'length');

/** @type {(a: Stray, b: Stray, looks: Look[]) => boolean} A table has then moved into the record, with other state beside it. */
function isTableAndRecord(a, b, looks) {
  const [was, is] = [a, b].map(({ value }, side) => (isObject(value) ? looks[side](value) : undefined));
  if (was?.kind !== 'object' || is?.kind !== 'object' || was.prototype || is.prototype) return false;
  const isName = (/** @type {string} */ key) => a.spot.versions.isSpeltOut(key);
  return is.entries.size > 0 && [...is.entries.keys()].every(isName) && ![...was.entries.keys()].some(isName);
}

/** @type {(stray: Stray, candidates: Stray[], forms: Forms) => Stray | undefined} */
function theOnlyOne({ value, spot }, candidates, forms) {
  /** @type {(other: Stray) => boolean} */
  const mayBeIt = (other) =>
    fits(value, other.value) || forms.hasBecomeHandle([value, other.value], [...spot.names, ...other.spot.names]);
  const fitting = [...new Set(candidates)].filter((other) => !isTaken(other) && mayBeIt(other));
  const left = fitting.length > 1 ? fitting.filter((other) => Object.is(other.value, value)) : fitting;
  return left.length === 1 ? left[0] : undefined;
}

/** @type {(stray: Stray, look: Look) => string | undefined} Of a list of records: their number, and the keys of the first. */
function recordsOf({ value }, look) {
  const list = isObject(value) ? look(value) : undefined;
  const first = list?.kind === 'array' && isObject(list.items[0]) ? look(list.items[0]) : undefined;
  const keys = first?.kind === 'object' ? [...first.entries.keys()] : [];
  return keys.length > 0 ? `${list?.items.length} ${keys.sort()}` : undefined;
}

/** @type {(lost: Stray[], gained: Stray[], looks: Look[]) => [Stray, Stray][]} A bug may have changed the very statement that would tell the new name. */
function byRecords(lost, gained, looks) {
  const [before, now] = [lost, gained].map((strays, side) => {
    const left = untaken(strays);
    return left.map((stray) => ({ stray, records: recordsOf(stray, looks[side]) })).filter((it) => it.records);
  });
  return before.flatMap(({ stray, records }) => {
    const [own, others] = [before, now].map((all) => all.filter((it) => it.records === records));
    return own.length === 1 && others.length === 1 ? [/** @type {[Stray, Stray]} */ ([stray, others[0].stray])] : [];
  });
}

/**
 * A place has moved if its name is kept, if the syntax has another name where it stood, if it alone holds such
 * records, or if it alone has had such a history. Both strays of a pair are marked.
 * @type {(strays: Stray[][], looks: Look[], forms: Forms, histories?: import('./histories.js').Histories) => [Stray, Stray][]}
 */
export function findMoves([lost, gained], looks, forms, histories) {
  if (lost.length === 0 || gained.length === 0) return [];
  /** @type {Map<string, Stray[]>} */
  const byEnding = new Map();
  const [before, now] = [withParts(lost, looks[0]), withParts(gained, looks[1])];
  for (const stray of now) {
    for (const ending of new Set(endingsOf(stray).flatMap((each) => [each, unmarked(each)]))) {
      if (!byEnding.has(ending)) byEnding.set(ending, []);
      byEnding.get(ending)?.push(stray);
    }
  }
  /** @type {[Stray, Stray][]} */
  const moves = [];
  for (const stray of before) {
    if (isTaken(stray)) continue;
    const endings = endingsOf(stray).reverse();
    // Two variables of one name that were not matched have been found to be different ones.
    const isOpen = (/** @type {Stray} */ other) =>
      (stray.sort !== 'variable' || other.sort !== 'variable') && !areOfOneList(stray, other);
    const namesakes = endings.map((ending) => (byEnding.get(ending) ?? []).filter(isOpen));
    const isLikely = (/** @type {Stray} */ other) =>
      takesAsMany(stray, other) && !isTableAndRecord(stray, other, looks);
    const newNames = endings.flatMap((ending) => forms.versions.guesses.get(ending) ?? []);
    const isColumnNow = Array.isArray(stray.value) && forms.versions.hasBecomeKey(stray.path[stray.path.length - 1]);
    const guessed = (isColumnNow ? [] : newNames).map((name) => (byEnding.get(name) ?? []).filter(isLikely));
    const alike = endings.map((ending) => (byEnding.get(unmarked(ending)) ?? []).filter(isOpen));
    const found = [...namesakes, ...guessed, ...alike]
      .map((candidates) => theOnlyOne(stray, candidates, forms))
      .find(Boolean);
    if (!found) continue;
    stray.isPaired = found.isPaired = true;
    moves.push([stray, found]);
  }
  /** @type {(pairs: [Stray, Stray][]) => void} */
  const take = (pairs) => {
    for (const stray of pairs.flat()) stray.isPaired = true;
    moves.push(...pairs);
  };
  take(byRecords(before, now, looks));
  if (histories) take(histories.pairs([untaken(before), untaken(now)], looks));
  return moves;
}
