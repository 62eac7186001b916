// The timers that one side has set, as its tape tells of them.

import { parseExchange } from '../compare/effects.js';
import { codeOf } from '../offline/details.js';
import { isAssigned, mentionsOf } from '../offline/mentions.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./side.js').Call} Call */
/** @typedef {import('../offline/program.js').Fn} Fn */

/**
 * @typedef {object} Timer
 * @property {number} at
 * @property {number} delay
 * @property {Call | undefined} maker
 * @property {Fn | undefined} callback Of a text, the first function that it names.
 * @property {boolean} repeats
 * @property {boolean} hasFired
 * @property {boolean} hasWorked It had an effect when it fired.
 * @property {boolean} isCleared
 */

const SETS_TIMER = /^"call",0,"(?:setTimeout|setInterval)",/;
const GIVES_ID = /^"call",0,"(?:setTimeout|setInterval|requestAnimationFrame|requestIdleCallback)",/;
const CLEARS_TIMER = /^"call",0,"clear(?:Timeout|Interval)",/;

/** @type {(tape: Format.Tape) => Set<unknown>} A page that is held still numbers its timers from far above any count. */
export const timerIds = ({ steps }) =>
  new Set(steps.flatMap((step) => (GIVES_ID.test(`${step.do}`) ? [step.got] : [])));

/** @type {(side: Side, until?: number) => Timer[]} As of a place on the tape, or else of its end. */
export function timersOf({ session, makers }, until = Infinity) {
  const steps = session.tape.steps.slice(0, until);
  const fired = new Set(steps.map((step) => (step.turn === 'call' || step.turn === 'text' ? `${step.with?.[0]}` : '')));
  const isEffect = (/** @type {number} */ at) => /^"(?:call|set|new)"/.test(`${steps[at]?.do}`);
  const worked = new Set(
    steps.map((step, at) => (step.turn === 'call' && isEffect(at + 1) ? `${step.with?.[0]}` : '')),
  );
  const clears = steps.flatMap(({ do: text }) => (text && CLEARS_TIMER.test(text) ? [text] : []));
  const cleared = new Set(clears.map((text) => parseExchange(text)[3]?.[0]));
  return steps.flatMap(({ do: text, got }, at) => {
    if (!text || !SETS_TIMER.test(text)) return [];
    const [, , member, [code, delay] = []] = parseExchange(text);
    const isText = typeof code === 'string';
    return {
      at,
      delay: Number(delay) || 0,
      maker: makers.get(at),
      callback: isText ? namedIn(session, code) : codeOf(session, session.port.values.links.get(`app ${at} 0`)),
      repeats: member === 'setInterval',
      hasFired: fired.has(isText ? code : `app,${at},0`),
      hasWorked: worked.has(`app,${at},0`),
      isCleared: cleared.has(/** @type {number} */ (got)),
    };
  });
}

/** @type {(session: Side['session'], text: string) => Fn | undefined} */
function namedIn(session, text) {
  const names = text.match(/[\w$]+/g) ?? [];
  return names.map((name) => codeOf(session, session.global(name).get())).find(Boolean);
}

/** @type {(side: Side, value: unknown, names: string[]) => boolean} Whether it is the id of a timer that is over, where code only ever sets or clears it. */
export function isSpentHandle(side, value, names) {
  const { tape, port, program } = side.session;
  const timer = timersOf(side, port.cursor.epoch).find(({ at }) => tape.steps[at].got === value);
  if (!timer || !(timer.isCleared || (timer.hasFired && !timer.repeats))) return false;
  const mentions = names.flatMap((name) => mentionsOf(program, name));
  return mentions.length > 0 && mentions.every(isSetOrCleared);
}

/** @type {(mention: import('../offline/mentions.js').Mention) => boolean} */
function isSetOrCleared(mention) {
  const { before, after } = mention;
  const isWritten = isAssigned(mention) || (/[{,]\s*$/.test(before) && after[0] === ':');
  const isDeclared = /\b(?:var|let) $/.test(before) || (/[;{]\s*#?$/.test(before) && after[0] === ';');
  const isCleared = /clear(?:Timeout|Interval)\([\w$.]*$/.test(before);
  const onlyClears = /^\) clear(?:Timeout|Interval)\([\w$.#]*\);\s*(?!else)[\w$}]/;
  return isWritten || isDeclared || isCleared || (/if \([\w$.]*$/.test(before) && onlyClears.test(after));
}
