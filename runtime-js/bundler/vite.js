// Has Vite resolve its config, as it does at the start of a build.

import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { aliasOfName, asCode } from './settings.js';

/**
 * The part of Vite's resolved config that is read here.
 * @typedef {object} Config
 * @property {string} root
 * @property {string} mode
 * @property {string | false} [envDir]
 * @property {Record<string, unknown>} env
 * @property {Record<string, unknown>} [define]
 * @property {string[]} configFileDependencies
 * @property {{alias: {find: string | RegExp, replacement: string}[]}} resolve
 * @property {{outDir: string, sourcemap: unknown}} build
 * @property {{jsx?: string, jsxFactory?: string, jsxFragment?: string, jsxImportSource?: string}} [esbuild]
 * @property {{jsx?: {runtime?: string, pragma?: string, pragmaFrag?: string, importSource?: string}}} [oxc]
 */

const ENV = 'import.meta.env';

/** @type {(question: import('./settings.js').Question) => Promise<import('./settings.js').Settings>} */
export async function askVite(question) {
  const vite = await import(pathToFileURL(join(question.package, 'dist/node/index.js')).href);
  const command = question.isDevServer ? 'serve' : 'build';
  const usualMode = question.isDevServer ? 'development' : 'production';
  const options = { configFile: question.config, mode: question.mode ?? undefined, logLevel: 'error' };
  /** @type {Config} */
  const config = await vite.resolveConfig(options, command, usualMode, usualMode);
  const envFiles = ['.env', '.env.local', `.env.${config.mode}`, `.env.${config.mode}.local`];
  return {
    root: config.root,
    output: resolve(config.root, config.build.outDir),
    hasSourceMaps: Boolean(config.build.sourcemap),
    define: definitions(config),
    aliases: config.resolve.alias.map(({ find, replacement }) =>
      typeof find === 'string' ? aliasOfName(find, replacement, false) : { pattern: find.source, replacement },
    ),
    jsx: jsxOf(config),
    files: [...config.configFileDependencies, ...envFiles.map((name) => join(config.envDir || config.root, name))],
  };
}

/** @type {(config: Config) => Record<string, string>} */
function definitions(config) {
  /** @type {Record<string, string>} */
  const define = { 'process.env': '{}', 'process.env.NODE_ENV': JSON.stringify(process.env.NODE_ENV || config.mode) };
  for (const [name, value] of Object.entries({ ...config.env, SSR: false })) {
    define[`${ENV}.${name}`] = JSON.stringify(value) ?? 'undefined';
  }
  for (const [name, value] of Object.entries(config.define ?? {})) define[name] = asCode(value);

  const members = Object.entries(define)
    .filter(([name]) => name.startsWith(`${ENV}.`))
    .map(([name, code]) => `${JSON.stringify(name.slice(ENV.length + 1))}:${code}`);
  define[ENV] ??= `{${members.sort().join(',')}}`;
  return define;
}

/** @type {(config: Config) => import('./settings.js').Settings['jsx']} Vite 8 compiles with oxc, and older ones with esbuild. */
function jsxOf({ esbuild, oxc }) {
  const runtime = oxc?.jsx?.runtime ?? esbuild?.jsx;
  return {
    isAutomatic: runtime === undefined ? undefined : runtime === 'automatic',
    factory: oxc?.jsx?.pragma ?? esbuild?.jsxFactory,
    fragment: oxc?.jsx?.pragmaFrag ?? esbuild?.jsxFragment,
    importSource: oxc?.jsx?.importSource ?? esbuild?.jsxImportSource,
  };
}
