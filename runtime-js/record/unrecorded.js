// Tells the driver when the app uses something that no tape can hold.

import { replaceBuiltin } from '../host/disguise.js';
import { SafeSet, apply, words } from '../value/builtins.js';

const INSTANTIATES = words('Instance instantiate instantiateStreaming');
const LAST_EVENTS = words('pagehide unload visibilitychange');

export class Unrecorded {
  /** @type {Set<Format.Unrecorded>} */
  told = new SafeSet();
  /** Whether the app has added a listener for a page that is being left. */
  hearsUnload = false;

  /** @param {import('./log.js').Log} log */
  constructor(log) {
    this.log = log;
  }

  /** @type {(kind: Format.Unrecorded) => void} */
  tell(kind) {
    if (!this.told.has(kind)) this.log.line('unrecorded', `"kind":"${kind}"`);
    this.told.add(kind);
  }

  /** @type {(action: import('../host/exchange.js').Action) => void} */
  onEffect({ operation, host, key, args }) {
    if (operation === 'set') return;
    if (key === 'addEventListener') this.hearsUnload ||= LAST_EVENTS.has(/** @type {string} */ (args[0]));
    else if (INSTANTIATES.has(key)) this.tell('wasm');
    else if (key === 'addModule') this.tell('worklet');
    else if (key === 'register' && host.name === 'ServiceWorkerContainer') this.tell('service-worker');
  }

  onLeaving() {
    if (this.hearsUnload || onunload || onpagehide || document.onvisibilitychange) this.tell('unload');
    if (opener) this.tell('pop-up');
  }

  /** @param {typeof globalThis} own */
  watchCollection(own) {
    replaceBuiltin(own.WeakRef.prototype, 'deref', {
      apply: (deref, self) => apply(deref, self, []) ?? this.tell('collection'),
    });
    replaceBuiltin(own.FinalizationRegistry.prototype, 'register', {
      apply: (register, self, args) => {
        this.tell('collection');
        return apply(register, self, args);
      },
    });
  }
}
