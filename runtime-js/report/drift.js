// The verdict, and all that it rests on: each difference between the recordings, then the failed tests by root cause.

import { address } from './address.js';
import { matching } from './cards.js';
import { adviceOf } from './commands.js';
import { byId, byRecordedId, changesById, data, failuresByCase } from './data.js';
import { linkTo, linkToLine, linkToRecorded, linkToState, linkToTest } from './data.js';
import { badge, counted, h, paged } from './dom.js';
import { editTable, failureTable } from './sides.js';

/** @typedef {import('./data.js').Failure} Failure */
/** @typedef {import('./data.js').Fn} Fn */
/** @typedef {import('./dom.js').Content} Content */

/** @type {(ids: string[]) => HTMLElement} */
const recordedLinks = (ids) => h('span.names', {}, paged([...new Set(ids)], linkToRecorded, 12));

/** @type {(failure: Failure) => Fn | undefined} A difference names today's function, and a test the recorded one. */
function functionOf(failure) {
  const change = changesById.get(failure.case);
  if (!change) return byRecordedId.get(failure.function);
  return byRecordedId.get(change.recordedFunction ?? '') ?? byId.get(failure.function);
}

/** @type {(failure: Failure) => Content} */
function factsOf(failure) {
  const { location, state } = failure;
  const [fn, change] = [functionOf(failure), changesById.get(failure.case)];
  const states = [state, ...(change?.alsoIn ?? [])].filter(Boolean);
  const facts = [
    location && (fn ? linkToLine(fn, Number(location.split(':').at(-1)), location) : location),
    failure.call && ['case ', linkToTest(failure.case)],
    states.length > 0 && ['state ', h('span.names', {}, paged(states, linkToState, 5))],
    change && [`step ${change.step}: `, h('code', {}, change.action)],
  ];
  return facts.map((fact) => fact && h('span', {}, fact));
}

/** @type {(failure: Failure) => Content} */
const bodyOf = (failure) => [
  h('div.facts', {}, factsOf(failure)),
  failure.call && h('pre', {}, failure.call),
  failureTable(failure),
  !changesById.has(failure.case) && failure.details && h('pre.muted', {}, failure.details.join('\n')),
];

/** @type {(fn: Fn) => Content} */
function editOf(fn) {
  const line = fn.edit?.changed[0]?.line;
  const at = line !== undefined && [', at ', linkToLine(fn, line, `line ${line}`)];
  return [h('p.message', {}, linkTo(fn), ' was edited since the recording', at), fn.edit && editTable(fn.edit.rows)];
}

/** @type {(failure: Failure) => HTMLElement} */
const likewise = (failure) =>
  h('div.other', { 'data-subject': failure.case }, linkToRecorded(failure.function), bodyOf(failure));

/** @type {(group: {failures: Failure[], echoes: string[]}) => HTMLElement} */
function driftCard({ failures: [first, ...others], echoes }) {
  const [fn, isChange] = [functionOf(first), changesById.has(first.case)];
  const edited = isChange ? [fn?.edited ? fn : undefined] : first.edited.map((id) => byRecordedId.get(id));
  const title = [
    badge(first.verdict, isChange ? 'difference' : first.verdict === 'failed' ? 'drift' : undefined),
    h('h2', {}, fn ? linkTo(fn) : h('span.name', {}, first.function)),
    h('a.anchor', { href: address('drift', first.case), title: 'The address of this card' }, '#'),
  ];
  return h(
    'article.card',
    { 'data-subject': first.case },
    h('div.title', {}, title),
    bodyOf(first),
    edited.map((one) => one && editOf(one)),
    others.length > 0 &&
      h('details', {}, h('summary', {}, `Likewise: ${counted(others.length, 'more case')}`), paged(others, likewise)),
    echoes.length > 0 && h('p', {}, 'Fails with it: ', recordedLinks(echoes)),
    adviceOf(first),
  );
}

/** @type {(title: string, why: string, rows: Content[]) => Content} */
const listCard = (title, why, rows) =>
  rows.length > 0 &&
  h(
    'article.card',
    {},
    h('h2', {}, title),
    h('p.muted', {}, why),
    paged(rows, (row) => h('p', {}, row)),
  );

function notes() {
  const { showsOnPage, failed, editedPages, tolerated = {}, leniencies } = data.report;
  const hasScenes = data.changes.length > 0;
  return [
    failed > 0 && !hasScenes && showsOnPage === true && 'The change shows on the page: a state replay fails.',
    failed > 0 && !hasScenes && showsOnPage === false && 'The change is internal: every state replay passes.',
    ...editedPages.map((page) => `Not checked: the markup of ${page} has changed.`),
    ...Object.entries(leniencies).map(([name, hits]) => `The leniency ${name} applied ${counted(hits, 'time')}.`),
    ...Object.entries(tolerated).map(
      ([rule, hits]) => `The tolerance ${rule} let ${counted(hits, 'difference')} pass.`,
    ),
    data.retired.length > 0 && [
      'Retired, as the function or a callback in its case is gone: ',
      recordedLinks(data.retired),
    ],
  ].map((note) => note && h('p.notice', {}, note));
}

/** @type {(query: string) => Content} */
export function driftCards(query) {
  const { loadError } = data.report;
  const verdict = h('div.verdict', {}, badge(data.verdict), h('h2', {}, data.headline));
  if (loadError)
    return [verdict, h('article.card', {}, h('h2', {}, "Today's code does not load"), h('pre', {}, loadError))];
  const groups = data.drift.map(({ cases, echoes }) => ({
    failures: cases.flatMap((id) => failuresByCase.get(id) ?? []),
    echoes,
  }));
  const shown = matching(groups, query, ({ failures, echoes }) => [
    ...failures.flatMap((one) => [one.function, one.case, one.state, one.location, one.call, one.message]),
    ...echoes,
  ]);
  const vouched = data.vouchedByPage.map(({ function: id, location }) => {
    const fn = byId.get(id);
    return [fn ? linkTo(fn) : h('span.name', {}, id), ' ', h('span.muted', {}, location)];
  });
  const untested = data.untested.map(({ file, line, function: id }) => {
    const [fn, place] = [byId.get(id ?? ''), `${file}:${line}`];
    return fn ? linkToLine(fn, line, `${place}, in ${id}`) : h('span.name', {}, place);
  });
  return [
    verdict,
    paged(shown, driftCard, 20),
    listCard(
      'Only the page vouches for these',
      'Their cases no longer fit their form, and the scenes are equal.',
      vouched,
    ),
    listCard('State that has moved', 'The old cases ran with each read as the same place.', data.moves),
    listCard(
      'Edits that nothing ran',
      'No case and no state ran these, so the verdict says nothing of them.',
      untested,
    ),
    notes(),
  ];
}
