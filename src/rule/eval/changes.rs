//! The conditions that compare a file with how it was before the act: `creates` and `removed`.

use super::{Eval, Truth, Unknown};
use crate::facts::{Act, Untold};
use crate::rule::paths::Paths;
use crate::rule::pattern::Pattern;
use crate::shell::Access;

impl<'a> Eval<'a> {
    pub(super) fn creates(&mut self, paths: &Paths, act: &Act<'a>) -> Truth {
        if let Some(code) = act.unparsed {
            return self.touched_by_unparsed(paths, code);
        }
        let Some(target) = act.target.filter(|target| target.access == Access::Write) else {
            return self.remark(Truth::No, || "it writes no file".into());
        };
        if self.file_is_among(paths, target) == Truth::No {
            return self.remark(Truth::No, || "it writes no such file".into());
        }

        match self.facts.existed(act) {
            // The evidence is the path that has just matched.
            Ok(false) => Truth::Yes,
            Ok(true) => self.remark(Truth::No, || "the file was there already".into()),
            Err(untold) => self.unknown(about_file(untold)),
        }
    }

    pub(super) fn removed(&mut self, patterns: &[Pattern], act: &Act<'a>) -> Truth {
        match self.facts.removed_lines(act) {
            Ok(lines) => self.search(patterns, lines.as_deref()),
            Err(untold) => self.unknown(about_file(untold)),
        }
    }
}

fn about_file(untold: Untold) -> Unknown {
    match untold {
        Untold::ByCommand => Unknown::UnkeptFile,
        Untold::ByTranscript => Unknown::File,
    }
}
