// What `crates/tracepin-report` puts in the page, with numbers turned into references and places into offsets.

import { h } from './dom.js';

/** @typedef {{line: number, column: number}} Position */
/** @typedef {{start: number, end: number}} Extent */
/** @typedef {{name: string, source: string, lines: number[], functions: Fn[], branches: Branch[], mutants: Mutant[]}} File */
/** @typedef {{id: string, state: string, call: string, result: string, notes: string[], accepted?: string, verdict: string, branches: number[]}} Case */
/** @typedef {{index: number, kind: string, fn?: Fn, test?: Extent, body?: Extent, taken: boolean}} Branch */
/** @typedef {Extent & {id: string, file: string, loc: {start: Position, end: Position}, fn?: Fn, verdict: string, operator: string, diff: string, message?: string, closest?: string[], reachedBy: number, regressed?: boolean}} Mutant */
/** @typedef {{function: string, case: string, verdict: string, message: string, state: string, location?: string, call?: string, difference?: {where: string, recorded: string, replayed: string}, edited: string[]}} Failure */
/** @typedef {{recorded: [number, string] | null, today: [number, string] | null}} Row */

/**
 * @typedef {object} Fn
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
 * @property {Row[]} [edit]
 * @property {{id: string, writes: boolean}[]} shares
 */

/** @typedef {Pick<Fn, 'id' | 'recorded' | 'status' | 'reason' | 'wrapper' | 'edited' | 'entered' | 'cases'> & {file: number, span: number[], parent?: number}} RawFn */
/** @typedef {{kind: string, file: number, function?: number, test?: number[], body?: number[], taken: boolean}} RawBranch */
/** @typedef {{variables: {id: string, writers: number[], readers: number[]}[]}} Group */

/**
 * @typedef {object} State
 * @property {string} id
 * @property {string} [description]
 * @property {string} [after]
 * @property {Record<string, unknown>[]} [steps]
 * @property {boolean} recorded
 * @property {{case: string, verdict: string}[]} tests
 * @property {string[]} divergences
 * @property {string | null} screenshot
 */

/**
 * @typedef {object} PageData
 * @property {string} title
 * @property {Record<'passed' | 'failed' | 'inconclusive' | 'retired', number> & {failures: Failure[], loadError: string | null, showsOnPage: boolean | null, editedPages: string[], tolerated?: Record<string, number>, leniencies: Record<string, number>}} report
 * @property {Record<'pinned' | 'unpinned' | 'notRun' | 'new' | 'branches' | 'branchesTaken', number>} totals
 * @property {{cases: string[], echoes: string[]}[]} drift
 * @property {string[]} retired
 * @property {{files: Pick<File, 'name' | 'source'>[], functions: RawFn[], branches: RawBranch[]}} code
 * @property {Record<number, Row[]>} edits
 * @property {State[]} states
 * @property {Group[]} sharing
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
  const [file, parent] = [files[raw.file], functions[raw.parent ?? -1]];
  const has = (/** @type {string} */ verdict) => raw.cases.some((one) => one.verdict === verdict);
  const tone =
    ['failed', 'inconclusive'].find(has) ?? (raw.wrapper && raw.status === 'unpinned' ? 'wrapper' : raw.status);
  const lists = { children: [], branches: [], taken: 0, mutants: [], shares: [] };
  const place = { ...extentOf(file, raw.span), line: raw.span[0] };
  const fn = { ...raw, ...lists, ...place, file, parent, tone, edit: data.edits[index] };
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

for (const { id, writers, readers } of data.sharing.flatMap((group) => group.variables)) {
  for (const user of [...writers, ...readers]) functions[user].shares.push({ id, writes: writers.includes(user) });
}

export const byId = new Map(functions.map((fn) => [fn.id, fn]));
export const byRecordedId = new Map(functions.map((fn) => [fn.recorded, fn]));
export const casesById = new Map(functions.flatMap((fn) => fn.cases.map((item) => [item.id, { item, fn }])));
/** @type {Map<string, Failure>} */
export const failuresByCase = new Map(data.report.failures.map((one) => [one.case, one]));

/** @type {(view: string, subject: string) => string} */
export const address = (view, subject) => `#${view}/${encodeURIComponent(subject)}`;

/** @type {(fn: Fn) => HTMLElement} */
export const linkTo = (fn) => h('a.name', { href: address('code', fn.id) }, fn.id);

/** @type {(id: string) => HTMLElement} A function that is gone has no link. */
export function linkToRecorded(id) {
  const fn = byRecordedId.get(id);
  return fn ? linkTo(fn) : h('span.name', {}, id);
}
