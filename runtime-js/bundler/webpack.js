// Reads a webpack config, as its command line does at the start of a build.

import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { aliasOfName, asCode } from './settings.js';

/**
 * The part of a plugin, and of a config, that is read here.
 * @typedef {{definitions?: object, keys?: string[], defaultValues?: Record<string, unknown>}} Plugin
 * @typedef {object} Config
 * @property {string} [mode]
 * @property {Plugin[]} [plugins]
 * @property {{alias?: Record<string, unknown>, modules?: string[]}} [resolve]
 */

/** @type {(question: import('./settings.js').Question) => Promise<import('./settings.js').Settings>} */
export async function askWebpack(question) {
  const require = createRequire(question.config);
  let exported = await (await import(pathToFileURL(question.config).href)).default;
  if (typeof exported === 'function') exported = await exported({}, { mode: question.mode ?? undefined });
  /** @type {Config} Of several, the first. */
  const config = [exported].flat()[0] ?? {};

  const mode = question.mode ?? config.mode ?? 'production';
  const define = { global: 'globalThis', 'process.env.NODE_ENV': JSON.stringify(mode) };
  for (const plugin of config.plugins ?? []) Object.assign(define, Object.fromEntries(definitions(plugin)));
  const aliases = Object.entries(config.resolve?.alias ?? {}).flatMap(([name, target]) =>
    typeof target === 'string' ? [aliasOfName(name.replace(/\$$/, ''), target, name.endsWith('$'))] : [],
  );
  const files = Object.keys(require.cache).filter((file) => !file.includes('node_modules'));
  return { define, aliases, modules: config.resolve?.modules, files };
}

/** @type {(plugin?: Plugin) => [string, string][]} */
function definitions(plugin) {
  switch (plugin?.constructor?.name) {
    case 'DefinePlugin':
      return Object.entries(plugin.definitions ?? {}).flatMap(([name, value]) => flatten(name, value));
    case 'EnvironmentPlugin':
      return (plugin.keys ?? []).map((key) => {
        const value = process.env[key] ?? plugin.defaultValues?.[key];
        return [`process.env.${key}`, JSON.stringify(value) ?? 'undefined'];
      });
    default:
      return [];
  }
}

/** @type {(name: string, value: unknown) => [string, string][]} An object defines itself, and then each of its members. */
function flatten(name, value) {
  if (typeof value === 'function' || value instanceof RegExp) return [[name, String(value)]];
  if (typeof value !== 'object' || value === null) return [[name, asCode(value)]];
  const members = Object.entries(value).map(([key, member]) => ({ key, all: flatten(`${name}.${key}`, member) }));
  const whole = Array.isArray(value)
    ? `[${members.map(({ all }) => all[0][1]).join(',')}]`
    : `{${members.map(({ key, all }) => `${JSON.stringify(key)}:${all[0][1]}`).join(',')}}`;
  return [[name, whole], ...members.flatMap(({ all }) => all)];
}
