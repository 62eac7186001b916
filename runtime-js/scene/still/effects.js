// Tells the driver what the app does that leaves no mark on the page: cookies' settings, downloads, the clipboard.

import { SafeMap, apply, inherits, search, uncurry } from '../../value/builtins.js';
import { summaryOf, tell, tellEvent } from './driver.js';
import { isCancelled } from './events.js';
import { tellOfPopups } from './popups.js';
import { after, global, listen, prototypeOf, replaceSetter, whenSettled } from './replace.js';

const RealDate = Date;
const { now: realDate, parse: parseDate } = Date;
const utcText = uncurry(Date.prototype.toUTCString);
const slice = uncurry(String.prototype.slice);
const blobPrototype = Blob.prototype;
const bytesOfBlob = uncurry(blobPrototype.arrayBuffer);
const encoder = new TextEncoder();
const encode = uncurry(TextEncoder.prototype.encode);
const EXPIRY = /(;\s*expires=)([^;]*)/i;

/**
 * @param {import('./clock.js').Clock} clock
 * @param {import('./work.js').Work} work
 */
export function tellOfEffects(clock, work) {
  tellOfCookies(clock);
  tellOfDownloads(work);
  tellOfPopups(clock);
  // Chrome tells of such a request as of any other.
  after(prototypeOf('Navigator'), 'sendBeacon', (_self, _args, isSent) => {
    if (!isSent) tellEvent('error', 'the browser refuses to send a beacon');
  });
  after(prototypeOf('Clipboard'), 'writeText', (_self, args) => tellEvent('clipboard', `${args[0]}`));
  after(prototypeOf('Clipboard'), 'write', (_self, args) => tellEvent('clipboard', `${args[0]?.[0]?.types}`));
  after(prototypeOf('DataTransfer'), 'setData', (_self, args) => {
    if (global.event?.type === 'copy' || global.event?.type === 'cut') tellEvent('clipboard', `${args[1]}`);
    if (global.event?.type === 'dragstart' && `${args[1]}`) tellEvent('drag', `dragged: ${args[1]}`);
  });
  /** @param {Event} event */
  const dropped = (event) =>
    work.arrived.add(() => isCancelled(event) || tellEvent('drag', 'a drop that is left to the browser'));
  listen(global, 'drop', dropped, true);
  const selection = global.getSelection.bind(global);
  const copied = () => tellEvent('clipboard', `${selection()}`);
  for (const type of ['copy', 'cut']) listen(global, type, copied, true);
  after(global, 'print', () =>
    tellEvent('dialog', `print${global.top === global ? '' : ', of a frame'}: ${printed()}`),
  );
}

/** @param {import('./work.js').Work} work */
export function tellOfBlobs(work) {
  after(URL, 'createObjectURL', (_self, { 0: blob }, url) => {
    if (!inherits(blobPrototype, blob)) return;
    const told = (/** @type {ArrayBuffer} */ bytes) => tell({ type: 'blob', url, content: summaryOf(bytes) });
    // A file that has changed on the disk cannot be read.
    whenSettled(work.promise(bytesOfBlob(blob), false), told, () => {});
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
}

/** @param {import('./work.js').Work} work */
function tellOfDownloads(work) {
  /** @type {Map<string, Blob>} An address may be revoked right after the click. */
  const blobs = new SafeMap();
  after(URL, 'createObjectURL', (_self, args, url) => blobs.set(url, args[0]));
  after(URL, 'revokeObjectURL', (_self, args) => blobs.delete(`${args[0]}`));
  if (!global.navigation) return;
  listen(global.navigation, 'navigate', (/** @type {import('./replace.js').Live} */ event) => {
    const { downloadRequest: name, destination } = event;
    if (name === null) return;
    const blob = blobs.get(destination.url);
    if (!blob) return tellEvent('download', `${name} from ${destination.url}`);
    const label = blob.type ? `${name} (${blob.type})` : name;
    const told = (/** @type {ArrayBuffer} */ bytes) => tellEvent('download', `${label}: ${summaryOf(bytes)}`);
    return whenSettled(work.promise(bytesOfBlob(blob), false), told);
  });
}
