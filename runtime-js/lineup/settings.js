// What an effect sets up for later. Scenes show the effect, but only a longer state would show these.

import { fieldsOf, parseExchange, steadyWords } from '../compare/effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{where: string, pattern: RegExp, words: (tape: Format.Tape, args: Format.Outgoing[]) => string}} Setting */

/** What an option says when it is left out. `attributes` follows from a filter. */
const IS_DEFAULT = /^(?:\w+: (?:false|null|undefined|0|\[0\]|"0(?:px|%)?(?: 0(?:px|%)?)*")|box: "content-box")$/;

const SCROLLS = /^"(?:call|set)",\d+,"scroll(?:To|By|IntoView(?:IfNeeded)?|Top|Left)?",/;

/** @type {Setting['words']} */
function optionsInWords(tape, [, options]) {
  const fields = fieldsOf(options);
  if (fields.attributeFilter) fields.attributes = true;
  const all = Object.entries(fields).map(([key, value = null]) => `${key}: ${steadyWords(tape, value)}`);
  return `{ ${all
    .filter((words) => !IS_DEFAULT.test(words))
    .sort()
    .join(', ')} }`;
}

/** @type {Setting[]} */
const SETTINGS = [
  {
    where: 'a new window',
    pattern: /^"call",0,"open",/,
    words: (_, args) =>
      /\bno(?:opener|referrer)\b/.test(`${args[2]}`) ? 'it has no opener' : 'it can reach its opener',
  },
  { where: "an observer's options", pattern: /^"call",\d+,"observe",/, words: optionsInWords },
  { where: "an observer's options", pattern: /^"new",\d+,"IntersectionObserver",/, words: optionsInWords },
];

/** @type {(side: Side, step: number, pattern: RegExp) => number[]} */
function effectsLike(side, step, pattern) {
  const [start, end] = side.rangeOf(step);
  const steps = side.session.tape.steps.slice(start, end);
  return steps.flatMap(({ do: text }, index) => (text && pattern.test(text) ? start + index : []));
}

/** @type {(sides: Side[], step: number, setting: Setting) => Finding[]} Only where both sides have it equally often. */
function otherSetting(sides, step, { where, pattern, words }) {
  const [recorded, today] = sides.map((side) => {
    const { tape } = side.session;
    const wordsAt = (/** @type {number} */ at) => words(tape, parseExchange(`${tape.steps[at].do}`)[3] ?? []);
    return effectsLike(side, step, pattern).map((at) => ({ at, words: wordsAt(at) }));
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
  ...SETTINGS.flatMap((setting) => otherSetting(sides, step, setting)),
  ...unrestored(sides, step),
  ...unscrolled(sides, step),
];
