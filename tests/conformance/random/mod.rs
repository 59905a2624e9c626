//! Random conformance: sessions and rules that nobody thought of.
//!
//! A seed makes a `Plan`. Playing it under the real client leaves transcripts, in which the client
//! has recorded what the hooks said. `compare` holds that against a replay, `score` adds the
//! comparisons up, and `shrink` makes a plan that disagrees small enough to understand and keep.

mod commands;
mod compare;
mod dice;
mod plan;
mod recorded;
mod rules;
mod score;
mod sessions;
mod shrink;

pub use compare::{Comparison, compare};
pub use plan::Plan;
pub use score::Score;
pub use shrink::shrink;
