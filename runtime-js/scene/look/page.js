// The document as indented lines, with its shadow roots and same-origin frames.
//
// Comments, the places where text is split, whitespace that does not render and the elements that only load code or
// styles are spelling, and are left out.

import { isLive, tagOf } from './element.js';
import { quoted } from './lines.js';

const UNSEEN = /^(link|noscript|script|style|template|title)$/;
const SPACE = /[ \t\n\r\f]+/g;
const HOLDS_NO_TEXT = /flex|grid|^(inline-)?table($|-(row|header|footer|column))/;

/**
 * @typedef {object} Outline
 * @property {string[]} lines Without the state that `stateOf` tells.
 * @property {Map<Element, number>} places The line of each element.
 * @property {Element[]} live
 * @property {(Document | ShadowRoot)[]} roots
 */

/** @type {(masks: string[]) => Outline} `masks` are selectors of the elements whose content is left out. */
export function outline(masks) {
  /** @type {Outline} */
  const found = { lines: [], places: new Map(), live: [], roots: [] };
  const masked = masks.join(', ');

  /** @type {(root: Document | ShadowRoot, indent: string) => void} */
  const addRoot = (root, indent) => {
    found.roots.push(root);
    addChildren(root, indent);
  };

  /** @type {(parent: Node, indent: string) => void} */
  const addChildren = (parent, indent) => {
    let text = '';
    /** @type {Element | null} */
    let before = null;
    /** @param {Element | null} after */
    const addText = (after) => {
      const shown = text && renderedText(text, parent, before, after);
      if (shown) found.lines.push(indent + quoted(shown));
      text = '';
      before = after;
    };
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) text += node.nodeValue;
      if (node.nodeType !== Node.ELEMENT_NODE || isUnseen(/** @type {Element} */ (node))) continue;
      addText(/** @type {Element} */ (node));
      addElement(/** @type {Element} */ (node), indent);
    }
    addText(null);
  };

  /** @type {(element: Element, indent: string) => void} */
  const addElement = (element, indent) => {
    if (masked && element.matches(masked)) {
      found.lines.push(`${indent}<${element.localName}> masked`);
      return;
    }
    const { scrollLeft, scrollTop, shadowRoot, localName } = element;
    const scroll = scrollLeft || scrollTop ? ` scroll=${scrollLeft},${scrollTop}` : '';
    const isOnTop =
      (localName === 'dialog' || element.hasAttribute('popover')) && element.matches(':modal, :popover-open');
    found.places.set(element, found.lines.length);
    found.lines.push(indent + tagOf(element) + scroll + (isOnTop ? ' on-top' : ''));
    if (isLive(element)) found.live.push(element);
    const inner = shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
    if (inner) {
      found.lines.push(`${indent} <${shadowRoot ? '#shadow-root' : '#document'}>`);
      addRoot(inner, `${indent}  `);
    }
    addChildren(element, `${indent} `);
  };

  addRoot(document, '');
  return found;
}

/** @param {Element} element */
function isUnseen(element) {
  if (element.localName === 'meta') return !element.hasAttribute('name') && !element.hasAttribute('property');
  // In a drawing, a title is a tooltip.
  return UNSEEN.test(element.localName) && !(element.localName === 'title' && 'ownerSVGElement' in element);
}

/** @type {(text: string, parent: Node, before: Element | null, after: Element | null) => string} */
function renderedText(text, parent, before, after) {
  let shown = text.replace(SPACE, ' ');
  const hasEdge = shown.startsWith(' ') || shown.endsWith(' ');
  if (shown === text && !hasEdge) return text;
  const holder = /** @type {ShadowRoot} */ (parent).host ?? parent;
  if (holder.nodeType !== Node.ELEMENT_NODE) return shown.trim();
  const style = getComputedStyle(holder);
  if (style.getPropertyValue('white-space-collapse') !== 'collapse') return text;
  const { display } = style;
  const isInline = display === 'inline' || display === 'contents';
  const isBare = HOLDS_NO_TEXT.test(display) || display === 'none' || 'viewBox' in holder || isShapes(holder);
  const endsLine = (/** @type {Element | null} */ beside, /** @type {Side} */ side) =>
    isBare || (breaksLine(beside, side) ?? !isInline);
  if (shown.startsWith(' ') && endsLine(before, 'previousSibling')) shown = shown.slice(1);
  if (shown.endsWith(' ') && endsLine(after, 'nextSibling')) shown = shown.slice(0, -1);
  return shown;
}

/** @typedef {'previousSibling' | 'nextSibling'} Side */

/** @type {(element: Element | null, side: Side) => boolean | undefined} Undefined if nothing is shown on that side. */
function breaksLine(element, side) {
  for (let /** @type {Node | null} */ node = element; node; node = node[side]) {
    if (node.nodeType === Node.TEXT_NODE && node.nodeValue?.replace(SPACE, '')) return false;
    if (node.nodeType !== Node.ELEMENT_NODE) continue;
    const { display } = getComputedStyle(/** @type {Element} */ (node));
    if (display !== 'none') return node.nodeName === 'BR' || !/^(inline|contents|ruby|math)/.test(display);
  }
  return undefined;
}

/** @type {(element: Element) => boolean} Whether it is a part of a drawing that shows no text. */
const isShapes = (element) => 'ownerSVGElement' in element && !/^(a|text|textPath|tspan)$/.test(element.localName);
