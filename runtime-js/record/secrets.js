// Finds the secrets in a batch. A stand-in has the shape of its secret, character by character, so the
// offline run computes from it what the page computed from the secret.
//
// What is sure to be a secret is replaced here. Tokens and cookies are guesses, and are left to the driver, which
// knows whether the app's own code spells them out.

import { SafeMap, apply, indexOfText, sliceText, stringify, uncurry } from '../value/builtins.js';

const SHORTEST = 4;
/** A shorter value could be a common word, so the driver does not look for it in the rest of the trace. */
const DISTINCTIVE = 12;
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
/** @typedef {'env' | 'password' | 'pattern' | 'cookie' | 'token'} Kind */

const HINT = /token|secret|passw|api[_-]?key|session[_-]?id|credential|Bearer |Basic |eyJ/i;
const search = uncurry(RegExp.prototype.exec);
const toBase64 = globalThis.btoa.bind(globalThis);
const toComponent = encodeURIComponent;
const { join } = Array.prototype;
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
  /** @type {Map<string, {standIn: string, kind: Kind}>} */
  known = new SafeMap();
  /** @type {[string, string, Kind][]} Every spelling that is replaced here, with its stand-in's, the longest first. */
  spellings = [];
  /** What the driver has yet to hear of, as the items of a JSON list. */
  found = '';
  /** @type {Map<Kind, number>} */
  places = new SafeMap();

  /** @param {{secrets?: string[], secretPatterns?: string[]}} settings */
  constructor({ secrets = [], secretPatterns = [] }) {
    this.builtIn = PATTERNS.map((source) => new RegExp(source, 'gi'));
    this.configured = secretPatterns.map((source) => new RegExp(source, 'g'));
    for (const secret of secrets) this.add(secret, 'env');
  }

  /** @type {(secret: string, kind: Kind, standIn?: string) => void} */
  add(secret, kind, standIn = standInFor(secret)) {
    if (secret.length < SHORTEST || this.known.has(secret) || secret === standIn) return;
    this.known.set(secret, { standIn, kind });
    let isDrivers = kind === 'token' || kind === 'cookie';
    // The driver would not know a token again once a part of it had been replaced.
    for (let i = 0; isDrivers && i < this.spellings.length; i++)
      isDrivers = indexOfText(secret, this.spellings[i][0]) < 0;
    let pairs = '';
    /** @type {(spell: (text: string) => string) => void} */
    const spell = (spell) => {
      const from = spell(secret);
      const to = spell(standIn);
      pairs += `${pairs && ','}[${stringify(from)},${stringify(to)}]`;
      if (isDrivers) return;
      let at = this.spellings.length;
      for (; at > 0 && this.spellings[at - 1][0].length < from.length; at--)
        this.spellings[at] = this.spellings[at - 1];
      this.spellings[at] = [from, to, kind];
    };
    spell(escaped);
    spell((text) => escaped(escaped(text)));
    spell(toComponent);
    spell((text) => replaced(toComponent(text), '%20', '+'));
    if (secret.length >= DISTINCTIVE || isDrivers)
      this.found += `${this.found && ','}{"kind":"${kind}","value":${stringify(secret)},"spellings":[${pairs}]}`;
  }

  /** @type {(name: string, host: import('../host/membrane.js').Host, args: any[], result: string) => void} */
  onRead(name, host, args, result) {
    if (name === 'value' && host.name === 'HTMLInputElement' && host.real.type === 'password')
      this.add(result, 'password');
    if (name === 'cookie') {
      const pairs = apply(split, result, ['; ']);
      for (let i = 0; i < pairs.length; i++) {
        const value = sliceText(pairs[i], indexOfText(pairs[i], '=') + 1);
        if (value.length >= DISTINCTIVE) this.add(value, 'cookie');
      }
    }
    if (name === 'btoa' && typeof args[0] === 'string') {
      let plain = args[0];
      /** @type {Kind | undefined} */
      let source;
      this.known.forEach(({ standIn, kind }, secret) => {
        if (indexOfText(plain, secret) >= 0) source = kind;
        plain = replaced(plain, secret, standIn);
      });
      if (source) this.add(result, source, toBase64(plain));
    }
  }

  /** @type {(batch: string) => string} */
  scrub(batch) {
    /** @type {(patterns: RegExp[], kind: Kind) => void} */
    const find = (patterns, kind) => {
      for (let i = 0; i < patterns.length; i++) {
        for (let match; (match = search(patterns[i], batch)) && match[0] !== ''; ) this.add(match[1] ?? match[0], kind);
        patterns[i].lastIndex = 0;
      }
    };
    find(this.configured, 'pattern');
    if (search(HINT, batch)) find(this.builtIn, 'token');
    let text = batch;
    for (let i = 0; i < this.spellings.length; i++) {
      const { 0: from, 1: to, 2: kind } = this.spellings[i];
      const parts = apply(split, text, [from]);
      if (parts.length === 1) continue;
      this.places.set(kind, (this.places.get(kind) ?? 0) + parts.length - 1);
      text = apply(join, parts, [to]);
    }
    return text;
  }

  /** A line for the driver alone, with what was found and replaced since the last one; or nothing. */
  news() {
    let places = '';
    this.places.forEach((count, kind) => (places += `${places && ','}"${kind}":${count}`));
    const line = this.found || places ? `{"type":"secrets","found":[${this.found}],"replaced":{${places}}}\n` : '';
    this.found = '';
    this.places.clear();
    return line;
  }
}
