// Scripts that the app builds or writes. While the browser prepares one, it holds a call to the recorder in the place of
// its text. It has its own text again before that runs.

import { SafeMap, SafeWeakMap, getterOf, isObject, search, setProperty, sliceText } from '../value/builtins.js';
import { startsWith, stringify, uncurry, words } from '../value/builtins.js';
import { decoded } from './links.js';

/** @typedef {import('./text-code.js').Around} Around */

const INSERTIONS = words(`after append appendChild before insertAdjacentElement insertBefore insertNode prepend
  replaceChild replaceChildren replaceWith`);
const FILLINGS = words('append appendChild innerHTML innerText insertBefore text textContent');
const WRITES = words('write writeln');
const JAVASCRIPT = /^\s*(?:(?:text|application)\/(?:x-)?(?:java|ecma|j|live)script(?:1\.\d)?\s*)?$/i;
const DATA = /^data:[^,]*?(;base64)?,([^#]*)/i;
const SCRIPT = /(<script\b([^>]*)>)([^]*?)(?=<\/script|$)/gi;
const TYPE = /\btype\s*=\s*["']?([^"'\s]*)/i;
const SOURCE = /\bsrc\s*=/i;
/** After such markup, `<script>` may be mere text. */
const INERT = /<(textarea|template|noscript|xmp|plaintext|svg)\b(?![^]*<\/\1)|<!--(?![^]*-->)|<[^>]*$/i;
const RUN_INSERTED = '$$tp.runInserted()';
const [ELEMENT, TEXT, FRAGMENT] = [1, 3, 11];

const { atob, escape, encodeURIComponent, Node, Element } = globalThis;
const swapAll = uncurry(/** @type {(from: string, to: string) => string} */ (String.prototype.replaceAll));
// A worker has no document.
const attributeOf = uncurry(Element?.prototype.getAttribute);
const setAttribute = uncurry(Element?.prototype.setAttribute);
const selectInElement = uncurry(Element?.prototype.querySelectorAll);
const selectInFragment = uncurry(globalThis.DocumentFragment?.prototype.querySelectorAll);
const firstChildOf = Node && getterOf(Node.prototype, 'firstChild');
const typeOf = Node && getterOf(Node.prototype, 'nodeType');

/** @type {(value: unknown) => number} Zero for what is no node. */
function nodeType(value) {
  try {
    return isObject(value) ? typeOf(value) : 0;
  } catch {
    return 0;
  }
}

/** @type {(node: any) => ArrayLike<HTMLScriptElement>} Those that may run when a node is put into a document. */
function scriptsIn(node) {
  const type = nodeType(node);
  if ((type !== ELEMENT && type !== FRAGMENT) || node.isConnected) return [];
  if (node.localName === 'script') return [node];
  if (!node.firstElementChild) return [];
  return /** @type {NodeListOf<HTMLScriptElement>} */ (
    (type === ELEMENT ? selectInElement : selectInFragment)(node, 'script')
  );
}

/** @type {(script: HTMLScriptElement) => boolean} */
const isClassic = (script) => !!search(JAVASCRIPT, attributeOf(script, 'type') ?? '');

/** @type {(document: Document) => boolean} The driver puts its hooks only into the HTML that a server sends. */
export function hasUnhookedScript({ URL: address, contentType, documentElement }) {
  const isServed = !startsWith(address, 'about:srcdoc') && !startsWith(address, 'blob:');
  if (!documentElement || (isServed && contentType === 'text/html')) return false;
  const scripts = /** @type {NodeListOf<HTMLScriptElement>} */ (selectInElement(documentElement, 'script:not([src])'));
  for (let i = 0; i < scripts.length; i++)
    if (isClassic(scripts[i]) || attributeOf(scripts[i], 'type') === 'module') return true;
  return false;
}

/** @type {(script: HTMLScriptElement, text: string) => () => void} Returns what puts its own text back. */
function swapText(script, text) {
  /** @type {Map<Text, string>} */
  const own = new SafeMap();
  for (let node = firstChildOf(script); node; node = node.nextSibling)
    if (node.nodeType === TEXT) own.set(node, node.data);
  let left = text;
  own.forEach((_data, node) => {
    setProperty(node, 'data', left);
    left = '';
  });
  return () => own.forEach((data, node) => setProperty(node, 'data', data));
}

export class BuiltScripts {
  /** @type {Map<unknown, {text: string, restore: () => void}>} The elements that hold something else just now. */
  pending = new SafeMap();
  /** @type {WeakMap<object, string>} For a document, the start of a script whose end has yet to be written. */
  unfinished = new SafeWeakMap();

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
  }

  /** @type {Around} */
  around({ host: { name, real }, key }, reals, perform) {
    const { frames } = this.port;
    if (name === 'HTMLDocument' && (WRITES.has(key) || key === 'open'))
      return (frames.portOf(real.defaultView) ?? this.port).scripts.write(real, key, reals, perform);
    const isFilled = name === 'HTMLScriptElement' && FILLINGS.has(key);
    if (!isFilled && !INSERTIONS.has(key)) return perform();
    const node = name === 'Range' ? real.startContainer : real;
    const port = node?.isConnected && frames.portOf((node.ownerDocument ?? node).defaultView);
    if (!port) return perform();
    return isFilled ? port.scripts.fill(real, reals, perform) : port.scripts.insert(reals, perform);
  }

  /** @type {(nodes: unknown[], perform: () => unknown) => unknown} */
  insert(nodes, perform) {
    /** @type {HTMLScriptElement[]} */
    const all = [];
    for (let i = 0; i < nodes.length; i++) {
      const scripts = scriptsIn(nodes[i]);
      for (let at = 0; at < scripts.length; at++) this.prepare((all[all.length] = scripts[at]));
    }
    try {
      return perform();
    } finally {
      for (let i = 0; i < all.length; i++) this.restore(all[i]);
    }
  }

  /** @param {HTMLScriptElement} script */
  prepare(script) {
    const { textCode, unrecorded } = this.port;
    const { text } = script;
    const address = attributeOf(script, 'src');
    const isFromText = address === null ? text !== '' : startsWith(address, 'blob:') || startsWith(address, 'data:');
    if (!isFromText) return;
    if (attributeOf(script, 'type') === 'module') unrecorded.tell('text');
    if (!isClassic(script)) return;
    if (address === null) {
      if (textCode.evalFits(text))
        this.pending.set(script, { text, restore: swapText(script, textCode.redeclaration(text) ?? RUN_INSERTED) });
      return;
    }
    const standIn = this.standInFor(address);
    if (!standIn) return unrecorded.tell('text');
    setAttribute(script, 'src', standIn);
    this.pending.set(script, { text, restore: () => setAttribute(script, 'src', address) });
  }

  /** @type {(address: string) => string | undefined} */
  standInFor(address) {
    const data = search(DATA, address);
    if (!data) return this.port.blobs.standInFor(address, 'runText');
    let text = decoded(data[2]);
    try {
      if (data[1]) text = decoded(escape(atob(text)));
    } catch {
      return undefined;
    }
    const code = encodeURIComponent(`$$tp.runText(${stringify(text)})`);
    return this.port.textCode.evalFits(text) ? `data:text/javascript;charset=utf-8,${code}` : undefined;
  }

  /** @type {(script: HTMLScriptElement, reals: any[], perform: () => unknown) => unknown} An empty script in a document runs the first text that it gets. */
  fill(script, reals, perform) {
    const given = reals[0];
    const text = nodeType(given) === TEXT ? given.data : given;
    const isWaiting = !firstChildOf(script) && attributeOf(script, 'src') === null && isClassic(script);
    if (!isWaiting || typeof text !== 'string' || text === '' || !this.port.textCode.evalFits(text)) return perform();
    if (given === text) reals[0] = RUN_INSERTED;
    else setProperty(given, 'data', RUN_INSERTED);
    this.pending.set(script, { text, restore: () => setProperty(firstChildOf(script) ?? {}, 'data', text) });
    try {
      return perform();
    } finally {
      this.restore(script);
    }
  }

  /** @type {(script: unknown) => void} */
  restore(script) {
    this.pending.get(script)?.restore();
    this.pending.delete(script);
  }

  runInserted() {
    // In a shadow root, the document does not tell which script is running.
    let script = /** @type {unknown} */ (document.currentScript);
    if (!this.pending.has(script))
      this.pending.forEach((_, each) => (script = this.pending.has(script) ? script : each));
    const text = this.pending.get(script)?.text;
    this.restore(script);
    if (text !== undefined) this.port.textCode.run(text);
  }

  /** @type {(written: Document, key: PropertyKey, reals: unknown[], perform: () => unknown) => unknown} */
  write(written, key, reals, perform) {
    let markup = this.unfinished.get(written) ?? '';
    let isText = key !== 'open' && written === document;
    for (let i = 0; i < reals.length; i++) isText &&= !isObject(reals[i]);
    if (isText) {
      for (let i = 0; i < reals.length; i++) markup += reals[i];
      const { ready, rest } = this.withTurns(markup);
      this.unfinished.set(written, rest && key === 'writeln' ? `${rest}\n` : rest);
      reals.length = 0;
      reals[0] = ready;
    }
    try {
      return perform();
    } finally {
      this.port.listenToWindow();
    }
  }

  /** @type {(markup: string) => {ready: string, rest: string}} `rest` is an inline script that has no end yet. */
  withTurns(markup) {
    let ready = '';
    let done = 0;
    SCRIPT.lastIndex = 0;
    for (let match; (match = search(SCRIPT, markup)); ) {
      const { 0: whole, 1: tag, 2: attributes, 3: text, index } = match;
      const isInline = !search(SOURCE, attributes) && search(JAVASCRIPT, search(TYPE, attributes)?.[1] ?? '');
      if (!isInline || search(INERT, sliceText(markup, 0, index))) continue;
      if (index + whole.length === markup.length) return { ready: ready + sliceText(markup, done, index), rest: whole };
      if (!this.port.textCode.evalFits(text)) continue;
      const start = index + tag.length;
      ready += `${sliceText(markup, done, start)}$$tp.runWritten(${swapAll(stringify(text), '<', '\\u003c')})`;
      done = start + text.length;
    }
    return { ready: ready + sliceText(markup, done), rest: '' };
  }

  /** @type {(text: string) => void} */
  runWritten(text) {
    if (document.currentScript) setProperty(firstChildOf(document.currentScript), 'data', text);
    this.port.textCode.run(text);
  }
}
