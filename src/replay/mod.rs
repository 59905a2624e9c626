//! Rules over sessions, and the difference between two such replays.

pub mod check;
pub mod diff;
mod load;
mod pass;
mod recording;
mod scripts;
mod totals;

pub use load::{Loaded, Loader};
pub use pass::{Explanation, Firing, Gap, Pass, combined, explain, replay_one, together};
pub use recording::Recording;
pub use scripts::Scripts;
pub use totals::Totals;
