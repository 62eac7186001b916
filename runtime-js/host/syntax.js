// What a text of code declares, and where it says `this`. A page has no parser but the engine, which tells by refusing
// to compile a copy with something added.

import { SafeSet, indexOfText, search, sliceText } from '../value/builtins.js';

const STRICT = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*(["'])use strict\1/;
const LEXICAL = /\b(?:let|const|class)\b/;
const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const WITH = /(?<![.\w$])with\s*\(/g;
/** A line that looks like a comment is passed over, which spares most of the asking. */
const THIS = /^[ \t]*(?:\/\/|\* ).*|(?<![\p{ID_Continue}$#\\])this(?![\p{ID_Continue}$])/gmu;
/** Compiles in the place of the keyword, and nowhere else: not in a string, a pattern or a comment, nor as a key. */
const ONLY_AS_KEYWORD = 'new $$(/*\n@`@*/this)';

/** @type {(text: string) => boolean} */
export const isStrict = (text) => !!search(STRICT, text);

/** @type {(own: typeof globalThis, body: string) => boolean} False too where the page forbids making code from text. */
export function compiles(own, body) {
  try {
    own.Function(body);
    return true;
  } catch {
    return false;
  }
}

/** @type {<T>(items: T[], accepts: (from: number, to: number) => boolean) => {accepted: T[], refused: T[]}} Asks about many at once. */
function sortOut(items, accepts) {
  /** @type {{accepted: typeof items, refused: typeof items}} */
  const { accepted, refused } = { accepted: [], refused: [] };
  /** @type {(from: number, to: number) => void} */
  const bisect = (from, to) => {
    const middle = (from + to) >> 1;
    if (accepts(from, to)) for (let i = from; i < to; i++) accepted[accepted.length] = items[i];
    else if (middle === from) refused[refused.length] = items[from];
    else {
      bisect(from, middle);
      bisect(middle, to);
    }
  };
  if (items.length > 0) bisect(0, items.length);
  return { accepted, refused };
}

/** @type {(own: typeof globalThis, text: string, name: string) => boolean} At its top level, where a second declaration is refused. */
export const declares = (own, text, name) => !compiles(own, `${text}\n;let ${name}`);

/**
 * The names that a text declares at its top level.
 * @param {typeof globalThis} own
 * @param {string} text It must compile.
 * @param {'let' | 'var'} second With `var`, only those of a `let`, `const` or `class` are found.
 * @param {(name: string) => boolean} [isWanted]
 * @returns {string[]}
 */
export function declaredIn(own, text, second, isWanted = () => true) {
  const names = second === 'let' || search(LEXICAL, text) ? namesIn(own, text, isWanted) : [];
  return sortOut(names, (from, to) => {
    let list = names[from];
    for (let i = from + 1; i < to; i++) list += `,${names[i]}`;
    return compiles(own, `${text}\n;${second} ${list}`);
  }).refused;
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

/** @type {(own: typeof globalThis, text: string) => number} Where its first `with` statement starts, or else its end. */
function firstWith(own, text) {
  WITH.lastIndex = 0;
  for (let match; (match = search(WITH, text)); )
    if (!compiles(own, `${sliceText(text, 0, match.index)}@${sliceText(text, match.index)}`)) return match.index;
  return text.length;
}

/** @type {(own: typeof globalThis, text: string, replacement: string) => string} Not from a `with` on, whose object could see a hook being looked up. */
export function replaceThis(own, text, replacement) {
  const end = indexOfText(text, 'this') < 0 ? 0 : firstWith(own, text);
  /** @type {number[]} */
  const places = [];
  THIS.lastIndex = 0;
  for (let match; (match = search(THIS, text)) && match.index < end; )
    if (match[0] === 'this') places[places.length] = match.index;
  if (places.length === 0 || !compiles(own, text)) return text;
  /** @type {(chosen: number[], from: number, to: number, word: string) => string} */
  const spliced = (chosen, from, to, word) => {
    let result = '';
    let done = 0;
    for (let i = from; i < to; i++) {
      result += sliceText(text, done, chosen[i]) + word;
      done = chosen[i] + 'this'.length;
    }
    return result + sliceText(text, done);
  };
  const { accepted } = sortOut(places, (from, to) => compiles(own, spliced(places, from, to, ONLY_AS_KEYWORD)));
  return spliced(accepted, 0, accepted.length, replacement);
}
