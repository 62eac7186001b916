// The clock and randomness, which are answered in order, within one turn.

import { seek } from './tape.js';

export class Series {
  /** @type {Record<string, number>} Where in each list the next value is. */
  positions = {};
  turnEnd = Infinity;
  seed = 1;
  /** How many more random values the boot drew than the tape has. */
  extraDraws = 0;

  /**
   * @param {import('./port.js').TapePort} port
   * @param {Record<string, Format.Plain[]>} [own] A case's values, in place of the tape's.
   */
  constructor(port, own) {
    this.port = port;
    this.own = own;
  }

  /** @type {(name: string) => Format.Plain} */
  next(name) {
    const { port, own } = this;
    const list = (own ?? port.tape.series)[name] ?? [];
    const at = this.positions[name] ?? 0;
    const stride = own ? 1 : 2;
    if (at < list.length && (own || Number(list[at]) <= this.turnEnd)) {
      this.positions[name] = at + stride;
      return list[at + stride - 1];
    }
    // Any clock may give the same time twice, and chance any number.
    if (name !== 'random' && typeof list.at(-1) === 'number') {
      port.tolerance.lenient('repeated-clock');
      return list[Math.max(at, stride) - 1];
    }
    if (name !== 'random' || own || port.cursor.epoch > port.tape.boot)
      return port.unanswered(`for one more value of ${name}()`);
    // Sources may run load-time code that a bundler had dropped.
    port.tolerance.lenient('extra-random');
    this.extraDraws++;
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed / 2147483647;
  }

  /** @type {(at: number) => void} Moves on to the turn that starts at this step. */
  enterTurn(at) {
    const { steps, series } = this.port.tape;
    if (this.own || (this.turnEnd > at && this.turnEnd !== Infinity)) return;
    let end = at + 1;
    while (end < steps.length && !(steps[end].turn && steps[end].turn !== 'script' && steps[end].in === undefined))
      end++;
    this.turnEnd = end;
    for (const name in series) this.positions[name] = seek(series[name], 2, at + 1);
  }
}
