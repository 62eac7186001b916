// The main view: the list, the map with its legend, and the function that is selected.

import { addressOf } from './address.js';
import { byId, byRecordedId, data, functions, isMissed, linkToState } from './data.js';
import { detailOf } from './detail.js';
import { counted, fill, h } from './dom.js';
import { FunctionList, ORDERS } from './list.js';
import { search, stateNamed, textPattern } from './search.js';
import { Treemap } from './treemap.js';

/** @typedef {import('./data.js').Fn} Fn */
/** @typedef {import('./address.js').Place} Place */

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

/** @type {(label: string, names: string[], choose: (name: string) => void) => HTMLSelectElement} */
function menu(label, names, choose) {
  const options = names.map((name) => h('option', {}, name));
  const element = /** @type {HTMLSelectElement} */ (h('select', { 'aria-label': label }, options));
  element.addEventListener('change', () => choose(element.value));
  return element;
}

export class CodeView {
  /** @type {Place} */
  place = { view: 'code' };
  /** What the list and the detail were last drawn for. */
  drawn = { list: '', detail: '' };
  colours = menu('Colour by', Object.keys(COLOURINGS).slice(0, data.mutation ? undefined : -1), (by) =>
    this.go({ ...this.place, by, only: '' }),
  );
  order = menu('Order', Object.keys(ORDERS), (order) => this.go({ ...this.place, order }));
  list = new FunctionList((fn) => this.open(fn), this.order);
  map = new Treemap((fn) => this.open(fn));
  legend = h('div.legend', { role: 'group', 'aria-label': 'Show only' });
  missing = h('p.notice', { role: 'alert', hidden: '' });
  detail = h('div.holder');

  /** @param {(place: Place, replaces?: boolean) => void} go */
  constructor(go) {
    this.go = go;
    const toolbar = h('div.toolbar', {}, this.legend, h('label', {}, 'Colour by ', this.colours));
    const main = h('div.main', {}, this.missing, toolbar, this.map.element, this.detail);
    this.element = h('div.code', {}, this.list.element, main);
  }

  /** @param {Place} place */
  show(place) {
    const { q = '', subject = '' } = place;
    const fn = byId.get(subject) ?? byRecordedId.get(subject);
    const drawn = {
      list: [q, place.only, place.by, place.order].join(),
      detail: [subject, place.case, place.line].join(),
    };
    const [isOtherList, isOtherDetail] = [drawn.list !== this.drawn.list, drawn.detail !== this.drawn.detail];
    this.place = place;
    this.drawn = drawn;
    this.element.classList.toggle('open', !!fn);
    if (isOtherList) this.filter();
    if (isOtherList || isOtherDetail) fill(this.detail, fn && detailOf(fn, textPattern(q), place));
    this.list.select((this.map.selected = fn));
    this.map.redraw();

    const unloaded = data.report.loadError && "Today's code does not load, so its functions are unknown.";
    const problem = unloaded || (subject && !fn && `There is no function ${subject} in today's code.`);
    this.missing.hidden = !problem;
    fill(this.missing, problem);
    if (problem) this.missing.scrollIntoView({ block: 'nearest' });
    // On a narrow screen it opens below the list and the map.
    if (fn && isOtherDetail) this.detail.scrollIntoView({ block: 'start' });
    const sought = this.detail.querySelector('.target') ?? this.detail.querySelector('.found');
    if (isOtherDetail) sought?.scrollIntoView({ block: 'nearest' });
  }

  filter() {
    const { list, map, place } = this;
    const { q = '', by = '', order = '' } = place;
    this.colours.value = Object.hasOwn(COLOURINGS, by) ? by : 'Status';
    this.order.value = Object.hasOwn(ORDERS, order) ? order : 'In order';
    const { toneOf, legend } = COLOURINGS[this.colours.value] ?? COLOURINGS.Status;
    const only = Object.keys(legend).find((tone) => tone === place.only);
    const found = search(q);
    const hits = found.filter(({ fn }) => !only || toneOf(fn) === only);
    list.toneOf = map.toneOf = toneOf;
    map.matches = hits.length < functions.length ? new Set(hits.map(({ fn }) => fn)) : undefined;
    list.show(hits);
    this.drawLegend(toneOf, legend);

    const state = stateNamed(q);
    const showAll = h(
      'a',
      { href: addressOf({ ...place, only: '' }) },
      `Show all ${counted(found.length, 'function')}`,
    );
    fill(
      list.notes,
      only && h('p.notice', {}, 'Only ', h('b', {}, legend[only]), '. ', showAll),
      state && h('p.notice', {}, 'The state ', linkToState(state), ', and the functions with cases in it.'),
    );
  }

  /** @type {(toneOf: (fn: Fn) => string, legend: Record<string, string>) => void} */
  drawLegend(toneOf, legend) {
    const focused = [...this.legend.children].indexOf(document.activeElement ?? document.body);
    const button = (/** @type {string[]} */ [tone, label]) => {
      const count = functions.filter((fn) => toneOf(fn) === tone).length;
      const isOn = this.place.only === tone;
      const click = () => this.go({ ...this.place, only: isOn ? '' : tone });
      const attributes = { click, 'aria-pressed': isOn, title: 'Show only these' };
      return count > 0 && h(`button.${tone}`, attributes, h('i.swatch'), h('b', {}, count), label);
    };
    fill(this.legend, Object.entries(legend).map(button));
    this.legend.querySelectorAll('button')[focused]?.focus();
  }

  /** @type {(fn: Fn, replaces?: boolean) => void} */
  open(fn, replaces) {
    this.go({ ...this.place, subject: fn.id, case: '', line: '' }, replaces);
    if (!this.detail.querySelector('.found')) this.detail.scrollIntoView({ block: 'start' });
  }

  /** A state's whole id opens that state, unless a function has the same. */
  openTopHit() {
    const { q = '' } = this.place;
    const state = byId.has(q) ? undefined : stateNamed(q);
    if (state) this.go({ view: 'states', subject: state });
    else if (this.list.hits.length > 0) this.open(this.list.hits[0].fn);
  }

  /** @param {number} rows */
  step(rows) {
    const fn = this.list.neighbour(rows);
    // Back should not have to go through every row.
    if (fn) this.open(fn, !!this.place.subject);
  }
}
