//! The bottom line: the keys that matter most here and now, for as many as there is room.

use ratatui::layout::Rect;

use super::paint::{Painter, hints};
use crate::tui::App;
use crate::tui::entry::RuleEntry;
use crate::tui::keys::{self, KeyPlace};
use crate::tui::layout::Pane;
use crate::tui::overlay::Overlay;

/// A key, or several with `/` between them, and what it does.
type KeyHint<'a> = (&'a str, &'a str);

const IN_PICKER: &[KeyHint] = &[
    ("Enter", "open"),
    ("j/k", "move"),
    ("/", "search"),
    ("i", "what hooks did"),
    ("A", "every project"),
    ("D", "doctor"),
];
const IN_DETAIL: &[KeyHint] = &[
    ("j/k", "scroll"),
    ("v", "payload"),
    ("+", "enlarge"),
    ("n", "next firing"),
    ("y", "copy"),
    ("Esc", "back"),
];
const WITHOUT_RULE: &[KeyHint] = &[
    ("j/k", "step"),
    ("o", "read"),
    ("c", "rule from this row"),
    ("t", "templates"),
    ("i", "hooks"),
    ("/", "filter"),
    ("p", "sessions"),
    ("I", "suggest"),
    (".", "text"),
];
const WITH_HOOK: &[KeyHint] = &[
    ("j/k", "step"),
    ("n", "firing"),
    ("!", "run"),
    ("e", "edit"),
    ("a", "adopt"),
    ("D", "doctor"),
    ("r", "rules"),
    ("v", "stdin"),
    ("A", "all sessions"),
];

pub fn draw(app: &App, painter: &mut Painter, area: Rect) {
    if app.screen().typing().is_some() {
        draw_hints(&[("Enter", "accept")], &[("Esc", "cancel")], painter, area);
    } else if let Some(overlay) = app.screen().overlay() {
        draw_for_overlay(overlay, painter, area);
    } else {
        draw_for_pane(app, painter, area);
    }
}

/// The hints on the right are the way out or to help, so they get their room first.
fn draw_hints(left: &[KeyHint], right: &[KeyHint], painter: &mut Painter, area: Rect) {
    let width = usize::from(area.width);
    let right = hints(right.iter().copied(), width);
    let left = hints(
        left.iter().copied(),
        width.saturating_sub(right.width() + 2),
    );
    painter.split(area, &left, &right);
}

fn draw_for_overlay(overlay: &Overlay, painter: &mut Painter, area: Rect) {
    let choices = overlay.choices();
    let names: Vec<String> = choices.iter().map(|choice| choice.key.name()).collect();
    let mut left: Vec<KeyHint> = names
        .iter()
        .zip(choices)
        .map(|(name, choice)| (name.as_str(), choice.label.as_str()))
        .collect();
    match overlay {
        Overlay::Menu(menu) if menu.has_sections() => {
            left.extend([("j/k", "move, for more"), ("/", "search every key")]);
        }
        Overlay::Menu(_) => left.extend([("j/k", "move"), ("/", "search")]),
        Overlay::Page(_) => left.push(("j/k", "scroll")),
    }
    draw_hints(&left, &[("Esc", "close")], painter, area);
}

fn draw_for_pane(app: &App, painter: &mut Painter, area: Rect) {
    let place = KeyPlace::of(app.screen());
    let left = pane_hints(app);
    let right: &[KeyHint] = if place == KeyPlace::Editor {
        if app.rules().current().is_some_and(RuleEntry::shows_toml) {
            &[("F1", "explain this key")]
        } else {
            &[("F1", "help")]
        }
    } else {
        &[("?", "help"), ("q", "quit")]
    };
    debug_assert!(left.iter().chain(right).all(|hint| is_bound(hint, place)));
    draw_hints(&left, right, painter, area);
}

/// Whether the table of keys has the hint's keys. The key `/` itself splits into nothing.
fn is_bound((names, _): &KeyHint, place: KeyPlace) -> bool {
    names
        .split('/')
        .all(|name| name.is_empty() || keys::find(name, place).is_some())
}

fn pane_hints(app: &App) -> Vec<KeyHint<'static>> {
    if app.picker().is_open() {
        return IN_PICKER.into();
    }
    let mut hints = match (app.screen().focus(), app.rules().current()) {
        (Pane::Editor, _) => editor_hints(app),
        (Pane::Detail, _) => IN_DETAIL.into(),
        (Pane::Timeline, None) => WITHOUT_RULE.into(),
        (Pane::Timeline, Some(entry)) if entry.hook().is_some() => WITH_HOOK.into(),
        (Pane::Timeline, Some(_)) => draft_hints(app),
    };
    if app.detail().has_related_step && app.screen().focus() != Pane::Editor {
        hints.insert(2, ("J", "jump there"));
    }
    hints
}

fn editor_hints(app: &App) -> Vec<KeyHint<'static>> {
    let mut hints = vec![("Esc", "leave"), ("Ctrl-S", "save")];
    if app.rules().current().is_some_and(RuleEntry::has_two_files) {
        hints.push(("Ctrl-O", "rule or script"));
    }
    let tab = if app.completions().is_empty() {
        "next pane"
    } else {
        "complete"
    };
    hints.extend([("Tab", tab), ("Ctrl-Z", "undo"), ("Ctrl-K", "delete line")]);
    hints
}

fn draft_hints(app: &App) -> Vec<KeyHint<'static>> {
    let fires = app.selected_row().is_some_and(|row| row.own.is_some());
    let for_row = if fires {
        ("m/w", "right/wrong")
    } else {
        ("c", "new rule")
    };
    vec![
        ("j/k", "step"),
        ("n", "firing"),
        ("e", "edit"),
        for_row,
        ("F", "fix"),
        ("x", "export"),
        ("o", "read"),
        ("r", "rules"),
        ("i", "hooks"),
        ("f", "show"),
        ("p", "sessions"),
        ("s", "suspect"),
        ("/", "filter"),
        ("b", "groups"),
    ]
}
