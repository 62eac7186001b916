// Evaluates a user's expression as the recorder does, in a page that is not recorded.

import { plainText } from './json.js';

/**
 * @param {string} source
 * @param {'eval' | 'waitUntil' | 'snapshot'} purpose
 * @returns {Promise<string>} The result as JSON.
 */
export async function evaluate(source, purpose) {
  const value = await (0, eval)(purpose === 'eval' ? source : `(${source}\n)`);
  if (purpose === 'snapshot') return plainText(value);
  return purpose === 'waitUntil' ? `${!!value}` : 'null';
}
