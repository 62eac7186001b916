// What the real host gets instead of the app's functions and instances, so that each use of one is a turn.

import {
  NativeProxy,
  SafeMap,
  SafeWeakMap,
  createObject,
  defineProperty,
  getPrototypeOf,
  plainProperty,
  setPrototypeOf,
  stringify,
} from '../value/builtins.js';
import { primitiveText } from '../value/primitive.js';
import { runCallback } from './uncaught.js';

export class StandIns {
  /** @type {WeakMap<object, Map<string, unknown>>} The host tells listeners apart by identity. */
  listeners = new SafeWeakMap();
  /** @type {WeakMap<object, Function>} The class that the host knows for each custom element class. */
  elementClasses = new SafeWeakMap();

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
  }

  /**
   * @param {number} effect
   * @param {boolean | 'flag'} wanted
   * @param {import('../host/exchange.js').Listening | undefined} heard
   * @param {import('./buffers.js').BlankTest} isBlank
   * @returns {import('../value/outgoing.js').Crossing}
   */
  crossing(effect, wanted, heard, isBlank) {
    const { realm, membrane } = this.port;
    /** @type {(value: object, kind: import('../value/outgoing.js').Opaque, slot: number) => unknown} */
    const stand = (value, kind, slot) => {
      if (kind === 'shared') return this.port.frames.standIn(value);
      const make = () =>
        kind === 'function'
          ? this.callback(value, `["app",${effect},${slot}]`, wanted)
          : this.instance(value, `["app",${effect},${slot}]`);
      if (value !== heard?.listener || !heard) return make();
      if (!this.listeners.has(value)) this.listeners.set(value, new SafeMap());
      const places = /** @type {Map<string, unknown>} */ (this.listeners.get(value));
      if (!places.has(heard.place)) places.set(heard.place, make());
      return places.get(heard.place);
    };
    return { realm, hostOf: membrane.hostOf, stand, isBlank };
  }

  /** @type {(fn: object, name: string, wanted: boolean | 'flag') => Function} */
  callback(fn, name, wanted) {
    const { port } = this;
    const { incoming } = port;
    /** @type {(this: unknown, ...reals: unknown[]) => unknown} */
    return function (...reals) {
      const self = incoming.take(this);
      const selfText = incoming.text;
      const args = incoming.takeAll(reals);
      const text = `${name},${selfText},${incoming.text},${stringify(wanted)}`;
      return runCallback(this, reals[0], () => port.turn('call', text, [fn, self, args, wanted], args[0]));
    };
  }

  /** @type {(object: object, name: string) => object} */
  instance(object, name) {
    const handler = createObject(null);
    handler.get = (/** @type {unknown} */ target, /** @type {PropertyKey} */ key) =>
      this.port.turn('get', `${name},${primitiveText(key)}`, [object, key]);
    return new NativeProxy(createObject(null), handler);
  }

  /**
   * A class for the host to construct and call back. The app's own class stays on the app's side of the membrane.
   * @type {(Class: Function, definition: import('../host/membrane.js').ElementDefinition, effect: number) => Function}
   */
  customElement(Class, definition, effect) {
    const { port } = this;
    const { incoming, membrane } = port;
    const Element = function () {
      return port.turn('construct', `["app",${effect},0]`, [Class]);
    };
    let base = Class.prototype;
    while (base && !membrane.hostOf(base)) base = getPrototypeOf(base);
    setPrototypeOf(Element.prototype, membrane.hostOf(base)?.real ?? null);
    defineProperty(Element, 'observedAttributes', plainProperty(definition.observedAttributes));
    defineProperty(Element, 'formAssociated', plainProperty(definition.formAssociated));
    for (let i = 0; i < definition.callbacks.length; i++) {
      const name = definition.callbacks[i];
      /** @type {(this: unknown, ...reals: unknown[]) => void} */
      const callback = function (...reals) {
        const self = incoming.take(this);
        const selfText = incoming.text;
        const args = incoming.takeAll(reals);
        port.turn('invoke', `${selfText},"${name}",${incoming.text}`, [self, name, args]);
      };
      defineProperty(Element.prototype, name, plainProperty(callback));
    }
    this.elementClasses.set(Class, Element);
    incoming.remember(Element, Class, `["app",${effect},0]`);
    return Element;
  }
}
