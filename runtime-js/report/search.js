// Finds functions by name, by place, by state, and by any text in their source or their cases.

import { data, files, functionAt, functions } from './data.js';

/** @typedef {{fn: import('./data.js').Fn, where?: string}} Hit */

/** Less would be found nearly everywhere. */
const SHORTEST_TEXT = 3;

/** @type {(query: string) => RegExp | undefined} */
export function textPattern(query) {
  const text = query.trim();
  return text.length < SHORTEST_TEXT ? undefined : new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
}

/** @type {(query: string) => string | undefined} The id of the state that the query is, with `state:` or without. */
export const stateNamed = (query) => data.states.find(({ id }) => [id, `state:${id}`].includes(query.trim()))?.id;

/** @type {(query: string) => Hit[]} The best come first. */
export function search(query) {
  const text = query.trim();
  if (!text) return functions.map((fn) => ({ fn }));
  const state = stateNamed(text);
  const inState = functions.filter((fn) => fn.cases.some((item) => item.state === state));
  /** @type {Map<import('./data.js').Fn, Hit>} */
  const hits = new Map();
  const add = (/** @type {Hit['fn'] | undefined} */ fn, /** @type {string} */ where = '') =>
    fn && !hits.has(fn) && hits.set(fn, { fn, where });

  const [, name, line] = text.match(/^(.*):(\d+)$/) ?? [];
  for (const file of line ? files.filter((file) => file.name.endsWith(name) && +line <= file.lines.length) : []) {
    add(file.functions.find((fn) => fn.line === +line) ?? functionAt(file, file.lines[+line - 1]));
  }
  // An id leaves out `prototype` and `window`.
  const spelled = text.replaceAll('.prototype', '').replace(/^window\./, '');
  const words = spelled.toLowerCase().split(/\s+/);
  const named = functions.filter((fn) =>
    words.every((word) => `${fn.id} ${fn.recorded ?? ''}`.toLowerCase().includes(word)),
  );
  const isExact = (/** @type {Hit['fn']} */ { id }) => `.${id}`.toLowerCase().endsWith(`.${words[0]}`);
  named.sort((a, b) => +isExact(b) - +isExact(a) || a.id.length - b.id.length).forEach((fn) => add(fn));
  for (const fn of inState) add(fn, 'in the state');

  const pattern = textPattern(text);
  if (!pattern) return [...hits.values()];
  for (const file of files) {
    if (file.name.search(pattern) >= 0) file.functions.forEach((fn) => add(fn, 'in the file'));
    for (const found of file.source.matchAll(pattern)) add(functionAt(file, found.index), 'in the source');
  }
  for (const fn of functions) {
    const texts = fn.cases.flatMap(({ id, call, result, notes, whole = [] }) => [id, call, result, ...notes, ...whole]);
    if (texts.some((one) => one.search(pattern) >= 0)) add(fn, 'in a case');
  }
  return [...hits.values()];
}
