// The effects that only one side has. Scenes vouch for those that they observe; any other is a change.

import { describeExchange, fieldsOf, isSharedHost, parseExchange, sortedFieldsOf } from '../compare/effects.js';
import { effectOf } from '../offline/deviations.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {{side: number, at: number, fn: Fn | undefined, where: string, recorded: string, replayed: string}} Finding */
/** @typedef {{side: number, at: number, words: string}} LoneEffect */

/** These have rules of their own, or are for the host to act on. */
const JUDGED_ELSEWHERE =
  /^(?:(?:add|remove)EventListener|(?:set|clear)(?:Timeout|Interval)|(?:request|cancel)(?:AnimationFrame|IdleCallback)|queueMicrotask|return)$/;
/** Going through a collection of the host's changes only the iterator. */
const ITERATES = /^(?:(?:FormData|Headers|URLSearchParams)\.(?:entries|forEach|keys|values)|\w+ Iterator\.next)$/;
const FORMATTER = /^new (?:Collator|DateTimeFormat|NumberFormat)\(/;
const SETS_HANDLER = /^"set",\d+,"on[a-z]+",\[\["f"/;
/** Its address counts as a `src` does. */
export const NEW_AUDIO = /^"new",\d+,"Audio",/;
/** Scenes have only the texts among its arguments. A library's object has functions, and goes with that library. */
const LOGS_DATA = /^"call",\d+,"error",(?!.*\["f"\]).*\["(?:a|o|m|set)",/;

/** @type {(args: Format.Outgoing[]) => Format.Outgoing[]} `postMessage` takes its settings one by one, or as an object. */
function withOriginAsText([message, settings, ...rest]) {
  const { targetOrigin, transfer } = fieldsOf(settings);
  const given = targetOrigin || transfer ? [targetOrigin, transfer] : [settings, ...rest];
  return [message, ...given].filter((value) => value !== undefined);
}

/** @type {(value: Format.Outgoing) => Format.Outgoing} The host reads its options by name. */
function withSortedKeys(value) {
  const fields = sortedFieldsOf(value);
  return fields.length > 1 ? /** @type {Format.Outgoing} */ (['o', ...fields.flat()]) : value;
}

/** @type {(side: Side, text: string) => string} Without what differs from tape to tape: the numbers of objects and steps. */
export function wordsOf({ session: { tape } }, text) {
  const [operation, target, key, args = []] = parseExchange(text);
  const plain = key === 'postMessage' ? withOriginAsText(args) : args.map(withSortedKeys);
  // A function of another frame's script may be renamed. That frame's tape tells which one ran.
  const isShared = operation === 'call' && isSharedHost(tape, target);
  const bare = JSON.stringify([operation, target, isShared ? 'method' : key, plain]).slice(1, -1);
  const numbered = describeExchange(tape, bare.replaceAll(tape.origin, ''), Infinity);
  const unprefixed = numbered.replace(/^([\w#]+\.)webkit([A-Z])/, (_, holder, letter) => holder + letter.toLowerCase());
  return unprefixed.replace(/("(?:[^"\\]|\\.)*")|(?<=\w)#\d+/g, '$1');
}

/** @type {(words: string) => string} */
export const memberOf = (words) => words.split(/[(=]/, 1)[0];

/** @type {(sides: Side[], step: number) => LoneEffect[]} In any order. */
export function loneEffects(sides, step) {
  const all = sides.flatMap((each, side) => {
    const [start, end] = each.rangeOf(step);
    const steps = each.session.tape.steps.slice(start, end);
    return steps.flatMap(({ do: text }, i) => {
      const at = start + i;
      return text ? [{ side, at, words: wordsOf(each, each.uncut.get(at) ?? text) }] : [];
    });
  });
  const counts = [new Map(), new Map()];
  for (const { side, words } of all) counts[side].set(words, (counts[side].get(words) ?? 0) + 1);
  return all.filter(({ side, words }) => {
    const left = counts[1 - side].get(words) ?? 0;
    counts[1 - side].set(words, left - 1);
    return left <= 0;
  });
}

/** @type {(side: Side, at: number) => boolean} */
export function hasOwnRule({ session: { tape } }, at) {
  const text = `${tape.steps[at].do}`;
  return JUDGED_ELSEWHERE.test(effectOf(tape, at, text).member) || SETS_HANDLER.test(text) || NEW_AUDIO.test(text);
}

/** @type {(side: Side, at: number) => boolean} Whether neither scenes nor a rule of its own vouch for an effect. */
export function isUnseen(side, at) {
  const { session, makers, versions } = side;
  const { tape } = session;
  const text = `${tape.steps[at].do}`;
  const { observed, member, interface: holder } = effectOf(tape, at, text);
  if (ITERATES.test(`${holder}.${member}`)) return false;
  const maker = makers.get(at);
  // A library tries the browser out while it loads.
  const isTrial = at < tape.boot && versions.isLoose(maker?.fn) && !maker?.author;
  return !(observed || isTrial || hasOwnRule(side, at));
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[], lone: LoneEffect[]) => Finding[]} */
export function unobserved(versions, sides, lone) {
  const logs = lone.filter(({ side, at }) => LOGS_DATA.test(`${sides[side].session.tape.steps[at].do}`));
  const hasOtherLogs = new Set(logs.map(({ side }) => side)).size > 1;
  return lone.flatMap((effect) => {
    const { side, at, words } = effect;
    // A formatter may stand for `toLocaleString`, which is no effect.
    const isFormatter = FORMATTER.test(words) && !lone.some((it) => it.side !== side && FORMATTER.test(it.words));
    const isOtherLog = hasOtherLogs && logs.includes(effect);
    if (isFormatter || !(isOtherLog || isUnseen(sides[side], at))) return [];
    const [recorded, replayed] = side === 0 ? [words, 'no such effect'] : ['no such effect', words];
    const where = 'an effect that scenes do not show';
    return [{ side, at, fn: versions.todayOf(sides[side].makers.get(at)?.author), where, recorded, replayed }];
  });
}
