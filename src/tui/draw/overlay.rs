//! A menu or a page, in a window over the panes.

use ratatui::layout::{Constraint, Rect};
use ratatui::style::Modifier;

use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use super::{TEXT_MARGIN, below, selection_sign, wrapped_text};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::overlay::{Menu, Overlay, Page};
use crate::tui::state::DrawnLayout;

const MAX_WIDTH: u16 = 110;
/// On a narrower screen, the window takes the whole width.
const MIN_WIDTH_FOR_GAPS: u16 = 90;
/// Left free on each side of the window.
const GAP: u16 = 4;
/// The cells of a row that text cannot count on: the border, the margin, and breaking at spaces.
const UNUSABLE_WIDTH: u16 = 6;
/// A window's height is estimated from no more than this, however long its content is.
const MEASURED_LINES: usize = 200;
const MEASURED_PREVIEWS: usize = 50;

pub fn draw(overlay: &Overlay, painter: &mut Painter, drawn: &mut DrawnLayout) {
    match overlay {
        Overlay::Page(page) => draw_page(page, painter, drawn),
        Overlay::Menu(menu) => draw_menu(menu, painter, drawn),
    }
}

fn draw_page(page: &Page, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let body = drawn.areas.body;
    let window = open_window(painter, body, estimated_rows(page.lines(), body));
    let titles = BorderTitles {
        left: styled!(Strong => page.title()),
        ..BorderTitles::default()
    };
    let inside = painter.frame(window, FrameStyle::Focused, titles);

    let mut top = page.top();
    let has_more = painter.paragraph(inside.inner(TEXT_MARGIN), page.lines(), &mut top);
    if has_more {
        let bottom_right = styled!(Muted => "↓ more: ", Accent => "j");
        painter.titles(
            window,
            BorderTitles {
                bottom_right,
                ..BorderTitles::default()
            },
        );
    }
    drawn.overlay_top = Some(top);
}

fn draw_menu(menu: &Menu, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let body = drawn.areas.body;
    let shown = menu.shown();
    let selected = menu.cursor().selected;

    // The size comes from all items, so that it holds still while the user moves or types.
    let preview_rows = preview_rows(menu, body);
    let intro_rows = intro_rows(menu, body);
    let rows = menu.rows().max(2) + intro_rows + preview_rows + menu.columns().iter().len();
    let window = open_window(painter, body, rows);
    let place = format!(
        "{} of {}",
        items_among(selected + 1, menu).min(shown.len()),
        items_among(shown.len(), menu)
    );
    let titles = BorderTitles {
        left: styled!(Strong => menu.title()),
        right: styled!(Muted => place),
        ..BorderTitles::default()
    };
    let mut inside = painter.frame(window, FrameStyle::Focused, titles);
    if intro_rows > 0 {
        // Even on the smallest screen, the list keeps a row.
        let height = (intro_rows as u16).min(inside.height.saturating_sub(1));
        wrapped_text(
            painter,
            Rect { height, ..inside }.inner(TEXT_MARGIN),
            menu.intro(),
        );
        inside = below(inside, height);
    }
    if let Some(columns) = menu.columns() {
        painter.line(
            row(inside, 0),
            &styled!(Plain => "  ").then(columns.clone()),
        );
        inside = below(inside, 1);
    }

    let list_rows = list_rows(menu.rows(), preview_rows, inside.height.into());
    let list = Rect {
        height: list_rows as u16,
        ..inside
    };
    let mut top = menu.cursor().top;
    if selected > 0 && menu.is_heading(selected - 1) {
        top = top.min(selected - 1);
    }
    keep_in_view(&mut top, selected, shown.len(), list_rows);
    for (index, item) in shown.iter().enumerate().skip(top).take(list_rows) {
        let sign = styled!(Accent => format!("{} ", selection_sign(index, selected)));
        painter.line(row(list, index - top), &sign.then(item.label.clone()));
    }

    if let Some(item) = shown.get(selected) {
        painter.select(row(list, selected - top));
        draw_preview(&item.preview, painter, below(inside, list.height));
    } else {
        wrapped_text(
            painter,
            inside.inner(TEXT_MARGIN),
            &[styled!(Muted => menu.when_empty())],
        );
    }
    drawn.overlay_top = Some(top);
    drawn.areas.list = list;
}

/// How many of the first `rows` rows are not headings.
fn items_among(rows: usize, menu: &Menu) -> usize {
    (0..rows).filter(|row| !menu.is_heading(*row)).count()
}

/// The rows that the text above the list wants, with a blank one below it. 0 if there is none.
fn intro_rows(menu: &Menu, body: Rect) -> usize {
    match estimated_rows(menu.intro(), body) {
        0 => 0,
        rows => rows + 1,
    }
}

fn draw_preview(lines: &[Line], painter: &mut Painter, area: Rect) {
    painter.line(
        row(area, 0),
        &styled!(Border => "─".repeat(area.width.into())),
    );
    wrapped_text(painter, below(area, 1).inner(TEXT_MARGIN), lines);
}

/// The rows that the longest preview wants, with the line above it. 0 if there is no preview.
fn preview_rows(menu: &Menu, body: Rect) -> usize {
    let measured = menu.items().iter().take(MEASURED_PREVIEWS);
    match measured
        .map(|item| estimated_rows(&item.preview, body))
        .max()
    {
        None | Some(0) => 0,
        Some(rows) => rows + 1,
    }
}

/// The list's share of `room` rows: what the preview leaves, but at least a third.
fn list_rows(items: usize, preview_rows: usize, room: usize) -> usize {
    if preview_rows == 0 {
        return room;
    }
    room.saturating_sub(preview_rows).max(room / 3).min(items)
}

/// The room for an item's label, between the selection's sign and the border.
pub fn menu_label_width(body: Rect) -> usize {
    window_width(body).saturating_sub(5).into()
}

fn window_width(body: Rect) -> u16 {
    if body.width < MIN_WIDTH_FOR_GAPS {
        body.width
    } else {
        (body.width - 2 * GAP).min(MAX_WIDTH)
    }
}

/// About how many rows the lines take once they are wrapped.
fn estimated_rows(lines: &[Line], body: Rect) -> usize {
    let width = usize::from(window_width(body) - UNUSABLE_WIDTH);
    lines
        .iter()
        .take(MEASURED_LINES)
        .map(|line| line.width() / width + 1)
        .sum()
}

/// Fades the body, and clears a window in its middle with room for `rows` rows and a border.
fn open_window(painter: &mut Painter, body: Rect, rows: usize) -> Rect {
    let faded = painter.theme.style(Role::Border);
    painter.buffer.set_style(
        body,
        faded.remove_modifier(Modifier::BOLD | Modifier::REVERSED),
    );

    let height = (rows + 2).min(body.height.into()) as u16;
    let window = body.centered(
        Constraint::Length(window_width(body)),
        Constraint::Length(height),
    );
    painter.clear(window);
    window
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_list_and_the_preview_share_the_room() {
        for (items, preview_rows, room, expected) in [
            (50, 0, 24, 24),
            (50, 6, 24, 18),
            (50, 40, 24, 8),
            (3, 40, 24, 3),
        ] {
            assert_eq!(super::list_rows(items, preview_rows, room), expected);
        }
    }
}
