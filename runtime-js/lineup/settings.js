// What an effect sets up for later. Scenes show the effect, but only a longer state would show these.

import { parseExchange } from '../compare/effects.js';
import { HALF_SEEN, SCROLLS } from './half-seen.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */

const ASKS_MEDIA = '"call",0,"matchMedia",';

/** @type {(side: Side, step: number, pattern: RegExp) => number[]} */
function effectsLike(side, step, pattern) {
  const [start, end] = side.rangeOf(step);
  const steps = side.session.tape.steps.slice(start, end);
  return steps.flatMap(({ do: text }, index) => (text && pattern.test(text) ? start + index : []));
}

/** @type {(sides: Side[], step: number, effect: import('./half-seen.js').HalfSeen) => Finding[]} Only where both sides have it equally often. */
function otherSetting(sides, step, { where, pattern, on, words }) {
  const [recorded, today] = sides.map((side) => {
    const { tape } = side.session;
    return effectsLike(side, step, pattern).flatMap((at) => {
      const [, target, key, args = []] = parseExchange(`${tape.steps[at].do}`);
      return !on || on.test(tape.hosts[target][2]) ? { at, words: words(args, key, tape) } : [];
    });
  });
  const was = recorded.find((a) => !today.some((b) => a.words === b.words));
  const is = today.find((b) => !recorded.some((a) => a.words === b.words));
  if (!was || !is || recorded.length !== today.length) return [];
  return [
    { side: 1, at: is.at, fn: sides[1].makers.get(is.at)?.author, where, recorded: was.words, replayed: is.words },
  ];
}

/** @type {(sides: Side[], step: number) => Finding[]} What a canvas is left with reaches each later drawing. */
function unrestored(sides, step) {
  const saves = sides.map((side) => effectsLike(side, step, /^"call",\d+,"save",/));
  const [was, is] = sides.map(
    (side, at) => saves[at].length - effectsLike(side, step, /^"call",\d+,"restore",/).length,
  );
  if (is <= Math.max(was, 0)) return [];
  const at = Number(saves[1].at(-1));
  const where = 'the saved states of a canvas that are not restored';
  return [{ side: 1, at, fn: sides[1].makers.get(at)?.author, where, recorded: `${was}`, replayed: `${is}` }];
}

/** @type {(sides: Side[], step: number) => Finding[]} A page that is short, or at its top, does not show that it is scrolled. */
function unscrolled(sides, step) {
  const [recorded, today] = sides.map((side) => effectsLike(side, step, SCROLLS));
  const { makers, versions } = sides[0];
  const at = recorded.find((at) => !versions.isLoose(makers.get(at)?.fn));
  if (at === undefined || today.length > 0) return [];
  const fn = versions.todayOf(makers.get(at)?.author);
  return [{ side: 0, at, fn, where: 'scrolling', recorded: 'the code scrolls', replayed: 'it does not' }];
}

/** @type {(sides: Side[], step: number) => Finding[]} */
export const compareSettings = (sides, step) => [
  ...HALF_SEEN.flatMap((effect) => otherSetting(sides, step, effect)),
  ...unrestored(sides, step),
  ...unscrolled(sides, step),
];

/** @type {(versions: unknown, sides: Side[]) => Finding[]} A state has few sizes, and another breakpoint may lie between the same two. */
export function compareBreakpoints(_versions, sides) {
  const [recorded, today] = sides.map(({ session: { tape } }) => {
    const questions = Object.keys(tape.reads).filter((question) => question.startsWith(ASKS_MEDIA));
    return questions.map((question) => `${parseExchange(question)[3]?.[0]}`);
  });
  const numbersIn = (/** @type {string} */ query) => `${query.match(/[\d.]+/g)}`;
  /** @type {(own: string[], others: string[]) => string | undefined} */
  const lone = (own, others) => own.find((query) => !others.some((other) => numbersIn(other) === numbersIn(query)));
  const [was, is] = [lone(recorded, today), lone(today, recorded)];
  return was && is ? [{ side: 1, at: 0, fn: undefined, where: 'a media query', recorded: was, replayed: is }] : [];
}
