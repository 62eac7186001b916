// What markup adds to the code. Elements are globals by their names.
//
// This also brings `onclick="…"` attributes inside the membrane, just before the host would run one.

import { SafeSet, SafeWeakMap, functionText, getterOf, startsWith, stringify, uncurry } from '../value/builtins.js';

const EVENTS = `abort animationend beforeinput blur cancel change click close contextmenu copy cut dblclick drag dragend
  dragenter dragleave dragover dragstart drop ended error focus focusin focusout hashchange input invalid keydown keypress
  keyup load mousedown mouseenter mouseleave mousemove mouseout mouseover mouseup paste pause play pointerdown pointermove
  pointerup popstate reset resize scroll select submit toggle touchend touchmove touchstart transitionend wheel`.split(
  /\s+/,
);

// A worker has no document.
const select = uncurry(globalThis.Document?.prototype.querySelectorAll);
const attributeOf = uncurry(globalThis.Element?.prototype.getAttribute);

/** @returns {string} The ids and names of the page's elements, each as a comma and JSON. */
export function elementNames() {
  const elements = select(document, '[id], embed[name], form[name], iframe[name], img[name], object[name]');
  const names = new SafeSet();
  for (let i = 0; i < elements.length; i++)
    names.add(attributeOf(elements[i], 'id')).add(attributeOf(elements[i], 'name'));
  let text = '';
  names.forEach((name) => (text += name ? `,${stringify(name)}` : ''));
  return text;
}

/** @param {import('./port.js').PagePort} port */
export function adoptInlineHandlers(port) {
  const { incoming } = port;
  const pathOf = uncurry(Event.prototype.composedPath);
  const bodyOf = getterOf(Document.prototype, 'body');
  const NativeElement = Element;
  const ours = new SafeWeakMap();

  /** @type {(target: any, element: unknown, key: string) => void} */
  const adopt = (target, element, key) => {
    const source = element && attributeOf(element, key);
    const handler = source && target[key];
    if (!handler || ours.has(handler) || !startsWith(functionText(handler), `function ${key}(`)) return;
    try {
      port.realm.own.Function('');
    } catch {
      // The page forbids making code from text, so the handler runs as it is.
      return;
    }
    target[key] = (/** @type {Event} */ event) => {
      const values = incoming.takeAll([target, event, target.form ?? null]);
      return port.turn('handler', `${stringify(source)},${incoming.text}`, [source, values], values[1]);
    };
    ours.set(target[key], true);
  };

  /** @type {(key: string) => (event: Event) => void} */
  const listener = (key) => (event) => {
    const path = pathOf(event);
    // The body's handlers for events of the window are the window's.
    if (path[0] === window || path[0] === document) adopt(window, bodyOf(document), key);
    for (let i = 0; i < path.length; i++) if (path[i] instanceof NativeElement) adopt(path[i], path[i], key);
  };
  const options = { capture: true, passive: true };
  for (const type of EVENTS) addEventListener(type, listener(`on${type}`), options);
  // An element's load event does not reach the window.
  document.addEventListener('load', listener('onload'), options);
}
