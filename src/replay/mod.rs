//! Rules over sessions, and the difference between two such replays.

pub mod check;
pub mod diff;
mod load;
mod pass;
mod recording;
mod scripts;
mod totals;

pub use load::{LoadedSession, Loader};
pub use pass::{
    Asked, Explanation, Firing, NoVerdict, Replay, StepRun, Undecided, combined, explain,
    replay_one, together,
};
pub use recording::Recording;
pub use scripts::ScriptPolicy;
pub use totals::Totals;
