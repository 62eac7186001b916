// Takes the scenes of one document. It runs in an isolated world, which the app can neither see nor disturb.

import { unannounced } from './announcements.js';
import { stateOf } from './element.js';
import { headLines } from './head.js';
import { editsBetween, quoted } from './lines.js';
import { outline } from './page.js';
import { selectionLines, selectionStart } from './selection.js';
import { cookieLines, databaseLines, historyLines, storageLines } from './storage.js';
import { animationLines, layoutLines, sheetLines } from './styles.js';

/** @typedef {import('./page.js').Outline} Outline */

/** @type {Record<string, string[]>} What the driver has of each part. */
const told = {};
/** @type {Outline | undefined} */
let walked;
/** @type {Element[]} The live regions of that walk that were not read out. */
let silent = [];

/**
 * How each part has changed since the last look.
 * @param {object} order
 * @param {boolean} order.isChanged Otherwise the document is not walked again.
 * @param {boolean} order.editedStyles
 * @param {boolean} order.wroteDatabase
 * @param {boolean} order.withLayout
 * @param {string[]} order.masks
 * @returns {Promise<string>} As JSON.
 */
export async function look({ isChanged, editedStyles, wroteDatabase, withLayout, masks }) {
  if (isChanged || !walked) {
    walked = outline(masks);
    silent = unannounced(walked.roots);
  }
  /** @type {Record<string, string[]>} */
  const parts = {
    address: [location.href.replace(/\/index\.html(?=$|[?#])/, '/')],
    history: await historyLines(),
    title: [quoted(document.title)],
    page: pageLines(walked),
    selection: selectionLines(walked),
    animations: animationLines(walked),
    localStorage: storageLines('localStorage'),
    sessionStorage: storageLines('sessionStorage'),
    cookies: cookieLines(),
    styles: sheetLines(walked.roots, editedStyles),
  };
  if (isChanged) parts.head = headLines();
  if (withLayout && (isChanged || editedStyles)) parts.layout = layoutLines(walked);
  if (wroteDatabase) parts.IndexedDB = await databaseLines();

  /** @type {Record<string, import('./lines.js').Edit[]>} */
  const changes = {};
  for (const [name, lines] of Object.entries(parts)) {
    const edits = editsBetween(told[name] ?? [], lines);
    if (edits.length > 0) changes[name] = edits;
    told[name] = lines;
  }
  return JSON.stringify(changes);
}

/** @param {Outline} outline */
function pageLines({ lines, places, live, roots }) {
  const current = lines.slice();
  for (const element of new Set([...live, ...roots.flatMap((root) => root.activeElement ?? [])])) {
    const place = places.get(element);
    if (place !== undefined) current[place] += stateOf(element);
  }
  for (const { holder, offset } of roots.flatMap(selectionStart)) {
    const place = places.get(holder);
    if (place !== undefined) current[place] += ` selected-from=${offset}`;
  }
  for (const region of silent) {
    const place = places.get(region);
    if (place !== undefined) current[place] += ' unannounced';
  }
  return current;
}
