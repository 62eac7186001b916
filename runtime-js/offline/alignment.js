// Keeps a run's effects in step with its tape, and notes each place at which they part.

import { allowsEffect } from '../compare/exchanges.js';
import { parseExchange } from '../compare/effects.js';
import { sameButForHooks } from '../compare/wording.js';

/** How many deviations that were not accepted a run goes on past. */
export const PATIENCE = { none: 0, report: 200, accept: 5000 };

export class Alignment {
  /** @type {Format.Deviation[]} */
  deviations = [];
  /** The run has gone on with a result that the host never gave for that effect. */
  isGuessing = false;
  /** @type {string | undefined} The effect that was due when the run last had an extra one. */
  dueAtExtra = undefined;
  unaccepted = 0;

  /**
   * @param {import('./port.js').TapePort} port
   * @param {number} patience
   * @param {Format.Deviation[]} accepted
   */
  constructor(port, patience, accepted = []) {
    this.port = port;
    this.patience = patience;
    this.accepted = accepted;
  }

  /** @type {(text: string) => number} Takes the step that stands for this effect. It is -1 if the tape has none. */
  align(text) {
    const { port } = this;
    const { cursor, tape } = port;
    const due = cursor.peek()?.do;
    if (due === text || (due && this.isTolerated(due, text))) return port.take();
    if (!cursor.peek() && tape.cut && cursor.epoch === tape.steps.length) {
      port.tolerance.lenient('cut-tape');
      return -1;
    }
    if (this.patience === 0 && this.deviations.length >= this.accepted.length) this.deviate(due ?? null, text);

    const distance = cursor.distanceTo(text);
    const isSameMember = !!due?.startsWith(text.slice(0, text.indexOf(',[') + 1));
    if (distance === 1 || (distance > 1 && !isSameMember)) {
      for (let missed = 0; missed < distance; missed++) this.miss();
      return port.take();
    }
    this.dueAtExtra = isSameMember ? undefined : due;
    this.deviate(isSameMember ? (due ?? null) : null, text);
    this.isGuessing ||= isSameMember ? cursor.peek()?.got !== undefined : !this.returnsNothing(text);
    return isSameMember ? port.take() : -1;
  }

  /** @type {(recorded: string, replayed: string) => boolean} */
  isTolerated(recorded, replayed) {
    const { cursor, tolerance } = this.port;
    // A change that was accepted stays one, though a later tolerance would let it pass.
    if (this.accepted[this.deviations.length]?.at === cursor.next) return false;
    return sameButForHooks(recorded, replayed)
      ? tolerance.lenient('engine-wording')
      : allowsEffect(tolerance, recorded, replayed);
  }

  /** @type {(text: string) => boolean} Whether the tape shows that such an effect has no result. */
  returnsNothing(text) {
    const [operation, , key] = parseExchange(text);
    if (operation !== 'call') return operation !== 'new' && operation !== 'import';
    const member = `,${JSON.stringify(key)},[`;
    const alike = this.port.tape.steps.filter((step) => step.do?.includes(member));
    return alike.length > 0 && alike.every((step) => step.got === undefined);
  }

  /** Passes an effect that the run did not have. */
  miss() {
    this.deviate(this.port.cursor.peek()?.do ?? null, null);
    this.port.take();
  }

  /** @type {(recorded: string | null, replayed: string | null, at?: number) => void} */
  deviate(recorded, replayed, at) {
    const { cursor, monitor } = this.port;
    at ??= cursor.next < 0 ? cursor.epoch : cursor.next;
    const accepted = this.accepted[this.deviations.length];
    this.deviations.push({ at, recorded, replayed });
    if (accepted?.at === at && accepted.replayed === replayed) return;
    if (++this.unaccepted > this.patience)
      monitor.stop({ cause: 'lost-place', message: 'it has lost its place on the tape' });
  }
}
