// A method that is handed over without its object fails only when it is called, which no state may do.

import { codeOf } from './details.js';

/** @typedef {import('./session.js').Session} Session */

const ARROW = /^(?:async\s*)?(?:\(|[\w$]+\s*=>)/;

/** @type {(session: Session, value: unknown) => string} The text of a function that takes its `this` from its caller. */
export function unboundSource(session, value) {
  const fn = session.realm.bound.has(Object(value)) ? undefined : codeOf(session, value);
  const source = fn?.file.source(fn) ?? '';
  return ARROW.test(source) ? '' : source;
}

/** @type {(session: Session, at: number) => boolean} Whether the host will be the `this` of the callback that this effect hands over. */
export const takesHostForThis = (session, at) =>
  /\bthis\./.test(unboundSource(session, session.port.values.links.get(`app ${at} 0`)));

/** @type {(session: Session, fn: import('./program.js').Fn) => boolean} By its syntax, by a call on its object, or by its call of another method. */
export function isMethod({ program, callCounts }, fn) {
  const source = fn.file.source(fn);
  const called = [...source.matchAll(/\bthis\.([\w$]+)\(/g)].map(([, name]) => `.${name}`);
  const owner = fn.label.replace(/\.[\w$]+$/, '');
  const callsSibling = program.functions.some(({ label }) => called.some((name) => label === owner + name));
  return callCounts[fn.index] > 0 || callsSibling || !/^(?:async\s+)?function\b/.test(source);
}

/** @type {(session: Session, value: unknown) => boolean} As `turn.bind(null, -1)` has. */
export const hasOwnArguments = ({ realm }, value) => (realm.bound.get(Object(value))?.length ?? 0) > 2;
