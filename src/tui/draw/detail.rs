//! Why the selected row fires or passes, and its outcome or payload.

use ratatui::layout::{Constraint, Layout, Rect};

use super::TEXT_MARGIN;
use super::paint::{BorderTitles, FrameStyle, Painter};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::App;
use crate::tui::detail::{Detail, SidePanel};
use crate::tui::entry::RuleEntry;
use crate::tui::layout::{Pane, WIDE};
use crate::tui::state::{DrawnLayout, ScreenState};

pub fn draw(app: &App, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let pane = drawn.areas.detail;
    if pane.is_empty() {
        return;
    }
    drawn.detail_top = Some(if pane.width >= WIDE {
        draw_side_by_side(app, painter, pane)
    } else {
        draw_stacked(app, painter, pane)
    });
}

/// Returns the first row shown. Both frames scroll together, as far as the longer one can.
fn draw_side_by_side(app: &App, painter: &mut Painter, pane: Rect) -> usize {
    let screen = app.screen();
    let detail = app.detail();
    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(pane);

    let why_titles = BorderTitles {
        left: why_title(detail),
        ..BorderTitles::default()
    };
    let why_top = draw_frame(screen, painter, left, why_titles, &detail.why);

    let side = screen.side_panel();
    let side_titles = BorderTitles {
        left: side_title(detail, side),
        ..BorderTitles::default()
    };
    let side_top = draw_frame(
        screen,
        painter,
        right,
        side_titles,
        side_lines(detail, side),
    );
    why_top.max(side_top)
}

/// Draws everything in one frame, and returns the first row shown.
fn draw_stacked(app: &App, painter: &mut Painter, pane: Rect) -> usize {
    let detail = app.detail();
    let side = app.screen().side_panel();
    let mut lines = match side {
        SidePanel::Outcome => detail.why.clone(),
        // The user has asked for the payload, so it must not start below the fold.
        SidePanel::Payload => Vec::new(),
    };
    lines.push(side_title(detail, side));
    lines.extend_from_slice(side_lines(detail, side));

    // At this width the editor is hidden, so the border says which rule is open.
    let titles = BorderTitles {
        left: why_title(detail),
        right: app.rules().current().map(rule_title).unwrap_or_default(),
        ..BorderTitles::default()
    };
    draw_frame(app.screen(), painter, pane, titles, &lines)
}

/// Returns the first row shown.
fn draw_frame(
    screen: &ScreenState,
    painter: &mut Painter,
    area: Rect,
    titles: BorderTitles,
    lines: &[Line],
) -> usize {
    let inside = painter.frame(area, FrameStyle::of(Pane::Detail, screen.focus()), titles);
    let mut top = screen.detail_top();
    let has_more = painter.paragraph(inside.inner(TEXT_MARGIN), lines, &mut top);
    if has_more {
        let bottom_right = if screen.focus() == Pane::Detail {
            styled!(Muted => "↓ more")
        } else {
            styled!(Muted => "↓ more: ", Accent => "3")
        };
        painter.titles(
            area,
            BorderTitles {
                bottom_right,
                ..BorderTitles::default()
            },
        );
    }
    top
}

fn why_title(detail: &Detail) -> Line {
    let title = if detail.title.is_empty() {
        "Why"
    } else {
        &detail.title
    };
    styled!(Accent => "3 ", Strong => title)
}

fn side_title(detail: &Detail, side: SidePanel) -> Line {
    match side {
        SidePanel::Payload => styled!(Strong => "Payload", Muted => ": a hook's stdin"),
        SidePanel::Outcome if detail.is_changed => styled!(
            Strong => "Outcome  ",
            Removed => "- recorded  ",
            Added => "+ with the rules",
        ),
        SidePanel::Outcome if detail.outcome.is_empty() => styled!(Strong => "Outcome"),
        SidePanel::Outcome => styled!(Strong => "Outcome", Muted => ": as recorded"),
    }
}

fn side_lines(detail: &Detail, side: SidePanel) -> &[Line] {
    match side {
        SidePanel::Payload => &detail.payload,
        SidePanel::Outcome => &detail.outcome,
    }
}

fn rule_title(entry: &RuleEntry) -> Line {
    let mut title = styled!(Accent => "2 ", Muted => entry.id());
    if entry.is_unsaved() {
        title.add(Role::Warn, " [unsaved]");
    }
    title
}
