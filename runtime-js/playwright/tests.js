// Saves the journey of the test that is running, with the secrets in it.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { save } from './folder.js';

/** @typedef {import('./journey.js').Journey} Journey */

const TELLING = /pass|pwd|secret|token|key|auth|credential/i;
const SHORTEST_SECRET = 4;

export class Tests {
  /** @type {Map<string, Set<Journey>>} */
  #journeys = new Map();
  #running;

  /** @param {() => { testId: string, file: string }} running Throws between tests. */
  constructor(running) {
    this.#running = running;
  }

  /**
   * A context that several tests share gives each of them all that was done in it so far.
   * @param {Journey} journey
   */
  save(journey) {
    const test = this.#current();
    if (!test || !journey.hasBegun) return;
    const journeys = (this.#journeys.get(test.testId) ?? new Set()).add(journey);
    this.#journeys.set(test.testId, journeys);
    const saved = journey.toJSON();
    const variables = variablesIn(JSON.stringify(saved.steps), journey.passwords);
    const passwords = [...journey.passwords].filter((password) => !isSpelledOut(password, test.file));
    const refusal = journeys.size > 1 ? 'it uses several browser contexts' : saved.refusal;
    save(test.testId, { ...saved, refusal, variables, passwords });
  }

  #current() {
    try {
      return this.#running();
    } catch {
      return null;
    }
  }
}

/**
 * The variables of the environment that hold a secret of these steps.
 * @param {string} steps
 * @param {Set<string>} passwords
 */
function variablesIn(steps, passwords) {
  const isUsed = (/** @type {string} */ value) =>
    value.length >= SHORTEST_SECRET && steps.includes(JSON.stringify(value).slice(1, -1));
  // The shell's own `PWD` is a folder.
  const isSecret = (/** @type {[string, string | undefined]} */ [name, value = '']) =>
    /^\w+$/.test(name) && !/^(OLD)?PWD$/.test(name) && (passwords.has(value) || (TELLING.test(name) && isUsed(value)));
  return Object.fromEntries(Object.entries(process.env).filter(isSecret));
}

/**
 * What the suite's own code has as a string is in version control already.
 * @param {string} password
 * @param {string} testFile
 */
function isSpelledOut(password, testFile) {
  const loaded = Object.keys(createRequire(testFile).cache).filter((file) => /\.[cm]?[jt]sx?$/.test(file));
  const own = [testFile, ...loaded.filter((file) => !file.includes('node_modules'))];
  return own.some((file) =>
    ["'", '"', '`'].some((quote) => readFileSync(file, 'utf8').includes(quote + password + quote)),
  );
}
