// The frame of the report: its header, its views, the address bar and the keys.

import { CodeView } from './code.js';
import { data, files, functions, isMissed, mutants } from './data.js';
import { append, badge, counted, fill, h, percent } from './dom.js';
import { driftView } from './drift.js';
import { mutantsView } from './mutants.js';
import { sharingView } from './sharing.js';
import { statesView } from './states.js';

const SHORTCUTS = [
  ['/', 'Search names, source and cases. file:line and state:id work too'],
  ['↓ ↑ j k', 'The next or the previous function'],
  ['Esc', 'Clear the search, then close the function'],
  ['+ − 0', 'Zoom the map. The wheel zooms too, and dragging moves it'],
  ['1 to 5', 'Change the view'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
];

function summary() {
  const { report, totals, mutation } = data;
  const { passed, failed, inconclusive, retired, loadError } = report;
  /** @type {(value: string, label: string, title: string) => HTMLElement} */
  const figure = (value, label, title) => h('span', { title }, h('b', {}, value), ` ${label}`);
  const verdict = () => {
    if (loadError) return badge('failed', 'does not load');
    if (failed > 0) return badge('failed', `${counted(failed, 'case')} failed`);
    return inconclusive > 0 || passed === 0
      ? badge('inconclusive', `${inconclusive} inconclusive`)
      : badge('passed', 'no drift');
  };
  const all = functions.filter((fn) => fn.tone !== 'wrapper').length;
  const figures = [
    figure(passed.toLocaleString('en'), 'passed', `${failed} failed, ${inconclusive} inconclusive, ${retired} retired`),
    all > 0 && figure(percent(totals.pinned, all), 'of functions pinned', `${totals.pinned} of ${all}, wrappers aside`),
    totals.branches > 0 &&
      figure(
        percent(totals.branchesTaken, totals.branches),
        'of branches',
        `${totals.branchesTaken} of ${totals.branches}`,
      ),
    mutation?.score != null &&
      figure(`${Math.floor(mutation.score)}%`, 'of mutants caught', 'Of those that tests reach'),
  ];
  return [verdict(), h('div.facts', {}, figures)];
}

export function start() {
  const code = new CodeView();
  /** @type {Record<string, {label: string, count?: number, make: () => HTMLElement, element?: HTMLElement}>} */
  const views = {
    code: { label: 'Code', make: () => code.element },
    drift: { label: 'Drift', count: data.drift.length, make: driftView },
    mutants: { label: 'Missed mutants', count: mutants.filter(isMissed).length, make: mutantsView },
    states: { label: 'States', count: data.states.length, make: statesView },
    sharing: { label: 'Shared state', count: data.sharing.length, make: sharingView },
  };
  const home = files.length === 0 || data.drift.length > 0 ? 'drift' : 'code';
  const links = Object.entries(views).map(([name, { label, count }]) =>
    h('a', { href: `#${name}` }, label, !!count && h('small', {}, count)),
  );
  const [main, dark] = [h('main'), matchMedia('(prefers-color-scheme: dark)')];
  const field = /** @type {HTMLInputElement} */ (
    h('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search', spellcheck: false })
  );
  const keys = SHORTCUTS.map(([key, effect]) => [h('dt', {}, h('kbd', {}, key)), h('dd', {}, effect)]);
  const help = /** @type {HTMLDialogElement} */ (
    h('dialog', { click: () => help.close(), 'aria-label': 'Keys' }, h('h2', {}, 'Keys'), h('dl', {}, keys))
  );
  let shown = '';

  function route() {
    const [, named, encoded = ''] = location.hash.match(/^#?(\w*)\/?(.*)/) ?? [];
    const subject = new URLSearchParams(`s=${encoded}`).get('s') ?? '';
    if (named === 'search') code.filter((field.value = subject));
    const name = named === 'search' ? 'code' : Object.hasOwn(views, named) ? named : home;
    const view = views[name];
    if (shown !== name) fill(main, (view.element ??= view.make()));
    shown = name;
    links.forEach((link) => (link.ariaCurrent = link.getAttribute('href') === `#${name}` ? 'page' : null));
    if (name === 'code') code.open(named === 'code' ? subject : '');
    for (const element of main.querySelectorAll('[data-subject]')) {
      const isTarget = element.classList.toggle('target', element.getAttribute('data-subject') === subject);
      if (isTarget) element.scrollIntoView({ block: 'center' });
    }
  }
  function toggleTheme() {
    const { style } = document.documentElement;
    style.colorScheme = (style.colorScheme ? style.colorScheme === 'dark' : dark.matches) ? 'light' : 'dark';
    code.map.redraw();
  }
  function showCode() {
    if (shown === 'code') return;
    location.hash = 'code';
    route();
  }
  function escape() {
    if (field.value) code.filter((field.value = ''));
    else if (document.activeElement === field) field.blur();
    else if (shown === 'code') location.hash = 'code';
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || help.open || target instanceof HTMLSelectElement) return;
    // In a pane that scrolls, the arrows keep their meaning.
    const walks = shown === 'code' && !(target instanceof Element && target.closest('.detail section'));
    const step = (/** @type {number} */ rows) => () => shown === 'code' && code.step(rows);
    const show = (/** @type {string} */ name) => () => (location.hash = name);
    const zoom = (/** @type {number} */ factor) => () => code.map.zoom(factor);
    const everywhere = {
      Escape: escape,
      ...(walks && { ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(20), PageUp: step(-20) }),
    };
    const inField = { Enter: () => (showCode(), code.step(0), code.list.scroller.focus()) };
    const elsewhere = {
      ...Object.fromEntries(Object.keys(views).map((name, index) => [index + 1, show(name)])),
      ...{ j: step(1), k: step(-1), '+': zoom(2), '=': zoom(2), '-': zoom(0.5), 0: zoom(0) },
      ...{ '/': () => (field.focus(), field.select()), t: toggleTheme, '?': () => help.showModal() },
    };
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = { ...everywhere, ...(target === field ? inField : elsewhere) };
    if (!actions[key]) return;
    event.preventDefault();
    actions[key]();
  }

  const tools = [
    field,
    h('button', { click: toggleTheme, 'aria-label': 'Light or dark', title: 'Light or dark' }, '◐'),
    h('button', { click: () => help.showModal(), 'aria-label': 'Keys', title: 'Keys' }, '?'),
  ];
  document.title = `${data.title} · tracepin`;
  const heading = h('h1', { title: data.title }, 'tracepin ', h('span.name', {}, data.title));
  const bars = [h('div.bar', {}, heading, summary()), h('div.bar', {}, h('nav', {}, links), tools)];
  append(document.body, [h('header.top', {}, bars), main, help]);
  field.addEventListener('input', () => (showCode(), code.filter(field.value)));
  dark.addEventListener('change', () => code.map.redraw());
  addEventListener('keydown', onKey);
  addEventListener('hashchange', route);
  route();
}
