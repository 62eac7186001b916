// Which steps do what each of Playwright's messages does. A message that is in neither table is refused by name.

import { Buffer } from 'node:buffer';
import { codeOf } from './code.js';
import * as keyboard from './keyboard.js';
import * as mouse from './mouse.js';
import { awaitSame } from './waits.js';

/** @typedef {(call: import('./call.js').Call, journey: import('./journey.js').Journey) => Promise<unknown>} Handler */

const ACTING_TYPES = ['BrowserContext', 'Page', 'Frame', 'ElementHandle', 'JSHandle', 'Route', 'Dialog'];
/** These read, or concern only Playwright itself. */
const HARMLESS = new RegExp(
  '^(__|is[A-Z]|get[A-Z]|query|inner|ariaSnapshot|screencast|setDefault|har[A-Z]|(start|stop)(JS|CSS)Coverage|' +
    '(register|resolve|unregister)LocatorHandler|webStorage(Items|GetItem)|(clear)?([cC]onsoleMessages|[pP]ageErrors)|' +
    '(accessibilitySnapshot|boundingBox|bringToFront|content|contentFrame|cookies|createTempFiles|dispose|' +
    'evalOnSelectorAll|expectScreenshot|frameElement|hideHighlight|highlight|inputValue|jsonValue|newPage|ownerFrame|' +
    'pdf|registerSelectorEngine|requestGC|requests|resolveSelector|screenshot|setNetworkInterceptionPatterns|' +
    'setTestIdAttributeName|snapshotForAI|textContent|title|updateSubscription|waitForEventInfo)$)',
);

/**
 * @param {string} type
 * @param {string} method
 */
export function isHarmless(type, method) {
  return !ACTING_TYPES.includes(type) || HARMLESS.test(method);
}

/** @type {(...args: Parameters<Handler>) => Promise<void>} Only for the first page: until then it is part of the login. */
const setUpLogin = async (_call, journey) => {
  if (journey.hasBegun) throw new Error('it changes cookies after the first page has loaded');
};

/** @type {(code: string) => Handler} */
const evaluating = (code) => (call, journey) => journey.add(call, [{ eval: code }]);

/** @type {(...args: Parameters<Handler>) => Promise<void>} */
const evaluate = async (call, journey) => {
  if (journey.hasBegun) await journey.add(call, [{ eval: await codeOf(call) }]);
};

/** @type {Handler} */
function passTime(call, journey) {
  const { ticksNumber, ticksString = '' } = call.params;
  /** @type {(sum: number, part: string) => number} The text is `hh:mm:ss`, or the end of that. */
  const addPart = (sum, part) => sum * 60 + Number(part);
  const wait = Math.ceil(ticksNumber ?? ticksString.split(':').reduce(addPart, 0) * 1000);
  return journey.add(call, [{ wait }], false);
}

/** @type {Record<string, Handler>} */
export const HANDLERS = {
  ...mouse.HANDLERS,
  ...keyboard.HANDLERS,

  async goto(call, journey) {
    if (call.frame.parentFrame()) throw new Error('it loads a page into a frame');
    if (!journey.hasBegun && call.params.url === 'about:blank') return;
    await journey.add(call, [{ goto: await journey.before(call.params.url) }]);
  },
  reload: evaluating('location.reload()'),
  goBack: evaluating('history.back()'),
  goForward: evaluating('history.forward()'),
  async close(call, journey) {
    if (call.object._type === 'Page' && journey.isPopup(call.page)) await journey.add(call, [{ eval: 'close()' }]);
  },
  async setViewportSize(call, journey) {
    const { width, height } = call.params.viewportSize;
    await journey.add(call, [{ viewport: [width, height] }]);
  },
  async scrollIntoViewIfNeeded(call, journey) {
    await journey.add(call, [{ scroll: (await call.target()).selector }]);
  },
  async selectOption(call, journey) {
    const { field } = await call.target();
    await journey.add(call, async ({ values }) => {
      if (values.length !== 1) throw new Error('it selects no option, or several');
      return [{ select: field, value: values[0] }];
    });
  },
  async setInputFiles(call, journey) {
    if (!call.params.localPaths) throw new Error('it uploads what is no file on disk');
    await journey.add(call, [{ upload: (await call.target()).field, files: call.params.localPaths }]);
  },

  evaluateExpression: evaluate,
  evaluateExpressionHandle: evaluate,
  evalOnSelector: evaluate,

  expect: awaitSame,
  waitForSelector: awaitSame,
  waitForElementState: awaitSame,
  waitForFunction: async (call, journey) => journey.add(call, [{ waitUntil: await codeOf(call) }], false),
  waitForTimeout: (call, journey) =>
    journey.add(call, [{ wait: Math.ceil(call.params.waitTimeout ?? call.params.timeout) }], false),

  // A state's clock is held still anyway, and moves only as its steps wait.
  async clockInstall({ params }) {
    if (params.timeNumber !== undefined || params.timeString !== undefined) throw new Error('it sets the date');
  },
  clockResume: async () => {},
  clockRunFor: passTime,
  clockFastForward: passTime,

  accept: async ({ params }, journey) => journey.answer({ dialog: 'accept', text: params.promptText }),
  dismiss: async () => {},

  addCookies: setUpLogin,
  clearCookies: setUpLogin,
  storageState: async (call, journey) => journey.noteSaved(await call.run()),

  async fulfill({ object, params }, journey) {
    // The server's own answer, passed on.
    if (params.body === undefined && params.fetchResponseUid) return;
    const body = params.isBase64 ? params.body : Buffer.from(params.body ?? '').toString('base64');
    const headers = (params.headers ?? []).map((/** @type {{ name: string, value: string }} */ { name, value }) => [
      name,
      value,
    ]);
    journey.mocks.push({ ...requestOf(object), response: { status: params.status ?? 200, headers, body } });
  },
  abort: async ({ object }, journey) => journey.mocks.push(requestOf(object)),
  async continue({ object, params }) {
    const isMoved = params.url && !(await givesSame(requestOf(object), params.url));
    if (isMoved || params.method || params.headers || params.postData) throw new Error('a route changes a request');
  },
};

/** @param {import('./call.js').Remote} route */
function requestOf(route) {
  return { method: route.request().method(), url: route.request().url() };
}

/** @type {(request: {method: string, url: string}, other: string) => Promise<boolean>} Whether both name one file. */
async function givesSame({ method, url }, other) {
  // A suite may route around a server in order that nothing reaches it.
  if (method !== 'GET' || new URL(url).origin !== new URL(other).origin) return false;
  const [first, second] = await Promise.all([url, other].map((address) => fetch(address, { redirect: 'manual' })));
  return (
    first.ok && second.ok && Buffer.from(await first.arrayBuffer()).equals(Buffer.from(await second.arrayBuffer()))
  );
}
