// The differences that the user chose to ignore. A masked field must still be there, and a masked pattern
// must still match as often, so that one that vanishes is drift.

export class Tolerance {
  /** @type {Record<string, number>} How often each rule hid a difference. */
  hits = {};

  /** @param {{precision?: number | null, masks?: {key?: string, pattern?: string}[]}} [settings] */
  constructor({ precision, masks = [] } = {}) {
    this.precision = precision ?? null;
    this.keys = new Set(masks.map(({ key }) => key).filter(Boolean));
    this.patterns = masks.flatMap(({ pattern }) => (pattern ? [new RegExp(pattern, 'g')] : []));
    this.isOn = this.precision !== null || masks.length > 0;
  }

  /** @type {(rule: string) => true} */
  hit(rule) {
    this.hits[rule] = (this.hits[rule] ?? 0) + 1;
    return true;
  }

  /** @type {(recorded: any, replayed: any, key?: string) => boolean} For two encoded values that differ. */
  allows(recorded, replayed, key) {
    if (this.keys.has(key)) return this.hit(`key ${key}`);
    if (typeof recorded === 'number' && typeof replayed === 'number') {
      return (
        this.precision !== null && Math.abs(recorded - replayed) <= 0.5 * 10 ** -this.precision && this.hit('precision')
      );
    }
    if (typeof recorded !== 'string' || typeof replayed !== 'string') return false;
    const used = this.patterns.filter((pattern) => recorded.search(pattern) >= 0);
    const mask = (/** @type {string} */ text) => used.reduce((masked, pattern) => masked.replace(pattern, '\0'), text);
    return (
      used.length > 0 &&
      mask(recorded) === mask(replayed) &&
      used.every((pattern) => this.hit(`pattern ${pattern.source}`))
    );
  }

  /** @type {(recorded: string, replayed: string) => boolean} For the texts of two effects. */
  allowsEffect(recorded, replayed) {
    if (!this.isOn) return false;
    /** @type {(a: any, b: any, key?: string) => boolean} */
    const same = (a, b, key) => {
      if (!Array.isArray(a) || !Array.isArray(b) || this.keys.has(key))
        return JSON.stringify(a) === JSON.stringify(b) || this.allows(a, b, key);
      if (a.length !== b.length || (a[0] === 'h' && a[1] !== b[1])) return false;
      return a.every((item, i) =>
        a[0] === 'o' && i % 2 === 1 ? item === b[i] : same(item, b[i], a[0] === 'o' ? a[i - 1] : undefined),
      );
    };
    const [[operation, target, key, args], other] = [recorded, replayed].map((text) => JSON.parse(`[${text}]`));
    if (operation !== other[0] || target !== other[1] || key !== other[2]) return false;
    if (operation === 'snapshot') return this.sameJson(JSON.parse(args[0]), JSON.parse(other[3][0]));
    return (
      args.length === other[3].length &&
      args.every((/** @type {any} */ item, /** @type {number} */ i) =>
        same(item, other[3][i], operation === 'set' ? key : undefined),
      )
    );
  }

  /** @type {(a: any, b: any, key?: string) => boolean} */
  sameJson(a, b, key) {
    if (!a || !b || typeof a !== 'object' || typeof b !== 'object' || this.keys.has(key))
      return JSON.stringify(a) === JSON.stringify(b) || this.allows(a, b, key);
    return (
      `${Object.keys(a)}` === `${Object.keys(b)}` &&
      Object.keys(a).every((name) => this.sameJson(a[name], b[name], name))
    );
  }
}
