// What is selected, and where. Two ranges that hold the same characters are told alike, whatever their boundary nodes.

import { quoted } from './lines.js';

/** @typedef {import('./page.js').Outline} Outline */

/** @type {(root: Document | ShadowRoot) => Range | undefined} */
function rangeOf(root) {
  const selection = root.nodeType === Node.DOCUMENT_NODE && /** @type {Document} */ (root).getSelection();
  return selection && selection.rangeCount > 0 ? selection.getRangeAt(0) : undefined;
}

/** @type {(holder: Node, node: Node, offset: number) => string} */
function textBefore(holder, node, offset) {
  const before = new Range();
  before.setStart(holder, 0);
  before.setEnd(node, offset);
  return before.toString();
}

/** @type {(outline: Outline) => string[]} What is selected, or where the caret is in text that can be edited. */
export function selectionLines({ roots }) {
  return roots.flatMap((root) => {
    const range = rangeOf(root);
    if (!range) return [];
    const editor = /** @type {HTMLElement | null} */ (root.activeElement);
    if (!editor?.isContentEditable) return range.collapsed ? [] : [quoted(range.toString().replace(/\s+/g, ' '))];
    const before = textBefore(editor, range.startContainer, range.startOffset);
    return [`${quoted(range.toString())} after ${before.length} characters`];
  });
}

/** @type {(root: Document | ShadowRoot) => {holder: Element, offset: number}[]} Where its first letter is. Spaces do not count. */
export function selectionStart(root) {
  const range = rangeOf(root);
  if (!range || range.collapsed) return [];
  const texts = document.createNodeIterator(range.commonAncestorContainer, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const start = text === range.startContainer ? range.startOffset : 0;
    const holder = text.parentElement;
    if (holder && range.intersectsNode(text) && text.nodeValue?.slice(start).trim())
      return [{ holder, offset: textBefore(holder, text, start).replace(/\s/g, '').length }];
  }
  return [];
}
