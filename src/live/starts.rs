//! Where each call started. The events after a call carry the folder that it left the shell in,
//! and by then the disk shows the branch that it switched to, so both are kept from PreToolUse.
//! So is which of the files that it writes were not there yet.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::{files, hash};
use crate::facts::{Branch, Facts};
use crate::shell::Access;

/// More than are ever under way at once.
const MAX_CALLS: usize = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CallStarts {
    /// Oldest first.
    calls: VecDeque<CallStart>,
    /// The main agent's folder at its latest event.
    pub main_folder: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CallStart {
    /// The hash of the call's id.
    id: u64,
    pub folder: String,
    /// Empty unless a rule asks about the branch.
    pub branches: Vec<CheckoutBranch>,
    /// The hashes of the paths that it writes anew. Empty unless a rule has `creates`.
    new_files: Vec<u64>,
}

impl CallStart {
    pub fn had_file(&self, path: &str) -> bool {
        !self.new_files.contains(&hash::of(&[path]))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckoutBranch {
    pub top: String,
    pub name: Option<String>,
}

impl CallStarts {
    pub fn of(&self, id: &str) -> Option<&CallStart> {
        let id = hash::of(&[id]);
        self.calls.iter().rfind(|start| start.id == id)
    }

    pub fn add(
        &mut self,
        id: &str,
        folder: &str,
        branches: Vec<CheckoutBranch>,
        new_files: Vec<u64>,
    ) {
        if self.calls.len() == MAX_CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(CallStart {
            id: hash::of(&[id]),
            folder: folder.into(),
            branches,
            new_files,
        });
    }
}

/// The hashes of the paths that the event's call writes, and that are not there now.
pub fn new_files(facts: &Facts) -> Vec<u64> {
    let targets = facts
        .calls()
        .flat_map(|call| call.acts())
        .filter_map(|act| act.target);
    targets
        .filter(|target| target.access == Access::Write)
        .filter(|target| std::fs::symlink_metadata(files::native(&target.path)).is_err())
        .map(|target| hash::of(&[&target.path]))
        .collect()
}

/// The present branch of each checkout that the event's call acts in.
pub fn branches_now(facts: &Facts) -> Vec<CheckoutBranch> {
    let mut branches: Vec<CheckoutBranch> = Vec::new();
    for act in facts.calls().flat_map(|call| call.acts()) {
        if let Some(top) = facts.location_of(&act).top()
            && branches.iter().all(|known| known.top != top)
        {
            let name = match facts.repositories.branch(top, act.call, facts.step) {
                Branch::Named(name) => Some(name.to_string()),
                Branch::None | Branch::Either(..) | Branch::Unknown(_) => None,
            };
            let top = top.into();
            branches.push(CheckoutBranch { top, name });
        }
    }
    branches
}
