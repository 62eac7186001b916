// The app's rejected promises that nothing handles. In a page each is an uncaught error, though no call throws it.

let count = 0;
process.on('unhandledRejection', () => void count++);

/** @returns {number} How many there have been since the last call. */
export function takeRejections() {
  // Node reports them between ticks, and a job never waits for one.
  Reflect.get(process, '_tickCallback')();
  const taken = count;
  count = 0;
  return taken;
}
