// A state finds most keys of the storage and of the address empty, so a slip in one shows only on a later visit.

import { parseExchange } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';
import { mayRun } from './reach.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */

/**
 * @typedef {object} Lookup
 * @property {number} at The first effect after it.
 * @property {string} store
 * @property {string | undefined} key None where the code goes through all of them.
 * @property {boolean} isOfEarlierVisit The page had not written that key.
 */

const STORES = ['localStorage', 'sessionStorage'];
const QUERY = 'a query';
const ADDRESS = 'the address';
const ADDRESS_PARTS = /^"get",\d+,"(?:search|hash|href)"$/;
/** Members that stand for all keys. */
const WHOLES = ['length', 'href'];
const BY_KEY = /^(?:getItem|get|getAll|has)$/;
const READS_STORAGE = /\bgetItem\b|Storage(?:\[|\.(?!setItem|removeItem|clear))/;

/** @type {(tape: Format.Tape, host: number, question: string) => string | undefined} */
function storeOf({ hosts, facts }, host, question) {
  if (hosts[host]?.[2] === 'Location' && ADDRESS_PARTS.test(question)) return ADDRESS;
  if (hosts[host]?.[2] === 'URLSearchParams') return QUERY;
  if (hosts[host]?.[2] !== 'Storage') return undefined;
  return STORES.find((name) => hostId(facts[`"get",0,"${name}"`]?.at(-1)) === host);
}

/** @type {(tape: Format.Tape, host: number, key: string) => number} Where it is first written, or -1. */
function writeOf({ steps }, host, key) {
  const heads = [`"call",${host},"setItem",[${JSON.stringify(key)},`, `"set",${host},${JSON.stringify(key)},`];
  return steps.findIndex(({ do: text }) => heads.some((head) => text?.startsWith(head)));
}

/** @type {(side: Side) => Lookup[]} */
function lookupsOf({ session: { tape } }) {
  return Object.entries(tape.reads).flatMap(([question, answers]) => {
    const host = parseInt(question.slice(question.indexOf(',') + 1));
    const store = storeOf(tape, host, question);
    if (!store) return [];
    const [operation, , member, args = []] = parseExchange(question);
    const isProperty = (operation === 'get' || operation === 'has') && !WHOLES.includes(member) && store !== QUERY;
    const key = isProperty ? member : operation === 'call' && BY_KEY.test(member) ? `${args[0]}` : undefined;
    const at = Number(answers[0]);
    const written = key === undefined ? -1 : writeOf(tape, host, key);
    return { at, store, key, isOfEarlierVisit: STORES.includes(store) && (written < 0 || written >= at) };
  });
}

/** @type {(own: Lookup[], others: Lookup[]) => Lookup[]} */
const lone = (own, others) =>
  own.filter(
    ({ store, key }) => key !== undefined && !others.some((it) => it.store === store && (it.key ?? key) === key),
  );

/** @type {(side: Side) => boolean} Whether code that has not run may read it when it is needed. */
function mayReadLater(side) {
  const { program, callCounts } = side.session;
  const unrun = program.functions.filter((fn) => callCounts[fn.index] === 0 && !side.versions.libraryOf(fn));
  return unrun.some((fn) => mayRun(side, fn, READS_STORAGE));
}

/** @type {(lookup: Lookup) => string} */
const inWords = ({ store, key }) => `${JSON.stringify(key)} in ${store}`;

/** @type {(versions: import('./versions.js').Versions, sides: Side[]) => Finding[]} */
export function compareLookups(versions, sides) {
  const [recorded, today] = sides.map(lookupsOf);
  const added = lone(today, recorded);
  const where = 'a key that the code looks up';
  for (const was of lone(recorded, today)) {
    const is = added.find(({ store }) => store === was.store || [store, was.store].every((it) => STORES.includes(it)));
    if (is) return [{ side: 1, at: is.at, fn: undefined, where, recorded: inWords(was), replayed: inWords(is) }];
    // A library that is gone may have kept settings of its own.
    if (was.isOfEarlierVisit && versions.loose.size === 0 && !mayReadLater(sides[1]))
      return [{ side: 0, at: was.at, fn: undefined, where, recorded: inWords(was), replayed: 'it is never read' }];
  }
  return [];
}
