//! Lines of text, and making recorded text safe to show.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::protocol::Verdict;

/// `cut` reads only this many bytes for each cell, so that a huge text costs no more than a short
/// one. It is enough for a letter with a few combining marks.
const BYTES_PER_CELL: usize = 8;

/// Where Unicode's pictures of the control characters begin: `␀`, `␁` and so on.
const CONTROL_PICTURES: u32 = 0x2400;

/// What a piece of text means. A theme gives each its look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    Muted,
    Strong,
    /// A word in a column before a text. The rows of a wrapped line start after it.
    Label,
    Accent,
    Good,
    Bad,
    Suspect,
    Wrong,
    Added,
    Removed,
    Match,
    Block,
    Ask,
    Remind,
    Rewrite,
    Warn,
    Prompt,
    Border,
    Selection,
    Keyword,
    Quoted,
    Constant,
    Comment,
}

impl Role {
    /// The role of the words that name a verdict.
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Block | Verdict::Stop => Self::Block,
            Verdict::Ask => Self::Ask,
            Verdict::Remind => Self::Remind,
            Verdict::Rewrite | Verdict::Change => Self::Rewrite,
            Verdict::Warn | Verdict::Error => Self::Warn,
            Verdict::Allow => Self::Good,
        }
    }
}

/// One line of output, as pieces of text with their roles.
///
/// The text is as it was recorded, so whatever shows it must pass it through [`visible`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line(pub Vec<(Role, String)>);

impl Line {
    /// Appends one piece.
    pub fn add(&mut self, role: Role, text: impl Into<String>) -> &mut Self {
        self.0.push((role, text.into()));
        self
    }

    /// This line, continued by the other.
    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The text without its roles.
    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// How many cells it takes on a terminal.
    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| visible(text).width()).sum()
    }
}

/// The text with a symbol in place of each character that a terminal would act on.
pub fn visible(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| stand_in(c).is_none()) {
        return text.into();
    }
    text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
}

/// What to show in place of a character, or `None` if it is harmless.
fn stand_in(c: char) -> Option<char> {
    match c {
        '\t' => Some(' '),
        '\n' => Some('↵'),
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + c as u32),
        '\x7f'..='\u{9f}' => Some(char::REPLACEMENT_CHARACTER),
        // Line separators and marks of direction can make a command read as another one.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

/// The visible text, cut to a width in cells. What was cut ends in `…`.
pub fn cut(text: &str, width: usize) -> String {
    let end = text.floor_char_boundary(BYTES_PER_CELL * (width + 1));
    let text = visible(&text[..end]);
    if text.width() <= width {
        return text.into();
    }

    let mut kept = String::new();
    let mut used = 0;
    for c in text.chars() {
        used += c.width().unwrap_or(0);
        // The last cell is for the ellipsis.
        if used >= width {
            break;
        }
        kept.push(c);
    }
    if width > 0 {
        kept.push('…');
    }
    kept
}

/// The visible text, cut or filled to exactly a width in cells.
pub fn pad(text: &str, width: usize) -> String {
    let text = cut(text, width);
    let gap = " ".repeat(width.saturating_sub(text.width()));
    text + &gap
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_visible_acts_on_a_terminal() {
        for (text, expected) in [
            ("plain é 日本", "plain é 日本"),
            ("a\tb\n", "a b↵"),
            ("\x1b[2J", "␛[2J"),
            ("\u{9b}2J", "\u{fffd}2J"),
            ("rm \u{202e}txt", "rm \u{fffd}txt"),
        ] {
            assert_eq!(visible(text), expected);
        }
    }

    #[track_caller]
    fn check(text: &str, width: usize, expected_cut: &str, expected_padded: &str) {
        assert_eq!(cut(text, width), expected_cut);
        assert_eq!(pad(text, width), expected_padded);
    }

    #[test]
    fn text_is_cut_and_padded_by_cells() {
        check("short", 7, "short", "short  ");
        check("short", 5, "short", "short");
        check("short", 4, "sho…", "sho…");
        check("short", 1, "…", "…");
        check("short", 0, "", "");
        check("日本語です", 6, "日本…", "日本… ");
    }
}
