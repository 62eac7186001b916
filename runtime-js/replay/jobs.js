// The jobs that give verdicts: a tape's cases with its boot, and a whole tape as a state replay.

import { Tolerance } from '../compare/tolerance.js';
import { PATIENCE } from '../offline/alignment.js';
import { eachLine } from '../offline/files.js';
import { loadProgram } from '../offline/program.js';
import { readBoot, readOnce, readTape } from '../offline/stored.js';
import { bootDigest } from './boot-digest.js';
import { checkBoot } from './boot-test.js';
import { BootedProgram } from './booted.js';
import { extraLoad } from './extra-load.js';
import { replayState } from './state-replay.js';
import { summarize } from './summary.js';
import { Usage } from './usage.js';

/** @typedef {{id: string, function: string, given: Format.Given, expect: Format.Expect}} CaseLine */

/** @type {(job: Extract<Format.Job, {job: 'cases'}>, send: (line: Format.Answer) => void) => number[]} */
export function cases(job, send) {
  send({ start: 'boot' });
  const booted = new BootedProgram(
    loadProgram(job.program),
    readOnce(readTape, job.tape),
    readOnce(readBoot, job.boot),
    {
      ...job,
      patience: PATIENCE.report,
    },
  );
  const usage = job.observe ? new Usage(booted) : null;
  const bootCounts = booted.tolerance.takeCounts();
  if (job.checkBoot) send({ case: 'boot', ...bootAnswer(booted, job), ...bootCounts, usage: usage?.ofBoot() });
  for (const line of eachLine(job.cases)) {
    /** @type {CaseLine} */
    const item = JSON.parse(line);
    send({ start: item.id });
    const { findings, run, used } = usage?.check(item) ?? { ...booted.check(item), used: undefined };
    const answer = {
      case: item.id,
      ...findings.toAnswer(),
      ...booted.tolerance.takeCounts(),
      reached: run?.reached ?? [],
      usage: used,
    };
    if (run && answer.verdict === 'failed') {
      answer.readsBoot = booted.readsBoot(run.state);
      if (job.accept) Object.assign(answer, accept(booted, item));
      booted.tolerance.takeCounts();
    }
    run?.state.release();
    send(answer);
  }
  return job.branches ? booted.takenBranches() : [];
}

/** @type {(booted: BootedProgram, wants: {accept?: boolean, digest?: boolean}) => Format.Answer} */
function bootAnswer(booted, wants) {
  const { findings, changes } = checkBoot(booted);
  const isFailed = findings.verdict === 'failed';
  return {
    ...findings.toAnswer(),
    extraLoad:
      isFailed && booted.bootRun.isWhole && booted.pairing.differences.length > 0 ? extraLoad(booted) : undefined,
    reached: booted.bootRun.reached,
    digest: wants.digest ? bootDigest(booted) : undefined,
    accepted: (wants.accept && isFailed && changes) || undefined,
  };
}

/** @type {(booted: BootedProgram, item: CaseLine) => Format.Answer} What the case would expect of today's code, unless that needs a new answer of the host's. */
function accept(booted, { function: id, given, expect }) {
  const run = booted.run(given, { steps: expect.steps, patience: PATIENCE.accept });
  if (!run.actual || run.isGuessing || run.state.stale) return {};
  const accepted = JSON.parse(JSON.stringify({ ...run.actual, steps: Math.max(expect.steps ?? 0, run.steps) }));
  const { result, notes } = summarize(booted, id, given, accepted);
  return { accepted, result, notes };
}

/** @type {(job: Extract<Format.Job, {job: 'state'}>) => Format.Answer} */
export function state(job) {
  const tolerance = new Tolerance(job.tolerance);
  const patience = job.accept ? PATIENCE.accept : PATIENCE.report;
  const { findings, alignment, reached, branches } = replayState(
    loadProgram(job.program),
    readOnce(readTape, job.tape),
    {
      tolerance,
      patience,
      accepted: job.accepted,
      code: job.branches ? 'cases' : 'host',
    },
  );
  const isAcceptable =
    job.accept &&
    findings.verdict === 'failed' &&
    findings.doubts.length === 0 &&
    !findings.failure &&
    !alignment.isGuessing;
  return {
    case: 'state',
    ...findings.toAnswer(),
    ...tolerance.takeCounts(),
    reached,
    usage: job.branches ? { branches } : undefined,
    accepted: isAcceptable ? alignment.deviations : undefined,
  };
}
