// A method may go, as dead code does. But code that no state runs may still call it.

import { types } from 'node:util';
import { isObject, ownValue } from '../value/builtins.js';
import { attributesAt } from './attributes.js';
import { codeOf } from './details.js';
import { memberOf } from './exports.js';
import { isAssigned, isInComment, isMember, mentionsIn, mentionsOf } from './mentions.js';
import { isPlatformMethod } from './platform.js';
import { unboundSource } from './receivers.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./session.js').Session} Session */
/**
 * @typedef {object} Dropped
 * @property {string} key
 * @property {object} [holder] Today's object, unless it is a built-in.
 * @property {boolean} [isGetter] It has become one.
 * @property {() => object[]} objects Today's, as far as they are known.
 */

/** A minifier gives such a name to many things. */
const SHORT = /^(?![$_]$).{0,2}$/;
const PATH = /(?<![\w$.])([\w$]+(?:\.[\w$]+)*)\.$/;
const CALLS = /^(?:\(|\.(?:apply|bind|call)\()/;
const GIVES_FUNCTION = /\breturn\b[^;]*?(?:\bfunction\b|\.bind\()|\breturn (?:async )?(?:\([^()]*\)|[\w$]+) ?=>/;
const TEXT_IN_TABLE = /:\s*['"]([\w$]+)['"]/g;

/** @type {(session: Session, dropped: Dropped, object: object) => boolean} A getter that has taken a method's place gives what that gave. */
function lacks(session, { key, isGetter }, object) {
  const member = memberOf(object, key);
  const getter = isGetter ? codeOf(session, member?.get) : undefined;
  return !member || (!!getter && !GIVES_FUNCTION.test(getter.file.source(getter)));
}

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
function isOnHolder(session, dropped, { before }) {
  const [{ holder }, path] = [dropped, PATH.exec(before)?.[1]];
  if (!holder || !path) return false;
  const isLacking = (/** @type {unknown} */ value) =>
    isOrInherits(value, holder) && lacks(session, dropped, Object(value));
  const [, part] = /^(?:this|self|that|me)\.(?:.*\.)?([\w$]{3,})$/.exec(path) ?? [];
  if (!part) return valuesAt(session, path).some(isLacking);
  // Any object that has such a part may be meant.
  const values = dropped.objects().flatMap((object) => (types.isProxy(object) ? [] : [ownValue(object, part)]));
  return values.some(isLacking) && values.filter(isObject).every(isLacking);
}

/** @type {(session: Session, dropped: Dropped, assignment: Mention) => boolean} Unless it is to an object that has the key by now. */
function maySetLater(session, { key }, { before }) {
  const values = valuesAt(session, PATH.exec(before)?.[1] ?? '');
  return !before.endsWith('.prototype.') && !values.some((value) => isObject(value) && memberOf(value, key));
}

/** @type {(dropped: Dropped, mention: Mention) => boolean} As in `events: { click: 'onSave' }`, unless it may be any word. */
function isInTableOfMethods({ key, holder }, { before, after }) {
  if (!holder || !/:\s*['"]$/.test(before) || !/^['"]\s*[,}]/.test(after)) return false;
  const neighbours = [before, after].flatMap((text) => [...text.matchAll(TEXT_IN_TABLE)].map(([, name]) => name));
  return /^on[A-Z]/.test(key) || neighbours.some((name) => typeof memberOf(holder, name)?.value === 'function');
}

/** @type {(session: Session, dropped: Dropped) => boolean} Unless its `this` may be a subclass's or a mixin's that has one. */
function isCalledBySibling(session, dropped) {
  const { key, holder, objects } = dropped;
  if (!holder) return false;
  const calls = (/** @type {PropertyKey} */ name) =>
    unboundSource(session, ownValue(holder, name)).includes(`this.${key}(`);
  /** @type {(name: string) => boolean} */
  const isShared = (name) =>
    objects().some((it) => memberOf(it, name)?.value === ownValue(holder, name) && !lacks(session, dropped, it));
  return Object.getOwnPropertyNames(holder).some((name) => calls(name) && !isShared(name));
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
  const { key, holder, isGetter } = dropped;
  if (SHORT.test(key) || (holder && !lacks(session, dropped, holder))) return undefined;
  const mentions = mentionsInCode(session, key).filter(({ before }) => !(isGetter && /\bget $/.test(before)));
  const members = mentions.filter(isMember);
  const maySetItLater = members.some((mention) => isAssigned(mention) && maySetLater(session, dropped, mention));
  if (maySetItLater || (!isGetter && members.some(isAskedFor))) return undefined;

  const uses = members.filter((mention) => !isAssigned(mention));
  const inTables = mentions.filter((mention) => isInTableOfMethods(dropped, mention));
  const isDefinedElsewhere = uses.length + inTables.length < mentions.length;
  const isOnlyOfApp = !isDefinedElsewhere && !isPlatformMethod(session, key);
  /** @type {(use: Mention) => boolean} */
  const findsNothing = (use) => isOnlyOfApp && CALLS.test(use.after) && !isForeign(session, use);
  const suspects = isGetter ? uses.filter(({ after }) => after[0] === '(') : uses;
  const use = suspects.find((it) => findsNothing(it) || isOnHolder(session, dropped, it));
  if (use) return `${PATH.exec(use.before)?.[1] ?? ''}.${key}`;
  if (isCalledBySibling(session, dropped)) return `this.${key}`;
  return inTables.length > 0 && !isDefinedElsewhere ? `'${key}'` : undefined;
}
