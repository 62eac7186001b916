// A function's text, with its syntax coloured and what no test runs shaded.

import { address } from './address.js';
import { countWhile, isMissed } from './data.js';
import { append, h } from './dom.js';

/** @typedef {import('./data.js').Fn} Fn */
/**
 * @typedef {object} Shown
 * @property {RegExp} [query]
 * @property {import('./data.js').Case} [path] Shades what this one case does not run.
 * @property {number} [line] The line that the address names.
 */

/** What is known of each character. The low bits are an index in `TOKENS`. */
const [TOKEN_BITS, DEAD, ONE_SIDED, MUTANT, FOUND] = [7, 8, 16, 32, 64];
const TOKENS = ['', 'comment', 'string', 'string', 'number', 'keyword'];
const KEYWORDS =
  'async await break case catch class const continue default delete do else export extends false finally for function ' +
  'if import in instanceof let new null of return static super switch this throw true try typeof undefined var void ' +
  'while yield';
const TOKEN = new RegExp(
  [
    /(\/\/.*|\/\*[^]*?\*\/)/,
    /("(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|`(?:[^`\\]|\\[^])*`)/,
    /((?<=(?:[=(,:;!&|?{[]|return)\s?)\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/[a-z]*)/,
    /(\d[\w.]*)/,
    new RegExp(`(?<!\\.)(${KEYWORDS.replaceAll(' ', '|')})(?![\\w$])`),
    /[\w$]+/,
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);
/** Above this many characters, the functions inside a function are folded. */
const FOLD_ABOVE = 12_000;
const CHARACTERS_AT_ONCE = 40_000;
const LONGEST_INDENT = 200;

/** @type {(fn: Fn, start: number, shown: Shown) => {marks: Uint8Array, notes: Map<number, string>}} */
function markText(fn, start, { path, query }) {
  const text = fn.file.source.slice(start, fn.end);
  const [marks, dead, notes] = [new Uint8Array(text.length), new Uint8Array(text.length), new Map()];
  const mark = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ bits) => {
    for (let at = from; at < to; at++) marks[at] |= bits;
  };
  const isInside = (/** @type {import('./data.js').Extent} */ part) => part.start >= fn.start && part.end <= fn.end;
  for (const found of text.matchAll(TOKEN)) {
    const token = found.findIndex((group, index) => index > 0 && group !== undefined);
    if (token > 0) mark(found.index, found.index + found[0].length, token);
  }
  for (const found of query ? text.matchAll(query) : []) mark(found.index, found.index + found[0].length, FOUND);

  const regions = fn.file.functions
    .filter(isInside)
    .map(({ start, end, entered, index }) => ({ start, end, ran: path ? path.entered.includes(index) : entered > 0 }));
  for (const branch of fn.file.branches) {
    const ran = path ? path.branches.includes(branch.index) : branch.taken;
    if (branch.body && isInside(branch.body)) regions.push({ ...branch.body, ran });
    if (ran || !branch.test || !isInside(branch.test)) continue;
    mark(branch.test.start - start, branch.test.end - start, ONE_SIDED);
    // A condition that was neither true nor false did not run at all.
    const note = path ? `${branch.kind === 'false'} in this case` : `never ${branch.kind}`;
    notes.set(branch.test.start, notes.has(branch.test.start) ? '' : note);
  }
  regions.sort((a, b) => a.start - b.start || b.end - a.end);
  for (const region of regions) dead.fill(region.ran ? 0 : DEAD, region.start - start, region.end - start);
  dead.forEach((bit, at) => (marks[at] = bit ? (marks[at] & ~ONE_SIDED) | bit : marks[at]));
  for (const mutant of fn.file.mutants.filter(isMissed).filter(isInside)) {
    const firstLine = fn.file.source.slice(mutant.start, mutant.end).split('\n', 1)[0];
    mark(mutant.start - start, mutant.start - start + firstLine.length, MUTANT);
  }
  return { marks, notes };
}

/** @type {(bits: number) => string} */
const classesOf = (bits) =>
  [
    TOKENS[bits & TOKEN_BITS],
    bits & DEAD ? 'dead' : '',
    bits & ONE_SIDED ? 'one-sided' : '',
    bits & MUTANT ? 'mutated' : '',
    bits & FOUND ? 'found' : '',
  ].join('.');

/** @type {(fn: Fn, shown: Shown) => HTMLElement} */
export function sourceOf(fn, shown) {
  const { source, lines } = fn.file;
  const lineStart = lines[fn.line - 1];
  const start = fn.start - lineStart < LONGEST_INDENT ? lineStart : fn.start;
  const indent = source.slice(start, fn.start + 1).search(/\S/);
  const { marks, notes } = markText(fn, start, shown);
  const edited = new Set(fn.edit?.changed.map(({ line }) => line));
  const folded = new Map(fn.end - fn.start > FOLD_ABOVE ? fn.children.map((child) => [child.start, child]) : []);
  const listing = h('div.source', { role: 'group', 'aria-label': 'Source' });
  let at = start;

  /** Goes on from `at` to the end of its line, or for so many characters. */
  const nextLine = (/** @type {number} */ most) => {
    const number = countWhile(lines.length, (index) => lines[index] <= at);
    if (at === lines[number - 1]) at += Math.max(0, source.slice(at, at + indent + 1).search(/[^ \t]|.$/));
    const [code, said] = [h('code'), /** @type {string[]} */ ([])];
    let [length, all, some] = [0, DEAD, 0];
    while (at < fn.end && length < most && !/[\r\n\u2028\u2029]/.test(source[at])) {
      const [from, bits, child] = [at, marks[at - start], folded.get(at)];
      if (child && child.end > at) {
        append(code, h(`a.fold.${child.tone}`, { href: address('code', child.id) }, `${child.id} …`));
        [at, all, length] = [child.end, 0, length + child.id.length];
        continue;
      }
      const goesOn = () => marks[at - start] === bits && !folded.has(at) && !notes.has(at);
      do at++;
      while (at < fn.end && goesOn() && !/[\r\n\u2028\u2029]/.test(source[at]));
      const text = source.slice(from, at);
      const isBlank = text.trim() === '';
      if (bits & ONE_SIDED && notes.get(from)) said.push(`${notes.get(from)}`);
      if (!isBlank) [all, some] = [all & bits, some | bits];
      const note = bits & ONE_SIDED ? said.at(-1) : undefined;
      append(code, bits && !(isBlank && length === 0) ? h(`span.${classesOf(bits)}`, { title: note }, text) : text);
      length += text.length;
    }
    if (length < most) at += source.startsWith('\r\n', at) ? 2 : 1;
    const state = some & all & DEAD ? 'dead-line' : some & (DEAD | ONE_SIDED) ? 'partial-line' : '';
    const gutter = h('span.gutter', { 'data-line': number });
    const note = [edited.has(number) && 'edited', said.length === 1 && said[0]].filter(Boolean).join(', ');
    const line = h(`div.line.${state}`, {}, gutter, code, note && h('span.note', {}, note));
    line.classList.toggle('edited', edited.has(number));
    line.classList.toggle('target', number === shown.line);
    listing.append(line);
    return length + 1;
  };
  const nextLines = () => {
    for (let left = CHARACTERS_AT_ONCE; at < fn.end && left > 0; ) left -= nextLine(left);
    const click = () => (more.remove(), nextLines());
    const more = h('button.more', { click }, 'Show more');
    if (at < fn.end) listing.append(more);
  };
  nextLines();
  return listing;
}
