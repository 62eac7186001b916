//! A script in one layout and with no comments, for comparing it with another as text.

use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, SourceMap};
use swc_core::ecma::ast::Number;
use swc_core::ecma::codegen::to_code_default;
use swc_core::ecma::visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use crate::{Error, Goal, on_large_stack, parse};

pub fn reprint(source: &str) -> Result<String, Error> {
    on_large_stack(|| {
        let (mut program, _) = parse::parse(source, "", Goal::Detect)?;
        program.visit_mut_with(&mut OneSpelling);
        let files = Lrc::<SourceMap>::default();
        files.new_source_file(FileName::Anon.into(), source.to_owned());
        Ok(to_code_default(files, None, &program))
    })
}

struct OneSpelling;

impl VisitMut for OneSpelling {
    noop_visit_mut_type!();

    fn visit_mut_number(&mut self, number: &mut Number) {
        number.raw = None;
    }
}
