//! What a replay showed: single steps and verdicts, a rule's totals, and the results of its tests.

mod steps;
mod tally;
mod test_results;
mod verdicts;

pub use steps::{actor, matched_start, matched_step, numbered_step, place, step};
pub use tally::{TallyNote, can_fire, caveats, remark, tally_caveats, tally_line};
pub use test_results::{RuleWarnings, test_failures, tests};
pub use verdicts::{blocks_in_a_row, glyph, verdict};
