// The files of a job. One whose name ends in `.gz` is gzipped.

import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';

/** @type {(path: string) => string} */
export const readText = (path) =>
  (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();

/** @type {<T>(path: string) => T} The caller says which of the stored formats it is. */
export const readJson = (path) => JSON.parse(readText(path));

/** @type {(path: string) => string[]} */
export const readLines = (path) => readText(path).split('\n').filter(Boolean);

/** @type {(path: string, text: string, options?: import('node:zlib').ZlibOptions) => void} */
export const writeText = (path, text, options) =>
  writeFileSync(path, path.endsWith('.gz') ? gzipSync(text, options) : text);

/** @type {(path: string, items: object[]) => void} */
export const writeLines = (path, items) => writeText(path, items.map((item) => `${JSON.stringify(item)}\n`).join(''));
