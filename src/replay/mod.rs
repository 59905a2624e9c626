//! Rules over sessions, and the difference between two such replays.
//!
//! A `Loader` turns files into `Recording`s. `replay_one` takes one rule through one recording,
//! and `together` corrects the results of several rules for each other's blocks.

mod attempt;
mod branches;
pub mod check;
pub mod diff;
mod explain;
pub mod files;
mod landmarks;
mod load;
mod policy;
mod presence;
mod probe;
mod races;
mod recording;
mod result;
mod runner;
mod seams;
mod step_ref;
mod together;
mod totals;
mod transcript_copies;
mod walk;

pub use explain::{Explanation, explain};
pub use load::{LoadedSession, Loader};
pub use policy::ScriptPolicy;
pub use recording::{Enforcement, Recording};
pub use result::{Asked, Firing, NoVerdict, Replay, StepRun, Undecided};
pub use step_ref::StepRef;
pub use together::{combined, together};
pub use totals::Totals;
pub use walk::{is_long, judges_steps_apart, replay_one};
