// An event that the app sends and no listener hears is for code that no state has, so it must stay as it was.

import { fieldsOf, parseExchange, steadyWords } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, words: string, isHeard: boolean}} Dispatch */

const CONCERNS = /^"(?:new",\d+,"(?:Custom)?Event|call",\d+,"(?:init(?:Custom)?Event|dispatchEvent))",/;

/** @type {(tape: Format.Tape, type: unknown, bubbles: unknown, detail?: Format.Outgoing) => string} */
function eventInWords(tape, type, bubbles, detail = null) {
  const words = steadyWords(tape, detail);
  const hasDetail = words !== 'null' && words !== 'undefined';
  return `${type}${bubbles === true ? ', which bubbles' : ''}${hasDetail ? `, with ${words}` : ''}`;
}

/** @type {(tape: Format.Tape, target: number) => string} Other code finds these two with no help. */
function targetInWords(tape, target) {
  if (target === 0) return ', on the window';
  return tape.hosts[target][2] === 'HTMLDocument' ? ', on the document' : '';
}

/** @type {(side: Side, step: number) => Dispatch[]} Of the events that the app has made in this step. */
function dispatchesOf(side, step) {
  const { tape } = side.session;
  const { steps } = tape;
  const [start, end] = side.rangeOf(step);
  /** @type {Map<number | undefined, string>} */
  const made = new Map();
  return steps.slice(start, end).flatMap(({ do: text, got }, index) => {
    if (!text || !CONCERNS.test(text)) return [];
    const [operation, target, key, args = []] = parseExchange(text);
    const { bubbles, detail } = fieldsOf(args[1]);
    if (operation === 'new') made.set(hostId(got), eventInWords(tape, args[0], bubbles, detail));
    else if (key !== 'dispatchEvent') made.set(target, eventInWords(tape, args[0], args[1], args[3]));
    const event = key === 'dispatchEvent' && made.get(hostId(args[0]));
    const words = `${event}${targetInWords(tape, target)}`;
    return event ? { at: start + index, words, isHeard: steps[start + index + 1]?.in === start + index } : [];
  });
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[], step: number) => Finding[]} */
export function compareDispatches(versions, sides, step) {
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
