// Evaluates a user's expression as the recorder does, in a page that is not recorded.

/**
 * @param {string} source
 * @param {'eval' | 'waitUntil' | 'snapshot'} kind
 * @returns {Promise<string>} The result as JSON.
 */
export async function evaluate(source, kind) {
  const value = await (0, eval)(kind === 'eval' ? source : `(${source}\n)`);
  if (kind === 'snapshot') return JSON.stringify(value) ?? 'null';
  return kind === 'waitUntil' ? String(Boolean(value)) : 'null';
}
