// The browser places an uncaught error where it was last thrown, and that would be in the recorder.

import { apply, getterOf, hasOwn, inherits, isObject } from '../value/builtins.js';

const { DOMException, Event, reportError } = globalThis;
const currentTargetOf = getterOf(Event.prototype, 'currentTarget');

/**
 * Runs a callback that the host has called on `self`, with `first`. A listener's error is reported where it was made.
 * @type {(self: unknown, first: unknown, run: () => unknown) => unknown}
 */
export function runCallback(self, first, run) {
  if (!isObject(first) || !inherits(Event.prototype, first) || currentTargetOf(first) !== self) return run();
  try {
    return run();
  } catch (error) {
    // `reportError` would word these in another way.
    if (isObject(error) && (!hasOwn(error, 'stack') || inherits(DOMException.prototype, error))) throw error;
    return apply(reportError, undefined, [error]);
  }
}
