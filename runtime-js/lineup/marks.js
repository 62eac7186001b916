// A mark is a key that code puts on an object as it goes, as in `mail.read = true`. An object without it looks like one
// whose key has moved, so the text must tell whether today's code still counts on it.

import { isAssigned, isInComment, mentionsOf } from '../offline/mentions.js';
import { isObject } from '../value/builtins.js';

/** @typedef {import('../offline/mentions.js').Mention} Mention */
/** @typedef {import('./moves.js').Stray} Stray */
/** @typedef {import('./versions.js').Versions} Versions */

const MOST_OBJECTS = 5000;

/** @type {(mention: Mention) => boolean} */
const isMember = ({ before }) => /[^.]\.$/.test(before);

/** @type {(mention: Mention) => boolean} */
const isMarking = (mention) => isMember(mention) && /^\s*=\s*(?:true\b|!|[\d'"])/.test(mention.after);

/** @type {(mention: Mention) => boolean} */
const isRead = (mention) =>
  isMember(mention) && !isAssigned(mention) && mention.after[0] !== '(' && !isInComment(mention);

/** @type {(mention: Mention) => boolean} By a literal, a class, a getter or a helper. */
function isOtherwiseMade(mention) {
  const { before, after } = mention;
  if (isMember(mention)) return isAssigned(mention) && !isMarking(mention) && !/^\s*=\s*false\b/.test(after);
  const isKey = /[{,]\s*['"]?$/.test(before) && /^['"]?\s*[:,}]/.test(after);
  return isKey || /\bget $/.test(before) || isAssigned(mention);
}

/** @type {(mention: Mention) => string | undefined} */
const holderOf = ({ before }) => /([\w$]+)\??\.$/.exec(before)?.[1];

/** @type {(versions: Versions, key: string) => boolean} Whether today's code reads it, and has no other way to get it. */
function isStillMark({ recorded, today }, key) {
  const [before, now] = [recorded, today].map((program) => mentionsOf(program, key));
  const marked = before.filter(isMarking).map(holderOf);
  if (marked.length === 0 || now.some(isOtherwiseMade)) return false;
  const reads = now.filter(isRead);
  // Other objects may have such a key too, as `response.status` does.
  const hasKeptReads = reads.length > 0 && reads.length >= before.filter(isRead).length;
  return hasKeptReads || reads.some((read) => marked.includes(holderOf(read)));
}

/** @type {(a: Stray, b: Stray) => boolean} Whether they are one key of two items of a list or a table. */
export function areOfOneList({ spot: { place: a } }, { spot: { place: b } }) {
  return a.key === b.key && a.parent !== b.parent && !!a.parent?.parent && a.parent.parent === b.parent?.parent;
}

/** @type {(stray: Stray, others: Stray[], look: import('./level.js').Look) => boolean} */
function isKeptElsewhere(stray, others, look) {
  const [key] = stray.path;
  if (others.some((other) => other.path[0] === key && !areOfOneList(stray, other))) return true;
  const objects = new Set(others.map(({ value }) => value).filter(isObject));
  for (const object of objects) {
    const level = look(object);
    if (level?.entries.has(key) || objects.size > MOST_OBJECTS) return true;
    for (const part of level ? [...level.items, ...level.entries.values()] : []) if (isObject(part)) objects.add(part);
  }
  return false;
}

/** @type {(stray: Stray, others: Stray[], look: import('./level.js').Look) => boolean} `others` are what only today's code has. */
export function isLostMark(stray, others, look) {
  const { path, value, spot, sort } = stray;
  const mayBeMark = sort === 'property' && !!value && !isObject(value) && spot.versions.touched.has(path[0]);
  return mayBeMark && isStillMark(spot.versions, path[0]) && !isKeptElsewhere(stray, others, look);
}

/** @type {(stray: Stray) => boolean} For one that has another name today. Code may still read the old one, which nothing sets. */
export function isHalfRenamed({ path: [key], value, spot: { versions } }) {
  return !!value && !isObject(value) && isStillMark(versions, key) && !mentionsOf(versions.today, key).some(isAssigned);
}
