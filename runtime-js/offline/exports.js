// The globals that the app sets and never reads, such as a callback for another script. No state can show them at work.

import { types } from 'node:util';
import { isObject, ownValue, propertyOf } from '../value/builtins.js';
import { codeOf } from './details.js';
import { eachMention, isAssigned, mentionsOf } from './mentions.js';
import { unboundSource } from './receivers.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./session.js').Session} Session */

/** @type {(mention: Mention) => boolean} As `window.name =` or `root['name'] =`. */
const isExported = (mention) => /(?:\.|\[['"])$/.test(mention.before) && isAssigned(mention);

/** @type {(mention: Mention) => boolean} As a property, as a text, in a pattern, or in a handler of markup that the app makes. */
const mayBeRead = ({ before, after }) =>
  /[.'"`]$|(?:\bon\w+=\\?['"]|javascript:)[^<>]*$/.test(before) || /^[\w$\s,:]*\}\s*=(?!=)/.test(after);

/** @type {(program: import('./program.js').Program, name: string) => boolean} */
function isUnread(program, name) {
  for (const mention of eachMention(program, name)) if (!isExported(mention) && mayBeRead(mention)) return false;
  return true;
}

/** @type {(program: import('./program.js').Program, globals: string[]) => string[]} */
export function exportsAmong(program, globals) {
  return globals.filter((name) => {
    if (program.freeNames.has(name) || program.declaredGlobals.has(name)) return false;
    return isUnread(program, name) && mentionsOf(program, name).some(isExported);
  });
}

/** @type {(holder: object | null, key: string) => PropertyDescriptor | undefined} Own or inherited. What a Proxy has is unknown, so it has all. */
export function memberOf(holder, key) {
  if (holder === null) return undefined;
  if (types.isProxy(holder)) return { get() {} };
  return propertyOf(holder, key) ?? memberOf(Reflect.getPrototypeOf(holder), key);
}

/** @type {(session: Session, name: string, key: string) => string | undefined} Why other code cannot call a global's member. */
export function faultOf(session, name, key) {
  const holder = ownValue(session.realm.global, name);
  const member = isObject(holder) ? memberOf(holder, key) : undefined;
  if (!member) return '(absent)';
  if (member.get) return undefined;
  if (typeof member.value !== 'function') return 'no function';
  const source = unboundSource(session, member.value);
  // An inner function has a `this` of its own.
  const needed = /.\b(?:function|class)\b/s.test(source) ? [] : [...source.matchAll(/\bthis\.([\w$]+)[.([]/g)];
  const lacking = needed.find(([, part]) => !memberOf(Object(holder), part) && !source.includes(`this.${part} = `));
  return lacking && `a method of another object, which needs this.${lacking[1]}`;
}

/**
 * The functions that an export offers to other code: all in `window.name = { … }`, or else those that the app never reads.
 * @type {(session: Session, name: string) => string[]}
 */
export function offeredBy(session, name) {
  const { program, realm } = session;
  const holder = ownValue(realm.global, name);
  if (!isObject(holder) || types.isProxy(holder)) return [];
  const isLiteral = mentionsOf(program, name).some(({ after }) => /^\s*=\s*\{\s*[^\s}]/.test(after));
  const functions = Object.keys(holder).filter((key) => codeOf(session, ownValue(holder, key)));
  return functions.filter((key) => (isLiteral || isUnread(program, key)) && !faultOf(session, name, key));
}
