//! Quoting recorded text, which can be of any size.

use crate::base::words::count;
use crate::report::{Line, Role, cut};
use crate::styled;

/// No text is shown with more lines, or with more cells in a line, than this.
pub const MAX_LINES: usize = 400;
pub const MAX_WIDTH: usize = 2000;

/// The first `most` lines of the text, each after the sign, and then how many are left out.
pub fn quote(role: Role, sign: &str, text: &str, most: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in text.lines().take(most) {
        lines.push(styled!(role => sign, role => cut(line, MAX_WIDTH)));
    }

    let more = text.lines().count().saturating_sub(most);
    if more > 0 {
        lines.push(styled!(role => sign, Muted => format!("… {}", count(more, "more line"))));
    }
    lines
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
