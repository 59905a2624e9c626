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
    let detail = app.detail();
    let is_payload = app.screen().side_panel() == SidePanel::Payload;
    drawn.detail_top = Some(if pane.width >= WIDE && !detail.why.is_empty() {
        draw_side_by_side(app, painter, pane)
    } else if is_payload {
        // The user has asked for the payload, so it must not start below the fold.
        let lead = [side_title(detail, SidePanel::Payload)];
        draw_side(app, painter, pane, main_titles(app, drawn), &lead)
    } else {
        draw_side(
            app,
            painter,
            pane,
            main_titles(app, drawn),
            &stacked_lead(detail),
        )
    });
}

/// Returns the first row shown. Both frames scroll together, as far as the longer one can.
fn draw_side_by_side(app: &App, painter: &mut Painter, pane: Rect) -> usize {
    let detail = app.detail();
    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(pane);

    let why_titles = BorderTitles {
        left: why_title(detail),
        bottom_left: detail.aside.clone(),
        ..BorderTitles::default()
    };
    let inside = open_frame(app.screen(), painter, left, why_titles);
    let why_top = draw_text(app.screen(), painter, left, inside, &detail.why);

    let side_titles = BorderTitles {
        left: side_title(detail, app.screen().side_panel()),
        ..BorderTitles::default()
    };
    why_top.max(draw_side(app, painter, right, side_titles, &[]))
}

/// The titles of a frame that has the whole pane.
fn main_titles(app: &App, drawn: &DrawnLayout) -> BorderTitles {
    // While the editor is hidden, the border says which rule is open.
    let hidden_rule = app
        .rules()
        .current()
        .filter(|_| drawn.areas.editor.is_empty());
    BorderTitles {
        left: why_title(app.detail()),
        right: hidden_rule.map(rule_title).unwrap_or_default(),
        bottom_left: app.detail().aside.clone(),
        ..BorderTitles::default()
    }
}

/// What stands above the outcome when both share a frame.
fn stacked_lead(detail: &Detail) -> Vec<Line> {
    let mut lines = detail.why.clone();
    if !lines.is_empty() {
        lines.push(side_title(detail, SidePanel::Outcome));
    }
    lines
}

/// Draws a frame with the outcome or the payload below `lead`, and returns the first row shown.
fn draw_side(
    app: &App,
    painter: &mut Painter,
    area: Rect,
    titles: BorderTitles,
    lead: &[Line],
) -> usize {
    let screen = app.screen();
    let detail = app.detail();
    let inside = open_frame(screen, painter, area, titles);

    let mut lines = [lead, side_lines(detail, screen.side_panel())].concat();
    // With the focus the pane scrolls, and so has room for all.
    if screen.side_panel() == SidePanel::Outcome
        && screen.focus() != Pane::Detail
        && !detail.brief_outcome.is_empty()
        && !painter.has_room(inside, &lines)
    {
        lines = [lead, &detail.brief_outcome].concat();
    }
    draw_text(screen, painter, area, inside, &lines)
}

/// Returns the room for text.
fn open_frame(
    screen: &ScreenState,
    painter: &mut Painter,
    area: Rect,
    titles: BorderTitles,
) -> Rect {
    let style = FrameStyle::of(Pane::Detail, screen.focus());
    painter.frame(area, style, titles).inner(TEXT_MARGIN)
}

/// Returns the first row shown.
fn draw_text(
    screen: &ScreenState,
    painter: &mut Painter,
    frame: Rect,
    inside: Rect,
    lines: &[Line],
) -> usize {
    let mut top = screen.detail_top();
    if painter.paragraph(inside, lines, &mut top) {
        let bottom_right = if screen.focus() == Pane::Detail {
            styled!(Muted => "↓ more")
        } else {
            styled!(Muted => "↓ more: ", Accent => "3", Muted => " or ", Accent => "o")
        };
        let titles = BorderTitles {
            bottom_right,
            ..BorderTitles::default()
        };
        painter.titles(frame, titles);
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
