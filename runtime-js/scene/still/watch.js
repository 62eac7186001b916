// Tells `Drawing` of each change to one window, and holds back what that window's real frames bring.

import { SafeMap, SafeWeakMap, apply, getterOf, uncurry } from '../../value/builtins.js';
import { MERGED } from './drawing.js';
import { holdBack, targetOf } from './events.js';
import { after, global, listen, prototypeOf, replace, replaceClass, replaceGetter, replaceSetter } from './replace.js';

/** @typedef {import('./drawing.js').Drawing} Drawing */

const HOVERS = 'pointerout pointerleave pointerover pointerenter mouseout mouseleave mouseover mouseenter'.split(' ');
const INPUTS = ['pointermove', 'pointerdown', 'pointerup'];
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
const FIRST = { capture: true, passive: true };

/**
 * @param {Drawing} drawing
 * @param {(isLasting: boolean) => void} onStyles Hears that a style sheet was edited, or can be from now on.
 * @returns {() => void} Takes in the window's next document.
 */
export function watchWindow(drawing, onStyles) {
  const touch = () => drawing.touch();
  const mutations = new MutationObserver(touch);
  const observe = uncurry(MutationObserver.prototype.observe);
  const holdEvents = eventHolder(drawing);
  const adopt = () => {
    drawing.documents.add(global.document);
    drawing.isUnshown = false;
    observe(mutations, global.document, EVERYTHING);
    holdEvents(global);
    touch();
  };
  // Opening a document removes its window's listeners.
  after(Document.prototype, 'open write writeln', () => holdEvents(global));
  openShadowRoots((root) => {
    drawing.shadowRoots.add(root);
    observe(mutations, root, EVERYTHING);
    holdEvents(root);
    touch();
  });
  watchLayout(touch);
  watchStyles((isLasting) => {
    onStyles(isLasting);
    touch();
  });
  holdObservers(drawing);
  placeWindow();
  adopt();
  return adopt;
}

/** @type {(drawing: Drawing) => (root: EventTarget) => void} */
function eventHolder(drawing) {
  /** @param {Event} event */
  const merge = (event) => {
    if (event.isTrusted) drawing.merged.get(event.type)?.set(targetOf(event), holdBack(event));
  };
  /** @param {Event} event */
  const hover = (event) => {
    if (event.isTrusted && drawing.awaitedInput === null) drawing.hovers.add(holdBack(event));
  };
  /** @param {Event} event */
  const input = (event) => {
    if (event.isTrusted && event.type === drawing.awaitedInput) drawing.awaitedInput = null;
  };
  return (root) => {
    for (let index = 0; index < MERGED.length; index++) listen(root, MERGED[index], merge, FIRST);
    for (let index = 0; index < HOVERS.length; index++) listen(root, HOVERS[index], hover, FIRST);
    for (let index = 0; index < INPUTS.length; index++) listen(root, INPUTS[index], input, FIRST);
  };
}

/** @type {(hear: (root: ShadowRoot) => void) => void} A closed root is closed to the app alone, so that scenes see it. */
function openShadowRoots(hear) {
  /** @type {WeakMap<object, boolean>} */
  const closed = new SafeWeakMap();
  replace(Element.prototype, 'attachShadow', (real, self, args) => {
    const isClosed = args[0]?.mode === 'closed';
    const root = apply(real, self, isClosed ? [{ __proto__: args[0], mode: 'open' }] : args);
    closed.set(root, isClosed);
    hear(root);
    return root;
  });
  replaceGetter(Element.prototype, 'shadowRoot', (real, self) => {
    const root = apply(real, self, []);
    return closed.get(root) ? null : root;
  });
  replaceGetter(ShadowRoot.prototype, 'mode', (real, self) => (closed.get(self) ? 'closed' : apply(real, self, [])));
}

/** @type {(touch: () => void) => void} What changes the page and is no mutation. */
function watchLayout(touch) {
  after(global, 'scroll scrollBy scrollTo', touch);
  after(Element.prototype, 'animate scroll scrollBy scrollIntoView scrollIntoViewIfNeeded scrollTo', touch);
  after(HTMLElement.prototype, 'blur focus hidePopover showPopover togglePopover', touch);
  for (const name of ['HTMLInputElement', 'HTMLTextAreaElement'])
    after(prototypeOf(name), 'select setRangeText setSelectionRange', touch);
  for (const name of ['scrollLeft', 'scrollTop']) {
    replaceSetter(Element.prototype, name, (real, self, args) => {
      touch();
      return apply(real, self, args);
    });
  }
  listen(global, 'hashchange', touch);
}

/** @param {(isLasting: boolean) => void} hear */
function watchStyles(hear) {
  const edited = () => hear(false);
  after(CSSStyleSheet.prototype, 'addRule deleteRule insertRule removeRule replace replaceSync', edited);
  after(CSSGroupingRule.prototype, 'deleteRule insertRule', edited);
  after(CSSKeyframesRule.prototype, 'appendRule deleteRule', edited);
  // What is done with these later cannot be heard.
  /** @type {import('./replace.js').Call} */
  const lent = (real, self, args) => {
    hear(true);
    return apply(real, self, args);
  };
  for (const name of ['style', 'styleMap']) replaceGetter(CSSStyleRule.prototype, name, lent);
  replaceSetter(CSSStyleRule.prototype, 'selectorText', lent);
}

/** @param {Drawing} drawing */
function holdObservers(drawing) {
  for (const name of ['ResizeObserver', 'IntersectionObserver']) {
    const targetOfEntry = getterOf(prototypeOf(`${name}Entry`), 'target');
    replaceClass(name, (args, real) => {
      if (typeof args[0] !== 'function') return real(args);
      /** @type {Map<Element, object>} */
      const entries = new SafeMap();
      /** @param {object[]} list */
      const keep = (list) => {
        for (let index = 0; index < list.length; index++) entries.set(targetOfEntry(list[index]), list[index]);
      };
      const observer = real([keep, args[1]]);
      drawing.observers.set(observer, { view: global, callback: args[0], entries });
      return observer;
    });
    const prototype = prototypeOf(name);
    after(prototype, 'observe', () => (drawing.needsFrame = true));
    after(prototype, 'unobserve', (observer, args) => drawing.observers.get(observer)?.entries.delete(args[0]));
    after(prototype, 'disconnect', (observer) => drawing.observers.get(observer)?.entries.clear());
  }
}

/** Each window opens a little beside the one before, so where it is depends on which others are open. */
function placeWindow() {
  for (const name of ['screenLeft', 'screenTop', 'screenX', 'screenY']) replaceGetter(global, name, () => 0);
  for (const axis of ['X', 'Y']) {
    const inWindow = getterOf(MouseEvent.prototype, `client${axis}`);
    replaceGetter(MouseEvent.prototype, `screen${axis}`, (real, event) =>
      event.isTrusted ? inWindow(event) : apply(real, event, []),
    );
  }
}
