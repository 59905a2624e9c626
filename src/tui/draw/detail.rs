//! Why the selected row fires or passes, and its outcome or payload.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::paint::{BorderTitles, FrameStyle, Painter};
use crate::report::Line;
use crate::styled;
use crate::tui::App;
use crate::tui::layout::{Pane, WIDE};

pub fn draw(app: &mut App, painter: &mut Painter, pane: Rect) {
    if pane.is_empty() {
        return;
    }
    let (detail, has_focus) = (&app.detail, app.focus == Pane::Detail);
    let why = styled!(Accent => "3 ", Strong => if detail.title.is_empty() { "Why" } else { &detail.title });
    let (title, lines) = match (app.shows_payload, detail.is_changed) {
        (true, _) => (
            styled!(Strong => "Payload", Muted => ": a hook's stdin"),
            &detail.payload,
        ),
        (_, true) => (
            styled!(Strong => "Outcome  ", Removed => "- recorded  ", Added => "+ with the rules"),
            &detail.outcome,
        ),
        _ if detail.outcome.is_empty() => (styled!(Strong => "Outcome"), &detail.outcome),
        _ => (
            styled!(Strong => "Outcome", Muted => ": as recorded"),
            &detail.outcome,
        ),
    };
    let mut deepest = 0;
    let mut part = |area: Rect, titles: BorderTitles, lines: &[Line]| {
        let (inside, mut scroll) = (
            painter.frame(area, FrameStyle::of(Pane::Detail, app.focus), titles),
            app.scroll.detail,
        );
        if painter.paragraph(inside.inner(Margin::new(1, 0)), lines, &mut scroll) {
            let more = if has_focus {
                styled!(Muted => "↓ more")
            } else {
                styled!(Muted => "↓ more: ", Accent => "3")
            };
            painter.titles(
                area,
                BorderTitles {
                    bottom_right: more,
                    ..BorderTitles::default()
                },
            );
        }
        deepest = scroll.max(deepest);
    };
    if pane.width >= WIDE {
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(pane);
        part(
            left,
            BorderTitles {
                left: why,
                ..BorderTitles::default()
            },
            &detail.why,
        );
        part(
            right,
            BorderTitles {
                left: title,
                ..BorderTitles::default()
            },
            lines,
        );
    } else {
        let rule = app.entry().map(|entry| styled!(Accent => "2 ", Muted => &entry.id, Warn => if entry.is_unsaved() { " [unsaved]" } else { "" })).unwrap_or_default();
        let first: &[Line] = if app.shows_payload { &[] } else { &detail.why };
        part(
            pane,
            BorderTitles {
                left: why,
                right: rule,
                ..BorderTitles::default()
            },
            &[first, &[title], lines].concat(),
        );
    }
    app.scroll.detail = deepest;
}
