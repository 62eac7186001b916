// Runs one probe or corpus, or compares two runs: `node main.js <job file> <answer file>`.

import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { Tolerance } from '../compare/tolerance.js';
import { compareResults } from '../compare/outcomes.js';
import { MASKED_KEYS, Refusal, encodeOutcome, formatResults } from '../compare/encode-outcome.js';

/**
 * @typedef {object} Subject
 * @property {string} name
 * @property {{id?: string, call: () => unknown}[]} cases
 */

const SHAPE = 'help: export { name, inputs, invoke }, and setup if it needs one';
const [jobFile, answerFile] = process.argv.splice(2);
const job = JSON.parse(readFileSync(jobFile, 'utf8'));
const { exit } = process;
const tolerance = new Tolerance({
  ...job.tolerance,
  masks: [...MASKED_KEYS.map((key) => ({ key })), ...job.tolerance.masks],
});

/** @type {(answer: object) => void} */
const answer = (answer) => writeFileSync(answerFile, JSON.stringify(answer));

/** @type {(probe: string) => Promise<Subject>} */
async function loadProbe(probe) {
  const module = await import(pathToFileURL(probe).href);
  const exported = module.default?.invoke ? module.default : module;
  if (typeof exported.invoke !== 'function') throw new Refusal(`it exports no function \`invoke\`\n${SHAPE}`);
  if (typeof exported.name !== 'string' || !exported.name) throw new Refusal(`it exports no \`name\`\n${SHAPE}`);
  if (!('inputs' in exported)) throw new Refusal(`it exports no \`inputs\`\n${SHAPE}`);
  let prepared;
  try {
    prepared = await exported.setup?.();
  } catch (error) {
    const [, frame = ''] = inspect(error).match(/\n( +at .*)/) ?? [];
    throw new Refusal(
      `its setup failed: ${error}\n${frame}\nhelp: mend the setup; only what invoke throws is a result`,
    );
  }
  return { name: exported.name, cases: [{ call: () => exported.invoke(exported.inputs, prepared) }] };
}

/** @type {(corpus: {target: string, function: string, cases: any[]}) => Promise<Subject>} */
async function loadCorpus({ target, function: name, cases }) {
  const module = await import(pathToFileURL(target).href);
  const sole = typeof module.default === 'function' ? { [module.default.name]: module.default } : {};
  const holders = [module.default ?? {}, module, sole];
  const holder = holders.find((each) => Object.hasOwn(each, name) && typeof each[name] === 'function');
  if (!holder) {
    const names = new Set(
      holders.flatMap((each) => Object.keys(each).filter((key) => key && typeof each[key] === 'function')),
    );
    throw new Refusal(`it exports no function ${name}\nhelp: it exports ${[...names].join(', ') || 'none'}`);
  }
  return {
    name,
    cases: cases.map(({ id, args, kwargs }) => ({ id, call: () => holder[name](...(args ?? [kwargs])) })),
  };
}

/** @type {(call: () => unknown) => Promise<{returned: unknown} | {threw: unknown}>} */
async function outcomeOf(call) {
  try {
    return { returned: await call() };
  } catch (threw) {
    return { threw };
  }
}

async function run() {
  const { name, cases } = await (job.source.probe ? loadProbe(job.source.probe) : loadCorpus(job.source));
  answer({ name });
  const results = [];
  for (const { id, call } of cases) results.push({ id, ...encodeOutcome(await outcomeOf(call), tolerance) });
  writeFileSync(
    answerFile,
    `{"name":${JSON.stringify(name)},"masked":${JSON.stringify(tolerance.hits)},"results":${formatResults(results)}}`,
  );
}

// An error from loading stays uncaught, because only then does Node tell the line of a syntax error.
try {
  if (job.job === 'run') await run();
  else answer({ drift: compareResults(job.recorded, job.replayed, tolerance), masked: tolerance.hits });
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  answer({ error: error.message.toWellFormed() });
}
// The code under test may have left a timer or a server running.
exit(0);
