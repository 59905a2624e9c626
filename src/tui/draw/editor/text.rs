//! The editor's text, with its gutter and its margin.
//!
//! The text widget wraps and scrolls, but knows no colours. So it draws first, and each cell is
//! then coloured by the place in the text that the widget says it shows.
//!
//! The *gutter*, on the left, has line numbers and signs of change. The *margin*, on the right, has
//! the number of events that each condition leaves, and the result of each test.

use std::ops::Range;

use foldhash::HashSet;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::widgets::Widget;
use ratatui_textarea::DataCursor;
use similar::{DiffOp, DiffTag, TextDiff};

use super::labels::{Diagnostic, MarginNote};
use crate::base::files::{self, TextPosition};
use crate::report::{Line, Role, pad};
use crate::styled;
use crate::tui::buffer::Buffer;
use crate::tui::draw::paint::{Painter, row};
use crate::tui::theme::Theme;

/// A change sign, the line number and a space.
pub const EDITOR_GUTTER: u16 = 5;
/// Kept free even without notes, so that the text does not wrap anew as they come and go.
const MIN_MARGIN_WIDTH: u16 = 4;

pub struct EditorText<'a> {
    pub buffer: &'a Buffer,
    /// `None` for a script, which has no margin.
    pub margin: Option<Vec<MarginNote>>,
    pub diagnostic: Option<Diagnostic<'a>>,
}

/// The stretch of the text that a diagnostic is about.
struct Underline {
    role: Role,
    places: Range<TextPosition>,
}

impl Underline {
    fn of(diagnostic: Diagnostic, text: &str) -> Self {
        let span = &diagnostic.problem().span;
        Self {
            role: diagnostic.role(),
            places: files::position(text, span.start)..files::position(text, span.end),
        }
    }
}

impl EditorText<'_> {
    /// Returns the cursor's cell, if it is on screen.
    pub fn draw(&self, painter: &mut Painter, area: Rect) -> Option<Position> {
        let text_area = Rect {
            x: area.x + EDITOR_GUTTER,
            width: area
                .width
                .saturating_sub(EDITOR_GUTTER + self.margin_width()),
            ..area
        };
        let widget = self.buffer.area();
        widget.render(text_area, painter.buffer);

        let text = self.buffer.text();
        let saved = self.buffer.saved().unwrap_or_default();
        // Comparing lines takes long, and those far below the screen are mostly the same.
        let unseen = self.buffer.text_beyond_area();
        let same = if saved.ends_with(unseen) {
            unseen.len()
        } else {
            0
        };
        let diff = TextDiff::from_lines(&saved[..saved.len() - same], &text[..text.len() - same]);
        let underline = self
            .diagnostic
            .map(|diagnostic| Underline::of(diagnostic, &text));
        let top = usize::from(widget.scroll_offset().0);
        let hidden = painter.privacy.map(|privacy| privacy.hidden_places(&text));
        let mut cursor = None;
        for y in 0..usize::from(area.height) {
            let start = widget.screen_to_data(top + y, 0);
            // Past the end of the text, the widget gives its last row again.
            if y > 0 && start == widget.screen_to_data(top + y - 1, 0) {
                break;
            }
            // The later rows of a wrapped line have no gutter and no note.
            if let DataCursor(line, 0) = start {
                painter.split(
                    row(area, y),
                    &gutter(line, diff.ops()),
                    &self.margin_note(line),
                );
            }
            let cells = row(text_area, y);
            let cursor_in_row = self.colour_row(top + y, underline.as_ref(), painter, cells);
            cursor = cursor.or(cursor_in_row);
            if let Some(hidden) = &hidden {
                self.mask_row(top + y, hidden, painter, cells);
            }
        }
        cursor
    }

    /// Covers those of the `cells` that show one of the `hidden` lines and columns.
    fn mask_row(
        &self,
        wrapped_row: usize,
        hidden: &HashSet<(usize, usize)>,
        painter: &mut Painter,
        cells: Rect,
    ) {
        for (x, position) in cells.positions().enumerate() {
            let DataCursor(line, column) = self.buffer.area().screen_to_data(wrapped_row, x);
            if hidden.contains(&(line, column))
                && let Some(cell) = painter.buffer.cell_mut(position)
                && cell.symbol() != " "
            {
                cell.set_char('X');
            }
        }
    }

    /// Colours the `cells` that show a row of the wrapped text. Returns the cursor's, if it is one.
    fn colour_row(
        &self,
        wrapped_row: usize,
        underline: Option<&Underline>,
        painter: &mut Painter,
        cells: Rect,
    ) -> Option<Position> {
        let widget = self.buffer.area();
        let mut cursor = None;
        for (x, position) in cells.positions().enumerate() {
            let place = widget.screen_to_data(wrapped_row, x);
            // Every cell past the end of a line is the same place, so the first one counts.
            if cursor.is_none() && place == widget.cursor() {
                cursor = Some(position);
            }
            if let Some(cell) = painter.buffer.cell_mut(position)
                && cell.symbol() != " "
            {
                cell.set_style(self.style_at(place, underline, painter.theme));
            }
        }
        cursor
    }

    fn style_at(&self, place: DataCursor, underline: Option<&Underline>, theme: &Theme) -> Style {
        let DataCursor(line, column) = place;
        if let Some(underline) = underline
            && underline.places.contains(&TextPosition {
                line: line + 1,
                column: column + 1,
            })
        {
            return theme
                .style(underline.role)
                .add_modifier(Modifier::UNDERLINED);
        }
        // Highlighting lags behind typing, so new characters look like the last known one.
        let roles = self.buffer.roles().get(line);
        let role = roles.and_then(|roles| roles.get(column).or(roles.last()));
        theme.style(role.copied().unwrap_or(Role::Plain))
    }

    fn margin_width(&self) -> u16 {
        let Some(notes) = &self.margin else {
            return 0;
        };
        let widest = notes.iter().map(|note| note.text.width() as u16 + 1).max();
        widest.unwrap_or(0).max(MIN_MARGIN_WIDTH)
    }

    /// Of several conditions on one line, the last one's count is what is left after the line.
    fn margin_note(&self, line: usize) -> Line {
        let note = self.margin.iter().flatten().rfind(|note| note.line == line);
        note.map(|note| note.text.clone()).unwrap_or_default()
    }
}

fn gutter(line: usize, changes: &[DiffOp]) -> Line {
    let number = pad(&format!("{:>3}", line + 1), 4);
    change_sign(line, changes).then(styled!(Border => number))
}

/// How a line differs from the saved text. A deletion is shown on the line that follows it.
fn change_sign(line: usize, changes: &[DiffOp]) -> Line {
    let change = changes.iter().find(|change| {
        let lines = change.new_range();
        lines.contains(&line) || (change.tag() == DiffTag::Delete && lines.start == line)
    });
    match change.map(|change| change.tag()) {
        Some(DiffTag::Insert) => styled!(Added => "+"),
        Some(DiffTag::Replace) => styled!(Warn => "~"),
        Some(DiffTag::Delete) => styled!(Removed => "-"),
        Some(DiffTag::Equal) | None => styled!(Plain => " "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(edited: &str, expected: &str) {
        let diff = TextDiff::from_lines("a\nb\nc\n", edited);
        let lines = 0..edited.lines().count();
        let signs: String = lines
            .map(|line| change_sign(line, diff.ops()).plain())
            .collect();
        assert_eq!(signs, expected, "{edited:?}");
    }

    #[test]
    fn the_gutter_shows_what_has_changed_since_saving() {
        check("a\nb\nc\n", "   ");
        check("a\nnew\nb\nc\n", " +  ");
        check("a\nB\nc\n", " ~ ");
        check("a\nc\n", " -");
    }
}
