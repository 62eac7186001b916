// Scenes leave out the code in `on…` attributes, and a state fires few of them. Each must still hand over the same values.

import { attributesAt } from '../offline/attributes.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./versions.js').Versions} Versions */
/** @typedef {{name: string, args: string[]}} Call */
/** @typedef {{exists: boolean, isUnedited: boolean, hasRun: boolean}} Callee Today's functions of one name. */

const TEXT = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/.source;
const CALL = new RegExp(`([\\w$]+)\\(((?:${TEXT}|[^()'"])*)\\)`, 'g');
const ARGUMENT = new RegExp(`(?:${TEXT}|[^,'"])+`, 'g');
const KINDS = { number: /^['"]?-?[\d.]+['"]?$/, text: /^['"]/, flag: /^(?:true|false)$/ };
const VARIABLE = /^(?!this$|event$|null$)[a-z_$][\w$]*$/i;

/** @type {(side: Side, step: number) => Map<string, string>} The code of each, by its place and its event. */
function attributesAfter(side, step) {
  const attributes = attributesAt(side.session.tape, side.rangeOf(step)[1]);
  return new Map(attributes.map(({ place, event, source }) => [`on${event} at ${place}`, source]));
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

/** @type {(versions: Versions, today: Side) => (name: string) => Callee} Each row of a list asks about the same few. */
function calleesOf(versions, { session }) {
  /** @type {Map<string, Callee>} */
  const known = new Map();
  return (name) => {
    let callee = known.get(name);
    if (callee) return callee;
    const named = versions.today.functions.filter(({ label }) => label === name || label.endsWith(`.${name}`));
    callee = {
      exists: named.length > 0,
      isUnedited: named.length > 0 && !named.some((fn) => versions.isChanged(fn)),
      hasRun: named.some(({ index }) => session.callCounts[index] > 0),
    };
    known.set(name, callee);
    return callee;
  };
}

/** @type {(calleeOf: (name: string) => Callee, was: Call, is: Call) => boolean} */
function isSlip(calleeOf, was, is) {
  const { exists, isUnedited, hasRun } = calleeOf(is.name);
  if (was.name !== is.name) return isUnedited && calleeOf(was.name).isUnedited;
  // An edited function may take its values in another sense, and a state that fires it vouches for that.
  const isVouchedFor = !isUnedited && hasRun;
  if (!exists || isVouchedFor || was.args.length !== is.args.length) return false;
  return was.args.some((argument, at) => isOtherValue(argument, is.args[at]));
}

/** @type {(versions: Versions, sides: Side[]) => import('./effects.js').Finding[]} After the last step, when it is known what has run. */
export function compareAttributes(versions, sides) {
  const calleeOf = calleesOf(versions, sides[1]);
  for (let step = 0; step <= sides[1].step; step++) {
    const [before, now] = sides.map((side) => attributesAfter(side, step));
    for (const [place, recorded] of before) {
      const replayed = now.get(place) ?? recorded;
      if (replayed === recorded) continue;
      const [was, is] = [recorded, replayed].map(callsIn);
      if (was.length !== is.length || !was.some((call, at) => isSlip(calleeOf, call, is[at]))) continue;
      const where = `the code in an attribute ${place.split(' ')[0]}`;
      return [{ side: 1, at: Math.max(0, sides[1].rangeOf(step)[1] - 1), fn: undefined, where, recorded, replayed }];
    }
  }
  return [];
}
