//! Every key. This one table feeds dispatch, the footer, the `?` list and the manual.

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::App;
use super::actions::{draft, install, navigate as go, review};
use super::layout::Pane;

/// Where a key works.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Also while typing in the editor.
    Everywhere,
    /// In the picker, the timeline and the detail.
    Browsing,
    /// In the timeline and the detail.
    Session,
    Editor,
    Picker,
}

pub struct Binding {
    /// As `name` spells them, with spaces between.
    pub keys: &'static str,
    pub place: Place,
    pub about: &'static str,
    pub(super) action: fn(&mut App) -> Result<()>,
}

const fn bind(
    keys: &'static str,
    place: Place,
    about: &'static str,
    action: fn(&mut App) -> Result<()>,
) -> Binding {
    Binding {
        keys,
        place,
        about,
        action,
    }
}

use Place::*;

pub const BINDINGS: &[Binding] = &[
    bind("j Down", Browsing, "step to the next row", |app| {
        go::step(app, 1)
    }),
    bind("k Up", Browsing, "step to the previous row", |app| {
        go::step(app, -1)
    }),
    bind("PgDn Space", Browsing, "page down", |app| go::page(app, 1)),
    bind("PgUp", Browsing, "page up", |app| go::page(app, -1)),
    bind("g Home", Browsing, "go to the first row", |app| {
        go::step(app, isize::MIN)
    }),
    bind(
        "G End",
        Browsing,
        "go to the last row, and follow a running session",
        |app| go::step(app, isize::MAX),
    ),
    bind("n", Session, "next firing of this rule", |app| {
        go::firing(app, true)
    }),
    bind("N", Session, "previous firing", |app| {
        go::firing(app, false)
    }),
    bind("s", Session, "next suspect", |app| go::suspect(app, true)),
    bind("S", Session, "previous suspect", |app| {
        go::suspect(app, false)
    }),
    bind(
        "]",
        Session,
        "next change: newly caught or released",
        |app| go::change(app, true),
    ),
    bind("[", Session, "previous change", |app| {
        go::change(app, false)
    }),
    bind(
        "/",
        Browsing,
        "filter by words; start with ! to invert",
        go::filter,
    ),
    bind("Ctrl-F", Session, "search, without hiding rows", go::search),
    bind(";", Session, "next match of the search", go::next_match),
    bind(
        "f",
        Session,
        "show only firings, suspects, changes, near misses or marks",
        go::show,
    ),
    bind("Enter", Picker, "open the session", go::open),
    bind(
        "A",
        Picker,
        "list every project's sessions",
        go::every_project,
    ),
    bind("d", Picker, "open the demo", go::demo),
    bind(
        "A",
        Session,
        "all sessions at once, or back to one",
        go::all_sessions,
    ),
    bind("p", Session, "pick a session", go::picker),
    bind("e", Session, "edit the rule", |app| {
        go::focus(app, Pane::Editor)
    }),
    bind(
        "Enter",
        Session,
        "open the rule that fires on this row",
        draft::open_firing,
    ),
    bind("E", Session, "edit it in $EDITOR", draft::external),
    bind("c", Session, "create a rule from this row", draft::from_row),
    bind(
        "t",
        Session,
        "create a rule from a template",
        draft::templates,
    ),
    bind(
        "r",
        Session,
        "list the rules, with their totals",
        draft::list,
    ),
    bind("l Right", Session, "next rule", |app| draft::cycle(app, 1)),
    bind("h Left", Session, "previous rule", |app| {
        draft::cycle(app, -1)
    }),
    bind(
        "Ctrl-S",
        Everywhere,
        "save the draft; nothing is installed",
        draft::save,
    ),
    bind("u", Session, "undo an edit, a mark or a fix", draft::undo),
    bind("U", Session, "redo", draft::redo),
    bind("Ctrl-Z", Editor, "undo", draft::undo),
    bind("Ctrl-Y", Editor, "redo", draft::redo),
    bind("Ctrl-K", Editor, "delete the line", draft::delete_line),
    bind(
        "Ctrl-O",
        Everywhere,
        "switch between a rule and its script",
        draft::other_file,
    ),
    bind("F6", Session, "rename the draft", draft::rename),
    bind("Del", Session, "delete the draft", draft::delete),
    bind("m", Session, "mark this right, and move on", |app| {
        review::mark(app, Some(true))
    }),
    bind(
        "w",
        Session,
        "mark a firing wrong or a pass missed, and move on",
        |app| review::mark(app, Some(false)),
    ),
    bind("M", Session, "take the mark away", |app| {
        review::mark(app, None)
    }),
    bind(
        "F",
        Session,
        "propose fixes, each one replayed",
        review::fixes,
    ),
    bind(
        "b",
        Session,
        "group the firings by shape, and exempt a group",
        review::groups,
    ),
    bind(
        "R",
        Session,
        "respell this command, and see what gets through",
        review::respell,
    ),
    bind(
        "T",
        Session,
        "drift: firings by context depth",
        review::drift,
    ),
    bind(
        "O",
        Session,
        "overlap: several rules at once, and the text they add",
        review::overlap,
    ),
    bind(
        "I",
        Session,
        "suggest rules from CLAUDE.md and refused calls",
        review::suggest,
    ),
    bind(
        "=",
        Session,
        "compare with what is installed, or with the last save",
        go::compare,
    ),
    bind(
        "v",
        Session,
        "view the payload that a hook gets",
        go::payload,
    ),
    bind("x", Session, "export to settings.json", install::export),
    bind(
        "X",
        Session,
        "remove the rule from settings.json",
        install::remove,
    ),
    bind(
        "z",
        Session,
        "switch the rule off or on, for you alone",
        install::switch,
    ),
    bind("H", Session, "replay my installed hooks", install::hooks),
    bind(
        "!",
        Session,
        "run the script in the sandbox, or stop it",
        install::run_script,
    ),
    bind(
        "a",
        Session,
        "adopt an installed hook as a draft, for tests and export",
        install::adopt,
    ),
    bind(
        "D",
        Browsing,
        "doctor: what is wrong with the installed hooks",
        install::doctor,
    ),
    bind(
        "L",
        Browsing,
        "the log of shadow rules",
        install::shadow_log,
    ),
    bind(
        "K",
        Browsing,
        "the lines that could not be read",
        go::skipped,
    ),
    bind(
        "y",
        Session,
        "copy the row's command, file or text",
        go::copy_row,
    ),
    bind("Y", Session, "copy the rule", go::copy_rule),
    bind(
        "Tab",
        Everywhere,
        "next pane; in the editor, complete a word first",
        |app| go::cycle_focus(app, 1),
    ),
    bind("Shift-Tab", Everywhere, "previous pane", |app| {
        go::cycle_focus(app, 2)
    }),
    bind("1", Session, "focus the timeline", |app| {
        go::focus(app, Pane::Timeline)
    }),
    bind("2", Session, "focus the editor", |app| {
        go::focus(app, Pane::Editor)
    }),
    bind("3", Session, "focus the detail, to scroll it", |app| {
        go::focus(app, Pane::Detail)
    }),
    bind("+", Session, "enlarge the pane", go::enlarge),
    bind("C", Browsing, "next theme", go::theme),
    bind(
        "P",
        Browsing,
        "privacy: mask secrets and home folders",
        go::privacy,
    ),
    bind(
        "F2",
        Everywhere,
        "hand the mouse to the terminal, to select text",
        go::mouse,
    ),
    bind("Ctrl-Z", Browsing, "suspend", go::suspend),
    bind("Esc", Everywhere, "go back one level", go::back),
    bind("?", Browsing, "list all keys", go::help),
    bind("F1", Editor, "list all keys", go::help),
    bind("q", Browsing, "quit", draft::quit),
    bind("Ctrl-C", Everywhere, "quit", draft::quit),
];

/// A key as the table spells it.
pub fn name(key: &KeyEvent) -> String {
    match key.code {
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            format!("Ctrl-{}", c.to_ascii_uppercase())
        }
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::ALT) => format!("Alt-{c}"),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::F(n) => format!("F{n}"),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::Delete => "Del".into(),
        other => format!("{other:?}"),
    }
}

impl Place {
    /// Whether a key of this place works in `here`, which is the picker, the editor or a session.
    pub fn covers(self, here: Self) -> bool {
        self == here || self == Everywhere || (self == Browsing && here != Editor)
    }

    pub fn name(self) -> &'static str {
        match self {
            Everywhere | Browsing | Session => "",
            Editor => "in the editor",
            Picker => "in the picker",
        }
    }
}

pub(super) fn find(key: &str, here: Place) -> Option<&'static Binding> {
    BINDINGS
        .iter()
        .find(|binding| binding.place.covers(here) && binding.keys.split(' ').any(|own| own == key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another() {
        for here in [Picker, Editor, Session] {
            for binding in BINDINGS.iter().filter(|binding| binding.place.covers(here)) {
                assert!(
                    binding
                        .keys
                        .split(' ')
                        .all(|key| find(key, here).unwrap().about == binding.about),
                    "{}",
                    binding.keys
                );
            }
        }
    }
}
