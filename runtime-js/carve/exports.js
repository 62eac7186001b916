// The globals that the app sets and never reads, such as a callback for another script. No state can show them at work.

import { mentionsOf } from '../offline/mentions.js';

/** @typedef {import('../offline/mentions.js').Mention} Mention */

/** @type {(mention: Mention) => boolean} As `window.name =` or `root['name'] =`. */
const isAssigned = ({ before, after }) => /(?:\.|\[['"])$/.test(before) && /^(?:['"]\])?\s*=(?!=)/.test(after);

/** @type {(mention: Mention) => boolean} As a property, as a text, or in a handler of markup that the app makes. */
const mayBeRead = ({ before }) => /(?:[.'"`]|(?:\bon\w+=\\?['"]|javascript:)[^'"]*)$/.test(before);

/** @type {(program: import('../offline/program.js').Program, globals: string[]) => string[]} */
export function exportsAmong(program, globals) {
  const free = new Set(program.files.flatMap(({ entry }) => entry.tables.freeNames.map(({ name }) => name)));
  return globals.filter((name) => {
    if (free.has(name) || program.globalIds.has(name)) return false;
    const mentions = mentionsOf(program, name);
    return mentions.some(isAssigned) && mentions.every((mention) => isAssigned(mention) || !mayBeRead(mention));
  });
}
