// The commands as functions. `index.d.ts` describes them.

import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { resolve as resolvePath } from 'node:path';
import { createInterface } from 'node:readline';
import { binary } from './binary.js';
import { encodeOutcome } from './runtime/compare/encode-outcome.js';
import { Tolerance } from './runtime/compare/tolerance.js';

const TRACE_SCHEMA = 'tracepin.trace-record@1';

/** `{ maxCases: 3, bundle: ['a', 'b'], yes: true }` gives `--max-cases=3 --bundle=a --bundle=b --yes`. */
const flags = (options) =>
  Object.entries(options).flatMap(([name, values]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return [values].flat().filter((value) => value !== false && value != null).map((value) => (value === true ? flag : `${flag}=${value}`));
  });

function run(words, options = {}, rest = []) {
  return new Promise((resolve, reject) => {
    execFile(binary(), [...words, '--json', '--full', ...flags(options), ...rest], { maxBuffer: Infinity }, (error, stdout, messages) => {
      if (error && error.code !== 1) return reject(new Error(messages.trim() || error.message, { cause: error }));
      try {
        resolve({ ok: !error, report: JSON.parse(stdout), messages });
      } catch (unreadable) {
        reject(unreadable);
      }
    });
  });
}

const inWorkspace = (command) => (workspace, options) => run([command], options, ['--', workspace]);

export const pin = inWorkspace('pin');
export const verify = inWorkspace('verify');
export const capture = inWorkspace('capture');
export const generateReplay = inWorkspace('generate-replay');
export const replay = inWorkspace('replay');
export const rebind = inWorkspace('rebind');
export const accept = inWorkspace('accept');
export const undo = inWorkspace('undo');
export const cuts = inWorkspace('cuts');
export const show = inWorkspace('show');
export const init = inWorkspace('init');
export const record = inWorkspace('record');
export const recordPlaywright = (workspace, { arguments: rest = [], ...options } = {}) =>
  run(['record', resolvePath(workspace), '--playwright'], options, ['--', ...rest]);
export const explore = inWorkspace('explore');
export const stubPure = inWorkspace('stub-pure');
export const verifyPure = inWorkspace('verify-pure');
export const stubStates = inWorkspace('stub-states');
export const verifyStates = inWorkspace('verify-states');
export const mutate = inWorkspace('mutate');
export const shadow = inWorkspace('shadow');
export const report = inWorkspace('report');
export const doctor = inWorkspace('doctor');
export const instrument = (options) => run(['instrument'], options);
export const probe = (folder, action, options) => run(['probe'], options, ['--', folder, action]);
export const files = (action, command, options) => run(['files', action], options, ['--', ...command]);

export async function* readTrace(path) {
  const input = createReadStream(path);
  let last;
  try {
    for await (const line of createInterface({ input })) {
      const next = JSON.parse(line);
      if (!last && next.schemaVersion !== TRACE_SCHEMA) throw new Error(`${path} is not ${TRACE_SCHEMA}\nhelp: run \`tracepin capture\` again`);
      yield (last = next);
    }
  } finally {
    input.destroy();
  }
  if (last?.type !== 'end' || !('snapshot' in last)) throw new Error(`the trace ${path} is cut off\nhelp: run \`tracepin capture\` again`);
}

export function canonicalize(value, { maskKeys = [] } = {}) {
  const { returned, nodes = [] } = encodeOutcome({ returned: value }, new Tolerance({ masks: maskKeys.map((key) => ({ key })) }));
  return JSON.stringify({ value: returned, nodes });
}
