// Asks a project's own Vite or webpack how it builds. The question and the answer are in tracepin-format's `bundler.rs`.

import { writeFileSync } from 'node:fs';
import { askVite } from './vite.js';
import { askWebpack } from './webpack.js';

/** @type {import('./settings.js').Question} */
const question = JSON.parse(process.argv[2]);
const settings = await (question.bundler === 'vite' ? askVite(question) : askWebpack(question));
writeFileSync(question.answer, JSON.stringify(settings));
// A plugin may have started a watcher.
process.exit(0);
