// All that has been done in one browser context, as the steps of a state.

import { createHash } from 'node:crypto';

/**
 * @typedef {import('./call.js').Remote} Remote
 * @typedef {Record<string, unknown>} Step
 * @typedef {{ steps: Step[], isAction: boolean, dialog?: Step }} Leg What one call did.
 * @typedef {{ name: string, value: string }} Pair
 * @typedef {{ cookies?: Pair[], origins?: { localStorage: Pair[] }[] }} Login
 * @typedef {{ x: number, y: number }} Point
 */

/** The options of a context that change what the app gets, and that a state cannot have. */
const FOREIGN_OPTIONS = [
  'extraHTTPHeaders',
  'httpCredentials',
  'offline',
  'geolocation',
  'isMobile',
  'hasTouch',
  'proxy',
];
const DISMISS = { dialog: 'dismiss' };

export class Journey {
  /** @type {Leg[]} */
  #legs = [];
  /** @type {Remote[]} In the order in which they opened. */
  #pages = [];
  #window = 0;
  #context;
  #options;
  /** @type {Login | null} What it began with. Null until it has loaded a page. */
  #login = null;
  /** @type {string | null} */
  #refusal = null;
  /** @type {string | null} Tells apart the login that it has saved for other tests. */
  #saves = null;
  /** @type {object[]} */
  mocks = [];
  /** @type {Set<string>} */
  passwords = new Set();
  /** @type {Set<string>} The modifiers that are down. */
  keys = new Set();
  /** @type {Point} */
  mouse = { x: 0, y: 0 };
  /** @type {{ from: Point, selector: string, at: number[] } | null} Where the mouse button went down. */
  pressed = null;

  /**
   * @param {Remote} context
   * @param {Remote} options
   */
  constructor(context, options) {
    this.#context = context;
    this.#options = options;
    this.#pages.push(...context.pages());
    context.on('page', (/** @type {Remote} */ page) => this.#pages.push(page));
    const isSet = (/** @type {string} */ name) => options[name] && options[name].length !== 0;
    for (const name of FOREIGN_OPTIONS.filter(isSet)) this.refuse(`a state cannot have the option ${name}`);
    if (options.javaScriptEnabled === false) this.refuse('it runs no JavaScript');
  }

  get hasBegun() {
    return this.#login !== null;
  }

  /** @param {string} reason */
  refuse(reason) {
    this.#refusal ??= reason.split('\n')[0];
  }

  /**
   * Takes the cookies and storage that are there before the first page, and gives the whole address of a page.
   * @param {string} url
   */
  async before(url) {
    this.#login ??= { cookies: await this.#context.cookies(), origins: this.#options.storageState?.origins ?? [] };
    return new URL(url, this.#options.baseURL).href;
  }

  /** @param {Login} login */
  noteSaved(login) {
    this.#saves = digest(login);
  }

  /**
   * Runs a call, and adds its steps if it succeeds. Its place is kept meanwhile, since a dialog is answered before it ends.
   * @param {import('./call.js').Call} call
   * @param {Step[] | ((result: Remote) => Promise<Step[]>)} steps
   * @param {boolean} isAction
   */
  async add(call, steps, isAction = true) {
    /** @type {Leg} */
    const leg = { steps: [], isAction };
    this.#legs.push(leg);
    const result = await call.run();
    const own = Array.isArray(steps) ? steps : await steps(result);
    if (own.length > 0) leg.steps = [...(await this.#switchTo(call.page)), ...own];
  }

  /** @param {Step} dialog How the dialog that the last action opened was answered. */
  answer(dialog) {
    const leg = this.#legs.findLast(({ isAction }) => isAction);
    if (leg) leg.dialog = dialog;
  }

  /** @param {Remote} page */
  isPopup(page) {
    return this.#pages.indexOf(page) > 0;
  }

  toJSON() {
    const { viewport, storageState } = this.#options;
    // Playwright dismisses a dialog that the test does not answer.
    const steps = this.#legs.flatMap(({ steps, dialog }) => (dialog ? [dialog, ...steps, DISMISS] : steps));
    const isRepeat = (/** @type {Step} */ step, /** @type {number} */ index) =>
      ('waitFor' in step || 'waitUntil' in step) && JSON.stringify(step) === JSON.stringify(steps[index - 1]);
    return {
      steps: [
        DISMISS,
        ...(viewport ? [{ viewport: [viewport.width, viewport.height] }] : []),
        ...steps.filter((step, index) => !isRepeat(step, index)),
      ],
      login: this.#login,
      loads: storageState ? digest(storageState) : null,
      saves: this.#saves,
      mocks: this.mocks,
      refusal: this.#refusal,
    };
  }

  /** @param {Remote} page None for a call on the whole context. */
  async #switchTo(page) {
    const window = this.#pages.indexOf(page);
    if (!page || window === this.#window) return [];
    if (window > 0 && !page.isClosed() && !(await page.opener())) throw new Error('it opens a second page itself');
    this.#window = window;
    return [{ window }];
  }
}

/** @param {Login} login */
function digest({ cookies = [], origins = [] }) {
  const pairs = [...cookies, ...origins.flatMap((origin) => origin.localStorage)];
  const lines = pairs.map(({ name, value }) => `${name}=${value}`).sort();
  return lines.length > 0 ? createHash('sha256').update(lines.join('\n')).digest('hex') : null;
}
