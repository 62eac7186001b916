// Finds for each call of the original its twin in another run: the call of the same function, at the same
// place on the tape, with the same inputs. Outer calls go first, so that they decide which objects are pairs.

/** @typedef {import('./logged-run.js').Call} Call */

/** A call's verdict: it has no twin, its twin did the same, did the same so far, or did something else. */
export const [ALONE, SAME, GOES_ON, DIFFERS] = [0, 1, 2, 3];
/** How many calls with the same key are tried. */
const LOOK_AHEAD = 12;

export class Twins {
  /**
   * Gives each of our calls its verdict and its twin.
   * @param {Call[]} ours
   * @param {Call[]} theirs
   * @param {import('./call-comparison.js').CallComparison} comparison
   */
  constructor(ours, theirs, comparison) {
    this.ours = ours;
    this.theirs = theirs;
    this.comparison = comparison;
    for (const call of ours) Object.assign(call, { twin: null, verdict: ALONE });
    this.align(0, ours.length, 0, theirs.length, false);
  }

  /** @type {(a: number, endA: number, b: number, endB: number, vouched: boolean) => void} For two stretches of the logs. */
  align(a, endA, b, endB, vouched) {
    const { ours, theirs } = this;
    for (; a < endA && b < endB && this.pair(ours[a], theirs[b], vouched); b = theirs[b].next) a = ours[a].next;
    if (a >= endA) return;
    // Calls have been added, dropped or moved, perhaps into or out of another function.
    const waiting = this.byKey(b, endB);
    while (a < endA) {
      const call = ours[a];
      call.vouched = vouched;
      a = this.search(call, waiting.get(call.key) ?? [], vouched) ? call.next : a + 1;
    }
  }

  /** @type {(start: number, end: number) => Map<number, Call[]>} The last of each list is tried first: the earliest of the outermost. */
  byKey(start, end) {
    /** @type {Call[][]} */
    const [outer, inner] = [[], []];
    for (let at = start, next = start; at < end; at++) {
      (at === next ? outer : inner).push(this.theirs[at]);
      if (at === next) next = this.theirs[at].next;
    }
    const waiting = new Map();
    for (const call of outer.concat(inner).reverse())
      if (!waiting.get(call.key)?.push(call)) waiting.set(call.key, [call]);
    return waiting;
  }

  /** @type {(call: Call, waiting: Call[], vouched: boolean) => boolean} */
  search(call, waiting, vouched) {
    while (waiting.at(-1)?.twin) waiting.pop();
    for (let tried = 0; tried < Math.min(LOOK_AHEAD, waiting.length); tried++) {
      const at = waiting.length - 1 - tried;
      if (!this.pair(call, waiting[at], vouched)) continue;
      waiting.splice(at, 1);
      // Calls that are passed over again and again are the other run's own.
      if (tried > LOOK_AHEAD / 2) waiting.pop();
      return true;
    }
    return false;
  }

  /** @type {(call: Call, other: Call, vouched: boolean) => boolean} Whether they are twins. If so, all inside them is done too. */
  pair(call, other, vouched) {
    const { comparison } = this;
    if (other.twin || !comparison.sameInputs(call, other)) return false;
    call.twin = other;
    other.twin = call;
    call.vouched = vouched;
    call.verdict = !comparison.sameWork(call, other) ? DIFFERS : comparison.goesOn ? GOES_ON : SAME;
    this.align(call.index + 1, call.next, other.index + 1, other.next, vouched || call.verdict !== DIFFERS);
    return true;
  }
}
