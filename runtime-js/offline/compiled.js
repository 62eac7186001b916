// Code that is made from text has no hooks, so all that it may read is noted beforehand. A Proxy around each such
// function does that, and notes how to make it again.

import { types } from 'node:util';
import { withoutHooks } from '../host/disguise.js';
import { tryPeek } from '../host/evaluated.js';
import { isObject, ownList, ownValue } from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';

/** @typedef {import('./session.js').Session} Session */

/** How deep a compiled function is taken to read into what it is given. */
const LEVELS = 5;
/** How deep in a result its functions are looked for, as in `getter.inputs[0]`. */
const RESULT_LEVELS = 2;

/** @type {WeakMap<object, Function>} */
const proxies = new WeakMap();
/** @type {WeakMap<object, Function>} The function behind each Proxy. */
const originals = new WeakMap();

/** @type {(fn: object) => string} */
const textOf = (fn) => withoutHooks(Function.prototype.toString.call(fn));

/** @type {(text: string) => Set<string>} */
export const wordsOf = (text) => new Set(text.match(/[\w$]+/g));

/** @type {(watched: Function) => string} What `toString` says of one. */
export const compiledText = (watched) => textOf(originals.get(watched) ?? watched);

/** @type {(session: Session, made: Function, parts: string[]) => Function} All that it is given counts as read. */
export function watchCompiled(session, made, parts) {
  const texts = parts.map(String);
  /** @type {Function} */
  const watched = new Proxy(made, {
    apply(target, self, args) {
      const inputs = [self, ...ownList(args)];
      if (session.monitor.on) session.noteLevels(inputs, LEVELS);
      const result = Reflect.apply(target, self, args);
      if (typeof result !== 'function' || session.context.version < 2) return result;
      return watchResult(session, result, { source: texts.at(-1) ?? '', call: [watched, ...inputs] }, []);
    },
  });
  session.realm.compiled.set(watched, texts);
  originals.set(watched, made);
  return watched;
}

/**
 * Template engines compile a function that returns the one that they keep. It is stored as the call that gave it.
 * @type {(session: Session, value: unknown, maker: {source: string, call: unknown[]}, path: string[]) => unknown}
 */
function watchResult(session, value, maker, path) {
  const { realm } = session;
  if (!isObject(value) || types.isProxy(value)) return value;
  if (proxies.has(value)) return proxies.get(value);
  const isMade = typeof value === 'function' && maker.source.includes(textOf(value));
  if (!isMade && !(Array.isArray(value) && path.length > 0)) return value;
  const watched = isMade ? watchMade(session, value, maker.source) : value;
  if (isMade) {
    realm.compiled.set(watched, path);
    realm.madeBy.set(watched, maker.call);
  }
  for (const key of path.length < RESULT_LEVELS ? Object.keys(value) : []) {
    const held = ownValue(value, key);
    const inner = watchResult(session, held, maker, [...path, key]);
    if (inner !== held) Reflect.set(value, key, inner);
  }
  return watched;
}

/** @type {(session: Session, fn: Function, source: string) => Function} */
function watchMade(session, fn, source) {
  /** @type {Set<PropertyKey> | undefined} */
  let names;
  /** @type {Function} */
  const watched = new Proxy(fn, {
    apply(target, self, args) {
      if (session.monitor.on) noteNamed(session, [self, ...ownList(args)], (names ??= wordsOf(source)));
      return Reflect.apply(target, self, args);
    },
  });
  proxies.set(fn, watched);
  originals.set(watched, fn);
  const prototype = ownValue(fn, 'prototype');
  if (isObject(prototype) && ownValue(prototype, 'constructor') === fn) Reflect.set(prototype, 'constructor', watched);
  return watched;
}

/** @type {(session: Session, text: string, peek?: import('../host/evaluated.js').Peek) => void} `peek` is that of a direct `eval`. */
export function noteEvaluated(session, text, peek) {
  const { monitor, realm, context } = session;
  if (context.version < 2) return;
  const names = wordsOf(text);
  const globals = [...names].filter((name) => Object.hasOwn(realm.global, name) && !LANGUAGE.has(name));
  const cells = globals.map((name) => session.global(name));
  for (const cell of cells) monitor.use(cell);
  const locals = peek ? [...names].filter((name) => !/^\d/.test(name)).map((name) => tryPeek(peek, name)?.value) : [];
  noteNamed(session, [...cells.map((cell) => cell.get()), ...locals], names);
}

/**
 * A template's scope leads to the whole app, so only elements and the keys that its text has are followed.
 * @type {(session: Session, roots: unknown[], names: Set<PropertyKey>) => void}
 */
function noteNamed({ monitor, realm, membrane }, roots, names) {
  const seen = new Set();
  /** @type {(value: unknown, levels: number) => void} */
  const note = (value, levels) => {
    if (!isObject(value) || levels === 0 || seen.has(value) || realm.names.has(value)) return;
    if (value === realm.global) return;
    seen.add(value);
    monitor.touch(value);
    if (ArrayBuffer.isView(value) || membrane.hostOf(value)) return;
    if (types.isProxy(value)) return note(realm.proxies.get(value)?.[0], levels);
    note(Reflect.getPrototypeOf(value), levels);
    for (const key of Reflect.ownKeys(value))
      if (Array.isArray(value) || names.has(key)) note(ownValue(value, key), levels - 1);
  };
  for (const root of roots) note(root, LEVELS);
}
