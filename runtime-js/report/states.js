// Each state, with its screenshot, its steps and its verdicts.

import { address, data, failuresByCase, functions } from './data.js';
import { badge, counted, h } from './dom.js';
import { failureTable } from './drift.js';

/** @type {(step: object) => string} `{"fill": "#a", "text": "b"}` reads `fill #a  text b`. */
const stepText = (step) =>
  Object.entries(step)
    .map(([name, value]) => `${name} ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('  ');

/** @type {(state: import('./data.js').State) => HTMLElement} */
function stateCard({ id, description, after, steps = [], recorded, tests, divergences, screenshot }) {
  /** @type {(verdict: string) => boolean} */
  const has = (verdict) => tests.some((test) => test.verdict === verdict);
  const verdict = ['failed', 'inconclusive', 'passed'].find(has);
  const failure = tests.map((test) => failuresByCase.get(test.case)).find(Boolean);
  const pinned = functions.filter((fn) => fn.cases.some((item) => item.state === id)).length;
  const click = () => (picture.ariaExpanded = `${card.classList.toggle('large')}`);
  const image = screenshot && h('img', { src: `data:image/png;base64,${screenshot}`, alt: `The page in state ${id}` });
  const picture = image
    ? h('button.shot', { click, 'aria-expanded': false }, image)
    : h('div.shot.muted', {}, 'No screenshot');
  const card = h(
    'article.card.state',
    { 'data-subject': id },
    picture,
    h(
      'div.title',
      {},
      h('h2', {}, id),
      verdict ? badge(verdict) : badge('not-run', recorded ? 'no state replay' : 'not recorded'),
    ),
    h(
      'div.facts',
      {},
      after && h('span', {}, 'after ', h('a', { href: address('states', after) }, after)),
      pinned > 0 && h('a', { href: address('search', `state:${id}`) }, `cases of ${counted(pinned, 'function')}`),
    ),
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
  return card;
}

export const statesView = () => h('div.page.gallery', {}, data.states.map(stateCard));
