// The handle of a timer or a request that is over. One side may let it go, if code would make no use of it.

import { isAssigned, isKey, mentionsOf } from '../offline/mentions.js';
import { oncePer } from '../offline/once.js';
import { isSpentRequest } from './requests.js';
import { isSpentTimer } from './taped-timers.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('../offline/mentions.js').Mention} Mention */

/** @type {(side: Side) => boolean[]} For each file. */
const areLibraries = oncePer(({ session, versions }) => {
  const { recorded, today } = versions;
  const isInBoth = (/** @type {string} */ text) =>
    [recorded, today].every(({ files }) => files.some((file) => file.source() === text));
  return session.program.files.map(
    (file) => file.functions.some((fn) => versions.libraryOf(fn)) && isInBoth(file.source()),
  );
});

/** @type {(side: Side, names: string[]) => Mention[]} A library has a `timer` of its own. */
function mentions(side, names) {
  const all = [...new Set(names)].flatMap((name) => mentionsOf(side.session.program, name));
  return all.filter(({ file }) => !areLibraries(side)[file]);
}

/** @type {(mention: Mention) => boolean} */
function isSet(mention) {
  const { before, after } = mention;
  const isWritten = isAssigned(mention) || isKey(mention);
  const isDeclared = /\b(?:var|let) (?:[^;()[\]{}]*,\s*)?$/.test(before);
  const isInLongList = /[\w$] = [^;()[\]{}]*,\s*$/.test(before) && /^[,;]/.test(after);
  return isWritten || isDeclared || isInLongList || (/[;{]\s*#?$/.test(before) && after[0] === ';');
}

/** @type {(mention: Mention) => boolean} */
function isCleared({ before, after }) {
  const onlyClears = /^\) clear(?:Timeout|Interval)\([\w$.#]*\);\s*(?!else)[\w$}]/;
  return /clear(?:Timeout|Interval)\([\w$.]*$/.test(before) || (/if \([\w$.]*$/.test(before) && onlyClears.test(after));
}

/** @type {(mention: Mention) => boolean} If there is one, that is. */
function isAborted({ before, after }) {
  const isAsked = /if ?\([\w$.#]*$/.test(before) && /^\)\s*(?:\{\s*)?[\w$.#]+\.abort\(\)/.test(after);
  const isAnswer = /if ?\([\w$.#]+\)\s*(?:\{\s*)?[\w$.#]*$/.test(before) && after.startsWith('.abort()');
  return after.startsWith('?.abort()') || isAsked || isAnswer;
}

/** @type {(mention: Mention) => boolean} As a request does that asks whether it is the latest. */
const isCompared = ({ before, after }) =>
  /^\s*[!=]==\s*(?!null|undefined)[\w$]/.test(after) || /[!=]==\s*[\w$.#]*$/.test(before);

/** @type {(side: Side, id: unknown, names: string[]) => boolean} A timer that is over, whose id code only ever sets or clears. */
export function isUnreadTimer(side, id, names) {
  const all = isSpentTimer(side, id) ? mentions(side, names) : [];
  return all.length > 0 && all.every((mention) => isSet(mention) || isCleared(mention));
}

/** @type {(sides: Side[], handle: object, names: string[]) => boolean} A request that is over, which today's code has let go. It would only abort it, or has come to ask whether one is under way. */
export function isUnreadRequest([recorded, today], handle, names) {
  if (!isSpentRequest(recorded, handle)) return false;
  const all = mentions(today, names);
  const isKept = all.some((mention) => isAssigned(mention) && !/^\s*=\s*(?:null|undefined)\b/.test(mention.after));
  const isBothAborted = all.some(isAborted) && mentions(recorded, names).some(isAborted);
  /** @type {(mention: Mention) => boolean} */
  const isHarmless = (it) => isSet(it) || isAborted(it) || isCompared(it) || it.after.startsWith('.signal');
  const isFlagNow = all.some(isTested) && !mentions(recorded, names).some(isTested);
  const mayAbortNothing = all.some((it) => it.after.startsWith('.abort(') && !isAborted(it));
  return isKept && ((isBothAborted && all.every(isHarmless)) || (isFlagNow && !mayAbortNothing));
}

/** @type {(sides: Side[], names: string[]) => boolean} A flag has become the handle of the work that it stood for, or else nothing. */
export function isFlagForHandle([recorded, today], names) {
  const [flags, handles] = [recorded, today].map((side) => mentions(side, names));
  /** @type {(all: Mention[], value: RegExp) => boolean} */
  const gets = (all, value) => all.some((mention) => isAssigned(mention) && value.test(mention.after));
  const isFlag = gets(flags, /^\s*=\s*true\b/) && !gets(flags, /^\s*=\s*(?!\s|true\b|false\b)/);
  const isHandle = gets(handles, /^\s*=\s*(?:new |[\w$.#]*\()/) && gets(handles, /^\s*=\s*(?:null|undefined)\b/);
  return isFlag && isHandle && !handles.some(({ after }) => /^\s*[!=]?=+\s*(?:true|false)\b/.test(after));
}

/** @type {(mention: Mention) => boolean} Whether code only asks if there is one. */
function isTested({ before, after }) {
  const isCondition = /(?:\b(?:if|while) ?\(|&&|\|\|)\s*[\w$.#]*$/.test(before) && /^\)\s*[^\s.;,)]/.test(after);
  const opensCondition = /\bif ?\([\w$.#]*$/.test(before) && /^\s*\|\|/.test(after);
  const isNegated = /!\s*[\w$.#]*$/.test(before) && !/^[.[(]/.test(after);
  return isCondition || opensCondition || isNegated || /^\s*(?:&&|\?(?![.?])|[!=]==?\s*null\b)/.test(after);
}

/** @type {(today: Side, names: string[]) => boolean} Today's code writes `null` for a handle, and only asks whether there is one. */
export function isNullForNoHandle(today, names) {
  const all = mentions(today, names);
  const isChosen = all.some(({ after }) => /^\s*[=:]\s*null\b/.test(after));
  return isChosen && all.some(isCleared) && all.every((it) => isSet(it) || isTested(it) || isCleared(it));
}
