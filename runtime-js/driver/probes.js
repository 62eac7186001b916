// What the steps ask of a page. It runs in an isolated world, so the recorder does not see it and
// the app's changes to built-ins do not reach it.

import { asBrowser } from './as-browser.js';
import { unmet } from './conditions.js';
import { coverOf, find, isVisible, pointOf } from './find.js';
import { otherPartOf, pointsAround } from './strays.js';

/**
 * Where the element is, once a step may act on it; until then, what is in the way.
 * @typedef {{ x: number, y: number, moved?: boolean } | { saw: string, help: string }} Readiness
 */

const DONE = { x: 0, y: 0 };
const MOST_RESIZE_FRAMES = 60;
/** @type {Record<string, string>} The types of field whose value is picked and not typed, each with an example. */
const PICKED = {
  color: '#2a9d8f',
  date: '2024-03-05',
  'datetime-local': '2024-03-05T14:30',
  month: '2024-03',
  range: '70',
  time: '14:30',
  week: '2024-W10',
};
const MISSING = { saw: 'no element matches', help: 'check the selector, and the steps before this one' };

/**
 * @param {string} selector
 * @returns {Readiness}
 */
export function present(selector) {
  return find(selector) ? DONE : MISSING;
}

/**
 * @param {import('./conditions.js').Wait} wait
 * @returns {Readiness}
 */
export function awaited(wait) {
  const saw = unmet(wait);
  return saw ? { saw, help: MISSING.help } : DONE;
}

/**
 * @param {string} selector
 * @returns {Readiness}
 */
export function focusOn(selector) {
  const element = /** @type {HTMLElement | null} */ (find(selector));
  if (!element) return MISSING;
  element.focus();
  return DONE;
}

/**
 * Scrolls an element into view, and gives its centre or the point `at` from its corner.
 * @param {string} selector
 * @param {boolean} mustTakeClick
 * @param {number[] | null} at
 * @returns {Readiness}
 */
export function aim(selector, mustTakeClick, at) {
  const element = find(selector);
  if (!element) return MISSING;
  if (!isVisible(element)) return hidden(element);
  if (mustTakeClick && element.matches(':disabled')) return disabled(element);
  const before = inTopWindow(element, at);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  if (at) bringIntoView(element, at);
  if (mustTakeClick && coverOf(element, at)) {
    // The nearest edge may be under a sticky header.
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const cover = coverOf(element, at);
    const help = 'add a step that closes what covers it, or give this one "force": true';
    if (cover) return { saw: `${tagOf(element)} is covered by ${tagOf(cover)}`, help };
  }
  const point = inTopWindow(element, at);
  return { ...point, moved: point.x !== before.x || point.y !== before.y };
}

/**
 * @param {string} selector
 * @param {number[] | null} at
 */
export function otherPart(selector, at) {
  const element = find(selector);
  const point = element && otherPartOf(element, at);
  return point ? [inTopWindow(element, point)] : [];
}

/** @param {string} selector */
export function around(selector) {
  const element = find(selector);
  return element ? pointsAround(element).map((point) => inTopWindow(element, point)) : [];
}

/**
 * An element may be larger than the window.
 * @param {Element} element
 * @param {number[]} at
 */
function bringIntoView(element, at) {
  const { x, y } = inTopWindow(element, at);
  const beyond = (/** @type {number} */ place, /** @type {number} */ size) =>
    place < 0 || place >= size ? place - size / 2 : 0;
  scrollBy({ left: beyond(x, innerWidth), top: beyond(y, innerHeight), behavior: 'instant' });
}

/**
 * @param {Element} element
 * @param {number[] | null} at
 */
function inTopWindow(element, at) {
  const point = pointOf(element, at);
  for (let frame = frameOf(element); frame; frame = frameOf(frame)) {
    const { left, top } = frame.getBoundingClientRect();
    point.x += left + frame.clientLeft;
    point.y += top + frame.clientTop;
  }
  return point;
}

/**
 * Focuses a field and selects its content. It need not have a size: editors hide their text area.
 * @param {string} selector
 * @returns {Readiness}
 */
export function focusAll(selector) {
  const element = /** @type {HTMLInputElement | null} */ (find(selector));
  if (!element) return MISSING;
  if (!element.checkVisibility({ visibilityProperty: true })) return hidden(element);
  if (element.matches(':disabled')) return disabled(element);
  element.focus();
  if (element.select) element.select();
  else element.ownerDocument.getSelection()?.selectAllChildren(element);
  return DONE;
}

/** @param {string} selector */
export function fieldKind(selector) {
  const field = /** @type {HTMLInputElement | null} */ (find(selector));
  if (field?.localName === 'select') return 'select';
  if (field?.localName === 'input' && field.type in PICKED) return 'picked';
  return field?.type === 'password' || /password|one-time-code/.test(field?.autocomplete ?? '') ? 'password' : 'text';
}

/**
 * @param {string} selector
 * @param {string} value The value of an option, or else its label.
 * @returns {Promise<Readiness>}
 */
export async function choose(selector, value) {
  const element = /** @type {HTMLSelectElement | null} */ (find(selector));
  if (!element) return MISSING;
  if (element.localName !== 'select') throw new Error(`${tagOf(element)} is not a <select>`);
  if (element.matches(':disabled')) return disabled(element);
  const options = [...element.options];
  const option = options.find((option) => option.value === value) ?? options.find((option) => option.label === value);
  const values = JSON.stringify(options.slice(0, 10).map((option) => option.value));
  if (!option) return { saw: `its options are ${values}`, help: 'name an option by its value or label' };
  element.selectedIndex = option.index;
  await tellOfInput(element);
  return DONE;
}

/**
 * Sets a field as its picker would.
 * @param {string} selector
 * @param {string} text
 */
export async function pick(selector, text) {
  const field = /** @type {HTMLInputElement} */ (find(selector));
  if (field.readOnly) throw new Error(`${tagOf(field)} is read-only`);
  field.value = text;
  // The browser drops a value that it cannot read, and takes the nearest that a range has.
  const isTaken =
    {
      color: field.value === text.toLowerCase(),
      range: text !== '' && Number(field.value) === Number(text),
    }[field.type] ?? Boolean(field.value) === Boolean(text);
  if (!isTaken) throw new Error(`this ${field.type} field has no such value; write one as ${PICKED[field.type]}`);
  await tellOfInput(field);
}

/** @param {Element} element */
function tellOfInput(element) {
  return asBrowser(() => {
    element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    element.dispatchEvent(new Event('change', { bubbles: true }));
  });
}

/**
 * @param {string} selector
 * @param {[number, number] | null} by
 * @param {[number, number] | null} to
 * @returns {Promise<Readiness>}
 */
export async function scroll(selector, by, to) {
  const element = find(selector);
  if (!element) return MISSING;
  const scroller = element.matches('html, body') ? (element.ownerDocument.scrollingElement ?? element) : element;
  if (to) scroller.scrollTo({ left: to[0], top: to[1], behavior: 'instant' });
  if (by) scroller.scrollBy({ left: by[0], top: by[1], behavior: 'instant' });
  if (!to && !by) element.scrollIntoView({ block: 'center', behavior: 'instant' });
  // The page hears of it with the next frame.
  await frames(1);
  return DONE;
}

/** @param {number} count */
export async function frames(count) {
  for (let left = count; left > 0; left--) await new Promise((resolve) => requestAnimationFrame(resolve));
}

/**
 * Ends when the page has heard of its new size.
 * @param {number} width
 * @param {number} height
 */
export async function resized(width, height) {
  for (let left = MOST_RESIZE_FRAMES; left > 0 && (innerWidth !== width || innerHeight !== height); left--)
    await frames(1);
  await frames(1);
}

/** So little that all stays in view, and enough to tell a place in the page from one in the window. */
export function scrollDown() {
  document.documentElement.style.minHeight = '200vh';
  scrollBy({ top: 7, behavior: 'instant' });
}

export function scrollRight() {
  document.documentElement.style.marginRight = '-7px';
  scrollBy({ left: 7, behavior: 'instant' });
}

export function machine() {
  const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions();
  return [timeZone, locale];
}

export function address() {
  return location.href;
}

export function readStorage() {
  return Object.entries(localStorage).map(([name, value]) => ({ name, value }));
}

/** @param {{ name: string, value: string }[]} items */
export function writeStorage(items) {
  for (const { name, value } of items) localStorage.setItem(name, value);
}

/** @param {Element} element */
function hidden(element) {
  return { saw: `${tagOf(element)} is not visible`, help: 'add the step that shows it' };
}

/** @param {Element} element */
function disabled(element) {
  return { saw: `${tagOf(element)} is disabled`, help: 'add the step that enables it' };
}

/** @param {Element} element */
function frameOf(element) {
  return element.ownerDocument.defaultView?.frameElement ?? null;
}

/** @param {Element} element */
function tagOf(element) {
  const attributes = ['id', 'class'].filter((name) => element.getAttribute(name));
  return `<${element.localName}${attributes.map((name) => ` ${name}="${element.getAttribute(name)?.slice(0, 60)}"`).join('')}>`;
}
