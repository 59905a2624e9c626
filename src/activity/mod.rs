//! What installed hooks really did, from the runs that transcripts record. Nothing is run.
//!
//! `summary` adds the runs up for each hook, `sequel` finds what the agent did about a block, and
//! `own` tells which runs were firings of dryhook's rules. `status` checks that those rules ran.

mod own;
mod same_act;
mod sequel;
pub mod status;
mod summary;

pub use own::OwnRules;
pub use sequel::{Sequel, SequelKind, step_after_block};
pub use summary::{Activity, Concern, HookActivity, HookKey, RunRef, RunSample};
