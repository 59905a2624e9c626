//! What rules ask about an event: its acts, project root and branch.
//!
//! Everything is worked out on first use and kept, so a call is parsed once, however many rules
//! look at it, or twice if only its outline was kept at first.

mod act;
pub mod before;
mod branch;
mod call;
mod outline;
mod project;
mod switch;
mod worktree;

use std::sync::{Arc, OnceLock};

pub use act::Act;
pub use branch::{Branch, Location, Repositories, Untold};
pub use call::CallFacts;
pub use outline::LineOutline;
pub use project::{LineKeeping, Project};
pub use switch::BranchSwitch;
pub use worktree::AddedWorktree;

use crate::protocol::{Call, Event};

/// What the events of one session share.
pub struct SessionFacts {
    pub project: Arc<Project>,
    /// By `Call::index`.
    calls: Box<[OnceLock<CallFacts>]>,
}

impl SessionFacts {
    /// Has room for calls whose `index` is below `calls`.
    pub fn new(project: Project, calls: usize) -> Self {
        Self {
            project: Arc::new(project),
            calls: (0..calls).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn call(&self, call: &Arc<Call>) -> &CallFacts {
        let slot = &self.calls[call.index];
        let facts = slot.get_or_init(|| CallFacts::new(call.clone(), self.project.clone()));
        facts.for_version(call)
    }
}

/// One event, ready for rules.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub event: &'a Event,
    pub session: &'a SessionFacts,
    pub repositories: &'a dyn Repositories,
    /// The event's place in its recording; 0 for a live one.
    pub step: u32,
}

impl<'a> Facts<'a> {
    /// The calls that the event is about.
    pub fn calls(&self) -> impl Iterator<Item = &'a CallFacts> + use<'a> {
        let session = self.session;
        self.event.calls().iter().map(|call| session.call(call))
    }
}
