// WebSockets and event streams, which the driver cannot intercept. The app gets ones that hear only from the driver.
//
// In a live run each has a real one behind it, whose events go to the driver first.

import { SafeMap, SafeWeakMap, apply, construct, createObject, isView, objectTag } from '../../value/builtins.js';
import { readBlob } from './blobs.js';
import { base64Of, summaryOf, tell } from './driver.js';
import { dispatch, global, listen, replace, replaceClass, replaceGetter, replaceSetter } from './replace.js';

const CONNECTING = 0;
const OPEN = 1;
const CLOSING = 2;
const CLOSED = { WebSocket: 3, EventSource: 2 };
/** What a dev server tells its own script is no part of the app. */
const TOOLING = /^vite-(hmr|ping)$/;
const { Blob, CloseEvent, DOMException, Event, EventTarget, MessageEvent, URL, Uint8Array } = globalThis;
const fromBase64 = global.atob.bind(global);

/**
 * @typedef {object} Arrival As `Arrival` in the stored formats.
 * @property {string} name The type of the event.
 * @property {string} [text] A message, or the protocol that was agreed, or the reason for closing.
 * @property {string} [bytes] A binary message, in base64.
 * @property {string} [lastEventId]
 * @property {number} [code] Why a socket closed, or a stream's `readyState` after an error.
 */

/**
 * @typedef {object} Channel
 * @property {number} id
 * @property {'WebSocket' | 'EventSource'} kind
 * @property {EventTarget} target What the app has.
 * @property {Record<string, import('./replace.js').Live>} fields
 * @property {import('./replace.js').Live} real
 * @property {(name: string) => void} hear Passes on the real one's events of this type.
 */

/** The channels of a page and its frames. */
export class Channels {
  /** @type {Map<number, (arrival: Arrival) => void>} */
  receivers = new SafeMap();
}

/**
 * @param {Channels} channels
 * @param {import('./work.js').Work} work
 * @param {{isLive: boolean, relayed: [string, string] | null}} network `relayed` is the app's host, and its server's.
 */
export function takeOverChannels({ receivers }, work, { isLive, relayed }) {
  /** @type {WeakMap<object, Channel>} */
  const known = new SafeWeakMap();
  for (const kind of /** @type {const} */ (['WebSocket', 'EventSource'])) {
    const Real = global[kind];
    if (!Real) continue;
    replaceClass(kind, (args, _real, Class) => {
      const url = new URL(args[0], global.document?.baseURI ?? global.location.href);
      if (kind === 'WebSocket' && url.protocol[0] === 'h') url.protocol = url.protocol === 'http:' ? 'ws:' : 'wss:';
      const channel = makeChannel(kind, receivers.size, construct(EventTarget, [], Class), url.href);
      channel.fields.withCredentials = !!args[1]?.withCredentials;
      known.set(channel.target, channel);
      receivers.set(channel.id, (arrival) => receive(channel, arrival));
      const protocols = kind === 'WebSocket' ? `${args[1] ?? ''}` : '';
      if (TOOLING.test(protocols)) return channel.target;
      tell({ type: 'opened', channel: channel.id, url: url.href, protocols });
      if (relayed && url.host === relayed[0]) url.host = relayed[1];
      if (isLive) connect(channel, construct(Real, args[1] === undefined ? [url.href] : [url.href, args[1]]));
      return channel.target;
    });
    takeOverMembers(Real.prototype, known, work);
  }
  // A stream's events may have any name.
  if (isLive) {
    replace(EventTarget.prototype, 'addEventListener', (real, self, args) => {
      known.get(self)?.hear(`${args[0]}`);
      return apply(real, self, args);
    });
  }
}

/** @type {(kind: Channel['kind'], id: number, target: EventTarget, url: string) => Channel} */
function makeChannel(kind, id, target, url) {
  const fields = { url, readyState: CONNECTING, binaryType: 'blob', protocol: '', extensions: '', bufferedAmount: 0 };
  return { id, kind, target, fields: { __proto__: null, ...fields }, real: null, hear() {} };
}

/** @type {(channel: Channel, real: WebSocket) => void} */
function connect(channel, real) {
  const heard = createObject(null);
  /** @param {MessageEvent & CloseEvent} event */
  const pass = (event) => {
    const isText = typeof event.data === 'string';
    tell({
      type: 'arrived',
      channel: channel.id,
      name: event.type,
      text: isText ? event.data : event.type === 'open' ? real.protocol : event.reason,
      bytes: event.data && !isText ? base64Of(event.data) : undefined,
      lastEventId: event.lastEventId || undefined,
      code: event.type === 'error' ? real.readyState : event.code,
    });
  };
  channel.real = real;
  channel.hear = (name) => void (heard[name] ??= listen(real, name, /** @type {EventListener} */ (pass)) ?? true);
  if (channel.kind === 'WebSocket') real.binaryType = 'arraybuffer';
  for (const name of ['open', 'message', 'error', 'close']) channel.hear(name);
}

/** @type {(channel: Channel, arrival: Arrival) => void} */
function receive({ kind, target, fields }, { name, text, bytes, lastEventId, code }) {
  // A socket that has failed is closed already, and then tells so.
  const isOver = fields.readyState === CLOSED[kind] && !(fields.hasFailed && name === 'close');
  if (isOver || (fields.readyState === CLOSING && name !== 'close' && name !== 'error')) return;
  if (kind === 'WebSocket' && name === 'close') {
    fields.readyState = CLOSED[kind];
    fields.hasFailed = false;
    dispatch(target, new CloseEvent(name, { code, reason: text, wasClean: code !== 1006 }));
  } else if (name === 'open') {
    fields.readyState = OPEN;
    fields.protocol = text ?? '';
    dispatch(target, new Event(name));
  } else if (name === 'error' && text === undefined) {
    fields.hasFailed = kind === 'WebSocket';
    fields.readyState = fields.hasFailed ? CLOSED[kind] : code;
    dispatch(target, new Event(name));
  } else {
    const data = bytes === undefined ? text : binary(bytes, fields.binaryType);
    dispatch(target, new MessageEvent(name, { data, lastEventId, origin: new URL(fields.url).origin }));
  }
}

/** @type {(encoded: string, type: string) => Blob | ArrayBuffer} */
function binary(encoded, type) {
  const text = fromBase64(encoded);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return type === 'blob' ? new Blob([bytes]) : bytes.buffer;
}

/** @type {(prototype: object, known: WeakMap<object, Channel>, work: import('./work.js').Work) => void} */
function takeOverMembers(prototype, known, work) {
  /** @type {(use: (channel: Channel, args: import('./replace.js').Live[]) => unknown) => import('./replace.js').Call} */
  const ours = (use) => (real, self, args) => {
    const channel = known.get(self);
    return channel ? use(channel, args) : apply(real, self, args);
  };
  for (const name of 'url readyState binaryType protocol extensions bufferedAmount withCredentials'.split(' ')) {
    const read = ours(({ fields }) => fields[name]);
    replaceGetter(prototype, name, read);
  }
  const setBinaryType = ours(({ fields }, args) => void (fields.binaryType = `${args[0]}`));
  replaceSetter(prototype, 'binaryType', setBinaryType);
  for (const type of ['open', 'message', 'error', 'close']) {
    const name = `on${type}`;
    const read = ours(({ fields }) => fields[name] ?? null);
    const write = ours(({ target, fields }, args) => {
      const handle = (/** @type {Event} */ event) => fields[name] && apply(fields[name], target, [event]);
      if (!(name in fields)) listen(target, type, handle);
      fields[name] = typeof args[0] === 'function' ? args[0] : null;
    });
    replaceGetter(prototype, name, read);
    replaceSetter(prototype, name, write);
  }
  const send = ours(({ id, fields, real }, { 0: data }) => {
    if (fields.readyState === CONNECTING) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
    if (fields.readyState !== OPEN) return;
    real?.send(data);
    /** @param {string} text */
    const sent = (text) => tell({ type: 'sent', channel: id, text });
    const sentBytes = (/** @type {ArrayBuffer} */ bytes) => sent(summaryOf(bytes));
    if (data instanceof Blob) readBlob(work, data, sentBytes);
    else if (isView(data) || objectTag(data) === '[object ArrayBuffer]') sentBytes(data);
    else sent(`${data}`);
  });
  const close = ours(({ id, kind, fields, real }, args) => {
    if (fields.readyState >= CLOSING) return;
    if (real) apply(real.close, real, args);
    fields.readyState = kind === 'WebSocket' ? CLOSING : CLOSED[kind];
    tell({ type: 'closed', channel: id, awaitsReply: kind === 'WebSocket' });
  });
  replace(prototype, 'send', send);
  replace(prototype, 'close', close);
}
