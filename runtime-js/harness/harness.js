// Written by tracepin, and replaced when tests are generated again.
//
// It makes each recorded case a test of Vitest, Bun or Node. The cases themselves run in the `tracepin`
// program, which keeps its verdicts until a file changes, so that all the test files share one run.

import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';

/**
 * @typedef {{ where: string, recorded: string, replayed: string }} Difference
 * @typedef {{ case: string, verdict: string, message: string, location?: string, difference?: Difference }} Failure
 * @typedef {{ cases: { function: string, case: string, verdict: string }[], failures: Failure[], loadError?: string }} Report
 */

const WORKSPACE = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '..', '..');

/**
 * Declares one test for each case.
 * @param {object} file
 * @param {{ name: string, from: () => Promise<unknown> }} [file.subject] Where the code is today. It is never
 *   imported: that would make a second instance, with none of the recorded state.
 * @param {Record<string, string>} file.cases What each case shows, by its id.
 */
export async function pinned({ subject, cases }) {
  const { describe, test } = await runner();
  const report = await verdicts('replay', Object.keys(cases));
  describe(printable(subject?.name ?? 'the page'), () => {
    for (const [id, title] of Object.entries(cases)) {
      const verdict = report.cases.find((entry) => entry.case === id)?.verdict;
      if (verdict === 'retired') {
        test.skip(printable(`${title} [${id}, retired: the function was inlined]`), () => {});
        continue;
      }
      test(printable(`${title} [${id}]`), () => {
        if (verdict !== 'passed') throw new Error(explain('replay', report, id));
      });
    }
  });
}

/**
 * Declares the scene or smoke test of one state.
 * @param {{ case: string, title: string }} what
 */
export async function shown({ case: id, title }) {
  const { test } = await runner();
  const report = await verdicts('verify-states', [id]);
  test(printable(title), () => {
    const verdict = report.cases.find((entry) => entry.case === id)?.verdict;
    if (verdict !== 'passed') throw new Error(explain('verify-states', report, id));
  });
}

/** @type {WeakMap<object, Report>} The verdicts of each file's rows that no table has taken yet. */
const untaken = new WeakMap();

/**
 * Declares one test for each row of a pure function's table. The program reads the rows from the file's text.
 * @param {{ url: string }} meta The test file's `import.meta`.
 * @param {{ name: string, file: string }} subject
 * @param {{ args: unknown[], returns?: unknown, throws?: unknown }[]} rows
 */
export async function pure(meta, { name }, rows) {
  const { describe, test } = await runner();
  const file = path.relative(WORKSPACE, fileURLToPath(meta.url)).replaceAll(path.sep, '/');
  const report = untaken.get(meta) ?? (await verdicts('verify-pure', [file]));
  untaken.set(meta, report);
  /** @type {(value: unknown) => string} */
  const show = (value) =>
    (value instanceof Error ? `${value}` : inspect(value, { breakLength: Infinity, compact: true })).slice(0, 80);
  describe(printable(name), () => {
    for (const row of rows) {
      const entry = report.cases[0]?.function === name ? report.cases.shift() : undefined;
      const result = 'throws' in row ? `throws ${show(row.throws)}` : `→ ${show(row.returns)}`;
      test(printable(`${name}(${Array.from(row.args ?? [], show).join(', ')}) ${result}`), () => {
        if (entry?.verdict !== 'passed') throw new Error(explain('verify-pure', report, entry?.case ?? file));
      });
    }
  });
}

/** @returns {Promise<any>} */
export async function runner() {
  const [isVitest, bun] = ['__vitest_worker__' in globalThis, Reflect.get(globalThis, 'Bun')];
  // This is `bun:test` for the current file. An import stays bound to the first, and drops the others' tests.
  if (bun && !isVitest) return bun.jest(bun.main);
  const name = isVitest ? 'vitest' : 'node:test';
  return import(/* @vite-ignore */ name);
}

/** The process of the test runner. A build may read anything, so each start of a runner gets a new one. */
function runnerId() {
  const isWorkerProcess = process.env.NODE_TEST_CONTEXT || process.send;
  return `${isWorkerProcess ? process.ppid : process.pid}`;
}

/** Through the package, since what npm puts in `.bin` is a script that Windows cannot start without a shell. */
function program() {
  if (process.env.TRACEPIN) return process.env.TRACEPIN;
  const name = `tracepin-${process.platform}-${process.arch}/tracepin${process.platform === 'win32' ? '.exe' : ''}`;
  try {
    return createRequire(createRequire(import.meta.url).resolve('tracepin')).resolve(name);
  } catch {
    return 'tracepin';
  }
}

/**
 * It does not block, because Vitest gives up on a worker that is silent for a minute.
 * @param {string} command
 * @param {string[]} ids
 * @returns {Promise<Report>}
 */
async function verdicts(command, ids) {
  const args = [command, WORKSPACE, '--cached', '--json', ...ids.map((id) => `--case=${id}`)];
  /** @type {[import('node:child_process').ExecFileException | null, string, string]} */
  const [error, stdout, stderr] = await new Promise((resolve) =>
    execFile(
      program(),
      args,
      { maxBuffer: 2 ** 30, env: { ...process.env, TRACEPIN_RUNNER: runnerId() } },
      (...ending) => resolve(ending),
    ),
  );
  if (typeof error?.code === 'string')
    throw new Error(`could not run tracepin: ${error.message}\nhelp: install it, or set TRACEPIN to its path`);
  if (error && error.code !== 1) throw new Error(stderr.trim() || 'tracepin was ended before it answered');
  return JSON.parse(stdout);
}

/**
 * @param {string} command
 * @param {Report} report
 * @param {string} id
 */
function explain(command, report, id) {
  const failure = report.failures.find((entry) => entry.case === id);
  if (!failure) return 'tracepin gave no verdict';
  const { verdict, message, location, difference } = failure;
  const text = `${verdict}${location ? ` at ${location}` : ''}: ${message}`;
  const lines = difference ? [text] : text.split('\n');
  if (difference) lines.push(`  recorded  ${difference.recorded}`, `  replayed  ${difference.replayed}`);
  return [...lines, `  rerun: tracepin ${command} --case=${id}`].map(printable).join('\n');
}

/**
 * Recorded text must not move the terminal's cursor.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}
