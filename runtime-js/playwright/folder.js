// Where tracepin and the processes of a Playwright run leave files for each other.

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import process from 'node:process';

export const FOLDER = process.env.TRACEPIN_PLAYWRIGHT ?? '';

/**
 * @param {string} name
 * @param {unknown} value
 */
export function save(name, value) {
  writeFileSync(path.join(FOLDER, `${name}.json`), JSON.stringify(value));
}
