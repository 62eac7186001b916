// Scenes leave out the code in `on…` attributes, and a state fires few of them. Each must still hand over the same values.

import { factList } from '../offline/tape.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./versions.js').Versions} Versions */
/** @typedef {{name: string, args: string[]}} Call */

const TEXT = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/.source;
const CALL = new RegExp(`([\\w$]+)\\(((?:${TEXT}|[^()'"])*)\\)`, 'g');
const ARGUMENT = new RegExp(`(?:${TEXT}|[^,'"])+`, 'g');
const KINDS = { number: /^['"]?-?[\d.]+['"]?$/, text: /^['"]/, flag: /^(?:true|false)$/ };
const VARIABLE = /^(?!this$|event$|null$)[a-z_$][\w$]*$/i;

/** @type {(side: Side, step: number) => Map<string, string>} The code of each, by its place and its event. */
function attributesAfter(side, step) {
  const rows = factList(side.session.tape, '"attributes",0,""', side.rangeOf(step)[1]).map((row) => Object(row));
  return new Map(rows.map(([, place, , event, source]) => [`on${event} at ${place}`, source]));
}

/** @type {(source: string) => Call[]} */
const callsIn = (source) =>
  Array.from(source.matchAll(CALL), ([, name, list]) => ({
    name,
    args: (list.match(ARGUMENT) ?? []).map((argument) => argument.trim()),
  }));

/** @type {(argument: string) => string | undefined} None unless it is a plain value. */
const kindOf = (argument) => Object.entries(KINDS).find(([, form]) => form.test(argument))?.[0];

/** @type {(was: string, is: string) => boolean} A value of another kind may be for another signature. */
function isOtherValue(was, is) {
  if (!kindOf(was)) return false;
  const bare = (/** @type {string} */ argument) => argument.replace(/^['"]|['"]$|\\/g, '');
  return kindOf(is) ? kindOf(was) === kindOf(is) && bare(was) !== bare(is) : VARIABLE.test(is) && is !== bare(was);
}

/** @type {(versions: Versions, today: Side, was: Call, is: Call) => boolean} */
function isSlip(versions, { session }, was, is) {
  const named = (/** @type {Call} */ { name }) =>
    versions.today.functions.filter(({ label }) => label === name || label.endsWith(`.${name}`));
  const isUnedited = (/** @type {Call} */ call) =>
    named(call).length > 0 && !named(call).some((fn) => versions.isChanged(fn));
  if (was.name !== is.name) return isUnedited(was) && isUnedited(is);
  // An edited function may take its values in another sense, and a state that fires it vouches for that.
  const isVouchedFor = !isUnedited(is) && named(is).some(({ index }) => session.callCounts[index] > 0);
  if (named(is).length === 0 || isVouchedFor || was.args.length !== is.args.length) return false;
  return was.args.some((argument, at) => isOtherValue(argument, is.args[at]));
}

/** @type {(versions: Versions, sides: Side[]) => import('./effects.js').Finding[]} After the last step, when it is known what has run. */
export function compareAttributes(versions, sides) {
  for (let step = 0; step <= sides[1].step; step++) {
    const [before, now] = sides.map((side) => attributesAfter(side, step));
    for (const [place, recorded] of before) {
      const replayed = now.get(place) ?? recorded;
      if (replayed === recorded) continue;
      const [was, is] = [recorded, replayed].map(callsIn);
      if (was.length !== is.length || !was.some((call, at) => isSlip(versions, sides[1], call, is[at]))) continue;
      const where = `the code in an attribute ${place.split(' ')[0]}`;
      return [{ side: 1, at: Math.max(0, sides[1].rangeOf(step)[1] - 1), fn: undefined, where, recorded, replayed }];
    }
  }
  return [];
}
