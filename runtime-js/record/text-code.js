// Text that the app gives the host to run: that of a timer, and of a script that it builds or writes. Each becomes a turn.

import { keptByEval } from '../host/declarations.js';
import { compiles, declaredIn } from '../host/syntax.js';
import {
  getOwnPropertyDescriptor,
  getterOf,
  isObject,
  search,
  setProperty,
  sliceText,
  stringify,
  uncurry,
  words,
} from '../value/builtins.js';

const TIMERS = words('setInterval setTimeout');
const INSERTIONS = words('after append appendChild before insertBefore prepend replaceChild');
const CLASSIC = words('application/javascript text/javascript');
const WRITES = words('write writeln');
const INLINE = /(<script\b([^>]*)>)([^]*?)(?=<\/script)/gi;
const OTHER_SCRIPT = /\bsrc\s*=|\btype\s*=\s*(?!["']?(?:text|application)\/javascript\b)/i;
/** After such markup, `<script>` may be mere text. */
const INERT = /<(?:textarea|template|noscript|xmp|plaintext|svg)\b|<!--(?![^]*-->)|<[^>]*$/i;
const swapAll = uncurry(/** @type {(from: string, to: string) => string} */ (String.prototype.replaceAll));
const attributeOf = uncurry(globalThis.Element?.prototype.getAttribute);
const firstChildOf = globalThis.Node && getterOf(Node.prototype, 'firstChild');

export class TextCode {
  /** @type {(() => void) | undefined} Runs the script that is being inserted. */
  pending = undefined;
  /** @type {(name: string) => boolean} Whether a script has declared it with `let`, `const` or `class`. */
  isLexical = () => false;

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
  }

  /** @type {(source: string) => unknown} */
  run(source) {
    return this.port.turn('text', stringify(source), [source]);
  }

  /** @type {(action: import('../host/exchange.js').Action, reals: unknown[], call: () => unknown) => unknown} Makes a call to the host. */
  around({ host, key, args }, reals, call) {
    const { membrane, realm } = this.port;
    const first = args[0];
    if (typeof first === 'string' && TIMERS.has(key) && host === membrane.window && compiles(realm.own, '')) {
      reals[0] = () => void this.run(first);
      reals.length = reals.length > 1 ? 2 : 1;
    } else if (isObject(first) && INSERTIONS.has(key) && membrane.hostOf(first)?.name === 'HTMLScriptElement') {
      const script = /** @type {HTMLScriptElement} */ (reals[0]);
      if (host.real.ownerDocument === document && this.canRun(script)) return this.insert(script, call);
    } else if (typeof reals[0] === 'string' && WRITES.has(key) && host.name === 'HTMLDocument') {
      if (host.real.defaultView) reals[0] = this.withTurns(reals[0]);
    }
    return call();
  }

  /** @type {(markup: string) => string} Each inline script asks the recorder of the document that it is written into. */
  withTurns(markup) {
    let result = '';
    let done = 0;
    INLINE.lastIndex = 0;
    for (let match; (match = search(INLINE, markup)); ) {
      const { 1: tag, 2: attributes, 3: text, index } = match;
      if (search(OTHER_SCRIPT, attributes) || search(INERT, sliceText(markup, 0, index)) || !this.evalFits(text))
        continue;
      const start = index + tag.length;
      result += `${sliceText(markup, done, start)}$$tp.runWritten(${swapAll(stringify(text), '<', '\\u003c')})`;
      done = start + text.length;
    }
    return result + sliceText(markup, done);
  }

  /** @type {(text: string) => void} The element has its own text again before that runs. */
  runWritten(text) {
    if (document.currentScript) setProperty(firstChildOf(document.currentScript), 'data', text);
    this.run(text);
  }

  /** @type {(script: HTMLScriptElement) => boolean} */
  canRun(script) {
    const { text, childNodes } = script;
    const type = attributeOf(script, 'type');
    if (attributeOf(script, 'src') !== null || (type && !CLASSIC.has(type)) || childNodes.length !== 1) return false;
    return this.evalFits(text);
  }

  /** @type {(text: string) => boolean} Whether `eval` would do with a script's text what the browser does. */
  evalFits(text) {
    const { own, global } = this.port.realm;
    if (!compiles(own, text)) return false;
    const { lexicals, properties } = keptByEval(own, text);
    for (let i = 0; i < lexicals.length; i++)
      if (getOwnPropertyDescriptor(global, lexicals[i])?.configurable === false) return false;
    for (let i = 0; i < properties.length; i++) {
      if (this.canExpose(properties[i])) continue;
      this.port.unrecorded.tell('text');
      return false;
    }
    return true;
  }

  /** @type {(name: string) => boolean} Only the browser can have strict code share a `var` with other code. */
  canExpose(name) {
    const found = getOwnPropertyDescriptor(this.port.realm.global, name);
    return !found || (!!found.configurable && !!found.writable && !this.port.hostGlobals.has(name));
  }

  /** @type {(text: string) => string | undefined} If its `let`, `const` or `class` is taken, a text that the browser refuses in the same words. */
  redeclaration(text) {
    const taken = declaredIn(this.port.realm.own, text, 'var', this.isLexical)[0];
    return taken && `let ${taken},${taken}`;
  }

  /** @type {(script: HTMLScriptElement, call: () => unknown) => unknown} The element has its own text again before that runs. */
  insert(script, call) {
    const node = firstChildOf(script);
    const { data } = node;
    const restore = () => {
      if (this.pending === start) setProperty(node, 'data', data);
      this.pending = undefined;
    };
    const start = () => {
      restore();
      this.run(data);
    };
    this.pending = start;
    setProperty(node, 'data', this.redeclaration(data) ?? '$$tp.runInserted()');
    try {
      return call();
    } finally {
      restore();
    }
  }
}
