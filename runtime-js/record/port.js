// The membrane's port in the page: asks the real host, and writes the tape.

import {
  LAYOUT,
  Listeners,
  buffersOf,
  callAction,
  classOf,
  headOf,
  isIndex,
  noteLending,
  writeExchange,
} from '../host/exchange.js';
import { originalOf, withoutHooks } from '../host/disguise.js';
import { ABSENT, Membrane, NO_ROLES, WINDOW } from '../host/membrane.js';
import { performTurn, wantedOf } from '../host/turns.js';
import {
  SafeMap,
  SafeSet,
  SafeWeakMap,
  apply,
  construct,
  defineProperty,
  deleteProperty,
  functionText,
  getOwnPropertyDescriptor,
  getProperty,
  hasOwn,
  ownKeys,
  setProperty,
  stringify,
  words,
} from '../value/builtins.js';
import { LANGUAGE } from '../value/language.js';
import { keyName } from '../value/primitive.js';
import { CodeBlobs } from './blobs.js';
import { BufferWatch, blankTestOfMoment } from './buffers.js';
import { BuiltScripts } from './built-scripts.js';
import { Dispatches } from './dispatches.js';
import { Frames } from './frames.js';
import { Incoming } from './incoming.js';
import { Integrity } from './integrity.js';
import { ScriptLinks } from './links.js';
import { Mutations } from './mutations.js';
import { classify, isEvent, isHostWrite, rolesOf } from './properties.js';
import { StandIns } from './stand-ins.js';
import { TextCode } from './text-code.js';
import { Unrecorded } from './unrecorded.js';

/** @typedef {import('../host/membrane.js').Host} Host */
/** @typedef {import('../host/exchange.js').Action} Action */
/** @typedef {import('./properties.js').Property & {value?: unknown}} Property With its value, where the whole class has the same. */

const FREE_TEXT = words('text search');
const { call } = Function.prototype;

export class PagePort {
  /** The effect that the host is busy with, or -1. A turn that starts now is nested in it. */
  busy = -1;
  /** @type {BufferWatch | undefined} The buffers that the host can reach in that effect. */
  watch = undefined;
  /** @type {Set<PropertyKey>} The globals that are still the host's. */
  hostGlobals = new SafeSet();
  /** @type {WeakMap<object, Map<PropertyKey, Property>>} What is known of each class's properties. */
  classes = new SafeWeakMap();
  listeners = new Listeners();
  integrity = new Integrity();
  /** @type {(name: string, self: Host, args: unknown[], result: string) => void} */
  onRead = () => {};
  /** @type {(action: Action) => void} */
  onEffect = () => {};
  /** @type {import('./handlers.js').InlineHandlers | undefined} A worker has none. */
  handlers = undefined;
  /** @type {() => import('../host/language.js').GlobalScope} */
  scope = /** @type {never} */ (null);
  /** How many steps the tape had when layout was last brought up to date. */
  laidOutAt = -1;
  /** @type {Set<string>} */
  layoutReads = new SafeSet();
  /** @type {Set<Host>} Those whose reads make the browser compute styles. */
  computedStyles = new SafeSet();

  /**
   * @param {import('../value/language.js').Realm} realm
   * @param {import('./log.js').Log} log
   */
  constructor(realm, log) {
    this.realm = realm;
    this.log = log;
    this.membrane = new Membrane(realm, this);
    this.frames = new Frames(this);
    this.unrecorded = new Unrecorded(log);
    this.textCode = new TextCode(this);
    this.links = new ScriptLinks(this.textCode);
    this.scripts = new BuiltScripts(this);
    this.blobs = new CodeBlobs((text) => this.textCode.evalFits(text));
    this.incoming = new Incoming(this.membrane, log, this.frames, (id, ok, text) =>
      this.beginTurn('settle', `${id},${ok},${text}`),
    );
    this.dispatches = new Dispatches(this.incoming, log);
    this.mutations = new Mutations(log);
    this.standIns = new StandIns(this);
    this.inert = { realm, hostOf: this.membrane.hostOf };
    for (const key of ownKeys(realm.global)) if (!LANGUAGE.has(key)) this.hostGlobals.add(key);
  }

  /** Opening a document removes its window's listeners, so this may be needed again. */
  listenToWindow() {
    this.handlers?.listen();
    this.links.listen(this.realm.global);
  }

  /** @type {(fn: object) => string | undefined} What `toString` says of a function of the host's. */
  sourceOf(fn) {
    const host = this.membrane.hosts.get(fn);
    if (!host) return undefined;
    const original = originalOf(host.real);
    const text = functionText(original ?? host.real);
    if (original) this.log.fact(headOf('source', host.id, ''), stringify(text));
    return text;
  }

  /** @type {(key: PropertyKey) => boolean} */
  isAppGlobal(key) {
    return !this.hostGlobals.has(key) && hasOwn(this.realm.global, key) && !isIndex(key);
  }

  /** @type {(question: string, fact: boolean | 'ifMethod', ask: () => unknown, list?: boolean) => unknown} */
  answer(question, fact, ask, list) {
    let value;
    let threw = false;
    try {
      value = this.integrity.restore(ask());
      // An inline script has its hooks in the page's text.
      if (typeof value === 'string') value = withoutHooks(value);
    } catch (error) {
      value = error;
      threw = true;
    }
    if (list && value && !threw) value = this.incoming.takeAll(/** @type {unknown[]} */ (value));
    else if (value !== ABSENT) value = this.incoming.take(value);
    const text = value === ABSENT ? '["absent"]' : threw ? `["throw",${this.incoming.text}]` : this.incoming.text;
    if (fact === 'ifMethod' ? typeof value === 'function' : fact) this.log.fact(question, text);
    else this.log.read(question, text);
    if (threw) throw value;
    return value;
  }

  /** @type {(question: string) => void} The first such read since the last step is itself a step. */
  forceLayout(question) {
    if (this.laidOutAt !== this.log.steps) this.laidOutAt = this.log.step(`"do",[${LAYOUT}]`) + 1;
    if (this.layoutReads.has(question)) return;
    this.layoutReads.add(question);
    this.log.event(`"layout",[${question}]`);
  }

  /** @type {(holder: Host, key: PropertyKey, value: unknown, isGetter?: boolean) => void} A function gets its roles where it is first found. */
  giveRoles(holder, key, value, isGetter = false) {
    const fn = typeof value === 'function' ? this.membrane.hosts.get(value) : undefined;
    if (!fn || fn.roles !== NO_ROLES || typeof key !== 'string') return;
    const roles = rolesOf(holder, key, fn, isGetter);
    if (roles.size === 0) return;
    fn.roles = roles;
    let text = '';
    roles.forEach((role) => (text += `,"${role}"`));
    this.log.event(`"role",${fn.id}${text}`);
  }

  /** @type {(host: Host, key: PropertyKey) => Property} */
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

  /** @type {(host: Host, key: PropertyKey) => unknown} */
  get(host, key) {
    const standIn = this.frames.standInFor(host, key);
    if (standIn) return this.answer(headOf('get', host.id, key), 'ifMethod', () => getProperty(standIn, key));
    const place = this.placeOf(host, key);
    if (place.value !== undefined) return place.value;
    if (this.dispatches.goesWithoutSaying(host, key)) return getProperty(host.real, key);
    if (place.present) this.handlers?.beforeRead(host, key);
    const question = headOf('get', place.span === 'class' ? classOf(host) : host.id, key);
    if (place.span === 'read' && (place.forcesLayout || this.computedStyles.has(host))) this.forceLayout(question);
    const value = this.answer(question, place.span !== 'read', () =>
      place.present ? getProperty(host.real, key) : ABSENT,
    );
    this.giveRoles(host, key, value);
    if (place.span === 'class') place.value = value;
    else if (typeof value === 'string') this.onRead(keyName(key), host, [], value);
    else if (host.name === 'KeyboardEvent') this.onRead(keyName(key), host, [], '');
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
    const standIn = this.frames.standInFor(host, key);
    if (standIn) return !!this.answer(headOf('has', host.id, key), false, () => key in standIn);
    const { present, shared, span } = this.placeOf(host, key);
    return !!this.answer(
      headOf('has', shared ? classOf(host) : host.id, key),
      shared || span !== 'read',
      () => present,
    );
  }

  /** @type {(host: Host) => string[]} */
  keys(host) {
    const ask = () => {
      const all = ownKeys(host.real);
      const keys = [];
      for (let i = 0; i < all.length; i++)
        if (typeof all[i] === 'string' && !host.owns(all[i])) keys[keys.length] = all[i];
      return keys;
    };
    return /** @type {string[]} */ (this.answer(headOf('keys', host.id, ''), false, ask, true));
  }

  /** @type {(host: Host, key: PropertyKey) => import('../host/membrane.js').Described | undefined} */
  describe(host, key) {
    const standIn = this.frames.standInFor(host, key);
    const isFact = !standIn && (classify(host, key).span !== 'read' || hasOwn(host.real, 'constructor'));
    const ask = () => {
      const found = getOwnPropertyDescriptor(standIn ?? host.real, key);
      return (
        found && (hasOwn(found, 'value') ? [found.enumerable, found.value] : [found.enumerable, found.get, found.set])
      );
    };
    const parts = /** @type {ReturnType<PagePort['describe']>} */ (
      this.answer(headOf('describe', host.id, key), isFact, ask, true)
    );
    if (parts) this.giveRoles(host, key, parts[1], parts.length === 3);
    return parts;
  }

  /** @type {(host: Host, key: PropertyKey, value: unknown) => boolean} */
  set(host, key, value) {
    const standIn = this.frames.standInFor(host, key, true);
    if (!standIn && !isHostWrite(host, key)) return false;
    /** @type {Action} */
    const action = { operation: 'set', host, key, args: [value] };
    this.effect(action, wantedOf(key), (reals) =>
      this.withCodeInside(action, reals, () => void setProperty(standIn ?? host.real, key, reals[0])),
    );
    return true;
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  remove(host, key) {
    const real = this.frames.standInFor(host, key) ?? host.real;
    this.effect({ operation: 'delete', host, key, args: [] }, false, () => void deleteProperty(real, key));
  }

  /** @type {(host: Host, key: PropertyKey) => void} */
  kept(host, key) {
    if (host.id === WINDOW) this.hostGlobals.delete(key);
    if (host.id === WINDOW || typeof key === 'symbol') return;
    this.log.fact(headOf('expando', classOf(host), key), 'true');
    if (host.name !== 'Window') return;
    // A global set on another frame is meant for that frame's scripts.
    const found = getOwnPropertyDescriptor(host.shadow, key);
    if (!found) deleteProperty(host.real, key);
    else if (found.writable)
      defineProperty(host.real, key, { ...found, value: this.membrane.hostOf(found.value)?.real ?? found.value });
  }

  /** @type {(callee: Host, self: unknown, args: unknown[]) => unknown} */
  call(callee, self, args) {
    const { roles } = callee;
    const action = callAction(callee, self, args);
    if (roles.has('shared')) return this.effect(action, true, (reals) => apply(call, callee.real, reals));
    // Any other receiver is the scope object of a `with`, or one that the host ignores.
    const receiver = this.membrane.hostOf(self)?.real;
    if (roles.has('series')) return this.series(callee.name, () => apply(callee.real, receiver, args));
    if (roles.has('read')) {
      const { out, reals } = writeExchange(this.inert, action);
      // The host may call a function or an instance back, which only an effect allows for.
      if (out.opaqueSlots.length === 0)
        return this.readCall(action, out.text, () => apply(callee.real, receiver, reals));
    }
    return this.effect(action, !roles.has('ignoresResult'), (reals, effect) => {
      reals.length = args.length;
      if (roles.has('defines') && typeof args[1] === 'function')
        reals[1] = this.standIns.customElement(
          args[1],
          /** @type {import('../host/membrane.js').ElementDefinition} */ (args[3]),
          effect,
        );
      const result = this.withCodeInside(action, reals, () => apply(callee.real, receiver, reals));
      this.blobs.afterCall(action.key, reals[0], result);
      return result;
    });
  }

  /** @type {import('./text-code.js').Around} Any code that the host is to run for it stays inside the membrane. */
  withCodeInside(action, reals, perform) {
    this.handlers?.beforeEffect(action, reals);
    const withScripts = () => this.scripts.around(action, reals, perform);
    return this.links.around(action, reals, () => this.textCode.around(action, reals, withScripts));
  }

  /** @type {(action: Action, question: string, ask: () => unknown) => unknown} */
  readCall({ callee, host, key, args }, question, ask) {
    if (callee?.roles.has('layout') || this.computedStyles.has(host)) this.forceLayout(question);
    const result = this.answer(question, false, ask);
    const style = callee?.roles.has('computesStyle') ? this.membrane.hostOf(result) : undefined;
    if (style) this.computedStyles.add(style);
    if (typeof result === 'string') this.onRead(keyName(key), host, args, result);
    return result;
  }

  /** @type {(callee: Host, args: unknown[], target: Function) => unknown} */
  construct(callee, args, target) {
    const Class = this.standIns.elementClasses.get(target) ?? callee.real;
    return this.effect(
      { operation: 'new', host: callee, key: callee.name, args, callee },
      !callee.roles.has('ignoresResult'),
      (reals) => this.blobs.construct(callee.name, reals, () => construct(callee.real, reals, Class)),
    );
  }

  /** @type {<T>(name: string, live: () => T) => T} */
  series(name, live) {
    const value = live();
    this.log.event(`"series","${name}",${stringify(value)}`);
    return value;
  }

  /**
   * @param {Action} action
   * @param {boolean | 'flag'} wanted Whether the host listens to what the callbacks among `args` return.
   * @param {(reals: unknown[], effect: number) => unknown} run
   */
  effect(action, wanted, run) {
    const effect = this.log.steps;
    const heard = Listeners.of(action);
    const first = heard && this.listeners.find(heard);
    const isBlank = blankTestOfMoment();
    const isLog = action.callee?.roles.has('logs');
    const crossing = isLog ? this.inert : this.standIns.crossing(effect, wanted, heard, isBlank);
    const { out, reals } = writeExchange(crossing, action);
    if (heard && first === undefined) this.listeners.add(heard, effect);
    for (let i = 0; i < out.slots.length; i++)
      this.incoming.remember(/** @type {object} */ (out.reals[i]), out.slots[i], `["app",${effect},${i}]`);
    // Once its stack has been read, the browser no longer knows where an uncaught error was made.
    for (let i = 0; i < out.errorSlots.length && action.operation !== 'throw'; i++)
      this.incoming.noteStack(out.slots[out.errorSlots[i]], `["app",${effect},${out.errorSlots[i]}]`);
    this.log.step(`"do",[${out.text}${first === undefined ? '' : `,${first}`}]`);
    this.unrecorded.onEffect(action);
    this.mutations.beforeEffect(effect, action.host);
    this.onEffect(action);
    this.integrity.waive(action.host, action.key, reals);
    const buffers = buffersOf(action, out.buffers);
    const outer = this.busy;
    const outerWatch = this.watch;
    this.busy = effect;
    this.watch = buffers.length > 0 ? new BufferWatch(this.log, buffers, isBlank) : undefined;
    let result;
    try {
      result = run(reals, effect);
    } catch (error) {
      const thrown = this.incoming.take(error);
      this.log.event(`"got",${effect},["throw",${this.incoming.text}]`);
      throw thrown;
    } finally {
      this.watch?.note(effect);
      this.busy = outer;
      this.watch = outerWatch;
    }
    if (result === undefined) return undefined;
    result = this.incoming.take(result);
    this.log.event(`"got",${effect},${this.incoming.text}`);
    noteLending(action, out.buffers, result);
    return result;
  }

  /** @type {(operation: Format.Exchange[0], values: unknown[]) => unknown[]} */
  report(operation, values) {
    let results = values;
    this.effect(
      { operation, host: this.membrane.window, key: '', args: values },
      true,
      (reals) => void (results = reals),
    );
    return results;
  }

  /** @type {(kind: Format.Turn, text: string, first?: unknown) => void} `first` is the first value that it brings. */
  beginTurn(kind, text, first) {
    this.log.step(`"turn",${this.busy},"${kind}",${text}`);
    const host = this.membrane.hostOf(first);
    this.dispatches.enterTurn(host && isEvent(host) ? host : undefined, this.busy >= 0);
  }

  /** @type {(kind: import('../host/turns.js').CodeTurn, text: string, operands: unknown[], first?: unknown) => unknown} */
  turn(kind, text, operands, first) {
    this.beginTurn(kind, text, first);
    if (kind === 'call' && this.busy < 0) this.mutations.enterTurn(this.membrane.hostOf(operands[1]));
    const { watch } = this;
    watch?.note(this.log.steps - 1);
    let result;
    try {
      return (result = performTurn(this, kind, operands));
    } catch (error) {
      // The browser words its own exceptions only if it gets them as they are.
      throw this.membrane.hostOf(error)?.real ?? error;
    } finally {
      watch?.start();
      this.links.afterTurn(this.membrane.hostOf(first)?.real, result);
    }
  }
}
