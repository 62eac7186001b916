// Emitted from the types of crates/tracepin-format by its test `declarations`. Change those, and run it.

declare namespace Format {
  /** What edited code did in one step. */
  type Activity = {
    ran: number[];
    /** Those that passed other values to a function which takes the same. */
    passers: number[];
    effects: LoneEffect[];
  };

  /** A worker's verdict on a case, a boot or a state replay. */
  type Answer = {
    /** Set in the line that announces a case, which has nothing else. */
    start?: string;
    case?: string;
    verdict?: Verdict;
    /** The first difference or doubt, on one line. */
    message?: string;
    /** Each distinct difference, in the order of the run. An inconclusive answer may have some too. */
    differences?: Difference[];
    /** There may be more: the run could not go on, or there were too many. */
    partial?: boolean;
    /** What kept the comparison from being whole. An inconclusive answer has at least one. */
    causes?: Cause[];
    /** The recorded ids of functions that the case needs and today's code lacks. */
    missing?: string[];
    /** Today's code did not load. Every case then has the same message. */
    load?: boolean;
    /** The case failed, and read a variable or an object that the boot left different. */
    readsBoot?: boolean;
    /** For a failed boot, what only today's code makes at load time. */
    extraLoad?: string;
    /** The catalog indexes of today's functions that ran. */
    reached?: number[];
    /** For a boot, a hash of all that it left, unless some of that cannot be read. */
    digest?: string;
    /** How many differences each rule of the tolerance let pass. */
    tolerated?: Record<string, number>;
    leniencies?: {
      "accessor-for-data"?: number;
      "cut-tape"?: number;
      "engine-wording"?: number;
      "extra-random"?: number;
      "function-form"?: number;
      "function-layout"?: number;
      helper?: number;
      "lifted-closure"?: number;
      "locale-order"?: number;
      "module-marker"?: number;
      "moved-between-scripts"?: number;
      "old-recording"?: number;
      "one-sided-variable"?: number;
      "opaque-function"?: number;
      "recorded-boot"?: number;
      "repeated-clock"?: number;
      stack?: number;
      "unmatched-function"?: number;
      unsteady?: number;
      "wrapped-callback"?: number;
    };
    /** With `accept`, what would make it pass, unless that needs a new answer of the host's. */
    accepted?: Expectation;
    /** The readable lines of an accepted case. */
    result?: string;
    notes?: string[];
    usage?: Usage;
  };

  /** The state at the moment when a call returned. It has nodes of its own. */
  type AtReturn = {
    /** How many steps of the tape it had taken. */
    taken: number;
    variables?: Record<string, Value>;
    changes?: Record<string, Change>;
    nodes?: Node[];
  };

  /** A recorded call whose text may be varied. */
  type Base = {
    function: string;
    ordinal: number;
    /** Which argument is the text. */
    position: number;
    /** It came from a field that takes no line break. */
    oneLine: boolean;
    given: Given;
    /** Equal for calls that differ only in their text. */
    key: string;
  };

  /** One accepted difference in the heap, as it was shown. */
  type BootChange = {
    where: string;
    recorded: string;
    replayed: string;
    /** A hash of today's value, which `replayed` may show only in part. */
    digest?: string;
  };

  /** The accepted changes to a boot. */
  type BootChanges = {
    effects: Deviation[];
    data: BootChange[];
  };

  /** What a line-up needs to look for lost names. */
  type BootNames = {
    undeclared: Undeclared;
    /** The file of the stored boot, if its test did not come to its end. */
    unfinished: string | null;
  };

  /** A call as a trace previews it. `returned` and `threw` are lists of one. */
  type Call = {
    args: Outgoing[];
    returned?: Outgoing[];
    threw?: Outgoing[];
    effects: number;
    /** No script has changed since, so today's function must give the same result. */
    isOfToday: boolean;
  };

  /** One call to a function that was passed in. */
  type Callback = {
    callee: Value;
    args: Value[];
    /** How many steps of the tape the case had taken. */
    after: number;
    /** The case's own call had returned. */
    later?: boolean;
  };

  type CarvedCase = {
    function: string;
    ordinal: number;
    /** Equal for calls with the same inputs, state, outcome and effects. */
    key: string;
    call: string;
    result: string;
    notes: string[];
    /** The ids of the functions that it entered. */
    reaches: string[];
    given: Given;
    expect: Expect;
  };

  type Carving = {
    dropped: Dropped[];
  };

  /** A text, and the mutants that it catches. An empty line tells that the search goes on. */
  type Caught = {
    text?: string;
    caught?: number[];
  };

  /** Why a comparison could not be finished. */
  type Cause =
    | "missing-function" | "missing-variable"
    /** The code asks the host something that the tape cannot answer. */
    | "unanswered"
    /** The boot ended at such a question, and the case may depend on the rest of it. */
    | "unfinished-boot"
    /** Several of today's functions could be the recorded one. */
    | "ambiguous-function"
    /** Today's boot has no object for a recorded one. */
    | "missing-object"
    /** The code reads an object or a variable that the recorded call did not. */
    | "stub"
    /** It reads state that changes after the boot, and is not in the case. */
    | "stale-state"
    /** It gives an object from the boot where the recorded call made one. */
    | "shared-object"
    /** The state cannot be stored or built, such as a running generator. */
    | "unstorable"
    /** Code in the page's markup has been edited. */
    | "edited-markup"
    /** The run has left the tape too often to go on. */
    | "lost-place"
    /** The code hangs, or ends its worker. */
    | "hang"
    /** It throws while it loads. */
    | "load"
    /** The worker gave no verdict. */
    | "worker";

  /** How an object differs from what it was. Fields mean what they do in a node. */
  type Change = {
    proto?: Value;
    /** Those that were set or added. */
    props?: Record<string, Value>;
    flags?: Record<string, number>;
    removed?: string[];
    /** All its keys, if one has moved. */
    order?: string[];
    closed?: boolean;
    /** The new number of items, or of a buffer's bytes. */
    length?: number;
    /** By index. */
    items?: Record<string, Value>;
    itemFlags?: number;
    inner?: Value;
    /** Where a buffer's changed bytes start, and those bytes in base64. */
    offset?: number;
    bytes?: string;
  };

  type Checked = {
    rows: CheckedRow[];
    tolerated: Record<string, number>;
    leniencies: {
      "accessor-for-data"?: number;
      "cut-tape"?: number;
      "engine-wording"?: number;
      "extra-random"?: number;
      "function-form"?: number;
      "function-layout"?: number;
      helper?: number;
      "lifted-closure"?: number;
      "locale-order"?: number;
      "module-marker"?: number;
      "moved-between-scripts"?: number;
      "old-recording"?: number;
      "one-sided-variable"?: number;
      "opaque-function"?: number;
      "recorded-boot"?: number;
      "repeated-clock"?: number;
      stack?: number;
      "unmatched-function"?: number;
      unsteady?: number;
      "wrapped-callback"?: number;
    };
  };

  type CheckedRow = {
    args?: string;
    /** None if it passed. */
    message?: string;
    differences?: Difference[];
    /** The row that would pass. */
    today?: string;
  };

  type Chosen = {
    rows: string[];
    /** How a recorded call differs from a run of the function alone. */
    contradiction?: string;
  };

  /** The arguments stay text, since JavaScript reads `-0` and lone surrogates as Rust does not. */
  type CorpusCase = {
    id: unknown;
    args: unknown[] | null;
    kwargs: unknown;
  };

  /** What the calls that matched in step cost, those inside them included. A step is a call or a branch. */
  type Cost = {
    calls: number;
    /** How many of them took the candidate much longer. */
    slower: number;
    originalSteps: number;
    candidateSteps: number;
    originalMs: number;
    candidateMs: number;
  };

  type Counted = {
    id: string;
    /** For each call site, how many calls ended in each way. */
    sites: [number, Record<string, number>][];
    cost: Cost;
  };

  /** Data that the host made and handed over, such as parsed JSON. */
  type Data =
    | [tag: "a", ...items: Incoming[]]
    /** Keys and values in turn. */
    | [tag: "o", ...entries: Incoming[]]
    /** Each entry is a list of a key and a value. */
    | [tag: "m", ...entries: Incoming[]]
    | [tag: "set", ...entries: Incoming[]]
    | [tag: "d", time: Incoming]
    | [tag: "re", source: string, flags: string]
    /** With keys and values in turn. A `stack` that is an error of the app's stands for that error's stack. */
    | [tag: "e", name: string, message: string, ...entries: Incoming[]]
    | [tag: "p"]
    | [tag: "b", name: string, base64: string];

  /** What an effect's text leaves out of the object in one slot. */
  type Detail =
    | [tag: "function", slot: number, id: string]
    /** An error's message; null if the engine worded it. */
    | [tag: "message", slot: number, message: string | null]
    /** A hash of all that it holds. */
    | [tag: "digest", slot: number, hash: string];

  /** Where a run left the tape. An effect that is missing or extra has null on one side. */
  type Deviation = {
    at: number;
    recorded: string | null;
    replayed: string | null;
  };

  /** One way in which today's code did something else. */
  type Difference = {
    kind: DifferenceKind;
    where: string;
    recorded: string;
    replayed: string;
    /** The last part of `where`, as it is stored: a property's key, an index or a variable's id. */
    key?: string;
    /** The effect on each side that has one, the recorded first. */
    effects?: Effect[];
  };

  type DifferenceKind =
    | "key-added" | "key-removed" | "key-order" | "other-function" | "effect-missing" | "effect-extra"
    /** Another number, text or flag in the same place, or other bytes. */
    | "primitive"
    /** Another kind of value or container, or another class. */
    | "other-kind"
    /** Another number of items. */
    | "length"
    /** A property is writable, enumerable or configurable on one side only, or an object is frozen on one. */
    | "attributes"
    /** Another object, or one object where there were two, or the reverse. */
    | "aliasing"
    /** A name is gone that code which no state runs still needs, in the app or outside it. */
    | "lost-name"
    /** The recorded call changed this, and today's leaves it alone. */
    | "write-missing"
    /** The reverse. */
    | "write-extra"
    /** A throw for a return, another class of error, a promise that settles otherwise, or other unhandled rejections. */
    | "outcome"
    /** Other calls to a function that was passed in, or to one that settles a promise. */
    | "callbacks"
    /** The same work, on the other side of the call's return. */
    | "timing"
    /** The same member of the same host object, with other arguments. */
    | "effect-arguments"
    /** Another member or object in its place. */
    | "other-effect";

  /** A call that the runs in step could not settle. */
  type Doubt = {
    function: string;
    ordinal: number;
    site: number;
    steps: number;
    /** The candidate made the same call, and did something else. */
    differs: boolean;
    /** No call around it matched. */
    mustPass: boolean;
    /** What the candidate threw, where the original returned. */
    threw?: string;
  };

  /** A wanted call that gave no case. */
  type Dropped = {
    function: string;
    ordinal: number;
    reason: string;
  };

  /** One side of a difference in effects. */
  type Effect = {
    /** Its place on the tape. */
    step: number;
    /** The class of its target. */
    interface: string;
    member: string;
    /** Whether scenes show what it does. */
    observed: boolean;
  };

  /** A question or an effect. Its target is a host object's id, or `like <id>` for all that have that prototype. */
  type Exchange =
    | [tag: "get", target: Plain, key: string]
    | [tag: "has", target: Plain, key: string]
    | [tag: "keys", target: number, key: string]
    | [tag: "describe", target: number, key: string]
    /** A fact: the app has added a property of this name to a host object. */
    | [tag: "expando", target: Plain, key: string]
    /** A fact: the `maxLength` of a field that takes any text. */
    | [tag: "field", target: number, key: string]
    /** A fact: where an element was when a step ended, as `/1/0`, and whether it was shown. Null if it was in no document. Told of each that has a listener, or an effect that scenes do not show. */
    | [tag: "place", target: number, key: string]
    /** A fact: the `on…` attributes when a step ended, each a list of those two, its event and its code. */
    | [tag: "attributes", target: number, key: string]
    /** A fact: what `toString` says of a function of the host's that is not built in. */
    | [tag: "source", target: number, key: string]
    /** A method of the language whose result depends on the locale. */
    | [tag: "local", target: number, key: string, args: Outgoing[]]
    /** For a listener, with the effect that first handed it to this target. */
    | [tag: "call", target: number, key: string, args: Outgoing[], ...first: number[]]
    | [tag: "new", target: number, key: string, args: Outgoing[]]
    | [tag: "set", target: number, key: string, args: Outgoing[]]
    | [tag: "delete", target: number, key: string, args: Outgoing[]]
    | [tag: "import", target: number, key: string, args: Outgoing[]]
    /** The first read since the last step that made the browser compute styles or layout. */
    | [tag: "layout", target: number, key: string, args: Outgoing[]]
    /** How a turn ended. */
    | [tag: "return", target: number, key: string, args: Outgoing[]]
    | [tag: "throw", target: number, key: string, args: Outgoing[]]
    /** What another frame's script got. */
    | [tag: "share", target: number, key: string, args: Outgoing[]]
    /** What an expression of the states file gave, as JSON. */
    | [tag: "snapshot", target: number, key: string, args: Outgoing[]]
    | [tag: "waitUntil", target: number, key: string, args: Outgoing[]]
    /** The rejections that nothing handled. It stands only in a deviation. */
    | [tag: "reject", target: number, key: string, args: Outgoing[]];

  /** What a call did. It has either `returned` or `threw`. Its effects are the steps of its plan. */
  type Expect = {
    returned?: Value;
    threw?: Value;
    /** The outcome of each step of its generator. */
    resumed?: Outcome[];
    /** In version 1, when it called the functions among its arguments. */
    calls?: string[];
    /** Its calls to functions that it was given. */
    callbacks?: Callback[];
    /** The number and a hash of the calls that `callbacks` has no room for. */
    moreCallbacks?: string;
    /** The functions and instances that it handed to the host, by step and slot: `12 0`. */
    handed?: Record<string, Value>;
    /** Its calls to functions that settle a promise: the function and the argument. */
    settled?: [Value, Value][];
    /** By variable id. */
    variables?: Record<string, Value>;
    /** By their joined reference. */
    changes?: Record<string, Change>;
    /** The objects that it made. */
    nodes?: Node[];
    /** How far it had got when it returned, if it went on afterwards. */
    atReturn?: AtReturn;
    /** How many promises it left rejected with no handler, and their reasons. */
    rejections?: number;
    rejected?: Value[];
    /** The accepted changes to its effects. */
    effects?: Deviation[];
    /** What it cost the original. It bounds a run, and is not compared. */
    steps?: number;
  };

  /** What `accept` stores for each kind of test. */
  type Expectation =
    | Expect
    | BootChanges
    | Deviation[];

  type FileDescription = {
    /** For messages. */
    name: string;
    /** The key of its URL. */
    key: string | null;
    goal: FileGoal;
    /** The path of the text that the user wrote. */
    source: string;
    /** The path of each hooked text that was built. */
    code: Record<string, string>;
    tables: Tables;
    /** The file of each static import. */
    requests: number[];
    /** The file of each specifier of `import()` and `require()`. */
    lazy: Record<string, number>;
    /** It imports a name that is not exported. */
    linkError: string | null;
    firstFunction: number;
    firstVariable: number;
  };

  type FileGoal = "script" | "module" | "commonjs" | "json";

  type FreeName = {
    name: string;
  };

  /** A function's id in the recording; null for one that the recording does not have. */
  type FunctionId = string | null;

  /** A call's inputs, the state that it read, and its place on the tape. */
  type Given = {
    /** The function. */
    subject: Value;
    this?: Value;
    args?: Value[];
    /** `new.target`. */
    new?: Value;
    /** What was done with the generator that it returned: `next`, `return` or `throw`, and the argument. */
    resumed?: [string, Value][];
    /** The variables that differ from the boot's: their scope or null for a global, their id and their value. */
    variables?: [Value, string, Value][];
    /** The objects that differ from the boot's, by their joined reference: `b12`, `h3`, `lMath`. */
    changes?: Record<string, Change>;
    /** The objects that were made since the boot. */
    nodes?: Node[];
    /** Of the boot's nodes that ever change, those that it read and found as the boot left them. */
    unchanged?: number[];
    /** Of the boot's variables and the built-ins that ever change, those that it read. */
    read?: string[];
    tape?: TapePlace;
    /** The call was made during the boot. */
    boot?: boolean;
    /** The case ends when the call returns. */
    sync?: boolean;
    /** The recorded call had another text. */
    variation?: boolean;
  };

  /** Why the use of a name throws. */
  type Hazard =
    /** Its file does not declare it, and no code makes it or asks whether it exists. The host may still have it. */
    | "undeclared"
    /** A constant or an import is assigned to. */
    | "constant"
    /** A `let`, a `const` or a class is used before its declaration. */
    | "early"
    /** An arrow function uses the `this` of the top level, which is the window or nothing. */
    | "receiver";

  /** What the syntax says about the edits. Functions go by their recorded ids. */
  type Hints = {
    edited: string[];
    /** Those that are called in another way. */
    signatures: string[];
    /** Those that today's code no longer mentions. */
    unused: string[];
    /** Those with a case that did not pass. */
    watched: string[];
    /** Those with any case, which some state has run. */
    tested: string[];
    /** The names that code of a new form uses. */
    touched: string[];
    /** For each recorded name, what may stand for it today, the likeliest first. */
    guesses: Record<string, string[]>;
    libraries: Library[];
    /** All the names in the recorded code, and all in today's. */
    mentioned: string[][];
  };

  type Home =
    /** By its name. */
    | {
      file: string;
    }
    /** By its key. */
    | {
      page: string;
    };

  type HostKind = "object" | "function" | "array";

  /** What the runs in step found. */
  type InStep = {
    functions: Counted[];
    doubts: Doubt[];
    /** The first way in which the candidate left the tape. */
    finding?: Answer;
    /** The same for the original's second run. */
    unsteady?: string;
    masked: Record<string, number>;
    leniencies: {
      "accessor-for-data"?: number;
      "cut-tape"?: number;
      "engine-wording"?: number;
      "extra-random"?: number;
      "function-form"?: number;
      "function-layout"?: number;
      helper?: number;
      "lifted-closure"?: number;
      "locale-order"?: number;
      "module-marker"?: number;
      "moved-between-scripts"?: number;
      "old-recording"?: number;
      "one-sided-variable"?: number;
      "opaque-function"?: number;
      "recorded-boot"?: number;
      "repeated-clock"?: number;
      stack?: number;
      "unmatched-function"?: number;
      unsteady?: number;
      "wrapped-callback"?: number;
    };
  };

  /** A value that the host gives to the app. */
  type Incoming =
    | Plain
    | [tag: "u"]
    | [tag: "n", text: string]
    | [tag: "i", digits: string]
    | [tag: "s", name: string]
    | [tag: "h", id: number]
    | [tag: "l", name: string]
    /** One of the tape's `values`. */
    | [tag: "v", id: number]
    /** One of the app's own, by the effect that handed it over and its place among that effect's objects. */
    | [tag: "app", effect: number, slot: number]
    /** A list that has no identity of its own. */
    | [tag: "t", ...items: Incoming[]]
    /** The host has no such property. */
    | [tag: "absent"]
    | [tag: "throw", error: Incoming]
    /** The namespace that an `import()` gave. */
    | [tag: "module"];

  /** Large inputs and outputs go by path. A file whose name ends in `.gz` is gzipped. */
  type Job =
    /** Folds the recorder's lines into a tape, and runs the original on it. Gives a `Survey`. */
    | {
      job: "survey";
      program: string;
      trace: string;
      tape: string;
    }
    /** Writes a `CarvedCase` for each wanted call, and the boot unless that exists. Gives a `Carving`. */
    | {
      job: "carve";
      program: string;
      tape: string;
      boot: string;
      cases: string;
      tolerance: Tolerance;
      wanted: Record<string, number[]>;
      /** Which of how many jobs this is, from 0. All watch every call, and each tries its share of them alone. */
      slice?: [number, number];
    }
    /** Runs a file of cases. Sends two `Answer` lines for the boot and for each case: its start, then its verdict. */
    | {
      job: "cases";
      program: string;
      tape: string;
      boot: string;
      cases: string;
      tolerance: Tolerance;
      checkBoot: boolean;
      accept: boolean;
      observe: boolean;
      /** Asks for a hash of all that the boot has left. */
      digest: boolean;
      /** Asks for the branches that the boot and the cases took, as the result. */
      branches: boolean;
      bootAccepted?: BootChanges;
    }
    /** Runs a whole tape. Gives an `Answer`. */
    | {
      job: "state";
      program: string;
      tape: string;
      tolerance: Tolerance;
      accept: boolean;
      /** Asks for the branches that it takes, as `usage`. It then runs the code for `cases`. */
      branches: boolean;
      accepted?: Deviation[];
    }
    /** Lines two recordings of one page load up. Gives a `Lineup`. */
    | {
      job: "lineup";
      recorded: Recorded;
      today: Recorded;
      /** A file of `Hints`. */
      hints: string;
      /** The steps before it are those of a state that is lined up too. */
      firstStep: number;
      boot: BootNames | null;
    }
    /** Runs two programs in step. Sends an empty line once a second, and gives an `InStep`. */
    | {
      job: "shadow";
      original: string;
      candidate: string;
      tape: string;
      subjects: Subject[];
      tolerance: Tolerance;
      sample: number;
      recheck: number;
    }
    /** Runs each test with no mutant, and sends a `Reached` for it. */
    | {
      job: "reach";
      tests: TapeFiles;
      mutants: number;
      state: boolean;
      lenient: boolean;
    }
    /** Runs each mutant's tests up to the first that fails. Sends `TrialLine`s. */
    | {
      job: "trials";
      tests: TapeFiles;
      trials: Trial[];
      lenient: boolean;
    }
    /** Finds the calls in which a mutant would compute something else. Gives them as a carving wants them. */
    | {
      job: "infections";
      program: string;
      tape: string;
      /** By function id. */
      mutants: Record<string, number[]>;
    }
    /** Finds the original's calls of these functions whose text may be varied. Gives a list of `Base`s. */
    | {
      job: "bases";
      tests: TapeFiles;
      functions: string[];
    }
    /** Looks for texts that catch these mutants. Sends `Caught` lines, and gives a `SearchLeft`. */
    | {
      job: "vary";
      tests: TapeFiles;
      base: Base;
      mutants: number[];
      seed: number;
      /** How many it may take. */
      steps: number;
      left: SearchLeft;
    }
    /** Writes a `CarvedCase` of the original for each text. */
    | {
      job: "expectations";
      tests: TapeFiles;
      variations: [Base, string[]][];
    }
    /** Looks for variations of these cases on which `tests.program` differs from the original. Gives a `Told`. */
    | {
      job: "tell";
      original: string;
      tests: TapeFiles;
      seed: number;
      /** Of CPU time. */
      seconds: number;
    }
    /** Chooses the rows of a table. Gives a `Chosen`. */
    | {
      job: "table";
      slice: Slice;
      /** The rows that the table has. */
      kept: string[];
      calls: Call[];
      /** Whether to try inputs that no trace has. */
      explores: boolean;
    }
    /** Runs the rows of a table. Gives a `Checked`. */
    | {
      job: "rows";
      code: string;
      rows: string[];
      tolerance: Tolerance;
    }
    /** Runs a probe or a corpus. Gives a `ProbeAnswer`. */
    | {
      job: "run";
      source: Source;
      tolerance: Tolerance;
    }
    /** Compares two such runs. Gives a `ProbeAnswer`. */
    | {
      job: "compare";
      recorded: ProbeResult[];
      replayed: ProbeResult[];
      tolerance: Tolerance;
    };

  /** What kind of object a node is. A node with no kind is an ordinary object. */
  type Kind =
    | "object" | "array" | "arguments" | "map" | "set" | "weakmap" | "weakset" | "date" | "regexp" | "error" | "promise" | "boxed" | "buffer" | "proxy" | "function" | "bound"
    /** A typed array or a `DataView`. */
    | "view"
    /** A function that was made from text. */
    | "compiled"
    /** A function that the engine made. */
    | "native"
    /** A function that settles a promise. */
    | "settler"
    /** What the app has added to an object of the host's. */
    | "host"
    /** A generator, an iterator or a `WeakRef`. */
    | "opaque"
    /** An object that the recorded call never looked into. */
    | "stub"
    /** The variables that closures share. */
    | "scope";

  /** A named rule by which a comparison lets something pass. `docs/limits.md` explains each. */
  type Leniency = "engine-wording" | "stack" | "function-layout" | "function-form" | "helper" | "lifted-closure" | "unmatched-function" | "wrapped-callback" | "opaque-function" | "one-sided-variable" | "accessor-for-data" | "module-marker" | "moved-between-scripts" | "unsteady" | "extra-random" | "repeated-clock" | "locale-order" | "cut-tape" | "recorded-boot" | "old-recording";

  /** Code that the app calls and nobody has edited, or that is gone or upgraded as a whole. */
  type Library = {
    functions: string[];
    variables: string[];
    /** The names that only libraries mention. */
    names: string[];
    isGone: boolean;
    /** If it is another release today, its file. The new functions there are its own too. */
    upgradedFile: string | null;
  };

  /** What the line-up of one page load found. A function's number is its index in today's catalog. */
  type Lineup = {
    /** Why it did not come to the end. */
    stopped?: string;
    mismatches: Mismatch[];
    /** Whether the state differed like for like once the scripts had loaded. */
    bootDiffers: boolean;
    /** One for each step. */
    steps: Activity[];
    shares: Share[];
    moves: Move[];
    /** The names of state that has another form today. */
    reshaped: string[];
    /** The functions whose callers pass something else. */
    otherArguments: string[];
    /** Those among them that get an object where they got none, or the reverse. */
    otherKinds: string[];
    /** Those with a call that was compared. */
    compared: string[];
    /** A recorded function that was not matched, and the new one that stands for it. */
    pairs: [number, number][];
    /** Which of the hints' libraries are gone, or are called in another way. */
    looseLibraries: number[];
    /** The program-wide numbers of the branches that the recorded code took, and of those that today's did. */
    branches: number[][];
    /** Today's functions that ran. */
    ran: number[];
    /** Those that also stand for a recorded function which no state ran. */
    heirs: number[];
  };

  /** An effect that only one side has. */
  type LoneEffect = {
    function: number;
    words: string;
    /** The other side uses the same member, with other arguments. */
    hasCounterpart: boolean;
  };

  type Mask =
    /** Hides the value of every property with this name. */
    | {
      key: string;
    }
    /** Hides the parts of strings that this JavaScript regular expression matches. */
    | {
      pattern: string;
    };

  /** What differs like for like. */
  type Mismatch = {
    step: number;
    where: string;
    /** What the code calls the place. */
    names: string[];
    /** The function that was seen to make it. */
    function?: number;
    recorded: string;
    replayed: string;
  };

  type MisusedName = {
    name: string;
    /** In words. */
    users: string;
    hazard: Hazard;
  };

  /** State that was found in another place. */
  type Move = {
    recorded: string;
    today: string;
    /** It is a property of the same object. */
    isRename: boolean;
    /** How often the two held the same value. */
    agreed: number;
  };

  /** One object, one level deep. */
  type Node = {
    kind?: Kind;
    /** Left out where it is the usual one for the kind. */
    proto?: Value;
    /** By key, in order. A symbol is `@@` and its name, so a private field is `@@#name`. */
    props?: Record<string, Value>;
    /** For each property that is not plain, the sum of 1 (not writable), 2 (not enumerable) and 4 (not configurable). */
    flags?: Record<string, number>;
    /** It takes no new property. */
    closed?: boolean;
    /** The elements of an array or a set, the keys and values of a map in turn, or what an iterator has left. */
    items?: Value[];
    /** The flags of a closed array's elements. */
    itemFlags?: number;
    /** A date's time, a buffer's bytes in base64, or a sparse array's length. */
    inner?: Value;
    /** What a boxed primitive holds. */
    primitive?: Value;
    /** A regular expression's source and flags. */
    pattern?: [string, string];
    /** A view's class, and where it lies in its buffer. */
    type?: string;
    buffer?: Value;
    offset?: number;
    count?: number;
    /** In a probe's result, a view has its own length and bytes in place of a buffer. */
    length?: number;
    bytes?: string;
    /** A Proxy's target and handler, or a bound function's target, receiver and arguments. For a function that a compiled one returned: that one, its receiver and its arguments. */
    parts?: Value[];
    /** The arguments of `Function` that made a compiled function. With `parts`, the keys that lead to it from the result. */
    texts?: string[];
    id?: FunctionId;
    /** The scope that a function closes over. */
    scope?: Value;
    /** The scope around a scope. */
    parent?: Value;
    /** By variable id: those of a scope, or those that a new function captured. */
    vars?: Record<string, Value>;
    /** Where a method's `super` leads. */
    above?: Value;
    /** The class whose `prototype` it is. */
    prototypeOf?: Value;
    fulfilled?: Value;
    rejected?: Value;
    /** For a promise that was settled after the call began: how many others were settled before it. */
    later?: number;
    /** The kind of object that a stub stands for. */
    of?: Kind;
    /** Today's boot made it, and not the call. */
    shared?: boolean;
  };

  /** How a call ended. */
  type Outcome = {
    returned?: Value;
    threw?: Value;
  };

  /** A value that the app gives to the host. */
  type Outgoing =
    | Plain
    | [tag: "u"]
    | [tag: "n", text: string]
    | [tag: "i", digits: string]
    | [tag: "s", name: string]
    /** With a hash of each buffer that it shares with the app. */
    | [tag: "h", id: number, ...hashes: number[]]
    | [tag: "a", ...items: Outgoing[]]
    /** Keys and values in turn. */
    | [tag: "o", ...entries: Outgoing[]]
    | [tag: "m", ...entries: Outgoing[]]
    | [tag: "set", ...items: Outgoing[]]
    | [tag: "d", time: Outgoing]
    | [tag: "re", text: string]
    /** The message is null for the classes of error that engines make. */
    | [tag: "e", name: Outgoing, message: Outgoing]
    | [tag: "p"]
    | [tag: "f"]
    | [tag: "x"]
    /** A few numbers, or their hash. */
    | [tag: "b", name: string, size: number, ...content: Outgoing[]]
    | [tag: "hash", hash: number]
    /** An object that stands earlier in the same exchange. */
    | [tag: "again", slot: number]
    /** Past a limit of depth or size. */
    | [tag: "…", ...length: number[]];

  /** A value that JSON has as it is. */
  type Plain =
    | null
    | boolean
    | number
    | string;

  /** It goes in a file, because the code under test may print, and it is written again at each stage. */
  type ProbeAnswer = {
    error?: string;
    name?: string;
    results?: ProbeResult[];
    /** Each difference, in words. */
    drift?: string[];
    masked?: Record<string, number>;
    leniencies?: {
      "accessor-for-data"?: number;
      "cut-tape"?: number;
      "engine-wording"?: number;
      "extra-random"?: number;
      "function-form"?: number;
      "function-layout"?: number;
      helper?: number;
      "lifted-closure"?: number;
      "locale-order"?: number;
      "module-marker"?: number;
      "moved-between-scripts"?: number;
      "old-recording"?: number;
      "one-sided-variable"?: number;
      "opaque-function"?: number;
      "recorded-boot"?: number;
      "repeated-clock"?: number;
      stack?: number;
      "unmatched-function"?: number;
      unsteady?: number;
      "wrapped-callback"?: number;
    };
  };

  /** What a probe, or one line of a corpus, gave. Every object in it is new. */
  type ProbeResult = {
    id?: unknown;
    returned?: Value;
    threw?: Value;
    nodes?: Node[];
  };

  type ProgramDescription = {
    /** Changes with any source. */
    digest: string;
    files: FileDescription[];
    /** For each entry of the program's catalog, the recorded id that it matches. */
    functions: (string | null)[];
    variables: (string | null)[];
    /** Each function's own id, for messages. */
    labels: string[];
    scripts: Record<string, Record<string, number[]>>;
    /** Files that a test names and no page loads. They run after the boot. */
    extra: number[];
    /** Renamed properties, as `{recorded: today}`. */
    properties: Record<string, string>;
    /** For the catalog index of a class, its renamed private names, as `{today: recorded}`. */
    privates: Record<string, Record<string, string>>;
    undeclared: Undeclared;
  };

  /** The switches that one test passes with no mutant. */
  type Reached = {
    test: Slot;
    /** Why it is red. */
    message?: string;
    steps: number;
    /** The mutants that would have computed the same. */
    reached: number[];
    /** The others. */
    infected: number[];
  };

  /** One version of the code, and its recording of one page load. */
  type Recorded = {
    program: string;
    /** A tape, or the recorder's lines if its name ends in `.jsonl`. */
    tape: string;
    /** How far the tape had come at the end of each step. */
    stepEnds: number[];
  };

  type Resumable = "async" | "generator" | "asyncGenerator";

  /** What a host function does, beyond being an effect. `runtime-js/host/rules.js` gives them out. */
  type Role =
    /** It leaves the host as it was, so it is no effect. */
    | "read"
    /** It makes the browser compute styles or layout. */
    | "layout"
    /** It gives an object whose reads do that. */
    | "computesStyle"
    /** It gives a new answer each time, like the clock. */
    | "series"
    /** It matters whether its callback is the same as in an earlier call. */
    | "listener"
    /** The host does nothing with what its callback returns. */
    | "ignoresResult"
    /** It copies its arguments, instances included. */
    | "clones"
    /** It writes to the console. */
    | "logs"
    /** The host goes on using the buffer that it returns or is given. */
    | "lends"
    /** It never writes into the buffers that it is given. */
    | "keepsBuffers"
    /** It defines a custom element. */
    | "defines"
    /** It is an object or a function of another frame's script. It gets the app's objects by reference. */
    | "shared";

  /** What a search passes on from one base to the next. */
  type SearchLeft = {
    /** To start from. */
    texts: string[];
    /** Of CPU time, since the work of built-ins counts no steps. */
    seconds: number;
  };

  /** What kind of input suits a parameter. */
  type Shape = {
    number: boolean;
    text: boolean;
    truth: boolean;
    list: boolean;
    /** A list or a string. */
    sequence: boolean;
    date: boolean;
    optional: boolean;
    /** How many elements it reads by their position. */
    size: number;
    items: Shape | null;
    fields: Record<string, Shape>;
  };

  /** How many effects were made while an edited function ran, and how many of them have other arguments today. */
  type Share = {
    function: number;
    odd: number;
    all: number;
  };

  /** A pure function with all that it needs. */
  type Slice = {
    /** The body of a function of `$$`, the probes, that returns the subject. */
    code: string;
    /** What its text tells of each parameter. */
    shapes: Shape[];
    /** The source of the strings and patterns in it. */
    words: string[];
    /** A trace has only those arguments of an arrow function that are plain names. */
    arrow: boolean;
  };

  /** How a worker names one of a tape's tests. */
  type Slot =
    | "boot" | "state"
    /** By its line. */
    | number;

  /** What is run: a probe file, or one function over a corpus. */
  type Source =
    | {
      probe: string;
    }
    | {
      target: string;
      function: string;
      cases: CorpusCase[];
    };

  /** An effect, which has `do`, or a turn. */
  type Step = {
    do?: string;
    /** Its result. */
    got?: Incoming;
    /** What the host wrote into the buffers that the call could reach: which, where, and the bytes in base64. */
    wrote?: [number, number, string][];
    /** Which of them it took away. */
    detached?: number[];
    /** What `do` leaves out of the arguments, as the original's offline run found it. */
    details?: Detail[];
    /** It queued the microtask in which mutation observers are called. */
    queues?: boolean;
    turn?: Turn;
    /** The effect that the turn is nested in. */
    in?: number;
    /** Its operands. */
    with?: Incoming[];
    /** The turn came before the microtasks of the one before it. */
    atOnce?: boolean;
    /** The effect whose microtask the turn ran in. */
    queuedBy?: number;
    /** The script ended with an error. */
    throws?: boolean;
  };

  /** A list that the lists of several files are stored against. Each then holds only the items that differ. */
  type StoredBase = {
    /** From the folder of the file that names it. */
    file: string;
    /** Of the whole list. */
    length: number;
    /** The index of each item that differs. */
    own: number[];
  };

  /** The original's heap after one tape's boot. Cases refer into it, and replay walks it beside today's. */
  type StoredBoot = {
    /** Objects, then scopes. */
    nodes: Node[];
    /** By variable id. */
    globals: Record<string, Value>;
    /** What the app handed to the host, by its name on the tape. */
    callbacks: Record<string, Value>;
    /** For a host object's id, the node of what the app added to it. */
    hosts: Record<string, number>;
    /** The nodes that change after the boot. */
    changing: number[];
    /** The same for variables, by their ids, and for built-ins, by their joined references. */
    changingVariables: string[];
    /** The version of its own encoding and of its cases'. It is 1 if absent. */
    version?: number;
    /** How the boot changed each built-in. */
    builtins?: Record<string, Change>;
    /** The places that differ between two boots of the original, as `<node> <key>`. */
    unsteady?: string[];
    /** The globals that the app sets and never reads, which are there for other code. */
    exports?: string[];
    /** The functions that those hold for other code, each as the global and its key. */
    offers?: string[][];
    /** In a file only: where its nodes are, if it has most of them in common with other boots. */
    base?: StoredBase;
  };

  /** A function whose calls are compared. */
  type Subject = {
    id: string;
    /** How many arguments both versions name. */
    params: number;
    edited: boolean;
  };

  type Survey = {
    /** Where the original left the tape. */
    divergence?: string;
    /** Its state replay could miss a change: the tape is cut in the middle of a turn, or needs a larger stack. */
    needsBrowser: boolean;
    page: string;
    /** The keys of the scripts that ran. */
    scripts: string[];
    /** The number of calls, by function id. */
    ran: Record<string, number>;
    /** Those that may be worth a case. */
    calls: SurveyedCall[];
  };

  type SurveyedCall = {
    function: string;
    ordinal: number;
    /** What it cost. */
    steps: number;
    boot: boolean;
    /** The branches that it took, its kind of outcome, and whether it had effects. */
    features: string[];
    /** A hash of the primitives among its arguments and result, and of its first effect. */
    values?: number;
    /** It had the least or the greatest value of an argument on its tape. */
    boundary?: boolean;
  };

  /** What the runtime needs to know of a file beside its code. Numbers are the file's own, from 0. */
  type Tables = {
    /** For each function: the byte offsets of its text, and the tracked scope around it. */
    functions: [number, number, number][];
    /** For each async function or generator: which it is. */
    kinds: Record<string, Resumable>;
    /** For each variable: its name and scope, which is -1 for the global object and -2 for an import. */
    variables: [string, number][];
    /** The variables at module scope. */
    moduleVariables: number[];
    /** Each variable that is declared as a function, with that function. */
    declarations: [number, number][];
    /** For each branch: its function, or -1 at the top level. */
    branches: number[];
    /** The requests of `export *`. */
    stars: number[];
    /** The names that it uses and does not declare. */
    freeNames: FreeName[];
  };

  /** An epoch is the number of steps that came before a read. A question or an effect goes by its text: the JSON of an `Exchange` without the outer brackets. */
  type Tape = {
    /** The path of the page or worker. */
    page: string;
    origin: string;
    locale: string;
    timeZone: string;
    /** The host's. */
    globals: string[];
    /** By id: the kind, the prototype, and the class or a function's name. */
    hosts: [HostKind, Incoming, string][];
    values: Data[];
    steps: Step[];
    /** For each question, an epoch, a repetition and an answer in turn. */
    reads: Record<string, Incoming[]>;
    /** The same with no repetition. A fact holds until the next. */
    facts: Record<string, Incoming[]>;
    /** For the clock and for randomness, an epoch and a value in turn. */
    series: Record<string, Plain[]>;
    /** A function of `Math`, its operands and Chrome's result, where Node's differed. */
    rounding: [string, Incoming, Incoming, Incoming][];
    /** How many steps the boot has. */
    boot: number;
    /** How many steps of code the original took. */
    work: number;
    /** The text of each function that the app read, by its id. */
    texts: Record<string, string>;
    /** For each script, the globals that it made, with the keys of those that are objects. */
    defines: Record<string, Record<string, string[] | null>>;
    /** The version of the recorder. It is 1 if absent, and the roles of host functions then follow from their names. */
    version?: number;
    /** In a file only: the runs of steps that it leaves out, each as its start, where it stood before, and its length. */
    repeats?: [number, number, number][];
    /** In a file only: where its values are, if it has many of them in common with other tapes. */
    base?: StoredBase;
    /** By the id of a host function. A call of one that has no role is an effect. */
    roles?: Record<string, Role[]>;
    /** By the id of another frame's built-in, its name in the language. */
    twins?: Record<string, string>;
    /** The newer built-ins that the recording browser did not have. */
    lacks?: string[];
    /** The questions that make the browser compute styles or layout. */
    layoutReads?: string[];
    /** The ids and names of the page's elements after its boot. They are globals too. */
    names?: string[];
    /** How many promises the original left rejected with no handler, and their reasons in words. */
    rejections?: number;
    rejected?: string[];
    /** The page was left while it was recorded. */
    left?: boolean;
    /** That was in the middle of a turn. */
    cut?: boolean;
    /** With its hooks, the original needs more stack than a browser has. */
    deep?: boolean;
  };

  /** What the page writes in a trace's `tape` lines. A survey folds them into a `Tape`. */
  type TapeEvent =
    | [tag: "host", id: number, kind: HostKind, prototype: Incoming, name: string]
    | [tag: "role", id: number, ...roles: Role[]]
    | [tag: "twin", id: number, name: string]
    | [tag: "value", id: number, data: Data]
    | [tag: "read", question: Exchange, answer: Incoming, repetition: number]
    | [tag: "fact", question: Exchange, answer: Incoming]
    | [tag: "layout", question: Exchange]
    | [tag: "series", name: string, value: Plain]
    | [tag: "do", effect: Exchange]
    | [tag: "got", effect: number, result: Incoming]
    | [tag: "wrote", effect: number, which: number, offset: number, base64: string]
    | [tag: "detached", effect: number, which: number]
    /** `parent` is the effect that it is nested in, or -1. */
    | [tag: "turn", parent: number, turn: Turn, ...operands: Incoming[]]
    /** Of the last turn. */
    | [tag: "atOnce"]
    /** The last turn ran in the microtask of this effect. */
    | [tag: "queues", effect: number]
    /** Doubles, four to a call: a function's number, two operands and the result. */
    | [tag: "math", base64: string]
    | [tag: "booted", ...names: string[]]
    | [tag: "leaving"];

  /** The tests of one tape. */
  type TapeFiles = {
    program: string;
    tape: string;
    boot: string;
    cases: string;
    tolerance: Tolerance;
    bootAccepted?: BootChanges;
    /** For its state replay. */
    accepted?: Deviation[];
  };

  /** Where on its tape a call stands. */
  type TapePlace = {
    /** How many steps came before it. */
    at?: number;
    /** The last epoch at which it may read. */
    until?: number;
    /** Its own steps, as pairs of start and end. */
    plan?: number[];
    /** Its values of the clock and of randomness. */
    series?: Record<string, Plain[]>;
    /** How often each question had been asked already. */
    repetitions?: Record<string, number>;
    /** What the app and the host shared already, by its name on the tape. */
    links?: Record<string, Value>;
  };

  /** A recorded call with one value replaced, on which today's function differs from the original. */
  type TellingVariation = {
    /** By its id in the tests. */
    function: string;
    call: string;
    /** The new value and the recorded one, in words. */
    replaced: string;
    /** The new value, as a person would type it. */
    text: string;
    message: string;
  };

  /** How many variations both versions ran, and for some functions one that tells them apart. */
  type Told = {
    variations: number;
    telling: TellingVariation[];
  };

  /** Differences that replay lets pass. There are none by default. */
  type Tolerance = {
    /** Numbers match if they differ by at most half a unit in this decimal place. */
    precision: number | null;
    masks: Mask[];
  };

  type Trial = {
    mutant: number;
    tests: Slot[];
  };

  /** The start of a test, or with a message its failure. Work that is no mutant's starts with an empty one. */
  type TrialLine = {
    mutant?: number;
    test?: Slot;
    message?: string;
    /** The mutant does not load. */
    load?: boolean;
  };

  /** The ways in which the host enters the app. */
  type Turn =
    | "script" | "call"
    /** A promise of the host's settles. */
    | "settle"
    /** A custom element is made. */
    | "construct"
    /** One of its callbacks runs. */
    | "invoke"
    /** The host reads a property of one of the app's instances. */
    | "get"
    /** Code in an `on…` attribute runs. */
    | "handler"
    /** An expression of the states file runs. */
    | "evaluate"
    /** Text runs as global code: that of a timer, or of a script element that the app made. */
    | "text"
    /** Another frame's script does something with one of the app's objects. */
    | "reflect";

  /** What the boot test needs to know to tell whether today's code misses a name. */
  type Undeclared = {
    names: UndeclaredName[];
    /** Beside them, those that are declared, but not as their use needs it. */
    misused: MisusedName[];
    /** Code in a page's attributes has been edited, and a global may have been there only for that. */
    hasEditedHandlers: boolean;
  };

  /** A name that a file or a page's markup uses, and that no script declares. */
  type UndeclaredName = {
    name: string;
    home: Home;
    /** In words. */
    users: string;
    was: Was;
    /** The id of the recorded variable that it meant. */
    variable: string | null;
  };

  /** What an app may use and no tape can hold. The recorder writes a line for each kind that it meets. */
  type Unrecorded =
    | "service-worker" | "worklet" | "wasm"
    /** Code that is made from text, and has to run outside the membrane. */
    | "text"
    /** Garbage collection. */
    | "collection"
    /** Code that runs after `beforeunload`. */
    | "unload"
    /** A pop-up's document has ended, and its opener may still call its functions. */
    | "pop-up";

  /** What a boot or a case used of the code. It is empty unless the job asked to `observe`. */
  type Usage = {
    /** The program's numbers of the branches taken: all in its function's text, and of the others those new to the job. */
    branches?: number[];
    /** The recorded ids of the module variables that it assigned to, or through which it changed an object. */
    changed?: string[];
    /** The call, the result and the notes of a case in full, if its stored lines leave something out. */
    whole?: string[];
  };

  /** A primitive, or a reference to an object. */
  type Value =
    | Plain
    | [tag: "u"]
    /** `-0`, `NaN` or an infinity. */
    | [tag: "n", text: string]
    | [tag: "i", digits: string]
    | [tag: "s", name: string]
    /** A node of the stored boot. */
    | [tag: "b", index: number]
    /** A node of the case's `given`. */
    | [tag: "r", index: number]
    /** A node of the case's `expect`: an object that the call made. */
    | [tag: "new", index: number]
    /** An object of the host's, by its id on the tape. */
    | [tag: "h", id: number]
    /** A built-in, such as `Array.prototype.map`. */
    | [tag: "l", name: string]
    | [tag: "accessor", get: Value, set: Value]
    /** A missing element of an array. */
    | [tag: "hole"]
    /** A variable in its dead zone, or a global that does not exist. */
    | [tag: "unset"];

  type Verdict =
    | "passed" | "failed" | "inconclusive" | "retired"
    /** It no longer fits the form of the code, in a state whose scenes are equal. */
    | "reshaped";

  /** What a name was in the recorded code. */
  type Was =
    | "undeclared" | "variable"
    /** Not needed from outside: a local variable, a global that the code made or asked for, or no name at all. */
    | "unneeded"
    /** Often a wrapper's name for a global. */
    | "parameter"
    /** A variable that has another name today. */
    | "renamed";

  /** How closely a run is watched. */
  type Watch =
    /** Only the membrane and which functions run: for state replays. */
    | "host"
    /** Objects, variables and steps too: for running cases. */
    | "cases"
    /** Each call's inputs and end too: for carving. */
    | "calls"
    /** Writes and call sites too: for shadow runs. */
    | "shadow";
}
