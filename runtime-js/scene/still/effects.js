// Tells the driver what the app does that leaves no mark on the page, such as a cookie's settings, or printing.

import { apply, search, uncurry } from '../../value/builtins.js';
import { summaryOf, tell, tellEvent } from './driver.js';
import { tellOfPopups } from './popups.js';
import { after, global, listen, prototypeOf, replace, replaceSetter } from './replace.js';
import { tellOfTransfers } from './transfers.js';

const RealDate = Date;
const { now: realDate, parse: parseDate } = Date;
const utcText = uncurry(Date.prototype.toUTCString);
const slice = uncurry(String.prototype.slice);
const encoder = new TextEncoder();
const encode = uncurry(TextEncoder.prototype.encode);
const EXPIRY = /(;\s*expires=)([^;]*)/i;

/**
 * @param {import('./clock.js').Clock} clock
 * @param {import('./work.js').Work} work
 */
export function tellOfEffects(clock, work) {
  tellOfCookies(clock);
  tellOfDownloads();
  tellOfPopups(clock);
  tellOfTransfers(work);
  // Chrome tells of such a request as of any other.
  after(prototypeOf('Navigator'), 'sendBeacon', (_self, _args, isSent) => {
    if (!isSent) tellEvent('error', 'the browser refuses to send a beacon');
  });
  after(global, 'print', () =>
    tellEvent('dialog', `print${global.top === global ? '' : ', of a frame'}: ${printed()}`),
  );
}

function tellOfDownloads() {
  if (!global.navigation) return;
  listen(global.navigation, 'navigate', (/** @type {import('./replace.js').Live} */ event) => {
    if (event.downloadRequest !== null) tellEvent('download', `${event.downloadRequest} from ${event.destination.url}`);
  });
}

/** @returns {string} The page may show other content only while it prints. A hash keeps out what masks hide. */
function printed() {
  const text = `${document.title} ${document.body?.innerText}`;
  return summaryOf(encode(encoder, text));
}

/** @param {import('./clock.js').Clock} clock */
function tellOfCookies(clock) {
  replaceSetter(Document.prototype, 'cookie', (real, self, args) => {
    const text = `${args[0]}`;
    const found = search(EXPIRY, text);
    const lifetime = found ? parseDate(found[2]) - clock.origin - clock.now : NaN;
    tell({ type: 'cookie', text, lifetime });
    if (!found || lifetime !== lifetime) return apply(real, self, [text]);
    // The cookie jar goes by the real date, and would drop a cookie that is meant to last a week.
    const expiry = found[1] + utcText(new RealDate(realDate() + lifetime));
    return apply(real, self, [slice(text, 0, found.index) + expiry + slice(text, found.index + found[0].length)]);
  });
  replace(prototypeOf('CookieStore'), 'set', (real, self, args) => {
    const options = args.length > 1 ? { __proto__: null, name: args[0] } : Object(args[0]);
    const { name, domain, path = '/', sameSite = 'strict', expires } = options;
    const lifetime = expires ? expires - clock.origin - clock.now : NaN;
    const text = `${name}=; path=${path}; samesite=${sameSite}; secure${domain ? `; domain=${domain}` : ''}`;
    tell({ type: 'cookie', text, lifetime });
    return apply(real, self, expires ? [{ __proto__: args[0], expires: realDate() + lifetime }] : args);
  });
}
