// Compares state that has been regrouped, such as parallel lists into records. What stays is the columns: all the
// values of a list, of a table's keys, or of one key in a list of records.

import { CONSTANT } from '../offline/mentions.js';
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
 * @property {boolean} [isConstant] By its name, and so far. What was counted down may be computed today, from what it started with.
 */

/** @typedef {Stray & {column: Column}} ColumnStray Its `value` is the column's one value, or else all as a text. */

const DEEPEST = 3;
const MOST_ROWS = 2000;

/** @typedef {Pick<Stray, 'path' | 'spot'>} Home */
/** @typedef {Home & {object: object, level: Level}} Table A list, a set, a map, or an object that is used as one. */

export class Columns {
  #histories = new Histories();
  /** @type {WeakMap<object, Home>} Where each table was last seen without a partner. */
  #homes = new WeakMap();
  /** @type {Map<string, Map<string, ColumnStray>>[]} For each side, each column as it was first seen, by its table's place and its own. */
  #first = [new Map(), new Map()];

  /**
   * Called once for each step.
   * @param {Stray[][]} strays For each side, what nothing else has compared.
   * @param {Look[]} looks They see no object that has been compared.
   * @param {Set<unknown>} paired The strays that have a partner, and so stand at its place.
   * @returns {[ColumnStray, ColumnStray][]}
   */
  pairs(strays, looks, paired) {
    const columns = looks.map((look, side) =>
      tablesUnder(strays[side], look).flatMap((table) => this.#columnsOf(this.#atHome(table, paired), side, look)),
    );
    const pairs = /** @type {[ColumnStray, ColumnStray][]} */ (this.#histories.pairs(columns, looks));
    return pairs.filter(([, today]) => !today.column.isConstant);
  }

  /** @type {(table: Table, paired: Set<unknown>) => Table} So that its history goes on when it gets a partner. */
  #atHome(table, paired) {
    if (!paired.has(table.object)) this.#homes.set(table.object, { path: table.path, spot: table.spot });
    return { ...table, ...this.#homes.get(table.object) };
  }

  /** @type {(table: Table, side: number, look: Look) => ColumnStray[]} With those that it had before, since an empty list of records shows no keys. */
  #columnsOf({ level, ...home }, side, look) {
    const now = new Map(columnsIn(level, home.path, home.spot, look).map((stray) => [placeOf(stray), stray]));
    const first = this.#first[side].get(placeOf(home)) ?? new Map();
    this.#first[side].set(placeOf(home), first);
    for (const [place, stray] of now) {
      if (!first.has(place)) first.set(place, stray);
      stray.column.isConstant = CONSTANT.test(home.path[0] ?? '') && Object.is(first.get(place).value, stray.value);
    }
    if (level.items.length + level.entries.size > 0) return [...now.values()];
    return [...first].map(([place, { path, spot }]) => now.get(place) ?? columnOf(path, spot, []));
  }
}

/** @type {(home: Home) => string} */
const placeOf = ({ spot }) => spot.place.describe();

/** @type {(strays: Stray[], look: Look) => Table[]} */
function tablesUnder(strays, look) {
  /** @type {Table[]} */
  const tables = [];
  const opened = new Set();
  const queue = strays.map(({ path, value, spot }) => ({ path, value, spot }));
  for (const { path, value, spot } of queue) {
    if (!isObject(value) || opened.has(value)) continue;
    opened.add(value);
    const level = look(value);
    if (!level || level.items.length + level.entries.size > MOST_ROWS) continue;
    if (hasRows(level, look, spot.versions)) tables.push({ path, spot, object: value, level });
    else if (level.kind === 'object' && path.length < DEEPEST)
      for (const [key, part] of level.entries) queue.push({ path: [...path, key], value: part, spot: spot.at(key) });
  }
  return tables;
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
  // The keys say all of a table of flags, in which one that is off is as good as no entry.
  if (!entries || !rows.some((row) => typeof row === 'boolean')) columns.push([path, spot, rows]);
  const keysInUse = entries?.filter(([, value]) => (value ?? false) !== false).map(([key]) => key);
  if (keysInUse) columns.push([[...path, 'keys'], spot.part('the keys'), keysInUse]);
  return columns.filter(([, , cells]) => !cells.some(isObject)).map((column) => columnOf(...column));
}

/** @type {(path: string[], spot: Stray['spot'], cells: unknown[]) => ColumnStray} */
function columnOf(path, spot, cells) {
  const filled = cells.map(asNumberIfAny).filter((cell) => (cell && cell !== HOLE) || Number.isNaN(cell));
  const values = filled.sort((a, b) => (String(a) < String(b) ? -1 : 1));
  const value = values.length === 1 ? values[0] : values.map(String).join(', ');
  return { path, spot, sort: 'property', value, column: { values, rows: cells.length } };
}

/** @type {(cell: unknown) => unknown} An object's keys are texts, whatever they were given as, and a flag may have been 1. */
const asNumberIfAny = (cell) =>
  cell === true || (typeof cell === 'string' && `${Number(cell)}` === cell) ? Number(cell) : cell;
