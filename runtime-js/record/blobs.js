// Code in a blob has no file to rewrite. A script element, or a worker that imports scripts, gets another blob in its
// place, which runs the text as a turn.

import { SafeMap, SafeWeakMap, indexOfText, isArray, stringify, words } from '../value/builtins.js';

const WORKERS = words('SharedWorker Worker');
const { Blob, URL } = globalThis;
const { createObjectURL, revokeObjectURL } = URL;

export class CodeBlobs {
  /** @type {WeakMap<object, string>} The text of each blob that was made of texts. */
  texts = new SafeWeakMap();
  /** @type {Map<unknown, {text: string, standIn?: string}>} By the address of such a blob. */
  addresses = new SafeMap();

  /** @param {(text: string) => boolean} canRun */
  constructor(canRun) {
    this.canRun = canRun;
  }

  /** @type {(address: unknown, hook: 'runText' | 'runWorker') => string | undefined} The address to load in its place. */
  standInFor(address, hook) {
    const known = this.addresses.get(address);
    if (!known || (hook === 'runWorker' && indexOfText(known.text, 'importScripts') < 0)) return undefined;
    if (!this.canRun(known.text)) return undefined;
    const code = `$$tp.${hook}(${stringify(known.text)})`;
    return (known.standIn ??= createObjectURL(new Blob([code], { type: 'text/javascript' })));
  }

  /** @type {(name: string, reals: any[], make: () => object) => object} Makes an object of the host's. */
  construct(name, reals, make) {
    const standIn = WORKERS.has(name) && reals[1]?.type !== 'module' && this.standInFor(reals[0], 'runWorker');
    if (standIn) reals[0] = standIn;
    const made = make();
    const text = name === 'Blob' ? textOf(reals[0]) : '';
    if (text) this.texts.set(made, text);
    return made;
  }

  /** @type {(key: unknown, argument: any, result: unknown) => void} */
  afterCall(key, argument, result) {
    const text = key === 'createObjectURL' && this.texts.get(argument);
    if (text) this.addresses.set(result, { text, standIn: undefined });
    if (key !== 'revokeObjectURL') return;
    const standIn = this.addresses.get(argument)?.standIn;
    if (standIn) revokeObjectURL(standIn);
    this.addresses.delete(argument);
  }
}

/** @type {(parts: unknown) => string} Empty unless each part is a text. */
function textOf(parts) {
  let text = '';
  for (let i = 0; isArray(parts) && i < parts.length; i++) {
    if (typeof parts[i] !== 'string') return '';
    text += parts[i];
  }
  return text;
}
