// Gives a worker the recorder, wherever its script comes from.

/**
 * The recorder starts when the first rewritten script asks for it, so a worker that has none runs untouched.
 * @param {() => object} start
 */
export function offerRecorder(start) {
  const { defineProperty, deleteProperty } = Reflect;
  defineProperty(globalThis, '$$tp', {
    configurable: true,
    get() {
      // The recorder takes each global that it finds for the host's.
      deleteProperty(globalThis, '$$tp');
      const value = start();
      defineProperty(globalThis, '$$tp', { value });
      return value;
    },
  });
}
