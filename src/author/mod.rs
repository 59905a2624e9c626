//! Writing rules: first drafts, the tests that marks become, and edits that fix wrong firings.

pub mod fixes;
mod instructions;
pub mod marks;
mod operands;
pub mod respell;
pub mod seed;
mod short_form;
pub mod suggest;
