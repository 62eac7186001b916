// Tells the driver what is in the blobs that leave the app: by an address, as a download or as a sound.

import { SafeMap, getterOf, inherits, startsWith, uncurry } from '../../value/builtins.js';
import { summaryOf, tell, tellEvent } from './driver.js';
import { after, global, listen, prototypeOf, whenSettled } from './replace.js';

/** @typedef {import('./work.js').Work} Work */

const blobPrototype = Blob.prototype;
const bytesOfBlob = uncurry(blobPrototype.arrayBuffer);
const typeOf = getterOf(blobPrototype, 'type');

/** @type {(work: Work, blob: Blob, hear: (bytes: ArrayBuffer) => void) => void} A file that has changed on the disk cannot be read. */
export function readBlob(work, blob, hear) {
  whenSettled(work.promise(bytesOfBlob(blob), false), hear, () => {});
}

/** @param {Work} work */
export function tellOfBlobs(work) {
  after(URL, 'createObjectURL', (_self, { 0: blob }, url) => {
    if (!inherits(blobPrototype, blob)) return;
    const type = typeOf(blob) && `${typeOf(blob)}, `;
    readBlob(work, blob, (bytes) => tell({ type: 'blob', url, content: type + summaryOf(bytes) }));
  });
  // Its element need not be on the page.
  after(prototypeOf('HTMLMediaElement'), 'play', ({ src }) => startsWith(src, 'blob:') && tellEvent('sound', src));
}

/** @param {Work} work */
export function tellOfDownloads(work) {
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
    return readBlob(work, blob, (bytes) => tellEvent('download', `${label}: ${summaryOf(bytes)}`));
  });
}
