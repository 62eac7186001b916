// Finds the element that a step names.

/**
 * The first match of a selector. `a >>> b` looks for `b` in the shadow root or frame of `a`.
 * Each part is CSS, or `text=Save`, or `xpath=//p`.
 * @param {string} selector
 * @returns {Element | null}
 */
export function find(selector) {
  /** @type {Element | null} */
  let element = null;
  for (const part of selector.split('>>>')) {
    /** @type {ParentNode & Node} */
    const scope = element
      ? (element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument ?? element)
      : document;
    element = findIn(scope, part.trim());
    if (!element) return null;
  }
  return element;
}

/**
 * @param {ParentNode & Node} scope
 * @param {string} part
 * @returns {Element | null}
 */
function findIn(scope, part) {
  if (part.startsWith('xpath=')) {
    const result = document.evaluate(part.slice('xpath='.length), scope, null, XPathResult.FIRST_ORDERED_NODE_TYPE);
    return /** @type {Element | null} */ (result.singleNodeValue);
  }
  if (!part.startsWith('text=')) return scope.querySelector(part);
  const text = part.slice('text='.length);
  const matches = [...scope.querySelectorAll('*')].filter((element) => textOf(element) === text && isVisible(element));
  return matches.find((element, index) => !element.contains(matches[index + 1] ?? null)) ?? null;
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
 * What lies over the centre of an element and would take a click meant for it. A layer of the same
 * widget does not count: an editor's cursor, a chart's second canvas, the label of a checkbox.
 * @param {Element} element
 * @returns {Element | null}
 */
export function coverOf(element) {
  const box = element.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const hit = root.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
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
