//! The header, the totals and the footer.

use std::sync::atomic::Ordering;

use ratatui::layout::{Position, Rect};

use super::paint::{Painter, hints};
use crate::base::path;
use crate::base::words::{self, count, number};
use crate::report::{self, Line, Role};
use crate::styled;
use crate::tui::App;
use crate::tui::keys::{self, Place};
use crate::tui::layout::Pane;
use crate::tui::overlay::{Overlay, Typing};
use crate::tui::view::ChangeCounts;

pub fn header(app: &App, painter: &mut Painter, area: Rect) {
    let mut left = styled!(Accent => " dryhook");
    let mut crumb = |role, text: String| _ = left.add(Role::Muted, " › ").add(role, text);
    match app.row().filter(|_| !app.picker.is_open) {
        None => crumb(
            Role::Strong,
            path::name(&app.options.places.project.to_string_lossy()).into(),
        ),
        Some(row) => {
            let session = &app.view.recording(row.at().recording).session;
            crumb(Role::Plain, path::name(&session.root).into());
            crumb(
                Role::Strong,
                words::brief(&session.title, (usize::from(area.width) / 3).max(12)),
            );
            if let Some(call) = row.number {
                crumb(
                    Role::Plain,
                    format!(
                        "call {} of {}",
                        number(call.get() as usize),
                        number(session.calls)
                    ),
                );
            }
        }
    }
    let skipped: usize = app
        .loaded
        .iter()
        .map(|loaded| loaded.recording.session.skipped.len())
        .sum();
    let right = match (app.loading, &app.running) {
        (Some(total), _) => {
            styled!(Warn => format!("reading {} of {} ", number(app.loaded.len()), count(total, "session")))
        }
        (_, Some((_, scripts))) => {
            styled!(Warn => format!("{} so far; ", count(scripts.runs.load(Ordering::Relaxed), "script run")), Accent => "Esc", Warn => " stops ")
        }
        _ if skipped > 0 => {
            styled!(Warn => format!("{} skipped: ", count(skipped, "line")), Accent => "K ")
        }
        _ => styled!(Muted => "replay only: no recorded call runs "),
    };
    painter.split(area, &left, &right);
}

pub fn status(app: &mut App, painter: &mut Painter, area: Rect) {
    if let Some(typing) = app.typing {
        let label = match typing {
            Typing::Filter => "filter",
            Typing::Name => "new name",
            Typing::Search | Typing::Sessions | Typing::Menu => "search",
        };
        let line = styled!(Accent => format!(" {label}: "), Plain => &*app.typed(typing));
        painter.cursor = Some(Position::new(
            line.width().min(area.width.into()) as u16,
            area.y,
        ));
        return painter.line(area, &line);
    }
    if let Some(line) = app
        .task
        .map(|task| styled!(Warn => format!("{task}…")))
        .or(app.notice.clone())
    {
        // It lies over the foot of the panes, and takes as many rows as it needs.
        let height = ((line.width() + 8) / usize::from(area.width) + 1).min(4) as u16;
        let area = Rect {
            y: area.y - height,
            height,
            ..area
        };
        painter.clear(area);
        painter.paragraph(area, &[styled!(Plain => " ").then(line)], &mut 0);
    }
    if let Some((entry, problem)) = app
        .entry()
        .and_then(|entry| Some((entry, entry.problem.as_ref()?)))
        && (app.picker.is_open || app.areas.editor.is_empty())
    {
        return painter.line(
            area,
            &styled!(Bad => format!(" ✗ {} is invalid: ", entry.id), Plain => problem.sentence()),
        );
    }
    let view = &app.view;
    let Some((index, subject)) = view
        .request
        .current
        .zip(view.request.subject())
        .filter(|_| !app.picker.is_open)
    else {
        return;
    };
    let mut changes = styled!(Muted => if app.compares_installed { "Δ to installed: " } else { "Δ since save: " });
    let kinds = [
        (Role::Added, '+', "caught", view.changes.caught),
        (Role::Removed, '-', "released", view.changes.released),
        (Role::Warn, '~', "changed", view.changes.changed),
    ];
    for (role, sign, word, n) in kinds.into_iter().filter(|(.., n)| *n > 0) {
        changes.add(role, format!("{sign}{} {word} ", number(n)));
    }
    if view.changes == ChangeCounts::default() {
        changes = if app.compares_installed {
            changes.then(styled!(Muted => "none "))
        } else {
            Line::default()
        };
    }
    let totals = styled!(Plain => " ").then(view.tallies[index].line());
    let all = changes
        .clone()
        .then(styled!(Plain => " "))
        .then(report::replay::tests(&subject.rule, &view.tests[index]))
        .then(styled!(Plain => " "));
    painter.split(
        area,
        &totals,
        if totals.width() + all.width() < area.width.into() {
            &all
        } else {
            &changes
        },
    );
}

pub fn footer(app: &App, painter: &mut Painter, area: Rect) {
    let choices = app
        .overlay
        .as_ref()
        .map(Overlay::choices)
        .unwrap_or_default();
    let names: Vec<String> = choices
        .iter()
        .map(|choice| {
            if choice.key == '\n' {
                "Enter".into()
            } else {
                choice.key.into()
            }
        })
        .collect();
    let mut own: Vec<(&str, &str)> = names
        .iter()
        .zip(&choices)
        .map(|(name, choice)| (name.as_str(), choice.label.as_str()))
        .collect();
    let mut last = vec![("Esc", "close")];
    match &app.overlay {
        _ if app.typing.is_some() => {
            (own, last) = (vec![("Enter", "accept")], vec![("Esc", "cancel")])
        }
        Some(Overlay::Menu(_)) => own.extend([("j/k", "move"), ("/", "search")]),
        Some(Overlay::Page(_)) => own.push(("j/k", "scroll")),
        None => {
            own = pane_keys(app);
            last = if app.place() == Place::Editor {
                vec![("F1", "help")]
            } else {
                vec![("?", "help"), ("q", "quit")]
            };
            debug_assert!(own.iter().chain(&last).all(|(keys, _)| {
                keys.split('/')
                    .all(|key| key.is_empty() || keys::find(key, app.place()).is_some())
            }));
        }
    }
    let last = hints(last, area.width.into());
    painter.split(
        area,
        &hints(
            own,
            usize::from(area.width).saturating_sub(last.width() + 2),
        ),
        &last,
    );
}

/// The keys that matter most here and now, first.
fn pane_keys(app: &App) -> Vec<(&'static str, &'static str)> {
    let (row, entry) = (app.row(), app.entry());
    let fires = row.is_some_and(|row| row.own.is_some());
    match app.focus {
        _ if app.picker.is_open => {
            vec![
                ("Enter", "open"),
                ("j/k", "move"),
                ("/", "search"),
                ("A", "every project"),
                ("D", "doctor"),
            ]
        }
        Pane::Editor => {
            let both = entry
                .is_some_and(|entry| entry.toml.is_some() && entry.script.is_some())
                .then_some(("Ctrl-O", "rule or script"));
            let tab = if app.completions().is_empty() {
                ("Tab", "next pane")
            } else {
                ("Tab", "complete")
            };
            [("Esc", "leave"), ("Ctrl-S", "save")]
                .into_iter()
                .chain(both)
                .chain([tab, ("Ctrl-Z", "undo"), ("Ctrl-K", "delete line")])
                .collect()
        }
        Pane::Detail => vec![
            ("j/k", "scroll"),
            ("v", "payload"),
            ("+", "enlarge"),
            ("n", "next firing"),
            ("y", "copy"),
            ("Esc", "back"),
        ],
        Pane::Timeline if entry.is_none() => vec![
            ("j/k", "step"),
            ("c", "rule from this row"),
            ("t", "templates"),
            ("H", "my hooks"),
            ("/", "filter"),
            ("p", "sessions"),
        ],
        Pane::Timeline if entry.is_some_and(|entry| entry.hook.is_some()) => {
            vec![
                ("j/k", "step"),
                ("n", "firing"),
                ("!", "run"),
                ("e", "edit"),
                ("a", "adopt"),
                ("D", "doctor"),
                ("r", "rules"),
                ("v", "stdin"),
                ("A", "all sessions"),
            ]
        }
        Pane::Timeline => {
            let marks = if fires {
                ("m/w", "right/wrong")
            } else {
                ("c", "new rule")
            };
            vec![
                ("j/k", "step"),
                ("n", "firing"),
                ("e", "edit"),
                marks,
                ("F", "fix"),
                ("x", "export"),
                ("r", "rules"),
                ("f", "show"),
                ("p", "sessions"),
                ("s", "suspect"),
                ("/", "filter"),
                ("b", "groups"),
            ]
        }
    }
}
