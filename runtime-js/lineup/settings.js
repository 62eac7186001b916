// What an effect sets up for later. Scenes show the effect, but only a longer state would show these.

import { parseExchange } from '../compare/effects.js';
import { HALF_SEEN, LOADERS, SCROLLS, loaderAttribute } from './half-seen.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */

const ASKS_MEDIA = '"call",0,"matchMedia",';
const SAVES = /^"call",\d+,"save",/;
const RESTORES = /^"call",\d+,"restore",/;
const PUSHES = /^"call",\d+,"pushState",/;
const SETS_TITLE = /^"set",\d+,"title",/;
const EDITS_TEXT = /^"call",\d+,"execCommand",\["insertText",/;
const SETS_DRAG_IMAGE = /^"call",\d+,"setDragImage",/;
const LOOPS = /^"(?:set",\d+,"loop",\[true\]|call",\d+,"(?:set|toggle)Attribute",\["loop")/;
const LOADS = /^"(?:set",\d+,"(?:src|href)",|call",\d+,"setAttribute",\["(?:src|href)",)/;
const IN_ORDER = /^"set",\d+,"async",\[false\]/;
const PATTERNS = [
  SAVES,
  RESTORES,
  PUSHES,
  SETS_TITLE,
  EDITS_TEXT,
  SETS_DRAG_IMAGE,
  LOOPS,
  LOADS,
  ...HALF_SEEN.map(({ pattern }) => pattern),
];
const CONCERNS = new RegExp(PATTERNS.map(({ source }) => source).join('|'), 'i');

/** Effects whose loss a scene need not show: a short page does not scroll, and no scene has what can be undone. */
const LASTING = [
  { pattern: SCROLLS, where: 'scrolling', recorded: 'the code scrolls', replayed: 'it does not' },
  { pattern: EDITS_TEXT, where: 'an edit of a text', recorded: 'the user can undo it', replayed: 'the user cannot' },
  { pattern: SETS_DRAG_IMAGE, where: 'a drag', recorded: 'it has its own picture', replayed: 'it has none' },
  { pattern: LOOPS, where: 'a sound or a video', recorded: 'it loops', replayed: 'it does not' },
];
/** The same, where today's code still loads something. */
const SCRIPT_ORDER = { pattern: IN_ORDER, where: 'scripts', recorded: 'they run in order', replayed: 'they race' };
const LOAD_GUARDS = ['crossOrigin', 'integrity']
  .map(loaderAttribute)
  .map(({ pattern, where }) => ({ pattern, where, recorded: 'it is set', replayed: 'it is not' }));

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

/** @type {(sides: Side[], effects: Effect[][], rule: typeof LASTING[number]) => Finding[]} */
function gone(sides, effects, { pattern, ...words }) {
  const [recorded, today] = effects.map((all) => like(all, pattern));
  const { makers, versions } = sides[0];
  const at = recorded.find(({ at }) => !versions.isLoose(makers.get(at)?.fn))?.at;
  if (at === undefined || today.length > 0) return [];
  return [{ side: 0, at, fn: versions.todayOf(makers.get(at)?.author), ...words }];
}

/** @type {(sides: Side[], effects: Effect[][]) => Finding[]} In a sealed run, files come in order and from anywhere. */
function loadedOtherwise(sides, effects) {
  const { steps, hosts } = sides[1].session.tape;
  const classOf = (/** @type {Effect} */ { text }) => hosts[parseExchange(text)[1]][2];
  const loads = like(effects[1], LOADS).filter((effect) => LOADERS.test(classOf(effect)));
  const scripts = loads.filter((effect) => classOf(effect) === 'HTMLScriptElement');
  const race = scripts.some(
    ({ at }, index) => index > 0 && !steps.slice(scripts[index - 1].at, at).some((it) => it.turn),
  );
  const rules = [...(race ? [SCRIPT_ORDER] : []), ...(loads.length > 0 ? LOAD_GUARDS : [])];
  return rules.flatMap((rule) => gone(sides, effects, rule));
}

/** @type {(sides: Side[], effects: Effect[][]) => Finding[]} The entry that is left keeps the title that the page has then. */
function retitled(sides, effects) {
  const pushes = effects.map((all) => like(all, PUSHES)[0]?.at);
  const [recorded, today] = sides.map(({ session: { tape } }, side) => {
    const isOfPage = (/** @type {Effect} */ { text }) => tape.hosts[parseExchange(text)[1]][2] === 'HTMLDocument';
    const titles = like(effects[side], SETS_TITLE).filter(isOfPage);
    if (titles.length === 0 || pushes[side] === undefined) return undefined;
    const last = titles.findLast(({ at }) => at < pushes[side]);
    return last ? `${JSON.stringify(parseExchange(last.text)[3]?.[0])}, before pushState` : 'it is set after pushState';
  });
  if (!recorded || !today || recorded === today) return [];
  const at = pushes[1];
  return [{ side: 1, at, fn: sides[1].makers.get(at)?.author, where: 'the title', recorded, replayed: today }];
}

/** @type {(sides: Side[], step: number) => Finding[]} */
export function compareSettings(sides, step) {
  const effects = sides.map((side) => effectsIn(side, step));
  return [
    ...HALF_SEEN.flatMap((rule) => otherSetting(sides, effects, rule)),
    ...unrestored(sides, effects),
    ...LASTING.flatMap((rule) => gone(sides, effects, rule)),
    ...loadedOtherwise(sides, effects),
    ...retitled(sides, effects),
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
