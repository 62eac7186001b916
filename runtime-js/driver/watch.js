// Turns what a person does in a page into steps, for `tracepin record`.

import { revealerOf } from './find.js';
import { selectorOf } from './selector.js';

const PRESSABLE =
  'a, button, input, select, textarea, label, summary, [role=button], [role=link], [role=tab], [role=menuitem]';
const NOT_TYPED = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
/** In a text field, every other key shows in the field's value. */
const FIELD_KEYS = /^(Enter|Escape|Tab|ArrowUp|ArrowDown)$/;
const DRAG_PIXELS = 8;
const WHEEL_MILLISECONDS = 1000;

/** @param {(action: string) => void} binding */
export function watch(binding) {
  const send = (/** @type {object} */ action) => binding(JSON.stringify(action));
  watchAddress(send);
  watchMouse(send);
  watchKeys(send);
  watchScrolling(send);
}

/**
 * Listens before the page does, to real input only.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type], target: HTMLInputElement) => void} listener
 */
function on(type, listener) {
  const heard = (/** @type {WindowEventMap[Type]} */ event) => {
    const target = event.composedPath().find((node) => node instanceof Element) ?? document.documentElement;
    if (event.isTrusted) listener(event, /** @type {HTMLInputElement} */ (target));
  };
  addEventListener(type, heard, { capture: true, passive: true });
}

/** @param {(action: object) => void} send */
function watchAddress(send) {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  // A link or a script leaves a referrer, and is replayed by the step that caused it.
  const isByHand = load?.type === 'back_forward' || !document.referrer;
  if (window === top && location.protocol.startsWith('http') && isByHand) {
    send({ goto: location.pathname + location.search + location.hash });
  }
}

/** @param {(action: object) => void} send */
function watchMouse(send) {
  /** @type {{ selector: string, hover: string | null, x: number, y: number, isField: boolean } | null} */
  let pressed = null;
  let lastClicked = '';
  // The element is named when it is pressed: by the click, the page may have changed or removed it.
  on('pointerdown', (event, target) => {
    const element = target.closest(PRESSABLE) ?? target;
    const revealer = revealerOf(element);
    const isReplayedByValue = element.matches('select, input[type=file]');
    pressed = {
      selector: selectorOf(element),
      hover: revealer && selectorOf(revealer),
      x: event.x,
      y: event.y,
      isField: isTyped(target),
    };
    if (event.button !== 0 || isReplayedByValue) pressed = null;
  });
  const release = (/** @type {MouseEvent} */ event) => {
    if (!pressed) return;
    const { selector, hover, x, y, isField } = pressed;
    const by = [Math.round(event.x - x), Math.round(event.y - y)];
    pressed = null;
    if (event.detail === 2) return send({ dblclick: lastClicked || selector });
    if (hover) send({ hover });
    lastClicked = selector;
    send(Math.hypot(...by) > DRAG_PIXELS && !isField ? { drag: selector, by } : { click: selector });
  };
  on('mouseup', release);
  on('dragend', release);
  // A page that cancels `pointerdown` gets no `mouseup`.
  on('pointerup', (event) => setTimeout(() => release(event)));
}

/** @param {(action: object) => void} send */
function watchKeys(send) {
  /** A field stays a password when "show password" changes its type. */
  const passwords = new WeakSet();
  /** @type {WeakMap<Element, string>} */
  const selectors = new WeakMap();
  on('focusin', (_, target) => {
    selectors.set(target, selectorOf(target));
    if (target.type === 'password' || /password|one-time-code/.test(target.autocomplete ?? '')) passwords.add(target);
  });
  on('input', (_, target) => {
    const selector = selectors.get(target) ?? selectorOf(target);
    if (target.localName === 'select') send({ select: selector, value: target.value });
    else if (target.type === 'file')
      send({ upload: selector, files: [...(target.files ?? [])].map((file) => file.name) });
    else if (target.type === 'password' || passwords.has(target)) send({ password: selector });
    else if (isTyped(target))
      send({ fill: selector, text: target.isContentEditable ? target.innerText : target.value });
  });
  on('keydown', (event, target) => {
    if (/^(Alt|AltGraph|Control|Meta|Shift|CapsLock|Dead|Process|Unidentified)$/.test(event.key)) return;
    const isNewLine = event.key === 'Enter' && target.localName !== 'input' && !event.ctrlKey && !event.metaKey;
    if (target.localName === 'select' || (isTyped(target) && (isNewLine || !FIELD_KEYS.test(event.key)))) return;
    const held = ['Alt', 'Control', 'Meta', 'Shift'].filter((name) => event.getModifierState(name));
    // These close the window.
    if (held.length > 0 && /^(w|q|F4)$/i.test(event.key)) return;
    send({ press: [...held, event.key === ' ' ? 'Space' : event.key].join('+') });
  });
}

/** @param {(action: object) => void} send */
function watchScrolling(send) {
  /** @type {WeakMap<Element, number[]>} */
  const positions = new WeakMap();
  let wheeled = -Infinity;
  on('wheel', (event) => void (wheeled = event.timeStamp));
  on('scroll', (event, target) => {
    const scroller = (event.target === document && document.scrollingElement) || target;
    const [left, top] = positions.get(scroller) ?? [0, 0];
    positions.set(scroller, [scroller.scrollLeft, scroller.scrollTop]);
    // Any other scrolling is the page's own, or follows from a key.
    if (event.timeStamp - wheeled > WHEEL_MILLISECONDS) return;
    send({ scroll: selectorOf(target), by: [scroller.scrollLeft - left, scroller.scrollTop - top] });
  });
}

/** @param {HTMLInputElement} element */
function isTyped(element) {
  return (
    element.isContentEditable ||
    element.localName === 'textarea' ||
    (element.localName === 'input' && !NOT_TYPED.test(element.type))
  );
}
