// The tree behind the map: files, then classes and namespaces, then functions, in the order of the source.

import { files } from './data.js';

/** @typedef {import('./data.js').Fn} Fn */

/**
 * @typedef {object} Tile
 * @property {string} label Empty for a function together with those inside it.
 * @property {number} weight Characters of source.
 * @property {Tile[]} children
 * @property {Fn} [fn] For a leaf.
 * @property {number[]} box Left, top, right and bottom, as shares of its parent.
 */

/** @type {(label: string, children: Tile[]) => Tile} */
const tileOf = (label, children) =>
  children.length === 1
    ? children[0]
    : { label, children, weight: children.reduce((sum, child) => sum + child.weight, 0), box: [0, 0, 1, 1] };

/** @type {(fn: Fn) => boolean} The code at the top of a module has no tile. */
const isOnlyWrapper = (fn) => !!fn.wrapper && fn.children.length > 0 && fn.cases.length === 0;

/** @type {(fn: Fn) => Tile} */
function functionTile(fn) {
  const own = fn.children.reduce((left, child) => left - (child.end - child.start), fn.end - fn.start);
  const leaf = { label: fn.id, weight: Math.max(own, 20), children: [], fn, box: [0, 0, 1, 1] };
  return tileOf('', [leaf, ...(fn.wrapper ? [] : fn.children.map(functionTile))]);
}

/** @type {(file: import('./data.js').File) => Tile} */
function fileTile(file) {
  /** @type {Map<string, Tile[]>} */
  const symbols = new Map();
  for (const fn of file.functions) {
    const isInner = (/** @type {Fn | undefined} */ outer) => !!outer && !outer.wrapper;
    if (isOnlyWrapper(fn) || isInner(fn.parent)) continue;
    const symbol = fn.id.split(/[.>]/, 1)[0];
    if (!symbols.get(symbol)?.push(functionTile(fn))) symbols.set(symbol, [functionTile(fn)]);
  }
  return tileOf(
    file.name,
    Array.from(symbols, ([symbol, tiles]) => tileOf(symbol, tiles)),
  );
}

export const rootTile = () => tileOf('', files.filter((file) => file.functions.length > 0).map(fileTile));

/**
 * Halves the list by weight and the rectangle along its longer side, again and again, so neighbours stay together.
 * @type {(tile: Tile, width: number, height: number) => void}
 */
export function layOut({ children }, width, height) {
  const sums = [0];
  children.forEach((child, index) => sums.push(sums[index] + child.weight));
  /** @type {(from: number, to: number, box: number[]) => void} */
  const split = (from, to, [left, top, right, bottom]) => {
    const [across, down] = [(right - left) * width, (bottom - top) * height];
    if (to - from === 1) {
      children[from].box = [left, top, right, bottom];
      return layOut(children[from], across, down);
    }
    const half = (sums[from] + sums[to]) / 2;
    let middle = from + 1;
    while (middle < to - 1 && Math.abs(sums[middle + 1] - half) < Math.abs(sums[middle] - half)) middle++;
    const share = (sums[middle] - sums[from]) / (sums[to] - sums[from]);
    // Names are wider than they are tall.
    const isWide = across > 1.5 * down;
    const [x, y] = [left + (right - left) * share, top + (bottom - top) * share];
    split(from, middle, isWide ? [left, top, x, bottom] : [left, top, right, y]);
    split(middle, to, isWide ? [x, top, right, bottom] : [left, y, right, bottom]);
  };
  if (children.length > 0) split(0, children.length, [0, 0, 1, 1]);
}
