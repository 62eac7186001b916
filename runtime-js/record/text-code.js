// Text that the app gives the host to run: that of a timer, and of a script element. Each becomes a turn.

import { compiles } from '../host/evaluated.js';
import { getterOf, isObject, setProperty, stringify, uncurry, words } from '../value/builtins.js';

const TIMERS = words('setInterval setTimeout');
const INSERTIONS = words('after append appendChild before insertBefore prepend replaceChild');
const CLASSIC = words('application/javascript text/javascript');
const search = uncurry(RegExp.prototype.exec);
const STRICT = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*["']use strict/;
const LEXICAL = /\b(?:let|const|class)(?:\s+([\w$]+)|\s*[[{])/g;
const attributeOf = uncurry(globalThis.Element?.prototype.getAttribute);
const firstChildOf = globalThis.Node && getterOf(Node.prototype, 'firstChild');

export class TextCode {
  /** @type {(() => void) | undefined} Runs the script that is being inserted. */
  pending = undefined;

  /** @param {import('./port.js').PagePort} port */
  constructor(port) {
    this.port = port;
  }

  /** @type {(source: string) => void} */
  run(source) {
    this.port.turn('text', stringify(source), [source]);
  }

  /** @type {(action: import('../host/exchange.js').Action, reals: unknown[], call: () => unknown) => unknown} Makes a call to the host. */
  around({ host, key, args }, reals, call) {
    const { membrane, realm } = this.port;
    const first = args[0];
    if (typeof first === 'string' && TIMERS.has(key) && host === membrane.window && compiles(realm.own, '')) {
      reals[0] = () => this.run(first);
      reals.length = reals.length > 1 ? 2 : 1;
    } else if (isObject(first) && INSERTIONS.has(key) && membrane.hostOf(first)?.name === 'HTMLScriptElement') {
      const script = /** @type {HTMLScriptElement} */ (reals[0]);
      if (host.real.ownerDocument === document && this.canRun(script)) return this.insert(script, call);
    }
    return call();
  }

  /** @type {(script: HTMLScriptElement) => boolean} Whether `eval` would do with its text what the browser does. */
  canRun(script) {
    const { own } = this.port.realm;
    const { text, childNodes } = script;
    const type = attributeOf(script, 'type');
    if (attributeOf(script, 'src') !== null || (type && !CLASSIC.has(type)) || childNodes.length !== 1) return false;
    // `eval` keeps to itself what strict code declares, and any `let`, `const` or `class`.
    if (search(STRICT, text) || !compiles(own, text)) return false;
    LEXICAL.lastIndex = 0;
    for (let match; (match = search(LEXICAL, text)); )
      if (!match[1] || !compiles(own, `var ${match[1]};${text}`)) return false;
    return true;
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
    setProperty(node, 'data', '$$tp.runInserted()');
    try {
      return call();
    } finally {
      restore();
    }
  }
}
