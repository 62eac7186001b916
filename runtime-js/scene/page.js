// Runs before a page's own scripts, so that a state looks the same each time that it is reached.

import { exposedBy } from '../value/exposed.js';
import { takeOverChance } from './chance.js';
import { Clock } from './clock.js';
import { watchThree } from './three.js';
import { takeOverTime } from './time.js';

/** Where the driver, and the page's frames, find what `holdStill` returns. */
const STILL = Symbol.for('tracepin.still');

/** @param {{ date: string, realTime: boolean }} settings */
export function holdStill({ date, realTime }) {
  // A frame keeps its window when its first, blank document is replaced.
  if (STILL in window) return;
  const [reseed, epoch] = [takeOverChance(), Date.parse(date)];
  if (window !== top) {
    // No driver reaches a frame of another origin, so it keeps the real clock.
    const clock = Object.getPrototypeOf(top) && Reflect.get(/** @type {Window} */ (top), STILL)?.clock;
    if (clock && !realTime) takeOverTime(clock);
    return void Object.defineProperty(window, STILL, {});
  }
  const clock = new Clock(epoch);
  if (!realTime) takeOverTime(clock);
  let frames = 0;
  const three = watchThree(() => frames);
  const still = {
    clock,
    three,
    rest: () => clock.rest(),
    advance() {
      frames++;
      return realTime ? undefined : clock.advance();
    },
    /**
     * A document that loads later in a state must repeat neither the times nor the random ids of an earlier one.
     * @param {number} elapsed
     * @param {number} step
     */
    startAt(elapsed, step) {
      clock.origin = epoch + elapsed;
      reseed(step);
    },
    /** @param {unknown} value */
    snapshot: async (value) => ({ plain: await value, exact: exactly(await value) }),
    /** @param {string} url */
    async inspect(url) {
      const module = await clock.awaits(import(url));
      const inspect = module.default ?? module.inspect;
      if (typeof inspect !== 'function') throw new Error('the module has no function as its default export');
      const value = await inspect();
      if (value === undefined) throw new Error('its function returned nothing; return null for a state it skips');
      return exactly(value);
    },
  };
  Object.defineProperty(window, STILL, { value: still });
}

/** @type {(value: unknown) => unknown} As JSON, in which the values that `JSON.stringify` loses or confuses stay apart. */
function exactly(value) {
  /** @type {(key: string, item: unknown) => unknown} */
  const replace = (_key, item) => {
    if (item instanceof Map) return { '(Map)': [...item] };
    if (item instanceof Set) return { '(Set)': [...item] };
    if (item instanceof Element) return item.outerHTML;
    if (typeof item === 'bigint') return `(${item}n)`;
    const isLost = typeof item === 'number' ? !Number.isFinite(item) || Object.is(item, -0) : item === undefined;
    if (isLost || item instanceof RegExp || item instanceof Error) return `(${item === 0 ? '-0' : item})`;
    if (typeof item === 'function') return '(function)';
    const exposed = Object(item) !== item || Array.isArray(item) || ArrayBuffer.isView(item) ? [] : exposedBy(item);
    return exposed.length > 0 ? { .../** @type {object} */ (item), ...Object.fromEntries(exposed) } : item;
  };
  return JSON.parse(JSON.stringify(value, replace) ?? 'null');
}
