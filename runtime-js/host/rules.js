// What tracepin knows of the host's members: the table from Web IDL, and the exceptions to it. A call that neither
// makes a read is an effect. A tape stores the roles that applied, so a change here leaves stored tapes as they are.

import { SafeMap, SafeSet, indexOfText, words } from '../value/builtins.js';
import { IDL } from './idl.js';

/**
 * Beside the roles of functions, which `Format.Role` explains:
 * - `effect`: the table takes it for a read, and it changes something.
 * - `constant`: an attribute that never changes on one object.
 * - `changes`: an attribute of an event that can change. Its others are constant.
 * - `observed`, `unobserved`: whether scenes show what the effect does.
 * @typedef {Format.Role | 'effect' | 'constant' | 'changes' | 'observed' | 'unobserved'} Trait
 */

const WEBGL = 'WebGLRenderingContext WebGL2RenderingContext';
const GLOBAL = 'Window WorkerGlobalScope';
const STYLE = 'CSSStyleDeclaration CSSStyleProperties';

/** @type {[interfaces: string, members: string, ...traits: Trait[]][]} `*` stands for every member. */
// prettier-ignore
const RULES = [
  // Queries by their names, which change something.
  [WEBGL, 'getError getExtension', 'effect'],
  ['HTMLCanvasElement OffscreenCanvas', 'getContext', 'effect', 'observed'],
  ['AudioBuffer', 'getChannelData', 'effect', 'lends'],
  ['GPUBuffer', 'getMappedRange', 'effect', 'lends'],
  ['GPUCanvasContext', 'getCurrentTexture', 'effect'],
  ['ReadableStream WritableStream WebTransportSendStream', 'getReader getWriter', 'effect'],
  ['IDBObjectStore IDBIndex', 'get getAll getAllKeys getAllRecords getKey', 'effect', 'observed'],
  ['HTMLButtonElement HTMLFieldSetElement HTMLFormElement HTMLInputElement HTMLObjectElement HTMLOutputElement', 'checkValidity', 'effect', 'observed'],
  ['HTMLSelectElement HTMLTextAreaElement ElementInternals', 'checkValidity', 'effect', 'observed'],
  ['MLGraphBuilder', 'isInfinite isNaN', 'effect'],
  ['XRWebGLBinding XRGPUBinding', 'getCameraImage getReflectionCubeMap getSubImage getViewSubImage', 'effect'],

  // Pure queries under other names.
  [GLOBAL, 'atob btoa matchMedia', 'read'],
  ['Element', 'closest matches webkitMatchesSelector', 'read'],
  ['Document DocumentFragment Element Node', 'contains', 'read'],
  ['DOMTokenList', 'supports', 'read'],
  ['CSS', 'escape supports', 'read'],
  ['Storage', 'key', 'read'],
  ['Range', 'intersectsNode', 'read'],
  ['XMLSerializer', 'serializeToString', 'read'],
  ['CanvasRenderingContext2D OffscreenCanvasRenderingContext2D', 'measureText', 'read'],
  ['Event', 'composedPath', 'read'],
  ['TimeRanges', 'start end', 'read'],
  ['IDBFactory', 'cmp', 'read'],
  ['IdleDeadline', 'timeRemaining', 'read'],
  ['Navigator', 'javaEnabled', 'read'],
  ['URLPattern', 'exec test', 'read'],
  ['HTMLScriptElement', 'supports', 'read'],
  ['CSSNumericValue', 'equals type', 'read'],
  ['SVGMatrix DOMMatrixReadOnly', 'flipX flipY inverse multiply rotate scale skewX skewY transformPoint translate', 'read'],
  ['DOMPointReadOnly SVGPoint', 'matrixTransform', 'read'],

  // Not in Web IDL: `Intl`, and the language's own objects in another frame.
  ['Intl', 'getCanonicalLocales supportedValuesOf', 'read'],
  ['Intl.Collator', 'compare resolvedOptions', 'read'],
  ['Intl.DateTimeFormat Intl.NumberFormat', 'format formatRange formatRangeToParts formatToParts resolvedOptions', 'read'],
  ['Intl.DurationFormat Intl.ListFormat Intl.RelativeTimeFormat', 'format formatToParts resolvedOptions', 'read'],
  ['Intl.DisplayNames Intl.PluralRules Intl.Segmenter', 'of resolvedOptions select selectRange', 'read'],
  ['Object', 'getOwnPropertyDescriptor getOwnPropertyNames getPrototypeOf hasOwnProperty isPrototypeOf toString valueOf', 'read'],
  ['Array', 'includes indexOf isArray join', 'read'],

  // Reads that make the browser compute styles or layout, which can start or end a transition.
  ['HTMLElement', 'innerText offsetHeight offsetLeft offsetParent offsetTop offsetWidth outerText', 'layout'],
  ['Element', 'clientHeight clientLeft clientTop clientWidth scrollHeight scrollLeft scrollTop scrollWidth', 'layout'],
  ['Element Range', 'checkVisibility getBoundingClientRect getClientRects', 'layout'],
  ['Element Document ShadowRoot', 'getAnimations', 'layout'],
  ['Document ShadowRoot', 'caretPositionFromPoint caretRangeFromPoint elementFromPoint elementsFromPoint', 'read', 'layout'],
  ['SVGGraphicsElement', 'getBBox getCTM getScreenCTM', 'layout'],
  ['SVGTextContentElement', 'getComputedTextLength getExtentOfChar getSubStringLength', 'layout'],
  ['Window Element', 'computedStyleMap getComputedStyle', 'read', 'computesStyle'],

  ['Performance', 'now', 'series'],
  ['Crypto', 'randomUUID', 'series'],

  ['EventTarget', 'addEventListener removeEventListener', 'listener', 'ignoresResult'],
  ['MediaQueryList', 'addListener removeListener', 'listener', 'ignoresResult'],
  [GLOBAL, 'requestAnimationFrame requestIdleCallback setInterval setTimeout', 'ignoresResult'],
  [GLOBAL, 'IntersectionObserver MutationObserver PerformanceObserver ResizeObserver', 'ignoresResult'],
  ['FormData Headers URLSearchParams', 'forEach', 'ignoresResult'],
  ['HTMLCanvasElement', 'toBlob', 'ignoresResult'],
  ['CustomElementRegistry', 'define', 'defines'],
  ['console', '*', 'logs'],

  [`${GLOBAL} Worker MessagePort BroadcastChannel ServiceWorker Client`, 'postMessage', 'clones', 'unobserved'],
  [GLOBAL, 'structuredClone', 'clones'],
  ['History', 'pushState replaceState', 'clones'],
  ['IDBObjectStore IDBCursor', 'add put update', 'clones'],

  // The recorder watches every other buffer that the host is given.
  [GLOBAL, 'ImageData', 'lends'],
  [WEBGL, `bufferData bufferSubData compressedTexImage2D texImage2D texImage3D texSubImage2D texSubImage3D uniform1fv
    uniform1iv uniform2fv uniform3fv uniform4fv uniformMatrix2fv uniformMatrix3fv uniformMatrix4fv`, 'keepsBuffers'],

  ['Node', 'nodeName nodeType', 'constant'],
  ['Element', 'localName namespaceURI tagName', 'constant'],
  ['Document', 'defaultView documentElement head location', 'constant'],
  [GLOBAL, 'customElements devicePixelRatio document history localStorage location navigator performance sessionStorage top', 'constant'],
  ['Navigator WorkerNavigator', 'platform userAgent vendor', 'constant'],
  [`${WEBGL} CanvasRenderingContext2D OffscreenCanvasRenderingContext2D`, 'canvas', 'constant'],
  ['Event', 'cancelBubble defaultPrevented layerX layerY offsetX offsetY relatedTarget returnValue srcElement', 'changes'],

  [`${STYLE} DOMStringMap Storage`, '*', 'observed'],
  ['Document', 'execCommand', 'observed'],
  ['Image Option', 'new', 'observed'],
  ['console', 'error', 'observed'],
  ['TextDecoder TextEncoder', '*', 'observed'],
  ['HTMLMediaElement', 'currentTime defaultPlaybackRate fastSeek load muted pause play playbackRate preservesPitch srcObject volume', 'unobserved'],
  ['BroadcastChannel MessageChannel MessagePort SharedWorker Worker Worklet AudioTrack VideoTrack', '*', 'unobserved'],
  ['Window', 'blur close moveBy moveTo name opener resizeBy resizeTo status stop', 'unobserved'],
  ['HTMLImageElement', 'referrerPolicy', 'unobserved'],
  ['Document', 'ariaNotify designMode', 'unobserved'],
  ['Element', 'ariaNotify', 'unobserved'],
  ['ElementInternals', 'setFormValue setValidity', 'unobserved'],
  ['History', 'scrollRestoration', 'unobserved'],
  ['HTMLButtonElement HTMLInputElement', 'commandForElement popoverTargetElement', 'unobserved'],
  ['HTMLSlotElement', 'assign', 'unobserved'],
  ['TextTrack', '*', 'unobserved'],
  ['Navigator', 'registerProtocolHandler unregisterProtocolHandler', 'unobserved'],
  ['Element', 'releasePointerCapture setPointerCapture', 'unobserved'],
];

/** @type {Map<string, Trait[]>} By `Interface.member`. */
const rows = new SafeMap();
for (const [interfaces, members, ...traits] of RULES) {
  for (const holder of words(interfaces)) {
    for (const member of words(members)) {
      const name = `${String(holder)}.${String(member)}`;
      rows.set(name, [...(rows.get(name) ?? []), ...traits]);
    }
  }
}
Object.setPrototypeOf(IDL, null);

/** @type {Trait[]} What each column of the table gives to the members in it. */
const COLUMNS = ['read', 'constant', 'observed'];

/**
 * @param {string[]} interfaces An object's class, and those that it inherits from.
 * @param {string} member
 * @returns {Set<Trait>}
 */
export function traitsOf(interfaces, member) {
  /** @type {Set<Trait>} */
  const traits = new SafeSet();
  /** @type {(list: Trait[] | undefined) => void} */
  const add = (list) => {
    for (let i = 0; list && i < list.length; i++) traits.add(list[i]);
  };
  for (let i = 0; i < interfaces.length; i++) {
    add(rows.get(`${interfaces[i]}.${member}`));
    add(rows.get(`${interfaces[i]}.*`));
    const columns = IDL[interfaces[i]];
    for (let column = 0; columns && member !== '' && column < COLUMNS.length; column++)
      if (indexOfText(` ${columns[column]} `, ` ${member} `) >= 0) traits.add(COLUMNS[column]);
  }
  if (traits.has('effect')) traits.delete('read');
  if (traits.has('unobserved')) traits.delete('observed');
  return traits;
}
