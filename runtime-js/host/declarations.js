// A script's text runs in `eval`, which keeps to itself any `let`, `const` or `class`. A browser makes those global, so
// the text first hands them over:
//
//   const a = 1;   runs as   T.share({get a(){return a},set a($$value){a=$$value},});const a = 1;

import { SafeSet, uncurry } from '../value/builtins.js';
import { compiles } from './evaluated.js';

const search = uncurry(RegExp.prototype.exec);
const STRICT = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*(["'])use strict\1/;
const LEXICAL = /\b(?:let|const|class)\b/;
const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

/** @type {(text: string) => boolean} */
export const isStrict = (text) => !!search(STRICT, text);

/**
 * The names that a text declares at its top level. The engine knows: it refuses a second declaration.
 * @param {typeof globalThis} own
 * @param {string} text It must compile.
 * @param {'let' | 'var'} second With `var`, only those of a `let`, `const` or `class` are found.
 * @param {(name: string) => boolean} [isWanted]
 * @returns {string[]}
 */
export function declaredIn(own, text, second, isWanted = () => true) {
  const names = second === 'let' || search(LEXICAL, text) ? namesIn(own, text, isWanted) : [];
  /** @type {string[]} */
  const declared = [];
  /** @type {(from: number, to: number) => void} */
  const bisect = (from, to) => {
    let list = names[from];
    for (let i = from + 1; i < to; i++) list += `,${names[i]}`;
    if (compiles(own, `${text}\n;${second} ${list}`)) return;
    const middle = (from + to) >> 1;
    if (middle === from) declared[declared.length] = list;
    else {
      bisect(from, middle);
      bisect(middle, to);
    }
  };
  if (names.length > 0) bisect(0, names.length);
  return declared;
}

/** @type {(own: typeof globalThis, text: string, isWanted: (name: string) => boolean) => string[]} Each word that could be declared, once. */
function namesIn(own, text, isWanted) {
  const seen = new SafeSet();
  const names = [];
  NAME.lastIndex = 0;
  for (let match; (match = search(NAME, text)); ) {
    const name = match[0];
    if (!seen.has(name) && isWanted(name) && compiles(own, `'use strict';let ${name}`)) names[names.length] = name;
    seen.add(name);
  }
  return names;
}

/** @type {(own: typeof globalThis, text: string, hooksName: string) => string} The text must compile. Its lines stay where they were. */
export function asScript(own, text, hooksName) {
  const lexicals = declaredIn(own, text, 'var');
  let accessors = '';
  for (let i = 0; i < lexicals.length; i++)
    accessors += `get ${lexicals[i]}(){return ${lexicals[i]}},set ${lexicals[i]}($$value){${lexicals[i]}=$$value},`;
  const sharing = accessors ? `${hooksName}.share({${accessors}});${text}` : text;
  // Strict code declares nothing outside itself anyway, so it can be given the app's `window` as `this`.
  return isStrict(text) ? `${hooksName}.onWindow(function(){"use strict";${sharing}\n})` : sharing;
}
