// Brings `href="javascript:…"` and `action="javascript:…"` inside the membrane. Once nothing can cancel such a link any
// more, the page goes to another `javascript:` address in its place, which runs the text as a turn.

import { sliceText, startsWith, stringify, uncurry } from '../value/builtins.js';

const SCHEME = 'javascript:';
const search = uncurry(RegExp.prototype.exec);
const OWN_WINDOW = globalThis.parent === globalThis.self ? /^(?:_self|_parent|_top)?$/i : /^(?:_self)?$/i;
/** A control that acts on a click takes it from the link around it. */
const TAKES_CLICK = 'a[href], area[href], form button:not([type=button]), input:not([type=button]), label, summary';
const ESCAPES = /(?:%[\da-f]{2})+/i;
const { decodeURIComponent, encodeURIComponent, unescape } = globalThis;

/** @type {(text: string) => string} A stray percent sign stands for itself, and so does a byte that is not UTF-8. */
function decoded(text) {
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

/** @param {import('./text-code.js').TextCode} textCode */
export function adoptScriptLinks(textCode) {
  const pathOf = uncurry(Event.prototype.composedPath);
  const prevent = uncurry(Event.prototype.preventDefault);
  const listen = uncurry(EventTarget.prototype.addEventListener);
  const unlisten = uncurry(EventTarget.prototype.removeEventListener);
  const closest = uncurry(Element.prototype.closest);
  const attributeOf = uncurry(Element.prototype.getAttribute);
  const select = uncurry(Document.prototype.querySelector);
  const { Element: NativeElement, MouseEvent, URL } = globalThis;

  /** @type {(element: Element | null, key: string) => string | undefined} Its code, if that runs in this window. */
  const codeOf = (element, key) => {
    const address = element && URL.parse(attributeOf(element, key) ?? '')?.href;
    if (!address || !startsWith(address, SCHEME)) return undefined;
    const base = select(document, 'base[target]');
    if (!search(OWN_WINDOW, attributeOf(element, 'target') ?? (base && attributeOf(base, 'target')) ?? ''))
      return undefined;
    return decoded(sliceText(address, SCHEME.length));
  };

  /** @type {(event: Event, code: () => string | undefined) => void} Listens behind the app's own listeners on the event's way up. */
  const replaceDefault = (event, code) => {
    const path = pathOf(event);
    /** @type {(heard: Event) => void} */
    const last = (heard) => {
      if (heard === event && !event.cancelBubble && event.bubbles && event.currentTarget !== window) return;
      if (heard !== event && event.eventPhase !== event.NONE) return;
      for (let i = 0; i < path.length; i++) unlisten(path[i], event.type, last);
      const text = heard === event && event.cancelable && !event.defaultPrevented ? code() : undefined;
      if (text === undefined || !textCode.evalFits(text)) return;
      prevent(event);
      location.href = `${SCHEME}$$tp.runLink(${encodeURIComponent(stringify(text))})`;
    };
    for (let i = 0; i < path.length; i++) listen(path[i], event.type, last);
  };

  /** @type {(type: string, codeFor: (event: any, target: Element) => string | undefined) => void} */
  const adopt = (type, codeFor) => {
    /** @type {(event: Event) => void} */
    const listener = (event) => {
      const target = pathOf(event)[0];
      if (target instanceof NativeElement && codeFor(event, target) !== undefined)
        replaceDefault(event, () => codeFor(event, target));
    };
    addEventListener(type, listener, { capture: true });
  };

  adopt('click', (event, target) => {
    if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)
      return undefined;
    const link = /** @type {HTMLElement | null} */ (closest(target, TAKES_CLICK));
    return link?.isContentEditable ? undefined : codeOf(link, 'href');
  });
  adopt('submit', ({ isTrusted, submitter }, form) =>
    isTrusted && !(submitter && attributeOf(submitter, 'formaction')) ? codeOf(form, 'action') : undefined,
  );
}
