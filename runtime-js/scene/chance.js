// Gives one window the same random numbers in every run.

/** Finding the caller is slow, and ids are made early. */
const MOST_LOOKS = 50_000;

/**
 * Numbers from 0 up to 1: a counter, with its bits mixed.
 * @param {number} seed
 */
function series(seed) {
  let counter = Math.imul(seed + 1, 0x632be5ab);
  return () => {
    let bits = (counter = (counter + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** @returns {(seed: number) => void} Starts the numbers over. */
export function takeOverChance() {
  let [numbers, ids, looks] = [series(0), series(1), 0];
  // Three.js draws four numbers for the id of each object. From one series, a refactor that makes one
  // material fewer would move everything that is placed at random.
  Math.random = function random() {
    if (looks++ > MOST_LOOKS) return numbers();
    const [trace, limit] = [{ stack: '' }, Error.stackTraceLimit];
    Error.stackTraceLimit = 1;
    Error.captureStackTrace(trace, random);
    Error.stackTraceLimit = limit;
    return /^\s*at [\w$.]*[ug]uid\w* [([]/im.test(trace.stack) ? ids() : numbers();
  };
  Crypto.prototype.getRandomValues = new Proxy(Crypto.prototype.getRandomValues, {
    apply(real, self, [array]) {
      // The real one refuses what it should.
      real.call(self, array);
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let index = 0; index < bytes.length; index++) bytes[index] = ids() * 256;
      return array;
    },
  });
  if ('randomUUID' in Crypto.prototype) {
    const digit = (/** @type {string} */ kind) => Math.floor(kind === 'x' ? ids() * 16 : 8 + ids() * 4).toString(16);
    Crypto.prototype.randomUUID = () =>
      /** @type {any} */ ('xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, digit));
  }
  return (seed) => void ([numbers, ids] = [series(2 * seed), series(2 * seed + 1)]);
}
