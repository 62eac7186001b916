// What markup adds to the code. Elements are globals by their names.
//
// This also brings `onclick="…"` attributes inside the membrane, just before the host would run one or the app get it.

import { disguise, originalOf } from '../host/disguise.js';
import { compiles } from '../host/syntax.js';
import { wantedOf } from '../host/turns.js';
import { SafeSet, defineProperty, functionText, getterOf, ownKeys } from '../value/builtins.js';
import { indexOfText, sliceText, startsWith, stringify, uncurry } from '../value/builtins.js';
import { runCallback } from './uncaught.js';

/** The body has attributes for these events of the window, beside those that every element has. */
const OF_WINDOW =
  'afterprint beforeprint beforeunload hashchange message offline online pageshow popstate storage'.split(' ');
/** To listen for it makes the browser send more. */
const COSTLY = 'onpointerrawupdate';
const FIRST = { __proto__: null, capture: true, passive: true };
const NativeElement = globalThis.Element;
const pathOf = uncurry(Event.prototype.composedPath);
const trim = uncurry(String.prototype.trim);
const listen = uncurry(EventTarget.prototype.addEventListener);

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

/** @returns {string[]} */
function eventTypes() {
  const keys = [...ownKeys(HTMLElement.prototype), ...ownKeys(Element.prototype)].map(String);
  const handlers = keys.filter((key) => key.startsWith('on') && key !== COSTLY);
  return [...handlers.map((key) => key.slice('on'.length)), ...OF_WINDOW];
}

/** @type {(handler: Function) => string} `event` for most. SVG has `evt`, and the body's `onerror` has five. */
function paramsOf(handler) {
  const text = functionText(handler);
  return trim(sliceText(text, indexOfText(text, '(') + 1, indexOfText(text, ')')));
}

export class InlineHandlers {
  types = eventTypes();
  bodyOf = getterOf(Document.prototype, 'body');

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
  }

  listen() {
    for (let i = 0; i < this.types.length; i++) listen(window, this.types[i], this.onEvent, FIRST);
    // An element's load event does not reach the window.
    listen(document, 'load', this.onEvent, FIRST);
    // One that has just been written would be heard first.
    this.adopt(window, 'onload');
  }

  /** @type {(event: Event) => void} */
  onEvent = (event) => {
    const path = pathOf(event);
    const key = `on${event.type}`;
    if (path[0] === window || path[0] === document) this.adopt(window, key);
    for (let i = 0; i < path.length; i++) if (path[i] instanceof NativeElement) this.adopt(path[i], key);
  };

  /** @type {(host: import('../host/membrane.js').Host, key: PropertyKey) => void} */
  beforeRead({ real }, key) {
    if (typeof key === 'string' && startsWith(key, 'on') && (real === window || real instanceof NativeElement))
      this.adopt(real, key);
  }

  /** @type {(action: import('../host/exchange.js').Action, reals: any[]) => void} An event in no document does not pass the window. */
  beforeEffect({ host: { real }, key }, reals) {
    const type = key === 'dispatchEvent' ? reals[0]?.type : key === 'click' && key;
    if (!type || !(real instanceof NativeElement) || real.isConnected) return;
    for (let /** @type {Element | null} */ element = real; element; element = element.parentElement)
      this.adopt(element, `on${type}`);
  }

  /** @type {(target: any, key: string) => void} The body's handlers for events of the window are the window's. */
  adopt(target, key) {
    const { port } = this;
    const element = target === window ? this.bodyOf(document) : target;
    const source = element && attributeOf(element, key);
    const handler = source && target[key];
    if (!handler || originalOf(handler) || !startsWith(functionText(handler), `function ${key}(`)) return;
    // The page forbids making code from text, so the handler runs as it is.
    if (!compiles(port.realm.own, '')) return;
    const type = sliceText(key, 'on'.length);
    const params = paramsOf(handler);
    /** @type {(...reals: unknown[]) => unknown} */
    const standIn = (...reals) => {
      const event = reals[0];
      const values = port.incoming.takeAll([target, event, target.form ?? null]);
      // The app may call it too, and then gets whatever it returns.
      const wanted = window.event === event && window.event?.type === type ? wantedOf(key) : true;
      let text = `${stringify(source)},${port.incoming.text},${stringify(wanted)}`;
      const args = params === 'event' ? undefined : port.incoming.takeAll(reals);
      if (args) text += `,${stringify(params)},${port.incoming.text}`;
      return runCallback(target, event, () =>
        port.turn('handler', text, [source, values, wanted, params, args], values[1]),
      );
    };
    defineProperty(standIn, 'name', { value: key });
    target[key] = disguise(standIn, handler);
  }
}
