// The list of functions. Only the rows in sight exist.

import { isMissed } from './data.js';
import { counted, fill, h } from './dom.js';

/** @typedef {import('./data.js').Fn} Fn */

const [ROW_HEIGHT, SPARE_ROWS] = [26, 8];
/** @type {Record<string, (fn: Fn) => number>} The greatest comes first. */
export const ORDERS = {
  'In order': () => 0,
  'Least covered': (fn) => fn.branches.length - fn.taken,
  'Most missed': (fn) => fn.mutants.filter(isMissed).length,
  Largest: (fn) => (fn.wrapper ? 0 : fn.end - fn.start),
};

export class FunctionList {
  /** @type {import('./search.js').Hit[]} */
  hits = [];
  /** @type {Fn | undefined} */
  selected;
  /** @type {(fn: Fn) => string} */
  toneOf = (fn) => fn.tone;
  rows = h('div');
  scroller = h('div.rows', { role: 'listbox', 'aria-label': 'Functions', tabindex: 0 }, this.rows);
  heading = h('span', { role: 'status' });
  /** What narrows the list. */
  notes = h('div.notes');

  /**
   * @param {(fn: Fn) => void} choose
   * @param {HTMLSelectElement} order
   */
  constructor(choose, order) {
    this.choose = choose;
    this.order = order;
    this.element = h('aside.list', {}, h('div.count', {}, this.heading, order), this.notes, this.scroller);
    this.scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  /** @param {import('./search.js').Hit[]} hits */
  show(hits) {
    const rank = ORDERS[this.order.value];
    this.hits = hits.sort((a, b) => rank(b.fn) - rank(a.fn));
    this.heading.textContent = hits.length > 0 ? counted(hits.length, 'function') : 'No match';
    this.rows.style.height = `${hits.length * ROW_HEIGHT}px`;
    this.scroller.scrollTop = 0;
    this.draw();
  }

  /** @param {Fn | undefined} fn */
  select(fn) {
    this.selected = fn;
    const { scroller } = this;
    const top = this.hits.findIndex((hit) => hit.fn === fn) * ROW_HEIGHT;
    const isInSight = top >= scroller.scrollTop && top + ROW_HEIGHT <= scroller.scrollTop + scroller.clientHeight;
    if (top >= 0 && !isInSight) scroller.scrollTop = top - scroller.clientHeight / 2;
    this.draw();
  }

  /** @type {(rows: number) => Fn | undefined} The function so many rows below the selected one. */
  neighbour(rows) {
    const at = this.hits.findIndex((hit) => hit.fn === this.selected);
    return this.hits[Math.max(0, Math.min(this.hits.length - 1, at + rows))]?.fn;
  }

  draw() {
    const { scroller, hits } = this;
    const first = Math.max(0, Math.floor(scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const inSight = hits.slice(first, first + Math.ceil(scroller.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    scroller.removeAttribute('aria-activedescendant');
    const rows = inSight.map(({ fn, where }, offset) => {
      const [index, tone] = [first + offset, this.toneOf(fn)];
      const position = {
        'aria-posinset': index + 1,
        'aria-setsize': hits.length,
        style: `top:${index * ROW_HEIGHT}px`,
      };
      const state = { id: `row-${index}`, role: 'option', 'aria-selected': fn === this.selected, title: fn.id };
      if (fn === this.selected) scroller.setAttribute('aria-activedescendant', state.id);
      const branches = fn.branches.length > 0 ? `${fn.taken}/${fn.branches.length}` : '';
      const aside = where || (fn.tone === 'pinned' ? branches : fn.tone.replace('-', ' '));
      const content = [h(`i.swatch.${tone}`), h('span.name', {}, fn.id), h('small', {}, aside)];
      return h('div.row', { ...position, ...state, click: () => this.choose(fn) }, content);
    });
    fill(this.rows, rows);
  }
}
