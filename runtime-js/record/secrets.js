// Replaces secrets before a batch leaves the page. A stand-in has the shape of its secret, character by
// character, so the offline run computes from it what the page computed from the secret.

import { SafeMap, apply, indexOfText, sliceText, stringify, uncurry } from '../value/builtins.js';

const SHORTEST = 4;
const NAME = String.raw`[\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential)[\w-]*`;
// A quoted run of letters is a name, such as that of the next key or of a class.
const VALUE = String.raw`((?![a-z]+\\?")[\w.~+/=-]{12,})`;
// These run over the batch, in which text is quoted once as JSON, or twice if it was JSON itself.
const PATTERNS = [
  String.raw`"${NAME}\\?"\]?\]?[,:] ?\\?"${VALUE}\\?"`,
  String.raw`[?&#"]${NAME}=${VALUE}`,
  String.raw`\b(?:Bearer|Basic) ${VALUE}`,
  String.raw`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
];
const HINT = /token|secret|passw|api[_-]?key|session[_-]?id|credential|Bearer |Basic |eyJ/i;
const search = uncurry(RegExp.prototype.exec);
const toBase64 = globalThis.btoa.bind(globalThis);
const toComponent = encodeURIComponent;
const { replaceAll, split } = String.prototype;

/** @type {(text: string, from: string, to: string) => string} */
const replaced = (text, from, to) => apply(replaceAll, text, [from, () => to]);
/** @type {(text: string) => string} */
const escaped = (text) => sliceText(stringify(text), 1, -1);

/** @type {(secret: string) => string} */
function standInFor(secret) {
  let text = '';
  for (let i = 0; i < secret.length; i++) {
    const c = secret[i];
    text += c >= '0' && c <= '9' ? '7' : c >= 'A' && c <= 'Z' ? 'X' : (c >= 'a' && c <= 'z') || c > '~' ? 'x' : c;
  }
  return text;
}

export class Secrets {
  /** @type {Map<string, string>} */
  known = new SafeMap();
  /** @type {[string, string][]} Every spelling with its stand-in's, the longest first. */
  spellings = [];
  found = 0;

  /** @param {{secrets?: string[], secretPatterns?: string[]}} settings */
  constructor({ secrets = [], secretPatterns = [] }) {
    this.builtIn = PATTERNS.map((source) => new RegExp(source, 'gi'));
    this.configured = secretPatterns.map((source) => new RegExp(source, 'g'));
    for (const secret of secrets) this.add(secret);
  }

  /** @type {(secret: string, standIn?: string) => void} */
  add(secret, standIn = standInFor(secret)) {
    if (secret.length < SHORTEST || this.known.has(secret) || secret === standIn) return;
    this.known.set(secret, standIn);
    this.found++;
    /** @type {(spell: (text: string) => string) => void} */
    const spell = (spell) => {
      /** @type {[string, string]} */
      const pair = [spell(secret), spell(standIn)];
      let at = this.spellings.length;
      for (; at > 0 && this.spellings[at - 1][0].length < pair[0].length; at--)
        this.spellings[at] = this.spellings[at - 1];
      this.spellings[at] = pair;
    };
    spell(escaped);
    spell((text) => escaped(escaped(text)));
    spell(toComponent);
    spell((text) => replaced(toComponent(text), '%20', '+'));
  }

  /** @type {(name: string, host: import('../host/membrane.js').Host, args: any[], result: string) => void} */
  onRead(name, host, args, result) {
    if (name === 'value' && host.name === 'HTMLInputElement' && host.real.type === 'password') this.add(result);
    if (name === 'cookie') {
      const pairs = apply(split, result, ['; ']);
      for (let i = 0; i < pairs.length; i++) {
        const value = sliceText(pairs[i], indexOfText(pairs[i], '=') + 1);
        if (value.length >= 3 * SHORTEST) this.add(value);
      }
    }
    if (name === 'btoa' && typeof args[0] === 'string') {
      let plain = args[0];
      this.known.forEach((standIn, secret) => (plain = replaced(plain, secret, standIn)));
      if (plain !== args[0]) this.add(result, toBase64(plain));
    }
  }

  /** @type {(batch: string) => string} */
  scrub(batch) {
    /** @type {(patterns: RegExp[]) => void} */
    const find = (patterns) => {
      for (let i = 0; i < patterns.length; i++) {
        for (let match; (match = search(patterns[i], batch)) && match[0] !== ''; ) this.add(match[1] ?? match[0]);
        patterns[i].lastIndex = 0;
      }
    };
    if (search(HINT, batch)) find(this.builtIn);
    find(this.configured);
    let text = batch;
    for (let i = 0; i < this.spellings.length; i++) text = replaced(text, this.spellings[i][0], this.spellings[i][1]);
    return text;
  }
}
