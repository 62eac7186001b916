// A variable may start as `null` where it started as `undefined`, or the reverse, if code does not tell them apart.

import { isAssigned, isInComment, isMember, mentionsOf } from './mentions.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./program.js').Program} Program */

const CLEARS = /clear(?:Timeout|Interval)\($/;
const ASKS_FOR_BOTH = /([\w$]+) ?[!=]== ?(?:null|undefined) ?(?:\|\||&&) ?\1 ?[!=]== ?(?:null|undefined)/;

/** @type {(program: Program, name: string) => Mention[]} Those that ask for both at once are left out. */
function usesOf(program, name) {
  const uses = mentionsOf(program, name).filter((it) => !isMember(it) || it.before.endsWith('window.'));
  const lineAround = (/** @type {Mention} */ it) => it.before.split('\n').at(-1) + name + it.after.split('\n')[0];
  return uses.filter((it) => !isInComment(it) && ASKS_FOR_BOTH.exec(lineAround(it))?.[1] !== name);
}

/** @type {(mention: Mention) => string | undefined} The one of the two that it alone lets pass. */
function askedFor({ before, after }) {
  if (/typeof $/.test(before)) return /^\s*[!=]==?\s*['"]undefined/.test(after) ? 'undefined' : undefined;
  return /^\s*[!=]==\s*(null|undefined)\b/.exec(after)?.[1];
}

/** @type {(mention: Mention) => boolean} It is declared, set, tested for truth or looked into. */
function isBlind(mention) {
  const { before, after } = mention;
  const isDeclared =
    /(?:\b(?:var|let) (?:[^;()[\]{}]*,\s*)?|[\w$] = [^;()[\]{}]*,\s*)$/.test(before) && /^[,;\n]/.test(after);
  const isCondition = /(?:\b(?:if|while) ?\(|!)$/.test(before) && /^\s*(?:[),;]|\|\|)/.test(after);
  const isUsed = /^(?:[.[(]|\s*(?:&&|\|\||\?|[!=]=\s*(?:null|undefined)\b))/.test(after);
  return isDeclared || isAssigned(mention) || isCondition || isUsed || CLEARS.test(before);
}

/** @type {(program: Program, name: string, old: null | undefined) => boolean} Whether code still asks for the old one, or asks for the new one and sets the old. */
export function isHalfChanged(program, name, old) {
  const uses = usesOf(program, name);
  const asked = uses.flatMap((use) => askedFor(use) ?? []);
  const setsOld = uses.some(({ after }) => /^\s*=\s*(\w+)/.exec(after)?.[1] === `${old}`);
  return asked.includes(`${old}`) || (asked.length > 0 && setsOld);
}

/** @type {(program: Program, name: string, old: null | undefined) => boolean} Code may also ask whether a timer is set. */
export function isEitherNothing(program, name, old) {
  const uses = usesOf(program, name);
  const isTimer = uses.some(({ before }) => CLEARS.test(before));
  return !isHalfChanged(program, name, old) && uses.every((use) => isBlind(use) || (isTimer && askedFor(use)));
}
