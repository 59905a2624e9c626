//! Draws the state, one file for each region of the screen.

mod detail;
mod editor;
mod minimap;
mod overlay;
mod paint;
mod picker;
mod status;
mod timeline;

use ratatui::Frame;

pub use editor::EDITOR_GUTTER;
pub use timeline::{minimap_area, rows_area};

use super::App;
use super::layout::{self, Arrangement, SMALLEST};
use crate::report::Role;
use crate::styled;
use paint::Painter;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let screen = frame.area();
    let theme = app.theme.clone();
    frame
        .buffer_mut()
        .set_style(screen, theme.background.patch(theme.style(Role::Plain)));
    let painter = &mut Painter {
        buffer: frame.buffer_mut(),
        theme: &theme,
        is_private: app.is_private,
        cursor: None,
    };
    app.areas = layout::areas(
        screen,
        Arrangement {
            focus: app.focus,
            is_enlarged: app.is_enlarged,
            has_tour: app.options.is_demo,
        },
    );
    let areas = app.areas;
    if screen.width < SMALLEST.width || screen.height < SMALLEST.height {
        painter.paragraph(
            screen,
            &[styled!(Warn => format!("dryhook needs {} by {} cells.", SMALLEST.width, SMALLEST.height))],
            &mut 0,
        );
        return;
    }
    status::header(app, painter, areas.header);
    if app.options.is_demo {
        painter.paragraph(areas.tour, &[super::demo::tour(app)], &mut 0);
    }
    if app.picker.is_open {
        picker::draw(app, painter, areas.body);
    } else {
        timeline::draw(app, painter, areas.timeline);
        detail::draw(app, painter, areas.detail);
        editor::draw(app, painter, areas.editor);
    }
    overlay::draw(app, painter, areas.body);
    status::status(app, painter, areas.status);
    status::footer(app, painter, areas.footer);
    if app.options.ascii {
        painter.reduce_to_ascii();
    }
    painter.finish();
    if let Some(cursor) = painter.cursor {
        frame.set_cursor_position(cursor);
    }
}
