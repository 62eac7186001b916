// What tracepin knows of the host's members, by name. A call that is not listed as a read is an effect.
// A change here changes what tapes mean, and so needs a new support version.

import { startsWith, words } from '../value/builtins.js';

const READ_PREFIXES = ['get', 'query', 'has', 'is', 'format', 'lookup', 'canPlay', 'elementFrom', 'elementsFrom'];
const READS = words(`atob btoa canParse checkFramebufferStatus checkVisibility closest compare compareBoundaryPoints
  compareDocumentPosition contains escape item key matches matchMedia measureText mozMatchesSelector msMatchesSelector
  namedItem resolvedOptions serializeToString supports toDataURL toJSON toString valueOf webkitMatchesSelector`);
const EFFECTS = words(
  'getContext getRandomValues getUserMedia getDisplayMedia getReader getWriter getCurrentPosition getError',
);

/** Reads that give a new answer each time, and so are answered in order. */
export const SERIES = words('now randomUUID');

/** Properties that never change on one object, so one answer holds at any time. */
export const CONSTANT = words(`attributes canvas childNodes children classList crypto customElements dataset
  devicePixelRatio document documentElement defaultView head history implementation indexedDB localName localStorage
  location namespaceURI navigator nodeName nodeType performance screen sessionStorage style tagName top userAgent
  platform vendor`);

/** Calls that write into a buffer that they are given. */
export const FILLS = words(`copyFromChannel encodeInto getBufferSubData getByteFrequencyData getByteTimeDomainData
  getFloatFrequencyData getFloatTimeDomainData getRandomValues readPixels`);

/** Calls for which it matters whether a function is the same as in an earlier call. */
export const LISTENERS = words('addEventListener removeEventListener addListener removeListener');

/** Calls whose callbacks' results the host ignores. */
export const IGNORES_RESULT = words(`addEventListener addListener forEach requestAnimationFrame requestIdleCallback
  setInterval setTimeout IntersectionObserver MutationObserver PerformanceObserver ResizeObserver toBlob`);

const CLONES = words('add postMessage pushState put replaceState structuredClone update');
const WHOLE = { instances: false, budget: 200_000, depth: 64, characters: Infinity };
const CLONED = { ...WHOLE, instances: true };
const LOGGED = { instances: false, budget: 50, depth: 2, characters: Infinity };

/** @type {(holder: string, member: string) => typeof WHOLE} How far to look into the arguments of a call. */
export function limitsFor(holder, member) {
  if (holder === 'console') return LOGGED;
  return holder !== 'DOMTokenList' && CLONES.has(member) ? CLONED : WHOLE;
}

/** @type {(name: string) => boolean} */
export function isRead(name) {
  if (READS.has(name)) return true;
  if (EFFECTS.has(name) || FILLS.has(name)) return false;
  for (let i = 0; i < READ_PREFIXES.length; i++) if (startsWith(name, READ_PREFIXES[i])) return true;
  return false;
}

/** @type {(key: PropertyKey) => boolean} */
export const isIndex = (key) => typeof key === 'string' && key[0] >= '0' && key[0] <= '9';
