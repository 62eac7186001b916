// Moves an event of the browser's to a moment that is the same in every run.

import { construct, sliceText, objectTag, uncurry, getterOf } from '../../value/builtins.js';
import { dispatch, global, stop } from './replace.js';

const pathOf = uncurry(Event.prototype.composedPath);
/** @type {Record<string, Function>} */
const CLASSES = {
  MessageEvent: global.MessageEvent,
  MouseEvent: global.MouseEvent,
  PointerEvent: global.PointerEvent,
};
const NativeEvent = Event;

/** @type {(event: Event) => EventTarget} Also inside a shadow root. */
export const targetOf = (event) => pathOf(event)[0];
export const isCancelled = getterOf(Event.prototype, 'defaultPrevented');

/**
 * Keeps an event from the app. It must be called by the first listener on the event's way.
 * @param {Event} event
 * @returns {() => void} Dispatches a copy, which differs only in `isTrusted`.
 */
export function holdBack(event) {
  const target = targetOf(event);
  const copy = construct(CLASSES[sliceText(objectTag(event), 8, -1)] ?? NativeEvent, [event.type, event]);
  stop(event);
  return () => dispatch(target, copy);
}
