//! The pane that lists the prompts, calls and stops.
//!
//! The column *depth* is the number of tokens in the model's context.

use std::ops::Range;

use ratatui::layout::Rect;

use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use super::story_row::RowLook;
use super::timeline_columns::{TimelineColumns, minimap_area, rows_area};
use super::{EMPTY_PANE_MARGIN, minimap, selection_sign, story_row, timeline_row, wrapped_text};
use crate::base::words::{self, number};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::App;
use crate::tui::layout::Pane;
use crate::tui::results::RuleResults;
use crate::tui::state::DrawnLayout;
use crate::tui::view::{Row, RowPart, ShownRows, View};

const DEPTH_WIDTH: u16 = 5;
/// The most characters of the title that says which rows are shown, and by what filter.
const MAX_NARROWING_WIDTH: usize = 28;

pub fn draw(app: &App, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let pane = drawn.areas.timeline;
    if pane.is_empty() {
        return;
    }
    let minimap = minimap_area(pane, drawn.areas.body);
    let mut list = rows_area(pane);
    list.width -= minimap.width;

    let view = app.view();
    let selected = app.timeline().position(view);
    let mut top = app.timeline().top();
    keep_in_view(&mut top, selected, view.rows.len(), list.height.into());
    drawn.timeline_top = Some(top);
    let visible = top..view.rows.len().min(top + usize::from(list.height));

    let style = FrameStyle::of(Pane::Timeline, app.screen().focus());
    let inside = painter.frame(pane, style, titles(app, &visible));
    let columns = TimelineColumns::of(view, &view.rows[visible.clone()], pane);
    if list.y > inside.y {
        draw_headings(
            columns,
            painter,
            Rect {
                width: list.width,
                ..row(inside, 0)
            },
        );
    }

    if visible.is_empty() {
        wrapped_text(painter, list.inner(EMPTY_PANE_MARGIN), &why_no_rows(app));
    }
    for index in visible {
        let area = row(list, index - top);
        let sign = selection_sign(index, selected);
        draw_row(app, &view.rows[index], sign, columns, painter, area);
        if index == selected {
            painter.select(area);
        }
    }
    minimap::draw(&view.rows, selected, painter, minimap);
}

fn draw_headings(columns: TimelineColumns, painter: &mut Painter, area: Rect) {
    let depth = if columns.has_depth { "depth" } else { "" };
    painter.split(area, &columns.headings(), &styled!(Muted => depth));
}

fn draw_row(
    app: &App,
    row: &Row,
    sign: &str,
    columns: TimelineColumns,
    painter: &mut Painter,
    area: Rect,
) {
    let view = app.view();
    if row.part == RowPart::Heading {
        let recording = view.recording(row.at().recording);
        painter.line(area, &story_row::heading(recording, area.width.into()));
        return;
    }

    let mut text_area = area;
    if columns.has_depth {
        text_area.width = area.width.saturating_sub(DEPTH_WIDTH);
        if row.tokens > 0 && row.part == RowPart::Event {
            painter.split(
                area,
                &Line::default(),
                &styled!(Muted => words::tokens(row.tokens)),
            );
        }
    }
    let look = RowLook {
        privacy: painter.privacy,
        words: app.timeline().sought_words(),
    };
    let text = timeline_row::line(view, row, columns, look);
    painter.line(text_area, &styled!(Accent => sign).then(text));
}

fn titles(app: &App, visible: &Range<usize>) -> BorderTitles {
    let view = app.view();
    let mut right = Line::default();
    // While the text is invalid, the verdicts are those of the last valid one.
    let entry = app.rules().current();
    if entry.is_some_and(|entry| entry.problem().is_some() && entry.subject().is_some()) {
        right.add(Role::Warn, "stale  ");
    }

    let above = rows_among(view, visible.start);
    let place = format!(
        "{}-{} of {}",
        number(above + usize::from(!visible.is_empty())),
        number(rows_among(view, visible.end)),
        number(view.rows.len() - view.headings)
    );
    BorderTitles {
        left: styled!(Accent => "1 ", Strong => "Timeline"),
        right: right.then(what_is_listed(view)),
        bottom_right: styled!(Muted => place),
        ..BorderTitles::default()
    }
}

/// How many of the first rows are no headings. Each session that is listed has one.
fn rows_among(view: &View, first: usize) -> usize {
    if view.headings == 0 {
        return first;
    }
    let sessions = view.rows[..first].chunk_by(|one, next| one.recording == next.recording);
    first - sessions.count()
}

fn what_is_listed(view: &View) -> Line {
    let request = &view.request;
    if request.shown == ShownRows::All && request.filter.is_empty() {
        return match request.session {
            Some(_) => styled!(Muted => "one session"),
            None => styled!(Muted => "all sessions"),
        };
    }

    let mut narrowing = String::new();
    if request.shown != ShownRows::All {
        narrowing.push_str(request.shown.name());
    }
    if !request.filter.is_empty() {
        narrowing.push('/');
        narrowing.push_str(&request.filter);
    }
    styled!(
        Match => words::brief(&narrowing, MAX_NARROWING_WIDTH),
        Muted => format!(" {} of {}", number(view.rows.len() - view.headings), number(view.all_rows)),
    )
}

fn why_no_rows(app: &App) -> Vec<Line> {
    if app.sessions().is_loading() || app.is_replaying() {
        return vec![styled!(Muted => "Reading…")];
    }

    let view = app.view();
    let mut lines = vec![styled!(Plain => "No row is left.")];
    if view.request.shown == ShownRows::Firings
        && let Some(remark) = RuleResults::of_current(view).and_then(|results| results.remark())
    {
        lines.push(remark);
    }
    lines.push(styled!(Accent => "Esc", Muted => " shows every row again."));
    lines
}
