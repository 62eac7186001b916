// Finds the element that a step names.

import { matchesAria } from './aria.js';

export const CONTROL = 'a, button, input, label, select, textarea';

/**
 * The first match of a selector. `a >>> b` looks for `b` in the shadow root or frame of `a`.
 * Each part is CSS, or `text=Save`, `text*=Sav`, `aria=Save`, `pierce=p` or `xpath=//p`.
 * @param {string} selector
 * @returns {Element | null}
 */
export function find(selector) {
  return findAll(selector)[0] ?? null;
}

/** @param {string} selector */
export function findAll(selector) {
  const [first, ...inner] = selector.split('>>>').map((part) => part.trim());
  let matches = findIn(document, first);
  for (const part of inner) matches = matches.flatMap((outer) => findIn(inside(outer), part));
  return matches;
}

/** @param {Element} element */
function inside(element) {
  return element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument ?? element;
}

/**
 * @param {ParentNode & Node} scope
 * @param {string} part
 * @returns {Element[]}
 */
function findIn(scope, part) {
  const [, engine, query] = /^(xpath|text\*?|aria|pierce)=(.*)$/s.exec(part) ?? [];
  if (!engine) return [...scope.querySelectorAll(part)];
  if (engine === 'xpath') {
    const result = document.evaluate(query, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from(
      { length: result.snapshotLength },
      (_, index) => /** @type {Element} */ (result.snapshotItem(index)),
    );
  }
  if (engine === 'aria') return descendants(scope).filter((element) => matchesAria(element, query));
  if (engine === 'pierce') return descendants(scope).filter((element) => element.matches(query));
  const hasText = (/** @type {Element} */ element) =>
    engine === 'text' ? textOf(element) === query : textOf(element).includes(query) || valueOf(element).includes(query);
  const matches = [...scope.querySelectorAll('*')].filter((element) => hasText(element) && isVisible(element));
  return matches.filter((element, index) => !element.contains(matches[index + 1] ?? null));
}

/**
 * Those in open shadow roots too.
 * @param {ParentNode} scope
 * @returns {Element[]}
 */
function descendants(scope) {
  const withShadow = (/** @type {Element} */ element) => [
    element,
    ...(element.shadowRoot ? descendants(element.shadowRoot) : []),
  ];
  return [...scope.querySelectorAll('*')].flatMap(withShadow);
}

/** @param {Element} element */
function valueOf(element) {
  return element.matches('input, textarea') ? /** @type {HTMLInputElement} */ (element).value : '';
}

/** @param {Element} element */
export function textOf(element) {
  return (element.textContent ?? '').replace(/\s+/g, ' ').trim();
}

/** @param {Element} element */
export function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && getComputedStyle(element).visibility === 'visible';
}

/**
 * A point of an element, in the viewport of its own window.
 * @param {Element} element
 * @param {number[] | null} at From its top left corner; none is its centre.
 */
export function pointOf(element, at) {
  const box = element.getBoundingClientRect();
  const [x, y] = at ?? [box.width / 2, box.height / 2];
  return { x: box.left + x, y: box.top + y };
}

/**
 * The target of a click at a point of an element.
 * @param {Element} element
 * @param {number[] | null} at
 */
export function hitAt(element, at) {
  const { x, y } = pointOf(element, at);
  return /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementFromPoint(x, y);
}

/**
 * What lies over a point of an element and would take a click meant for it. A layer of the same
 * widget does not count: an editor's cursor, a chart's second canvas, the label of a checkbox.
 * @param {Element} element
 * @param {number[] | null} at
 * @returns {Element | null}
 */
export function coverOf(element, at = null) {
  const hit = hitAt(element, at);
  if (!hit || element.contains(hit) || hit.contains(element)) return null;
  if (hit.closest('label')?.control === element) return null;
  let layer = hit;
  for (; layer.parentElement && !layer.parentElement.contains(element); layer = layer.parentElement) {
    if (getComputedStyle(layer).position === 'fixed') return layer;
  }
  const isOverPage = getComputedStyle(layer).position === 'fixed' || layer.matches('body > *, dialog');
  return isOverPage ? layer : null;
}

/**
 * The element to hover over, if a style sheet shows this one only then.
 * @param {Element} element
 * @param {string[]} rules
 * @returns {Element | null}
 */
export function revealerOf(element, rules = hoverRules()) {
  for (const rule of rules) {
    const hovered = element.closest(rule.replaceAll(':hover', '')) && element.closest(rule.split(':hover')[0]);
    if (hovered && hovered !== element) return hovered;
  }
  return null;
}

/** The selectors of rules that show something while an ancestor is hovered over. */
export function hoverRules() {
  return [...document.styleSheets].flatMap((sheet) => {
    try {
      const rules = /** @type {CSSStyleRule[]} */ ([...sheet.cssRules]);
      const showing = rules.filter((rule) => rule.selectorText && (rule.style.display || rule.style.visibility));
      return showing
        .flatMap((rule) => rule.selectorText.split(', '))
        .filter((selector) => /^[^()]*[^()\s]:hover [^()]+$/.test(selector));
    } catch {
      // The sheet is from another origin.
      return [];
    }
  });
}
