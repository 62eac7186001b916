// Tells tracepin how each test ended, and how the suite serves the app.

import path from 'node:path';
import process from 'node:process';
import { stripVTControlCharacters } from 'node:util';
import { save } from './folder.js';

/** @typedef {import('./call.js').Remote} Remote */

export default class Reporter {
  /** @type {Remote} */
  #config;
  /** @type {Remote[]} */
  #tests = [];
  /** @type {string[]} */
  #errors = [];

  /**
   * @param {Remote} config
   * @param {Remote} suite
   */
  onBegin(config, suite) {
    this.#config = config;
    this.#tests = suite.allTests();
  }

  /** @param {{ message?: string }} error */
  onError(error) {
    this.#errors.push(firstLine(error));
  }

  onEnd() {
    const projects = this.#tests.map((test) => test.parent.project());
    save('suite', {
      baseUrl: projects.find((project) => project.use.baseURL)?.use.baseURL,
      servers: this.#config ? serversOf(this.#config) : [],
      tests: this.#tests.map(describe),
      errors: this.#errors,
    });
  }

  printsToStdio() {
    return false;
  }
}

/** @param {Remote} test */
function describe(test) {
  const { status = 'skipped', error } = test.results.at(-1) ?? {};
  const why = { passed: null, skipped: 'it was skipped' }[/** @type {string} */ (status)];
  return {
    id: test.id,
    file: test.location.file,
    // After the root, the project and the file.
    titles: test.titlePath().slice(3),
    failure: why === undefined ? `it fails: ${firstLine(error)}` : why,
  };
}

/** @param {Remote} config */
function serversOf(config) {
  // A list of servers is only in the runner's own form of the config.
  const listed = Object.getOwnPropertySymbols(config).flatMap((key) => config[key]?.webServers ?? []);
  const folder = config.configFile ? path.dirname(config.configFile) : process.cwd();
  return (listed.length > 0 ? listed : [config.webServer ?? []].flat()).map((/** @type {Remote} */ server) => {
    const inherited = Object.values(process.env);
    const entries = Object.entries(server.env ?? {}).map(([name, value]) => [name, String(value)]);
    // What comes from the environment may be a secret, and the server will find it there again.
    const isOwn = (/** @type {string[]} */ [name, value]) =>
      process.env[name] !== value && (value.length < 8 || !inherited.includes(value));
    return {
      command: server.command,
      folder: path.resolve(folder, server.cwd ?? '.'),
      env: Object.fromEntries(entries.filter(isOwn)),
    };
  });
}

/** @param {{ message?: string } | undefined} error */
function firstLine(error) {
  return stripVTControlCharacters(error?.message ?? 'it did not finish').split('\n')[0];
}
