// What `crates/tracepin-report` puts in the page, with numbers turned into references and places into offsets.

import { address } from './address.js';
import { h } from './dom.js';

/** @typedef {{line: number, column: number}} Position */
/** @typedef {{start: number, end: number}} Extent */
/** @typedef {{name: string, source: string, lines: number[], functions: Fn[], branches: Branch[], mutants: Mutant[]}} File */
/** @typedef {{id: string, state: string, call: string, result: string, notes: string[], accepted?: string, verdict: string, whole?: string[], branches: number[], entered: number[]}} Case */
/** @typedef {{index: number, kind: string, fn?: Fn, test?: Extent, body?: Extent, taken: boolean}} Branch */
/** @typedef {Extent & {id: string, file: string, loc: {start: Position, end: Position}, fn?: Fn, verdict: string, operator: string, diff: string, message?: string, closest?: string[], reachedBy: number, regressed?: boolean}} Mutant */
/** @typedef {{next: string[], ifIntended: string[], help?: string[]}} Advice */
/** @typedef {{id: string, state: string, alsoIn: string[], step: number, action: string, recordedFunction: string | null}} Change */
/** @typedef {Advice & {function: string, case: string, verdict: string, message: string, state: string, location?: string, call?: string, difference?: {where: string, recorded: string, replayed: string}, edited: string[], details?: string[]}} Failure */
/** @typedef {{recorded: [number, string] | null, today: [number, string] | null}} Row */
/** @typedef {{rows: Row[], changed: Position[]}} Edit */

/**
 * @typedef {object} Fn
 * @property {number} index
 * @property {string} id
 * @property {string} [recorded]
 * @property {File} file
 * @property {number} start
 * @property {number} end
 * @property {number} line
 * @property {Fn} [parent]
 * @property {Fn[]} children
 * @property {string} status
 * @property {string} tone Its status, unless it is only a wrapper, or a case of it does not pass.
 * @property {string} [reason]
 * @property {boolean} [wrapper]
 * @property {boolean} [edited]
 * @property {number} entered
 * @property {Case[]} cases
 * @property {Branch[]} branches
 * @property {number} taken
 * @property {Mutant[]} mutants
 * @property {Edit} [edit]
 * @property {{id: string, writes: boolean}[]} shares
 */

/** @typedef {Pick<Fn, 'id' | 'recorded' | 'status' | 'reason' | 'wrapper' | 'edited' | 'entered' | 'cases'> & {file: number, span: number[], parent?: number}} RawFn */
/** @typedef {{kind: string, file: number, function?: number, test?: number[], body?: number[], taken: boolean}} RawBranch */
/** @typedef {{id: string, writers: number[], readers: number[]}} Sharing */
/** @typedef {Record<'functions' | 'variables' | 'constants' | 'needs' | 'tangledWith' | 'untested', string[]> & {name: string, lines: {file: string, first: number, last: number}[], branches: number, branchesTaken: number}} Group */

/**
 * @typedef {object} State
 * @property {string} id
 * @property {string} [description]
 * @property {string} [after]
 * @property {Record<string, unknown>[]} [steps]
 * @property {boolean} recorded
 * @property {{case: string, verdict: string}[]} tests
 * @property {string[]} divergences
 * @property {number | null} screenshot
 * @property {number | null} today
 */

/**
 * @typedef {object} PageData
 * @property {string} title
 * @property {string} verdict
 * @property {string} headline
 * @property {Change[]} changes
 * @property {string[]} moves
 * @property {{file: string, line: number, function: string | null}[]} untested
 * @property {{function: string, location: string}[]} vouchedByPage
 * @property {{mutate: string}} commands
 * @property {string[]} pictures
 * @property {Group[]} groups
 * @property {Record<'passed' | 'failed' | 'inconclusive' | 'retired' | 'reshaped', number> & {failures: Failure[], loadError: string | null, showsOnPage: boolean | null, editedPages: string[], tolerated?: Record<string, number>, leniencies: Record<string, number>}} report
 * @property {Record<'pinned' | 'unpinned' | 'notRun' | 'new' | 'branches' | 'branchesTaken', number>} totals
 * @property {{cases: string[], echoes: string[]}[]} drift
 * @property {string[]} retired
 * @property {{files: Pick<File, 'name' | 'source'>[], functions: RawFn[], branches: RawBranch[]}} code
 * @property {Record<number, Edit>} edits
 * @property {State[]} states
 * @property {Sharing[]} sharing
 * @property {(Record<'caught' | 'missed' | 'timeout' | 'equivalent' | 'skipped' | 'notRun', number> & {score: number | null, mutants: Mutant[]}) | null} mutation
 * @property {string[]} staleFiles
 */

/** @type {PageData} */
export const data = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** @type {File[]} */
export const files = data.code.files.map((file) => {
  const breaks = [...file.source.matchAll(/\r\n?|[\n\u2028\u2029]/g)];
  const lines = [0, ...breaks.map((found) => found.index + found[0].length)];
  return { ...file, lines, functions: [], branches: [], mutants: [] };
});

/** @type {(file: File, span: number[]) => Extent} */
function extentOf({ lines, source }, [line, column, endLine, endColumn]) {
  const [start, end] = [lines[line - 1] + column, lines[endLine - 1] + endColumn];
  return { start: start || 0, end: end <= source.length ? end : source.length };
}

/** @type {(length: number, holds: (index: number) => boolean) => number} How many at the start of a list hold. */
export function countWhile(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(file: File, offset: number) => Fn | undefined} The innermost function there. */
export function functionAt(file, offset) {
  /** @type {Fn | undefined} */
  let fn = file.functions[countWhile(file.functions.length, (index) => file.functions[index].start <= offset) - 1];
  while (fn && fn.end <= offset) fn = fn.parent;
  return fn;
}

/** @type {Fn[]} */
export const functions = [];
for (const [index, raw] of data.code.functions.entries()) {
  const file = files[raw.file];
  const outer = functions[raw.parent ?? -1];
  // A bundler's wrapper is in no source.
  const parent = outer?.file === file ? outer : undefined;
  const has = (/** @type {string} */ verdict) => raw.cases.some((one) => one.verdict === verdict);
  const tone =
    ['failed', 'inconclusive'].find(has) ?? (raw.wrapper && raw.status === 'unpinned' ? 'wrapper' : raw.status);
  const lists = { children: [], branches: [], taken: 0, mutants: [], shares: [] };
  const place = { ...extentOf(file, raw.span), line: raw.span[0] };
  const fn = { ...raw, ...lists, ...place, index, file, parent, tone, edit: data.edits[index] };
  for (const list of [functions, file.functions, parent?.children]) list?.push(fn);
}
for (const file of files) file.functions.sort((a, b) => a.start - b.start || b.end - a.end);

for (const [index, raw] of data.code.branches.entries()) {
  const [file, fn] = [files[raw.file], functions[raw.function ?? -1]];
  const [test, body] = [raw.test, raw.body].map((span) => span && extentOf(file, span));
  const branch = { index, kind: raw.kind, taken: raw.taken, fn, test, body };
  for (const list of [file.branches, fn?.branches]) list?.push(branch);
  if (fn && branch.taken) fn.taken++;
}

/** @type {Mutant[]} */
export const mutants = data.mutation?.mutants ?? [];
export const isMissed = (/** @type {Mutant} */ mutant) => mutant.verdict === 'missed' || !!mutant.regressed;
for (const mutant of mutants) {
  const [file, { start, end }] = [files.find(({ name }) => name === mutant.file), mutant.loc];
  if (!file) continue;
  Object.assign(mutant, extentOf(file, [start.line, start.column, end.line, end.column]));
  mutant.fn = functionAt(file, mutant.start);
  for (const list of [file.mutants, mutant.fn?.mutants]) list?.push(mutant);
}

for (const { id, writers, readers } of data.sharing) {
  for (const user of [...writers, ...readers]) functions[user].shares.push({ id, writes: writers.includes(user) });
}

export const byId = new Map(functions.map((fn) => [fn.id, fn]));
export const changesById = new Map(data.changes.map((change) => [change.id, change]));
export const byRecordedId = new Map(functions.map((fn) => [fn.recorded, fn]));
export const casesById = new Map(functions.flatMap((fn) => fn.cases.map((item) => [item.id, { item, fn }])));
/** @type {Map<string, Failure>} */
export const failuresByCase = new Map(data.report.failures.map((one) => [one.case, one]));

/** @type {(fn: Fn) => HTMLElement} */
export const linkTo = (fn) => h('a.name', { href: address('code', fn.id) }, fn.id);

/** @type {(id: string) => HTMLElement} A function that is gone has no link. */
export function linkToRecorded(id) {
  const fn = byRecordedId.get(id);
  return fn ? linkTo(fn) : h('span.name', {}, id);
}

/** @type {(id: string) => HTMLElement} */
export const linkToState = (id) => h('a.name', { href: address('states', id) }, id);

/** @type {(id: string) => HTMLElement} A case leads to its card, and any other test to its state, if it has one. */
export function linkToTest(id) {
  const fn = casesById.get(id)?.fn;
  const state = data.states.find(({ tests }) => tests.some((test) => test.case === id));
  const href = fn ? address('code', fn.id, { case: id }) : state && address('states', state.id);
  return h(href ? 'a.name' : 'span.name', { href }, id);
}

/** @type {(fn: Fn, line: number, text: string) => HTMLElement} */
export const linkToLine = (fn, line, text) => h('a.name', { href: address('code', fn.id, { line: `${line}` }) }, text);
