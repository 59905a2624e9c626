//! Writing rules: first drafts, the tests that marks become, and edits that fix wrong firings.
//!
//! Everything here gives back the text of a rule file, and leaves saving it to the caller. What
//! looks wrong in a replay is decided by `review`.

mod candidates;
pub mod definition;
pub mod fixes;
mod hookify;
mod instructions;
pub mod marks;
mod operands;
mod prose;
pub mod respell;
mod samples;
pub mod seed;
pub mod short_form;
pub mod suggest;
