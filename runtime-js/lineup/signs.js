// What the step that has just ended tells of a number: whether the page has seen it, and whether code meant to change it.

import { CONSTANT, isAssigned, mentionsOf } from '../offline/mentions.js';
import { oncePer } from '../offline/once.js';

/** @typedef {import('./side.js').Side} Side */

/** The head of an effect, and the ids of host objects among its arguments. */
const NO_DATA = /^"\w+",\d+,|\["h",\d+/g;
const NUMBER = /\d+(?:\.\d+)?/g;
const LITERAL = /(?<![\w$.])\d*\.?\d+(?![\w$])/g;
const ASSIGNED = /([\w$]+)\s*(?:[-+*/%]?=(?![=>])|\+\+|--)|(?:\+\+|--)[\w$.#]*?([\w$]+)(?![\w$.])/g;

/** @type {(program: import('../offline/program.js').Program) => Map<number, number>} How often its text has each number. */
const numbersIn = oncePer(({ files }) => {
  const numbers = files.flatMap((file) => file.source().match(LITERAL) ?? []).map(Number);
  const counts = new Map();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return counts;
});

export class Signs {
  /** @param {Side[]} sides The recorded one, and today's. */
  constructor(sides) {
    this.sides = sides;
  }

  /** @type {(side: number, value: number) => boolean} Whether an effect has spelt it out, or the host has given it, as a timer's id. */
  isShown(side, value) {
    const own = this.sides[side];
    const steps = own.session.tape.steps.slice(...own.rangeOf(own.step));
    const digits = `${Math.abs(value)}`;
    return steps.some((step) => step.got === value || step.do?.replace(NO_DATA, '').match(NUMBER)?.includes(digits));
  }

  /** @type {(side: number, value: number) => boolean} Whether its code spells the number out more often than the other side's. */
  isOwnNumber(side, value) {
    const counts = this.sides.map(({ session }) => numbersIn(session.program).get(Math.abs(value)) ?? 0);
    return counts[side] > counts[1 - side];
  }

  /** @type {(name: string) => boolean} Whether today's code makes it as `let`, a field or by assigning, and so not as a constant. */
  isVariable(name) {
    const mentions = mentionsOf(this.sides[1].session.program, name);
    const isMade = mentions.some((mention) => isAssigned(mention) && !/\bconst [^;]*$/.test(mention.before));
    return isMade && !CONSTANT.test(name);
  }

  /** @type {(name: string) => boolean} Whether an edited function of today's that has run assigns to it. */
  isAssigned(name) {
    const assignments = this.sides[1].changedThatRan().flatMap((fn) => [...fn.file.source(fn).matchAll(ASSIGNED)]);
    return assignments.some(([, before, after]) => (before ?? after) === name);
  }
}
