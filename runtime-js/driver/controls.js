// Lists what a person could do on the page, for `tracepin explore`.

import { coverOf, hoverRules, isVisible, revealerOf, textOf } from './find.js';
import { selectorOf } from './selector.js';

/** @typedef {{ kind: string, steps: object[] }} Action */

const CLICKABLE =
  'a[href], button, input, summary, canvas, [onclick], [tabindex], [role=button], [role=tab], [role=menuitem], [role=checkbox]';
const CLICKED_INPUT = /^(button|checkbox|image|radio|range|reset|submit)$/;
/** What would end a login that the other states need, or open another program. */
const AVOIDED = /(log|sign)[ _-]?(out|off)/i;
const PAGE_KEYS = ['Escape', 'Enter', 'ArrowUp', 'ArrowDown', 'ArrowLeft', 'ArrowRight', 'Space'];
const MOST_ALIKE = 4;
const OWN_WAYS = 8;

/** @type {Record<string, string[]>} */
const SAMPLES = {
  text: ['Buy milk', 'a', '<b>x</b> & "y" 42'],
  email: ['ada@example.com', 'ada'],
  number: ['3', '-1'],
  tel: ['5550100'],
  url: ['https://example.com/'],
  date: ['01022020'],
  time: ['0130P'],
};

/** @type {(texts: string[]) => Action[]} `texts` are typed too, where they fit. */
export function actions(texts) {
  const rules = hoverRules();
  /** @type {Map<string, number>} */
  const alike = new Map();
  /** @type {Action[]} */
  const found = [];
  for (const element of elementsIn(document)) {
    const revealer = isVisible(element) ? undefined : revealerOf(element, rules);
    if (revealer === null || (revealer && !isVisible(revealer)) || element.matches(':disabled')) continue;
    const ways = waysToUse(/** @type {HTMLInputElement} */ (element), texts);
    if (ways.length === 0 || coverOf(revealer ?? element)) continue;
    const kind = kindOf(element);
    alike.set(kind, (alike.get(kind) ?? 0) + 1);
    if (Number(alike.get(kind)) > MOST_ALIKE) continue;
    const selector = selectorOf(element);
    const first = revealer ? [{ hover: selectorOf(revealer) }] : [];
    // All further texts are one kind, so that they do not crowd the rest out.
    const kindAt = (/** @type {number} */ index) => `${kind} ${Math.min(index, OWN_WAYS)}`;
    found.push(...ways.map((way, index) => ({ kind: kindAt(index), steps: [...first, ...way(selector)] })));
  }
  found.push(
    ...PAGE_KEYS.map((press) => ({ kind: document.querySelector('canvas') ? press : 'key', steps: [{ press }] })),
  );
  if (location.protocol.startsWith('http'))
    found.push({ kind: 'reload', steps: [{ goto: location.pathname + location.search }] });
  return found;
}

/**
 * @param {ParentNode} scope
 * @returns {Generator<Element>}
 */
function* elementsIn(scope) {
  for (const element of scope.querySelectorAll(scope instanceof ShadowRoot ? '*' : 'body *')) {
    yield element;
    const inner = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
    if (inner) yield* elementsIn(inner);
  }
}

/**
 * @param {HTMLInputElement} element
 * @param {string[]} texts
 * @returns {((selector: string) => object[])[]}
 */
function waysToUse(element, texts) {
  const click = (/** @type {string} */ selector) => [{ click: selector }];
  const link = element.closest('a');
  const leaves = link?.href && !link.href.startsWith('javascript:') && link.origin !== location.origin;
  if (leaves || link?.hasAttribute('download') || AVOIDED.test(element.closest('a, button')?.outerHTML ?? ''))
    return [];
  if (element.localName === 'select') {
    const { options } = /** @type {HTMLSelectElement} */ (/** @type {Element} */ (element));
    return [...options].slice(0, MOST_ALIKE).map(({ value }) => (select) => [{ select, value }]);
  }
  if (
    element.matches('textarea, input, [contenteditable=""], [contenteditable=true]') &&
    !CLICKED_INPUT.test(element.type)
  ) {
    return element.readOnly || /^(password|file|color)$/.test(element.type)
      ? []
      : waysToType(SAMPLES[element.type] ?? SAMPLES.text, fitting(texts, element));
  }
  const { cursor } = getComputedStyle(element);
  const isOwnCursor = !element.parentElement || getComputedStyle(element.parentElement).cursor !== cursor;
  const isDragged =
    element.matches('canvas, [draggable=true], [type=range]') || (isOwnCursor && /grab|move|resize/.test(cursor));
  if (isDragged)
    return [
      click,
      ...[
        [240, 0],
        [-240, 0],
        [0, 60],
      ].map((by) => (/** @type {string} */ drag) => [{ drag, by }]),
    ];
  if (element.matches(CLICKABLE) || (isOwnCursor && cursor === 'pointer')) return [click];
  // Nothing marks text that is edited by a double click, which also clicks it.
  const isItemText =
    element.childElementCount === 0 && textOf(element) && element.closest('li, td, article, label, [data-id]');
  return isItemText && !element.closest(CLICKABLE) ? [(dblclick) => [{ dblclick }]] : [];
}

/**
 * @param {string[]} samples
 * @param {string[]} texts
 * @returns {((selector: string) => object[])[]}
 */
function waysToType(samples, texts) {
  /** @type {(text: string, ...keys: string[]) => (selector: string) => object[]} */
  const type =
    (text, ...keys) =>
    (fill) => [{ fill, text }, ...keys.map((press) => ({ press }))];
  return [
    ...samples.map((text) => type(text, 'Enter')),
    type('', 'Enter'),
    type(samples[0], 'Escape'),
    type(samples[0], 'Tab'),
    type(samples[0]),
    type(` ${samples[0]} `, 'Enter'),
    ...texts.map((text) => type(text, 'Enter')),
  ];
}

/** @type {(texts: string[], field: HTMLInputElement) => string[]} */
function fitting(texts, { type }) {
  if (type === 'date' || type === 'time') return [];
  return type === 'number' ? texts.filter((text) => Number.isFinite(Number(text))) : texts;
}

/**
 * What like elements have in common. Digits are left out, since they count or number things.
 * @param {Element} element
 */
function kindOf(element) {
  const label = element.matches('a, button, [role]') ? textOf(element).slice(0, 30) : '';
  const marks = ['id', 'class', 'name', 'type', 'href'].map((name) => element.getAttribute(name) ?? '');
  const isChecked = /** @type {HTMLInputElement} */ (element).checked;
  return [element.localName, ...marks, label, isChecked].join('|').replace(/\d+/g, '');
}
