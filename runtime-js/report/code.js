// The main view: the list, the map with its legend, and the function that is selected.

import { address, byId, data, functions, isMissed } from './data.js';
import { detailOf } from './detail.js';
import { fill, h } from './dom.js';
import { FunctionList } from './list.js';
import { search, textPattern } from './search.js';
import { Treemap } from './treemap.js';

/** @typedef {import('./data.js').Fn} Fn */

/** @type {Record<string, {toneOf: (fn: Fn) => string, legend: Record<string, string>}>} */
const COLOURINGS = {
  Status: {
    toneOf: (fn) => fn.tone,
    legend: {
      failed: 'drift',
      inconclusive: 'inconclusive',
      pinned: 'pinned',
      unpinned: 'unpinned',
      'not-run': 'not run',
      new: 'new',
      wrapper: 'wrapper',
    },
  },
  Branches: {
    toneOf({ entered, taken, branches }) {
      if (entered === 0) return 'not-run';
      return taken === branches.length ? 'pinned' : 2 * taken >= branches.length ? 'most' : 'unpinned';
    },
    legend: { pinned: 'all taken', most: 'half or more', unpinned: 'under half', 'not-run': 'in no test' },
  },
  Mutants: {
    toneOf({ mutants }) {
      if (mutants.some(isMissed)) return 'unpinned';
      return mutants.some((mutant) => mutant.verdict === 'caught') ? 'pinned' : 'not-run';
    },
    legend: { unpinned: 'some missed', pinned: 'all caught', 'not-run': 'none run' },
  },
};

/** @type {(fn: Fn) => void} */
const goTo = (fn) => void (location.hash = address('code', fn.id));

export class CodeView {
  list = new FunctionList(goTo);
  map = new Treemap(goTo);
  legend = h('div.legend', { role: 'group', 'aria-label': 'Show only' });
  detail = h('div.holder');
  colouring = COLOURINGS.Status;
  query = '';
  /** The one tone that is listed, if not all are. */
  only = '';

  constructor() {
    const names = Object.keys(COLOURINGS).filter((name) => name !== 'Mutants' || data.mutation);
    const change = (/** @type {{target: HTMLSelectElement}} */ event) => {
      [this.colouring, this.only] = [COLOURINGS[event.target.value], ''];
      this.drawLegend();
      this.filter(this.query);
    };
    const choice = h(
      'label',
      {},
      'Colour by ',
      h(
        'select',
        { change },
        names.map((name) => h('option', {}, name)),
      ),
    );
    const main = h('div.main', {}, h('div.toolbar', {}, this.legend, choice), this.map.element, this.detail);
    this.element = h('div.code', {}, this.list.element, main);
    this.list.order.addEventListener('change', () => this.filter(this.query));
    this.drawLegend();
    this.filter('');
  }

  drawLegend() {
    const { toneOf, legend } = this.colouring;
    const button = (/** @type {string[]} */ [tone, label]) => {
      const count = functions.filter((fn) => toneOf(fn) === tone).length;
      const click = () => {
        this.only = this.only === tone ? '' : tone;
        for (const other of this.legend.children) other.ariaPressed = `${other.classList.contains(this.only)}`;
        this.filter(this.query);
      };
      const attributes = { click, 'aria-pressed': false, title: 'Show only these' };
      return count > 0 && h(`button.${tone}`, attributes, h('i.swatch'), h('b', {}, count), label);
    };
    fill(this.legend, Object.entries(legend).map(button));
  }

  /** @param {string} query */
  filter(query) {
    const { list, map, only } = this;
    const { toneOf } = this.colouring;
    const hits = search((this.query = query)).filter(({ fn }) => !only || toneOf(fn) === only);
    list.toneOf = map.toneOf = toneOf;
    map.matches = hits.length < functions.length ? new Set(hits.map(({ fn }) => fn)) : undefined;
    list.show(hits);
    map.redraw();
  }

  /** @param {string} id */
  open(id) {
    const fn = (this.map.selected = byId.get(id));
    this.element.classList.toggle('open', !!fn);
    fill(this.detail, fn && detailOf(fn, textPattern(this.query)));
    this.list.select(fn);
    this.map.redraw();
    this.detail.querySelector('.found')?.scrollIntoView({ block: 'nearest' });
  }

  /** @param {number} rows */
  step(rows) {
    const fn = this.list.neighbour(rows);
    if (!fn) return;
    // Back should not have to go through every row.
    history.replaceState(null, '', address('code', fn.id));
    this.open(fn.id);
  }
}
