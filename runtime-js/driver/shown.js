// What a screenshot of the page would show, and getting the page ready for one.

/**
 * A document, then its open shadow roots and the documents of its same-origin frames, at any depth.
 * @param {Document | ShadowRoot} root
 * @returns {(Document | ShadowRoot)[]}
 */
export function allRoots(root = document) {
  const inner = [...root.querySelectorAll('*')].flatMap(
    (element) => element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument ?? [],
  );
  return [root, ...inner.flatMap((each) => allRoots(each))];
}

/** @param {string} selector */
function everyMatch(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * @param {Node} node
 * @returns {Node | null | undefined}
 */
function holderOf(node) {
  return (
    node.parentNode ?? /** @type {ShadowRoot} */ (node).host ?? /** @type {any} */ (node).defaultView?.frameElement
  );
}

/**
 * The text that is laid out, the content of fields, and what style sheets add.
 * @param {string[]} masks Selectors of the elements to leave out.
 */
export function shownText(masks = []) {
  /** @type {Set<Node>} */
  const masked = new Set(masks.flatMap(everyMatch));
  /** @type {(node: Node | null | undefined) => boolean} */
  const isMasked = (node) => masked.size > 0 && !!node && (masked.has(node) || isMasked(holderOf(node)));
  const [texts, range] = [/** @type {string[]} */ ([]), new Range()];
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      range.selectNodeContents(node);
      if (range.getClientRects().length > 0 && !isMasked(node)) texts.push(node.nodeValue ?? '');
    }
  }
  /** @type {any[]} */
  const fields = everyMatch('input:not([type=password], [type=hidden]), textarea, select');
  const values = fields
    .filter((field) => !isMasked(field))
    .map((field) => field.selectedOptions?.[0]?.label ?? (field.value || field.placeholder));
  const added = everyMatch('*')
    .filter((element) => element.checkVisibility() && !isMasked(element))
    .flatMap((element) => ['::before', '::after'].map((part) => getComputedStyle(element, part).content))
    .filter((content) => content.startsWith('"'));
  // A word may span two nodes, or end where its node does.
  return [texts.join(''), ...texts, ...values, ...added].join('\n');
}

/** Whether the page shows something whose text cannot be read. */
export function showsUnreadable() {
  const boxes = /** @type {HTMLIFrameElement[]} */ (everyMatch('canvas, iframe, embed, object'));
  return boxes.some((box) => box.checkVisibility() && !box.contentDocument);
}

/**
 * Where the matches are in the viewport, each as left, top, width and height.
 * @param {string} selector
 */
export function boxesOf(selector) {
  return everyMatch(selector).map((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const box = [left, top, width, height];
    for (let view = element.ownerDocument.defaultView; view?.frameElement; view = view.parent.window) {
      const outer = view.frameElement.getBoundingClientRect();
      box[0] += outer.left + view.frameElement.clientLeft;
      box[1] += outer.top + view.frameElement.clientTop;
    }
    return box;
  });
}

/** @type {(Animation | undefined)[]} */
let caretCovers = [];

/** The caret blinks by the real clock. An animation hides it without a change to the markup. */
export function hideCaret() {
  const unseen = { caretColor: ['#0000', '#0000'] };
  caretCovers = allRoots().map((root) => root.activeElement?.animate(unseen, { fill: 'both' }));
}

export function showCaret() {
  for (const cover of caretCovers) cover?.cancel();
}

/** @param {string[]} masks */
export function hideFromAccessibility(masks) {
  for (const element of masks.flatMap(everyMatch)) element.setAttribute('aria-hidden', 'true');
}
