// Bytes as base64 and hex, numbers of 16 bits, and exact sums.

import { bytesOf, typedName } from '../../value/builtins.js';

/** @typedef {{alphabet?: string, lastChunkHandling?: string, omitPadding?: boolean}} Options */
/** @typedef {{bytes: number[], read: number, error?: string}} Decoded What came before an error is still written. */

const SMALLEST_NORMAL = 2 ** -14;
const LARGEST_HALF = 65504;
/** Every double is a whole multiple of two to the minus this. */
const SCALE = 1074;

/** @type {(size: number) => number} The exponent of the 16-bit numbers around it. */
function exponentOf(size) {
  let exponent = -14;
  while (exponent < 16 && size >= 2 ** (exponent + 1)) exponent++;
  return exponent;
}

/** @type {(value: unknown) => number} */
function f16round(value) {
  const number = Number(value);
  if (!Number.isFinite(number) || number === 0) return number;
  const unit = 2 ** (exponentOf(Math.abs(number)) - 10);
  // Adding and taking away this much rounds to the nearest whole number, and a tie to the even one.
  const size = (Math.abs(number) / unit + 2 ** 52 - 2 ** 52) * unit;
  return Math.sign(number) * (size > LARGEST_HALF ? Infinity : size);
}

/** @type {(bits: number) => number} */
function fromHalf(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * SMALLEST_NORMAL);
}

/** @type {(number: number) => number} */
function toHalf(number) {
  if (Number.isNaN(number)) return 0x7e00;
  const sign = number < 0 || Object.is(number, -0) ? 0x8000 : 0;
  const size = Math.abs(f16round(number));
  if (size === Infinity) return sign | 0x7c00;
  const exponent = exponentOf(size);
  return sign | (((exponent + 14) << 10) + size / 2 ** (exponent - 10));
}

/** @type {(numbers: number[]) => number} */
function exactSum(numbers) {
  if (!numbers.every(Number.isFinite)) return numbers.filter((it) => !Number.isFinite(it)).reduce((a, b) => a + b);
  if (numbers.every((number) => Object.is(number, -0))) return -0;
  let total = 0n;
  for (let number of numbers) {
    let shift = SCALE;
    for (; !Number.isInteger(number); shift--) number *= 2;
    total += BigInt(number) << BigInt(shift);
  }
  // In decimal it is exact too, and `Number` rounds that once.
  return Number(`${total * 5n ** BigInt(SCALE)}e-${SCALE}`);
}

/** @type {(text: string, most: number) => Decoded} */
function decodeHex(text, most) {
  if (text.length % 2) return { bytes: [], read: 0, error: 'Input string must contain hex characters in even length' };
  const wanted = text.slice(0, 2 * most);
  const bytes = [...Buffer.from(/^[\da-f]*/i.exec(wanted)?.[0] ?? '', 'hex')];
  const error =
    2 * bytes.length < wanted.length ? 'Input string must contain hex characters in even length' : undefined;
  return { bytes, read: 2 * bytes.length, error };
}

/** @type {(text: string, most: number, options?: Options) => Decoded} */
function decodeBase64(text, most, { alphabet, lastChunkHandling: handling = 'loose' } = {}) {
  const digit = `[A-Za-z\\d${alphabet === 'base64url' ? '_-' : '+/'}]`;
  const whole = new RegExp(`(?:[\\t\\n\\f\\r ]*${digit}){4}`, 'y');
  /** @type {Decoded} */
  const result = { bytes: [], read: 0 };
  /** @type {(chunk: string, end: number) => boolean} */
  const add = (chunk, end) => {
    const bytes = Buffer.from(chunk, 'base64');
    if (result.bytes.length + bytes.length > most) return false;
    result.bytes.push(...bytes);
    result.read = end;
    return true;
  };
  for (let chunk; (chunk = whole.exec(text)); ) if (!add(chunk[0], whole.lastIndex)) return result;
  if (result.bytes.length === most) return result;
  const rest = text.slice(result.read).replace(/[\t\n\f\r ]/g, '');
  const isPadded = new RegExp(`^(${digit}{2}==|${digit}{3}=|)$`).test(rest);
  if (!isPadded && handling === 'stop-before-partial' && new RegExp(`^(${digit}{1,3}|${digit}{2}=)$`).test(rest))
    return result;
  const isCanonical = Buffer.from(rest, 'base64').toString('base64') === rest.replace(/-/g, '+').replace(/_/g, '/');
  const isLoose = handling === 'loose' && new RegExp(`^${digit}{2,3}$`).test(rest);
  if (isLoose || (isPadded && (handling !== 'strict' || isCanonical))) add(rest, text.length);
  else result.error = 'Found a character that cannot be part of a valid base64 string.';
  return result;
}

/** @param {import('./tools.js').Tools} tools */
export function bytesAndNumbers({ own, fail, object, each }) {
  const { getUint16, setUint16 } = own.DataView.prototype;
  /** @type {(array: unknown) => Uint8Array} */
  const bytesIn = (array) =>
    typedName(array) === 'Uint8Array' ? bytesOf(array) : fail('The receiver is not a Uint8Array');

  /** @type {(decode: typeof decodeBase64, text: unknown, options: Options | undefined, into?: Uint8Array) => object} */
  function read(decode, text, options, into) {
    if (typeof text !== 'string') return fail('input argument must be a string');
    if (![undefined, 'base64', 'base64url'].includes(options?.alphabet)) fail(`invalid option ${options?.alphabet}`);
    const { bytes, read, error } = decode(text, into?.length ?? Infinity, options);
    into?.set(bytes);
    if (error) fail(error, own.SyntaxError);
    return into ? object({ read, written: bytes.length }) : new own.Uint8Array(bytes);
  }

  /** @typedef {Record<string, (this: unknown, first: unknown, ...rest: Options[]) => unknown>} Methods */
  return {
    Math: {
      f16round,
      /** @type {(items: unknown) => number} */
      sumPrecise: (items) =>
        exactSum(
          Array.from(each(items), (item) => (typeof item === 'number' ? item : fail('The item is not a number'))),
        ),
    },
    'DataView.prototype': {
      /** @type {(this: DataView, offset: number, ...order: boolean[]) => number} */
      getFloat16(offset, ...order) {
        return fromHalf(Reflect.apply(getUint16, this, [offset, order[0]]));
      },
      /** @type {(this: DataView, offset: number, value: unknown, ...order: boolean[]) => void} */
      setFloat16(offset, value, ...order) {
        Reflect.apply(setUint16, this, [offset, toHalf(Number(value)), order[0]]);
      },
    },
    /** @type {Methods} */
    Uint8Array: {
      fromBase64: (text, ...options) => read(decodeBase64, text, options[0]),
      fromHex: (text) => read(decodeHex, text, undefined),
    },
    'Uint8Array.prototype': {
      /** @type {Methods[string]} */
      setFromBase64(text, ...options) {
        return read(decodeBase64, text, options[0], bytesIn(this));
      },
      /** @type {Methods[string]} */
      setFromHex(text) {
        return read(decodeHex, text, undefined, bytesIn(this));
      },
      /** @type {(this: unknown, ...options: unknown[]) => string} */
      toBase64(...[options = {}]) {
        const bytes = Buffer.from(bytesIn(this));
        if (typeof options !== 'object' || options === null) return fail('invalid_argument');
        const { alphabet, omitPadding } = /** @type {Options} */ (options);
        const text = bytes.toString('base64').replace(/=+$/, (padding) => (omitPadding ? '' : padding));
        return alphabet === 'base64url' ? text.replace(/\+/g, '-').replace(/\//g, '_') : text;
      },
      toHex() {
        return Buffer.from(bytesIn(this)).toString('hex');
      },
    },
  };
}
