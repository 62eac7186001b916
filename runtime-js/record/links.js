// Brings `javascript:` addresses inside the membrane. The window goes to another such address in their place, which runs
// the text as a turn. For a link or a form, that is once nothing can cancel it any more.

import { SafeWeakMap, apply, search, sliceText, startsWith, stringify, uncurry, words } from '../value/builtins.js';

/** @typedef {{address: string, target: string}} Destination */

const SCHEME = 'javascript:';
const NEW_WINDOW = /^_blank$/i;
/** A control that acts on a click takes it from the link around it. */
const TAKES_CLICK = 'a[href], area[href], form button:not([type=button]), input:not([type=button]), label, summary';
const ESCAPES = /(?:%[\da-f]{2})+/i;
const NAVIGATES = words(
  'Location.assign Location.href Location.replace HTMLDocument.location Window.location Window.open',
);
const CLICKS = words('click dispatchEvent');
const { decodeURIComponent, encodeURIComponent, unescape, open, Element, MouseEvent, URL } = globalThis;
const parseAddress = URL.parse;
const pathOf = uncurry(Event.prototype.composedPath);
const prevent = uncurry(Event.prototype.preventDefault);
const listen = uncurry(EventTarget.prototype.addEventListener);
const unlisten = uncurry(EventTarget.prototype.removeEventListener);
// A worker has no document.
const closest = uncurry(Element?.prototype.closest);
const attributeOf = uncurry(Element?.prototype.getAttribute);
const select = uncurry(globalThis.Document?.prototype.querySelector);

/** @type {(text: string) => string} A stray percent sign stands for itself, and so does a byte that is not UTF-8. */
export function decoded(text) {
  const match = search(ESCAPES, text);
  if (!match) return text;
  let characters;
  try {
    characters = decodeURIComponent(match[0]);
  } catch {
    characters = unescape(match[0]);
  }
  return sliceText(text, 0, match.index) + characters + decoded(sliceText(text, match.index + match[0].length));
}

/** @type {(destination: Destination) => void} */
function go({ address, target }) {
  if (target) apply(open, window, [address, target]);
  else location.href = address;
}

export class ScriptLinks {
  /** @type {WeakMap<object, () => void>} For an event that may lead to such an address, what its last listener must do. */
  endings = new SafeWeakMap();
  /** @type {unknown} The event of which the running listener has made itself the last. */
  stopped = undefined;

  /** @param {import('./text-code.js').TextCode} textCode */
  constructor(textCode) {
    this.textCode = textCode;
  }

  /** @type {(address: unknown) => string | undefined} The one to go to in its place. */
  replacementOf(address) {
    const whole = typeof address === 'string' && parseAddress(address)?.href;
    if (!whole || !startsWith(whole, SCHEME)) return undefined;
    const text = decoded(sliceText(whole, SCHEME.length));
    return this.textCode.evalFits(text) ? `${SCHEME}$$tp.runLink(${encodeURIComponent(stringify(text))})` : undefined;
  }

  /** @type {(element: Element | null, key: string) => Destination | undefined} */
  destinationOf(element, key) {
    const address = element && this.replacementOf(attributeOf(element, key));
    if (!address) return undefined;
    const base = select(document, 'base[target]');
    const target = attributeOf(element, 'target') ?? (base && attributeOf(base, 'target')) ?? '';
    return search(NEW_WINDOW, target) ? undefined : { address, target };
  }

  /** @type {import('./text-code.js').Around} */
  around({ host: { name, real }, key }, reals, call) {
    if (NAVIGATES.has(`${name}.${typeof key === 'string' ? key : ''}`) && reals.length > 0)
      reals[0] = this.replacementOf(reals[0]) ?? reals[0];
    if (key === 'stopImmediatePropagation' && this.endings.has(real)) this.stopped = real;
    if (key === 'submit' && name === 'HTMLFormElement' && real.isConnected) {
      const destination = this.destinationOf(real, 'action');
      if (destination) return go(destination);
    }
    // The event of a link in no document does not pass the window.
    if (CLICKS.has(key) && name === 'HTMLAnchorElement' && !real.isConnected) this.listen(real);
    return call();
  }

  /** @type {(event: unknown, result: unknown) => void} A handler that returns false is about to cancel its event. */
  afterTurn(event, result) {
    if (!event || event !== this.stopped) return;
    this.stopped = undefined;
    if (result !== false) this.endings.get(event)?.();
  }

  /** @param {EventTarget} root */
  listen(root) {
    listen(root, 'click', this.onClick, true);
    listen(root, 'submit', this.onSubmit, true);
  }

  /** @type {(event: Event) => void} */
  onClick = (event) => {
    if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    this.replaceDefault(event, (target) => {
      const link = /** @type {HTMLElement | null} */ (closest(target, TAKES_CLICK));
      return link?.isContentEditable ? undefined : this.destinationOf(link, 'href');
    });
  };

  /** @type {(event: Event) => void} */
  onSubmit = (event) => {
    const { isTrusted, submitter } = /** @type {SubmitEvent} */ (event);
    if (isTrusted && !(submitter && attributeOf(submitter, 'formaction')))
      this.replaceDefault(event, (form) => this.destinationOf(form, 'action'));
  };

  /** @type {(event: Event, find: (target: Element) => Destination | undefined) => void} Listens behind the app's own listeners on the event's way up. */
  replaceDefault(event, find) {
    const path = pathOf(event);
    const target = path[0];
    if (!(target instanceof Element) || this.endings.has(event) || !find(target)) return;
    const forget = () => {
      this.endings.delete(event);
      for (let i = 0; i < path.length; i++) unlisten(path[i], event.type, last);
    };
    const end = () => {
      forget();
      const destination = event.cancelable && !event.defaultPrevented && find(target);
      if (!destination) return;
      prevent(event);
      go(destination);
    };
    /** @type {(heard: Event) => void} */
    const last = (heard) => {
      if (event.eventPhase === event.NONE) return forget();
      const isAtEnd = event.cancelBubble || !event.bubbles || event.currentTarget === path[path.length - 1];
      if (heard === event && isAtEnd) end();
    };
    this.endings.set(event, end);
    for (let i = 0; i < path.length; i++) listen(path[i], event.type, last);
  }
}
