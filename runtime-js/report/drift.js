// What fails: root causes first, each with both values and both versions of the code side by side.

import { byRecordedId, data, failuresByCase, linkTo, linkToRecorded } from './data.js';
import { badge, counted, emptyView, h, paged } from './dom.js';

/** @typedef {import('./data.js').Failure} Failure */

/** @type {(text: string, other: string, tag: string) => import('./dom.js').Content} Marks what lies between the start and the end that both share. */
function markDifference(text, other, tag) {
  const [own, others] = [text, other].map((one) => one.match(/[\w$]+|[^]/gu) ?? []);
  const most = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === others[head]) head++;
  while (head + tail < most && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const part = (/** @type {number} */ from, /** @type {number} */ to) => own.slice(from, to).join('');
  return [part(0, head), h(tag, {}, part(head, own.length - tail)), part(own.length - tail, own.length)];
}

/** @type {(left: string, right: string, rows: HTMLElement[]) => HTMLElement} */
const sideBySide = (left, right, rows) =>
  h('table.sides', {}, h('tr', {}, h('th', {}, left), h('th', {}, right)), rows);

/** @type {(failure: Failure) => import('./dom.js').Content} */
export function failureTable({ difference, message }) {
  if (!difference) return h('p.message', {}, message);
  const { where, recorded, replayed } = difference;
  const cells = [markDifference(recorded, replayed, 'del'), markDifference(replayed, recorded, 'ins')];
  const row = h('tr', {}, h('td.before', {}, cells[0]), h('td.after', {}, cells[1]));
  return [h('p.message', {}, 'First difference: ', h('b', {}, where)), sideBySide('Recorded', 'Replayed', [row])];
}

/** @type {(rows: import('./data.js').Row[]) => HTMLElement} */
export function editTable(rows) {
  const toRow = (/** @type {import('./data.js').Row} */ { recorded, today }) => {
    if (!recorded && !today) return h('tr', {}, h('td.muted', { colspan: 2 }, '⋯'));
    const isSame = recorded?.[1].trim() === today?.[1].trim();
    /** @type {(own: typeof today, other: typeof today, kind: string, tag: string) => HTMLElement} */
    const cell = (own, other, kind, tag) => {
      if (!own) return h('td');
      const text = isSame || !other ? own[1] : markDifference(own[1], other[1], tag);
      return h(
        `td.${isSame ? '' : kind}`,
        {},
        h('div.line', {}, h('span.gutter', { 'data-line': own[0] }), h('code', {}, text)),
      );
    };
    return h('tr', {}, cell(recorded, today, 'before', 'del'), cell(today, recorded, 'after', 'ins'));
  };
  return sideBySide('Recorded', 'Today', rows.map(toRow));
}

/** @type {(ids: string[]) => HTMLElement} */
const recordedLinks = (ids) => h('span.names', {}, paged([...new Set(ids)], linkToRecorded, 12));

/** @type {(failure: Failure) => import('./dom.js').Content} */
const failureBody = (failure) => [failure.call && h('pre', {}, failure.call), failureTable(failure)];

/** @type {(group: {cases: string[], echoes: string[]}) => HTMLElement} */
function driftCard({ cases, echoes }) {
  const [first, ...others] = cases.flatMap((id) => failuresByCase.get(id) ?? []);
  const edited = first.edited.flatMap((id) => byRecordedId.get(id) ?? []);
  const isCase = first.function !== first.case;
  const facts = [first.location, isCase && `case ${first.case}`, `state ${first.state}`].filter(Boolean);
  const other = (/** @type {Failure} */ failure) =>
    h(
      'div.other',
      {},
      h('div.facts', {}, linkToRecorded(failure.function), h('code', {}, failure.case)),
      failureBody(failure),
    );
  const command = (/** @type {string} */ label, /** @type {string} */ text) =>
    h('span', {}, label, h('code.command', {}, text));
  return h(
    'article.card',
    {},
    h(
      'div.title',
      {},
      badge(first.verdict, first.verdict === 'failed' ? 'drift' : undefined),
      h('h2', {}, linkToRecorded(first.function)),
    ),
    h(
      'div.facts',
      {},
      facts.map((fact) => h('span', {}, fact)),
    ),
    failureBody(first),
    edited.map((fn) => [
      h('p.message', {}, linkTo(fn), ' was edited since the recording'),
      fn.edit && editTable(fn.edit),
    ]),
    others.length > 0 &&
      h('details', {}, h('summary', {}, `Likewise: ${counted(others.length, 'more case')}`), paged(others, other, 10)),
    echoes.length > 0 && h('p', {}, 'Fails with it: ', recordedLinks(echoes)),
    isCase &&
      h(
        'div.facts',
        {},
        command('Rerun ', `tracepin replay --case=${first.case}`),
        first.verdict === 'failed' && command('If intended ', `tracepin accept --case=${first.case} --reason=…`),
      ),
  );
}

export function driftView() {
  const { loadError, showsOnPage, failed, passed, editedPages, tolerated = {}, leniencies } = data.report;
  if (loadError)
    return h('div.page', {}, h('article.card', {}, h('h2', {}, "Today's code does not load"), h('pre', {}, loadError)));
  const notes = [
    failed > 0 && showsOnPage === true && 'The change shows on the page: a state replay fails.',
    failed > 0 && showsOnPage === false && 'The change is internal: every state replay passes.',
    ...editedPages.map((/** @type {string} */ page) => `Not checked: the markup of ${page} has changed.`),
    ...Object.entries(leniencies).map(([name, hits]) => `The leniency ${name} applied ${counted(hits, 'time')}.`),
    ...Object.entries(tolerated).map(
      ([rule, hits]) => `The tolerance ${rule} let ${counted(hits, 'difference')} pass.`,
    ),
    data.retired.length > 0 && [
      'Retired, as the function or a callback in its case is gone: ',
      recordedLinks(data.retired),
    ],
  ];
  return h(
    'div.page',
    {},
    notes.map((note) => note && h('p.notice', {}, note)),
    data.drift.length === 0 && emptyView('No drift', `${counted(passed, 'case')} passed.`),
    paged(data.drift, driftCard, 20),
  );
}
