// One element as a line: `<input class="new wide" id="name"> value="Ada" focused`.
//
// Spelling is left out: the order of attributes, classes and styles, and attributes that only hold or load code.

import { hashOf, quoted } from './lines.js';

const BOOLEAN = new Set(
  `async autofocus autoplay checked controls disabled inert ismap loop multiple muted novalidate open readonly required
  reversed selected`.split(/\s+/),
);
const SHOWS_ASSET = /^(audio|image|img|input|source|video)$/;
const ASSET_ATTRIBUTE = /^(href|poster|src|xlink:href)$/;
const HTML = 'http://www.w3.org/1999/xhtml';
const SVG = 'http://www.w3.org/2000/svg';
const MATH = 'http://www.w3.org/1998/Math/MathML';
const HOLDS_HTML = /^(annotation-xml|desc|foreignObject|m[inos]|mtext|title)$/;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let reader;

/** @param {Element} element */
export function tagOf(element) {
  const attributes = [];
  for (const name of element.getAttributeNames()) {
    const value = valueOf(element, name);
    const shown = isOldLink(element, name) ? 'href' : name;
    if (value !== undefined) attributes.push(value === '' ? shown : `${shown}=${quoted(value)}`);
  }
  const namespace = element.namespaceURI === parsedNamespaceOf(element) ? '' : ` namespace=${element.namespaceURI}`;
  return `<${[element.localName, ...attributes.sort()].join(' ')}>${namespace}`;
}

/** @type {(element: Element, name: string) => boolean} A drawing takes `xlink:href` for `href`, unless it has both. */
const isOldLink = (element, name) =>
  name === 'xlink:href' && element.namespaceURI === SVG && !element.hasAttribute('href');

/** @type {(element: Element) => string | null} The one that it would have in markup. In another it is not drawn. */
function parsedNamespaceOf({ localName, parentElement: parent }) {
  if (localName === 'svg') return SVG;
  if (localName === 'math') return MATH;
  return !parent || HOLDS_HTML.test(parent.localName) ? HTML : parent.namespaceURI;
}

/** @type {(element: Element, name: string) => string | undefined} */
function valueOf(element, name) {
  if (name.startsWith('on') && name in element) return undefined;
  if (name === 'class') return [...element.classList].sort().join(' ') || undefined;
  if (name === 'style' && 'style' in element) return styleOf(/** @type {HTMLElement} */ (element).style) || undefined;
  if (name === 'nonce' || (name === 'srcdoc' && /** @type {HTMLIFrameElement} */ (element).contentDocument))
    return undefined;
  const value = element.getAttribute(name) ?? '';
  if (name === 'xlink:href' && !element.getAttributeNode(name)?.namespaceURI) return `${value}, in no namespace`;
  if (BOOLEAN.has(name) && !element.localName.includes('-')) return '';
  const isAsset = value && ASSET_ATTRIBUTE.test(name) && SHOWS_ASSET.test(element.localName);
  return isAsset ? `url("${URL.parse(value, element.baseURI) ?? value}")` : value;
}

/** @param {CSSStyleDeclaration} style */
function styleOf(style) {
  const declarations = [];
  for (const name of style) {
    const value = style.getPropertyValue(name);
    // The parts of a shorthand with a `var()` have no values of their own.
    if (value === '') return style.cssText.split(/;\s*/).filter(Boolean).sort().join('; ');
    declarations.push(`${name}: ${value}${style.getPropertyPriority(name) && ' !important'}`);
  }
  return declarations.sort().join('; ');
}

/** @type {(element: Element) => boolean} Whether it has state that can change with no change to the document. */
export const isLive = ({ localName }) => /^(audio|canvas|input|select|textarea|video)$/.test(localName);

/** @type {(element: Element) => string} That state, and the focus. */
export function stateOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const isFocused = root.activeElement === element && element.localName !== 'body';
  const words = isLive(element) ? liveWords(element, isFocused) : [];
  return [...words, isFocused && 'focused']
    .filter(Boolean)
    .map((word) => ` ${word}`)
    .join('');
}

/** @type {(element: Element, isFocused: boolean) => unknown[]} */
function liveWords(element, isFocused) {
  if (element.localName === 'canvas') return [`pixels=${pixelsOf(/** @type {HTMLCanvasElement} */ (element))}`];
  if (element.localName === 'select') {
    const options = [.../** @type {HTMLSelectElement} */ (element).selectedOptions];
    return options.map((option) => `chosen=${option.index}:${quoted(option.value)}`);
  }
  if (element.localName === 'audio' || element.localName === 'video') {
    const { muted, volume, playbackRate } = /** @type {HTMLMediaElement} */ (element);
    return [muted && 'muted', volume !== 1 && `volume=${volume}`, playbackRate !== 1 && `rate=${playbackRate}`];
  }
  const field = /** @type {HTMLInputElement} */ (element);
  const isTicked = field.type === 'checkbox' || field.type === 'radio';
  return [
    !isTicked && field.value && `value=${quoted(field.value)}`,
    field.files?.length && `sizes=${Array.from(field.files, ({ size }) => size)}`,
    field.checked && 'checked',
    field.indeterminate && 'indeterminate',
    field.validity?.customError && `invalid=${quoted(field.validationMessage)}`,
    isFocused && typeof field.selectionStart === 'number' && `selection=${field.selectionStart}..${field.selectionEnd}`,
  ];
}

/** @type {(canvas: HTMLCanvasElement) => string} Reads a copy, since asking the canvas for a context would give it one. */
function pixelsOf(canvas) {
  const { width, height } = canvas;
  if (!width || !height) return 'none';
  try {
    if (reader?.canvas.width !== width || reader.canvas.height !== height) {
      reader = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }) ?? undefined;
    }
    if (!reader) return 'unreadable';
    reader.globalCompositeOperation = 'copy';
    reader.drawImage(canvas, 0, 0);
    return hashOf(new Int32Array(reader.getImageData(0, 0, width, height).data.buffer));
  } catch {
    // It shows an image of another origin, and so does the copy now.
    reader = undefined;
    return 'unreadable';
  }
}
