// The files of a job. One whose name ends in `.gz` is gzipped.

import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';

/** @type {(path: string) => string} */
const readText = (path) => (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();

/** @type {<T>(path: string) => T} The caller says which of the stored formats it is. */
export const readJson = (path) => JSON.parse(readText(path));

/** @type {Map<string, {stamp: string, value: unknown}> | null} Only a worker that outlives its run keeps them. */
const parsed = process.argv.includes('--warm') ? new Map() : null;

/** @type {<T>(path: string) => T} A tape or a boot of the fixtures, which the caller must not change. */
export function readStored(path) {
  if (!parsed) return readJson(path);
  const { ino, size, mtimeMs, ctimeMs } = statSync(path);
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  if (parsed.get(path)?.stamp !== stamp) parsed.set(path, { stamp, value: readJson(path) });
  return /** @type {never} */ (parsed.get(path)?.value);
}

/** @type {(path: string) => string[]} */
export const readLines = (path) => readText(path).split('\n').filter(Boolean);

/** @type {(path: string, text: string) => void} */
export const writeText = (path, text) => writeFileSync(path, path.endsWith('.gz') ? gzipSync(text) : text);

/** @type {(path: string, items: object[]) => void} */
export const writeLines = (path, items) => writeText(path, items.map((item) => `${JSON.stringify(item)}\n`).join(''));
