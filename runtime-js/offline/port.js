// The membrane's port in Node: answers reads from the tape, and checks effects against it in order.

import { Listeners, headOf, isReadCall, lentBy, memoriesOf, writeExchange } from '../host/exchange.js';
import { FILLS, SERIES } from '../host/members.js';
import { ABSENT, Membrane, WINDOW } from '../host/membrane.js';
import { bytesOf } from '../value/builtins.js';
import { TapeValues } from './tape-values.js';
import { Cursor } from './cursor.js';
import { describeExchange, deviationFinding } from '../compare/effects.js';
import { isFixedList, listMethod } from './lists.js';
import { seek } from './tape.js';
import { STOP } from './monitor.js';
import { sameButForHooks } from '../compare/wording.js';

/** @typedef {import('../host/membrane.js').Host} Host */
/** @typedef {import('./cursor.js').Deviation} Deviation */

const MOST_DEVIATIONS = 5000;
const OVERRIDDEN = new Set(['toString', 'valueOf', 'constructor']);

export class TapePort {
  /** @type {Deviation[]} */
  deviations = [];
  /** @type {Deviation[] | 'any'} The deviations that do not end the run. */
  allowed = [];
  /** @type {import('./monitor.js').Finding | null} The first question that had no true answer, in a run that went on. */
  guessed = null;
  /** @type {Record<string, any[]> | null} A case's own clock and random values. */
  ownSeries = null;
  /** @type {Record<string, number>} */
  seriesAt = {};
  /** @type {import('./tape.js').Step[]} Scripts whose turn was passed while another script ran. */
  overtaken = [];
  listeners = new Listeners();
  /** @type {Map<PropertyKey, any>[]} For each host object, the answers that never change, such as its methods. */
  constants = [];
  turnEnd = Infinity;
  seed = 1;
  /** How many more random values the boot drew than the tape has. */
  extraDraws = 0;
  /** @type {{step(at: number): void, read(question: string, repetition: number): void, series(name: string, value: any): void} | null} */
  observer = null;
  /** @type {(step: import('./tape.js').Step) => void} Performs a turn. */
  perform = () => {};
  /** @type {(recorded: string, replayed: string) => boolean} */
  tolerates = () => false;
  /** @type {(name: string) => void} */
  useGlobal = () => {};

  /**
   * @param {import('../value/language.js').Realm} realm
   * @param {import('./tape.js').Tape} tape
   * @param {import('./monitor.js').Monitor} monitor
   * @param {(name: string) => symbol} symbolFor
   */
  constructor(realm, tape, monitor, symbolFor) {
    this.realm = realm;
    this.tape = tape;
    this.monitor = monitor;
    this.hostGlobals = new Set(tape.globals);
    this.membrane = new Membrane(realm, this);
    this.values = new TapeValues(this.membrane, tape, symbolFor, (what) => this.unknown(what));
    this.cursor = new Cursor(tape, [0, tape.steps.length], 0, tape.steps.length);
    this.crossing = {
      realm,
      hostOf: this.membrane.hostOf,
      touch: (/** @type {any} */ object) => monitor.on && monitor.touch(object),
    };
  }

  /** @type {(what: string) => undefined} */
  unknown(what) {
    /** @type {import('./monitor.js').Finding} */
    const finding = {
      verdict: 'inconclusive',
      message: `it asks the host ${what} at step ${this.cursor.epoch}, which was never recorded there`,
    };
    if (this.allowed !== 'any') this.monitor.stop(finding);
    this.guessed ??= finding;
    return undefined;
  }

  /** @type {(question: string, like?: string) => any} The encoded answer, or undefined. */
  lookUp(question, like) {
    if (this.monitor.stopped) throw STOP;
    const { tape, cursor } = this;
    const reads = tape.reads[question];
    if (reads) {
      const repetition = cursor.repeat(question);
      this.observer?.read(question, repetition);
      const answer = cursor.read(reads, repetition);
      if (answer !== undefined) return answer;
    }
    const facts = tape.facts[question] ?? (like && !reads ? tape.facts[like] : undefined);
    return facts && cursor.latest(facts, 2);
  }

  /** @type {(question: string, answer: any) => any} */
  answer(question, answer) {
    if (answer !== undefined) return this.values.decode(answer);
    this.unknown(`for ${describeExchange(this.tape, question)}`);
    const stale = this.tape.reads[question];
    return stale && this.values.decode(this.cursor.latest(stale, 3));
  }

  /** @type {(operation: string, host: Host, key: PropertyKey) => any} */
  about(operation, host, key) {
    const question = headOf(operation, host.id, key);
    const answer = this.lookUp(question, host.parent && headOf(operation, `"like ${host.parent.id}"`, key));
    if (answer !== undefined || host.name !== 'NodeList' || !isFixedList(this.tape, host.id)) return answer;
    return this.tape.reads[question]?.[2];
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} Whether the host lacks a property that it was never asked about. */
  lacks(host, key) {
    if (host.id === WINDOW && typeof key === 'string' && !this.tape.reads[headOf('get', WINDOW, key)]) {
      return !this.hostGlobals.has(key) && !/EventListener$|^dispatchEvent$/.test(key);
    }
    const isBuiltin = host.root && key in host.root && !OVERRIDDEN.has(/** @type {string} */ (key));
    return (isBuiltin && key !== 'name' && key !== 'length' && key !== 'message') || this.isExpando(key);
  }

  /** @type {(key: PropertyKey) => boolean} */
  isExpando(key) {
    return headOf('expando', 0, key) in this.tape.facts;
  }

  /** @type {(key: PropertyKey) => boolean} */
  isAppGlobal(key) {
    if (this.monitor.on && typeof key === 'string') this.useGlobal(key);
    return Object.hasOwn(this.realm.global, key) && key !== 'globalThis';
  }

  /** @type {(host: Host, key: PropertyKey) => any} */
  get(host, key) {
    const constant = this.constants[host.id]?.get(key);
    if (constant !== undefined) return this.values.decode(constant);
    const answer = this.about('get', host, key);
    if (answer !== undefined) {
      const question = headOf('get', host.id, key);
      if (!this.tape.reads[question] && !(this.tape.facts[question]?.length > 2))
        (this.constants[host.id] ??= new Map()).set(key, answer);
      return this.values.decode(answer);
    }
    if (this.lacks(host, key) || this.about('has', host, key) === false) return ABSENT;
    const method = listMethod(host.name, key);
    return method ? this.realm.builtins.get(method) : this.answer(headOf('get', host.id, key), undefined);
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} */
  has(host, key) {
    const answer = this.about('has', host, key);
    if (answer !== undefined) return answer;
    const value = this.about('get', host, key);
    if (value !== undefined) return value?.[0] !== 'absent' || typeof value === 'string';
    if (host.id === WINDOW) return !this.lacks(host, key);
    return !this.lacks(host, key) && !!this.answer(headOf('has', host.id, key), undefined);
  }

  /** @type {(host: Host) => any[]} */
  keys(host) {
    return this.answer(headOf('keys', host.id, ''), this.about('keys', host, '')) ?? [];
  }

  /** @type {(host: Host, key: PropertyKey) => any[] | undefined} */
  describe(host, key) {
    const answer = this.about('describe', host, key);
    return answer === undefined && this.lacks(host, key)
      ? undefined
      : this.answer(headOf('describe', host.id, key), answer);
  }

  /** @type {(host: Host, key: PropertyKey, value: any) => boolean} */
  set(host, key, value) {
    const isNext = this.cursor.peek()?.do?.startsWith(`${headOf('set', host.id, key)},`);
    if (!isNext && (host.id === WINDOW ? !this.isWindowSetter(key) : this.isExpando(key))) return false;
    this.effect('set', host, key, [value]);
    return true;
  }

  /** @type {(key: PropertyKey) => boolean} */
  isWindowSetter(key) {
    return typeof key === 'string' && this.hostGlobals.has(key) && /^(on[a-z]+|location|name|status|opener)$/.test(key);
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  remove(host, key) {
    this.effect('delete', host, key, []);
  }

  kept() {}

  /** @type {(callee: Host, self: any, args: any[]) => any} */
  call(callee, self, args) {
    const { name } = callee;
    const host = this.membrane.hostOf(self) ?? this.membrane.window;
    if (SERIES.has(name)) return this.series(name);
    if (isReadCall(callee, args)) {
      const { text } = writeExchange(this.crossing, 'call', host, name, args).out;
      return this.answer(text, this.lookUp(text));
    }
    const memories = memoriesOf(callee);
    const buffers = () => [...memories.map(lentBy), ...(FILLS.has(name) ? args.filter(ArrayBuffer.isView) : [])];
    return this.effect(
      'call',
      host,
      name,
      memories.length > 0 ? [...args, ...memories.map(({ proxy }) => proxy)] : args,
      buffers,
    );
  }

  /** @type {(callee: Host, args: any[]) => any} */
  construct(callee, args) {
    return this.effect('new', callee, callee.name, args) ?? new this.realm.own.Object();
  }

  /** @type {(operation: string, value: any) => void} */
  report(operation, value) {
    this.effect(operation, this.membrane.window, '', [value]);
  }

  /** @type {(name: string) => any} The clock and randomness are answered in order, within one turn. */
  series(name) {
    const own = this.ownSeries;
    const list = (own ?? this.tape.series)[name] ?? [];
    const at = this.seriesAt[name] ?? 0;
    const stride = own ? 1 : 2;
    let value;
    if (at < list.length && (own || list[at] <= this.turnEnd)) {
      this.seriesAt[name] = at + stride;
      value = list[at + stride - 1];
    } else if (name !== 'random' && name !== 'randomUUID' && list.length > 0) value = list[Math.max(at, stride) - 1];
    // Sources may run load-time code that a bundler had dropped.
    else if (!own && this.cursor.epoch <= this.tape.boot) {
      this.extraDraws++;
      value = (this.seed = (this.seed * 48271) % 2147483647) / 2147483647;
    } else value = this.unknown(`for one more value of ${name}()`);
    this.observer?.series(name, value);
    return value;
  }

  /** @type {(at: number) => void} Moves each series to the turn that starts at this step. */
  enterTurn(at) {
    const { steps, series } = this.tape;
    if (this.ownSeries || (this.turnEnd > at && this.turnEnd !== Infinity)) return;
    let end = at + 1;
    while (end < steps.length && !(steps[end].turn && steps[end].turn !== 'script' && steps[end].in === undefined))
      end++;
    this.turnEnd = end;
    for (const name in series) this.seriesAt[name] = seek(series[name], 2, at + 1);
  }

  /** @type {(operation: string, host: Host, key: PropertyKey, args: any[], buffers?: () => any[]) => any} */
  effect(operation, host, key, args, buffers) {
    if (this.monitor.stopped) throw STOP;
    const { values, tape } = this;
    const { out } = writeExchange(this.crossing, operation, host, key, args);
    const heard = operation === 'call' ? Listeners.of(host, /** @type {string} */ (key), args) : undefined;
    const first = heard && this.firstHeard(heard.listener, heard.place);
    const at = this.align(first === undefined ? out.text : `${out.text},${first}`);
    if (at < 0) return undefined;
    out.slots.forEach((value, slot) => values.link(`app ${at} ${slot}`, value));
    if (heard && first === undefined)
      values.link(`listener ${at} ${heard.place}`, this.listen(heard.listener, heard.place, at));
    while (this.cursor.peek()?.in === at) this.perform(tape.steps[this.take()]);
    const { got, wrote } = tape.steps[at];
    for (const [which, offset, bytes] of wrote ?? []) {
      const target = bytesOf(buffers?.()[which] ?? 0);
      if (offset < target.length) target.set(Buffer.from(bytes, 'base64').subarray(0, target.length - offset), offset);
    }
    return values.decode(got);
  }

  /** @type {(listener: object, place: string, at: number) => object} */
  listen(listener, place, at) {
    this.listeners.add(listener, place, at);
    return listener;
  }

  /** @type {(listener: object, place: string) => number | undefined} */
  firstHeard(listener, place) {
    const first = this.listeners.find(listener, place);
    if (first !== undefined) this.values.onLink(`listener ${first} ${place}`, listener, false);
    return first;
  }

  take() {
    const at = this.cursor.take();
    this.observer?.step(at);
    return at;
  }

  /** @type {(text: string) => number} The step that stands for this effect, or -1 if the tape has none. */
  align(text) {
    const { cursor } = this;
    while (cursor.peek()?.turn === 'script' && cursor.peek()?.in === undefined)
      this.overtaken.push(this.tape.steps[this.take()]);
    const expected = cursor.peek();
    // A change that was accepted stays one, though a later tolerance would let it pass.
    const isAccepted = this.allowed !== 'any' && this.allowed[this.deviations.length]?.at === cursor.next;
    if (expected?.do === text) return this.take();
    if (expected?.do && !isAccepted && (sameButForHooks(expected.do, text) || this.tolerates(expected.do, text)))
      return this.take();
    if (!expected && this.tape.cut && cursor.epoch === this.tape.steps.length) return -1;
    if (this.allowed !== 'any' && this.deviations.length >= this.allowed.length)
      this.deviate(expected?.do ?? null, text);

    const distance = cursor.distanceTo(text);
    const head = text.slice(0, text.indexOf(',[') + 1);
    if (distance < 0 || (distance > 1 && expected?.do?.startsWith(head))) {
      const changed = expected?.do?.startsWith(head) ? expected : undefined;
      this.deviate(changed?.do ?? null, text);
      if (changed ? changed.got !== undefined : !this.returnsNothing(text)) this.guess(text);
      return changed ? this.take() : -1;
    }
    for (let missed = 0; missed < distance; missed++) this.miss();
    return this.take();
  }

  /** @type {(text: string) => void} */
  guess(text) {
    this.guessed ??= {
      verdict: 'inconclusive',
      message: `the result of ${describeExchange(this.tape, text)} was never recorded`,
    };
  }

  /** @type {(text: string) => boolean} Whether this tape shows that such an effect has no result. */
  returnsNothing(text) {
    const [operation, , key] = JSON.parse(`[${text}]`);
    if (operation !== 'call') return operation !== 'new' && operation !== 'import';
    const alike = this.tape.steps.filter((step) => step.do?.includes(`,${JSON.stringify(key)},[`));
    return alike.length > 0 && alike.every((step) => step.got === undefined);
  }

  /** Passes an effect that the run did not have. */
  miss() {
    this.deviate(this.cursor.peek()?.do ?? null, null);
    this.take();
  }

  /** @type {(recorded: string | null, replayed: string | null) => void} */
  deviate(recorded, replayed) {
    const deviation = { at: this.cursor.next < 0 ? this.cursor.epoch : this.cursor.next, recorded, replayed };
    const accepted = this.allowed === 'any' ? deviation : this.allowed[this.deviations.length];
    this.deviations.push(deviation);
    if (this.deviations.length > MOST_DEVIATIONS) this.monitor.stop(deviationFinding(this.tape, this.deviations[0]));
    if (accepted?.at !== deviation.at || accepted.replayed !== replayed)
      this.monitor.stop(deviationFinding(this.tape, deviation));
  }
}
