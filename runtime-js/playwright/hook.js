// Loaded before Playwright's runner, which hands the flag on to its workers. It notes what each test does, and changes none of it.
//
// Every method of Playwright's API ends as one message to its server, so fixtures, page objects and helpers all pass here.

import { createRequire } from 'node:module';
import process from 'node:process';
import { Call } from './call.js';
import { HANDLERS, isHarmless } from './handlers.js';
import { Journey } from './journey.js';
import { isOwnQuestion } from './page.js';
import { Tests } from './tests.js';

/** @typedef {import('./call.js').Remote} Remote */

// Playwright ends its web servers and browsers on exit, but not on this signal.
process.once('SIGTERM', () => process.exit(1));
if (process.send) watchWorker();

function watchWorker() {
  const load = createRequire(process.argv[1]);
  const connection = load('playwright-core').chromium._connection;
  const send = connection.sendMessageToServer.bind(connection);
  const tests = new Tests(() => load('playwright/test').test.info());
  /** @type {WeakMap<Remote, Journey>} By browser context. */
  const journeys = new WeakMap();

  /** @type {(object: Remote, method: string, params: Remote, ...options: Remote[]) => Promise<Remote>} */
  connection.sendMessageToServer = async (object, method, params, ...options) => {
    const timeout = params?.timeout ?? options[0]?.timeout;
    const call = new Call(object, params, timeout, () => send(object, method, params, ...options));
    if (method === 'newContext' || method === 'launchPersistentContext') {
      const context = (await call.run()).context._object;
      journeys.set(context, new Journey(context, params));
    } else if (!isHarmless(object._type, method) && !isOwnQuestion(params)) {
      const journey = journeys.get(await call.context());
      if (journey) {
        await follow(journey, method, call);
        tests.save(journey);
      }
    }
    return call.run();
  };
}

/**
 * @param {Journey} journey
 * @param {string} method
 * @param {Call} call
 */
async function follow(journey, method, call) {
  try {
    if (!Object.hasOwn(HANDLERS, method)) throw new Error(`no step does what ${method} does`);
    await HANDLERS[method](call, journey);
  } catch (error) {
    // A call that fails has done nothing, and the test may well expect that.
    if (await call.succeeds()) journey.refuse(/** @type {Error} */ (error).message);
  }
}
