// What an effect sets up for later. Scenes show the effect, but only a longer state would show these.

import { parseExchange } from '../compare/effects.js';
import { HALF_SEEN, SCROLLS } from './half-seen.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */

const ASKS_MEDIA = '"call",0,"matchMedia",';
const SAVES = /^"call",\d+,"save",/;
const RESTORES = /^"call",\d+,"restore",/;
const PATTERNS = [SAVES, RESTORES, ...HALF_SEEN.map(({ pattern }) => pattern)];
const CONCERNS = new RegExp(PATTERNS.map(({ source }) => source).join('|'), 'i');

/** @typedef {{at: number, text: string}} Effect */

/** @type {(side: Side, step: number) => Effect[]} Those that any rule here may concern. */
function effectsIn(side, step) {
  const [start, end] = side.rangeOf(step);
  const steps = side.session.tape.steps.slice(start, end);
  return steps.flatMap(({ do: text }, index) => (text && CONCERNS.test(text) ? { at: start + index, text } : []));
}

/** @type {(effects: Effect[], pattern: RegExp) => Effect[]} */
const like = (effects, pattern) => effects.filter(({ text }) => pattern.test(text));

/** @type {(sides: Side[], effects: Effect[][], rule: import('./half-seen.js').HalfSeen) => Finding[]} One that only comes or goes is left to scenes. */
function otherSetting(sides, effects, { where, pattern, on, words, isDivisible }) {
  const [recorded, today] = sides.map(({ session: { tape } }, side) =>
    like(effects[side], pattern).flatMap(({ at, text }) => {
      const [, target, key, args = []] = parseExchange(text);
      return !on || on.test(tape.hosts[target][2]) ? { at, words: words(args, key, tape) } : [];
    }),
  );
  /** @type {(effect: {words: string}) => string[]} */
  const partsOf = ({ words }) => (isDivisible && recorded.length !== today.length ? words.split(' ') : [words]);
  const [wasSaid, isSaid] = [recorded, today].map((all) => new Set(all.flatMap(partsOf)));
  const was = recorded.find((effect) => partsOf(effect).some((part) => !isSaid.has(part)));
  const is = today.find((effect) => partsOf(effect).some((part) => !wasSaid.has(part)));
  if (!was || !is) return [];
  return [
    { side: 1, at: is.at, fn: sides[1].makers.get(is.at)?.author, where, recorded: was.words, replayed: is.words },
  ];
}

/** @type {(sides: Side[], effects: Effect[][]) => Finding[]} What a canvas is left with reaches each later drawing. */
function unrestored(sides, effects) {
  const [was, is] = effects.map((all) => like(all, SAVES).length - like(all, RESTORES).length);
  if (is <= Math.max(was, 0)) return [];
  const at = Number(like(effects[1], SAVES).at(-1)?.at);
  const where = 'the saved states of a canvas that are not restored';
  return [{ side: 1, at, fn: sides[1].makers.get(at)?.author, where, recorded: `${was}`, replayed: `${is}` }];
}

/** @type {(sides: Side[], effects: Effect[][]) => Finding[]} A page that is short, or at its top, does not show that it is scrolled. */
function unscrolled(sides, effects) {
  const [recorded, today] = effects.map((all) => like(all, SCROLLS));
  const { makers, versions } = sides[0];
  const at = recorded.find(({ at }) => !versions.isLoose(makers.get(at)?.fn))?.at;
  if (at === undefined || today.length > 0) return [];
  const fn = versions.todayOf(makers.get(at)?.author);
  return [{ side: 0, at, fn, where: 'scrolling', recorded: 'the code scrolls', replayed: 'it does not' }];
}

/** @type {(sides: Side[], step: number) => Finding[]} */
export function compareSettings(sides, step) {
  const effects = sides.map((side) => effectsIn(side, step));
  return [
    ...HALF_SEEN.flatMap((rule) => otherSetting(sides, effects, rule)),
    ...unrestored(sides, effects),
    ...unscrolled(sides, effects),
  ];
}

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
