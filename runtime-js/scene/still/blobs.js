// Tells the driver what is in the blobs that leave the app by an address. Scenes have that in its place.

import { getterOf, inherits, startsWith, uncurry } from '../../value/builtins.js';
import { summaryOf, tell, tellEvent } from './driver.js';
import { after, prototypeOf, whenSettled } from './replace.js';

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
