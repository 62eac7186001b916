// What the app offers to code that no state has: an event that nobody hears, and the opener of a new window.

import { fieldsOf, parseExchange } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, words: string, isHeard: boolean}} Dispatch */

const CONCERNS = /^"(?:new",\d+,"(?:Custom)?Event|call",\d+,"(?:init(?:Custom)?Event|dispatchEvent))",/;

/** @type {(type: unknown, bubbles: unknown, detail: Format.Outgoing | undefined) => string} Host objects have other numbers on each tape. */
function eventInWords(type, bubbles, detail) {
  const text = JSON.stringify(detail ?? null).replace(/\["h",\d+\]/g, 'host');
  return `${type}${bubbles === true ? ', which bubbles' : ''}${text === 'null' || text === '["u"]' ? '' : `, with ${text}`}`;
}

/** @type {(side: Side, step: number) => Dispatch[]} Of the events that the app has made in this step. */
function dispatchesOf(side, step) {
  const { steps } = side.session.tape;
  const [start, end] = side.rangeOf(step);
  /** @type {Map<number | undefined, string>} */
  const made = new Map();
  return steps.slice(start, end).flatMap(({ do: text, got }, index) => {
    if (!text || !CONCERNS.test(text)) return [];
    const [operation, target, key, args = []] = parseExchange(text);
    const { bubbles, detail } = fieldsOf(args[1]);
    if (operation === 'new') made.set(hostId(got), eventInWords(args[0], bubbles, detail));
    else if (key !== 'dispatchEvent') made.set(target, eventInWords(args[0], args[1], args[3]));
    const words = key === 'dispatchEvent' && made.get(hostId(args[0]));
    return words ? { at: start + index, words, isHeard: steps[start + index + 1]?.in === start + index } : [];
  });
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[], step: number) => Finding[]} */
function lostEvents(versions, sides, step) {
  const [recorded, today] = sides.map((side) => dispatchesOf(side, step));
  return recorded.flatMap(({ at, words, isHeard }) => {
    const maker = sides[0].makers.get(at);
    if (isHeard || versions.isLoose(maker?.fn) || today.some((other) => other.words === words)) return [];
    const other = today.find((it) => !recorded.some((was) => was.words === it.words));
    const fn = versions.todayOf(maker?.author);
    return {
      side: 0,
      at,
      fn,
      where: 'an event that no listener hears',
      recorded: words,
      replayed: other?.words ?? 'none',
    };
  });
}

/** @type {(side: Side, step: number) => {at: number, words: string}[]} */
function windowsOf(side, step) {
  const [start, end] = side.rangeOf(step);
  return side.session.tape.steps.slice(start, end).flatMap(({ do: text }, index) => {
    if (!text?.startsWith('"call",0,"open",')) return [];
    const isCut = /\bno(?:opener|referrer)\b/.test(`${parseExchange(text)[3]?.[2]}`);
    return { at: start + index, words: isCut ? 'it has no opener' : 'it can reach its opener' };
  });
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[], step: number) => Finding[]} */
export function compareForOutsiders(versions, sides, step) {
  const [recorded, today] = sides.map((side) => windowsOf(side, step));
  const windows = today.flatMap(({ at, words }, index) => {
    if (recorded.length !== today.length || recorded[index].words === words) return [];
    const fn = sides[1].makers.get(at)?.author;
    return { side: 1, at, fn, where: 'a new window', recorded: recorded[index].words, replayed: words };
  });
  return [...lostEvents(versions, sides, step), ...windows];
}
