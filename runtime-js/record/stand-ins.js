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
import { isEvent } from './properties.js';

export class StandIns {
  /** @type {WeakMap<object, Map<string, any>>} The host tells listeners apart by identity. */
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
   * @param {{listener: object, place: string} | undefined} heard
   * @returns {import('../value/outgoing.js').Crossing}
   */
  crossing(effect, wanted, heard) {
    const { realm, membrane } = this.port;
    /** @type {(value: any, kind: 'function' | 'instance', slot: number) => any} */
    const stand = (value, kind, slot) => {
      const make = () =>
        kind === 'function'
          ? this.callback(value, `["app",${effect},${slot}]`, wanted)
          : this.instance(value, `["app",${effect},${slot}]`);
      if (value !== heard?.listener || !heard) return make();
      if (!this.listeners.has(value)) this.listeners.set(value, new SafeMap());
      const places = /** @type {Map<string, any>} */ (this.listeners.get(value));
      if (!places.has(heard.place)) places.set(heard.place, make());
      return places.get(heard.place);
    };
    return { realm, hostOf: membrane.hostOf, stand };
  }

  /** @type {(fn: Function, name: string, wanted: boolean | 'flag') => Function} */
  callback(fn, name, wanted) {
    const { port } = this;
    const { incoming } = port;
    /** @type {(this: any, ...reals: any[]) => any} */
    return function (...reals) {
      const self = incoming.take(this);
      const selfText = incoming.text;
      const args = incoming.takeAll(reals);
      const text = `${name},${selfText},${incoming.text},${stringify(wanted)}`;
      // A handler that becomes an arrow asks the event for what `this` used to tell it.
      const event = port.membrane.hosts.get(args[0]);
      if (event && isEvent(event)) {
        port.get(event, 'target');
        port.get(event, 'currentTarget');
      }
      return port.turn('call', text, [fn, self, args, wanted]);
    };
  }

  /** @type {(object: object, name: string) => object} */
  instance(object, name) {
    const handler = createObject(null);
    handler.get = (/** @type {any} */ target, /** @type {PropertyKey} */ key) =>
      this.port.turn('get', `${name},${primitiveText(key)}`, [object, key]);
    return new NativeProxy(createObject(null), handler);
  }

  /**
   * A class for the host to construct and call back. The app's own class stays on the app's side of the membrane.
   * @type {(Class: any, definition: any, effect: number) => Function}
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
      /** @type {(this: any, ...reals: any[]) => void} */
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
