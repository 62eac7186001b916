// What is known of the host beyond the tape: what a standard fixes, and what follows from the whole tape.

import { words } from '../value/builtins.js';
import { oncePer } from './once.js';

/** Their iterator is the very one of arrays. Those of the first kind have `forEach` and its kin too. */
const ITERABLE = words('DOMTokenList NodeList RadioNodeList');
const INDEXED = words(`CSSRuleList DOMRectList DataTransferItemList FileList HTMLCollection HTMLFormControlsCollection
  HTMLOptionsCollection NamedNodeMap StyleSheetList TouchList`);
const METHODS = words('entries forEach keys values');
const OF_EVENT_TARGET = words('addEventListener dispatchEvent removeEventListener');
const OF_WORKER = words(`atob btoa caches clearInterval clearTimeout createImageBitmap crossOriginIsolated crypto fetch
  fonts importScripts indexedDB isSecureContext location navigator onerror onlanguagechange onrejectionhandled
  onunhandledrejection origin performance queueMicrotask reportError scheduler self setInterval setTimeout
  structuredClone trustedTypes`);

/** @type {(name: string, own: Set<unknown>) => boolean} A tape lists only the global object's own names. */
export const isInheritedGlobal = (name, own) =>
  OF_EVENT_TARGET.has(name) || (OF_WORKER.has(name) && !own.has('document'));

/** @type {(name: string, key: PropertyKey) => string | undefined} The built-in that a list of this class has at this key. */
export function listMethod(name, key) {
  if (key === Symbol.iterator) return ITERABLE.has(name) || INDEXED.has(name) ? 'Array.prototype.values' : undefined;
  return ITERABLE.has(name) && METHODS.has(key) ? `Array.prototype.${String(key)}` : undefined;
}

/** @type {<T>(compute: (tape: Format.Tape) => T) => (tape: Format.Tape) => T} */
const oncePerTape = oncePer;

/** @type {(value: Format.Incoming | Format.Outgoing | undefined) => number | undefined} */
export const hostId = (value) => (Array.isArray(value) && value[0] === 'h' ? value[1] : undefined);

/** The results of `querySelectorAll`, which never change. */
export const fixedLists = oncePerTape(({ reads }) => {
  const queries = Object.keys(reads).filter((question) => /^"call",\d+,"querySelectorAll",/.test(question));
  return new Set(queries.flatMap((question) => reads[question].map(hostId)));
});

export const layoutReads = oncePerTape((tape) => new Set(tape.layoutReads));

/** The names that an element may have at some time, which makes them globals. */
export const elementNames = oncePerTape(({ names, steps }) => {
  const given = steps.flatMap((step) => [...(step.do ?? '').matchAll(/\b(?:id|name)\W{1,6}([\w$]+)/g)]);
  return new Set([...(names ?? []), ...given.map(([, name]) => name)]);
});

/** What the app handed over and the host then used, as `<effect> <slot>`. */
export const calledBack = oncePerTape(({ steps }) => {
  const first = steps.map((step) => step.with?.[0]);
  return new Set(
    first.flatMap((value) => (Array.isArray(value) && value[0] === 'app' ? `${value[1]} ${value[2]}` : [])),
  );
});

/** For each event, by its id, the turns that brought it. */
export const eventTurns = oncePerTape(({ steps }) => {
  /** @type {Map<number | undefined, number[]>} */
  const turns = new Map();
  steps.forEach(({ turn, with: operands }, at) => {
    const list = turn === 'call' ? operands?.[2] : turn === 'handler' ? operands?.[1] : undefined;
    const id = Array.isArray(list) && list[0] === 't' ? hostId(list[turn === 'call' ? 1 : 2]) : undefined;
    if (id !== undefined && !turns.get(id)?.push(at)) turns.set(id, [at]);
  });
  return turns;
});

/** @type {Map<PropertyKey, Format.Incoming>} What an event says once its dispatch is over. */
export const AFTER_DISPATCH = new Map([
  ['currentTarget', null],
  ['eventPhase', 0],
]);
