// Text that the app gives the host to run as global code. Each becomes a turn of the window that runs it.

import { keptByEval } from '../host/declarations.js';
import { compiles, declaredIn } from '../host/syntax.js';
import { getOwnPropertyDescriptor, stringify, words } from '../value/builtins.js';

/** @typedef {(action: import('../host/exchange.js').Action, reals: any[], perform: () => unknown) => unknown} Around Performs an effect, and may give the host other `reals`. */

const TIMERS = words('setInterval setTimeout');

export class TextCode {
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

  /** @type {Around} For a timer's text, and another frame's `eval`. */
  around({ host, key, callee }, reals, perform) {
    const text = reals[0];
    const isEval = callee?.twin === 'eval';
    const port = typeof text === 'string' && (isEval || TIMERS.has(key)) && this.port.frames.portOf(host.real);
    if (!port || !compiles(port.realm.own, '')) return perform();
    if (isEval) return port === this.port ? perform() : port.textCode.evaluate(text);
    reals[0] = () => void port.textCode.run(text);
    reals.length = reals.length > 1 ? 2 : 1;
    return perform();
  }

  /** @type {(text: string) => unknown} For another frame, which gets the result as it gets any other value of this one's. */
  evaluate(text) {
    const { frames, membrane } = this.port;
    return Object(frames.standIn(membrane.window.proxy)).eval(text);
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
}
