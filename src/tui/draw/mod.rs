//! Draws the state, one file for each region of the screen.
//!
//! Drawing changes nothing. How far a list has to scroll depends on the room that it gets, so each
//! region notes that in the `DrawnLayout`, which the app then remembers.

mod detail;
mod editor;
mod footer;
mod header;
mod minimap;
mod overlay;
mod paint;
mod picker;
mod picker_preview;
mod status;
mod story_row;
mod timeline;
mod timeline_columns;
mod timeline_row;

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};

pub use editor::{EDITOR_GUTTER, style_editor};
pub use overlay::menu_label_width;
pub use timeline_columns::{minimap_area, rows_area};

use super::layout::{self, Arrangement, SMALLEST};
use super::privacy::Privacy;
use super::state::DrawnLayout;
use super::{App, tour};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::Charset;
use paint::Painter;

/// Keeps text a cell away from the sides of its frame.
const TEXT_MARGIN: Margin = Margin::new(1, 0);
/// Sets off the few lines that stand in a pane which has nothing to list.
const EMPTY_PANE_MARGIN: Margin = Margin::new(2, 1);

pub fn draw(app: &App, frame: &mut Frame) -> DrawnLayout {
    let screen = frame.area();
    let arrangement = Arrangement {
        focus: app.screen().focus(),
        is_enlarged: app.screen().is_enlarged(),
        has_tour: app.is_demo(),
        timeline_rows: app.view().all_rows + app.view().headings,
        editor: app.rules().current().map(editor::wanted_size),
    };
    let mut drawn = DrawnLayout {
        areas: layout::areas(screen, arrangement),
        ..DrawnLayout::default()
    };

    let theme = app.screen().theme();
    let buffer = frame.buffer_mut();
    buffer.set_style(screen, theme.background.patch(theme.style(Role::Plain)));
    let is_private = app.screen().is_private();
    let privacy = is_private.then(|| Privacy::new(app.places()));
    let mut painter = Painter {
        buffer,
        theme,
        privacy: privacy.as_ref(),
        cursor: None,
    };
    if screen.width < SMALLEST.width || screen.height < SMALLEST.height {
        let needs = format!(
            "dryhook needs {} by {} cells.",
            SMALLEST.width, SMALLEST.height
        );
        wrapped_text(&mut painter, screen, &[styled!(Warn => needs)]);
        return drawn;
    }

    draw_regions(app, &mut painter, &mut drawn);
    if app.charset() == Charset::Ascii {
        painter.reduce_to_ascii();
    }
    painter.finish();
    if let Some(cursor) = painter.cursor {
        frame.set_cursor_position(cursor);
    }
    drawn
}

/// What is drawn later lies on top: the editor's completions can reach over the detail, and a
/// notice over an overlay.
fn draw_regions(app: &App, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let areas = drawn.areas;
    header::draw(app, painter, areas.header);
    if app.is_demo() {
        wrapped_text(painter, areas.tour, &[tour::line(app)]);
    }

    if app.picker().is_open() {
        picker::draw(app, painter, drawn);
    } else {
        timeline::draw(app, painter, drawn);
        detail::draw(app, painter, drawn);
        editor::draw(app, painter, areas.editor);
    }
    if let Some(overlay) = app.screen().overlay() {
        overlay::draw(overlay, painter, drawn);
    }

    status::draw(app, painter, areas);
    footer::draw(app, painter, areas.footer);
}

/// Lines that do not scroll. What does not fit is left out.
fn wrapped_text(painter: &mut Painter, area: Rect, lines: &[Line]) {
    painter.paragraph(area, lines, &mut 0);
}

/// What is left of an area below its first `rows` rows.
fn below(area: Rect, rows: u16) -> Rect {
    Rect {
        y: area.y + rows,
        height: area.height.saturating_sub(rows),
        ..area
    }
}

/// The sign at the start of a list's row, which shows the selection also without colour.
fn selection_sign(index: usize, selected: usize) -> &'static str {
    if index == selected { ">" } else { " " }
}
