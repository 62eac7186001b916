// What a path in the text, such as `shop.cart` or `this.cart`, may lead to once the code has booted.

import { types } from 'node:util';
import { isObject, ownValue } from '../value/builtins.js';
import { memberOf } from './exports.js';
import { mentionsOf } from './mentions.js';
import { unboundSource } from './receivers.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./session.js').Session} Session */

/** A minifier gives such a name to many things. */
export const SHORT = /^(?![$_]$).{0,2}$/;
/** What code calls `this`. */
export const SELF = '(?:this|self|that|me|_this)';
const PART_OF_SELF = new RegExp(`^${SELF}\\.([\\w$]+)$`);
const COMMENT = /\/\*[^]*?\*\/|(?<![:'"\\])\/\/.*/g;

/** @type {(mention: Mention) => string} That which it is read from. Empty if that is no plain path. */
export function pathBefore({ before }) {
  const path = /(?<![\w$.])([\w$]+(?:\.[\w$]+)*)\.$/.exec(before.replaceAll('?.', '.'))?.[1];
  return path?.replace(/^window\./, '') ?? '';
}

/** @type {(object: unknown) => object[]} The object and its prototypes. */
export const lineOf = (object) =>
  isObject(object) && !types.isProxy(object) ? [object, ...lineOf(Reflect.getPrototypeOf(object))] : [];

/** @type {(session: Session, object: object, key: string) => string} Without its comments. */
export const methodText = (session, object, key) => unboundSource(session, ownValue(object, key)).replace(COMMENT, '');

/** @type {(session: Session, path: string) => unknown[]} Of each variable that the path may start at. */
export function valuesAt(session, path) {
  const [root, ...keys] = path.split('.');
  if (SHORT.test(root)) return [];
  const variables = session.program.files.flatMap((file) => file.variables.filter(({ name }) => name === root));
  const roots = [ownValue(session.realm.global, root), ...variables.map((it) => session.onlyCell(it)?.get())];
  /** @type {(value: unknown, key: string) => unknown} */
  const step = (value, key) => (isObject(value) ? memberOf(value, key)?.value : undefined);
  return roots.map((value) => keys.reduce(step, value));
}

/** @type {(session: Session, objects: object[], path: string, key: string) => object[]} For `this.part`, of each object with a method that asks its part for that key. */
export function partsAt(session, objects, path, key) {
  const part = PART_OF_SELF.exec(path)?.[1];
  /** @type {(object: object) => boolean} */
  const asks = (object) =>
    Object.getOwnPropertyNames(object).some((name) => methodText(session, object, name).includes(`${path}.${key}`));
  const owners = part ? objects.filter((it) => isObject(ownValue(it, part)) && lineOf(it).some(asks)) : [];
  return owners.map((owner) => Object(ownValue(owner, `${part}`)));
}

/** @type {(session: Session, path: string) => boolean} Whether a parameter has the name that it starts with. */
export function mayBeParameter({ program }, path) {
  return mentionsOf(program, path.split('.')[0]).some(({ before, after }) => {
    const isInList = /(?<!\b(?:if|while|switch) ?)\([\w$\s,]*$/.test(before) && /^[\w$\s,]*\)\s*(?:=>|\{)/.test(after);
    return isInList || /^\s*=>/.test(after);
  });
}
