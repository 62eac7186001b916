// Tells the driver what the app copies or drags.

import { search, uncurry } from '../../value/builtins.js';
import { readBlob } from './blobs.js';
import { summaryOf, tellEvent } from './driver.js';
import { isCancelled } from './events.js';
import { after, global, listen, prototypeOf, whenSettled } from './replace.js';

/** @typedef {import('./work.js').Work} Work */

const PLAIN = /^text(?:\/plain)?$/i;
const TEXT = /^text\//;
const decoder = new TextDecoder();
const decode = uncurry(TextDecoder.prototype.decode);
const partOf = uncurry(prototypeOf('ClipboardItem')?.getType);

/** @type {(type: string, content: string) => string} */
function typed(type, content) {
  if (search(PLAIN, type)) return content;
  return `${content}, as ${search(/^url$/i, type) ? 'text/uri-list' : type}`;
}

/** @param {Work} work */
export function tellOfTransfers(work) {
  after(prototypeOf('Clipboard'), 'writeText', (_self, args) => tellEvent('clipboard', `${args[0]}`));
  after(prototypeOf('Clipboard'), 'write', (_self, args) => {
    const item = args[0]?.[0];
    for (let index = 0; index < item?.types?.length; index++) tellOfPart(work, item, item.types[index]);
  });
  after(prototypeOf('DataTransfer'), 'setData', (_self, args) => {
    const event = global.event?.type;
    const content = `${args[1]}`;
    if (event === 'copy' || event === 'cut') tellEvent('clipboard', typed(`${args[0]}`, content));
    if (event === 'dragstart' && content) tellEvent('drag', `dragged: ${typed(`${args[0]}`, content)}`);
  });
  /** @param {Event} event */
  const dropped = (event) =>
    work.arrived.add(() => isCancelled(event) || tellEvent('drag', 'a drop that is left to the browser'));
  listen(global, 'drop', dropped, true);
  const selection = global.getSelection.bind(global);
  const copied = () => tellEvent('clipboard', `${selection()}`);
  for (const type of ['copy', 'cut']) listen(global, type, copied, true);
}

/** @type {(work: Work, item: ClipboardItem, type: string) => void} An item may get its data from a request. */
function tellOfPart(work, item, type) {
  /** @param {ArrayBuffer} bytes */
  const told = (bytes) =>
    tellEvent('clipboard', typed(type, search(TEXT, type) ? decode(decoder, bytes) : summaryOf(bytes)));
  const read = (/** @type {Blob} */ blob) => readBlob(work, blob, told);
  whenSettled(work.promise(partOf(item, type), true), read, () => {});
}
