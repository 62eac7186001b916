// Timers may move, but one function must wait as long as it did, and a timer that never fired must still be set.

import { parseExchange } from '../compare/effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, delay: number, id: unknown, maker: import('./side.js').Call | undefined}} Timer */

const SETS_TIMER = /^"call",0,"(?:setTimeout|setInterval)",/;
const GIVES_ID = /^"call",0,"(?:setTimeout|setInterval|requestAnimationFrame|requestIdleCallback)",/;
const CLEARS_TIMER = /^"call",0,"clear(?:Timeout|Interval)",/;

/** @type {(tape: Format.Tape) => Set<unknown>} A page that is held still numbers its timers from far above any count. */
export const timerIds = ({ steps }) =>
  new Set(steps.flatMap((step) => (GIVES_ID.test(`${step.do}`) ? [step.got] : [])));

/** @type {(side: Side) => Timer[]} */
function timersOf({ session, makers }) {
  return session.tape.steps.flatMap(({ do: text, got }, at) => {
    if (!text || !SETS_TIMER.test(text)) return [];
    return [{ at, delay: Number(parseExchange(text)[3]?.[1]) || 0, id: got, maker: makers.get(at) }];
  });
}

/** @type {(side: Side, timers: Timer[]) => Timer[]} */
function stillWaiting({ session: { tape } }, timers) {
  const fired = new Set(tape.steps.map((step) => (step.turn === 'call' ? `${step.with?.[0]}` : '')));
  const clears = tape.steps.flatMap(({ do: text }) => (text && CLEARS_TIMER.test(text) ? [text] : []));
  const cleared = new Set(clears.map((text) => parseExchange(text)[3]?.[0]));
  return timers.filter(({ at, id }) => !fired.has(`app,${at},0`) && !cleared.has(/** @type {number} */ (id)));
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[]) => Finding[]} */
export function compareTimers(versions, sides) {
  const [recorded, today] = sides.map(timersOf);
  const authorOf = (/** @type {Timer} */ { maker }) => versions.todayOf(maker?.author);
  /** @type {Finding[]} */
  const findings = [];
  for (const fn of new Set(today.map(authorOf))) {
    const [a, b] = [recorded, today].map((all) =>
      all.filter((timer) => fn && timer.maker?.author === timer.maker?.fn && authorOf(timer) === fn),
    );
    const index = a.length === b.length ? a.findIndex(({ delay }, i) => delay !== b[i].delay) : -1;
    if (index < 0) continue;
    const [was, is] = [a[index], b[index]].map(({ delay }) => `${delay} ms`);
    findings.push({ side: 1, at: b[index].at, fn, where: 'the delay of a timer', recorded: was, replayed: is });
  }
  const delays = new Set(today.map(({ delay }) => delay));
  for (const timer of stillWaiting(sides[0], recorded)) {
    if (delays.has(timer.delay) || versions.isLoose(timer.maker?.fn)) continue;
    const where = 'a timer that no state waits for';
    findings.push({
      side: 0,
      at: timer.at,
      fn: authorOf(timer),
      where,
      recorded: `${timer.delay} ms`,
      replayed: 'none',
    });
  }
  return findings;
}
