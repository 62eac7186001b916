//! The messages of a line-up, which runs the recorded code and today's side by side, each on its own tape.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Text;
use crate::program::Undeclared;

/// One version of the code, and its recording of one page load.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recorded<'a> {
    #[schemars(with = "String")]
    pub program: &'a Utf8Path,
    /// A tape, or the recorder's lines if its name ends in `.jsonl`.
    #[schemars(with = "String")]
    pub tape: &'a Utf8Path,
    /// How far the tape had come at the end of each step.
    pub step_ends: &'a [usize],
}

/// What a line-up needs to look for lost names.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BootNames<'a> {
    pub undeclared: &'a Undeclared,
    /// The file of the stored boot, if its test did not come to its end.
    #[schemars(with = "Option<String>")]
    pub unfinished: Option<Utf8PathBuf>,
}

/// What the syntax says about the edits. Functions go by their recorded ids.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Hints<'a> {
    pub edited: Vec<&'a str>,
    /// Those that are called in another way.
    pub signatures: Vec<&'a str>,
    /// Those that today's code no longer mentions.
    pub unused: Vec<&'a str>,
    /// Those with a case that did not pass.
    pub watched: Vec<&'a str>,
    /// Those with any case, which some state has run.
    pub tested: Vec<&'a str>,
    /// The names that code of a new form uses.
    pub touched: Vec<&'a str>,
    /// For each recorded name, what may stand for it today, the likeliest first.
    pub guesses: BTreeMap<String, Vec<String>>,
    pub libraries: Vec<Library<'a>>,
    /// All the names in the recorded code, and all in today's.
    pub mentioned: [Vec<&'a str>; 2],
}

/// Code that the app calls and nobody has edited, or that is gone or upgraded as a whole.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Library<'a> {
    pub functions: Vec<&'a str>,
    pub variables: Vec<&'a str>,
    /// The names that only libraries mention.
    pub names: Vec<&'a str>,
    pub is_gone: bool,
    /// If it is another release today, its file. The new functions there are its own too.
    pub upgraded_file: Option<&'a str>,
}

/// What the line-up of one page load found. A function's number is its index in today's catalog.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lineup {
    /// Why it did not come to the end.
    pub stopped: Option<Text>,
    pub mismatches: Vec<Mismatch>,
    /// Whether the state differed like for like once the scripts had loaded.
    pub boot_differs: bool,
    /// One for each step.
    pub steps: Vec<Activity>,
    pub shares: Vec<Share>,
    pub moves: Vec<Move>,
    /// The names of state that has another form today.
    pub reshaped: Vec<Text>,
    /// The functions whose callers pass something else.
    pub other_arguments: Vec<String>,
    /// Those among them that get an object where they got none, or the reverse.
    pub other_kinds: Vec<String>,
    /// Those with a call that was compared.
    pub compared: Vec<String>,
    /// A recorded function that was not matched, and the new one that stands for it.
    pub pairs: Vec<(u32, u32)>,
    /// Which of the hints' libraries are gone, or are called in another way.
    pub loose_libraries: Vec<usize>,
    /// The program-wide numbers of the branches that the recorded code took, and of those that today's did.
    pub branches: [Vec<usize>; 2],
    /// Today's functions that ran.
    pub ran: Vec<u32>,
    /// Those that also stand for a recorded function which no state ran.
    pub heirs: Vec<u32>,
}

/// What differs like for like.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Mismatch {
    pub step: usize,
    pub r#where: Text,
    /// What the code calls the place.
    pub names: Vec<Text>,
    /// The function that was seen to make it.
    pub function: Option<u32>,
    pub recorded: Text,
    pub replayed: Text,
}

/// What edited code did in one step.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Activity {
    pub ran: Vec<u32>,
    /// Those that passed other values to a function which takes the same.
    pub passers: Vec<u32>,
    pub effects: Vec<LoneEffect>,
}

/// How many effects were made while an edited function ran, and how many of them have other arguments today.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Share {
    pub function: u32,
    pub odd: u32,
    pub all: u32,
}

/// An effect that only one side has.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoneEffect {
    pub function: u32,
    pub words: Text,
    /// The other side uses the same member, with other arguments.
    pub has_counterpart: bool,
}

/// State that was found in another place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Move {
    pub recorded: String,
    pub today: String,
    /// It is a property of the same object.
    pub is_rename: bool,
    /// How often the two held the same value.
    pub agreed: u64,
}
