// Listeners may move, but a handler that no state fires must still be handed over, for the same event.

import { hostName, parseExchange } from '../compare/effects.js';
import { codeOf } from '../offline/details.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./side.js').Handover} Handover */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {import('./versions.js').Versions} Versions */

/** @type {Record<string, string>} Delegation needs the event that bubbles. */
const BUBBLING = {
  blur: 'focusout',
  focus: 'focusin',
  mouseenter: 'mouseover',
  mouseleave: 'mouseout',
  pointerenter: 'pointerover',
  pointerleave: 'pointerout',
};

/** @type {(handover: Handover) => string} */
const eventOf = ({ event }) => (Object.hasOwn(BUBBLING, event) ? BUBBLING[event] : event);

/** @type {(side: Side) => (Handover & {at: number})[]} */
function listenersOf({ session }) {
  const { tape, port } = session;
  return tape.steps.flatMap(({ do: text }, at) => {
    if (!text || !/"(?:addEventListener|on[a-z]+)",\[/.test(text)) return [];
    const [operation, target, key, args = []] = parseExchange(text);
    const listener = port.values.links.get(`app ${at} 0`);
    if (listener === undefined || (operation === 'set') !== key.startsWith('on')) return [];
    const event = operation === 'set' ? key.slice('on'.length) : `${args[0]}`;
    return [{ at, event, fn: codeOf(session, listener), to: hostName(tape, target) }];
  });
}

/** @type {(versions: Versions, handover: Handover, today: Handover[], recorded: Handover[]) => boolean} */
function isStillHanded(versions, handover, today, recorded) {
  const counterpart = versions.todayOf(handover.fn);
  const alike = today.filter((other) => eventOf(other) === eventOf(handover));
  if (counterpart && alike.some(({ fn }) => fn === counterpart)) return true;
  if (!alike.some(({ fn }) => !fn || versions.isChanged(fn))) return false;
  if (!counterpart) return true;
  // A new listener may pass the event on to it, as long as today's code has not put it to another use or to none.
  const events = new Set(recorded.filter(({ fn }) => fn === handover.fn).map(eventOf));
  const isMisused = today.some((other) => other.fn === counterpart && !other.isGuess && !events.has(eventOf(other)));
  return !isMisused && !versions.hints.unused.includes(`${counterpart.id}`);
}

/** @type {(versions: Versions, sides: Side[]) => Finding[]} */
export function compareHandlers(versions, sides) {
  const [old, now] = sides;
  const isLibrary = (/** @type {Handover['to'] | undefined} */ to) =>
    typeof to === 'object' && !!versions.libraryOf(to);
  /** @type {(Handover & {at?: number})[]} */
  const recorded = [...listenersOf(old), ...old.handovers.filter(({ to, isGuess }) => isLibrary(to) && !isGuess)];
  const today = [...listenersOf(now), ...now.handovers];
  /** @type {Finding[]} */
  const findings = [];
  const seen = new Set();
  for (const handover of recorded) {
    const { fn, event, to, at = 0 } = handover;
    if (!fn || isLibrary(fn) || old.session.callCounts[fn.index] > 0 || seen.has(`${fn.index} ${event}`)) continue;
    seen.add(`${fn.index} ${event}`);
    // The failure of a request becomes a rejection, which has no event.
    if (typeof to === 'string' && to.startsWith('XMLHttpRequest')) continue;
    if (isStillHanded(versions, handover, today, recorded)) continue;
    const where = `the handler for ${event}, which no state fires`;
    const author = versions.todayOf(old.makers.get(at)?.author);
    findings.push({ side: 0, at, fn: author, where, recorded: fn.label, replayed: 'it is not handed over' });
  }
  return findings;
}
