//! What the edit of a state's files is about. That takes parsing them, so states with the same files share the answer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use tracepin_app::topics::Uses;
use tracepin_browser::network::{Bodies, Content};
use tracepin_format::seal::File;

type Files = BTreeMap<String, File>;

/// By the recorded bodies and today's.
#[derive(Default)]
pub struct EditedUses(RefCell<BTreeMap<[Vec<String>; 2], Rc<Uses>>>);

impl EditedUses {
    pub fn between(&self, recorded: &Files, today: &Files, bodies: &Bodies) -> Result<Rc<Uses>> {
        let own = [own_code(recorded, today), own_code(today, recorded)];
        if let Some(known) = self.0.borrow().get(&own) {
            return Ok(known.clone());
        }
        let read = |names: &[String]| names.iter().map(|name| bodies.get(name)).collect::<Result<Vec<_>>>();
        let uses = Rc::new(Uses::between_files(&read(&own[0])?, &read(&own[1])?));
        self.0.borrow_mut().insert(own, uses.clone());
        Ok(uses)
    }
}

/// The bodies of the pages and scripts that the other version does not have.
fn own_code(files: &Files, others: &Files) -> Vec<String> {
    let code = files.values().map(|file| &file.response).filter(|response| Content::of(response) == Content::Code);
    let own = code.filter(|response| others.values().all(|other| other.response.body != response.body));
    own.map(|response| response.body.clone()).collect()
}
