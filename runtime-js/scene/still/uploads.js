// A sealed request is never sent, so the browser tells nothing of its upload. Here it ends when the page comes to rest.

import { SafeWeakMap, apply, getterOf, inherits, uncurry } from '../../value/builtins.js';
import { after, dispatch, listen, prototypeOf, replace, replaceSetter } from './replace.js';

const ENDING = ['progress', 'load', 'loadend'];
const EVENTS = ['loadstart', ...ENDING, 'abort', 'error', 'timeout'];
const { ProgressEvent } = globalThis;
const stop = uncurry(Event.prototype.stopImmediatePropagation);

/** @param {import('./work.js').Work} work */
export function completeUploads(work) {
  const requests = prototypeOf('XMLHttpRequest');
  if (!requests) return;
  const uploadOf = getterOf(requests, 'upload');
  /** @type {WeakMap<object, {isSent: boolean}>} Of each upload whose request is under way. */
  const uploads = new SafeWeakMap();

  /** @type {(target: EventTarget, total: number) => void} Each event comes by itself, so that promises settle between. */
  function start(target, total) {
    const upload = { isSent: false };
    uploads.set(target, upload);
    const progress = { __proto__: null, lengthComputable: true, loaded: total, total };
    for (let index = 0; total > 0 && index < ENDING.length; index++) {
      work.arrived.add(() => {
        if (uploads.get(target) !== upload) return;
        upload.isSent = true;
        dispatch(target, new ProgressEvent(ENDING[index], progress));
      });
    }
  }

  /** @type {(this: EventTarget, event: ProgressEvent) => void} */
  function hear(event) {
    if (!event.isTrusted) return;
    if (event.type === 'loadstart') start(this, event.total);
    // The browser thinks that it is still under way, and would tell it of a later failure or abort.
    else if (uploads.get(this)?.isSent) stop(event);
    else uploads.delete(this);
  }

  beforeListeners(/** @type {EventListener} */ (hear));
  after(requests, 'open', (request) => uploads.delete(uploadOf(request)));
}

/**
 * Makes this the first listener of each upload that the app listens to. On any other, it would cause a preflight.
 * @param {EventListener} hear
 */
function beforeListeners(hear) {
  const prototype = prototypeOf('XMLHttpRequestUpload');
  /** @type {(listenerAt: number) => import('./replace.js').Call} */
  const first = (listenerAt) => (real, self, args) => {
    if (inherits(prototype, self) && args[listenerAt])
      for (let index = 0; index < EVENTS.length; index++) listen(self, EVENTS[index], hear);
    return apply(real, self, args);
  };
  replace(EventTarget.prototype, 'addEventListener', first(1));
  for (const type of EVENTS) replaceSetter(prototype, `on${type}`, first(0));
}
