// What the line-up knows of the browser's events: which are input, and which may stand for which.

export const INPUT =
  /^(?:(?:dbl)?click|contextmenu|input|change|submit|reset|drop|wheel|paste|key.+|mouse.+|pointer.+|touch.+|focus.+|drag.*)$/;
/** @type {Record<string, string[]>} For an event, those that come with it however it is brought about. */
export const HEIRS = {
  click: ['click', 'change', 'input', 'reset', 'submit', 'hashchange', 'popstate'],
  focusin: ['focusin'],
  input: ['input'],
};
/** What the browser tells a page of, again and again. */
export const NEWS = /^(?:hashchange|popstate|resize|scroll|message|storage|o(?:n|ff)line|visibilitychange)$/;

const ASKS_KEY = /\b(?:e|ev|evt|event)\.(?:key|keyCode|which)\b/;
/**
 * For an event, those that a state's steps bring with it, and what only the first hears. `code` is of the new listener.
 * @type {{event: string, others: RegExp, missed: string, code?: RegExp}[]}
 */
export const NARROWER = [
  { event: 'click', others: /^(?:mouse|pointer)(?:down|up)$|^touch(?:start|end)$/, missed: 'the keyboard' },
  { event: 'input', others: /^key/, missed: 'a paste with the mouse' },
  ...['keydown', 'keyup'].map((event) => ({
    event,
    others: /^input$/,
    missed: 'the key that it asks for',
    code: ASKS_KEY,
  })),
];

/** @type {Record<string, string>} Delegation needs the event that bubbles. */
const BUBBLING = {
  blur: 'focusout',
  focus: 'focusin',
  mouseenter: 'mouseover',
  mouseleave: 'mouseout',
  pointerenter: 'pointerover',
  pointerleave: 'pointerout',
};

/** What old browsers had in the place of a standard event. */
export const PREFIXED =
  /^(?:(?:o|ms|MS|[mM]oz|webkit)[A-Z]|DOMMouseScroll$|otransitionend$|mousewheel$|propertychange$)/;
/** The events that new code uses, each with those that old code had for the same input. */
export const SUCCESSORS = Object.entries({
  change: ['click'],
  input: ['change', 'cut', 'keyup', 'paste'],
  keydown: ['keypress'],
  submit: ['click'],
  ...Object.fromEntries(['down', 'move', 'out', 'over', 'up'].map((end) => [`pointer${end}`, [`mouse${end}`]])),
});
/** The window's own never reach the document. */
export const OF_WINDOW =
  /^(?:(?:before)?unload|(?:before|after)print|page(?:hide|show)|hashchange|popstate|resize|blur|focus|message|storage|o(?:n|ff)line|unhandledrejection)$/;

/** @type {(event: string) => string} */
export const bubbling = (event) => (Object.hasOwn(BUBBLING, event) ? BUBBLING[event] : event);
