// Gives one window or worker the same random numbers in every run.

import { apply, bytesOf, imul, search } from '../../value/builtins.js';
import { prototypeOf, replace } from './replace.js';

/** Finding the caller is slow, and ids are made early. */
const MOST_LOOKS = 50_000;
const UUID = 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx';
const ID_MAKER = /^\s*at [\w$.]*[ug]uid\w* [([]/im;

/**
 * Numbers from 0 up to 1: a counter, with its bits mixed.
 * @param {number} start
 * @param {number} key Makes another series, not just another place in the same one.
 */
function series(start, key) {
  let counter = imul(start + 1, 0x632be5ab);
  return () => {
    let bits = (counter = (counter + 0x9e3779b9) | 0);
    bits = imul(bits ^ (bits >>> 16), 0x85ebca6b) ^ key;
    bits = imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/**
 * A scene test has no seed. Its functions that make ids draw from a series of their own: Three.js draws four numbers
 * for each object, so a refactor that makes one material fewer would move everything that is placed at random. Under
 * the recorder the caller cannot be seen, so a run with a seed does without that.
 * @param {[number, number] | null} seed
 * @returns {{startAt: (place: number) => void, enterStep: (step: number) => void}} Each starts the numbers over, at
 *   another place for each number.
 */
export function takeOverChance(seed) {
  const offset = seed?.[0] ?? 0;
  const key = seed?.[1] ?? 0;
  let numbers = series(0, key);
  let ids = series(1, key);
  let looks = seed ? Infinity : 0;

  /** @returns {number} */
  function random() {
    if (looks++ > MOST_LOOKS) return numbers();
    const trace = { stack: '' };
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 1;
    Error.captureStackTrace(trace, random);
    Error.stackTraceLimit = limit;
    return search(ID_MAKER, trace.stack) ? ids() : numbers();
  }
  replace(Math, 'random', random);
  replace(prototypeOf('Crypto'), 'getRandomValues', (real, self, args) => {
    // The real one refuses what it should.
    const array = apply(real, self, args);
    const bytes = bytesOf(array);
    for (let index = 0; index < bytes.length; index++) bytes[index] = ids() * 256;
    return array;
  });
  replace(prototypeOf('Crypto'), 'randomUUID', () => {
    let text = '';
    for (let index = 0; index < UUID.length; index++) {
      if (UUID[index] === 'x') text += '0123456789abcdef'[(ids() * 16) | 0];
      else if (UUID[index] === 'y') text += '89ab'[(ids() * 4) | 0];
      else text += UUID[index];
    }
    return text;
  });
  let start = 0;
  const reseed = (/** @type {number} */ place) => {
    numbers = series((offset + 2 * place) | 0, key);
    ids = series((offset + 2 * place + 1) | 0, key);
  };
  return { startAt: (place) => reseed((start = place)), enterStep: (step) => reseed(start ^ imul(step, 0x27d4eb2f)) };
}
