// The recorder of one load: of a page, a frame or a worker. It runs before any of the app's code.

import { hideHooks } from '../host/disguise.js';
import { headOf, sheetKey, writeExchange } from '../host/exchange.js';
import { globalHooks } from '../host/globals.js';
import { patchLanguage } from '../host/language.js';
import { ABSENT, WINDOW } from '../host/membrane.js';
import { apply, stringify } from '../value/builtins.js';
import { nameBuiltins, natives, openRealm } from '../value/language.js';
import { NEWER, hasBuiltin } from '../value/newer.js';
import { hasUnhookedScript } from './built-scripts.js';
import { addCallHooks } from './calls.js';
import { openChannel } from './channel.js';
import { InlineHandlers, elementNames } from './handlers.js';
import { Log, soon } from './log.js';
import { tellOfPlaces } from './places.js';
import { PagePort } from './port.js';
import { recordRounding } from './rounding.js';
import { Secrets } from './secrets.js';
import { restoreWording } from './wording.js';

const TAPE_VERSION = 2;
const FLUSH_MS = 100;
const FUNCTION_NUMBERS = 1 << 20;

/**
 * @returns {any} The hooks that rewritten scripts call, and `evaluate` and `flush` for the driver.
 */
export function recordPage() {
  const global = /** @type {any} */ (globalThis);
  const realm = openRealm(global, natives());
  realm.natives.queueMicrotask = global.queueMicrotask.bind(global);
  const secrets = new Secrets();
  const { log, flushAll, start } = openLog(global, secrets, () => port.unrecorded.onLeaving());
  /** @type {PagePort} */
  const port = new PagePort(realm, log);
  const { membrane, incoming } = port;
  port.onRead = (name, host, args, result) => secrets.onRead(name, host, args, result);
  port.scope = () => hooks.globalScope();

  const power = patchLanguage(realm, {
    series: (name, live) => port.series(name, live),
    localized: (name, operands, live) =>
      port.answer(
        writeExchange(port.inert, { operation: 'local', host: membrane.window, key: name, args: operands }).out.text,
        true,
        live,
      ),
    rounded: recordRounding(log),
    compiled: (made) => made,
    scope: port.scope,
    isHost: (value) => !!membrane.hostOf(value),
  });
  hideHooks(realm, (fn) => port.sourceOf(fn));
  port.unrecorded.watchCollection(realm.own);
  nameBuiltins(realm);
  incoming.take(global);

  /** @type {(name: string, isFunction: boolean) => any} */
  const takeOver = (name, isFunction) => {
    const value = port.hostGlobals.has(name) && !isFunction ? port.get(membrane.window, name) : ABSENT;
    port.hostGlobals.delete(name);
    return value;
  };
  /** @type {any} */
  const hooks = globalHooks(membrane, takeOver, power, {
    hooksName: '$$tp',
    onOutside: () => port.unrecorded.tell('text'),
  });
  hooks.caught = (/** @type {unknown} */ error) => restoreWording(membrane, error);
  hooks.sheet = (/** @type {string} */ url, /** @type {object} */ real) =>
    port.answer(headOf('get', WINDOW, sheetKey(url)), true, () => real);
  port.textCode.isLexical = hooks.isLexical;
  hooks.runWritten = (/** @type {string} */ text) => port.scripts.runWritten(text);
  hooks.runLink = (/** @type {string} */ text) => {
    const result = port.textCode.run(text);
    // A text takes the place of the page, with no `beforeunload`.
    if (typeof result === 'string') log.flush();
    return result;
  };
  hooks.runInserted = () => port.scripts.runInserted();
  hooks.runText = (/** @type {string} */ text) => void port.textCode.run(text);
  addCallHooks(hooks, log, port.inert, FUNCTION_NUMBERS, (number) => `${number}`);
  if (global.document) {
    port.handlers = new InlineHandlers(port);
    port.listenToWindow();
    tellOfPlaces(port);
  }
  const globals = stringify([...port.hostGlobals].filter((key) => typeof key === 'string'));
  const lacks = stringify(NEWER.filter((name) => !hasBuiltin(realm, name)));
  const facts = `"globals":${globals},"lacks":${lacks}`;

  hooks.script = (/** @type {string} */ key) => {
    start(facts);
    port.beginTurn('script', stringify(key));
  };
  hooks.runWorker = (/** @type {string} */ text) => {
    start(facts);
    port.textCode.run(text);
  };
  hooks.i =
    (/** @type {Function} */ load) =>
    (/** @type {any[]} */ ...args) => {
      const effect = log.step('"do",["import",0,"",[]]');
      const { value, text } = incoming.promise(apply(load, undefined, args), (ok, outcome) => {
        if (!ok) return incoming.take(outcome);
        incoming.text = '["module"]';
        return outcome;
      });
      log.event(`"got",${effect},${text}`);
      return value;
    };
  hooks.evaluate = (/** @type {string} */ source, /** @type {string} */ kind) =>
    new realm.own.Promise((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
      /** @type {(ok: boolean, value: any) => void} */
      const done = (ok, value) => (ok ? resolve(value) : reject(membrane.hostOf(value)?.real ?? value));
      port.turn('evaluate', `${stringify(source)},"${kind}"`, [source, kind, done]);
    });
  hooks.flush = flushAll;
  return hooks;
}

/** @type {(global: any, secrets: Secrets, onLeaving: () => void) => {log: Log, flushAll: () => Promise<void>, start: (fields: string) => void}} */
function openLog(global, secrets, onLeaving) {
  // Where the page is held still, its timers and its chance are the app's alone.
  const still = global[Symbol.for('tracepin.still')];
  const wait = still?.realTimeout ?? global.setTimeout.bind(global);
  const id = (still?.realRandom ?? Math.random)().toString(36).slice(2);
  const listen = global.addEventListener.bind(global);
  const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  let held = '';
  let started = false;
  let isLeaving = false;
  const bodyOf = global.document && Object.getOwnPropertyDescriptor(Document.prototype, 'body')?.get;
  // With no `beforeunload`, a worker is terminated, and a page that has no body yet is sent elsewhere.
  const mayEnd = () => isLeaving || !bodyOf || !apply(bodyOf, global.document, []);

  const channel = openChannel(global, wait, () => log.flush(), still?.outlet);
  /** @type {(text: string) => void} A document that runs no script, such as a blank frame, leaves no trace. */
  const send = (text) => {
    held += text;
    if (!started) return;
    channel.send(secrets.news(held) + held);
    held = '';
  };
  const log = new Log(id, send, (flush) => (mayEnd() ? soon(flush) : wait(flush, FLUSH_MS)));
  const leave = () => {
    isLeaving = true;
    onLeaving();
    log.event('"leaving"');
    log.flush();
  };
  // The binding is gone by `pagehide`, unless that is for a frame which is being removed.
  if (global.document) listen('beforeunload', leave);
  if (global.document && global.top !== global) listen('pagehide', () => isLeaving || leave());
  // Past the log, since such a document may never start a load.
  const tellOfUnhookedScript = () => {
    if (hasUnhookedScript(global.document)) channel.send('{"type":"unrecorded","kind":"text"}\n');
  };
  // A sandbox with no origin cannot reach the app.
  if (global.document && global.origin !== 'null') listen('DOMContentLoaded', tellOfUnhookedScript, true);

  /** @type {(fields: string) => void} */
  const start = (fields) => {
    if (started) return;
    started = true;
    // The driver asks each realm that it holds by itself.
    if (still) still.follow(id, log);
    else channel.join();
    // Only now: a pop-up keeps the window, and so the recorder, of its first blank document.
    const { pathname, origin } = global.location;
    let page = pathname;
    try {
      page = decodeURIComponent(pathname);
    } catch {
      // A stray percent sign stands for itself.
    }
    if (global.document)
      listen('DOMContentLoaded', () => log.event(`"booted"${elementNames()}`), { capture: true, once: true });
    const facts = `"version":${TAPE_VERSION},"page":${stringify(page)},"origin":${stringify(origin)},"locale":"${locale}","timeZone":"${timeZone}"`;
    // Sent at once, so that loads stand in the trace in the order in which they began.
    channel.send(`{"type":"load","load":${log.load},${facts},${fields}}\n`);
  };
  return { log, flushAll: channel.flushAll, start };
}
