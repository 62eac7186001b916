// Uploads. One that the app listens to has ended when the page comes to rest, whether the run is live or sealed.

import { SafeWeakMap, apply, getterOf, inherits } from '../../value/builtins.js';
import { sizeWithFiles } from './body-size.js';
import { after, dispatch, listen, prototypeOf, replace, replaceClass, replaceSetter, stop } from './replace.js';
import { realTimeout } from './work.js';

const ENDING = ['progress', 'load', 'loadend'];
/** How many of those an upload has had once it has loaded. */
const UP_TO_LOAD = 2;
const EVENTS = ['loadstart', ...ENDING, 'abort', 'error', 'timeout'];
const HEADERS_RECEIVED = 2;
/** One that a mock answers never ends. */
const UPLOAD_MS = 500;
const { Blob, File, ProgressEvent } = globalThis;

/** Chrome tells the driver the bytes of a blob, and not those of a file on disk. In a form, its own name stands for it. */
export function sendFilesAsBlobs() {
  const typeOf = getterOf(Blob.prototype, 'type');
  const [nameOf, timeOf] = ['name', 'lastModified'].map((key) => getterOf(File.prototype, key));
  replace(FormData.prototype, 'append set', (real, self, args) => {
    const { 0: key, 1: file, 2: given } = args;
    if (given === undefined || !inherits(File.prototype, Object(file))) return apply(real, self, args);
    const name = `${given}`;
    if (name === nameOf(file)) return apply(real, self, [key, file, name]);
    return apply(real, self, [key, new File([file], name, { type: typeOf(file), lastModified: timeOf(file) })]);
  });
  replace(prototypeOf('XMLHttpRequest'), 'send', (real, self, args) => {
    const body = args[0];
    return apply(
      real,
      self,
      inherits(File.prototype, Object(body)) ? [new Blob([body], { type: typeOf(body) })] : args,
    );
  });
}

/** @param {import('./work.js').Work} work */
export function awaitUploads(work) {
  beforeListeners(({ type, target, total }) => {
    if (type !== 'loadstart' || total === 0) return;
    const end = work.begin();
    listen(target, 'loadend', end, { once: true });
    realTimeout(end, UPLOAD_MS);
  });
}

/**
 * A sealed request is never sent, so the browser tells nothing of its upload. This does, before the answer at the latest.
 * @param {import('./work.js').Work} work
 */
export function completeUploads(work) {
  const requests = prototypeOf('XMLHttpRequest');
  if (!requests) return;
  const [uploadOf, stateOf] = ['upload', 'readyState'].map((key) => getterOf(requests, key));
  /** @type {WeakMap<object, unknown>} */
  const bodies = new SafeWeakMap();
  /** @type {WeakMap<object, {total: number, told: number}>} Of each upload under way. `told` counts its ending's events. */
  const uploads = new SafeWeakMap();

  /** @type {(target: EventTarget) => void} */
  function tellNext(target) {
    const upload = uploads.get(target);
    if (!upload?.total || upload.told === ENDING.length) return;
    const progress = { __proto__: null, lengthComputable: true, loaded: upload.total, total: upload.total };
    dispatch(target, new ProgressEvent(ENDING[upload.told++], progress));
  }

  /** @type {(this: EventTarget, event: ProgressEvent) => void} */
  function hear(event) {
    if (!event.isTrusted) return;
    if (event.type === 'loadstart') {
      uploads.set(this, { total: sizeWithFiles(bodies.get(this)) ?? event.total, told: 0 });
      // Each comes by itself, so that promises settle between.
      for (let index = 0; index < ENDING.length; index++) work.arrived.add(() => tellNext(this));
    } else if ((uploads.get(this)?.told ?? 0) >= UP_TO_LOAD) {
      // It has loaded, but the browser would tell it of a later failure or abort.
      stop(event);
    } else uploads.delete(this);
  }

  beforeListeners(hear);
  after(requests, 'open', (request) => uploads.delete(uploadOf(request)));
  replace(requests, 'send', (real, request, args) => {
    if (inherits(requests, request)) bodies.set(uploadOf(request), args[0]);
    return apply(real, request, args);
  });
  replaceClass('XMLHttpRequest', (args, real) => {
    const request = real(args);
    listen(request, 'readystatechange', () => {
      for (let index = 0; index < ENDING.length && stateOf(request) === HEADERS_RECEIVED; index++)
        tellNext(uploadOf(request));
    });
    return request;
  });
}

/**
 * Makes this the first listener of each upload that the app listens to. On any other, it would cause a preflight.
 * @param {(this: EventTarget, event: ProgressEvent) => void} hear
 */
function beforeListeners(hear) {
  const prototype = prototypeOf('XMLHttpRequestUpload');
  /** @type {(listenerAt: number) => import('./replace.js').Call} */
  const first = (listenerAt) => (real, self, args) => {
    if (inherits(prototype, self) && args[listenerAt])
      for (let index = 0; index < EVENTS.length; index++)
        listen(self, EVENTS[index], /** @type {EventListener} */ (hear));
    return apply(real, self, args);
  };
  replace(EventTarget.prototype, 'addEventListener', first(1));
  for (const type of EVENTS) replaceSetter(prototype, `on${type}`, first(0));
}
