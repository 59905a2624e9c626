//! The reports that help to judge and improve rules: groups of firings, proposed fixes, other
//! spellings of a command, drift, overlap and suggested rules.

mod drift_chart;
mod edits;
mod overlaps;
mod proposals;

pub use drift_chart::drift;
pub use edits::{examples, fix, fix_detail, group};
pub use overlaps::overlap;
pub use proposals::{
    NO_SUGGESTION, firing_example, spellings, suggestion, suggestion_examples, suggestion_heading,
};
