// The listeners that one side has when a step ends, each with its place on the page.

import { fieldsOf, parseExchange } from '../compare/effects.js';
import { attributesAt } from '../offline/attributes.js';
import { codeOf } from '../offline/details.js';
import { oncePer } from '../offline/once.js';
import { calledBack, hostId } from '../offline/standards.js';
import { factList } from '../offline/tape.js';
import { bubbling } from './events.js';

/**
 * @typedef {object} Listener
 * @property {string} event
 * @property {string} place Empty for the document and the window.
 * @property {boolean} isShown
 * @property {boolean} [isPassive]
 * @property {boolean} [missesInner] Its event does not bubble, and it does not capture.
 * @property {boolean} [captures]
 * @property {boolean} [isOnce]
 * @property {boolean} hasFired At any time on the tape.
 * @property {import('../offline/program.js').Fn} [fn]
 * @property {number} [target]
 * @property {number} [at] The effect that added it. An `on…` attribute has none.
 */

/**
 * @typedef {object} Entry
 * @property {number} at
 * @property {number} first The effect by which the tape names its callback, which may have been there before.
 * @property {number} target
 * @property {string} type
 * @property {unknown} value
 * @property {ReturnType<typeof fieldsOf>} options
 * @property {boolean} captures
 * @property {Set<Entry>} list The one that it is in.
 */

const CONCERNS = /^"(?:call",\d+,"(?:(?:add|remove)EventListener|abort)|set",\d+,"on[a-z]+)"/;
const ADDS = /^"(?:call",\d+,"addEventListener",\["(\w+)|set",\d+,"on([a-z]+))"/;

/** On the document and the window, a listener for these is passive unless it says otherwise. */
const SCROLLS = /^(?:touchstart|touchmove|wheel|mousewheel)$/;

/** @type {(a: Listener, b: Listener) => boolean} */
export const areTogether = (a, b) => a.place === b.place && a.event === b.event;

/** @type {(inner: string, outer: string) => boolean} */
export const isWithin = (inner, outer) => inner.startsWith(outer) && (inner[outer.length] ?? '/') === '/';

/** @type {(a: Listener, b: Listener) => boolean} Whether an event can pass both. */
export const areInLine = (a, b) => isWithin(a.place, b.place) || isWithin(b.place, a.place);

/** @type {(listener: Listener) => string} Equal for those that are together. */
const keyOf = ({ place, event }) => `${event} ${place}`;

/** @type {(all: Listener[]) => Map<string, number>} A page may have thousands, and each is asked about in each step. */
const countsOf = oncePer((all) => {
  const counts = new Map();
  for (const key of all.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
});

/** @type {(listener: Listener, sides: Listener[][]) => number} How many more today's code has there, for that event. */
export function gainAt(listener, sides) {
  const [recorded, today] = sides.map((all) => countsOf(all).get(keyOf(listener)) ?? 0);
  return today - recorded;
}

export class LiveListeners {
  /** @type {Map<string, Set<Entry>>} By target, event and phase. */
  lists = new Map();
  /** @type {Map<string, Entry>} Those that end by `once` or a signal, by their name on the tape. */
  passing = new Map();
  /** @type {Set<string>} Each event that was ever listened for. */
  events = new Set();
  /** @type {Entry[]} Those that have ended by `once`. */
  spent = [];
  /** @type {Entry[]} Those that a signal has ended. */
  aborted = [];
  /** @type {Entry[]} Those in an `on…` property that got another function. */
  replaced = [];
  /** @type {Set<number>} The listeners that the code has tried to remove, with a copy of their function. */
  misnamed = new Set();
  /** @type {Entry[]} Each that was ever added. */
  added = [];
  next = 0;

  /** @param {import('../offline/session.js').Session} session */
  constructor(session) {
    this.session = session;
  }

  /** @type {(end: number) => Listener[]} Only after the session has come that far. */
  upTo(end) {
    for (; this.next < end; this.next++) this.take(this.next);
    const entries = [...this.lists.values()].flatMap((list) => [...list]);
    return [...this.placed(entries, end), ...this.inAttributes(end)];
  }

  /** @type {(entries: Entry[], end: number) => Listener[]} Those whose target is on the page by then. */
  placed(entries, end) {
    const { session } = this;
    return entries.flatMap(({ at, first, target, type, value, options, captures }) => {
      const [place, isShown] = this.isTop(target) ? ['', true] : factList(session.tape, `"place",${target},""`, end);
      if (typeof place !== 'string') return [];
      const hasFired = calledBack(session.tape).has(`${first} 0`);
      const isPassive = typeof options.passive === 'boolean' ? options.passive : place === '' && SCROLLS.test(type);
      return {
        at,
        target,
        event: bubbling(type),
        place,
        isShown: !!isShown,
        isPassive,
        captures,
        isOnce: !!options.once,
        missesInner: !captures && bubbling(type) !== type,
        hasFired,
        fn: codeOf(session, value),
      };
    });
  }

  /** @type {(range: [number, number]) => Listener[]} Whether they are still there or not. */
  addedIn([start, end]) {
    const added = this.added.filter(({ at }) => at >= start && at < end);
    return this.placed(added, end);
  }

  /** @type {(event: string, from: number) => boolean} As one does that is attached only while it is needed. */
  addsLater(event, from) {
    const typeOf = (/** @type {Format.Step} */ { do: text }) => ADDS.exec(`${text}`)?.slice(1).join('') ?? '';
    return this.session.tape.steps.slice(from).some((step) => bubbling(typeOf(step)) === event);
  }

  /** @type {(target: number) => boolean} */
  isTop(target) {
    return target === 0 || this.session.tape.hosts[target][2] === 'HTMLDocument';
  }

  /** @type {(end: number) => Listener[]} */
  inAttributes(end) {
    const attributes = attributesAt(this.session.tape, end);
    const ran = attributes.length > 0 ? this.session.tape.steps.filter(({ turn }) => turn === 'handler') : [];
    const sources = new Set(ran.map((step) => step.with?.[0]));
    return attributes.map(({ place, isShown, event, source }) => {
      return { event: bubbling(event), place, isShown, hasFired: sources.has(source) };
    });
  }

  /** @param {number} at */
  take(at) {
    const { tape, port } = this.session;
    const { do: text, with: operands } = tape.steps[at];
    if (operands) return this.spend(`${operands[0]}`);
    if (!text || !CONCERNS.test(text)) return;
    const [operation, target, key, args = [], first = at] = parseExchange(text);
    const value = port.values.links.get(`app ${at} 0`);
    if (key === 'abort') return this.abort(target);
    const options = fieldsOf(args[2]);
    const isCapturing = args[2] === true || options.capture === true;
    const type = operation === 'set' ? key.slice('on'.length) : `${args[0]}`;
    const way = operation === 'set' ? 'property' : isCapturing ? 'capture' : 'bubble';
    const name = `${target} ${type} ${way}`;
    const list = this.lists.get(name) ?? new Set();
    this.lists.set(name, list);
    const same = [...list].find((entry) => entry.value === value);
    if (key === 'removeEventListener') return same ? void list.delete(same) : this.noteMisnamed(list, value);
    if (way === 'property' && value !== undefined && !same) this.replaced.push(...list);
    if (way === 'property') list.clear();
    else if (same) return;
    if (value === undefined) return;
    const entry = { at, first: Number(first), target, type, value, options, captures: isCapturing, list };
    list.add(entry);
    this.added.push(entry);
    if (options.once || options.signal) this.passing.set(`app,${first},0`, entry);
    this.events.add(bubbling(type));
  }

  /** @type {(list: Set<Entry>, value: unknown) => void} */
  noteMisnamed(list, value) {
    const fn = codeOf(this.session, value);
    for (const entry of list) if (fn && codeOf(this.session, entry.value) === fn) this.misnamed.add(entry.at);
  }

  /** @type {(callback: string) => void} */
  spend(callback) {
    const entry = this.passing.get(callback);
    if (!entry?.options.once) return;
    entry.list.delete(entry);
    this.spent.push(entry);
  }

  /** @type {(controller: number) => void} */
  abort(controller) {
    const { reads, facts } = this.session.tape;
    const question = `"get",${controller},"signal"`;
    const signal = hostId((reads[question] ?? facts[question])?.at(-1));
    for (const entry of this.passing.values())
      if (signal && hostId(entry.options.signal) === signal && entry.list.delete(entry)) this.aborted.push(entry);
  }
}
