//! A menu or a page, over the panes.

use ratatui::layout::{Constraint, Margin, Rect};

use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use crate::report::Line;
use crate::styled;
use crate::tui::App;
use crate::tui::overlay::Overlay;

const MAX_WIDTH: u16 = 110;

pub fn draw(app: &mut App, painter: &mut Painter, body: Rect) {
    let Some(overlay) = &mut app.overlay else {
        return;
    };
    let width = if body.width < 90 {
        body.width
    } else {
        (body.width - 8).min(MAX_WIDTH)
    };
    let wrapped = |lines: &[Line]| {
        lines
            .iter()
            .take(200)
            .map(|line| line.width() / usize::from(width - 6) + 1)
            .sum::<usize>()
    };
    let mut open = |title: &str, right: Line, rows: usize| {
        let area = body.centered(
            Constraint::Length(width),
            Constraint::Length((rows + 2).min(body.height.into()) as u16),
        );
        // What lies behind steps back.
        painter.buffer.set_style(
            body,
            painter
                .theme
                .style(crate::report::Role::Border)
                .remove_modifier(
                    ratatui::style::Modifier::BOLD | ratatui::style::Modifier::REVERSED,
                ),
        );
        painter.clear(area);
        (
            area,
            painter.frame(
                area,
                FrameStyle::Focused,
                BorderTitles {
                    left: styled!(Strong => title),
                    right,
                    ..BorderTitles::default()
                },
            ),
        )
    };
    match overlay {
        Overlay::Page(page) => {
            let (area, inside) = open(&page.title, Line::default(), wrapped(&page.lines));
            if painter.paragraph(
                inside.inner(Margin::new(1, 0)),
                &page.lines,
                &mut page.scroll,
            ) {
                painter.titles(
                    area,
                    BorderTitles {
                        bottom_right: styled!(Muted => "↓ more: ", Accent => "j"),
                        ..BorderTitles::default()
                    },
                );
            }
        }
        Overlay::Menu(menu) => {
            let (count, mut top) = (menu.shown().len(), menu.top);
            let preview_rows = menu
                .items
                .iter()
                .take(50)
                .map(|item| wrapped(&item.preview))
                .max()
                .unwrap_or(0);
            let place = styled!(Muted => format!("{} of {count}", (menu.selected + 1).min(count)));
            let (_, inside) = open(
                &menu.title,
                place,
                menu.items.len().max(2) + preview_rows + usize::from(preview_rows > 0),
            );
            let room = usize::from(inside.height);
            let list_rows = if preview_rows == 0 {
                room
            } else {
                menu.items
                    .len()
                    .min((room / 3).max(room.saturating_sub(preview_rows + 1)))
            };
            let list = Rect {
                height: list_rows as u16,
                ..inside
            };
            keep_in_view(&mut top, menu.selected, count, list_rows);
            let shown = menu.shown();
            for (index, item) in shown.iter().enumerate().skip(top).take(list_rows) {
                painter.line(
                    row(list, index - top),
                    &styled!(Accent => if index == menu.selected { "> " } else { "  " })
                        .then(item.label.clone()),
                );
            }
            match shown.get(menu.selected) {
                None => drop(painter.paragraph(
                    inside.inner(Margin::new(1, 0)),
                    &[styled!(Muted => &menu.when_empty)],
                    &mut 0,
                )),
                Some(item) => {
                    painter.select(row(list, menu.selected - top));
                    painter.line(
                        row(inside, list_rows),
                        &styled!(Border => "─".repeat(inside.width.into())),
                    );
                    let below = Rect {
                        y: list.bottom() + 1,
                        height: inside.height.saturating_sub(list.height + 1),
                        ..inside
                    };
                    painter.paragraph(below.inner(Margin::new(1, 0)), &item.preview, &mut 0);
                }
            }
            (menu.top, app.areas.list) = (top, list);
        }
    }
}
