//! The list of prompts, calls and stops, each with its verdict.

use ratatui::layout::{Margin, Rect};

use super::minimap;
use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use crate::base::words::{self, number};
use crate::protocol::{Body, CallStatus, EventKind};
use crate::replay::diff::Change;
use crate::report::replay::{actor, glyph};
use crate::report::{Line, Role, cut, pad};
use crate::review::groups;
use crate::styled;
use crate::tui::App;
use crate::tui::layout::{Pane, WIDE};
use crate::tui::view::{OtherFiring, Row, ShownRows, View};

const MINIMAP_WIDTH: u16 = 8;
const DEPTH_WIDTH: u16 = 5;
/// A firing command that starts later than this is shown from its own start.
const LEAD: usize = 10;

/// The rows below the column headings.
pub fn rows_area(pane: Rect) -> Rect {
    let inside = pane.inner(Margin::new(1, 1));
    Rect {
        y: inside.y + 1,
        height: inside.height.saturating_sub(1),
        ..inside
    }
}

/// Empty on a narrow screen.
pub fn minimap_area(pane: Rect, body: Rect) -> Rect {
    let (rows, width) = (
        rows_area(pane),
        if body.width >= WIDE { MINIMAP_WIDTH } else { 0 },
    );
    Rect {
        x: rows.right().saturating_sub(width),
        width,
        ..rows
    }
}

pub fn draw(app: &mut App, painter: &mut Painter, pane: Rect) {
    if pane.is_empty() {
        return;
    }
    let view = app.view.clone();
    let (map, selected) = (
        minimap_area(pane, app.areas.body),
        view.position(app.selected),
    );
    let list = Rect {
        width: rows_area(pane).width - map.width,
        ..rows_area(pane)
    };
    keep_in_view(
        &mut app.scroll.timeline,
        selected,
        view.rows.len(),
        list.height.into(),
    );
    let (top, is_stale) = (
        app.scroll.timeline,
        app.entry()
            .is_some_and(|entry| entry.problem.is_some() && entry.subject.is_some()),
    );
    let shown = &view.rows[top..view.rows.len().min(top + usize::from(list.height))];
    let mut right = styled!(Warn => if is_stale { "stale  " } else { "" });
    match (&view.request.show, view.request.filter.as_str()) {
        (ShownRows::All, "") => right.add(
            Role::Muted,
            if view.request.session.is_some() {
                "one session"
            } else {
                "all sessions"
            },
        ),
        (show, filter) => {
            let what = [
                if *show == ShownRows::All {
                    ""
                } else {
                    show.name()
                },
                if filter.is_empty() { "" } else { "/" },
                filter,
            ]
            .concat();
            right.add(Role::Match, words::brief(&what, 28)).add(
                Role::Muted,
                format!(" {} of {}", number(view.rows.len()), number(view.all_rows)),
            )
        }
    };
    let place = format!(
        "{}-{} of {}",
        number(top + usize::from(!shown.is_empty())),
        number(top + shown.len()),
        number(view.rows.len())
    );
    let titles = BorderTitles {
        left: styled!(Accent => "1 ", Strong => "Timeline"),
        right,
        bottom_right: styled!(Muted => place),
        ..BorderTitles::default()
    };
    let inside = painter.frame(pane, FrameStyle::of(Pane::Timeline, app.focus), titles);
    let digits = shown
        .iter()
        .filter_map(|row| row.number)
        .map(|number| number.to_string().len())
        .max()
        .unwrap_or(0)
        .max(3);
    let heading = styled!(Muted => format!(" Δ verdict    {:>digits$} tool  input", "#"));
    painter.split(
        Rect {
            width: list.width,
            ..row(inside, 0)
        },
        &heading,
        &styled!(Muted => "depth"),
    );
    if shown.is_empty() {
        painter.paragraph(
            list.inner(Margin::new(2, 1)),
            &nothing_listed(app, &view),
            &mut 0,
        );
    }
    for (index, entry) in shown.iter().enumerate() {
        let area = row(list, index);
        painter.line(
            Rect {
                width: area.width.saturating_sub(DEPTH_WIDTH),
                ..area
            },
            &line(&view, entry, top + index == selected, digits),
        );
        let depth = if entry.tokens > 0 {
            words::tokens(entry.tokens)
        } else {
            String::new()
        };
        painter.split(area, &Line::default(), &styled!(Muted => depth));
        if top + index == selected {
            painter.select(area);
        }
    }
    minimap::draw(&view.rows, selected, painter, map);
}

fn nothing_listed(app: &App, view: &View) -> Vec<Line> {
    if app.loading.is_some() || app.is_replaying() {
        return vec![styled!(Muted => "Reading…")];
    }
    let remark = view
        .request
        .current
        .zip(view.request.subject())
        .and_then(|(index, subject)| view.tallies[index].remark(&subject.rule));
    let remark = remark
        .filter(|_| view.request.show == ShownRows::Firings)
        .map(|remark| styled!(Warn => remark));
    let back = styled!(Accent => "Esc", Muted => " shows every row again.");
    [styled!(Plain => "No row is left.")]
        .into_iter()
        .chain(remark)
        .chain([back])
        .collect()
}

fn verdict(entry: &Row) -> Line {
    let word = |role, glyph: char, word: &str| styled!(role => pad(&format!("{glyph} {word}"), 9));
    let (mut line, note) = match (entry.own, entry.should_fire, entry.other) {
        (Some(_), Some(false), _) => (word(Role::Wrong, '≠', "wrong"), None),
        (None, Some(true), _) => (word(Role::Wrong, '○', "missed"), None),
        (Some(verdict), mark, _) => (
            word(Role::of(verdict), glyph(verdict), verdict.name()),
            mark,
        ),
        (None, None, Some(OtherFiring { verdict, .. })) => (
            styled!(Muted => pad(&format!("({})", verdict.name()), 9)),
            None,
        ),
        (None, mark, _) => (
            word(
                Role::Muted,
                '·',
                if entry.change.is_some() { "pass" } else { "" },
            ),
            mark,
        ),
    };
    match note {
        Some(_) => line.add(Role::Good, "✓ "),
        None if entry.is_suspect && entry.should_fire.is_none() => line.add(Role::Wrong, "? "),
        None => line.add(Role::Plain, "  "),
    };
    line
}

fn line(view: &View, entry: &Row, is_selected: bool, digits: usize) -> Line {
    let recording = view.recording(entry.at().recording);
    let event = &recording.step(entry.step).event;
    let mut line =
        styled!(Accent => if is_selected { ">" } else { " " }).then(match entry.change {
            Some(Change::Caught) => styled!(Added => "+ "),
            Some(Change::Released) => styled!(Removed => "- "),
            Some(Change::Changed) => styled!(Warn => "~ "),
            None => styled!(Plain => "  "),
        });
    line = line.then(verdict(entry));
    line.add(
        Role::Muted,
        format!(
            "{:>digits$} ",
            if let Some(number) = entry.number {
                number.to_string()
            } else {
                String::new()
            }
        ),
    );
    let nesting = match (&event.context.agent, event.kind) {
        (None, _) => "",
        (_, EventKind::SubagentStop) => "└ ",
        _ => "├ ",
    };
    let (name_role, text_role) = match &event.body {
        Body::Call(_) => (Role::Strong, Role::Plain),
        Body::Prompt(_) if event.person_prompt().is_some() => (Role::Accent, Role::Prompt),
        Body::Source(_) => (Role::Rewrite, Role::Rewrite),
        _ => (Role::Muted, Role::Muted),
    };
    if event.kind == EventKind::SessionStart && entry.step == 0 && view.request.session.is_none() {
        let session = &recording.session;
        return line.then(styled!(Border => "── ", Strong => &session.title, Muted => format!(" {}", session.date())));
    }
    line.add(Role::Border, nesting).add(
        name_role,
        format!("{:<5} ", cut(actor(recording, entry.step), 18)),
    );
    if let Some(call) = event.call().filter(|call| call.status != CallStatus::Ok) {
        line.add(Role::Warn, format!("{}: ", call.status.name()));
    }
    let text = recording.summary(entry.step);
    // Of a long line, the command that fired is the part worth the room.
    let subject = view
        .request
        .subject()
        .filter(|_| entry.own.is_some() && event.call().is_some());
    let fired = subject
        .and_then(|subject| groups::act(&subject.rule, &recording.facts(entry.step)).command);
    let from = fired
        .map(|(_, command)| command.span.start)
        .filter(|from| *from > LEAD && text.is_char_boundary(*from));
    line.add(Role::Muted, if from.is_some() { "… " } else { "" })
        .add(text_role, words::brief(&text[from.unwrap_or(0)..], 300));
    line
}
