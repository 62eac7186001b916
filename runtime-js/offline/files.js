// The files of a job. One whose name ends in `.gz` is gzipped.

import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';

const NEWLINE = 10;

/** @type {(path: string) => Buffer} */
const readBytes = (path) => (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path));

/** @type {(path: string) => string} */
export const readText = (path) => readBytes(path).toString();

/** @type {<T>(path: string) => T} The caller says which of the stored formats it is. */
export const readJson = (path) => JSON.parse(readText(path));

/** @type {(path: string) => Generator<string>} As one text, a single wide character would make every line slow to parse. */
export function* eachLine(path) {
  const bytes = readBytes(path);
  for (let start = 0, end; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    if (end > start) yield bytes.toString('utf8', start, end);
  }
}

/** @type {(path: string) => string[]} */
export const readLines = (path) => [...eachLine(path)];

/** @type {(path: string, text: string, options?: import('node:zlib').ZlibOptions) => void} */
export const writeText = (path, text, options) =>
  writeFileSync(path, path.endsWith('.gz') ? gzipSync(text, options) : text);

/** @type {(path: string, items: object[]) => void} */
export const writeLines = (path, items) => writeText(path, items.map((item) => `${JSON.stringify(item)}\n`).join(''));
