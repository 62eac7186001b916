// A script's text runs in `eval`, which keeps to itself any `let`, `const` or `class`, and in strict code all that is
// declared. A browser makes those global, so the text first hands them over:
//
//   const a = 1;   runs as   T.share({get a(){return a},set a($$value){a=$$value},});const a = 1;

import { SafeSet } from '../value/builtins.js';
import { declaredIn, isStrict } from './syntax.js';

/**
 * @typedef {object} Kept What `eval` would keep to itself.
 * @property {string[]} lexicals
 * @property {string[]} properties A `var` or a function of strict code, which belongs on `window`.
 */

/** @type {(own: typeof globalThis, text: string) => Kept} The text must compile. */
export function keptByEval(own, text) {
  const lexicals = declaredIn(own, text, 'var');
  const known = new SafeSet();
  for (let i = 0; i < lexicals.length; i++) known.add(lexicals[i]);
  return { lexicals, properties: isStrict(text) ? declaredIn(own, text, 'let', (name) => !known.has(name)) : [] };
}

/** @type {(hook: string, names: string[]) => string} */
function handOver(hook, names) {
  let accessors = '';
  for (let i = 0; i < names.length; i++)
    accessors += `get ${names[i]}(){return ${names[i]}},set ${names[i]}($$value){${names[i]}=$$value},`;
  return accessors && `${hook}({${accessors}});`;
}

/** @type {(own: typeof globalThis, text: string, hooksName: string) => string} The text must compile. Its lines stay where they were. */
export function asScript(own, text, hooksName) {
  const { lexicals, properties } = keptByEval(own, text);
  const handing = handOver(`${hooksName}.share`, lexicals) + handOver(`${hooksName}.expose`, properties);
  return `${handing && isStrict(text) ? '"use strict";' : ''}${handing}${text}`;
}
