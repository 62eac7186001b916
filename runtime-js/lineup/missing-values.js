// A wrong key gives `undefined`. No honest rewrite newly hands that to the host, whether or not a scene shows it.

import { parseExchange } from '../compare/effects.js';
import { hasOwnRule, isUnseen, memberOf } from './effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').LoneEffect} LoneEffect */

/** To take away what is not there does nothing. */
const GIVES_VALUES = /^"(?:call|new|set)",\d+,"(?!remove|delete)/;
/** What a missing value becomes in a text or a sum. Code in a text may ask for one. */
const TRACES = [/undefined(?<![=!]=[\s'"\\]*undefined)/, /(?<!is)NaN/, /\[object Object\]/];
/** Calls and styles. Other properties take `undefined` for false, and `open` and `pushState` have defaults. */
const NEEDS_ARGUMENTS = /^(?:CSSStyle\w+\.\w+ = |(?!window\.open|History\.)[\w. ]+\()/;
const UNDEFINED = '["u"]';

/** @type {(sides: Side[], effect: LoneEffect) => string} */
const textOf = (sides, { side, at }) => `${sides[side].session.tape.steps[at].do}`;

/** @type {(value: unknown) => boolean} Options and flags have defaults. */
const isTelling = (value) => !!value && (typeof value === 'string' || typeof value === 'number');

/** @type {(recorded: string, today: string) => boolean} Whether two effects differ only in texts or numbers that are now `undefined`. */
function lacksArgument(recorded, today) {
  const [was = [], is = []] = [recorded, today].map((text) => parseExchange(text)[3]);
  const others = is.flatMap((value, at) => (JSON.stringify(value) === JSON.stringify(was[at]) ? [] : at));
  const isLost = (/** @type {number} */ at) => isTelling(was[at]) && JSON.stringify(is[at]) === UNDEFINED;
  return others.length > 0 && others.every(isLost);
}

/** @type {(today: Side, at: number) => boolean} Whether edited code made it, and only scenes vouch for it. */
function isSuspect(today, at) {
  const { tape } = today.session;
  const maker = today.makers.get(at);
  // A new library tries the browser out with anything.
  const isApps = !!maker?.author && !(at < tape.boot && today.versions.libraryOf(maker.fn));
  return isApps && GIVES_VALUES.test(`${tape.steps[at].do}`) && !isUnseen(today, at) && !hasOwnRule(today, at);
}

/** @type {(lone: LoneEffect[], side: number) => LoneEffect[]} A loop may make thousands that read alike. */
const distinct = (lone, side) => [
  ...new Map(lone.filter((it) => it.side === side).map((it) => [it.words, it])).values(),
];

/** @type {(sides: Side[], step: number, lone: LoneEffect[]) => import('./effects.js').Finding[]} */
export function missingValues(sides, step, lone) {
  const [before, now] = sides;
  const [was, is] = [distinct(lone, 0), distinct(lone, 1)];
  const recordedSteps = before.session.tape.steps.slice(...before.rangeOf(step));
  const todaysTraces = TRACES.filter((trace) => is.some((effect) => trace.test(textOf(sides, effect))));
  const newTraces = todaysTraces.filter((trace) => !recordedSteps.some((it) => it.do && trace.test(it.do)));
  for (const effect of is) {
    const text = textOf(sides, effect);
    const hasTrace = newTraces.some((trace) => trace.test(text));
    const mayLack = text.includes(UNDEFINED) && NEEDS_ARGUMENTS.test(effect.words);
    if (!(hasTrace || mayLack) || !isSuspect(now, effect.at)) continue;
    const member = memberOf(effect.words);
    const alike = was.filter(({ words }) => memberOf(words) === member);
    const counterpart = alike.find((other) => hasTrace || lacksArgument(textOf(sides, other), text));
    if (!hasTrace && !counterpart) continue;
    const { at, words: replayed } = effect;
    const recorded = counterpart?.words ?? 'no such effect';
    return [{ side: 1, at, fn: now.makers.get(at)?.author, where: 'a value that is missing', recorded, replayed }];
  }
  return [];
}
