//! The jobs that workers take, and their answers.

pub mod cases;
pub mod lineup;
pub mod mutants;
pub mod probes;
pub mod shadow;
pub mod tables;

use camino::Utf8Path;
pub use cases::{Answer, CarvedCase, Carving, Dropped, Survey, SurveyedCall, Usage, Wanted};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::boot::BootChanges;
use crate::case::ProbeResult;
use crate::config::Tolerance;
use crate::json::Raw;
pub use crate::json::Text;
use crate::tape::Deviation;

/// Large inputs and outputs go by path. A file whose name ends in `.gz` is gzipped.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "job", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Job<'a> {
    /// Folds the recorder's lines into a tape, and runs the original on it. Gives a `Survey`.
    Survey {
        #[schemars(with = "String")]
        program: &'a Utf8Path,
        #[schemars(with = "String")]
        trace: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
    },
    /// Writes a `CarvedCase` for each wanted call, and the boot unless that exists. Gives a `Carving`.
    Carve {
        #[schemars(with = "String")]
        program: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
        #[schemars(with = "String")]
        boot: &'a Utf8Path,
        #[schemars(with = "String")]
        cases: &'a Utf8Path,
        tolerance: &'a Tolerance,
        wanted: &'a Wanted,
        /// Which of how many jobs this is, from 0. All watch every call, and each tries its share of them alone.
        #[serde(skip_serializing_if = "Option::is_none")]
        slice: Option<(usize, usize)>,
    },
    /// Runs a file of cases. Sends two `Answer` lines for the boot and for each case: its start, then its verdict.
    Cases {
        #[schemars(with = "String")]
        program: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
        #[schemars(with = "String")]
        boot: &'a Utf8Path,
        #[schemars(with = "String")]
        cases: &'a Utf8Path,
        tolerance: &'a Tolerance,
        check_boot: bool,
        accept: bool,
        observe: bool,
        /// Asks for a hash of all that the boot has left.
        digest: bool,
        /// Asks for the branches that the boot and the cases took, as the result.
        branches: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<BootChanges>")]
        boot_accepted: Option<&'a RawValue>,
    },
    /// Runs a whole tape. Gives an `Answer`.
    State {
        #[schemars(with = "String")]
        program: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
        tolerance: &'a Tolerance,
        accept: bool,
        /// Asks for the branches that it takes, as `usage`. It then runs the code for `cases`.
        branches: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<Vec<Deviation>>")]
        accepted: Option<&'a RawValue>,
    },
    /// Lines two recordings of one page load up. Gives a `Lineup`.
    Lineup {
        recorded: lineup::Recorded<'a>,
        today: lineup::Recorded<'a>,
        /// A file of `Hints`.
        #[schemars(with = "String")]
        hints: &'a Utf8Path,
        /// The steps before it are those of a state that is lined up too.
        first_step: usize,
        boot: Option<&'a lineup::BootNames<'a>>,
    },
    /// Runs two programs in step. Sends an empty line once a second, and gives an `InStep`.
    Shadow {
        #[schemars(with = "String")]
        original: &'a Utf8Path,
        #[schemars(with = "String")]
        candidate: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
        subjects: &'a [shadow::Subject<'a>],
        tolerance: &'a Tolerance,
        sample: f64,
        recheck: usize,
    },
    /// Runs each test with no mutant, and sends a `Reached` for it.
    Reach { tests: mutants::TapeFiles<'a>, mutants: usize, state: bool, lenient: bool },
    /// Runs each mutant's tests up to the first that fails. Sends `TrialLine`s.
    Trials { tests: mutants::TapeFiles<'a>, trials: &'a [mutants::Trial], lenient: bool },
    /// Finds the calls in which a mutant would compute something else. Gives them as a carving wants them.
    Infections {
        #[schemars(with = "String")]
        program: &'a Utf8Path,
        #[schemars(with = "String")]
        tape: &'a Utf8Path,
        /// By function id.
        mutants: &'a std::collections::BTreeMap<&'a str, Vec<usize>>,
    },
    /// Finds the original's calls of these functions whose text may be varied. Gives a list of `Base`s.
    Bases { tests: mutants::TapeFiles<'a>, functions: Vec<&'a str> },
    /// Looks for texts that catch these mutants. Sends `Caught` lines, and gives a `SearchLeft`.
    Vary {
        tests: mutants::TapeFiles<'a>,
        base: &'a mutants::Base,
        mutants: Vec<usize>,
        seed: usize,
        /// How many it may take.
        steps: u64,
        left: &'a mutants::SearchLeft,
    },
    /// Writes a `CarvedCase` of the original for each text.
    Expectations { tests: mutants::TapeFiles<'a>, variations: &'a [(&'a mutants::Base, Vec<String>)] },
    /// Looks for variations of these cases on which `tests.program` differs from the original. Gives a `Told`.
    Tell {
        #[schemars(with = "String")]
        original: &'a Utf8Path,
        tests: mutants::TapeFiles<'a>,
        seed: u32,
        /// Of CPU time.
        seconds: f64,
    },
    /// Chooses the rows of a table. Gives a `Chosen`.
    Table {
        slice: tables::Slice,
        /// The rows that the table has.
        kept: Vec<&'a str>,
        calls: &'a [tables::Call],
        /// Whether to try inputs that no trace has.
        explores: bool,
    },
    /// Runs the rows of a table. Gives a `Checked`.
    Rows { code: String, rows: Vec<&'a str>, tolerance: &'a Tolerance },
    /// Runs a probe or a corpus. Gives a `ProbeAnswer`.
    Run { source: &'a probes::Source, tolerance: &'a Tolerance },
    /// Compares two such runs. Gives a `ProbeAnswer`.
    Compare { recorded: &'a Raw<Vec<ProbeResult>>, replayed: &'a Raw<Vec<ProbeResult>>, tolerance: &'a Tolerance },
}
