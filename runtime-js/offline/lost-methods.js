// A method may go, as dead code does. But code that no state runs may still call it.

import { types } from 'node:util';
import { isObject, ownValue } from '../value/builtins.js';
import { attributesAt } from './attributes.js';
import { memberOf } from './exports.js';
import { isAssigned, isInComment, isMember, mentionsIn, mentionsOf } from './mentions.js';
import { isPlatformMethod } from './platform.js';
import { unboundSource } from './receivers.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./session.js').Session} Session */
/** @typedef {{key: string, holder?: object}} Dropped `holder` is today's object, unless it is a built-in. */

/** A minifier gives such a name to many things. */
const SHORT = /^(?![$_]$).{0,2}$/;
const PATH = /(?<![\w$.])([\w$]+(?:\.[\w$]+)*)\.$/;
const CALLS = /^(?:\(|\.(?:apply|bind|call)\()/;

/** @type {(mention: Mention) => boolean} Whether code asks if there is one. */
function isAskedFor({ before, after }) {
  const isTested = /(?:typeof |isFunction\(|\bif ?\(|!|&&|\|\|)\s*[\w$.]+$/.test(before) && !CALLS.test(after);
  return isTested || /^\s*(?:&&|\|\||\?|[!=]==?)/.test(after);
}

/** @type {(object: unknown, holder: object) => boolean} */
function isOrInherits(object, holder) {
  if (!isObject(object) || types.isProxy(object)) return false;
  return object === holder || isOrInherits(Reflect.getPrototypeOf(object), holder);
}

/** @type {(session: Session, path: string) => unknown[]} Of each variable that the path may start at. */
function valuesAt(session, path) {
  const [root, ...keys] = path.replace(/^window\./, '').split('.');
  if (SHORT.test(root)) return [];
  const variables = session.program.files.flatMap((file) => file.variables.filter(({ name }) => name === root));
  const roots = [ownValue(session.realm.global, root), ...variables.map((it) => session.onlyCell(it)?.get())];
  /** @type {(value: unknown, key: string) => unknown} */
  const step = (value, key) => (isObject(value) ? memberOf(value, key)?.value : undefined);
  return roots.map((value) => keys.reduce(step, value));
}

/** @type {(session: Session, dropped: Dropped, use: Mention) => boolean} Whether the text names the very object that lacks it. */
function isOnHolder(session, { key, holder }, { before }) {
  const path = PATH.exec(before)?.[1];
  if (!holder || !path) return false;
  return valuesAt(session, path).some((value) => isOrInherits(value, holder) && !memberOf(Object(value), key));
}

/** @type {(session: Session, dropped: Dropped) => boolean} */
function isCalledBySibling(session, { key, holder }) {
  const siblings = holder ? Reflect.ownKeys(holder).map((name) => ownValue(holder, name)) : [];
  return siblings.some((sibling) => unboundSource(session, sibling).includes(`this.${key}(`));
}

/** @type {(session: Session, use: Mention) => boolean} On a global of a script that no state has loaded, or of another frame. */
function isForeign(session, { before }) {
  const root =
    PATH.exec(before)?.[1]
      .replace(/^window\./, '')
      .split('.')[0] ?? '';
  return session.program.freeNames.has(root) && valuesAt(session, root).every((value) => value === undefined);
}

/** @type {(session: Session, key: string) => Mention[]} In the scripts, and in the handlers of the markup. */
function mentionsInCode({ program, tape }, key) {
  const attributes = [tape.boot, tape.steps.length].flatMap((end) => attributesAt(tape, end));
  const inMarkup = attributes.flatMap(({ source }) => [...mentionsIn(source, key, -1)]);
  return [...mentionsOf(program, key).filter((mention) => !isInComment(mention)), ...inMarkup];
}

/** @type {(session: Session, dropped: Dropped) => string | undefined} How today's code still uses it, if it does. */
export function useOfDropped(session, dropped) {
  const { key, holder } = dropped;
  if (SHORT.test(key) || (holder && memberOf(holder, key))) return undefined;
  const mentions = mentionsInCode(session, key);
  const members = mentions.filter(isMember);
  const assigned = members.filter(isAssigned);
  const maySetItLater = assigned.some(({ before }) => !before.endsWith('.prototype.'));
  if (maySetItLater || members.some(isAskedFor)) return undefined;

  const uses = members.filter((mention) => !isAssigned(mention));
  const isDefinedElsewhere = uses.length < mentions.length;
  const isOnlyOfApp = !isDefinedElsewhere && (!isPlatformMethod(session, key) || isCalledBySibling(session, dropped));
  /** @type {(use: Mention) => boolean} */
  const findsNothing = (use) => isOnlyOfApp && CALLS.test(use.after) && !isForeign(session, use);
  const use = uses.find((it) => findsNothing(it) || isOnHolder(session, dropped, it));
  return use && `${PATH.exec(use.before)?.[1] ?? ''}.${key}`;
}
