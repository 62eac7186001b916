// What was recorded beside what there is today: two values, or two versions of a function.

import { h } from './dom.js';

/** @typedef {import('./data.js').Failure} Failure */

/** @type {(text: string, other: string) => import('./dom.js').Content} Marks what lies between the start and the end that both share. */
function markDifference(text, other) {
  const [own, others] = [text, other].map((one) => one.match(/[\w$]+|[^]/gu) ?? []);
  const most = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === others[head]) head++;
  while (head + tail < most && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const part = (/** @type {number} */ from, /** @type {number} */ to) => own.slice(from, to).join('');
  return [part(0, head), h('mark', {}, part(head, own.length - tail)), part(own.length - tail, own.length)];
}

/** @type {(left: string, right: string, rows: HTMLElement[]) => HTMLElement} */
const sideBySide = (left, right, rows) =>
  h('table.sides', {}, h('tr', {}, h('th', {}, left), h('th', {}, right)), rows);

/** @type {(failure: Failure) => import('./dom.js').Content} */
export function failureTable({ difference, message }) {
  if (!difference) return h('p.message', {}, message);
  const { where, recorded, replayed } = difference;
  const cells = [markDifference(recorded, replayed), markDifference(replayed, recorded)];
  const row = h('tr', {}, h('td.sound', {}, cells[0]), h('td.broken', {}, cells[1]));
  return [h('p.message', {}, 'Differs at ', h('b', {}, where)), sideBySide('Recorded', 'Today', [row])];
}

/** @type {(rows: import('./data.js').Row[]) => HTMLElement} */
export function editTable(rows) {
  const toRow = (/** @type {import('./data.js').Row} */ { recorded, today }) => {
    if (!recorded && !today) return h('tr', {}, h('td.muted', { colspan: 2 }, '⋯'));
    const isSame = recorded?.[1].trim() === today?.[1].trim();
    /** @type {(own: typeof today, other: typeof today) => HTMLElement} */
    const cell = (own, other) => {
      if (!own) return h('td');
      const text = isSame || !other ? own[1] : markDifference(own[1], other[1]);
      return h(
        `td.${isSame ? '' : 'edited'}`,
        {},
        h('div.line', {}, h('span.gutter', { 'data-line': own[0] }), h('code', {}, text)),
      );
    };
    return h('tr', {}, cell(recorded, today), cell(today, recorded));
  };
  return sideBySide('Recorded', 'Today', rows.map(toRow));
}
