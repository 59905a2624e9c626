//! Settles which branch each checkout was on at each step of a recording.
//!
//! A transcript names one branch, that of the session's own checkout, and names it late. So
//! `switches` finds the calls that change a branch and how they ended, and `timeline` weighs those
//! against the records. Where neither tells, the branch is unknown.

mod switches;
mod timeline;

use std::path::Path;

pub use switches::added_worktrees;
pub use timeline::BranchTimeline;

use super::Recording;
use crate::base::{files, git, path};
use crate::facts::{Branch, CallFacts, Location, Repositories, Untold};
use crate::transcript::Provenance;

/// Folders that no repository holds, on whatever machine.
const OUTSIDE_GIT: [&str; 5] = ["/tmp", "/private", "/var", "/dev", "/etc"];

impl Repositories for Recording {
    fn locate(&self, path: &str) -> Location {
        let project = &self.session_facts.project;
        if let Some(worktree) = project.known_worktree(path)
            // A file can lie beside the worktrees, and be named like one.
            && (worktree.top != path || !files::native(path).is_file())
        {
            return Location::In(worktree);
        }
        if project.is_on_disk()
            && let Some(checkout) = git::checkout(Path::new(path))
        {
            return Location::In(checkout);
        }

        let is_made_up = self.session.provenance == Provenance::MadeUp;
        if let Some(root) = project.root_of(path) {
            return if is_made_up || project.is_on_disk() {
                Location::In(git::Checkout::main(root.into()))
            } else {
                Location::InRecordedRoot(root.into())
            };
        }

        // Another repository may have been there, unless its folder is still here to be looked at.
        let native = files::native(path);
        let folder = native.parent();
        let can_be_seen = project.is_on_disk() && folder.is_some_and(Path::is_dir);
        if is_made_up || can_be_seen || is_never_in_git(path) {
            Location::OutsideGit
        } else {
            Location::Unknown(Untold::ByTranscript)
        }
    }

    fn existed(&self, path: &str, call: &CallFacts, step: u32) -> Result<bool, Untold> {
        self.file_existed(path, call, step)
    }

    fn old_text(&self, path: &str, call: &CallFacts, step: u32) -> Result<String, Untold> {
        self.old_text_of(path, call, step)
    }

    fn branch(&self, top: &str, call: Option<&CallFacts>, step: u32) -> Branch {
        let start = call.and_then(|call| self.start_of_call(&call.call, step + 1));
        let step = start.unwrap_or(step);
        let timeline = self.branches.get_or_init(|| BranchTimeline::of(self));

        match timeline.at(top, step) {
            Some(branch) => branch.clone(),
            None if self.session.provenance == Provenance::MadeUp => Branch::None,
            None => branch_unchanged_since(top, self.step(step).time),
        }
    }
}

fn is_never_in_git(path: &str) -> bool {
    let mut folders = OUTSIDE_GIT.iter();
    folders.any(|folder| path::below(path, folder).is_some()) || path.contains("/.claude/")
}

/// Today's branch of a checkout that the transcript says nothing of, if it is older than the step.
fn branch_unchanged_since(top: &str, time: i64) -> Branch {
    let switched = git::last_switched(top.as_ref());
    let switched = switched.and_then(|switched| jiff::Timestamp::try_from(switched).ok());
    if switched.is_some_and(|switched| switched.as_millisecond() < time) {
        git::branch(top.as_ref()).as_deref().into()
    } else {
        Branch::Unknown(Untold::ByTranscript)
    }
}
