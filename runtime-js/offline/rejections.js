// The app's rejected promises that nothing handles. In a page each is an uncaught error, though no call throws it.

/** @type {unknown[]} */
const reasons = [];
process.on('unhandledRejection', (reason) => void reasons.push(reason));

/** @returns {unknown[]} Their reasons, since the last call. */
export function takeRejections() {
  // Node reports them between ticks, and a job never waits for one.
  Reflect.get(process, '_tickCallback')();
  return reasons.splice(0);
}
