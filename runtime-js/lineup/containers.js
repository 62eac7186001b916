// The same data in another kind of container: which items stand for each other.

import { isObject } from '../value/builtins.js';

/** @typedef {import('./level.js').Level} Level */
/** @typedef {import('./level.js').Look} Look */

/** @type {(kind: string) => boolean} */
export const isContainer = (kind) => ['object', 'array', 'arguments', 'map', 'set'].includes(kind);

/** @type {(level: Level) => [unknown, unknown][] | undefined} Its keys and values, unless it is a list. */
export function keyedEntries({ kind, entries, items }) {
  if (kind === 'object') return [...entries];
  if (kind !== 'map' && kind !== 'weakmap') return undefined;
  return items.flatMap((key, index) => (index % 2 === 0 ? [[key, items[index + 1]]] : []));
}

/** @type {(recorded: Level, today: Level) => boolean} Whether plain values have become records, or the reverse. */
export function hasOtherRows(recorded, today) {
  const [a, b] = [recorded, today].map((level) => listsOf(level)[0]);
  return a.length > 0 && b.length > 0 && a.every(isObject) !== b.every(isObject);
}

/** @type {(level: Level) => unknown[][]} The lists that it could stand for. */
function listsOf(level) {
  const entries = keyedEntries(level);
  return entries ? [entries.map(([, value]) => value), entries.map(([key]) => key)] : [level.items];
}

/** @type {(look: Look, item: unknown) => string[]} */
const keysOf = (look, item) => (isObject(item) ? [...(look(item)?.entries.keys() ?? [])] : []);

/** @type {(a: unknown[], b: unknown[], looks: Look[]) => boolean} Whether two lists hold the same sort of thing. */
function areAlike(a, b, looks) {
  const keys = keysOf(looks[0], a[0]);
  // A list of records that is empty today has lost them. An empty grid may well be held as an empty set.
  if (b.length === 0) return keys.length > 0;
  if (isObject(a[0])) return keysOf(looks[1], b[0]).some((key) => keys.includes(key));
  const known = new Set(b);
  return a.some((item) => known.has(item));
}

/**
 * The items of a list and of another kind of container, in the order in which they stand for each other. Nothing if
 * the two hold different sorts of thing, so that only the page can vouch for them.
 * @type {(recorded: Level, today: Level, looks: Look[]) => [unknown[], unknown[]] | undefined}
 */
export function itemsAcross(recorded, today, looks) {
  for (const a of listsOf(recorded)) {
    for (const b of listsOf(today)) {
      if (!areAlike(a, b, looks)) continue;
      if (isObject(a[0])) return [a, b];
      // A set has no repeats, and an object orders whole-number keys by itself.
      return [[...new Set(a)].sort(byText), [...new Set(b)].sort(byText)];
    }
  }
  return undefined;
}

/** @type {(a: unknown, b: unknown) => number} */
const byText = (a, b) => (isObject(a) || isObject(b) ? 0 : String(a).localeCompare(String(b), 'en'));

/** @type {(recorded: Level, today: Level) => [unknown[], unknown[]] | undefined} Both lists, if a list of names or ids has become a container with more or fewer. */
export function ofOtherSize({ kind, items }, today) {
  const isOfIds =
    items.every((item) => item && !isObject(item) && item !== true) && new Set(items).size === items.length;
  const [now] = listsOf(today);
  const isComparable = (kind === 'array' || kind === 'set') && today.kind !== 'object' && isOfIds;
  return isComparable && now.length !== items.length ? [items, now] : undefined;
}

/** @type {(level: Level) => unknown[] | undefined} The keys that are on, if it is a table of flags. */
function flaggedKeys(level) {
  const entries = keyedEntries(level);
  const isOfFlags = entries?.every(([key, value]) => !isObject(key) && typeof value === 'boolean');
  return isOfFlags ? entries?.filter(([, value]) => value).map(([key]) => key) : undefined;
}

/** @type {(recorded: Level, today: Level) => [unknown[], unknown[]] | undefined} Who is in, where a table of flags has become a set, or a set of objects has another size as a list. */
export function membersAcross(recorded, today) {
  if (recorded.kind === 'set' && today.kind === 'array') {
    const isOfObjects = recorded.items.length > 0 && recorded.items.every(isObject);
    return isOfObjects && recorded.items.length !== new Set(today.items).size
      ? [recorded.items, today.items]
      : undefined;
  }
  const keys = today.kind === 'set' ? flaggedKeys(recorded) : undefined;
  if (!keys) return undefined;
  const isNumber = (/** @type {unknown} */ item) => /^-?\d+$/.test(String(item));
  // Such as the names of keys in the place of their codes.
  const isOtherSort = today.items.some(isObject) || keys.some(isNumber) !== today.items.some(isNumber);
  if (isOtherSort) return keys.length === today.items.length ? undefined : [keys, today.items];
  return [keys.map(String).sort(), today.items.map(String).sort()];
}

/** @type {(recorded: Level, today: Level, looks: Look[]) => [unknown[], unknown[]] | undefined} Where an object has come to wrap a list, or ceased to, and just one of its parts is like that list. */
export function itemsInWrapper(recorded, today, looks) {
  const side = [recorded, today].findIndex(({ kind }) => kind === 'object');
  const values = [...([recorded, today][side]?.entries.values() ?? [])];
  const parts = values.flatMap((value) => (isObject(value) && looks[side](value)) || []);
  const lists = parts.filter(({ kind }) => kind !== 'object' && isContainer(kind));
  const pairs = lists.map((part) =>
    side === 0 ? itemsAcross(part, today, looks) : itemsAcross(recorded, part, looks),
  );
  const alike = pairs.filter((pair) => pair && (lists.length === 1 || pair[side].length > 0));
  return alike.length === 1 ? alike[0] : undefined;
}
