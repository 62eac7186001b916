// Effects that no scene shows may be the same and come in another order, as `cancel` after `speak`.

import { parseExchange } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';
import { isUnseen, wordsOf } from './effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {{at: number, words: string[]}} Calls Those on one object, and where they start. */

/** These build a graph or a schedule, which is the same in any order. */
const COMMUTES = /^(?:Audio(?:Context|Param)\.|\w+Node\.)/;

/** @type {(side: Side, step: number) => Calls[]} */
function callsIn(side, step) {
  const [start, end] = side.rangeOf(step);
  /** @type {Map<number, Calls>} */
  const byObject = new Map();
  /** @type {Map<number | undefined, string>} An object among the arguments is known by how it was made. */
  const made = new Map();
  for (let at = start; at < end; at++) {
    const { do: text, got } = side.session.tape.steps[at];
    if (text?.startsWith('"new",')) made.set(hostId(got), text);
    if (!text?.startsWith('"call",') || !isUnseen(side, at)) continue;
    const [, target, key, args = []] = parseExchange(text);
    const words = wordsOf(side, text);
    // The window's functions have nothing to do with one another.
    if (COMMUTES.test(words) || (target === 0 && key !== 'postMessage')) continue;
    const calls = byObject.get(target) ?? { at, words: [] };
    const origins = args.flatMap((value) => (hostId(value) && made.get(hostId(value))) || []);
    calls.words.push([words, ...origins.map((origin) => wordsOf(side, origin))].join(' of '));
    byObject.set(target, calls);
  }
  return [...byObject.values()];
}

/** @type {(calls: Calls) => string} */
const inOrder = ({ words }) => words.join(', then ');

/** @type {(calls: Calls) => string} */
const inAnyOrder = ({ words }) => words.toSorted().join('\n');

/** @type {(sides: Side[], step: number) => import('./effects.js').Finding[]} */
export function compareOrder(sides, step) {
  const [recorded, today] = sides.map((side) => callsIn(side, step));
  const known = new Set(recorded.map(inOrder));
  const byContent = new Map(recorded.map((calls) => [inAnyOrder(calls), calls]));
  return today.flatMap((is) => {
    const was = known.has(inOrder(is)) ? undefined : byContent.get(inAnyOrder(is));
    if (!was) return [];
    const fn = sides[1].makers.get(is.at)?.author;
    const where = 'the order of effects that scenes do not show';
    return { side: 1, at: is.at, fn, where, recorded: inOrder(was), replayed: inOrder(is) };
  });
}
