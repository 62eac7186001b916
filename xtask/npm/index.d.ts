/** A command that ran. One that could not (exit code 2) rejects with its message. */
export interface Result<Report = Record<string, unknown>> {
  /** False for a finding, such as drift: exit code 1. */
  ok: boolean;
  /** What `--json` prints. */
  report: Report & Advice;
  /** What the terminal would show. */
  messages: string;
}

/** A flag that may be repeated. */
type Many = string | string[];
type Action = 'record' | 'verify';
/** One share of the work, such as `2/4`. */
type Shard = `${number}/${number}`;
type Hits = Record<string, number>;
type Position = { line: number; column: number };
type Loc = { start: Position; end: Position };
export type Verdict = 'passed' | 'failed' | 'inconclusive' | 'retired';

export interface LaunchOptions {
  bundle?: Many;
  mode?: 'static' | 'preview' | 'dev';
  url?: string;
  chrome?: string;
  browserUrl?: string;
}

export interface CaptureOptions extends LaunchOptions {
  states?: Many;
  refresh?: boolean;
  check?: boolean;
  jobs?: number;
}

export interface GenerateOptions {
  bundle?: Many;
  include?: Many;
  exclude?: Many;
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
  refused: { file: string; message: string }[];
  /** In how many places a secret was replaced, by its kind. */
  secrets: Hits;
  /** The states that asked the real servers. */
  liveStates: string[];
  /** What the recording keeps of servers and of storage, and what in it looks personal. */
  stored: {
    responses: string[];
    storage: string[];
    personal: { place: string; field: string | null; kind: 'email' | 'phone' | 'card' }[];
  };
  warnings: string[];
}

export interface GenerateReport {
  functions: {
    id: string;
    name: string;
    /** In the sources, if the bundle has a source map. */
    file: string;
    line: number;
    bundle: string;
    /** In `bundle`. */
    loc: Loc;
    excluded: boolean;
    status: 'pinned' | 'unpinned' | 'not-run';
    cases: number;
    reason: string | null;
  }[];
  divergences: { state: string; tape: string; message: string }[];
  untestedBundles: string[];
  keptStates: string[];
  testFiles: number;
  warnings: string[];
}

/** The ways on from a finding. */
export interface Advice {
  /** Commands that can be run as they are, and change no expectation. */
  next: string[];
  /** Commands that take the change as intended, and lack only their `--reason`. */
  ifIntended: string[];
}

export interface Failure extends Advice {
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

/** One way in which a state goes otherwise today. */
export interface Change extends Advice {
  id: string;
  state: string;
  step: number;
  where: string;
  recorded: string;
  replayed: string;
  function: string | null;
  location: string | null;
}

export interface Verification extends ReplayReport, Advice {
  verdict: 'same' | 'changed' | 'unknown';
  /** Null if no scenes were compared. */
  page: 'same' | 'differs' | null;
  reshaped: number;
  differences: Change[];
  /** What differs behind the page. */
  mismatches: Change[];
  doubts: string[];
  /** The kinds of pin that ran. */
  kinds: { kind: string; tests: number }[];
}

export interface RebindReport {
  files: string[];
  matched: { function: string; file: string; name: string; evidence: string }[];
  ambiguous: { function: string; maps: string[] }[];
  unmatched: string[];
}

/** What could become one module. */
export interface Group {
  name: string;
  functions: string[];
  /** The state that it owns. */
  variables: string[];
  constants: string[];
  lines: { file: string; first: number; last: number }[];
  /** The names of earlier groups. */
  needs: string[];
  tangledWith: string[];
  branches: number;
  branchesTaken: number;
  /** From 0 to 1. */
  coverage: number;
  untested: string[];
}

export interface ShownFunction {
  id: string;
  file: string;
  line: number;
  reason: string | null;
  cases: { id: string; tape: string; call: string; result: string; notes: string[]; accepted: string | null }[];
}

export interface StubOptions {
  regenStale?: boolean;
  symbol?: Many;
  modulePrefix?: string;
}

export interface StubReport {
  written: string[];
  /** Files that were edited, and so left as they are. */
  skipped: string[];
  toolingGaps: { reason: string; path: string; symbol: string | null; message: string }[];
}

export interface MutateOptions {
  filter?: string;
  /** A git ref, or the file of a diff. */
  inDiff?: string;
  sample?: number;
  seed?: number;
  mutant?: Many;
  shard?: Shard;
  patches?: string;
  probes?: string;
  target?: string;
  function?: string;
  corpus?: string;
  minScore?: number;
  saveBaseline?: boolean;
  strengthen?: boolean;
  recordedOnly?: boolean;
  equivalent?: Many;
  reason?: string;
  lenient?: boolean;
  verbose?: boolean;
}

export interface MutationReport extends Record<'caught' | 'stateOnly' | 'missed' | 'notRun' | 'skipped' | 'equivalent', number> {
  /** A percentage of the mutants that tests reach. */
  score: number | null;
  mutants: {
    id: string;
    file: string;
    loc: Loc;
    replacement: string;
    operator: string;
    function: string | null;
    verdict: 'caught' | 'missed' | 'not-run' | 'skipped' | 'equivalent';
    diff: string;
    caughtBy?: string;
    message?: string;
  }[];
}

export interface ShadowOptions extends LaunchOptions {
  candidate: Many;
  states?: Many;
  live?: boolean;
  after?: string;
  sample?: number | `${number}%`;
  recheck?: number;
  keep?: boolean;
  lenient?: boolean;
}

type CallCounts = Record<'compared' | 'mismatched' | 'noise' | 'inconclusive' | 'notCompared', number>;

export interface ShadowReport extends CallCounts {
  loadError: string | null;
  functions: ({ id: string; location: string | null; edited: boolean; causedBy: string[] } & CallCounts)[];
}

export interface ReportOptions {
  format?: 'html' | 'junit' | 'markdown' | 'github' | 'lcov' | 'stryker';
  output?: string;
  lenient?: boolean;
  merge?: boolean;
  minScore?: number;
  chrome?: string;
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
export function verify(
  workspace: string,
  options?: {
    browser?: boolean;
    explore?: number;
    seed?: number;
    base?: string;
    failUntested?: boolean;
    shard?: Shard;
    jobs?: number;
    chrome?: string;
  },
): Promise<Result<Verification>>;
export function capture(
  workspace: string,
  options?: CaptureOptions & { shard?: Shard; dryRun?: boolean; sceneOnly?: boolean; baseline?: boolean; reason?: string },
): Promise<Result<CaptureReport>>;
export function generateReplay(workspace: string, options?: GenerateOptions & { shard?: Shard; merge?: boolean }): Promise<Result<GenerateReport>>;
export function replay(
  workspace: string,
  options?: {
    strict?: boolean;
    lenient?: boolean;
    filter?: string;
    case?: Many;
    changed?: boolean;
    cached?: boolean;
    base?: string;
    shard?: Shard;
  },
): Promise<Result<ReplayReport>>;
export function rebind(
  workspace: string,
  options: { map?: Many; auto?: Many; mapProperty?: Many; dryRun?: boolean; yes?: boolean },
): Promise<Result<RebindReport>>;
export function accept(
  workspace: string,
  options: { reason: string; case?: Many; function?: Many; all?: boolean; chrome?: string },
): Promise<Result<{ accepted: string[]; refused: Failure[]; commitLine: string | null }>>;
export function undo(workspace: string): Promise<Result<{ job: string; files: string[] }>>;
export function cuts(workspace: string, options?: {}): Promise<Result<{ groups: Group[]; loadError: string | null }>>;
export function show(workspace: string, options?: { function?: string }): Promise<Result<{ functions: ShownFunction[] }>>;
export function init(workspace: string, options?: { skill?: boolean | string }): Promise<Result<{ found: string } & Record<'bundles' | 'written' | 'kept' | 'advice', string[]>>>;
export function record(
  workspace: string,
  options: LaunchOptions & { state: string; after?: string; from?: string; saveLogin?: string; playwright?: false },
): Promise<Result<{ id: string; steps?: Record<string, unknown>[] }>>;
export function recordPlaywright(
  workspace: string,
  options?: LaunchOptions & { arguments?: string[] },
): Promise<Result<{ states: { id: string }[]; leftOut: { test: string; reason: string }[]; variables: string[]; notes: string[] }>>;
export function explore(
  workspace: string,
  options?: LaunchOptions & { seconds?: number; allowRemote?: boolean; allowWrites?: boolean },
): Promise<Result<{ addedStates: string[]; functionsBefore: number; functionsAfter: number; actions: number }>>;
export function stubPure(
  workspace: string,
  options?: StubOptions & { bundle?: Many; explain?: boolean },
): Promise<Result<StubReport & { pureFunctionCount: number; testCount: number; drifted: string[] }>>;
export function verifyPure(
  workspace: string,
  options?: { case?: Many; cached?: boolean },
): Promise<Result<ReplayReport>>;
export function stubStates(
  workspace: string,
  options?: StubOptions & LaunchOptions & { baseline?: boolean; jobs?: number },
): Promise<Result<StubReport & { taken: string[]; removed: string[] }>>;
export function verifyStates(
  workspace: string,
  options?: LaunchOptions & { states?: Many; case?: Many; jobs?: number; cached?: boolean },
): Promise<Result<ReplayReport>>;
export function mutate(workspace: string, options?: MutateOptions): Promise<Result<MutationReport>>;
export function shadow(workspace: string, options: ShadowOptions): Promise<Result<ShadowReport>>;
export function report(
  workspace: string,
  options?: ReportOptions,
): Promise<Result<{ output: string | null; text: string | null; replay: ReplayReport | null; verify: Verification | null; mutate: MutationReport | null }>>;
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
): Promise<Result<{ recorded: ProbeVerdict[]; unstable: ProbeVerdict[]; threw: string[] }>>;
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
