#!/usr/bin/env node
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { binary } from './binary.js';

try {
  const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' });
  // A terminal sends Ctrl-C to the program too, which then ends in its own way.
  process.on('SIGINT', () => {});
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  const [code, signal] = await once(child, 'exit');
  process.exitCode = code ?? 128 + constants.signals[signal];
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
