// The membrane's port in Node: answers reads from the tape, and holds effects against it in order.
// A question that the tape cannot answer ends the run. It never gets a made-up answer.

import { describeExchange } from '../compare/effects.js';
import {
  LAYOUT,
  Listeners,
  buffersOf,
  callAction,
  classOf,
  headOf,
  limitsFor,
  noteLending,
  writeExchange,
} from '../host/exchange.js';
import { ABSENT, Membrane, WINDOW } from '../host/membrane.js';
import { bytesOf, ownList } from '../value/builtins.js';
import { isBlank, writeBytes } from '../value/spans.js';
import { Alignment, PATIENCE } from './alignment.js';
import { Cursor } from './cursor.js';
import { STOP, tripwire } from './monitor.js';
import { Series } from './series.js';
import {
  AFTER_DISPATCH,
  elementNames,
  eventTurns,
  fixedLists,
  isInheritedGlobal,
  layoutReads,
  listMethod,
} from './standards.js';
import { TapeValues } from './tape-values.js';
import { limitsByName } from './version1.js';

/** @typedef {import('../host/membrane.js').Host} Host */
/** @typedef {import('../host/exchange.js').Action} Action */
/** @typedef {Format.Incoming | undefined} Answer */

const OVERRIDDEN = new Set(['toString', 'valueOf', 'constructor', 'name', 'length', 'message']);

export class TapePort {
  /** @type {Format.Step[]} Scripts whose turn was passed while another script ran. */
  overtaken = [];
  listeners = new Listeners();
  /** @type {Map<PropertyKey, Format.Incoming>[]} For each host object, the answers that never change, such as its methods. */
  constants = [];
  /** @type {Set<PropertyKey>} Globals such as `name` that a `var` leaves to the host. This realm has a property for each all the same. */
  keptByVar = new Set();
  /** @type {number[]} The effects that the host is busy with. */
  busy = [];
  /** While a case's own call runs, its place on the tape. Effects before that may be under way too. */
  callStart = -1;
  /** @type {{step(at: number): void, read(question: string, repetition: number): void, series(name: string, value: Format.Plain): void} | null} */
  observer = null;
  /** @type {(step: Format.Step) => void} Performs a turn. */
  perform = () => {};
  /** @type {(effect: number) => void} Queues the microtask for the turns that this effect led to. */
  queueTurns = () => {};
  /** @type {(at: number, out: import('../value/outgoing.js').Outgoing, args: unknown[]) => void} Told what an effect hands over. */
  onEffect = () => {};
  /** @type {(name: string) => void} */
  useGlobal = () => {};

  /**
   * @param {import('./realm.js').OfflineRealm} realm
   * @param {Format.Tape} tape
   * @param {import('./monitor.js').Monitor} monitor
   * @param {import('../compare/tolerance.js').Tolerance} tolerance
   */
  constructor(realm, tape, monitor, tolerance) {
    this.realm = realm;
    this.tape = tape;
    this.monitor = monitor;
    this.tolerance = tolerance;
    this.isVersion1 = tape.version === undefined;
    this.limitsFor = this.isVersion1 ? limitsByName : limitsFor;
    this.hostGlobals = new Set(tape.globals);
    this.membrane = new Membrane(realm, this);
    this.values = new TapeValues(this.membrane, realm, tape, (what) => this.unanswered(what));
    this.cursor = new Cursor(tape, [0, tape.steps.length], 0, tape.steps.length);
    /** @type {Alignment} */
    this.alignment = new Alignment(this, PATIENCE.none);
    /** @type {Series} */
    this.series = new Series(this);
    this.crossing = {
      realm,
      hostOf: this.membrane.hostOf,
      isVersion1: this.isVersion1,
      isBlank,
      touch: (/** @type {object} */ object) => void (monitor.on && monitor.touch(object)),
    };
  }

  /** @type {(what: string) => never} */
  unanswered(what) {
    const message = `it asks the host ${what} at step ${this.cursor.epoch}, which was never recorded there`;
    return this.monitor.stop({ cause: 'unanswered', message });
  }

  /** @type {(question: string, like?: string) => Answer} */
  lookUp(question, like) {
    if (this.monitor.stopped) throw STOP;
    const { tape, cursor } = this;
    const reads = tape.reads[question];
    if (reads) {
      if (cursor.peek()?.do === LAYOUT && layoutReads(tape).has(question)) this.take();
      const repetition = cursor.repeat(question);
      this.observer?.read(question, repetition);
      const answer = cursor.read(reads, repetition);
      if (answer !== undefined) return answer;
    }
    const facts = tape.facts[question] ?? (like && !reads ? tape.facts[like] : undefined);
    return facts && cursor.latest(facts);
  }

  /** @type {(question: string, answer: Answer) => unknown} */
  answer(question, answer) {
    return answer === undefined
      ? this.unanswered(`for ${describeExchange(this.tape, question)}`)
      : this.values.decode(answer);
  }

  /** @type {(operation: 'get' | 'has' | 'keys' | 'describe', host: Host, key: PropertyKey) => Answer} */
  about(operation, host, key) {
    const question = headOf(operation, host.id, key);
    const answer = this.lookUp(question, host.parent && headOf(operation, classOf(host), key));
    if (answer !== undefined || host.name !== 'NodeList' || !fixedLists(this.tape).has(host.id)) return answer;
    return this.tape.reads[question]?.[2];
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} Whether the host surely lacks a property that it was never asked about. */
  lacks(host, key) {
    if (host.id === WINDOW && typeof key === 'string' && !this.tape.reads[headOf('get', WINDOW, key)])
      return (
        !this.hostGlobals.has(key) && !isInheritedGlobal(key, this.hostGlobals) && !elementNames(this.tape).has(key)
      );
    return (
      (!!host.root && key in host.root && !OVERRIDDEN.has(/** @type {string} */ (key))) || this.isExpando(host, key)
    );
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} */
  isExpando(host, key) {
    return headOf('expando', this.isVersion1 ? 0 : classOf(host), key) in this.tape.facts;
  }

  /** @type {(key: PropertyKey) => boolean} */
  isAppGlobal(key) {
    if (this.monitor.on && typeof key === 'string') this.useGlobal(key);
    return Object.hasOwn(this.realm.global, key) && key !== 'globalThis' && !this.keptByVar.has(key);
  }

  /** @type {(event: Host) => boolean} For a dispatch that the app began. It ends with its effect, before any microtask. */
  hasEndedDispatch(event) {
    const turn = eventTurns(this.tape)
      .get(event.id)
      ?.findLast((at) => at < this.cursor.epoch);
    const effect = turn === undefined ? undefined : this.tape.steps[turn].in;
    return effect !== undefined && !this.busy.includes(effect) && effect >= this.callStart;
  }

  /** @type {(host: Host, key: PropertyKey) => unknown} */
  get(host, key) {
    const constant = this.constants[host.id]?.get(key);
    if (constant !== undefined) return this.values.decode(constant);
    const isOfDispatch = AFTER_DISPATCH.has(key);
    if (isOfDispatch && this.hasEndedDispatch(host)) return AFTER_DISPATCH.get(key);
    const question = headOf('get', host.id, key);
    const answer = this.about('get', host, key);
    if (answer !== undefined) {
      if (!isOfDispatch && !this.tape.reads[question] && !(this.tape.facts[question]?.length > 2))
        (this.constants[host.id] ??= new Map()).set(key, answer);
      return this.values.decode(answer);
    }
    if (this.lacks(host, key) || this.about('has', host, key) === false) return ABSENT;
    const method = listMethod(host.name, key);
    return method ? this.realm.builtins.get(method) : this.answer(question, undefined);
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} */
  has(host, key) {
    const answer = this.about('has', host, key);
    if (answer !== undefined) return !!answer;
    const value = this.about('get', host, key);
    if (value !== undefined) return !Array.isArray(value) || value[0] !== 'absent';
    if (this.lacks(host, key)) return false;
    const isGlobal = host.id === WINDOW && !elementNames(this.tape).has(String(key));
    return isGlobal || !!this.answer(headOf('has', host.id, key), undefined);
  }

  /** @type {(host: Host) => string[]} */
  keys(host) {
    return /** @type {string[]} */ (this.answer(headOf('keys', host.id, ''), this.about('keys', host, '')));
  }

  /** @type {import('../host/membrane.js').Port['describe']} */
  describe(host, key) {
    const answer = this.about('describe', host, key);
    if (answer === undefined && this.lacks(host, key)) return undefined;
    return /** @type {import('../host/membrane.js').Described} */ (
      this.answer(headOf('describe', host.id, key), answer)
    );
  }

  /** @type {(host: Host, key: PropertyKey, value: unknown) => boolean} */
  set(host, key, value) {
    const isNext = this.cursor.peek()?.do?.startsWith(`${headOf('set', host.id, key)},`);
    if (!isNext && host.id === WINDOW && !this.isWindowSetter(key))
      return this.keptByVar.delete(key) && Reflect.set(this.realm.global, key, value);
    if (!isNext && host.id !== WINDOW && this.isExpando(host, key)) return false;
    this.effect({ operation: 'set', host, key, args: [value] });
    return true;
  }

  /** @type {(key: PropertyKey) => boolean} */
  isWindowSetter(key) {
    return typeof key === 'string' && this.hostGlobals.has(key) && /^(on[a-z]+|location|name|status|opener)$/.test(key);
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  remove(host, key) {
    this.effect({ operation: 'delete', host, key, args: [] });
  }

  kept() {}

  /** @type {(callee: Host, self: unknown, args: unknown[]) => unknown} */
  call(callee, self, args) {
    if (callee.roles.has('series')) return this.nextOf(callee.name);
    const action = callAction(callee, self, args);
    if (!callee.roles.has('read')) return this.effect(action);
    if (callee.name === 'composedPath' && this.hasEndedDispatch(action.host)) return new this.realm.own.Array();
    const { out } = writeExchange(this.crossing, action, this.limitsFor(action));
    const mayCallBack = this.isVersion1 ? args.some((arg) => typeof arg === 'function') : out.opaqueSlots.length > 0;
    return mayCallBack ? this.effect(action) : this.answer(out.text, this.lookUp(out.text));
  }

  /** @type {(callee: Host, args: unknown[]) => unknown} */
  construct(callee, args) {
    return (
      this.effect({ operation: 'new', host: callee, key: callee.name, args, callee }) ?? new this.realm.own.Object()
    );
  }

  /** @type {(operation: Format.Exchange[0], values: unknown[]) => void} */
  report(operation, values) {
    this.effect({ operation, host: this.membrane.window, key: '', args: ownList(values) });
  }

  /** @type {(name: string) => Format.Plain} */
  nextOf(name) {
    const value = this.series.next(name);
    this.observer?.series(name, value);
    return value;
  }

  /** @type {(action: Action) => unknown} */
  effect(action) {
    if (this.monitor.stopped) throw STOP;
    const { values, tape, alignment } = this;
    const { out } = writeExchange(this.crossing, action, this.limitsFor(action));
    const heard = Listeners.of(action);
    const first = heard && this.listeners.find(heard);
    if (heard && first !== undefined) values.onLink(`listener ${first} ${heard.place}`, heard.listener, false);
    const text = first === undefined ? out.text : `${out.text},${first}`;
    this.overtakeScripts();
    const at = alignment.align(text);
    if (at < 0) return alignment.isGuessing && !alignment.returnsNothing(text) ? this.unknownResult(text) : undefined;

    out.slots.forEach((value, slot) => values.link(`app ${at} ${slot}`, value));
    if (heard && first === undefined) {
      this.listeners.add(heard, at);
      values.link(`listener ${at} ${heard.place}`, heard.listener);
    }
    if (out.slots.length > 0 && first === undefined) this.onEffect(at, out, action.args);
    if (tape.steps[at].queues) this.queueTurns(at);
    if (this.cursor.peek()?.in === at) this.performNested(at, buffersOf(action, out.buffers));
    const step = tape.steps[at];
    if (step.wrote || step.detached) changeBuffers(step, buffersOf(action, out.buffers));
    const result = values.decode(step.got === undefined ? ['u'] : step.got);
    noteLending(action, out.buffers, result, this.crossing.touch);
    return result;
  }

  /** Code may have moved from one script to an earlier one. */
  overtakeScripts() {
    while (this.cursor.peek()?.turn === 'script' && this.cursor.peek()?.in === undefined) {
      this.overtaken.push(this.tape.steps[this.take()]);
      this.tolerance.lenient('moved-between-scripts');
    }
  }

  /** @type {(effect: number, buffers: (object | undefined)[]) => void} */
  performNested(effect, buffers) {
    this.busy.push(effect);
    try {
      while (this.cursor.peek()?.in === effect) {
        const turn = this.tape.steps[this.take()];
        changeBuffers(turn, buffers);
        this.perform(turn);
      }
    } finally {
      this.busy.pop();
    }
  }

  /** @type {(text: string) => object} The run has failed by this extra effect, and goes on for as long as it leaves the result alone. */
  unknownResult(text) {
    return tripwire({}, () => this.unanswered(`for the result of ${describeExchange(this.tape, text)}`));
  }

  take() {
    const at = this.cursor.take();
    this.observer?.step(at);
    return at;
  }
}

/** @type {(step: Format.Step, buffers: (object | undefined)[]) => void} Does to them what the host did. */
function changeBuffers({ wrote = [], detached = [] }, buffers) {
  for (const [which, offset, bytes] of wrote) writeBytes(buffers[which] ?? [], offset, bytes);
  for (const which of detached) {
    const buffer = /** @type {ArrayBuffer} */ (bytesOf(buffers[which] ?? 0).buffer);
    if (buffer.byteLength > 0) structuredClone(buffer, { transfer: [buffer] });
  }
}
