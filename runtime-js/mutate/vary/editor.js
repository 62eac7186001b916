// Makes new texts and numbers from known ones, with the literals and the regular expressions of the code that reads them.

import { sampler } from '../../value/pattern.js';

/** Close enough for a vocabulary: a match that is no string costs a few tries. */
const STRING = /(['"])((?:\\.|(?!\1)[^\\\n]){1,16})\1/g;
const NUMBER = /(?<![\w$.])\d+(?:\.\d+)?/g;
/** @type {Record<string, string>} */
const ESCAPES = { n: '\n', t: '\t' };
const SPACES = [' ', '\n', '\n\n', '  ', '    ', '\t', 'a', '\\'];
export const LONGEST = 160;

export class Editor {
  /** @type {string[]} The texts to start from. */
  texts = [];
  words = [...SPACES];
  numbers = [0, 1];
  /** @type {ReturnType<typeof sampler>[]} */
  patterns = [];
  /** @type {Set<unknown>} The functions and patterns that have been learnt from. */
  known = new Set();

  /** @param {import('../../value/pattern.js').Below} below */
  constructor(below) {
    this.below = below;
  }

  /** @type {(fn: import('../../offline/program.js').Fn) => void} */
  learnLiterals(fn) {
    if (this.known.has(fn)) return;
    this.known.add(fn);
    for (const [, , written] of fn.file.source(fn).matchAll(STRING)) {
      const word = written.replace(/\\(.)/g, (_, character) => ESCAPES[character] ?? character);
      if (!this.words.includes(word)) this.words.push(word);
    }
    this.numbers = [...new Set([...this.numbers, ...(fn.file.source(fn).match(NUMBER) ?? []).map(Number)])];
  }

  /** @type {(source: string) => void} */
  learnPattern(source) {
    if (!this.known.has(source)) this.patterns.push(sampler(source));
    this.known.add(source);
  }

  /** @type {<T>(list: T[]) => T} */
  pick(list) {
    return list[this.below(list.length)];
  }

  /** @type {(text: string, longest: number) => [number, number]} */
  span(text, longest) {
    const start = this.below(text.length + 1);
    return [start, start + 1 + this.below(longest)];
  }

  /** @returns {string} Something to put into a text. */
  piece() {
    const choice = this.below(8);
    if (choice < 3 && this.patterns.length > 0) return this.pick(this.patterns)(this.below);
    if (choice < 6) return this.pick(choice < 5 ? SPACES : this.words);
    const other = this.pick(this.texts);
    return choice === 6 ? other : other.slice(...this.span(other, 12));
  }

  /** @type {(text: string) => string} */
  edit(text) {
    const [start, end] = this.span(text, this.pick([1, 4, 16]));
    const [before, inside, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
    return this.pick([
      () => before + this.piece() + inside + after,
      () => before + this.piece() + after,
      () => before + after,
      () => before + inside + inside + after,
      () => this.piece() + this.pick(['', '\n']) + text,
      () => text + this.pick(['', '\n']) + this.piece(),
      () => text + this.pick(['', '\n', '\n\n']) + text,
      () => this.piece(),
    ])();
  }

  /** @type {(number: number) => number} One that is near it, or at a boundary that the code spells out. */
  editNumber(number) {
    const near = this.pick([number, -number, number * 2, Math.floor(number / 2)]);
    return this.pick([near, this.pick(this.numbers)]) + this.pick([-1, 0, 0, 1]) || 0;
  }

  /** @returns {string} */
  next() {
    let text = this.pick(this.texts);
    for (let edits = this.pick([1, 1, 2, 3]); edits > 0; edits--) text = this.edit(text);
    return text.slice(0, LONGEST);
  }
}

/** @type {(text: string, holds: (text: string) => boolean) => string} A short text of which the same holds. */
export function shrink(text, holds) {
  for (let size = Math.ceil(text.length / 2); size > 0; size >>= 1) {
    for (let at = 0; at < text.length; ) {
      const shorter = text.slice(0, at) + text.slice(at + size);
      if (holds(shorter)) text = shorter;
      else at += size;
    }
  }
  return text;
}
