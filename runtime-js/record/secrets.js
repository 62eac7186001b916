// Tells the driver which values the app has used as secrets. The driver decides what becomes of them.

import { SafeSet, apply, indexOfText, search, sliceText, stringify } from '../value/builtins.js';

/** A shorter value is a setting, such as `dark`. */
const DISTINCTIVE = 12;
const NAME = String.raw`([\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential)[\w-]*)`;
// A quoted run of letters is a name, such as that of the next key or of a class.
const VALUE = String.raw`((?![a-z]+\\?")[\w.~+/=-]{12,})`;
// These run over the batch, in which text is quoted once as JSON, or twice if it was JSON itself.
// Each captures a name, which may be empty, and a value.
const PATTERNS = [
  String.raw`"${NAME}\\?"\]?\]?[,:] ?\\?"${VALUE}\\?"`,
  String.raw`[?&#"]${NAME}=${VALUE}`,
  String.raw`\b()(?:Bearer|Basic) ${VALUE}`,
  String.raw`\b()(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
].map((source) => new RegExp(source, 'gi'));
const HINT = /token|secret|passw|api[_-]?key|session[_-]?id|credential|Bearer |Basic |eyJ/i;
const { split } = String.prototype;

export class Secrets {
  /** @type {Set<string>} */
  known = new SafeSet();
  /** What the driver has yet to hear of, each as the items of a JSON list. */
  found = '';
  encoded = '';

  /** @type {(value: string, kind: 'password' | 'cookie' | 'token', name?: string) => void} */
  add(value, kind, name = '') {
    const pair = `${name}=${value}`;
    if (value === '' || this.known.has(pair)) return;
    this.known.add(pair);
    this.found += `${this.found && ','}{"kind":"${kind}","name":${stringify(name)},"value":${stringify(value)}}`;
  }

  /** @type {(name: string, host: import('../host/membrane.js').Host, args: unknown[], result: string) => void} */
  onRead(name, host, args, result) {
    if (name === 'value' && host.name === 'HTMLInputElement' && host.real.type === 'password')
      this.add(result, 'password');
    // Keys give a password away too.
    if ((host.name === 'KeyboardEvent' || host.name === 'InputEvent') && host.real.target?.type === 'password')
      this.add(host.real.target.value, 'password');
    if (name === 'btoa' && typeof args[0] === 'string') this.encoded += `${this.encoded && ','}${stringify(args[0])}`;
    if (name !== 'cookie') return;
    const pairs = apply(split, result, ['; ']);
    for (let i = 0; i < pairs.length; i++) {
      const sign = indexOfText(pairs[i], '=');
      const value = sliceText(pairs[i], sign + 1);
      if (value.length >= DISTINCTIVE) this.add(value, 'cookie', sliceText(pairs[i], 0, sign));
    }
  }

  /** @type {(batch: string) => string} A line for the driver alone, with what was found up to this batch; or nothing. */
  news(batch) {
    for (let i = search(HINT, batch) ? 0 : Infinity; i < PATTERNS.length; i++) {
      for (let match; (match = search(PATTERNS[i], batch)); ) this.add(match[2], 'token', match[1]);
    }
    const { found, encoded } = this;
    this.found = this.encoded = '';
    return found || encoded ? `{"type":"secrets","found":[${found}],"encoded":[${encoded}]}\n` : '';
  }
}
