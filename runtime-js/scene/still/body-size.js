// How many bytes a request's body has. As an upload starts, the browser leaves out the files that are on disk.

import { inherits, uncurry } from '../../value/builtins.js';

const { Blob, FormData } = globalThis;
const eachEntry = uncurry(FormData.prototype.forEach);
/** @type {Function} */
const replaced = uncurry(String.prototype.replace);
/** As long as Chrome's. */
const BOUNDARY = '-'.repeat(40);

/** @type {(text: string) => string} */
const withLongBreaks = (text) => replaced(text, /\r\n|\r|\n/g, '\r\n');
/** @type {(text: string) => string} Only its length is right. */
const escaped = (text) => replaced(text, /["\r\n]/g, '%00');

/** @type {(body: unknown) => number | undefined} Undefined for a body that can hold no file. */
export function sizeWithFiles(body) {
  if (inherits(Blob.prototype, Object(body))) return /** @type {Blob} */ (body).size;
  if (!inherits(FormData.prototype, Object(body))) return undefined;
  let text = `${BOUNDARY}--\r\n`;
  let files = 0;
  eachEntry(body, (value, name) => {
    text += `${BOUNDARY}\r\nContent-Disposition: form-data; name="${escaped(withLongBreaks(name))}"`;
    if (typeof value === 'string') text += `\r\n\r\n${withLongBreaks(value)}\r\n`;
    else {
      text += `; filename="${escaped(value.name)}"\r\nContent-Type: ${value.type || 'application/octet-stream'}\r\n\r\n\r\n`;
      files += value.size;
    }
  });
  return new Blob([text]).size + files;
}
