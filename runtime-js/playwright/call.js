// One message from a test to Playwright's server, and the elements that it is about.

import { setTimeout } from 'node:timers/promises';
import { question } from './page.js';

/**
 * @typedef {any} Remote One of Playwright's own objects or messages, whose types come with the user's version.
 * @typedef {import('../driver/describe.js').Description} Description
 * @typedef {import('../driver/conditions.js').Wait} Wait
 */

const POLL_MILLISECONDS = 25;
const DEFAULT_TIMEOUT = 30_000;

/** @type {WeakMap<Remote, Map<string, Description[]>>} By frame and selector. */
const lastSeen = new WeakMap();

export class Call {
  /** @type {Promise<Remote> | undefined} */
  #result;
  #send;
  #timeout;
  /** @type {Remote} The page that it acts on, once `context` has been asked. */
  page;
  /** @type {Remote} */
  frame;

  /**
   * @param {Remote} object
   * @param {Remote} params
   * @param {number | undefined} timeout Zero is none.
   * @param {() => Promise<Remote>} send
   */
  constructor(object, params, timeout, send) {
    this.object = object;
    this.params = params ?? {};
    this.#timeout = (timeout ?? DEFAULT_TIMEOUT) || Infinity;
    this.#send = send;
  }

  /** Sends it, once. */
  run() {
    return (this.#result ??= this.#send());
  }

  succeeds() {
    return this.run().then(
      () => true,
      () => false,
    );
  }

  /** The browser context that it belongs to, if any. */
  async context() {
    let owner = this.object;
    if (owner._type === 'Dialog') owner = owner.page() ?? owner;
    for (; owner && owner._type !== 'BrowserContext'; owner = owner._parent) {
      if (owner._type === 'Frame') this.frame ??= owner;
      if (owner._type === 'Page') this.page ??= owner;
    }
    this.page ??= this.frame?.page();
    this.frame ??= this.page?.mainFrame();
    return owner;
  }

  /**
   * The elements that it names, as they are now.
   * @param {string | undefined} selector
   * @returns {Promise<Description[]>}
   */
  async matches(selector = this.params.selector) {
    if (this.object._type === 'ElementHandle') return selector ? [] : this.object.evaluate(question('matches'));
    if (!selector) return [];
    const matches = await this.frame
      .locator(selector)
      .evaluateAll(question('matches'))
      .catch((/** @type {Error} */ error) => {
        // Otherwise the page is loading, or a frame on the way has yet to come.
        if (this.page.isClosed() || error.message.includes('another origin')) throw error;
        return [];
      });
    if (matches.length > 0) lastSeen.set(this.frame, (lastSeen.get(this.frame) ?? new Map()).set(selector, matches));
    return matches;
  }

  /** What its selector matches, or else what it matched last: the app may have been quicker than the test. */
  async latestMatches() {
    const matches = await this.matches();
    return matches.length > 0 ? matches : (lastSeen.get(this.frame)?.get(this.params.selector) ?? []);
  }

  /**
   * The element that it will act on, once there is one.
   * @param {string} [selector]
   */
  async target(selector) {
    const deadline = Date.now() + this.#timeout;
    for (; Date.now() < deadline; await setTimeout(POLL_MILLISECONDS)) {
      const [first] = await this.matches(selector);
      if (first) return first;
    }
    throw new Error('its element came too late to be named');
  }

  /** @returns {Promise<Description>} */
  async focused() {
    return (await this.#askPage('focused'))[0];
  }

  /** @type {(point: { x: number, y: number }) => Promise<Description>} */
  under = async ({ x, y }) => (await this.#askPage('under', { x, y }))[0];

  /** @type {(waits: Wait[]) => Promise<Wait[]>} Those that are over; none while the page is leaving. */
  over = (waits) => this.#askPage('over', waits).catch(() => []);

  /**
   * @param {'focused' | 'under' | 'over'} name
   * @param {unknown} [detail]
   */
  #askPage(name, detail) {
    return this.page.locator(':root').evaluateAll(question(name), detail);
  }
}
