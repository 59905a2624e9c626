//! The work that runs behind the screen, each kind on a worker of its own.
//!
//! Nothing tells a job that its result is out of date. After each batch of messages `App::refresh`
//! offers every job the present inputs, and the job compares them with those that it last had.

mod activity;
mod detail;
mod highlight;
mod replay;
mod scripts;
mod task;

pub use activity::ActivityJob;
pub use detail::{DetailInputs, DetailJob};
pub use highlight::HighlightJob;
pub use replay::{BaselineSource, FinishedReplay, ReplayInputs, ReplayJob};
pub use scripts::{ScriptJob, ScriptWork};
pub use task::TaskJob;
