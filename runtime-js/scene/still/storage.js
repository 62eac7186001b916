// A storage that fails as a user's may, whether the app calls its methods or uses its keys as properties.

import { NativeProxy, apply } from '../../value/builtins.js';
import { global, replaceGetter } from './replace.js';

/** @typedef {'damaged' | 'full'} StorageFault */

/** @param {StorageFault} fault */
export function failStorage(fault) {
  replaceGetter(global, 'localStorage', (real, self) => failing(apply(real, self, []), fault));
  replaceGetter(global, 'sessionStorage', (real, self) => failing(apply(real, self, []), fault));
}

/** @type {(storage: Storage, fault: StorageFault) => Storage} */
function failing(storage, fault) {
  /** @type {(key: string) => string | null} */
  const getItem = (key) => (fault === 'damaged' ? `{${storage.getItem(key) ?? ''}` : storage.getItem(key));
  /** @type {(key: string, value: string) => void} */
  const setItem = (key, value) => {
    if (fault === 'full') throw new global.DOMException('The quota has been exceeded.', 'QuotaExceededError');
    storage.setItem(key, value);
  };
  return new NativeProxy(storage, {
    get(_, key) {
      if (key === 'getItem') return getItem;
      if (key === 'setItem') return setItem;
      if (typeof key === 'string' && !(key in Storage.prototype)) return getItem(key) ?? undefined;
      const value = Reflect.get(storage, key);
      return typeof value === 'function' ? value.bind(storage) : value;
    },
    set(_, key, value) {
      setItem(String(key), value);
      return true;
    },
  });
}
