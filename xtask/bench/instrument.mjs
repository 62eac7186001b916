// node instrument.mjs <package> <input> <output>: instruments one file, and prints how long that alone took.

import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const [name, input, output] = process.argv.slice(2);
const library = createRequire(import.meta.url)(name);

function instrument(source) {
  if (name === 'oxc-coverage-instrument') return library.instrument(source, input, { sourceMap: true });
  const instrumenter = library.createInstrumenter({ produceSourceMap: true, esModules: /^export /m.test(source) });
  return { code: instrumenter.instrumentSync(source, input), sourceMap: JSON.stringify(instrumenter.lastSourceMap()) };
}

const started = performance.now();
const { code, sourceMap } = instrument(readFileSync(input, 'utf8'));
writeFileSync(output, code);
writeFileSync(`${output}.map`, sourceMap);
console.log(JSON.stringify({ seconds: (performance.now() - started) / 1000 }));
