// Where in a value a comparison is. It is put into words only when there is a difference.

/** A long linked list would take for ever to describe. */
const LONGEST = 32;

/** @type {(key: string) => string} As code would reach it: `[3]`, `.name`, `.#private`. */
export const accessOf = (key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key.replace(/^@@#/, '#')}`);

export class Place {
  /**
   * @param {Place | null} parent
   * @param {string | undefined} key A property's key, an index or a variable's id.
   * @param {string | (() => string)} [words] For a root, all of it. Otherwise a part that no key reaches: `the prototype`.
   */
  constructor(parent, key, words) {
    this.parent = parent;
    this.key = key;
    this.words = words;
  }

  /** @type {(words: string | (() => string), key?: string) => Place} */
  static root = (words, key) => new Place(null, key, words);

  /** @type {(key: string) => Place} */
  at(key) {
    return new Place(this, key);
  }

  /** @type {(words: string, key?: string) => Place} */
  part(words, key) {
    return new Place(this, key, words);
  }

  /** @returns {string} */
  describe(depth = 0) {
    const words = typeof this.words === 'function' ? this.words() : this.words;
    if (!this.parent) return words ?? '';
    const outer = depth < LONGEST ? this.parent.describe(depth + 1) : '…';
    return words === undefined ? outer + accessOf(this.key ?? '') : `${words} of ${outer}`;
  }
}
