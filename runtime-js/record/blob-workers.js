// A worker that is made from a blob has no file to rewrite. If its text imports scripts, it runs as a turn of that worker.

import { SafeMap, SafeWeakMap, indexOfText, isArray, stringify, words } from '../value/builtins.js';

const WORKERS = words('SharedWorker Worker');
const { Blob, URL } = globalThis;
const { createObjectURL, revokeObjectURL } = URL;

export class BlobWorkers {
  /** @type {WeakMap<object, string>} The text of each blob that imports scripts. */
  texts = new SafeWeakMap();
  /** @type {Map<unknown, string>} By the address of such a blob, the address of the one that a worker gets in its place. */
  standIns = new SafeMap();

  /** @param {(text: string) => boolean} canRun */
  constructor(canRun) {
    this.canRun = canRun;
  }

  /** @type {(name: string, reals: any[], make: () => object) => object} Makes an object of the host's. */
  construct(name, reals, make) {
    const standIn = WORKERS.has(name) && reals[1]?.type !== 'module' && this.standIns.get(reals[0]);
    if (standIn) reals[0] = standIn;
    const made = make();
    const text = name === 'Blob' ? textOf(reals[0]) : '';
    if (indexOfText(text, 'importScripts') >= 0 && this.canRun(text)) this.texts.set(made, text);
    return made;
  }

  /** @type {(key: unknown, argument: any, result: unknown) => void} */
  afterCall(key, argument, result) {
    const text = key === 'createObjectURL' && this.texts.get(argument);
    if (text) {
      const blob = new Blob([`$$tp.runWorker(${stringify(text)})`], { type: 'text/javascript' });
      this.standIns.set(result, createObjectURL(blob));
    }
    const standIn = key === 'revokeObjectURL' && this.standIns.get(argument);
    if (standIn) revokeObjectURL(standIn);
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
