// What comparisons let pass, with a count for each rule: the user's masks and precision, and the named leniencies.
// A masked field must still be there, and a masked pattern must still match as often, so that one that vanishes is drift.

export class Tolerance {
  /** @type {Record<string, number>} How often each of the user's rules hid a difference. */
  hits = {};
  /** @type {Partial<Record<Format.Leniency, number>>} */
  leniencies = {};

  /** @param {Partial<Format.Tolerance>} [settings] */
  constructor({ precision, masks = [] } = {}) {
    this.settings = { precision, masks };
    this.precision = precision ?? null;
    /** @type {Set<unknown>} */
    this.keys = new Set(masks.flatMap((mask) => ('key' in mask ? [mask.key] : [])));
    this.patterns = masks.flatMap((mask) => ('pattern' in mask ? [new RegExp(mask.pattern, 'g')] : []));
    this.isOn = this.precision !== null || masks.length > 0;
  }

  /** @type {(rule: string, count?: number) => true} */
  hit(rule, count = 1) {
    this.hits[rule] = (this.hits[rule] ?? 0) + count;
    return true;
  }

  /** @type {(leniency: Format.Leniency) => true} */
  lenient(leniency) {
    this.leniencies[leniency] = (this.leniencies[leniency] ?? 0) + 1;
    return true;
  }

  /** @returns {Pick<Format.Answer, 'tolerated' | 'leniencies'>} The counts since the last call. */
  takeCounts() {
    /** @type {<T extends object>(counts: T) => T | undefined} */
    const some = (counts) => (Object.keys(counts).length > 0 ? counts : undefined);
    const counts = { tolerated: some(this.hits), leniencies: some(this.leniencies) };
    this.hits = {};
    this.leniencies = {};
    return counts;
  }

  /** @type {(recorded: unknown, replayed: unknown) => boolean} For two primitives that differ. */
  allows(recorded, replayed) {
    if (typeof recorded === 'number' && typeof replayed === 'number')
      return (
        this.precision !== null && Math.abs(recorded - replayed) <= 0.5 * 10 ** -this.precision && this.hit('precision')
      );
    if (typeof recorded !== 'string' || typeof replayed !== 'string') return false;
    const used = this.patterns.filter((pattern) => recorded.search(pattern) >= 0);
    const mask = (/** @type {string} */ text) => used.reduce((masked, pattern) => masked.replace(pattern, '\0'), text);
    return (
      used.length > 0 &&
      mask(recorded) === mask(replayed) &&
      used.every((pattern) => this.hit(`pattern ${pattern.source}`))
    );
  }
}
