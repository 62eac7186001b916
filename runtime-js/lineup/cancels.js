// An event may be cancelled in any way, but in each step the same input must be. Its default may show on no recorded page.

import { parseExchange } from '../compare/effects.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, event: string}} Cancel `event` is its class. */

/** The classes whose events can be cancelled, and have a default. */
const INPUT = /^(?:Clipboard|Drag|Keyboard|Mouse|Pointer|Submit|Touch|Wheel)Event$/;
/** A form is kept from being sent at its own event, or at the click on its button. */
const SUBMIT = 'SubmitEvent';
const CLICK = 'PointerEvent';
const CANCELS = /^(?:"call",\d+,"preventDefault",|"set",\d+,"returnValue",\[false\]|"return",0,"",\[false\])/;

/** @type {(session: Side['session']) => string | undefined} The class of the event that the running turn brings, if it is input. */
export function inputOf({ turns, membrane }) {
  const classes = turns.operands.flat().map((value) => membrane.hostOf(value)?.name);
  return classes.find((name) => INPUT.test(`${name}`));
}

/** @type {(session: Side['session'], at: number) => Cancel | undefined} For the step that is being taken. */
export function cancelAt(session, at) {
  const { steps, hosts } = session.tape;
  const text = steps[at].do;
  if (!text || !CANCELS.test(text)) return undefined;
  const [operation, target] = parseExchange(text);
  const event = operation === 'return' ? inputOf(session) : hosts[target]?.[2];
  return event && INPUT.test(event) ? { at, event } : undefined;
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[]) => Finding[]} Of the step that has just run. */
export function compareCancels(versions, sides) {
  const submitsOnBoth = sides.every(({ cancels }) => cancels.some(({ event }) => event === SUBMIT));
  return sides.flatMap(({ cancels, makers }, side) => {
    const others = new Set(sides[1 - side].cancels.map(({ event }) => event));
    const isSubmitStopped = (/** @type {string} */ event) =>
      (event === SUBMIT && others.has(CLICK)) || (event === CLICK && others.has(SUBMIT));
    return cancels.flatMap(({ at, event }) => {
      const maker = makers.get(at);
      if (isSubmitStopped(event) && !submitsOnBoth) return [];
      if (others.has(event) || (maker && versions.libraryOf(maker.fn)?.upgradedFile && !maker.author)) return [];
      const [recorded, replayed] = side === 0 ? ['cancelled', 'not cancelled'] : ['not cancelled', 'cancelled'];
      const fn = versions.todayOf(maker?.author) ?? sides[1].listeners.get(event);
      return { side, at, fn, where: `the default of a ${event}`, recorded, replayed };
    });
  });
}
