// The globals that the app sets and never reads, such as a callback for another script. No state can show them at work.

import { isAssigned, mentionsOf } from './mentions.js';

/** @typedef {import('./mentions.js').Mention} Mention */

/** @type {(mention: Mention) => boolean} As `window.name =` or `root['name'] =`. */
const isExported = (mention) => /(?:\.|\[['"])$/.test(mention.before) && isAssigned(mention);

/** @type {(mention: Mention) => boolean} As a property, as a text, in a pattern, or in a handler of markup that the app makes. */
const mayBeRead = ({ before, after }) =>
  /[.'"`]$|(?:\bon\w+=\\?['"]|javascript:)[^<>]*$/.test(before) || /^[\w$\s,:]*\}\s*=(?!=)/.test(after);

/** @type {(program: import('./program.js').Program, globals: string[]) => string[]} */
export function exportsAmong(program, globals) {
  return globals.filter((name) => {
    if (program.freeNames.has(name) || program.declaredGlobals.has(name)) return false;
    const mentions = mentionsOf(program, name);
    return mentions.some(isExported) && mentions.every((mention) => isExported(mention) || !mayBeRead(mention));
  });
}
