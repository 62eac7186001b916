// What a `waitFor` step waits for.

import { findAll, isVisible, textOf } from './find.js';

/**
 * @typedef {object} Wait
 * @property {string} waitFor
 * @property {boolean} [visible] Only visible matches count.
 * @property {string} [text] Only matches that hold this text count.
 * @property {string} [pattern] The same with a regular expression.
 * @property {number} [atLeast]
 * @property {number} [atMost]
 * @property {Record<string, string>} [attributes] Every match that counts has these.
 * @property {Record<string, unknown>} [properties]
 * @property {boolean} [not]
 */

/**
 * What is in the way, or null once the step is done.
 * @param {Wait} wait
 * @returns {string | null}
 */
export function unmet(wait) {
  const { atMost = Infinity, atLeast = atMost === Infinity ? 1 : 0, attributes = {}, properties = {} } = wait;
  const matches = findAll(wait.waitFor).filter((element) => counts(element, wait));
  const hasAll = (/** @type {Element} */ element) =>
    Object.entries(attributes).every(([name, value]) => element.getAttribute(name) === value) &&
    includes(element, properties);
  const isInRange = matches.length >= atLeast && matches.length <= atMost;
  if ((isInRange && matches.every(hasAll)) !== Boolean(wait.not)) return null;
  if (isInRange && !wait.not) return 'a match has other attributes or properties';
  return ['no element matches', '1 element matches'][matches.length] ?? `${matches.length} elements match`;
}

/**
 * @param {Element} element
 * @param {Wait} wait
 */
function counts(element, { visible, text, pattern }) {
  if (visible && !isVisible(element)) return false;
  if (text !== undefined && !textOf(element).toLowerCase().includes(text.toLowerCase())) return false;
  return pattern === undefined || new RegExp(pattern, 'i').test(textOf(element));
}

/**
 * Whether a value is the wanted one, or an object with at least the wanted properties.
 * @param {unknown} value
 * @param {unknown} wanted
 * @returns {boolean}
 */
function includes(value, wanted) {
  if (typeof wanted !== 'object' || wanted === null) return value === wanted;
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(wanted).every(([name, part]) => includes(Reflect.get(value, name), part));
}
