// A Node worker: reads one job a line, and answers with lines of JSON. See docs/worker-protocol.md.

import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { carve } from './carve/carve.js';
import { survey } from './carve/survey.js';
import { infections } from './mutate/infections.js';
import { reach, trials } from './mutate/jobs.js';
import { bases } from './mutate/vary/bases.js';
import { expectations } from './mutate/vary/expectations.js';
import { vary } from './mutate/vary/search.js';
import { rows } from './pure/rows.js';
import { table } from './pure/table.js';
import { cases, state } from './replay/jobs.js';
import { shadow } from './shadow/shadow.js';

/** @type {Record<string, (job: any, send: (line: object) => void) => object>} */
const JOBS = { survey, carve, cases, state, shadow, reach, trials, infections, bases, vary, expectations, table, rows };

/** @type {(key: string, value: any) => any} The reader takes no half of a surrogate pair outside a case's own data. */
const readable = (key, value) =>
  typeof value === 'string' &&
  ['message', 'where', 'recorded', 'replayed', 'reason', 'divergence', 'error'].includes(key)
    ? value.toWellFormed()
    : value;

let held = '';

/** @type {(line: object) => void} A verdict waits for the next line. The rest go at once, so that the caller knows which case hangs. */
function send(line) {
  const text = JSON.stringify(line);
  held += `${text.includes('\\ud') ? JSON.stringify(line, readable) : text}\n`;
  if ('verdict' in line) return;
  const bytes = Buffer.from(held);
  held = '';
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(1, bytes, sent);
}

// The app's rejected promises are its own business, as they are in a page.
process.on('unhandledRejection', () => {});

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const job = JSON.parse(line);
    send({ done: JOBS[job.job](job, send) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error)?.stack ?? String(error) });
  }
}
