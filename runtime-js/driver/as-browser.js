// Dispatches events as the browser does: with no script under way, so that microtasks run after each listener.

const NativePromise = Promise;
const { scheduler } = /** @type {any} */ (globalThis);
export const postTask = scheduler.postTask.bind(scheduler);
const NEXT = { __proto__: null, priority: 'user-blocking' };

/**
 * Once a task's callback has returned, Chrome reads `then` of its result, and does not count that getter as a script.
 * @param {() => void} dispatch It must reach the app through listeners alone, or microtasks would cut into the app's code.
 * @returns {Promise<void>}
 */
export function asBrowser(dispatch) {
  return new NativePromise((resolve, reject) => {
    const result = {
      get then() {
        try {
          resolve(dispatch());
        } catch (error) {
          reject(error);
        }
        return undefined;
      },
    };
    postTask(() => result, NEXT);
  });
}
