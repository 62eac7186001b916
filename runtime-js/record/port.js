// The membrane's port in the page: asks the real host, and writes the tape.

import { Listeners, headOf, isReadCall, lentBy, memoriesOf, writeExchange } from '../host/exchange.js';
import { FILLS, IGNORES_RESULT, SERIES, isIndex } from '../host/members.js';
import { ABSENT, Membrane, WINDOW } from '../host/membrane.js';
import { performTurn } from '../host/turns.js';
import {
  NativeBytes,
  SafeMap,
  SafeSet,
  SafeWeakMap,
  apply,
  bytesOf,
  construct,
  defineProperty,
  deleteProperty,
} from '../value/builtins.js';
import {
  getOwnPropertyDescriptor,
  getProperty,
  hasOwn,
  isView,
  ownKeys,
  setProperty,
  stringify,
  words,
} from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';
import { keyName } from '../value/primitive.js';
import { Incoming, base64 } from './incoming.js';
import { Integrity } from './integrity.js';
import { classify, isHostWrite } from './properties.js';
import { StandIns } from './stand-ins.js';

/** @typedef {import('../host/membrane.js').Host} Host */

const FREE_TEXT = words('text search');

export class PagePort {
  /** The effect that the host is busy with, or -1. A turn that starts now is nested in it. */
  busy = -1;
  /** @type {Set<PropertyKey>} The globals that are still the host's. */
  hostGlobals = new SafeSet();
  /** @type {WeakMap<object, Map<PropertyKey, any>>} What is known of each class's properties. */
  classes = new SafeWeakMap();
  listeners = new Listeners();
  integrity = new Integrity();
  /** @type {(name: string, self: Host, args: any[], result: any) => void} */
  onRead = () => {};
  /** @type {() => {everything: any, window: any}} */
  scope = /** @type {any} */ (null);

  /**
   * @param {import('../value/language.js').Realm} realm
   * @param {import('./log.js').Log} log
   */
  constructor(realm, log) {
    this.realm = realm;
    this.log = log;
    this.membrane = new Membrane(realm, this);
    this.incoming = new Incoming(this.membrane, log, (id, ok, text) =>
      log.step(`"turn",${this.busy},"settle",${id},${ok},${text}`),
    );
    this.standIns = new StandIns(this);
    this.inert = { realm, hostOf: this.membrane.hostOf };
    for (const key of ownKeys(realm.global)) if (!LANGUAGE.has(key)) this.hostGlobals.add(key);
  }

  /** @type {(key: PropertyKey) => boolean} */
  isAppGlobal(key) {
    return !this.hostGlobals.has(key) && hasOwn(this.realm.global, key) && !isIndex(key);
  }

  /** @type {(question: string, fact: boolean, ask: () => any, list?: boolean) => any} */
  answer(question, fact, ask, list) {
    let value;
    let threw = false;
    try {
      value = this.integrity.restore(ask());
    } catch (error) {
      value = error;
      threw = true;
    }
    if (value !== ABSENT) value = list && value && !threw ? this.incoming.takeAll(value) : this.incoming.take(value);
    const text = value === ABSENT ? '["absent"]' : threw ? `["throw",${this.incoming.text}]` : this.incoming.text;
    if (fact) this.log.fact(question, text);
    else this.log.read(question, text);
    if (threw) throw value;
    return value;
  }

  /** @type {(host: Host, key: PropertyKey) => ReturnType<typeof classify> & {value?: any}} */
  placeOf(host, key) {
    const known = host.parent && this.classes.get(host.parent)?.get(key);
    if (known) return known;
    const place = classify(host, key);
    if (place.shared && host.parent) {
      if (!this.classes.has(host.parent)) this.classes.set(host.parent, new SafeMap());
      this.classes.get(host.parent)?.set(key, place);
    }
    return place;
  }

  /** @type {(host: Host, key: PropertyKey) => any} */
  get(host, key) {
    const place = this.placeOf(host, key);
    if (place.value !== undefined) return place.value;
    const question = headOf('get', place.span === 'class' ? `"like ${host.parent?.id}"` : host.id, key);
    const value = this.answer(question, place.span !== 'read', () =>
      place.present ? getProperty(host.real, key) : ABSENT,
    );
    if (place.span === 'class') place.value = value;
    else if (typeof value === 'string') this.onRead(keyName(key), host, [], value);
    if (key === 'value' && typeof value === 'string') this.noteField(host);
    return value;
  }

  /** @type {(host: Host) => void} Notes a field that takes any text, with its `maxLength`. Such a text may be varied. */
  noteField({ id, name, real }) {
    const isText = name === 'HTMLTextAreaElement' || (name === 'HTMLInputElement' && FREE_TEXT.has(real.type));
    if (isText && !real.readOnly) this.log.fact(headOf('field', id, ''), stringify(real.maxLength));
  }

  /** @type {(host: Host, key: PropertyKey) => boolean} */
  has(host, key) {
    const { present, shared, span } = this.placeOf(host, key);
    return this.answer(
      headOf('has', shared ? `"like ${host.parent?.id}"` : host.id, key),
      shared || span !== 'read',
      () => present,
    );
  }

  /** @type {(host: Host) => any[]} */
  keys(host) {
    return this.answer(
      headOf('keys', host.id, ''),
      false,
      () => {
        const all = ownKeys(host.real);
        const keys = [];
        for (let i = 0; i < all.length; i++)
          if (typeof all[i] === 'string' && !host.owns(all[i])) keys[keys.length] = all[i];
        return keys;
      },
      true,
    );
  }

  /** @type {(host: Host, key: PropertyKey) => any[] | undefined} */
  describe(host, key) {
    return this.answer(
      headOf('describe', host.id, key),
      classify(host, key).span !== 'read' || hasOwn(host.real, 'constructor'),
      () => {
        const found = getOwnPropertyDescriptor(host.real, key);
        return (
          found && (hasOwn(found, 'value') ? [found.enumerable, found.value] : [found.enumerable, found.get, found.set])
        );
      },
      true,
    );
  }

  /** @type {(host: Host, key: PropertyKey, value: any) => boolean} */
  set(host, key, value) {
    if (!isHostWrite(host, key)) return false;
    this.effect('set', host, key, [value], 'flag', (reals) => void setProperty(host.real, key, reals[0]));
    return true;
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  remove(host, key) {
    this.effect('delete', host, key, [], false, () => void deleteProperty(host.real, key));
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  kept(host, key) {
    if (host.id === WINDOW) this.hostGlobals.delete(key);
    if (host.id === WINDOW || typeof key === 'symbol') return;
    this.log.fact(headOf('expando', 0, key), 'true');
    if (host.name !== 'Window') return;
    // A global set on another frame is meant for that frame's scripts.
    const found = getOwnPropertyDescriptor(host.shadow, key);
    if (!found) deleteProperty(host.real, key);
    else if (found.writable)
      defineProperty(host.real, key, { ...found, value: this.membrane.hostOf(found.value)?.real ?? found.value });
  }

  /** @type {(callee: Host, self: any, args: any[]) => any} */
  call(callee, self, args) {
    const { name } = callee;
    const owner = this.membrane.hostOf(self);
    const host = owner ?? this.membrane.window;
    // Any other receiver is the scope object of a `with`, or one that the host ignores.
    const receiver = owner?.real;
    if (SERIES.has(name)) return this.series(name, () => apply(callee.real, receiver, args));
    if (isReadCall(callee, args)) {
      const { out, reals } = writeExchange(this.inert, 'call', host, name, args);
      const result = this.answer(out.text, false, () => apply(callee.real, receiver, reals));
      if (typeof result === 'string') this.onRead(name, host, args, result);
      return result;
    }
    const memories = memoriesOf(callee);
    /** @type {any[]} */
    const buffers = [];
    const all = memories.length > 0 ? [...args] : args;
    for (let i = 0; i < memories.length; i++) {
      all[all.length] = memories[i].proxy;
      buffers[i] = lentBy(memories[i]);
    }
    for (let i = 0; FILLS.has(name) && i < args.length; i++) if (isView(args[i])) buffers[buffers.length] = args[i];
    return this.effect('call', host, name, all, !IGNORES_RESULT.has(name), (reals, effect) => {
      reals.length = args.length;
      if (name === 'define' && args.length === 4) reals[1] = this.standIns.customElement(args[1], args[3], effect);
      return buffers.length === 0
        ? apply(callee.real, receiver, reals)
        : this.watch(buffers, effect, () => apply(callee.real, receiver, reals));
    });
  }

  /** @type {(callee: Host, args: any[], target: any) => any} */
  construct(callee, args, target) {
    return this.effect('new', callee, callee.name, args, !IGNORES_RESULT.has(callee.name), (reals) =>
      construct(callee.real, reals, this.standIns.elementClasses.get(target) ?? callee.real),
    );
  }

  /** @type {(name: string, live: () => any) => any} */
  series(name, live) {
    const value = live();
    this.log.event(`"series","${name}",${stringify(value)}`);
    return value;
  }

  /** @type {(buffers: any[], effect: number, run: () => any) => any} Tapes what a call writes into these buffers. */
  watch(buffers, effect, run) {
    const copies = [];
    for (let i = 0; i < buffers.length; i++) copies[i] = new NativeBytes(bytesOf(buffers[i] ?? 0));
    const result = run();
    for (let i = 0; i < buffers.length; i++) {
      const bytes = bytesOf(buffers[i] ?? 0);
      let start = 0;
      let end = bytes.length;
      while (start < end && bytes[start] === copies[i][start]) start++;
      while (end > start && bytes[end - 1] === copies[i][end - 1]) end--;
      if (start < end) this.log.event(`"wrote",${effect},${i},${start},"${base64(bytes.subarray(start, end))}"`);
    }
    return result;
  }

  /**
   * @param {string} operation
   * @param {Host} host
   * @param {PropertyKey} key
   * @param {any[]} args
   * @param {boolean | 'flag'} wanted Whether the host listens to what the callbacks among `args` return.
   * @param {(reals: any[], effect: number) => any} run
   */
  effect(operation, host, key, args, wanted, run) {
    const effect = this.log.steps;
    const heard = operation === 'call' ? Listeners.of(host, /** @type {string} */ (key), args) : undefined;
    const first = heard && this.listeners.find(heard.listener, heard.place);
    const crossing = host.name === 'console' ? this.inert : this.standIns.crossing(effect, wanted, heard);
    const { out, reals } = writeExchange(crossing, operation, host, key, args);
    if (heard && first === undefined) this.listeners.add(heard.listener, heard.place, effect);
    for (let i = 0; i < out.slots.length; i++)
      this.incoming.remember(out.reals[i], out.slots[i], `["app",${effect},${i}]`);
    this.log.step(`"do",[${out.text}${first === undefined ? '' : `,${first}`}]`);
    this.integrity.waive(host, key, reals);
    const outer = this.busy;
    this.busy = effect;
    let result;
    try {
      result = run(reals, effect);
    } catch (error) {
      const thrown = this.incoming.take(error);
      this.log.event(`"got",${effect},["throw",${this.incoming.text}]`);
      throw thrown;
    } finally {
      this.busy = outer;
    }
    if (result === undefined) return undefined;
    result = this.incoming.take(result);
    this.log.event(`"got",${effect},${this.incoming.text}`);
    return result;
  }

  /** @type {(operation: string, value: any) => any} */
  report(operation, value) {
    let real;
    this.effect(operation, this.membrane.window, '', [value], true, (reals) => void (real = reals[0]));
    return real;
  }

  /** @type {(kind: string, text: string, operands: any[]) => any} */
  turn(kind, text, operands) {
    this.log.step(`"turn",${this.busy},"${kind}",${text}`);
    return performTurn(this, kind, operands);
  }
}
