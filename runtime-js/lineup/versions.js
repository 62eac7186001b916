// The recorded program and today's, and what their syntax says about the edits between them.

import { isKey, mentionsOf } from '../offline/mentions.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('../offline/program.js').Program} Program */

export class Versions {
  /** @type {Set<Format.Library>} Those that are gone or upgraded, or that have been called in another way so far. */
  loose = new Set();
  /** @type {Map<string | null, Format.Library>} By the id of each function of a library. */
  libraries = new Map();

  /**
   * @param {Program} recorded
   * @param {Program} today
   * @param {Format.Hints} hints
   */
  constructor(recorded, today, hints) {
    this.recorded = recorded;
    this.today = today;
    this.hints = hints;
    this.edited = new Set(hints.edited);
    this.watched = new Set(hints.watched);
    this.signatures = new Set(hints.signatures);
    this.touched = new Set(hints.touched);
    this.mentioned = hints.mentioned.map((names) => new Set(names));
    this.guesses = new Map(Object.entries(hints.guesses));
    /** @type {Set<string>} */
    this.looseNames = new Set();
    /** @type {Set<string | null>} */
    this.looseVariables = new Set();
    for (const library of hints.libraries) {
      for (const id of library.functions) this.libraries.set(id, library);
      if (library.isGone || library.upgradedFile) this.loosen(library);
    }
  }

  /** @type {(library: Format.Library) => void} From here on, what it keeps for itself is not compared. */
  loosen(library) {
    this.loose.add(library);
    for (const name of library.names) this.looseNames.add(name);
    for (const id of library.variables) this.looseVariables.add(id);
  }

  /** @type {(fn: Fn | undefined) => Fn | undefined} Of a function of either program. */
  todayOf(fn) {
    if (!fn || this.today.functions[fn.index] === fn) return fn;
    return fn.id === null ? undefined : this.today.functionById.get(fn.id);
  }

  /** @type {(fn: Fn) => Format.Library | undefined} */
  libraryOf({ id, file }) {
    if (id !== null) return this.libraries.get(id);
    return this.hints.libraries.find(({ upgradedFile }) => upgradedFile === file.entry.name);
  }

  /** @type {(fn: Fn) => boolean} Whether it is edited, new or gone, and no part of a library. */
  isChanged(fn) {
    if (this.libraryOf(fn)) return false;
    return fn.id === null || this.edited.has(fn.id) || !this.today.functionById.has(fn.id);
  }

  /** @type {(fn: Fn | undefined) => boolean} */
  isLoose(fn) {
    const library = fn && this.libraryOf(fn);
    return !!library && this.loose.has(library);
  }

  /** @type {(was: string, is: string) => boolean} Whether the app's code now has the one name in the place of the other. */
  isRenamed(was, is) {
    const global = this.recorded.globalIds.get(was);
    if (global !== undefined && global === this.today.globalIds.get(is)) return true;
    const [recorded, today] = this.mentioned;
    return !today.has(was) && !recorded.has(is) && !!this.guesses.get(was)?.includes(is);
  }

  /** @type {(name: string) => boolean} Whether only today's code has it as the key of a literal. It is then not renamed. */
  hasBecomeKey(name) {
    const [was, is] = [this.recorded, this.today].map((program) => mentionsOf(program, name).some(isKey));
    return is && !was;
  }

  /** @type {(name: string) => boolean} A key that no code spells out is data, such as an id in a table. */
  isSpeltOut(name) {
    return this.mentioned.some((names) => names.has(name));
  }
}
