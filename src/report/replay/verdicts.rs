//! The sign and the words for a verdict.

use crate::protocol::{STOP_BLOCK_CAP, Verdict};
use crate::report::{Line, Role};
use crate::styled;

/// The sign that tells verdicts apart without colour.
pub fn glyph(verdict: Verdict) -> char {
    match verdict {
        Verdict::Block => '✗',
        Verdict::Stop => '■',
        Verdict::Ask => '◆',
        Verdict::Remind => '!',
        Verdict::Rewrite => '~',
        Verdict::Warn => '▲',
        Verdict::Change => '±',
        Verdict::Allow => '✓',
        Verdict::Error => '∅',
    }
}

/// The sign and the name, such as `✗ block   `, equally wide for every verdict.
pub fn verdict(verdict: Verdict) -> Line {
    styled!(Role::of(verdict) => format!("{} {:<8}", glyph(verdict), verdict.name()))
}

/// What follows a blocked stop if the agent does nothing about it. `None` if no stop is blocked.
pub fn blocks_in_a_row(blocks: usize) -> Option<String> {
    let sentence = match blocks {
        0 => return None,
        1 => "Asked again, it lets the agent stop.".into(),
        2..=STOP_BLOCK_CAP => format!("Ignored, it blocks {blocks} stops in a row, then gives up."),
        _ => format!("It loops: after {STOP_BLOCK_CAP} blocked stops Claude Code overrides it."),
    };
    Some(sentence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(blocks: usize, expected_start: &str) {
        let sentence = blocks_in_a_row(blocks).unwrap();
        assert!(sentence.starts_with(expected_start), "{sentence}");
    }

    #[test]
    fn a_gate_loops_only_beyond_the_cap() {
        assert_eq!(blocks_in_a_row(0), None);
        check(1, "Asked again");
        check(2, "Ignored, it blocks 2 stops");
        check(STOP_BLOCK_CAP, "Ignored");
        check(STOP_BLOCK_CAP + 1, "It loops");
    }
}
