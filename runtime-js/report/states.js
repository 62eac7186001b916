// Each state, with its screenshots, its steps and its verdicts.

import { address } from './address.js';
import { matching } from './cards.js';
import { data, failuresByCase, functions, linkToState } from './data.js';
import { badge, counted, h } from './dom.js';
import { failureTable } from './sides.js';

/** @type {(step: object) => string} `{"fill": "#a", "text": "b"}` reads `fill #a  text b`. */
const stepText = (step) =>
  Object.entries(step)
    .map(([name, value]) => `${name} ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('  ');

/** @type {(number: number | null, label: string, state: string) => HTMLElement} A click shows it over the page. */
function picture(number, label, state) {
  const caption = h('figcaption', {}, label);
  if (number === null) return h('figure', {}, caption, h('div.shot.muted', {}, 'No screenshot'));
  const image = () => h('img', { src: data.pictures[number], alt: `${label}: the page in state ${state}` });
  const enlarge = () => {
    const attributes = { click: () => large.close(), close: () => large.remove(), 'aria-label': label };
    const large = /** @type {HTMLDialogElement} */ (
      h('dialog.large', attributes, h('p', {}, `${label}: ${state}`), image())
    );
    document.body.append(large);
    large.showModal();
  };
  return h('figure', {}, caption, h('button.shot', { click: enlarge }, image()));
}

/** @type {(state: import('./data.js').State) => HTMLElement} */
function stateCard({ id, description, after, steps = [], recorded, tests, divergences, screenshot, today }) {
  /** @type {(verdict: string) => boolean} */
  const has = (verdict) => tests.some((test) => test.verdict === verdict);
  const verdict = ['failed', 'inconclusive', 'passed'].find(has);
  const failure = tests.map((test) => failuresByCase.get(test.case)).find(Boolean);
  const pinned = functions.filter((fn) => fn.cases.some((item) => item.state === id)).length;
  return h(
    `article.card.state.${verdict === 'failed' ? 'wide' : ''}`,
    { 'data-subject': id },
    h(
      'div.title',
      {},
      h('h2', {}, id),
      verdict ? badge(verdict) : badge('not-run', recorded ? 'no state replay' : 'not recorded'),
    ),
    h(
      'div.facts',
      {},
      after && h('span', {}, 'after ', linkToState(after)),
      pinned > 0 &&
        h('a', { href: address('code', '', { q: `state:${id}` }) }, `cases of ${counted(pinned, 'function')}`),
    ),
    h('div.pictures', {}, picture(screenshot, 'Recorded', id), verdict === 'failed' && picture(today, 'Today', id)),
    description && h('p', {}, description),
    divergences.map((/** @type {string} */ why) => h('p.notice', {}, `Its offline run diverged: ${why}`)),
    failure && failureTable(failure),
    steps.length > 0 &&
      h(
        'details',
        {},
        h('summary', {}, counted(steps.length, 'step')),
        steps.map((/** @type {object} */ step) => h('pre', {}, stepText(step))),
      ),
  );
}

/** @type {(query: string) => HTMLElement} */
export function stateCards(query) {
  const found = matching(data.states, query, ({ id, description, steps = [] }) => [
    id,
    description,
    steps.map(stepText),
  ]);
  return h('div.gallery', {}, found.map(stateCard));
}
