// The frame of the report: its header, its views, the search and the keys.

import { addressOf } from './address.js';
import { CardsView } from './cards.js';
import { CodeView } from './code.js';
import { data, files, functions, isMissed, mutants } from './data.js';
import { append, badge, h, percent } from './dom.js';
import { driftCards } from './drift.js';
import { mutantCards } from './mutants.js';
import { Router } from './router.js';
import { groupCards } from './sharing.js';
import { stateCards } from './states.js';
import { restoreTheme, systemIsDark, toggleTheme } from './theme.js';

/** @typedef {Record<string, (() => unknown) | undefined>} Keys */

const SHORTCUTS = [
  ['/', 'Search this view. In the code: names, source, cases, file:line and states'],
  ['Enter', 'Open the top hit'],
  ['↓ ↑ j k', 'The next or the previous function'],
  ['Esc', 'Clear the search, then the filter, then close the function'],
  ['+ − 0', 'Zoom the map. The wheel zooms too, and dragging moves it'],
  ['1 to 5', 'Change the view'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
];
const TABS = {
  code: { label: 'Code', count: 0 },
  drift: { label: 'Verdict', count: data.drift.length },
  mutants: { label: 'Missed mutants', count: mutants.filter(isMissed).length },
  states: { label: 'States', count: data.states.length },
  sharing: { label: 'Shared state', count: data.groups.length },
};

function summary() {
  const { report, totals, mutation } = data;
  /** @type {(value: string, label: string) => HTMLElement} */
  const figure = (value, label) => h('span', {}, h('b', {}, value), ` ${label}`);
  const verdicts = /** @type {const} */ (['passed', 'failed', 'inconclusive', 'retired', 'reshaped']);
  const all = functions.filter((fn) => fn.tone !== 'wrapper').length;
  const score = data.staleFiles.length === 0 ? mutation?.score : undefined;
  const figures = [
    verdicts.map((verdict) => report[verdict] > 0 && figure(report[verdict].toLocaleString('en'), verdict)),
    all > 0 && figure(percent(totals.pinned, all), 'of functions pinned'),
    totals.branches > 0 && figure(percent(totals.branchesTaken, totals.branches), 'of branches'),
    score != null && figure(`${Math.floor(score)}%`, 'of mutants caught'),
  ];
  return [badge(data.verdict), report.loadError && badge('failed', 'does not load'), h('div.facts', {}, figures)];
}

class Report {
  code = new CodeView((place, replaces) => this.router.go(place, { replaces }));
  field = /** @type {HTMLInputElement} */ (
    h('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search', spellcheck: false })
  );
  help = /** @type {HTMLDialogElement} */ (h('dialog', { click: () => this.help.close(), 'aria-label': 'Keys' }));
  tabs = Object.entries(TABS).map(([view, { label, count }]) => {
    const click = (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.router.returnTo(view);
      this.router.main.focus({ preventScroll: true });
    };
    return { view, link: h('a', { click }, label, count > 0 && h('small', {}, count)) };
  });
  /** Whether the user has moved through the hits since the last letter of the search. */
  hasChosen = false;

  constructor() {
    const views = {
      code: this.code,
      drift: new CardsView(driftCards),
      mutants: new CardsView(mutantCards),
      states: new CardsView(stateCards),
      sharing: new CardsView(groupCards),
    };
    const caveats = data.report.reshaped + data.moves.length + data.untested.length;
    const hasNews = files.length === 0 || data.verdict !== 'same' || caveats > 0;
    /** @type {Router} */
    this.router = new Router(views, hasNews ? 'drift' : 'code', (place) => this.onShown(place));
  }

  start() {
    const { code, field, help, router } = this;
    const keys = SHORTCUTS.map(([key, effect]) => [h('dt', {}, h('kbd', {}, key)), h('dd', {}, effect)]);
    append(help, [h('h2', {}, 'Keys'), h('dl', {}, keys)]);
    const tools = [
      field,
      h('button', { click: () => this.turnTheme(), 'aria-label': 'Light or dark', title: 'Light or dark' }, '◐'),
      h('button', { click: () => help.showModal(), 'aria-label': 'Keys', title: 'Keys' }, '?'),
    ];
    const heading = h('h1', { title: data.title }, 'tracepin ', h('span.name', {}, data.title));
    const links = this.tabs.map(({ link }) => link);
    const bars = [h('div.bar', {}, heading, summary()), h('div.bar', {}, h('nav', {}, links), tools)];
    document.title = `${data.verdict} · ${data.title} · tracepin`;
    restoreTheme();
    append(document.body, [h('header.top', {}, bars), router.main, help]);
    field.addEventListener('input', () => this.search(field.value));
    systemIsDark.addEventListener('change', () => code.map.redraw());
    addEventListener('keydown', (event) => this.onKey(event));
    router.show(false);
  }

  /** @param {import('./address.js').Place} place */
  onShown({ view: shown, q = '' }) {
    if (this.field.value !== q) this.field.value = q;
    for (const { view, link } of this.tabs) {
      link.ariaCurrent = view === shown ? 'page' : null;
      link.setAttribute('href', addressOf(this.router.last.get(view) ?? { view }));
    }
  }

  /** @param {string} q A search is one step for Back, however many letters it has. */
  search(q) {
    const { place } = this.router;
    const subject = place.view === 'code' ? place.subject : '';
    this.hasChosen = false;
    this.router.go({ ...place, subject, q }, { replaces: !!place.q && !!q });
  }

  openHit() {
    const { router, code } = this;
    if (router.place.view !== 'code') return router.main.focus({ preventScroll: true });
    code.list.scroller.focus({ preventScroll: true });
    if (!this.hasChosen) code.openTopHit();
  }

  turnTheme() {
    toggleTheme();
    this.code.map.redraw();
  }

  escape() {
    const { router, field } = this;
    const { place } = router;
    if (place.q) this.search('');
    else if (document.activeElement === field) router.main.focus({ preventScroll: true });
    else if (place.only) router.go({ ...place, only: '' });
    else if (place.subject) router.go({ ...place, subject: '', case: '', line: '' });
  }

  /** @type {(target: Element) => Keys} */
  keysAt(target) {
    const { code, field, router } = this;
    const isCode = router.place.view === 'code';
    const step = (/** @type {number} */ rows) => () => {
      this.hasChosen = true;
      if (isCode) code.step(rows);
    };
    // In a pane that scrolls, and in a menu, the arrows keep their meaning.
    const walks = isCode && !target.closest('.detail section, select');
    const arrows = walks ? { ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(20), PageUp: step(-20) } : {};
    const everywhere = { ...arrows, Escape: () => this.escape() };
    if (target === field) return { ...everywhere, Enter: () => this.openHit() };
    if (target instanceof HTMLInputElement) return { Escape: () => router.main.focus({ preventScroll: true }) };

    const zoom = (/** @type {number} */ factor) => () => code.map.zoom(factor);
    const views = Object.keys(TABS).map((view, index) => [index + 1, () => router.returnTo(view)]);
    return {
      ...everywhere,
      ...Object.fromEntries(views),
      ...{ j: step(1), k: step(-1), '+': zoom(2), '=': zoom(2), '-': zoom(0.5), 0: zoom(0) },
      ...{ '/': () => (field.focus(), field.select()), t: () => this.turnTheme(), '?': () => this.help.showModal() },
    };
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const action = this.keysAt(document.activeElement ?? document.body)[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

export const start = () => new Report().start();
