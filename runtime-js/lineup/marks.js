// A mark is a key that code puts on an object as it goes, as in `mail.read = true`. An object without it looks like one
// whose key has moved, so the text must tell whether today's code still counts on it.

import { isAssigned, isInComment, isMember, mentionsOf } from '../offline/mentions.js';
import { isPlatformProperty } from '../offline/platform.js';
import { isObject } from '../value/builtins.js';

/** @typedef {import('../offline/mentions.js').Mention} Mention */
/** @typedef {import('./moves.js').Stray} Stray */
/** @typedef {import('./versions.js').Versions} Versions */

const MOST_OBJECTS = 5000;

/** @type {(mention: Mention) => boolean} On the object, or on a copy that is to take its place. */
function isMarking(mention) {
  const sets = isMember(mention) ? /^\s*=\s*/ : /\{\s*\.\.\.[\w$.]+,\s*$/.test(mention.before) && /^:\s*/;
  return !!sets && sets.test(mention.after) && /^(?:true\b|!|[\d'"])/.test(mention.after.replace(sets, ''));
}

/** @type {(mention: Mention) => boolean} As in `({ read }) =>` and `const { read } =`. */
const isInPattern = ({ before, after }) =>
  /\{[\w$\s,]*$/.test(before) && /^[\w$\s,]*\}\s*(?:\)\s*(?:=>|\{)|=(?!=)|of )/.test(after);

/** @type {(mention: Mention) => boolean} */
const isRead = (mention) =>
  !isInComment(mention) &&
  (isMember(mention) ? !isAssigned(mention) && mention.after[0] !== '(' : isInPattern(mention));

/** @type {(mention: Mention) => boolean} By a literal, a class, a getter or a helper. */
function isOtherwiseMade(mention) {
  const { before, after } = mention;
  if (isMarking(mention) || isInPattern(mention)) return false;
  if (isMember(mention)) return isAssigned(mention) && !/^\s*=\s*false\b/.test(after);
  const isKey = /[{,]\s*['"]?$/.test(before) && /^['"]?\s*[:,}]/.test(after);
  const isVariable = /\b(?:const|let|var) $/.test(before) || /^\s*=\s*new /.test(after);
  return isKey || /\bget $/.test(before) || (isAssigned(mention) && !isVariable);
}

/** @type {(mention: Mention) => string | undefined} */
const holderOf = ({ before }) => /([\w$]+)\??\.$/.exec(before)?.[1];

/** @type {(mentions: Mention[]) => Mention[]} A set such as `state.starred` is no mark. */
function withoutCollections(mentions) {
  const uses = mentions.filter(({ after }) => /^\.(?:add|delete|get|has|set)\(/.test(after));
  const holders = uses.flatMap((use) => holderOf(use) ?? []);
  const isMade = (/** @type {Mention} */ { after }) => /^\s*[:=]\s*new (?:Weak)?(?:Map|Set)\b/.test(after);
  return mentions.filter((mention) => !isMade(mention) && !holders.includes(`${holderOf(mention)}`));
}

/** @type {(versions: Versions, key: string, isHeld?: (key: string) => boolean) => boolean} Whether today's code reads it, and has no other way to get it. */
function isStillMark({ recorded, today }, key, isHeld = () => true) {
  const [before, now] = [recorded, today].map((program) => withoutCollections(mentionsOf(program, key)));
  const marked = before.filter(isMarking).map(holderOf);
  if (marked.length === 0 || now.some(isOtherwiseMade)) return false;
  const reads = now.filter(isRead);
  // Other objects may have such a key too, as `response.status` does.
  const hasNoOtherSource = () => !isPlatformProperty(key) && !now.some(isMarking) && !isHeld(key);
  const hasKeptReads = reads.length > 0 && (hasNoOtherSource() || reads.length >= before.filter(isRead).length);
  return hasKeptReads || reads.some((read) => marked.includes(holderOf(read)));
}

/** @type {(a: Stray, b: Stray) => boolean} Whether they are one key of two items of a list or a table. */
export function areOfOneList({ spot: { place: a } }, { spot: { place: b } }) {
  return a.key === b.key && a.parent !== b.parent && !!a.parent?.parent && a.parent.parent === b.parent?.parent;
}

/** @type {(stray: Stray, others: Stray[], look: import('./level.js').Look) => boolean} */
function isKeptElsewhere(stray, others, look) {
  const [key] = stray.path;
  if (others.some((other) => other.path[0] === key && !isObject(other.value) && !areOfOneList(stray, other)))
    return true;
  const objects = new Set(others.map(({ value }) => value).filter(isObject));
  for (const object of objects) {
    const level = look(object);
    if ((level?.entries.has(key) && !isObject(level.entries.get(key))) || objects.size > MOST_OBJECTS) return true;
    for (const part of level ? [...level.items, ...level.entries.values()] : []) if (isObject(part)) objects.add(part);
  }
  return false;
}

/** @type {(stray: Stray, others: Stray[], look: import('./level.js').Look, isHeld: (key: string) => boolean) => boolean} `others` are what only today's code has. */
export function isLostMark(stray, others, look, isHeld) {
  const { path, value, spot, sort } = stray;
  const mayBeMark = sort === 'property' && !!value && !isObject(value) && spot.versions.touched.has(path[0]);
  return mayBeMark && isStillMark(spot.versions, path[0], isHeld) && !isKeptElsewhere(stray, others, look);
}

/** @type {(stray: Stray) => boolean} For one that has another name today. Code may still read the old one, which nothing sets. */
export function isHalfRenamed({ path: [key], value, spot: { versions } }) {
  return !!value && !isObject(value) && isStillMark(versions, key) && !mentionsOf(versions.today, key).some(isAssigned);
}
