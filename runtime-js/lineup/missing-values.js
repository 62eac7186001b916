// A wrong key gives `undefined`. No honest rewrite newly hands that to the host, whether or not a scene shows it.

import { parseExchange } from '../compare/effects.js';
import { hasOwnRule, isUnseen, memberOf } from './effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').LoneEffect} LoneEffect */

/** To take away what is not there does nothing. */
const GIVES_VALUES = /^"(?:call|new|set)",\d+,"(?!remove|delete)/;
/** What a missing value becomes in a text or a sum. Code in a text may ask for one. */
const TRACES = [/(?<![=!]=[\s'"\\]*)undefined/, /(?<!is)NaN/, /\[object Object\]/];
/** Another property may be one of many elements', and take `undefined` for false. `open` has a default for each argument. */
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

/** @type {(sides: Side[], step: number, lone: LoneEffect[]) => import('./effects.js').Finding[]} */
export function missingValues(sides, step, lone) {
  const [before, now] = sides;
  const isSuspect = (/** @type {LoneEffect} */ effect) => {
    const [text, maker] = [textOf(sides, effect), now.makers.get(effect.at)];
    // A new library tries the browser out with anything.
    const isApps = !!maker?.author && !(effect.at < now.session.tape.boot && now.versions.libraryOf(maker.fn));
    return GIVES_VALUES.test(text) && isApps && !isUnseen(now, effect.at) && !hasOwnRule(now, effect.at);
  };
  const recordedSteps = before.session.tape.steps.slice(...before.rangeOf(step));
  const newTraces = TRACES.filter((trace) => !recordedSteps.some((it) => it.do && trace.test(it.do)));
  for (const effect of lone.filter(({ side }) => side === 1)) {
    const text = textOf(sides, effect);
    const hasTrace = newTraces.some((trace) => trace.test(text));
    const mayLack = text.includes(UNDEFINED) && NEEDS_ARGUMENTS.test(effect.words);
    if (!(hasTrace || mayLack) || !isSuspect(effect)) continue;
    const alike = lone.filter(({ side, words }) => side === 0 && memberOf(words) === memberOf(effect.words));
    const counterpart = alike.find((other) => hasTrace || lacksArgument(textOf(sides, other), text));
    if (!hasTrace && !counterpart) continue;
    const { at, words: replayed } = effect;
    const recorded = counterpart?.words ?? 'no such effect';
    return [{ side: 1, at, fn: now.makers.get(at)?.author, where: 'a value that is missing', recorded, replayed }];
  }
  return [];
}
