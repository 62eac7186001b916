// One function: its source, its cases, its missed mutants and the state that it shares.

import { address } from './address.js';
import { adviceOf } from './commands.js';
import { data, failuresByCase, isMissed, linkTo, linkToState } from './data.js';
import { badge, counted, fill, h, paged } from './dom.js';
import { mutantCard } from './mutants.js';
import { editTable, failureTable } from './sides.js';
import { sourceOf } from './source.js';

/** @typedef {import('./data.js').Fn} Fn */

/** @type {(fn: Fn) => string} */
function whyNoCase({ status, reason, entered }) {
  if (status === 'unpinned') return `It ran, and has no case: ${reason}.`;
  if (status === 'not-run') return 'No state ran it. A state that reaches it would pin it.';
  return `It is new since the recording, and ${entered > 0 ? 'runs only inside other tests' : 'no test runs it'}.`;
}

/** @type {(fn: Fn) => HTMLElement} */
function detailHeading(fn) {
  const facts = [
    `${fn.file.name}:${fn.line}`,
    fn.parent && !fn.parent.wrapper && ['inside ', linkTo(fn.parent)],
    fn.recorded && fn.recorded !== fn.id && ['recorded as ', h('span.name', {}, fn.recorded)],
    fn.branches.length > 0 && `${fn.taken} of ${counted(fn.branches.length, 'branch', 'branches')} taken`,
    fn.entered > 0 && `runs in ${counted(fn.entered, 'test')}`,
    data.vouchedByPage.some((named) => named.function === fn.id) && 'only the page vouches for it',
  ];
  const shares = fn.shares.map(({ id, writes }) =>
    h('span', {}, writes ? 'changes ' : 'uses ', h('a.name', { href: address('sharing', id) }, id)),
  );
  const title = [h('h2.name', {}, fn.id), badge(fn.tone), fn.edited && badge('new', 'edited')];
  const line = h(
    'div.facts',
    {},
    facts.filter(Boolean).map((fact) => h('span', {}, fact)),
    paged(shares, (one) => one, 6),
  );
  return h('header', {}, h('div.title', {}, title), line);
}

/** @type {(lines: string[]) => import('./dom.js').Content} */
const caseLines = ([call, result, ...notes]) => [
  h('pre', {}, call),
  h('pre.result', {}, `→ ${result}`),
  notes.map((note) => h('pre.muted', {}, note)),
];

/** @type {(item: import('./data.js').Case, path: HTMLElement | false, isSought: boolean) => HTMLElement} */
function caseCard(item, path, isSought) {
  const failure = failuresByCase.get(item.id);
  const brief = [item.call, item.result, ...item.notes];
  const lines = h('div.lines', {}, caseLines(brief));
  const click = () => {
    const opens = opener.ariaExpanded !== 'true';
    opener.ariaExpanded = `${opens}`;
    fill(lines, caseLines((opens && item.whole) || brief));
  };
  const opener = h('button.whole', { click, 'aria-expanded': false }, 'In full');
  const verdict = item.verdict !== 'passed' && badge(item.verdict);
  const buttons = h('span.buttons', {}, item.whole && opener, path);
  return h(
    `article.card.case.${isSought ? 'target' : ''}`,
    {},
    h('div.facts', {}, verdict, h('code', {}, item.id), linkToState(item.state), buttons),
    lines,
    item.accepted && h('p.muted', {}, `Accepted: ${item.accepted}`),
    failure && [failureTable(failure), adviceOf(failure)],
  );
}

/** @type {(fn: Fn, query: RegExp | undefined, sought: import('./address.js').Settings) => HTMLElement} */
export function detailOf(fn, query, sought) {
  const listing = h('div', {}, sourceOf(fn, { query, line: Number(sought.line) }));
  /** @type {HTMLElement[]} */
  const buttons = [];
  const pathButton = (/** @type {import('./data.js').Case} */ item) => {
    const click = () => {
      const isOn = button.ariaPressed !== 'true';
      for (const other of buttons) other.ariaPressed = `${isOn && other === button}`;
      fill(listing, sourceOf(fn, { query, path: isOn ? item : undefined }));
      listing.scrollIntoView({ block: 'nearest' });
    };
    const title = 'Shade the code that this case does not run';
    const button = h('button.path', { click, title, 'aria-pressed': false }, 'Its path');
    buttons.push(button);
    return button;
  };
  const cases = fn.cases.toSorted((a, b) => +(a.verdict === 'passed') - +(b.verdict === 'passed'));
  const missed = fn.mutants.filter(isMissed);
  const edit = fn.edit && [h('h3', {}, 'Edited since the recording'), editTable(fn.edit.rows)];
  const caught = fn.mutants.filter((mutant) => mutant.verdict === 'caught').length;
  const hasPaths = fn.branches.length + fn.children.length > 0;
  const tests = [
    h('h3', {}, cases.length > 0 ? counted(cases.length, 'case') : 'No case'),
    cases.length === 0 && h('p', {}, whyNoCase(fn)),
    cases.map((item) => caseCard(item, hasPaths && pathButton(item), item.id === sought.case)),
  ];
  const mutated = caught + missed.length > 0 && [
    h('h3', {}, `${counted(missed.length, 'missed mutant')}, ${caught} caught`),
    paged(missed, (mutant) => mutantCard(mutant), 10),
  ];
  const code = h('section', { tabindex: 0, 'aria-label': 'Source' }, listing, edit, mutated);
  return h(
    'div.detail',
    {},
    detailHeading(fn),
    code,
    h('section.tests', { tabindex: 0, 'aria-label': 'Cases' }, tests),
  );
}
