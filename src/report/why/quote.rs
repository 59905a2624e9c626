//! Quoting recorded text, which can be of any size.

use crate::base::words::count;
use crate::report::{Line, Role, cut};
use crate::styled;

/// No text is shown with more lines, or with more cells in a line, than this.
pub const MAX_LINES: usize = 10_000;
pub const MAX_WIDTH: usize = 30_000;

/// How much of a recorded text is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum RecordLength {
    /// Little, so that what comes below it stays in sight.
    Brief,
    Full,
}

impl RecordLength {
    pub fn most_lines(self) -> usize {
        match self {
            Self::Brief => 2,
            Self::Full => MAX_LINES,
        }
    }
}

/// The first `most` lines of the text, each after the sign, and then how many are left out.
pub fn quote(role: Role, sign: &str, text: &str, most: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in text.lines().take(most) {
        lines.push(styled!(role => sign, role => cut(line, MAX_WIDTH)));
    }

    lines.extend(left_out(
        role,
        sign,
        text.lines().count().saturating_sub(most),
    ));
    lines
}

/// The line that stands for those which are not shown, if there are any.
pub fn left_out(role: Role, sign: &str, more: usize) -> Option<Line> {
    (more > 0).then(|| styled!(role => sign, Muted => format!("… {}", count(more, "more line"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let lines = quote(Role::Plain, "> ", text, 2);
        assert_eq!(lines.iter().map(Line::plain).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_quote_counts_the_lines_that_it_leaves_out() {
        check("", &[]);
        check("a\nb\n", &["> a", "> b"]);
        check("a\nb\nc", &["> a", "> b", "> … 1 more line"]);
        check("a\nb\nc\nd", &["> a", "> b", "> … 2 more lines"]);
    }
}
