// What a line-up has learnt about the new form of the code.

import { isHalfChanged } from '../offline/nothings.js';
import { isObject } from '../value/builtins.js';
import { timerIds } from './taped-timers.js';
import { isFlagForHandle, isNullForNoHandle, isUnreadRequest, isUnreadTimer } from './spent-handles.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('./moves.js').Stray} Stray */

export class Forms {
  /** @type {Set<string>} The names of state that has another form today. */
  reshaped = new Set();
  /** @type {Map<string, Format.Move>} */
  moves = new Map();
  /** @type {Map<Fn, Fn | null>} A new function for each that is gone; null if there were several. */
  pairs = new Map();
  /** @type {Set<string>} The functions whose callers pass something else. */
  otherArguments = new Set();
  /** @type {Set<string>} Those among them that get an object where they got none, or the reverse. */
  otherKinds = new Set();
  /** @type {Set<string>} Those with a call that was compared. */
  compared = new Set();
  /** @type {Map<string, string>} */
  #renames = new Map();
  /** @type {Set<string>} Those among them that are methods. */
  #renamedMethods = new Set();

  /**
   * @param {import('./versions.js').Versions} versions
   * @param {import('./side.js').Side[]} sides The recorded one, and today's.
   */
  constructor(versions, sides) {
    const tapes = sides.map(({ session }) => session.tape);
    this.versions = versions;
    this.sides = sides;
    this.origins = tapes.map(({ origin }) => origin);
    this.timers = tapes.map(timerIds);
  }

  /** @type {(a: unknown, b: unknown) => boolean} Whether two values differ only in what the host chose. */
  isSameByHost(a, b) {
    if (typeof a === 'string' && typeof b === 'string') return a.replaceAll(this.origins[0], this.origins[1]) === b;
    return this.timers[0].has(a) && this.timers[1].has(b);
  }

  /** @type {(values: unknown[], spot: import('./walk.js').Spot) => boolean} Whether one side has forgotten a handle of which no code makes use. */
  isForgottenHandle(values, spot) {
    const [recorded, today] = values;
    if (spot.names.length === 0) return false;
    const names = spot.allNames();
    if (today === null && !recorded) return isNullForNoHandle(this.sides[1], names);
    const side = values.findIndex((value, index) => this.timers[index].has(value));
    if (side >= 0) return !values[1 - side] && isUnreadTimer(this.sides[side], values[side], names);
    return today === null && isObject(recorded) && isUnreadRequest(this.sides, recorded, names);
  }

  /** @type {(values: unknown[], names: string[]) => boolean} Then all that counts is whether there is one. */
  hasBecomeHandle([recorded, today], names) {
    return typeof recorded === 'boolean' && typeof today !== 'boolean' && isFlagForHandle(this.sides, names);
  }

  /** @type {(names: string[]) => void} */
  reshape(names) {
    for (const name of names) this.reshaped.add(name);
  }

  /** @type {(from: Stray, to: Stray, isRename: boolean) => void} */
  move(from, to, isRename) {
    const [recorded, today] = [from, to].map(({ path }) => path.join('.').toWellFormed());
    if (!isRename) this.reshape([...from.path, ...to.path]);
    // A global that has become a module's variable has kept its name.
    if (recorded === today) return;
    const move = this.moves.get(`${recorded} ${today}`) ?? { recorded, today, isRename, agreed: 0 };
    move.isRename &&= isRename;
    if (isRename) this.#renames.set(recorded, today);
    if (isRename && typeof from.value === 'function') this.#renamedMethods.add(recorded);
    if (Object.is(from.value, to.value) || (isObject(from.value) && isObject(to.value))) move.agreed++;
    this.moves.set(`${recorded} ${today}`, move);
  }

  /** @type {(name: string) => string | undefined} What a property has been found renamed to. */
  newNameOf(name) {
    return this.#renames.get(name);
  }

  /** @type {(a: unknown, b: unknown) => boolean} As a table of events does. */
  namesRenamedMethod(a, b) {
    return typeof a === 'string' && this.#renamedMethods.has(a) && this.newNameOf(a) === b;
  }

  /** @type {(recorded: unknown, spot: import('./walk.js').Spot) => boolean} Whether code still counts on the nothing that a variable held. */
  isAskedFor(recorded, spot) {
    if (spot.place.parent || (recorded !== null && recorded !== undefined)) return false;
    return spot.allNames().some((name) => isHalfChanged(this.versions.today, name, recorded));
  }

  /** @type {(gone: Fn, made: Fn) => void} */
  pair(gone, made) {
    this.pairs.set(gone, !this.pairs.has(gone) || this.pairs.get(gone) === made ? made : null);
  }
}
