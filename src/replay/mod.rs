//! Rules over sessions, and the difference between two such replays.

pub mod check;
pub mod diff;
mod load;
mod pass;
mod recording;
mod scripts;
mod totals;

pub use load::{LoadedSession, Loader};
pub use pass::{Explanation, Firing, NoVerdict, Replay, combined, explain, replay_one, together};
pub use recording::Recording;
pub use scripts::ScriptPolicy;
pub use totals::Totals;
