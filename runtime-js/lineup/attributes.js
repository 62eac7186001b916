// Scenes leave out the code in `on…` attributes, and a state fires few of them. Each must still hand over the same values.

import { factList } from '../offline/tape.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./versions.js').Versions} Versions */

/** A text or a number, which a rewrite may spell as either. */
const VALUE = /(["'`])((?:\\.|(?!\1).)*)\1|(?<![\w$])(-?\d[\d.]*|undefined|NaN)(?![\w$])/gs;
const CALLEE = /(?<![\w$.])[a-z_$][\w$]*(?=\()/gi;

/** @type {(side: Side, step: number) => Map<string, string>} The code of each, by its place and its event. */
function attributesAfter(side, step) {
  const rows = factList(side.session.tape, '"attributes",0,""', side.rangeOf(step)[1]).map((row) => Object(row));
  return new Map(rows.map(([, place, , event, source]) => [`on${event} at ${place}`, source]));
}

/** @type {(side: Side, source: string) => boolean} */
const hasFired = ({ session: { tape } }, source) =>
  tape.steps.some((step) => step.turn === 'handler' && step.with?.[0] === source);

/** @type {(own: string[], others: string[]) => string | undefined} */
const lone = (own, others) => own.find((item) => !others.includes(item));

/** @type {(sources: string[]) => boolean} A value that only comes or goes may be another signature. */
function hasOtherValue(sources) {
  const valuesOf = (/** @type {string} */ source) =>
    Array.from(source.matchAll(VALUE), ([, , text, word]) => text?.replaceAll('\\', '') ?? word);
  const [was, is] = sources.map(valuesOf);
  return lone(was, is) !== undefined && lone(is, was) !== undefined;
}

/** @type {(versions: Versions, sources: string[]) => boolean} Both versions have both functions, and one has taken the other's place. */
function hasOtherCallee(versions, sources) {
  const [was, is] = sources.map((source) => source.match(CALLEE) ?? []);
  const isUnedited = (/** @type {string | undefined} */ name) =>
    versions.today.functions.some((fn) => fn.label === name && fn.id === name && !versions.isChanged(fn));
  return isUnedited(lone(was, is)) && isUnedited(lone(is, was));
}

/** @type {(versions: Versions, sides: Side[], step: number) => import('./effects.js').Finding[]} */
export function compareAttributes(versions, sides, step) {
  const [before, now] = sides.map((side) => attributesAfter(side, step));
  for (const [place, recorded] of before) {
    const replayed = now.get(place) ?? recorded;
    if (replayed === recorded || hasFired(sides[0], recorded)) continue;
    if (!hasOtherValue([recorded, replayed]) && !hasOtherCallee(versions, [recorded, replayed])) continue;
    const where = `the attribute ${place.split(' ')[0]}, which this state does not fire`;
    return [{ side: 1, at: Math.max(0, sides[1].rangeOf(step)[1] - 1), fn: undefined, where, recorded, replayed }];
  }
  return [];
}
