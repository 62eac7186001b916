// The listeners that one side has when a step ends, each with its place on the page.

import { fieldsOf, parseExchange } from '../compare/effects.js';
import { codeOf } from '../offline/details.js';
import { calledBack, hostId } from '../offline/standards.js';
import { seek } from '../offline/tape.js';
import { bubbling } from './handlers.js';

/**
 * @typedef {object} Listener
 * @property {string} event
 * @property {string} place Empty for the document and the window.
 * @property {boolean} isShown
 * @property {boolean} hasFired At any time on the tape.
 * @property {import('../offline/program.js').Fn} [fn]
 * @property {number} [at] The effect that added it. An `on…` attribute has none.
 */

/** @typedef {{at: number, target: number, type: string, value: unknown, way: 'capture' | 'bubble' | 'property', options: ReturnType<typeof fieldsOf>}} Entry */

const CONCERNS = /^"(?:call",\d+,"(?:(?:add|remove)EventListener|abort)|set",\d+,"on[a-z]+)"/;

export class LiveListeners {
  /** @type {Set<Entry>} */
  entries = new Set();
  /** @type {Set<string>} Each event that was ever listened for. */
  events = new Set();
  /** @type {Set<string>} Those whose listener has ended by `once`. */
  spent = new Set();
  /** @type {Set<number>} The listeners that the code has tried to remove, with a copy of their function. */
  misnamed = new Set();
  next = 0;

  /** @param {import('../offline/session.js').Session} session */
  constructor(session) {
    this.session = session;
  }

  /** @type {(end: number) => Listener[]} Only after the session has come that far. */
  upTo(end) {
    const { session } = this;
    for (; this.next < end; this.next++) this.take(this.next);
    const added = [...this.entries].flatMap(({ at, target, type, value }) => {
      const isTop = target === 0 || session.tape.hosts[target][2] === 'HTMLDocument';
      const [place, isShown] = isTop ? ['', true] : this.listAt(`"place",${target},""`, end);
      if (typeof place !== 'string') return [];
      const hasFired = calledBack(session.tape).has(`${at} 0`);
      return { at, event: bubbling(type), place, isShown: !!isShown, hasFired, fn: codeOf(session, value) };
    });
    return [...added, ...this.attributesAt(end)];
  }

  /** @type {(end: number) => Listener[]} */
  attributesAt(end) {
    const rows = this.listAt('"attributes",0,""', end).map((row) => Object(row).slice(1));
    const ran = rows.length > 0 ? this.session.tape.steps.filter(({ turn }) => turn === 'handler') : [];
    const sources = new Set(ran.map((step) => step.with?.[0]));
    return rows.map(([place, isShown, type, source]) => {
      return { event: bubbling(type), place, isShown, hasFired: sources.has(source) };
    });
  }

  /** @type {(question: string, epoch: number) => unknown[]} The items of a fact that is a list. */
  listAt(question, epoch) {
    const facts = this.session.tape.facts[question] ?? [];
    const list = facts[seek(facts, 2, epoch + 1) - 1];
    return Array.isArray(list) ? list.slice(1) : [];
  }

  /** @param {number} at */
  take(at) {
    const { tape, port } = this.session;
    const { do: text, with: operands } = tape.steps[at];
    if (operands) return this.spend(`${operands[0]}`);
    if (!text || !CONCERNS.test(text)) return;
    const [operation, target, key, args = []] = parseExchange(text);
    const value = port.values.links.get(`app ${at} 0`);
    if (key === 'abort') return this.abort(target);
    const options = fieldsOf(args[2]);
    const isCapturing = args[2] === true || options.capture === true;
    const type = operation === 'set' ? key.slice('on'.length) : `${args[0]}`;
    const way = operation === 'set' ? 'property' : isCapturing ? 'capture' : 'bubble';
    const alike = [...this.entries].filter((it) => it.target === target && it.type === type && it.way === way);
    const same = alike.find((it) => way === 'property' || it.value === value);
    if (key === 'removeEventListener') return this.remove(same, alike, value);
    if (same && way !== 'property') return;
    if (same) this.entries.delete(same);
    if (value === undefined) return;
    this.entries.add({ at, target, type, value, way, options });
    this.events.add(bubbling(type));
  }

  /** @type {(same: Entry | undefined, alike: Entry[], value: unknown) => void} */
  remove(same, alike, value) {
    if (same) return void this.entries.delete(same);
    const fn = codeOf(this.session, value);
    for (const entry of alike) if (fn && codeOf(this.session, entry.value) === fn) this.misnamed.add(entry.at);
  }

  /** @type {(callback: string) => void} */
  spend(callback) {
    for (const entry of this.entries) {
      if (!entry.options.once || callback !== `app,${entry.at},0`) continue;
      this.entries.delete(entry);
      this.spent.add(bubbling(entry.type));
    }
  }

  /** @type {(controller: number) => void} */
  abort(controller) {
    const { reads, facts } = this.session.tape;
    const question = `"get",${controller},"signal"`;
    const signal = hostId((reads[question] ?? facts[question])?.at(-1));
    for (const entry of this.entries) if (signal && hostId(entry.options.signal) === signal) this.entries.delete(entry);
  }
}
