// A run's place on a tape: the steps that it still owes, and the reads that are true there.

import { seek } from './tape.js';

/**
 * Where a run left the tape. An effect that is missing or extra has null on one side.
 * @typedef {{at: number, recorded: string | null, replayed: string | null}} Deviation
 */

const LOOK_AHEAD = 200;

export class Cursor {
  /** Which range of the plan, and which step, come next. */
  range = 0;
  /** @type {Map<string, number>} How often each question has been asked since the last step. */
  repetitions = new Map();
  taken = 0;

  /**
   * @param {import('./tape.js').Tape} tape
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

  /** @returns {import('./tape.js').Step | undefined} */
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

  /** @type {(list: any[], repetition: number) => any} The answer here, or undefined. */
  read(list, repetition) {
    let [low, high] = [this.epoch, this.next < 0 ? this.until : this.next];
    let at = seek(list, 3, low);
    if (!(list[at] <= high)) {
      // Code may have moved from one script to the next, which changes nothing in the host.
      while (this.tape.steps[low - 1]?.turn === 'script') low--;
      while (this.tape.steps[high]?.turn === 'script') high++;
      at = seek(list, 3, low);
      if (!(list[at] <= high)) return undefined;
    }
    while (list[at + 3] === list[at] && list[at + 4] <= repetition) at += 3;
    return list[at + 2];
  }

  /** @type {(list: any[], stride: number) => any} The latest answer so far, or else the first. */
  latest(list, stride) {
    return list[Math.max(seek(list, stride, this.epoch + 1), stride) - 1];
  }
}
