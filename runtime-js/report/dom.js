// Builds elements. Text only ever becomes text nodes, so nothing that was recorded can be markup.

/** @typedef {Node | string | number | false | null | undefined | unknown[]} Content A list holds more content. */

const PAGE_SIZE = 50;
// eslint-disable-next-line no-control-regex
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** @type {(text: string) => string} Spells out what would be invisible, or would reorder its neighbours. */
export const visible = (text) => text.replace(INVISIBLE, (one) => `\\u{${one.charCodeAt(0).toString(16)}}`);

/** @type {(parent: Element, content: unknown) => void} */
export function append(parent, content) {
  if (Array.isArray(content)) content.forEach((item) => append(parent, item));
  else if (content instanceof Node) parent.append(content);
  else if (typeof content === 'number') parent.append(content.toLocaleString('en'));
  else if (content) parent.append(visible(`${content}`));
}

/** @type {(parent: Element, ...content: Content[]) => void} */
export function fill(parent, ...content) {
  parent.replaceChildren();
  append(parent, content);
}

/**
 * `h('a.chip', {href}, 'text')`. An attribute whose value is a function is a listener.
 * @type {(selector: string, attributes?: Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>, ...content: Content[]) => HTMLElement}
 */
export function h(selector, attributes = {}, ...content) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value != null) element.setAttribute(name, `${value}`);
  }
  append(element, content);
  return element;
}

/** @type {(number: number, noun: string, plural?: string) => string} */
export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;

/** @type {(part: number, whole: number) => string} Rounded down, so that 100% means all. */
export const percent = (part, whole) => `${Math.floor((100 * part) / Math.max(whole, 1))}%`;

/** @type {(tone: string, text?: string) => HTMLElement} */
export const badge = (tone, text = tone.replace('-', ' ')) => h(`span.badge.${tone}`, {}, text);

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export const emptyView = (title, ...content) => h('div.empty', {}, h('h2', {}, title), h('p', {}, content));

/** @type {<T>(items: T[], render: (item: T) => Content, size?: number) => Content[]} The first items, and a button for more. */
export function paged(items, render, size = PAGE_SIZE) {
  const rest = items.slice(size);
  const click = () => {
    const holder = h('div', {}, paged(rest, render, Math.max(size, PAGE_SIZE)));
    const first = holder.querySelector('a, button');
    more.replaceWith(...holder.childNodes);
    if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  };
  const more = h('button.more', { click }, rest.length, ' more');
  return [items.slice(0, size).map((item) => render(item)), rest.length > 0 && more];
}
