// A Node worker: reads one job a line, and answers with lines of JSON. See docs/worker-protocol.md.

import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as replay from './replay/jobs.js';

/** @typedef {Exclude<Format.Job, {job: 'run' | 'compare'}>} Job Probes have a process of their own. */
/** @typedef {{[Name in Job['job']]: () => Promise<Record<Name, (job: Extract<Job, {job: Name}>, send: (line: object) => void) => unknown>>}} Modules */

/** @type {Modules} Where each job is. A replay runs after every edit, and waits for no other module. */
const MODULES = {
  cases: async () => replay,
  state: async () => replay,
  survey: () => import('./carve/survey.js'),
  carve: () => import('./carve/carve.js'),
  lineup: () => import('./lineup/lineup.js'),
  shadow: () => import('./shadow/shadow.js'),
  reach: () => import('./mutate/jobs.js'),
  trials: () => import('./mutate/jobs.js'),
  infections: () => import('./mutate/infections.js'),
  bases: () => import('./mutate/vary/bases.js'),
  vary: () => import('./mutate/vary/search.js'),
  expectations: () => import('./mutate/vary/expectations.js'),
  tell: () => import('./mutate/vary/tell.js'),
  table: () => import('./pure/table.js'),
  rows: () => import('./pure/rows.js'),
};

let held = '';

/** @type {(line: object) => void} A verdict waits for the next line. The rest go at once, so that the caller knows which case hangs. */
function send(line) {
  held += `${JSON.stringify(line)}\n`;
  if ('verdict' in line) return;
  const bytes = Buffer.from(held);
  held = '';
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(1, bytes, sent);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    /** @type {Job} */
    const job = JSON.parse(line);
    send({ done: Reflect.get(await MODULES[job.job](), job.job)(job, send) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error)?.stack ?? String(error) });
  }
}
