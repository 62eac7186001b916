// Compares state that has been regrouped, such as parallel lists into records. What stays is the columns: all the
// values of a list, of a table's keys, or of one key in a list of records.

import { isObject } from '../value/builtins.js';
import { HOLE } from '../value/snapshot.js';
import { keyedEntries } from './containers.js';
import { Histories } from './histories.js';

/** @typedef {import('./level.js').Level} Level */
/** @typedef {import('./level.js').Look} Look */
/** @typedef {import('./moves.js').Stray} Stray */

/**
 * @typedef {object} Column
 * @property {unknown[]} values In the order of their texts. Blanks are left out, since one form may have no row for them.
 * @property {number} rows
 */

/** @typedef {Stray & {column: Column}} ColumnStray Its `value` is the column's one value, or else all as a text. */

const DEEPEST = 3;
const MOST_ROWS = 2000;
export const CONSTANT = /^[A-Z][A-Z\d_]+$/;

export class Columns {
  #histories = new Histories();
  /** @type {Map<string, ColumnStray>[]} For each side, each column as it was first seen, by its place. */
  #first = [new Map(), new Map()];

  /**
   * Called once for each step.
   * @param {Stray[][]} strays For each side, what nothing else has compared.
   * @param {Look[]} looks They see no object that has been compared.
   * @returns {[ColumnStray, ColumnStray][]}
   */
  pairs(strays, looks) {
    const columns = strays.map((all, side) => this.#withEmptied(columnsUnder(all, looks[side]), side));
    const pairs = /** @type {[ColumnStray, ColumnStray][]} */ (this.#histories.pairs(columns, looks));
    return pairs.filter(([, today]) => !this.#isStillConstant(today));
  }

  /** @type {(found: ColumnStray[], side: number) => ColumnStray[]} A list of records that is empty again shows no keys. */
  #withEmptied(found, side) {
    const now = new Map(found.map((stray) => [stray.spot.place.describe(), stray]));
    for (const [place, stray] of now) if (!this.#first[side].has(place)) this.#first[side].set(place, stray);
    return [...this.#first[side]].map(([place, { path, spot }]) => now.get(place) ?? columnOf(path, spot, []));
  }

  /** @type {(today: ColumnStray) => boolean} What was counted down may be computed today, from the constants that it started with. */
  #isStillConstant({ path, spot, value }) {
    return CONSTANT.test(path[0] ?? '') && Object.is(this.#first[1].get(spot.place.describe())?.value, value);
  }
}

/** @type {(strays: Stray[], look: Look) => ColumnStray[]} */
function columnsUnder(strays, look) {
  /** @type {ColumnStray[]} */
  const columns = [];
  const opened = new Set();
  const queue = strays.map(({ path, value, spot }) => ({ path, value, spot }));
  for (const { path, value, spot } of queue) {
    const level = isObject(value) && !opened.has(value) ? look(value) : undefined;
    if (!level || level.items.length + level.entries.size > MOST_ROWS) continue;
    opened.add(value);
    if (hasRows(level, look, spot.versions)) columns.push(...columnsIn(level, path, spot, look));
    else if (level.kind === 'object' && path.length < DEEPEST)
      for (const [key, part] of level.entries) queue.push({ path: [...path, key], value: part, spot: spot.at(key) });
  }
  return columns;
}

/** @type {(level: Level, look: Look, versions: import('./versions.js').Versions) => boolean} An object is a table if its keys are data, or its values alike. */
function hasRows({ kind, entries, prototype }, look, versions) {
  if (kind !== 'object') return ['array', 'set', 'map'].includes(kind);
  if (prototype) return false;
  const shapes = new Set([...entries.values()].map((row) => `${[...(recordOf(row, look)?.keys() ?? [])]}`));
  const isOfRecords = entries.size > 1 && shapes.size === 1 && !shapes.has('');
  return isOfRecords || ![...entries.keys()].some((key) => versions.isSpeltOut(key));
}

/** @type {(row: unknown, look: Look) => Map<string, unknown> | undefined} */
function recordOf(row, look) {
  const level = isObject(row) ? look(row) : undefined;
  return level?.kind === 'object' ? level.entries : undefined;
}

/** @type {(level: Level, path: string[], spot: Stray['spot'], look: Look) => ColumnStray[]} */
function columnsIn(level, path, spot, look) {
  const entries = keyedEntries(level);
  const rows = entries?.map(([, value]) => value) ?? level.items;
  const records = rows.map((row) => recordOf(row, look));
  const keys = new Set(records.flatMap((record) => [...(record?.keys() ?? [])]));
  const cellsOf = (/** @type {string} */ key) => records.map((record) => record?.get(key));
  const each = spot.each();
  /** @type {[string[], Stray['spot'], unknown[]][]} */
  const columns = [...keys].map((key) => [[...path, key], each.at(key), cellsOf(key)]);
  columns.push([path, spot, rows]);
  // A flag that is off is as good as no entry.
  const keysInUse = entries?.filter(([, value]) => (value ?? false) !== false).map(([key]) => key);
  if (keysInUse) columns.push([[...path, 'keys'], spot.part('the keys'), keysInUse]);
  return columns.filter(([, , cells]) => !cells.some(isObject)).map((column) => columnOf(...column));
}

/** @type {(path: string[], spot: Stray['spot'], cells: unknown[]) => ColumnStray} */
function columnOf(path, spot, cells) {
  // An object's keys are texts, whatever they were given as.
  const plain = cells.map((cell) => (typeof cell === 'string' && `${Number(cell)}` === cell ? Number(cell) : cell));
  const filled = plain.filter((cell) => (cell && cell !== HOLE) || Number.isNaN(cell));
  const values = filled.sort((a, b) => (String(a) < String(b) ? -1 : 1));
  const value = values.length === 1 ? values[0] : values.map(String).join(', ');
  return { path, spot, sort: 'property', value, column: { values, rows: cells.length } };
}
