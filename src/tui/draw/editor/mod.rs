//! The pane with the open rule's file.
//!
//! ```text
//! ╭─ 2 rule.toml ──────── ✓ valid ─╮   titles
//! │~  7 runs = "git push"       12 │   gutter, text, margin
//! │ line 7: what is wrong          │   notes
//! ╰─ not installed ── ← 1 of 3 → ──╯
//! ```

mod completions;
mod labels;
mod text;

use ratatui::layout::{Rect, Size};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::paint::{FrameStyle, Painter};
use super::{TEXT_MARGIN, below, wrapped_text};
use crate::report::{Line, Role};
use crate::tui::App;
use crate::tui::entry::RuleEntry;
use crate::tui::layout::Pane;
use labels::Diagnostic;
use text::EditorText;

pub use text::EDITOR_GUTTER;

const MAX_NOTE_ROWS: usize = 3;
/// Cells that a note is allowed for breaking at spaces.
const WRAP_SLACK: usize = 4;
/// The cells that the border and the margin take, that the titles take beside the id, and the rows
/// of the border and of a note.
const AROUND_TEXT: usize = 6;
const AROUND_TITLE: usize = 24;
const AROUND_LINES: usize = 4;
const MEASURED_LINES: usize = 200;

/// The text widget carries the looks of its cursor and its selection itself, so they are set here
/// before a frame is drawn.
pub fn style_editor(app: &mut App) {
    let cursor = if app.screen().is_editing() {
        Style::new().reversed()
    } else {
        Style::new()
    };
    let selection = app.screen().theme().style(Role::Selection);
    if let Some(buffer) = app.rules_mut().current_buffer_mut() {
        buffer.set_styles(cursor, selection);
    }
}

pub fn draw(app: &App, painter: &mut Painter, pane: Rect) {
    if pane.is_empty() {
        return;
    }
    let Some(entry) = app.rules().current() else {
        return;
    };

    let diagnostic = Diagnostic::of(entry);
    let style = FrameStyle::of(Pane::Editor, app.screen().focus());
    let inside = painter.frame(pane, style, labels::titles(app, entry, diagnostic));
    let notes = labels::notes(app, entry, diagnostic);
    let Some(buffer) = entry.buffer() else {
        wrapped_text(painter, inside.inner(TEXT_MARGIN), &notes);
        return;
    };

    let text_height = inside.height - note_rows(&notes, inside);
    wrapped_text(
        painter,
        below(inside, text_height).inner(TEXT_MARGIN),
        &notes,
    );
    let text = EditorText {
        buffer,
        margin: entry
            .shows_toml()
            .then(|| labels::margin_notes(app.view(), entry, buffer)),
        diagnostic,
    };
    let cursor = text.draw(
        painter,
        Rect {
            height: text_height,
            ..inside
        },
    );

    if app.screen().is_editing()
        && let Some(cursor) = cursor
        && let Some(picked) = app.screen().completion()
    {
        completions::draw(&app.completions(), picked, cursor, painter);
    }
}

/// The notes never take more than half of the pane from the text.
fn note_rows(notes: &[Line], inside: Rect) -> u16 {
    let width = usize::from(inside.inner(TEXT_MARGIN).width.max(1));
    let wanted: usize = notes
        .iter()
        .map(|note| (note.width() + WRAP_SLACK).div_ceil(width))
        .sum();
    (wanted.min(MAX_NOTE_ROWS) as u16).min(inside.height / 2)
}

/// The size of a pane that would show the entry's whole file.
pub fn wanted_size(entry: &RuleEntry) -> Size {
    let lines = entry
        .buffer()
        .map_or(&[][..], |buffer| buffer.area().lines());
    let widest = lines
        .iter()
        .take(MEASURED_LINES)
        .map(|line| line.width())
        .max();
    let text_width = widest.unwrap_or(0) + usize::from(EDITOR_GUTTER) + AROUND_TEXT;
    let width = text_width.max(entry.id().width() + AROUND_TITLE);
    let height = lines.len().min(MEASURED_LINES) + AROUND_LINES;
    Size::new(width.try_into().unwrap_or(u16::MAX), height as u16)
}
