// The places at which a run left its tape, as differences.

import { describeExchange, parseExchange } from '../compare/effects.js';
import { Findings } from '../compare/findings.js';
import { traitsOf } from '../host/rules.js';

/** @typedef {Format.Deviation} Deviation */

/** @type {(tape: Format.Tape, id: number) => string[]} */
function interfacesOf(tape, id) {
  const [, prototype, name] = tape.hosts[id];
  return [name, ...(Array.isArray(prototype) && prototype[0] === 'h' ? interfacesOf(tape, prototype[1]) : [])];
}

/** Scenes hold the page's errors, what expressions of the states file give, and all that layout and modules lead to. */
const OBSERVED_OPERATIONS = ['throw', 'reject', 'snapshot', 'waitUntil', 'layout', 'import'];

/** @type {(tape: Format.Tape, step: number, text: string) => Format.Effect} */
export function effectOf(tape, step, text) {
  const [operation, target, key] = parseExchange(text);
  const interfaces = interfacesOf(tape, target);
  const member = operation === 'new' ? 'new' : key || operation;
  const isHandler = operation === 'set' && /^on[a-z]+$/.test(key) && interfaces.includes('EventTarget');
  // A class does not inherit what its parent's constructor shows.
  const traits = traitsOf(operation === 'new' ? interfaces.slice(0, 1) : interfaces, member);
  const observed =
    OBSERVED_OPERATIONS.includes(operation) || traits.has('observed') || (isHandler && !traits.has('unobserved'));
  return { step, interface: interfaces[0], member, observed };
}

/** @type {(recorded: string | null, replayed: string | null) => Format.DifferenceKind} */
function kindOf(recorded, replayed) {
  if (recorded === null) return 'effect-extra';
  if (replayed === null) return 'effect-missing';
  const [a, b] = [parseExchange(recorded), parseExchange(replayed)];
  if (`${a.slice(0, 3)}` !== `${b.slice(0, 3)}`) return 'other-effect';
  if (a[0] === 'reject') return 'outcome';
  return a.slice(4).some((extra) => Array.isArray(extra) && extra[0] === 'function')
    ? 'other-function'
    : 'effect-arguments';
}

/** @type {(tape: Format.Tape, deviation: Deviation) => Format.Difference} */
function differenceOf(tape, { at, recorded, replayed }) {
  const words = (/** @type {string | null} */ text) =>
    text === null ? 'no such effect' : describeExchange(tape, text, Infinity);
  return {
    kind: kindOf(recorded, replayed),
    where: `the effect on the host at step ${at}`,
    recorded: words(recorded),
    replayed: words(replayed),
    effects: [recorded, replayed].flatMap((text) => (text === null ? [] : effectOf(tape, at, text))),
  };
}

/** @type {(deviations: Deviation[]) => Deviation[]} An extra effect where another is missing stands in its place. */
function joinNeighbours(deviations) {
  /** @type {Deviation[]} */
  const joined = [];
  for (const deviation of deviations) {
    const last = joined.at(-1);
    if (last?.recorded === null && deviation.replayed === null && last.at === deviation.at)
      last.recorded = deviation.recorded;
    else joined.push({ ...deviation });
  }
  return joined;
}

/**
 * What a run's effects and its end amount to. An accepted deviation that the run no longer has is a difference too.
 * @type {(session: import('./session.js').Session, findings?: Findings) => Findings}
 */
export function findingsOf({ tape, monitor, port: { alignment } }, findings = new Findings()) {
  const { deviations, accepted, dueAtExtra } = alignment;
  if (deviations.length > 0 || accepted.length > 0) {
    const left = [...accepted];
    const fresh = deviations.filter(({ at, replayed }) => {
      const index = left.findIndex((other) => other.at === at && other.replayed === replayed);
      return index < 0 || !left.splice(index, 1);
    });
    // A run that ended at an extra effect never came to miss the one that was due.
    const last = fresh.at(-1);
    if (monitor.stopped && last?.recorded === null && dueAtExtra)
      fresh.push({ at: last.at, recorded: dueAtExtra, replayed: null });
    const isOwnStep = (/** @type {Deviation} */ gone) => !fresh.some(({ at }) => at === gone.at);
    const gone = monitor.stopped
      ? []
      : left.filter(isOwnStep).map(({ at, recorded, replayed }) => ({ at, recorded: replayed, replayed: recorded }));
    for (const deviation of [...joinNeighbours(fresh), ...gone])
      if (!findings.isFull()) findings.differ(differenceOf(tape, deviation));
  }
  if (monitor.stopped) findings.endedBy(monitor.stopped);
  return findings;
}
