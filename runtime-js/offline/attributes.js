// The `on…` attributes that a tape knows of.

import { factList } from './tape.js';

/** @typedef {{place: string, isShown: boolean, event: string, source: string}} Attribute */

/** @type {(tape: Format.Tape, end: number) => Attribute[]} Those on the page by then. */
export function attributesAt(tape, end) {
  const rows = factList(tape, '"attributes",0,""', end).map((row) => Object(row));
  return rows.map(([, place, isShown, event, source]) => ({ place, isShown, event, source }));
}
