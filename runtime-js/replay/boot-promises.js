// A promise that the boot left pending cannot be put back once a case has settled it, and no hook of the app's sees that.

import { promiseHooks } from 'node:v8';

/** @type {WeakMap<object, () => void>} */
const listeners = new WeakMap();
/** @type {Function | undefined} Promises are slower with a hook, so it waits until there is one to follow. */
let hook;

/** @type {(onSettled: () => void) => () => void} Call the result when the boot is over. */
export function followBootPromises(onSettled) {
  const pending = new Set();
  const stop = promiseHooks.createHook({
    init: (promise) => pending.add(promise),
    settled: (promise) => pending.delete(promise),
  });
  return () => {
    stop();
    for (const promise of pending) listeners.set(promise, onSettled);
    if (pending.size > 0) hook ??= promiseHooks.onSettled((promise) => listeners.get(promise)?.());
  };
}
