//! Lines of text, and making recorded text safe to show.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::protocol::Verdict;

/// What a piece of text means. A theme gives each its look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    Muted,
    Strong,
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
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Block | Verdict::Stop => Self::Block,
            Verdict::Ask => Self::Ask,
            Verdict::Remind => Self::Remind,
            Verdict::Rewrite => Self::Rewrite,
            Verdict::Warn | Verdict::Error => Self::Warn,
            Verdict::Allow => Self::Good,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line(pub Vec<(Role, String)>);

impl Line {
    pub fn add(&mut self, role: Role, text: impl Into<String>) -> &mut Self {
        self.0.push((role, text.into()));
        self
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| visible(text).width()).sum()
    }
}

/// The text with a symbol in place of each character that a terminal would act on.
pub fn visible(text: &str) -> Cow<'_, str> {
    let symbol = |c: char| match c {
        '\t' => Some(' '),
        '\n' => Some('↵'),
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('\u{fffd}'),
        _ => None,
    };
    if text.chars().all(|c| symbol(c).is_none()) {
        text.into()
    } else {
        text.chars().map(|c| symbol(c).unwrap_or(c)).collect()
    }
}

/// The visible text, cut to a width in cells.
pub fn cut(text: &str, width: usize) -> String {
    let text = visible(&text[..text.floor_char_boundary(8 * width + 8)]);
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < width
    };
    text.chars()
        .take_while(fits)
        .chain((width > 0).then_some('…'))
        .collect()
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
    fn text_is_defused_and_cut_by_cells() {
        assert_eq!(visible("a\x1b[2J\u{9b}\n"), "a␛[2J\u{fffd}↵");
        assert_eq!(pad("日本語です", 6), "日本… ");
        assert_eq!(cut("short", 5), "short");
    }
}
