// What a function that no state has called might do, as far as its text tells.

import { oncePer } from '../offline/once.js';

/** @typedef {import('../offline/program.js').Fn} Fn */

/** @type {(program: import('../offline/program.js').Program) => Map<string | undefined, Fn>} */
const functionsByName = oncePer(({ functions }) => new Map(functions.map((fn) => [fn.label.split(/[.>]/).at(-1), fn])));

/**
 * Whether it has such code, or calls by name a function that has. Unknown code may do anything.
 * @param {import('./side.js').Side} side
 * @param {Fn | undefined} start
 * @param {RegExp} pattern
 * @param {{inOwnCode?: boolean}} [options] A library has a function for almost any name, and code for any pattern.
 */
export function mayRun({ session: { program }, versions }, start, pattern, { inOwnCode } = {}) {
  if (!start) return true;
  const byName = functionsByName(program);
  const reached = new Set([start]);
  for (const fn of reached) {
    if (inOwnCode && versions.libraryOf(fn)) continue;
    const source = fn.file.source(fn);
    if (pattern.test(source)) return true;
    for (const name of source.match(/[#\w$]+/g) ?? []) reached.add(byName.get(name) ?? fn);
  }
  return false;
}
