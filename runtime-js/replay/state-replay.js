// A whole tape, run against today's code as one test.

import { Script } from 'node:vm';
import { describeThrown } from '../compare/wording.js';
import { Alignment } from '../offline/alignment.js';
import { rejectionsInWords } from '../offline/details.js';
import { findingsOf } from '../offline/deviations.js';
import { STOP } from '../offline/monitor.js';
import { takeRejections } from '../offline/rejections.js';
import { Session } from '../offline/session.js';
import { BROWSER_KB, withStack } from '../offline/stack.js';

/** Its code counts no steps, so it has a time limit: this, plus a millisecond for so many steps of the original. */
const BASE_MS = 10_000;
const STEPS_PER_MS = 1000;
const GUARDED = new Script('globalThis[Symbol.for("tracepin.run")]()');

/**
 * @param {import('../offline/program.js').Program} program
 * @param {Format.Tape} tape
 * @param {{tolerance: import('../compare/tolerance.js').Tolerance, patience: number, accepted?: Format.Deviation[], code?: Format.Watch}} options
 */
export function replayState(program, tape, { tolerance, patience, accepted, code = 'host' }) {
  const session = new Session(program, tape, code, { tolerance });
  const { monitor, port } = session;
  const entered = new Uint8Array(program.functions.length);
  session.onTextRead = (index) => (entered[index] = 1);
  port.alignment = new Alignment(port, patience, accepted);
  const timeout = Math.ceil(BASE_MS + tape.work / STEPS_PER_MS + tape.steps.length / 10);
  Reflect.set(globalThis, Symbol.for('tracepin.run'), () => {
    session.install(({ entry: { firstFunction } }) => ({
      e: (/** @type {number} */ number) => void (entered[firstFunction + number] = 1),
    }));
    const fitsBrowser = code === 'host' && tape.version !== undefined && !tape.deep;
    withStack(fitsBrowser ? BROWSER_KB : Infinity, () => session.runWholeTape());
  });
  takeRejections();
  try {
    GUARDED.runInThisContext({ timeout });
    if (!monitor.stopped && !tape.cut) compareRejections(session);
  } catch (error) {
    if (Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      monitor.stopped ??= { cause: 'hang', message: `it hangs: still running after ${Math.round(timeout / 1000)} s` };
    else if (error !== STOP)
      monitor.stopped ??= { cause: 'load', message: `the code does not load: ${describeThrown(error)}` };
  }
  if (tape.version === undefined) tolerance.lenient('old-recording');
  const reached = [...entered.keys()].filter((index) => entered[index]);
  return { findings: findingsOf(session), alignment: port.alignment, reached, branches: session.takenBranches() };
}

/** @type {(session: Session) => void} As one effect at the end of the tape. */
function compareRejections(session) {
  const { tape, port } = session;
  const reasons = takeRejections();
  const hasReasons = tape.version !== undefined;
  const recorded = [tape.rejections ?? 0, ...(hasReasons ? (tape.rejected ?? []) : [])];
  const replayed = [reasons.length, ...(hasReasons ? rejectionsInWords(session, reasons) : [])];
  const [a, b] = [recorded, replayed].map((list) => `"reject",0,"",${JSON.stringify(list)}`);
  if (a !== b && !port.alignment.isTolerated(a, b)) port.alignment.deviate(a, b);
}
