// A run's place on a tape: the steps that it still owes, and the reads that are true there.

import { LAYOUT } from '../host/exchange.js';
import { seek } from './tape.js';

const LOOK_AHEAD = 200;

/** @type {(step: Format.Step | undefined) => boolean} A read may move across the start of a script, or across another read. */
const changesNothing = (step) => step?.turn === 'script' || step?.do === LAYOUT;

export class Cursor {
  /** Which range of the plan, and which step, come next. */
  range = 0;
  /** @type {Map<string, number>} How often each question has been asked since the last step. */
  repetitions = new Map();
  taken = 0;

  /**
   * @param {Format.Tape} tape
   * @param {number[]} plan The steps that the run owns, as pairs of start and end.
   * @param {number} epoch Where it starts.
   * @param {number} until The last epoch at which it may read.
   */
  constructor(tape, plan, epoch, until) {
    this.tape = tape;
    this.plan = plan;
    this.epoch = epoch;
    this.until = until;
    /** The next step's place, or -1. */
    this.next = plan.length > 0 && plan[0] < plan[1] ? plan[0] : -1;
  }

  /** @returns {Format.Step | undefined} */
  peek() {
    return this.next < 0 ? undefined : this.tape.steps[this.next];
  }

  /** Passes the next step, and returns its place. */
  take() {
    const at = this.next;
    this.epoch = ++this.next;
    this.taken++;
    if (this.next >= this.plan[this.range + 1]) this.next = this.plan[(this.range += 2)] ?? -1;
    if (this.repetitions.size > 0) this.repetitions.clear();
    return at;
  }

  /** @type {(text: string) => number} How many effects stand before this one in the present turn; -1 if it is not there. */
  distanceTo(text) {
    const end = Math.min(this.plan[this.range + 1], this.next + LOOK_AHEAD);
    for (let at = this.next; at >= 0 && at < end && this.tape.steps[at].do; at++)
      if (this.tape.steps[at].do === text) return at - this.next;
    return -1;
  }

  /** @type {(question: string) => number} */
  repeat(question) {
    const repetition = this.repetitions.get(question) ?? 0;
    this.repetitions.set(question, repetition + 1);
    return repetition;
  }

  /** @type {(answers: Format.Incoming[], repetition: number) => Format.Incoming | undefined} The answer here. */
  read(answers, repetition) {
    // Two of every three are numbers.
    const numbers = /** @type {number[]} */ (answers);
    let low = this.epoch;
    let high = this.next < 0 ? this.until : this.next;
    let at = seek(answers, 3, low);
    if (!(numbers[at] <= high)) {
      while (changesNothing(this.tape.steps[low - 1])) low--;
      while (changesNothing(this.tape.steps[high])) high++;
      at = seek(answers, 3, low);
      if (!(numbers[at] <= high)) return undefined;
    }
    while (numbers[at + 3] === numbers[at] && numbers[at + 4] <= repetition) at += 3;
    return answers[at + 2];
  }

  /** @type {(facts: Format.Incoming[]) => Format.Incoming} The latest so far, or else the first. */
  latest(facts) {
    return facts[Math.max(seek(facts, 2, this.epoch + 1), 2) - 1];
  }
}
