// Describes the elements that a Playwright test names, in the terms of steps. Each export takes the test's elements.

import { unmet } from './conditions.js';
import { isVisible } from './find.js';
import { selectorOf } from './selector.js';

/**
 * @typedef {object} Description
 * @property {string} selector
 * @property {string} field The selector of the control that it labels, or else its own.
 * @property {{ x: number, y: number, width: number, height: number }} box
 * @property {number[]} border The widths of its left and top borders.
 * @property {string | null} className
 * @property {boolean} isVisible
 * @property {boolean} isFocused
 * @property {boolean} isPassword
 * @property {boolean} isChecked
 * @property {boolean} isDisabled
 * @property {string | null} value Null unless text can be typed into it.
 */

/** Of a long list, the last ones tell whether it has grown or shrunk. */
const MOST_DESCRIBED = 20;

/** @param {Element[]} elements */
export function matches(elements) {
  if (window !== top && !frameElement) throw new Error('it acts in a frame of another origin');
  return (elements.length > MOST_DESCRIBED ? [elements[0], ...elements.slice(-MOST_DESCRIBED)] : elements).map(
    describe,
  );
}

export function focused() {
  let element = document.activeElement ?? document.documentElement;
  for (let inner; (inner = focusedIn(element)); ) element = inner;
  return [describe(element)];
}

/**
 * @param {Element[]} _elements
 * @param {{ x: number, y: number }} point
 */
export function under(_elements, { x, y }) {
  return [describe(document.elementFromPoint(x, y) ?? document.documentElement)];
}

/**
 * Those of these waits that are over.
 * @param {Element[]} _elements
 * @param {import('./conditions.js').Wait[]} waits
 */
export function over(_elements, waits) {
  return waits.filter((wait) => !unmet(wait));
}

/** @param {Element} element */
function focusedIn(element) {
  return (element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument)?.activeElement;
}

/**
 * @param {Element} element
 * @returns {Description}
 */
function describe(element) {
  const own = element.matches('input, select, textarea') ? element : null;
  const field = /** @type {HTMLInputElement} */ (own ?? element.closest('label')?.control ?? element);
  const { x, y, width, height } = element.getBoundingClientRect();
  const text = field.isContentEditable ? field.textContent : null;
  return {
    selector: selectorOf(element),
    field: selectorOf(field),
    box: { x, y, width, height },
    border: [element.clientLeft, element.clientTop],
    className: element.getAttribute('class'),
    isVisible: isVisible(element),
    isFocused: field.matches(':focus'),
    isPassword: field.type === 'password' || /password|one-time-code/.test(field.autocomplete ?? ''),
    isChecked: field.checked ?? field.getAttribute('aria-checked') === 'true',
    isDisabled: field.matches(':disabled'),
    value: field.matches('textarea, input:not([type=checkbox], [type=radio])') ? field.value : text,
  };
}
