// Asks the page under test about its elements, with the functions of `driver/describe.js`.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { FOLDER } from './folder.js';

const MARK = '/* tracepin */';

/** @type {string | undefined} */
let script;

/**
 * A function for Playwright to evaluate on an element, or on a list of them.
 * @param {'matches' | 'focused' | 'under' | 'over'} name
 */
export function question(name) {
  script ??= readFileSync(path.join(FOLDER, 'describe.js'), 'utf8');
  return new Function('elements', 'detail', `${MARK} return ${script}.${name}([elements].flat(), detail);`);
}

/** @param {{ expression?: string } | undefined} params */
export function isOwnQuestion(params) {
  return Boolean(params?.expression?.includes(MARK));
}
