// Listeners may move, but a handler that no state fires must still be handed over, for the same event.

import { hostName, parseExchange } from '../compare/effects.js';
import { codeOf } from '../offline/details.js';
import { hasOwnArguments, isMethod, takesHostForThis } from '../offline/receivers.js';
import { calledBack } from '../offline/standards.js';
import { OF_WINDOW, PREFIXED, SUCCESSORS, bubbling } from './events.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./side.js').Handover} Handover */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {import('./versions.js').Versions} Versions */

const BODY = /^[^{]*\{([^]*)\}$|=>\s*(.*)$/;
const PLAIN_CALL = /^(?:return )?(?:[\w$]+\.)*([\w$]+)\([\w$]*\)\s*$/;

/** @type {(handover: Handover) => string} */
const eventOf = ({ event }) => bubbling(event);

/** @type {(side: Side) => (Handover & {at: number})[]} */
export function listenersOf({ session }) {
  const { tape, port } = session;
  return tape.steps.flatMap(({ do: text }, at) => {
    if (!text || !/"(?:addEventListener|on[a-z]+)",\[/.test(text)) return [];
    const [operation, target, key, args = []] = parseExchange(text);
    const listener = port.values.links.get(`app ${at} 0`);
    if (listener === undefined || (operation === 'set') !== key.startsWith('on')) return [];
    const event = operation === 'set' ? key.slice('on'.length) : `${args[0]}`;
    return [
      {
        at,
        event,
        fn: codeOf(session, listener),
        to: hostName(tape, target),
        hasArguments: hasOwnArguments(session, listener),
      },
    ];
  });
}

/** @type {(fn: Fn) => string} Without the name of its class or its object. */
const nameOf = ({ label }) => label.replace(/^.*[.>]/, '');

/** @type {(fn: Fn | undefined, others: (Fn | undefined)[]) => boolean} With its event, at most. */
export function onlyCalls(fn, others) {
  const [, block, expression] = (fn && BODY.exec(fn.file.source(fn))) ?? [];
  const callees = (block ?? expression)?.match(/[^;\s][^;\n]*/g)?.map((statement) => PLAIN_CALL.exec(statement)?.[1]);
  return !!callees?.every((name) => others.some((other) => other && nameOf(other) === name));
}

/** @type {(handover: Handover, today: Handover[]) => boolean} Whether it only called functions that are listeners themselves now. */
export const isSplit = ({ fn }, today) =>
  onlyCalls(
    fn,
    today.map((other) => other.fn),
  );

/** @type {(versions: Versions, handover: Handover, today: Handover[], recorded: Handover[]) => boolean} */
function isStillHanded(versions, handover, today, recorded) {
  const counterpart = versions.todayOf(handover.fn);
  const alike = today.filter((other) => eventOf(other) === eventOf(handover));
  if (counterpart && alike.some(({ fn }) => fn === counterpart)) return true;
  /** @type {(other: Handover) => boolean} */
  const bindsItsCall = ({ fn, hasArguments }) =>
    !!hasArguments && !!fn && !!handover.fn && givesOwnArguments(handover.fn, fn);
  if (!counterpart && (isSplit(handover, alike) || alike.some(bindsItsCall))) return true;
  if (!alike.some(({ fn }) => !fn || versions.isChanged(fn))) return false;
  if (!counterpart) return true;
  // A new listener may pass the event on to it, as long as today's code has not put it to another use or to none.
  const events = new Set(recorded.filter(({ fn }) => fn === handover.fn).map(eventOf));
  const isMisused = today.some((other) => other.fn === counterpart && !other.isGuess && !events.has(eventOf(other)));
  return !isMisused && !versions.hints.unused.includes(`${counterpart.id}`);
}

/** @type {(versions: Versions, handover: Handover, today: Side) => boolean} The failure of a request may become a rejection, which has no event. */
function isFailureHandled(versions, { fn, event }, { session, isChanged }) {
  if (event !== 'error') return true;
  const counterpart = versions.todayOf(fn);
  if (counterpart) return !versions.hints.unused.includes(`${counterpart.id}`);
  const changed = session.program.functions.filter(({ index }) => isChanged[index]);
  return changed.some((it) => session.callCounts[it.index] === 0 || /\bcatch\b|reject/.test(it.file.source(it)));
}

/** @type {(side: Side, handovers: (Handover & {at?: number})[]) => (handover: Handover & {at?: number}) => boolean} For that event, where the tape tells. */
export function firedAmong({ session }, handovers) {
  const fired = handovers.filter(({ at }) => calledBack(session.tape).has(`${at} 0`));
  return ({ fn, event, at }) =>
    at === undefined
      ? session.callCounts[Number(fn?.index)] > 0
      : fired.some((other) => other.fn === fn && other.event === event);
}

/** @type {(versions: Versions, sides: Side[], listeners: (Handover & {at: number})[][]) => Finding[]} A method that is handed over without its object. */
function lostReceivers(versions, sides, [recorded, today]) {
  const hasFired = firedAmong(sides[1], today);
  return today.flatMap((listener) => {
    const { at, fn, event } = listener;
    if (!fn || hasFired(listener) || versions.libraryOf(fn)) return [];
    const before = recorded.filter((other) => other.event === event);
    if (before.length === 0 || !takesHostForThis(sides[1].session, at) || !isMethod(sides[1].session, fn)) return [];
    if (before.some((other) => takesHostForThis(sides[0].session, other.at))) return [];
    const where = `the handler for ${event}, which this state does not fire`;
    const replayed = `${fn.label} is handed over without its this`;
    return { side: 1, at, fn: sides[1].makers.get(at)?.author, where, recorded: `${before[0].fn?.label}`, replayed };
  });
}

/** @type {(handler: Fn, fn: Fn) => boolean} Whether it calls a function with something that is not its event. */
function givesOwnArguments(handler, fn) {
  const source = handler.file.source(handler);
  const event = /^[^(]*\(\s*([\w$]*)/.exec(source)?.[1];
  const calls = [...source.matchAll(/(?<![\w$]|function )([\w$]+)\(\s*([^)]*)/g)];
  return calls.some(([, callee, args]) => callee === nameOf(fn) && args !== '' && args !== event);
}

/** @type {(versions: Versions, sides: Side[], listeners: (Handover & {at: number})[][]) => Finding[]} A function that stands in the place of the handler which gave it its arguments. */
function lostArguments(versions, sides, [recorded, today]) {
  const hasFired = firedAmong(sides[1], today);
  return today.flatMap((listener) => {
    const { at, fn, event } = listener;
    if (!fn || listener.hasArguments || hasFired(listener) || versions.hints.signatures.includes(`${fn.id}`)) return [];
    const before = recorded.flatMap((other) => (other.event === event && other.fn) || []);
    const origin = sides[0].session.program.functionById.get(`${fn.id}`);
    if (!origin || before.includes(origin)) return [];
    const wrapper = before.find((other) => !versions.todayOf(other) && givesOwnArguments(other, origin));
    if (!wrapper) return [];
    const where = `the handler for ${event}, which this state does not fire`;
    const replayed = `${fn.label} is handed over, and gets the event for its arguments`;
    return { side: 1, at, fn: sides[1].makers.get(at)?.author, where, recorded: wrapper.label, replayed };
  });
}

/** @type {(versions: Versions, sides: Side[]) => Finding[]} */
export function compareHandlers(versions, sides) {
  const [old, now] = sides;
  const listeners = sides.map(listenersOf);
  const isLibrary = (/** @type {Handover['to'] | undefined} */ to) =>
    typeof to === 'object' && !!versions.libraryOf(to);
  /** @type {(Handover & {at?: number})[]} */
  const recorded = [...listeners[0], ...old.handovers.filter(({ to, isGuess }) => isLibrary(to) && !isGuess)];
  const direct = listeners[1];
  const today = [...direct, ...now.handovers];
  const hasFired = firedAmong(old, recorded);
  /** @type {(handover: Handover) => boolean} */
  const isKept = (handover) => {
    const { to, event } = handover;
    if (typeof to === 'string' && to.startsWith('XMLHttpRequest#')) return isFailureHandled(versions, handover, now);
    if (PREFIXED.test(event) && today.some(({ fn }) => fn === versions.todayOf(handover.fn))) return true;
    const isOnWindow = (/** @type {Handover} */ other) =>
      other.event === event && /^window|^HTMLBody/.test(`${other.to}`);
    if (to === 'window' && OF_WINDOW.test(event) && !direct.some(isOnWindow)) return false;
    return isStillHanded(versions, handover, today, recorded) || isSucceeded(handover);
  };
  /** @type {(handover: Handover) => boolean} A state fires it, if for another of its events, and vouches for the newer one. */
  const isSucceeded = (handover) => {
    const { fn } = handover;
    const own = recorded.filter((other) => other.fn === fn);
    const isOnlyCalled = !!fn && old.session.callCounts[fn.index] > 0 && !own.some(hasFired);
    if (isOnlyCalled || !versions.hints.tested.includes(`${fn?.id}`)) return false;
    return SUCCESSORS.some(([event, older]) => {
      const successor = { ...handover, event };
      const isForAll = own.every((other) => [event, ...older].includes(eventOf(other)));
      const [before, now] = [recorded, today].map((all) => all.filter((other) => eventOf(other) === event).length);
      const isTakenUp = now > before || own.some((other) => eventOf(other) === event);
      return isForAll && isTakenUp && isStillHanded(versions, successor, today, [successor]);
    });
  };
  /** @type {Finding[]} */
  const findings = [];
  const seen = new Set();
  for (const handover of recorded) {
    const { fn, event, at = 0 } = handover;
    if (!fn || isLibrary(fn) || seen.has(`${fn.index} ${event}`)) continue;
    seen.add(`${fn.index} ${event}`);
    if (hasFired(handover) || isKept(handover)) continue;
    const where = `the handler for ${event}, which this state does not fire`;
    const author = versions.todayOf(old.makers.get(at)?.author);
    findings.push({ side: 0, at, fn: author, where, recorded: fn.label, replayed: 'it is not handed over' });
  }
  return [...findings, ...lostReceivers(versions, sides, listeners), ...lostArguments(versions, sides, listeners)];
}
