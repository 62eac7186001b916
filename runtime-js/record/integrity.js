// Lets the browser accept a rewritten script whose `integrity` the app sets at run time. The hash gets the name
// of an algorithm that nobody knows, which browsers ignore, and the app reads back what it wrote.

import { indexOfText, uncurry, words } from '../value/builtins.js';

const UNKNOWN = 'unchecked-sha';
const LOADERS = words('HTMLScriptElement HTMLLinkElement');
const swapAll = uncurry(/** @type {(from: string, to: string) => string} */ (String.prototype.replaceAll));

export class Integrity {
  isUsed = false;

  /**
   * Changes the arguments of a write or a call on their way to the host.
   * @type {(host: import('../host/membrane.js').Host, key: PropertyKey, reals: unknown[]) => void}
   */
  waive(host, key, reals) {
    let at = -1;
    if (key === 'integrity' && LOADERS.has(host.name)) at = 0;
    else if (key === 'setAttribute' && reals[0] === 'integrity' && LOADERS.has(host.name)) at = 1;
    else if ((key === 'write' || key === 'writeln') && host.name === 'HTMLDocument')
      at = typeof reals[0] === 'string' && indexOfText(reals[0], 'integrity') >= 0 ? 0 : -1;
    if (at < 0 || typeof reals[at] !== 'string') return;
    this.isUsed = true;
    for (let bits = 256; bits <= 512; bits += 128) reals[at] = swapAll(reals[at], `sha${bits}-`, `${UNKNOWN}${bits}-`);
  }

  /** @type {(answer: unknown) => unknown} */
  restore(answer) {
    return this.isUsed && typeof answer === 'string' ? swapAll(answer, UNKNOWN, 'sha') : answer;
  }
}
