//! The repositories as the live hook finds them.

use super::starts::CallStarts;
use crate::base::git;
use crate::facts::{Branch, BranchSwitch, CallFacts, Location, Repositories, Untold};

pub struct DiskRepositories {
    /// On an event after a call, the disk no longer shows how things were before it.
    pub starts_of_finished: Option<CallStarts>,
}

impl Repositories for DiskRepositories {
    fn locate(&self, path: &str) -> Location {
        git::checkout(path.as_ref()).map_or(Location::OutsideGit, Location::In)
    }

    fn branch(&self, top: &str, call: Option<&CallFacts>, _step: u32) -> Branch {
        if let (Some(starts), Some(call)) = (&self.starts_of_finished, call) {
            let start = starts.of(&call.call.id).into_iter();
            let mut kept = start.flat_map(|start| &start.branches);
            if let Some(kept) = kept.find(|kept| kept.top == top) {
                return kept.name.as_deref().into();
            }

            let mut commands = call.line().into_iter().flat_map(|line| &line.commands);
            if commands.any(|command| BranchSwitch::by(command).is_some()) {
                return Branch::Unknown(Untold::ByCommand);
            }
        }
        git::branch(top.as_ref()).as_deref().into()
    }
}
