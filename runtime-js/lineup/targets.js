// Two effects that no scene shows may read alike and still be meant for two objects, as `play()` on each of two sounds.
// An object is known by its place on the page, what it loads, and all such effects that it has had a part in.

import { hostName, isSharedHost, parseExchange } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';
import { factList } from '../offline/tape.js';
import { NEW_AUDIO, isUnseen, wordsOf } from './effects.js';
import { sourceInWords } from './half-seen.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, words: string, object: string, past: string[]}} Use The first in a step of one object. */

const SETS_SOURCE = /^"(?:set",\d+,"src",\[|call",\d+,"setAttribute",\["src",)/;
const HOLDER = /^"get",(\d+),/;
/** These are known by the one object that has them, as `gain` is by its node. */
const PARTS = /^(?:AudioParam|MessagePort)$/;

/** @type {(tape: Format.Tape) => Map<number, number>} */
function holdersOfParts({ reads, facts, hosts }) {
  const holders = new Map();
  for (const [question, answers] of [...Object.entries(reads), ...Object.entries(facts)]) {
    const [holder, part] = [HOLDER.exec(question)?.[1], hostId(answers.at(-1))];
    if (holder && part && PARTS.test(hosts[part][2])) holders.set(part, Number(holder));
  }
  return holders;
}

class Targets {
  /** @type {Map<number, Set<string>>} */
  pasts = new Map();
  /** @type {Map<number, string>} */
  sources = new Map();

  /** @param {Side} side */
  constructor(side) {
    this.side = side;
    this.tape = side.session.tape;
    this.holders = holdersOfParts(this.tape);
  }

  /** @type {(step: number) => Use[]} Called for each step in turn. */
  usedIn(step) {
    const [start, end] = this.side.rangeOf(step);
    /** @type {Map<number, {at: number, words: string}>} */
    const used = new Map();
    for (let at = start; at < end; at++) {
      const { do: text, got } = this.tape.steps[at];
      if (text && SETS_SOURCE.test(text)) this.noteSource(parseExchange(text)[1], text);
      if (text && NEW_AUDIO.test(text)) this.noteSource(Number(hostId(got)), text);
      if (!text || !isUnseen(this.side, at)) continue;
      const [, target, , args = []] = parseExchange(text);
      const words = wordsOf(this.side, text);
      for (const id of [target, hostId(got), ...args.map(hostId)]) {
        if (id === undefined) continue;
        const whole = this.holders.get(id) ?? id;
        this.pasts.set(whole, (this.pasts.get(whole) ?? new Set()).add(words));
        if (!used.has(whole)) used.set(whole, { at, words });
      }
    }
    return [...used].map(([id, use]) => ({ ...use, object: this.nameOf(id, end), past: this.pastOf(id) }));
  }

  /** @type {(target: number, text: string) => void} */
  noteSource(target, text) {
    const [, , , args = []] = parseExchange(text);
    this.sources.set(target, sourceInWords(`${args.at(-1)}`));
  }

  /** @type {(id: number, end: number) => string} */
  nameOf(id, end) {
    if (isSharedHost(this.tape, id)) return 'one of another frame';
    const [place] = factList(this.tape, `"place",${id},""`, end);
    const name = hostName(this.tape, id).replace(/#\d+$/, '');
    if (place !== undefined) return `the ${name} at ${place}`;
    return this.sources.has(id) ? `the ${name} for ${this.sources.get(id)}` : `the ${name}`;
  }

  /** @type {(id: number) => string[]} */
  pastOf = (id) => [...(this.pasts.get(id) ?? [])].sort();
}

/** @type {(a: Use, b: Use) => boolean} */
const areAlike = (a, b) => a.object === b.object && `${a.past}` === `${b.past}`;

/** @type {(use: Use, other: Use) => string} With what only it has been through. */
function inWords({ words, object, past }, other) {
  const own = past.find((effect) => effect !== words && !other.past.includes(effect));
  return `${words}, with ${object}${own ? ` of ${own}` : ''}`;
}

export class TargetLineup {
  /** From the first other effect on, the objects have other pasts anyway. */
  hasParted = false;

  /** @param {Side[]} sides */
  constructor(sides) {
    this.sides = sides;
    this.targets = sides.map((side) => new Targets(side));
  }

  /** @type {(step: number, hasOtherEffects: boolean) => Finding[]} Called for each step in turn. */
  compare(step, hasOtherEffects) {
    if ((this.hasParted ||= hasOtherEffects)) return [];
    const [recorded, today] = this.targets.map((each) => each.usedIn(step));
    const was = recorded.find((a) => !today.some((b) => areAlike(a, b)));
    const is = today.find((b) => !recorded.some((a) => areAlike(a, b)));
    if (!was || !is) return [];
    this.hasParted = true;
    const fn = this.sides[1].makers.get(is.at)?.author;
    const where = 'the object of an effect that scenes do not show';
    return [{ side: 1, at: is.at, fn, where, recorded: inWords(was, is), replayed: inWords(is, was) }];
  }
}
