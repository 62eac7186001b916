// A script's text runs in `eval`, which keeps to itself any `let`, `const` or `class`, and all that strict code declares.
// A browser makes those global, so the text first hands them over:
//
//   const a = 1;   runs as   T.share({get a(){return a},set a($$){a=$$}},{});const a = 1;

import { SafeSet, uncurry } from '../value/builtins.js';
import { compiles } from './evaluated.js';

const search = uncurry(RegExp.prototype.exec);
const STRICT = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*(["'])use strict\1/;
const LEXICAL = /\b(?:let|const|class)\b/;
const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

/** @typedef {{isStrict: boolean, lexicals: string[], variables: string[]}} Kept `variables` are properties of `window`. */

/** @type {(own: typeof globalThis, text: string) => Kept} The names that `eval` would keep to itself. */
export function keptByEval(own, text) {
  const isStrict = !!search(STRICT, text);
  /** @type {Kept} */
  const kept = { isStrict, lexicals: [], variables: [] };
  if (!(isStrict || search(LEXICAL, text)) || !compiles(own, text)) return kept;
  const names = namesIn(own, text);
  /** @type {(keyword: string, from: number, to: number) => boolean} The engine knows: it refuses a second declaration. */
  const clashes = (keyword, from, to) => {
    let list = names[from];
    for (let i = from + 1; i < to; i++) list += `,${names[i]}`;
    return !compiles(own, `${text}\n;${keyword} ${list}`);
  };
  /** @type {(from: number, to: number) => void} */
  const bisect = (from, to) => {
    if (from === to || !clashes(isStrict ? 'let' : 'var', from, to)) return;
    if (to - from > 1) {
      const middle = (from + to) >> 1;
      bisect(from, middle);
      return bisect(middle, to);
    }
    const list = clashes('var', from, to) ? kept.lexicals : kept.variables;
    list[list.length] = names[from];
  };
  bisect(0, names.length);
  return kept;
}

/** @type {(own: typeof globalThis, text: string) => string[]} Each word that could be declared, once. */
function namesIn(own, text) {
  const seen = new SafeSet();
  const names = [];
  NAME.lastIndex = 0;
  for (let match; (match = search(NAME, text)); ) {
    if (!seen.has(match[0]) && compiles(own, `'use strict';let ${match[0]}`)) names[names.length] = match[0];
    seen.add(match[0]);
  }
  return names;
}

/** @type {(own: typeof globalThis, text: string, hooksName: string) => string} Its lines stay where they were. */
export function sharingNames(own, text, hooksName) {
  const { isStrict, lexicals, variables } = keptByEval(own, text);
  if (lexicals.length + variables.length === 0) return text;
  const directive = isStrict ? '"use strict";' : '';
  return `${directive}${hooksName}.share({${accessorsOf(lexicals)}},{${accessorsOf(variables)}});${text}`;
}

/** @type {(names: string[]) => string} */
function accessorsOf(names) {
  let text = '';
  for (let i = 0; i < names.length; i++)
    text += `get ${names[i]}(){return ${names[i]}},set ${names[i]}($$value){${names[i]}=$$value},`;
  return text;
}
