/** A command that ran. One that could not (exit code 2) rejects with its message. */
export interface Result<Report = Record<string, unknown>> {
  /** False for a finding, such as drift: exit code 1. */
  ok: boolean;
  /** What `--json` prints. */
  report: Report;
  /** What the terminal would show. */
  messages: string;
}

/** A flag that may be repeated. */
type Many = string | string[];
type Action = 'record' | 'verify';
type Hits = Record<string, number>;
type Position = { line: number; column: number };
export type Verdict = 'passed' | 'failed' | 'inconclusive' | 'retired';

export interface LaunchOptions {
  bundle?: Many;
  mode?: 'static' | 'preview' | 'dev';
  url?: string;
  chrome?: string;
}

export interface CaptureOptions extends LaunchOptions {
  states?: Many;
  check?: boolean;
  jobs?: number;
}

export interface GenerateOptions {
  bundle?: Many;
  maxCases?: number;
  reason?: string;
  force?: boolean;
}

export interface CaptureReport {
  attemptedStates: string[];
  completedStates: string[];
  skippedStates: string[];
  failures: { state: string; message: string }[];
  snapshots: Record<string, unknown>;
}

export interface GenerateReport {
  functions: {
    id: string;
    name: string;
    file: string;
    loc: { start: Position; end: Position };
    status: 'pinned' | 'unpinned' | 'not-run';
    cases: number;
    reason?: string | null;
  }[];
}

export interface Failure {
  function: string;
  case: string;
  verdict: Verdict;
  message: string;
  location: string | null;
  difference: { where: string; recorded: string; replayed: string } | null;
  /** The deepest failing functions that it calls. Empty for a root cause. */
  causedBy: string[];
}

export interface ReplayReport extends Record<Verdict, number> {
  loadError: string | null;
  showsOnPage: boolean | null;
  failures: Failure[];
  cases: { function: string; case: string; verdict: Verdict }[];
}

export interface RebindReport {
  files: string[];
  matched: { function: string; file: string; name: string; evidence: string }[];
  ambiguous: { function: string; maps: string[] }[];
  unmatched: string[];
}

export interface ProbeVerdict {
  name: string;
  drift: string[];
  masked: Hits;
}

export interface ProbeOptions {
  target?: string;
  function?: string;
  corpus?: string;
  timeout?: number;
  reason?: string;
}

export interface FileDrift {
  path: string;
  change: 'exit-code' | 'added' | 'removed' | 'kind' | 'content' | 'mode' | 'link' | 'mask-count';
  message: string;
  diff?: string;
}

export function pin(
  workspace: string,
  options?: CaptureOptions & GenerateOptions,
): Promise<Result<{ capture: CaptureReport; generate: GenerateReport | null; replay: ReplayReport | null }>>;
export function capture(workspace: string, options?: CaptureOptions): Promise<Result<CaptureReport>>;
export function generateReplay(workspace: string, options?: GenerateOptions): Promise<Result<GenerateReport>>;
export function replay(
  workspace: string,
  options?: { lenient?: boolean; filter?: string; case?: Many; changed?: boolean; base?: string },
): Promise<Result<ReplayReport>>;
export function rebind(
  workspace: string,
  options: { map?: Many; auto?: Many; mapProperty?: Many; dryRun?: boolean; yes?: boolean },
): Promise<Result<RebindReport>>;
export function accept(
  workspace: string,
  options: { reason: string } & ({ case: Many } | { function: Many } | { all: true }),
): Promise<Result<{ accepted: string[]; refused: Failure[]; commitLine: string | null }>>;
export function show(workspace: string, options?: { function?: string }): Promise<Result>;
export function init(workspace: string): Promise<Result>;
export function record(workspace: string, options: LaunchOptions & { state: string; from?: string }): Promise<Result>;
export function explore(workspace: string, options?: LaunchOptions & { seconds?: number }): Promise<Result>;
export function doctor(
  workspace: string,
  options?: { chrome?: string },
): Promise<Result<{ checks: { name: string; ok: boolean; message: string }[] }>>;
export function instrument(options: {
  bundle: string;
  output: string;
  sourceMap?: 'external' | 'inline' | 'off';
}): Promise<Result>;
export function probe(
  folder: string,
  action: 'record',
  options?: ProbeOptions,
): Promise<Result<{ recorded: ProbeVerdict[]; unstable: ProbeVerdict[] }>>;
export function probe(
  folder: string,
  action: 'verify',
  options?: ProbeOptions,
): Promise<Result<{ matched: number; drifted: number; probes: ProbeVerdict[] }>>;
export function files(
  action: Action,
  command: string[],
  options: { manifest: string; mask?: Many; reason?: string },
): Promise<Result<{ paths: number; masked: Hits; drift: FileDrift[]; unstable: FileDrift[] }>>;

/** A trace's records, streamed. It throws if the trace has another version or is cut off. */
export function readTrace(path: string): AsyncGenerator<{ type: string; [field: string]: unknown }>;

/** JSON text that tells values apart as a probe does: `-0`, holes, the order of keys, aliasing. */
export function canonicalize(value: unknown, options?: { maskKeys?: string[] }): string;
