//! The line above the footer: what is being typed, or else the totals of the open rule or of the
//! recorded hooks, under a notice.

use ratatui::layout::{Position, Rect};

use super::paint::Painter;
use super::wrapped_text;
use crate::base::words::number;
use crate::report::{self, Line, Role};
use crate::styled;
use crate::tui::App;
use crate::tui::layout::Areas;
use crate::tui::results::RuleResults;
use crate::tui::state::{Comparison, Typing};
use crate::tui::view::ChangeCounts;

const MAX_NOTICE_ROWS: usize = 4;
/// Cells that a notice is allowed for breaking at spaces.
const WRAP_SLACK: usize = 8;

pub fn draw(app: &App, painter: &mut Painter, areas: Areas) {
    let area = areas.status;
    if let Some(typing) = app.screen().typing() {
        draw_typing(typing, app.screen().typed(typing), painter, area);
        return;
    }
    if let Some(notice) = notice(app) {
        draw_notice(notice, painter, area);
    }

    let is_editor_hidden = app.picker().is_open() || areas.editor.is_empty();
    if is_editor_hidden
        && let Some(entry) = app.rules().current()
        && let Some(problem) = entry.problem()
    {
        let lead = format!(" ✗ {} is invalid: ", entry.id());
        painter.line(area, &styled!(Bad => lead, Plain => problem.sentence()));
    } else if !app.picker().is_open()
        && let Some(results) = RuleResults::of_current(app.view())
    {
        draw_totals(app, &results, painter, area);
    } else if app.activity_headline().width() > 0 {
        let key = styled!(Muted => "· ", Accent => "i", Muted => " shows what they did");
        let line = styled!(Plain => " ").then(app.activity_headline().clone());
        painter.line(area, &line.then(key));
    }
}

fn draw_typing(typing: Typing, text: &str, painter: &mut Painter, area: Rect) {
    let label = match typing {
        Typing::Filter => "filter",
        Typing::NewName => "new name",
        Typing::Search | Typing::PickerQuery | Typing::MenuQuery => "search",
    };
    let line = styled!(Accent => format!(" {label}: "), Plain => text);
    let end = line.width().min(area.width.into()) as u16;
    painter.cursor = Some(Position::new(end, area.y));
    painter.line(area, &line);
}

fn notice(app: &App) -> Option<Line> {
    match app.awaited_task() {
        Some(task) => Some(styled!(Warn => format!("{task}…"))),
        None => app.screen().notice().cloned(),
    }
}

/// A notice lies over the foot of the panes, just above `status`, on as many rows as it needs.
fn draw_notice(notice: Line, painter: &mut Painter, status: Rect) {
    let rows = (notice.width() + WRAP_SLACK) / usize::from(status.width) + 1;
    let height = rows.min(MAX_NOTICE_ROWS) as u16;
    let area = Rect {
        y: status.y - height,
        height,
        ..status
    };
    painter.clear(area);
    wrapped_text(painter, area, &[styled!(Plain => " ").then(notice)]);
}

fn draw_totals(app: &App, results: &RuleResults, painter: &mut Painter, area: Rect) {
    let totals = styled!(Plain => " ").then(report::replay::tally_line(results.tally));
    let changes = changes(app.view().changes, app.timeline().comparison());
    let changes_and_tests = changes
        .clone()
        .then(styled!(Plain => " "))
        .then(report::replay::tests(&results.subject.rule, results.tests))
        .then(styled!(Plain => " "));

    if totals.width() + changes_and_tests.width() < area.width.into() {
        painter.split(area, &totals, &changes_and_tests);
    } else {
        painter.split(area, &totals, &changes);
    }
}

/// How many events the edit has newly caught, released, or given another verdict.
fn changes(counts: ChangeCounts, comparison: Comparison) -> Line {
    let is_unchanged = counts == ChangeCounts::default();
    let mut line = match comparison {
        Comparison::LastSave if is_unchanged => return Line::default(),
        Comparison::LastSave => styled!(Muted => "Δ since save: "),
        // The user has asked for this comparison, so "none" is an answer too.
        Comparison::Installed if is_unchanged => styled!(Muted => "Δ to installed: none "),
        Comparison::Installed => styled!(Muted => "Δ to installed: "),
    };
    for (role, sign, word, count) in [
        (Role::Added, '+', "caught", counts.caught),
        (Role::Removed, '-', "released", counts.released),
        (Role::Warn, '~', "changed", counts.changed),
    ] {
        if count > 0 {
            line.add(role, format!("{sign}{} {word} ", number(count)));
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check([caught, released, changed]: [usize; 3], comparison: Comparison, expected: &str) {
        let counts = ChangeCounts {
            caught,
            released,
            changed,
        };
        assert_eq!(changes(counts, comparison).plain(), expected);
    }

    #[test]
    fn only_the_changes_that_there_are_get_named() {
        check([0, 0, 0], Comparison::LastSave, "");
        check(
            [2, 0, 1],
            Comparison::LastSave,
            "Δ since save: +2 caught ~1 changed ",
        );
        check([0, 0, 0], Comparison::Installed, "Δ to installed: none ");
        check(
            [0, 3, 0],
            Comparison::Installed,
            "Δ to installed: -3 released ",
        );
    }
}
