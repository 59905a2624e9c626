//! One step in detail: why a rule did or did not fire, and what would have come of it.

mod consequences;
mod evidence;
mod files;
mod quote;
mod script_run;

pub use consequences::{OutcomeLook, StepAnswer, outcome};
pub use evidence::{conditions, label};
pub use files::{brief_findings, not_rebuilt};
pub use quote::{RecordLength, quote};
pub use script_run::runs;
