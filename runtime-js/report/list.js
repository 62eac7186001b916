// The list of functions. Only the rows in sight exist.

import { counted, fill, h } from './dom.js';

/** @typedef {import('./data.js').Fn} Fn */

const [ROW_HEIGHT, SPARE_ROWS] = [26, 8];

export class FunctionList {
  /** @type {import('./search.js').Hit[]} */
  hits = [];
  /** @type {Fn | undefined} */
  selected;
  /** @type {(fn: Fn) => string} */
  toneOf = (fn) => fn.tone;
  rows = h('div');
  scroller = h('div.rows', { role: 'listbox', 'aria-label': 'Functions', tabindex: 0 }, this.rows);
  heading = h('div.count', { role: 'status' });
  element = h('aside.list', {}, this.heading, this.scroller);

  /** @param {(fn: Fn) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  /** @param {import('./search.js').Hit[]} hits */
  show(hits) {
    this.hits = hits;
    this.heading.textContent = hits.length > 0 ? counted(hits.length, 'function') : 'No function matches';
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
