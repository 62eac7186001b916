// The timers that one side has set, as its tape tells of them.

import { parseExchange } from '../compare/effects.js';
import { codeOf } from '../offline/details.js';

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

/** @type {(side: Side, id: unknown) => boolean} */
export function isSpentTimer(side, id) {
  const { tape, port } = side.session;
  const timer = timersOf(side, port.cursor.epoch).find(({ at }) => tape.steps[at].got === id);
  return !!timer && (timer.isCleared || (timer.hasFired && !timer.repeats));
}
