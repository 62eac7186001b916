// Tells `Work` of each thing that the app asks the browser to do in its own time.

import { SafeWeakMap, apply, getterOf } from '../../value/builtins.js';
import { tell } from './driver.js';
import { NativePromise, after, global, listen, prototypeOf, replace, whenSettled } from './replace.js';
import { realTimeout } from './work.js';

/** @typedef {import('./work.js').Work} Work */

const BODY = 'arrayBuffer blob bytes formData json text';
/** The methods of each class that end by themselves. */
const LOCAL = {
  BaseAudioContext: 'decodeAudioData',
  Blob: 'arrayBuffer bytes text',
  Cache: 'delete keys match matchAll',
  CacheStorage: 'delete has keys match open',
  Clipboard: 'read readText write writeText',
  CookieStore: 'delete get getAll set',
  CSSStyleSheet: 'replace',
  IDBFactory: 'databases',
  OfflineAudioContext: 'startRendering',
  OffscreenCanvas: 'convertToBlob',
  Permissions: 'query',
  ServiceWorkerContainer: 'getRegistration getRegistrations',
  StorageManager: 'estimate persist persisted',
  SubtleCrypto:
    'decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey',
};
/** Those that may need a request first. */
const REMOTE = {
  Cache: 'add addAll put',
  FontFace: 'load',
  FontFaceSet: 'load',
  HTMLImageElement: 'decode',
  Request: BODY,
  ServiceWorkerRegistration: 'unregister update',
  Worklet: 'addModule',
};
/** Going back from the first page does nothing, and says nothing. */
const TRAVERSAL_MS = 1000;

/** @type {(work: Work, onDatabaseWrite: () => void) => void} */
export function awaitWork(work, onDatabaseWrite) {
  /** @type {(holder: unknown, names: string, isRemote: boolean) => void} */
  const promised = (holder, names, isRemote) =>
    replace(holder, names, (real, self, args) => work.promise(apply(real, self, args), isRemote));
  for (const [name, methods] of Object.entries(LOCAL)) promised(prototypeOf(name), methods, false);
  for (const [name, methods] of Object.entries(REMOTE)) promised(prototypeOf(name), methods, true);
  promised(global, 'createImageBitmap', false);
  promised(WebAssembly, 'compile instantiate', false);
  promised(WebAssembly, 'compileStreaming instantiateStreaming', true);

  // The body of a response that the app made may be a stream that waits for a timer.
  const typeOf = getterOf(Response.prototype, 'type');
  replace(Response.prototype, BODY, (real, self, args) =>
    work.promise(apply(real, self, args), typeOf(self) === 'default'),
  );
  awaitMessages(work);
  awaitDatabases(work, onDatabaseWrite);
  awaitEvents(work);
  awaitServiceWorkers(work);
  tellOfBlockingRequests();
}

/** @param {Work} work */
function awaitMessages(work) {
  const posted = () => work.posted();
  for (const name of ['MessagePort', 'Worker', 'BroadcastChannel']) after(prototypeOf(name), 'postMessage', posted);
  // A window's own function stays: the realm of its caller is the `source` of the message.
  if (global.document) listen(global, 'message', posted, true);
  else after(global, 'postMessage', posted);
}

/** @type {(work: Work, onWrite: () => void) => void} */
function awaitDatabases(work, onWrite) {
  /** @type {(target: EventTarget, ends: string[]) => void} */
  const busyUntil = (target, ends) => {
    const end = work.begin();
    for (let index = 0; index < ends.length; index++) listen(target, ends[index], end);
  };
  after(prototypeOf('IDBFactory'), 'open deleteDatabase', (_self, _args, request) => {
    busyUntil(request, ['success', 'error', 'blocked']);
    listen(request, 'success', onWrite);
  });
  after(prototypeOf('IDBDatabase'), 'transaction', (_self, args, transaction) => {
    busyUntil(transaction, ['complete', 'abort']);
    if (args[1] === 'readwrite') listen(transaction, 'complete', onWrite);
  });
}

/** @param {Work} work */
function awaitEvents(work) {
  after(prototypeOf('FileReader'), 'readAsArrayBuffer readAsBinaryString readAsDataURL readAsText', (reader) =>
    listen(reader, 'loadend', work.begin(), { once: true }),
  );
  replace(prototypeOf('HTMLCanvasElement'), 'toBlob', (real, self, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return apply(real, self, args);
    let resolve;
    const made = new NativePromise((settle) => (resolve = settle));
    apply(real, self, [resolve, args[1], args[2]]);
    return void whenSettled(work.promise(made, false), callback);
  });
  after(prototypeOf('History'), 'back forward go', () => {
    const end = work.begin();
    listen(global, 'popstate', end, { once: true });
    realTimeout(end, TRAVERSAL_MS);
  });
}

/** @param {Work} work */
function awaitServiceWorkers(work) {
  after(prototypeOf('ServiceWorkerContainer'), 'register', (_self, _args, registered) => {
    const installed = new NativePromise((resolve) => {
      /** @param {ServiceWorkerRegistration} registration */
      const follow = ({ installing, active }) => {
        if (!installing) return resolve(undefined);
        const last = active ? 'installed' : 'activated';
        return listen(installing, 'statechange', () => {
          if (installing.state === last || installing.state === 'redundant') resolve(undefined);
        });
      };
      whenSettled(registered, follow, resolve);
    });
    work.promise(installed, true);
  });
}

/** The driver must not hold the answer to a request that the page cannot go on without. */
function tellOfBlockingRequests() {
  /** @type {WeakMap<object, boolean>} */
  const blocks = new SafeWeakMap();
  const prototype = prototypeOf('XMLHttpRequest');
  after(prototype, 'open', (request, args) => blocks.set(request, args.length > 2 && !args[2]));
  replace(prototype, 'send', (real, request, args) => {
    if (blocks.get(request)) tell({ type: 'blocking' });
    return apply(real, request, args);
  });
}
