// Names an element with a selector that is likely to find it again on another run.

import { find, textOf } from './find.js';

const NAMING_ATTRIBUTES = [
  'data-testid',
  'data-test',
  'data-cy',
  'name',
  'aria-label',
  'for',
  'href',
  'placeholder',
  'title',
];

/** Counters, hashes and the ids that frameworks make up. */
const GENERATED = /\d{3}|[:«]|^(css|sc|jsx|svelte|ember|mui|radix)-|[_-](?=[a-z]*\d)[a-z\d]{5,}$/i;

/** Classes that come and go as the user acts. */
const PASSING = /^(is-|has-|ng-)|active|focus|hover|selected|checked|open|dirty|valid/i;

/**
 * @param {Element} element
 * @returns {string}
 */
export function selectorOf(element) {
  const root = /** @type {ShadowRoot} */ (element.getRootNode());
  const host = root.host ?? element.ownerDocument.defaultView?.frameElement;
  const prefix = host ? `${selectorOf(host)} >>> ` : '';
  const isOnly = (/** @type {string} */ selector) => {
    const matches = root.querySelectorAll(selector);
    return matches.length === 1 && matches[0] === element;
  };
  const named = namesOf(element).find(isOnly);
  if (named) return prefix + named;

  const text = textOf(element);
  const label = `text=${text}`;
  if (!host && element.matches('button, a, summary') && /^[\p{L} ]{2,30}$/u.test(text) && find(label) === element) {
    const namesakes = [...root.querySelectorAll(element.localName)].filter((other) => textOf(other) === text);
    if (namesakes.length === 1) return label;
  }

  let path = '';
  for (let /** @type {Element | null} */ node = element; node; node = node.parentElement) {
    const anchored =
      path &&
      namesOf(node)
        .map((name) => `${name} > ${path}`)
        .find(isOnly);
    if (anchored) return prefix + anchored;
    path = path ? `${placeOf(node)} > ${path}` : placeOf(node);
  }
  return prefix + path;
}

/**
 * Selectors for an element that do not depend on its place, the most lasting first.
 * @param {Element} element
 */
function namesOf(element) {
  const tag = CSS.escape(element.localName);
  const id = element.getAttribute('id');
  const attributes = NAMING_ATTRIBUTES.flatMap((name) => {
    const value = element.getAttribute(name);
    return value && value.length <= 60 && !/\d{3}|>>>|[\n\r]/.test(value)
      ? [`${tag}[${name}=${JSON.stringify(value)}]`]
      : [];
  });
  const classes = [...element.classList].filter((name) => !GENERATED.test(name) && !PASSING.test(name));
  return [
    ...(id && !GENERATED.test(id) ? [`#${CSS.escape(id)}`] : []),
    ...attributes,
    ...classes.map((name) => `${tag}.${CSS.escape(name)}`),
    ...(element.matches('html, body') ? [tag] : []),
  ];
}

/**
 * A selector for an element among its siblings.
 * @param {Element} element
 */
function placeOf(element) {
  const siblings = [...(element.parentNode?.children ?? [])].filter((sibling) => sibling !== element);
  const tag = CSS.escape(element.localName);
  const name = [...namesOf(element), tag].find(
    (name) => element.matches(name) && !siblings.some((sibling) => sibling.matches(name)),
  );
  return name ?? `${tag}:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
}
