// A Node worker: reads one job a line, and answers with lines of JSON. See docs/worker-protocol.md.

import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { carve } from './carve/carve.js';
import { survey } from './carve/survey.js';
import { lineup } from './lineup/lineup.js';
import { infections } from './mutate/infections.js';
import { reach, trials } from './mutate/jobs.js';
import { bases } from './mutate/vary/bases.js';
import { expectations } from './mutate/vary/expectations.js';
import { vary } from './mutate/vary/search.js';
import { tell } from './mutate/vary/tell.js';
import { rows } from './pure/rows.js';
import { table } from './pure/table.js';
import { cases, state } from './replay/jobs.js';
import { shadow } from './shadow/shadow.js';

/** @typedef {Exclude<Format.Job, {job: 'run' | 'compare'}>} Job Probes have a process of their own. */

/** @type {{[Name in Job['job']]: (job: Extract<Job, {job: Name}>, send: (line: object) => void) => unknown}} */
const JOBS = {
  cases,
  state,
  survey,
  carve,
  lineup,
  shadow,
  reach,
  trials,
  infections,
  bases,
  vary,
  expectations,
  tell,
  table,
  rows,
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
    send({ done: Reflect.apply(JOBS[job.job], undefined, [job, send]) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error)?.stack ?? String(error) });
  }
}
