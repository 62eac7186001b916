// The recorder inside a file that `tracepin instrument` wrote. It has call hooks, and no membrane.

import { hideHooks, rememberProxies } from '../host/disguise.js';
import { SafeWeakMap, defineProperty, plainProperty, stringify } from '../value/builtins.js';
import { natives, openRealm } from '../value/language.js';
import { addCallHooks } from './calls.js';
import { Log } from './log.js';

const BATCH_CHARACTERS = 65_536;

/**
 * @param {object} hooks The object that this file's hooks call.
 * @param {string[]} ids The id of each of its functions.
 */
export function recordStandalone(hooks, ids) {
  const global = /** @type {any} */ (globalThis);
  const realm = openRealm(global, natives());
  const sink = global.__tracepinSink;
  const earlier = global.__tracepin;
  hideHooks(realm, () => undefined);
  if (typeof sink !== 'function') {
    defineProperty(
      hooks,
      'e',
      plainProperty(() => false),
    );
    if (!earlier) defineProperty(global, '__tracepin', { value: { flush() {} }, writable: true, configurable: true });
    return;
  }
  // Files share what they know of Proxies, since one may look at another's.
  realm.proxies = earlier?.proxies ?? new SafeWeakMap();
  if (!earlier?.proxies) rememberProxies(realm);

  // A timer would keep Node alive, so a batch goes out when it is full or asked for.
  const log = new Log('standalone', sink, () => {});
  log.wake = () => {
    if (log.lines.length > BATCH_CHARACTERS && !log.scheduled) log.flush();
  };
  log.line('header', `"schemaVersion":"tracepin.trace-record@1","supportVersion":2,"functions":${stringify(ids)}`);
  addCallHooks(hooks, log, { realm, hostOf: () => undefined }, ids.length, (number) => stringify(ids[number]));
  const flush = () => {
    earlier?.flush?.();
    log.flush();
  };
  defineProperty(global, '__tracepin', {
    value: { flush, proxies: realm.proxies },
    writable: true,
    configurable: true,
  });
}
