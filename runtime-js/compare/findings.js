// All that one test found, and the verdict that follows from it.

const MOST_DIFFERENCES = 40;

/**
 * Why a run or a comparison could not be finished.
 * @typedef {object} Doubt
 * @property {Format.Cause} cause
 * @property {string} message
 * @property {boolean} [isLate] The script that does not load comes after the boot.
 * @property {boolean} [isHang] The boot does not load because it hangs.
 * @property {string} [missing] The id of a function that today's code lacks.
 */

/** @type {(text: string, most: number) => string} */
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** @type {(recorded: string, replayed: string) => string[]} Long texts, cut to where they part. */
function aroundDifference(recorded, replayed) {
  let at = 0;
  while (at < recorded.length && recorded[at] === replayed[at]) at++;
  return [recorded, replayed].map((text) =>
    clip(at > 120 ? `${text.slice(0, 50)} … ${text.slice(at - 50)}` : text, 220),
  );
}

/** @type {(difference: Format.Difference) => string} */
export const sentenceOf = ({ where, recorded, replayed }) => `${where}: recorded ${recorded}, replayed ${replayed}`;

export class Findings {
  /** @type {Format.Difference[]} */
  differences = [];
  /** @type {Doubt[]} */
  doubts = [];
  /** @type {Doubt | null} A hang, or code that does not load. It fails the test with no two sides to show. */
  failure = null;
  /** @type {Doubt | null} What may be to blame for the differences, if today's code is not. */
  excuse = null;
  /** There may be more differences than these. */
  partial = false;
  /** @type {Set<string> | null} */
  seen = null;

  /** @type {(difference: Format.Difference) => void} The same effect at another step is no other difference. */
  differ(difference) {
    const { kind, where, effects } = difference;
    const identity = `${kind} ${effects ? '' : where} ${difference.recorded} ${difference.replayed}`;
    if ((this.seen ??= new Set()).has(identity) || this.isFull()) return;
    this.seen.add(identity);
    const [recorded, replayed] = aroundDifference(difference.recorded, difference.replayed);
    this.differences.push({
      ...difference,
      recorded,
      replayed: replayed === recorded ? `another ${replayed}` : replayed,
    });
  }

  /** Asked before a further difference is put into words. */
  isFull() {
    const isFull = this.differences.length >= MOST_DIFFERENCES;
    this.partial ||= isFull;
    return isFull;
  }

  /** @type {(doubt: Doubt) => void} The run ended early. */
  endedBy(doubt) {
    this.partial = true;
    if (doubt.cause === 'hang' || doubt.cause === 'load') this.failure ??= doubt;
    else this.doubts.push(doubt);
  }

  /** @returns {Format.Verdict} The one place that says `passed`. */
  get verdict() {
    if (this.failure || this.differences.length > 0) return this.excuse ? 'inconclusive' : 'failed';
    return this.doubts.length > 0 || this.partial ? 'inconclusive' : 'passed';
  }

  /** @returns {boolean} */
  get passed() {
    return this.verdict === 'passed';
  }

  /** @returns {string | undefined} */
  get message() {
    const fault = this.failure?.message ?? (this.differences[0] && sentenceOf(this.differences[0]));
    if (!fault) return this.doubts[0]?.message;
    return this.excuse ? `${this.excuse.message} ${fault}` : fault;
  }

  /** @returns {Format.Answer} */
  toAnswer() {
    const { verdict, message, differences, partial, failure } = this;
    if (this.passed) return { verdict };
    const excuse = failure || differences.length > 0 ? this.excuse : null;
    const doubts = [failure, excuse, ...this.doubts].flatMap((doubt) => doubt ?? []);
    const causes = [...new Set(doubts.map(({ cause }) => cause))];
    // A case is retired on these alone, so nothing else may be wrong with it.
    const isOnlyMissing = differences.length === 0 && doubts.every(({ missing }) => missing);
    const missing = isOnlyMissing ? [...new Set(doubts.flatMap((doubt) => doubt.missing ?? []))] : [];
    return {
      verdict,
      message,
      differences,
      partial,
      causes,
      missing,
      load: failure?.cause === 'load' && !failure.isLate,
    };
  }
}
