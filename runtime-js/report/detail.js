// One function: its source, its cases, its missed mutants and the state that it shares.

import { address, failuresByCase, isMissed, linkTo } from './data.js';
import { badge, counted, fill, h, paged } from './dom.js';
import { editTable, failureTable } from './drift.js';
import { mutantCard } from './mutants.js';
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

/** @type {(item: import('./data.js').Case, path: HTMLElement | false) => HTMLElement} */
function caseCard(item, path) {
  const failure = failuresByCase.get(item.id);
  const state = h('a', { href: address('states', item.state) }, item.state);
  return h(
    'article.card.case',
    {},
    h('div.facts', {}, item.verdict !== 'passed' && badge(item.verdict), h('code', {}, item.id), state, path),
    h('pre', {}, item.call),
    h('pre.result', {}, `→ ${item.result}`),
    item.notes.map((note) => h('pre.muted', {}, note)),
    item.accepted && h('p.muted', {}, `Accepted: ${item.accepted}`),
    failure && failureTable(failure),
  );
}

/** @type {(fn: Fn, query?: RegExp) => HTMLElement} */
export function detailOf(fn, query) {
  const listing = h('div', {}, sourceOf(fn, undefined, query));
  /** @type {HTMLElement[]} */
  const buttons = [];
  const pathButton = (/** @type {import('./data.js').Case} */ item) => {
    const click = () => {
      const isOn = button.ariaPressed !== 'true';
      for (const other of buttons) other.ariaPressed = `${isOn && other === button}`;
      fill(listing, sourceOf(fn, isOn ? new Set(item.branches) : undefined, query));
    };
    const title = 'Shade the branches that this case does not take';
    const button = h('button.path', { click, title, 'aria-pressed': false }, 'Its path');
    buttons.push(button);
    return button;
  };
  const cases = fn.cases.toSorted((a, b) => +(a.verdict === 'passed') - +(b.verdict === 'passed'));
  const missed = fn.mutants.filter(isMissed);
  const edit = fn.edit && [h('h3', {}, 'Edited since the recording'), editTable(fn.edit)];
  const caught = fn.mutants.filter((mutant) => mutant.verdict === 'caught').length;
  const tests = [
    h('h3', {}, cases.length > 0 ? counted(cases.length, 'case') : 'No case'),
    cases.length === 0 && h('p', {}, whyNoCase(fn)),
    cases.map((item) => caseCard(item, fn.branches.length > 0 && pathButton(item))),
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
