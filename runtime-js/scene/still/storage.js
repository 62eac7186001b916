// A storage that fails as a user's may.

import { apply } from '../../value/builtins.js';
import { global, prototypeOf, replace } from './replace.js';

/** @typedef {'damaged' | 'full'} StorageFault */

/** @param {StorageFault} fault */
export function failStorage(fault) {
  const storage = prototypeOf('Storage');
  if (fault === 'full') {
    replace(storage, 'setItem', () => {
      throw new global.DOMException('The quota has been exceeded.', 'QuotaExceededError');
    });
  } else {
    replace(storage, 'getItem', (real, self, args) => `{${apply(real, self, args) ?? ''}`);
  }
}
