// Tapes and boots as the fixtures hold them, without what they repeat.

import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { readText, writeText } from './files.js';

/** Fewer steps than these are not worth a row of `repeats`. */
const SHORTEST_REPEAT = 4;
const MOST_BASES = 4;
/** Stands for bytes that a body holds: its SHA-256, their start and their length. */
const PLACE = /:\\\/([0-9a-f]{64})\+(\d+)\+(\d+)\\\//g;

/** @type {(path: string, tape: Format.Tape) => void} An animation draws much the same in each frame, too far apart for gzip to notice. */
export function writeTape(path, tape) {
  const { steps, repeats } = withoutRepeats(tape.steps);
  const text = JSON.stringify(repeats.length > 0 ? { ...tape, steps, repeats } : tape);
  // Short matches in the digits of fractions cost more than they save.
  writeText(path, text, { strategy: constants.Z_FILTERED });
}

/** @type {(all: Format.Step[]) => Required<Pick<Format.Tape, 'steps' | 'repeats'>>} */
function withoutRepeats(all) {
  const kinds = numbered(all);
  /** @type {Map<number, number>} Where a run that starts alike last stood, by a hash. */
  const latest = new Map();
  const hashAt = (/** @type {number} */ at) =>
    kinds.slice(at, at + SHORTEST_REPEAT).reduce((hash, kind) => Math.imul(hash ^ kind, 0x9e3779b1) >> 1, 1);
  const steps = [];
  /** @type {[number, number, number][]} */
  const repeats = [];
  for (let at = 0; at < all.length; ) {
    const from = latest.get(hashAt(at)) ?? all.length;
    let length = 0;
    while (from < at && at + length < all.length && kinds[from + length] === kinds[at + length]) length++;
    const isRepeat = length >= SHORTEST_REPEAT;
    if (isRepeat) repeats.push([at, from, length]);
    else steps.push(all[at]);
    for (const end = at + (isRepeat ? length : 1); at < end; at++) latest.set(hashAt(at), at);
  }
  return { steps, repeats };
}

/** @type {(steps: Format.Step[]) => number[]} Equal steps get one number. */
function numbered(steps) {
  /** @type {Map<string, number>} */
  const numbers = new Map();
  return steps.map((step) => {
    const text = JSON.stringify(step);
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return Number(numbers.get(text));
  });
}

/** @type {(stored: Format.Step[], repeats: Required<Format.Tape>['repeats']) => Format.Step[]} */
function withRepeats(stored, repeats) {
  /** @type {Format.Step[]} */
  const steps = [];
  let next = 0;
  for (const [at, from, length] of repeats) {
    while (steps.length < at) steps.push(stored[next++]);
    for (let i = 0; i < length; i++) steps.push({ ...steps[from + i] });
  }
  return steps.concat(stored.slice(next));
}

/** @type {<T>(path: string) => T} A tape, a boot or a base. */
function readStored(path) {
  /** @type {Record<string, Buffer>} */
  const bodies = {};
  const json = readText(path).replace(PLACE, (_, sha256, start, length) => {
    bodies[sha256] ??= gunzipSync(readFileSync(join(dirname(path), `../seals/bodies/${sha256}.gz`)));
    return `:${bodies[sha256].toString('base64', Number(start), Number(start) + Number(length))}`;
  });
  return JSON.parse(json);
}

/** @type {(path: string) => Format.Tape} */
export function readTape(path) {
  const { repeats = [], base, ...tape } = /** @type {Format.Tape} */ (readStored(path));
  return { ...tape, steps: withRepeats(tape.steps, repeats), values: withBase(tape.values, base, path) };
}

/** @type {(path: string) => Format.StoredBoot} */
export function readBoot(path) {
  const { base, ...boot } = /** @type {Format.StoredBoot} */ (readStored(path));
  return { ...boot, nodes: withBase(boot.nodes, base, path) };
}

/** @type {Map<string, unknown[]>} The latest bases, by their names, which follow from their content. */
const bases = new Map();

/** @type {(path: string) => unknown[]} The caller would only name the tape. */
function readBase(path) {
  try {
    return readStored(path);
  } catch (cause) {
    throw new Error(`${path} is damaged`, { cause });
  }
}

/** @type {<T>(own: T[], base: Format.StoredBase | undefined, path: string) => T[]} The caller must not change its items. */
function withBase(own, base, path) {
  if (!base) return own;
  const name = basename(base.file);
  if (!bases.has(name) && bases.size >= MOST_BASES) bases.clear();
  if (!bases.has(name)) bases.set(name, readBase(join(dirname(path), base.file)));
  const all = /** @type {typeof own} */ (bases.get(name)).slice(0, base.length);
  base.own.forEach((index, at) => (all[index] = own[at]));
  return all;
}

/** @type {Map<string, {stamp: string, value: unknown}> | null} Only a worker that outlives its run keeps them. */
const parsed = process.argv.includes('--warm') ? new Map() : null;

/** @type {<T>(read: (path: string) => T, path: string) => T} For a caller that changes nothing in it. */
export function readOnce(read, path) {
  if (!parsed) return read(path);
  const { ino, size, mtimeMs, ctimeMs } = statSync(path);
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  if (parsed.get(path)?.stamp !== stamp) parsed.set(path, { stamp, value: read(path) });
  return /** @type {never} */ (parsed.get(path)?.value);
}
