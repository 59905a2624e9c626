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

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::paint::{BorderTitles, FrameStyle, Painter};
use super::{EMPTY_PANE_MARGIN, TEXT_MARGIN, below, wrapped_text};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::App;
use crate::tui::layout::Pane;
use labels::Diagnostic;
use text::EditorText;

pub use text::EDITOR_GUTTER;

const MAX_NOTE_ROWS: usize = 3;
/// Cells that a note is allowed for breaking at spaces.
const WRAP_SLACK: usize = 4;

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
        draw_without_rule(painter, pane);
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

fn draw_without_rule(painter: &mut Painter, pane: Rect) {
    let titles = BorderTitles {
        left: styled!(Accent => "2 ", Strong => "Rule"),
        right: styled!(Muted => "empty"),
        ..BorderTitles::default()
    };
    let inside = painter.frame(pane, FrameStyle::Unfocused, titles);
    let lines = [
        styled!(Plain => "There is no rule yet. Start one:"),
        Line::default(),
        styled!(Accent => "  c  ", Plain => "from the selected row"),
        styled!(Accent => "  t  ", Plain => "from a template"),
        styled!(Accent => "  I  ", Plain => "from your CLAUDE.md"),
        styled!(Accent => "  H  ", Plain => "or replay the hooks that you have"),
    ];
    wrapped_text(painter, inside.inner(EMPTY_PANE_MARGIN), &lines);
}
