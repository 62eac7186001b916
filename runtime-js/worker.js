// A Node worker: reads one job a line, and answers with lines of JSON. See docs/worker-protocol.md.

import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as replay from './replay/jobs.js';

/** @type {Record<string, string>} The module of each other job. A replay runs after every edit, and waits for none. */
const MODULES = {
  survey: './carve/survey.js',
  carve: './carve/carve.js',
  shadow: './shadow/shadow.js',
  reach: './mutate/jobs.js',
  trials: './mutate/jobs.js',
  infections: './mutate/infections.js',
  bases: './mutate/vary/bases.js',
  vary: './mutate/vary/search.js',
  expectations: './mutate/vary/expectations.js',
  table: './pure/table.js',
  rows: './pure/rows.js',
};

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

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const job = JSON.parse(line);
    const module = job.job in MODULES ? await import(MODULES[job.job]) : replay;
    send({ done: module[job.job](job, send) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error)?.stack ?? String(error) });
  }
}
