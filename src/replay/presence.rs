//! Whether a file was there as a call started, as far as the transcript tells. Today's disk has no
//! say in that.

use super::Recording;
use crate::base::path::PathCase;
use crate::base::words::listed;
use crate::facts::{CallFacts, Untold, before};
use crate::protocol::{CallStatus, EventKind};
use crate::shell::options::Args;
use crate::shell::{Access, Command, Target, UNKNOWN_FOLDER};
use crate::transcript::Provenance;

/// How many steps back a call on the file is looked for, which keeps a long session's replay fast.
const MAX_LOOKBACK: u32 = 3000;
/// The subcommands of git that add and remove files which the line does not name.
const CHANGE_THE_TREE: &str = "\
    switch checkout restore stash reset merge rebase pull cherry-pick revert apply am bisect \
    worktree";

/// What one finished call shows of a file.
#[derive(Clone, Copy, PartialEq)]
enum FileSign {
    Nothing,
    There,
    Gone,
    /// It ran something, which may have made the file.
    MayHaveMade,
    MayHaveDeleted,
}

impl Recording {
    pub(super) fn file_existed(
        &self,
        path: &str,
        call: &CallFacts,
        step: u32,
    ) -> Result<bool, Untold> {
        if self.session.provenance == Provenance::MadeUp {
            let is_stated = self.stated_text(path, call).is_some();
            return Ok(is_stated || self.existed_by_history(path, call, step) == Some(true));
        }
        before::existed_by_result(&call.call)
            .or_else(|| self.existed_by_history(path, call, step))
            .ok_or(Untold::ByTranscript)
    }

    pub(super) fn old_text_of(
        &self,
        path: &str,
        call: &CallFacts,
        step: u32,
    ) -> Result<String, Untold> {
        if self.session.provenance == Provenance::MadeUp {
            return Ok(self.stated_text(path, call).unwrap_or_default().into());
        }
        match before::old_text_by_result(&call.call) {
            Some(text) => text,
            None if self.file_existed(path, call, step) == Ok(false) => Ok(String::new()),
            None => Err(Untold::ByTranscript),
        }
    }

    /// The file's text, if a test says that it is there before the call.
    fn stated_text(&self, path: &str, call: &CallFacts) -> Option<&str> {
        let stated = self.session.stated_files.get(&call.call.index)?;
        let case = call.project().case;
        let (_, text) = stated.iter().find(|(file, _)| case.is_same(file, path))?;
        Some(text)
    }

    fn existed_by_history(&self, path: &str, call: &CallFacts, step: u32) -> Option<bool> {
        let start = self.start_of_call(&call.call, step + 1).unwrap_or(step);
        let mut may_have_been_made = false;
        for index in (start.saturating_sub(MAX_LOOKBACK)..start).rev() {
            let event = &self.step(index).event;
            let (EventKind::PostToolUse | EventKind::PostToolUseFailure, Some(earlier)) =
                (event.kind, event.call())
            else {
                continue;
            };
            match self.sign_of(self.session_facts.call(earlier), path) {
                FileSign::Nothing => {}
                FileSign::There => return Some(true),
                FileSign::Gone if !may_have_been_made => return Some(false),
                FileSign::Gone | FileSign::MayHaveDeleted => return None,
                FileSign::MayHaveMade => may_have_been_made = true,
            }
        }
        None
    }

    fn sign_of(&self, call: &CallFacts, path: &str) -> FileSign {
        let case = call.project().case;
        let has_succeeded = call.call.status == CallStatus::Ok;
        let Some(line) = call.line() else {
            let is_its_file = call
                .file
                .as_ref()
                .is_some_and(|file| case.is_same(&file.path, path));
            if is_its_file && has_succeeded {
                return FileSign::There;
            }
            return FileSign::Nothing;
        };
        if !line.unparsed.is_empty() {
            return FileSign::MayHaveDeleted;
        }

        // In a test, every command does what it says.
        let is_made_up = self.session.provenance == Provenance::MadeUp;
        let mut is_last_word = true;
        for command in line.commands.iter().rev() {
            let has_run = has_succeeded && (command.decides_status || is_made_up);
            match sign_of_command(command, &case.fold(path), case) {
                FileSign::There if has_run && !call.is_in_background() => return FileSign::There,
                FileSign::Gone if has_run && is_last_word && !call.is_in_background() => {
                    return FileSign::Gone;
                }
                FileSign::Gone | FileSign::MayHaveDeleted => return FileSign::MayHaveDeleted,
                FileSign::There | FileSign::MayHaveMade | FileSign::Nothing => is_last_word = false,
            }
        }
        FileSign::MayHaveMade
    }
}

/// What the command shows of the file, if it succeeds. `path` is folded already.
fn sign_of_command(command: &Command, path: &str, case: PathCase) -> FileSign {
    if command.program() == "git"
        && let Some(subcommand) = Args::of(&command.words).operands().next()
        && listed(CHANGE_THE_TREE, &subcommand.text)
    {
        return FileSign::MayHaveDeleted;
    }

    for target in command.targets.iter().rev() {
        let target = &*target.folded(case);
        match target.access {
            Access::Write if target.path == path => return FileSign::There,
            // `git clean` spares the files that are tracked.
            Access::Delete if before::takes_away(target, path) && command.program() != "git" => {
                return FileSign::Gone;
            }
            Access::Delete if may_take_away(target, path) => return FileSign::MayHaveDeleted,
            Access::Read | Access::Write | Access::Delete => {}
        }
    }
    FileSign::MayHaveMade
}

fn may_take_away(deleted: &Target, path: &str) -> bool {
    let told_start = deleted.path.split(['*', '?', '[', '$']).next();
    deleted.path.starts_with(UNKNOWN_FOLDER) || told_start.is_some_and(|at| path.starts_with(at))
}
