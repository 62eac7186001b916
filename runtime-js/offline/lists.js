// What is known of the DOM's lists beyond the tape, so that a loop over one may take another form.

import { words } from '../value/builtins.js';

/** @typedef {import('./tape.js').Tape} Tape */

/** Their iterator is the very one of arrays. Those of the first kind have `forEach` and its kin too. */
const ITERABLE = words('DOMTokenList NodeList RadioNodeList');
const INDEXED = words(`CSSRuleList DOMRectList DataTransferItemList FileList HTMLCollection HTMLFormControlsCollection
  HTMLOptionsCollection NamedNodeMap StyleSheetList TouchList`);
const METHODS = words('entries forEach keys values');

/** @type {(name: string, key: PropertyKey) => string | undefined} The built-in that a list of this class has at this key. */
export function listMethod(name, key) {
  if (key === Symbol.iterator) return ITERABLE.has(name) || INDEXED.has(name) ? 'Array.prototype.values' : undefined;
  return ITERABLE.has(name) && METHODS.has(key) ? `Array.prototype.${String(key)}` : undefined;
}

/** @type {WeakMap<Tape, Set<number>>} */
const fixed = new WeakMap();

/** @type {(tape: Tape, id: number) => boolean} A result of `querySelectorAll` never changes. */
export function isFixedList(tape, id) {
  if (!fixed.has(tape)) {
    const queries = Object.keys(tape.reads).filter((question) => /^"call",\d+,"querySelectorAll",/.test(question));
    const answers = queries.flatMap((question) => tape.reads[question]);
    fixed.set(tape, new Set(answers.filter((answer) => answer?.[0] === 'h').map((answer) => answer[1])));
  }
  return !!fixed.get(tape)?.has(id);
}
