// Looks through all the calls of a tape for those in which a mutant would compute something else.

import { callHooks } from '../offline/call-hooks.js';
import { Session } from '../offline/session.js';
import { readTape } from '../offline/stored.js';
import { loadSwitched, switchboard } from './switches.js';

/** How many calls one mutant gets from one tape: those that differ in cost or kind of result, and others. */
const [MOST_DISTINCT, MOST_ALIKE] = [24, 16];
/** The fixture of a costlier call would outweigh all the others. */
const MOST_STEPS = 50_000;

/** @typedef {{fn: import('../offline/program.js').Fn, ordinal: number, start: number, infected: Set<number> | null}} Frame */

/** The calls that were chosen for one mutant. */
class Choice {
  /** @type {Map<string, Frame>} */
  distinct = new Map();
  /** @type {Frame[]} Spread evenly over the run: every `stride`th of the rest. */
  alike = [];
  stride = 1;
  seen = 0;

  /** @type {(call: Frame, shape: string) => void} */
  offer(call, shape) {
    if (this.distinct.size < MOST_DISTINCT && !this.distinct.has(shape)) this.distinct.set(shape, call);
    else if (this.seen++ % this.stride === 0 && this.alike.push(call) > MOST_ALIKE) {
      this.alike = this.alike.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
  }
}

/**
 * @param {Extract<Format.Job, {job: 'infections'}>} job
 * @returns {Record<string, number[]>} The ordinals of the calls, by function id.
 */
export function infections(job) {
  const tape = readTape(job.tape);
  const session = new Session(loadSwitched(job.program), tape, 'calls');
  const { monitor } = session;
  const mutantsOf = new Map(Object.entries(job.mutants));
  const choices = new Map([...mutantsOf.values()].flat().map((mutant) => [mutant, new Choice()]));
  /** @type {Frame[]} */
  const stack = [];

  /** @type {(frame: Frame, result: unknown) => void} */
  const close = (frame, result) => {
    stack.length = Math.max(0, stack.lastIndexOf(frame));
    const steps = monitor.steps - frame.start;
    if (!frame.infected || frame.fn.id === null || steps > MOST_STEPS) return;
    for (const mutant of frame.infected) choices.get(mutant)?.offer(frame, `${steps} ${typeof result} ${!result}`);
  };
  /** @type {import('../offline/call-hooks.js').CallListener<Frame>} */
  const listener = {
    open: ({ fn, ordinal }) => stack[stack.push({ fn, ordinal, start: monitor.steps, infected: null }) - 1],
    close,
    // What runs after an `await` or a `yield` has no frame, so any mutant of such a function may be infected.
    afterMoved(frame, _result, threw) {
      if (!frame || threw) return;
      for (const mutant of mutantsOf.get(frame.fn.id ?? '') ?? []) (frame.infected ??= new Set()).add(mutant);
    },
  };
  session.install(callHooks(session, listener));

  // A difference that the innermost call does not show cannot show in its callers.
  switchboard.observer = (mutant, isInfected) => {
    const frame = isInfected && choices.has(mutant) && stack.at(-1);
    if (frame) (frame.infected ??= new Set()).add(mutant);
  };
  try {
    monitor.restart(50 * tape.work + 1e7);
    session.runWholeTape();
  } finally {
    switchboard.observer = null;
  }

  /** @type {Record<string, number[]>} */
  const wanted = Object.create(null);
  const calls = new Set([...choices.values()].flatMap(({ distinct, alike }) => [...distinct.values(), ...alike]));
  for (const { fn, ordinal } of calls) (wanted[/** @type {string} */ (fn.id)] ??= []).push(ordinal);
  return wanted;
}
