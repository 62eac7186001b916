// What the answers of both bundlers are made of.

/**
 * @typedef {object} Question
 * @property {'vite' | 'webpack'} bundler
 * @property {string} package
 * @property {string} config
 * @property {string | null} mode
 * @property {boolean} isDevServer
 * @property {string} answer
 */

/** @typedef {{pattern: string, replacement: string}} Alias */

/**
 * @typedef {object} Settings
 * @property {string} [root]
 * @property {string} [output]
 * @property {boolean} [hasSourceMaps]
 * @property {Record<string, string>} define
 * @property {Alias[]} aliases
 * @property {string[]} [modules]
 * @property {{isAutomatic?: boolean, factory?: string, fragment?: string, importSource?: string}} [jsx]
 * @property {string[]} files
 */

/** @type {(name: string, target: string, isExact: boolean) => Alias} For a name, and unless it is exact the paths under it. */
export function aliasOfName(name, target, isExact) {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const literal = target.replaceAll('$', '$$$$');
  if (isExact) return { pattern: `^${escaped}$`, replacement: literal };
  return { pattern: `^${escaped}(/|$)`, replacement: `${literal}$1` };
}

/** @type {(value: unknown) => string} Both bundlers take a string for code, and any other value for itself. */
export const asCode = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? 'undefined'));
