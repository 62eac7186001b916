// The first offline run of a tape: does the original follow it, and which calls are worth a case?

import { readLines, writeText } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { takeRejections } from '../offline/rejections.js';
import { Session } from '../offline/session.js';
import { foldTape } from '../offline/tape.js';

const FIRST_CALLS = 3;
/** Far more than a page gets through while it is recorded; only a run that has left the tape gets here. */
const MOST_STEPS = 5e9;

/** @typedef {{function: string | null, ordinal: number, steps: number, boot: boolean, features: (string | number)[]}} Call */

/** A call during boot needs more of its state stored, and says less about the app in use. */
const costOf = (/** @type {{steps: number, boot: boolean}} */ { steps, boot }) => (boot ? 4 * steps + 50 : steps);

/** @type {(result: any, threw: boolean) => string} */
function outcomeKind(result, threw) {
  if (threw) return 'throws';
  // The cheapest call often has zeros and empty texts, on which a wrong formula gives the right result.
  if (typeof result === 'number' && result !== 0) return Number.isInteger(result) ? 'integer' : 'fraction';
  if (result === '') return 'empty';
  return result === null ? 'null' : typeof result === 'boolean' ? `${result}` : typeof result;
}

class Survey {
  /** @param {Session} session */
  constructor(session) {
    const { functions } = session.program;
    this.session = session;
    this.counts = new Float64Array(functions.length);
    /** @type {Map<string | number, {first: Call, cheapest: Call, cost: number}>[]} For each function, by feature. */
    this.best = functions.map(() => new Map());
    /** @type {Call[][]} */
    this.spare = functions.map(() => []);
  }

  /** @type {(file: import('../offline/program.js').File) => object} */
  hooks({ functions }) {
    const { monitor, port } = this.session;
    const open = (/** @type {number} */ number) => {
      const fn = functions[number];
      return { fn, ordinal: this.counts[fn.index]++, start: monitor.steps, taken: port.cursor.taken };
    };
    const enter = () => ++monitor.steps <= monitor.limit || monitor.exhausted();
    return {
      e: enter,
      c: open,
      x: (/** @type {any} */ frame, /** @type {any} */ result, /** @type {any} */ threw) =>
        this.close(frame, result, threw),
      w: (
        /** @type {number} */ number,
        /** @type {any} */ scope,
        /** @type {any} */ self,
        /** @type {any} */ args,
        /** @type {any} */ target,
        /** @type {Function} */ body,
      ) => {
        enter();
        const frame = open(number);
        try {
          const result = Reflect.apply(body, self, args);
          this.close(frame, result, false);
          return result;
        } catch (error) {
          this.close(frame, error, true);
          throw error;
        }
      },
    };
  }

  /** @type {(frame: {fn: import('../offline/program.js').Fn, ordinal: number, start: number, taken: number}, result: any, threw: boolean) => void} */
  close({ fn, ordinal, start, taken }, result, threw) {
    const { monitor, branches, port, booting } = this.session;
    if (monitor.stopped) return;
    /** @type {(string | number)[]} */
    const features = [outcomeKind(result, threw)];
    for (let i = 0; i < fn.branches.length; i++) if (branches[fn.branches[i]] > start) features.push(i);
    if (port.cursor.taken > taken) features.push('effects');
    const call = { function: fn.id, ordinal, steps: monitor.steps - start, boot: booting, features };
    const cost = costOf(call);
    const best = this.best[fn.index];
    for (const feature of features) {
      const known = best.get(feature);
      if (!known) best.set(feature, { first: call, cheapest: call, cost });
      else if (cost < known.cost) Object.assign(known, { cheapest: call, cost });
    }
    // Later calls, ever further apart, have seen more of the app's life.
    if (ordinal < FIRST_CALLS) this.spare[fn.index].push(call);
    else if ((ordinal & (ordinal - 1)) === 0) this.spare[fn.index][FIRST_CALLS + (Math.log2(ordinal) & 1)] = call;
  }

  /** @returns {Call[]} */
  calls() {
    return this.best.flatMap((best, index) => {
      const chosen = [...best.values()].flatMap(({ first, cheapest }) => [cheapest, first]);
      return [...new Set([...chosen, ...this.spare[index].filter(Boolean)])].sort((a, b) => a.ordinal - b.ordinal);
    });
  }
}

/** @param {{program: string, trace: string, tape: string}} job */
export function survey(job) {
  const tape = foldTape(readLines(job.trace));
  const session = new Session(loadProgram(job.program), tape, 'calls');
  const found = new Survey(session);
  const { monitor, turns, port } = session;
  session.install((file) => found.hooks(file));
  monitor.restart(MOST_STEPS);
  turns.learning = true;
  takeRejections();
  turns.runTo(tape.boot);
  session.booting = false;
  turns.runTo(Infinity);

  // The recorder is cut off when its page is left, which may be in the middle of a turn.
  if (tape.left && monitor.stopped && port.cursor.next < 0 && port.deviations.length > 0) tape.cut = true;
  tape.work = monitor.steps;
  tape.rejections = takeRejections() || undefined;
  writeText(job.tape, JSON.stringify(tape));
  return {
    divergence: tape.cut ? null : (monitor.stopped?.message ?? null),
    page: tape.page,
    scripts: [...new Set(tape.steps.filter(({ turn }) => turn === 'script').map((step) => step.with?.[0]))],
    ran: Object.fromEntries(
      session.program.functions
        .filter(({ index }) => found.counts[index] > 0)
        .map(({ id, index }) => [id, found.counts[index]]),
    ),
    calls: found.calls(),
  };
}
