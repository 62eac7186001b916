// How the recorder of version 1 told the host's members apart: by their names. Its tapes mean nothing else.

import { CLONED, LOGGED, WHOLE } from '../host/exchange.js';
import { words } from '../value/builtins.js';

const READ_PREFIX = /^(get|query|has|is|format|lookup|canPlay|elementFrom|elementsFrom)/;
const READS = words(`atob btoa canParse checkFramebufferStatus checkVisibility closest compare compareBoundaryPoints
  compareDocumentPosition contains escape item key matches matchMedia measureText mozMatchesSelector msMatchesSelector
  namedItem resolvedOptions serializeToString supports toDataURL toJSON toString valueOf webkitMatchesSelector`);
const EFFECTS = words(`getBufferSubData getByteFrequencyData getByteTimeDomainData getContext getCurrentPosition
  getDisplayMedia getError getFloatFrequencyData getFloatTimeDomainData getRandomValues getReader getUserMedia getWriter`);
const CLONES = words('add postMessage pushState put replaceState structuredClone update');

/** @type {(name: string) => Format.Role[]} */
export function rolesByName(name) {
  if (name === 'now' || name === 'randomUUID') return ['series'];
  if (/^(add|remove)(Event)?Listener$/.test(name)) return ['listener'];
  if (name === 'define') return ['defines'];
  return READS.has(name) || (READ_PREFIX.test(name) && !EFFECTS.has(name)) ? ['read'] : [];
}

/** @type {typeof import('../host/exchange.js').limitsFor} */
export function limitsByName({ host, key }) {
  if (host.name === 'console') return LOGGED;
  return host.name !== 'DOMTokenList' && CLONES.has(key) ? CLONED : WHOLE;
}
