//! The checkout that an act takes place in, and its branch.

use std::sync::Arc;

use super::{Act, AddedWorktree, BranchSwitch, CallFacts, Facts};
use crate::base::git::Checkout;
use crate::base::path;
use crate::shell::UNKNOWN_FOLDER;

/// What is known of the repositories and their files at an event. The live hook looks at the disk,
/// and replay at the transcript; all the rest is the same for both.
pub trait Repositories: Sync {
    fn locate(&self, path: &str) -> Location;

    /// A checkout's branch as the call starts, or at the step if there is no call.
    fn branch(&self, top: &str, call: Option<&CallFacts>, step: u32) -> Branch;

    /// Whether the file was there as the call started.
    fn existed(&self, path: &str, call: &CallFacts, step: u32) -> Result<bool, Untold>;

    /// The text of the file as a Write of it started; empty if it was not there.
    fn old_text(&self, path: &str, call: &CallFacts, step: u32) -> Result<String, Untold>;
}

/// Where a path lies.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    In(Checkout),
    /// The recording's own checkout, of which it is not known whether it is a linked worktree.
    InRecordedRoot(String),
    OutsideGit,
    Unknown(Untold),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Branch {
    Named(Arc<str>),
    /// There is no repository, or its head is detached.
    None,
    /// A transcript leaves open whether a switch between these two had happened.
    Either(Arc<str>, Arc<str>),
    Unknown(Untold),
}

/// Why a checkout, its branch or the earlier state of a file cannot be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untold {
    /// The live hook does not know either, as where only running the command line would tell.
    ByCommand,
    /// The live hook knew.
    ByTranscript,
}

impl Location {
    /// The top folder of the checkout.
    pub fn top(&self) -> Option<&str> {
        match self {
            Self::In(checkout) => Some(&checkout.top),
            Self::InRecordedRoot(top) => Some(top),
            Self::OutsideGit | Self::Unknown(_) => None,
        }
    }
}

impl From<Option<&str>> for Branch {
    fn from(name: Option<&str>) -> Self {
        name.map_or(Self::None, |name| Self::Named(name.into()))
    }
}

impl From<BranchSwitch<'_>> for Branch {
    fn from(switch: BranchSwitch) -> Self {
        match switch {
            BranchSwitch::To(name) => Self::Named(name.into()),
            BranchSwitch::Detach => Self::None,
            BranchSwitch::Unknown => Self::Unknown(Untold::ByCommand),
        }
    }
}

impl Facts<'_> {
    /// The checkout that holds the act's file, or else its folder.
    pub fn location_of(&self, act: &Act) -> Location {
        // `git commit > /tmp/log` is still about the checkout that it runs in.
        if let Some(target) = act.target
            && !is_unknown(&target.path)
        {
            let location = self.locate(&target.path, act);
            if location != Location::OutsideGit {
                return location;
            }
        }
        self.locate(&path::normal(act.cwd(self.event)), act)
    }

    /// The branch of that checkout, with the switches earlier in the act's line followed.
    pub fn branch_of(&self, act: &Act) -> Branch {
        let location = self.location_of(act);
        let Some(top) = location.top() else {
            return match location {
                Location::Unknown(why) => Branch::Unknown(why),
                _ => Branch::None,
            };
        };

        let earlier = act.earlier_commands().iter();
        let switches = earlier.filter(|command| BranchSwitch::by(command).is_some());
        let here = switches.filter(|command| self.locate(&command.cwd, act).top() == Some(top));
        if let Some(switch) = BranchSwitch::after(here) {
            return switch.into();
        }
        match added_worktrees(act).find(|added| added.top == top) {
            Some(added) => added.branch,
            None => self.repositories.branch(top, act.call, self.step),
        }
    }

    fn locate(&self, path: &str, act: &Act) -> Location {
        if is_unknown(path) {
            return Location::Unknown(Untold::ByCommand);
        }
        // Before the line runs, a worktree that it adds is not on disk yet.
        match added_worktrees(act).find(|added| path::below(path, &added.top).is_some()) {
            Some(added) => Location::In(Checkout::linked(added.top)),
            None => self.repositories.locate(path),
        }
    }
}

fn added_worktrees<'a>(act: &Act<'a>) -> impl Iterator<Item = AddedWorktree> + use<'a> {
    act.earlier_commands().iter().filter_map(AddedWorktree::by)
}

fn is_unknown(path: &str) -> bool {
    path::below(path, UNKNOWN_FOLDER).is_some()
}
