//! Breaks a styled line into rows.

use unicode_width::UnicodeWidthChar;

use crate::report::{self, Line, Role};

/// Signs that can open a line. Its later rows start below the text after the sign.
const BULLETS: &str = "+-✓✗?≈≠○";
/// The bullets that are repeated on each row, so that all of it reads as added or removed.
const DIFF_SIGNS: &str = "+-";

#[derive(Clone, Copy)]
struct StyledChar {
    role: Role,
    character: char,
}

impl StyledChar {
    fn is_space(&self) -> bool {
        self.character == ' '
    }
}

/// Breaks at spaces where it can. Later rows are indented like the first, and keep a diff's sign.
pub fn wrap(line: &Line, width: usize) -> Vec<Line> {
    let characters = characters_of(line);
    let hanging_indent = hanging_indent(&characters, width);

    let mut rows = Vec::new();
    let mut indent: &[StyledChar] = &[];
    let mut rest = &characters[..];
    loop {
        let (taken, after) = rest.split_at(row_length(rest, width - indent.len()));
        rows.push(line_of(&[indent, taken].concat()));

        rest = &after[leading_spaces(after)..];
        if rest.is_empty() || width == 0 {
            return rows;
        }
        indent = &hanging_indent;
    }
}

fn characters_of(line: &Line) -> Vec<StyledChar> {
    let mut characters = Vec::new();
    for (role, text) in &line.0 {
        for character in report::visible(text).chars() {
            characters.push(StyledChar {
                role: *role,
                character,
            });
        }
    }
    characters
}

fn line_of(characters: &[StyledChar]) -> Line {
    let mut line = Line::default();
    for run in characters.chunk_by(|a, b| a.role == b.role) {
        let text: String = run.iter().map(|styled| styled.character).collect();
        line.add(run[0].role, text);
    }
    line
}

fn leading_spaces(characters: &[StyledChar]) -> usize {
    characters
        .iter()
        .take_while(|styled| styled.is_space())
        .count()
}

/// What the rows after the first begin with.
fn hanging_indent(characters: &[StyledChar], width: usize) -> Vec<StyledChar> {
    let label = characters
        .iter()
        .take_while(|styled| styled.role == Role::Label);
    if let length @ 1.. = label.count() {
        let space = StyledChar {
            role: Role::Plain,
            character: ' ',
        };
        return vec![space; length.min(width / 3)];
    }

    // An indented line of a diff keeps its sign too.
    let spaces = leading_spaces(characters);
    if let Some(sign) = characters.get(spaces)
        && spaces > 0
        && matches!(sign.role, Role::Added | Role::Removed)
        && DIFF_SIGNS.contains(sign.character)
    {
        let length = spaces + 1 + leading_spaces(&characters[spaces + 1..]);
        return characters[..length.min(width / 3)].to_vec();
    }

    let has_bullet = characters
        .first()
        .is_some_and(|first| BULLETS.contains(first.character));
    let bullets = usize::from(has_bullet);
    // A deep indent would leave no room for the text.
    let length = (bullets + leading_spaces(&characters[bullets..])).min(width / 3);

    let mut indent = characters[..length].to_vec();
    if let Some(first) = indent.first_mut()
        && !DIFF_SIGNS.contains(first.character)
    {
        first.character = ' ';
    }
    indent
}

/// How many of the characters go on a row that has `room` cells for them.
fn row_length(characters: &[StyledChar], room: usize) -> usize {
    let Some(overflow) = first_overflow(characters, room) else {
        return characters.len();
    };

    match characters[..=overflow]
        .iter()
        .rposition(StyledChar::is_space)
    {
        // A break at an earlier space would waste more than half of the row.
        Some(space) if space > overflow / 2 => space,
        // Each row takes a character, even one that is too wide, or wrapping would never end.
        _ => overflow.max(1),
    }
}

/// The index of the first character that does not fit.
fn first_overflow(characters: &[StyledChar], room: usize) -> Option<usize> {
    let mut used = 0;
    for (index, styled) in characters.iter().enumerate() {
        used += styled.character.width().unwrap_or(0);
        if used > room {
            return Some(index);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::styled;

    #[track_caller]
    fn check(text: &str, width: usize, expected: &[&str]) {
        let rows = wrap(&styled!(Plain => text), width);
        let rows: Vec<String> = rows.iter().map(Line::plain).collect();
        assert_eq!(rows, expected);
    }

    #[test]
    fn rows_break_at_a_space_unless_that_wastes_half_of_one() {
        check("", 10, &[""]);
        check("one two three", 10, &["one two", "three"]);
        check("a bcdefghijklm", 10, &["a bcdefghi", "jklm"]);
        check("日本", 1, &["日", "本"]);
    }

    #[test]
    fn later_rows_are_indented_and_keep_the_sign_of_a_diff() {
        check("  one two three", 10, &["  one two", "  three"]);
        check("✓ one two three", 10, &["✓ one two", "  three"]);
        check(
            "+ one two 日本語日本語",
            10,
            &["+ one two", "+ 日本語日", "+ 本語"],
        );
    }
}
