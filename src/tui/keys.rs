//! Every key. This one table feeds dispatch, the footer, the `?` list and the manual.

use anyhow::{Result, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::App;
use super::actions::{
    activity, copy, display, drafts, edit, export, fixes, hooks, marks, navigate, quit, reports,
    rules, scripts, sessions, story,
};
use super::layout::Pane;
use super::overlay::{Choice, MenuItem, Overlay};
use super::state::Direction::{Backward, Forward};
use super::state::ScreenState;
use crate::report::{Role, pad};
use crate::styled;
use KeyPlace::{Browsing, Editor, Everywhere, Picker, Session};

/// Where a key works.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyPlace {
    /// Also while typing in the editor.
    Everywhere,
    /// In the picker, the timeline and the detail.
    Browsing,
    /// In the timeline and the detail.
    Session,
    Editor,
    Picker,
}

impl KeyPlace {
    /// Where the user is: in the picker, the editor or a session.
    pub(super) fn of(screen: &ScreenState) -> Self {
        if screen.picker().is_open() {
            Picker
        } else if screen.focus() == Pane::Editor {
            Editor
        } else {
            Session
        }
    }

    /// Whether a key of this place works in `here`, which is the picker, the editor or a session.
    fn covers(self, here: Self) -> bool {
        match self {
            Everywhere => true,
            Browsing => here != Editor,
            Session | Editor | Picker => self == here,
        }
    }

    /// What the manual and the `?` list say after a key. The usual places go without saying.
    pub fn name(self) -> &'static str {
        match self {
            Everywhere | Browsing | Session => "",
            Editor => "in the editor",
            Picker => "in the picker",
        }
    }
}

pub struct Binding {
    /// As `name` spells them, with spaces between.
    pub keys: &'static str,
    pub place: KeyPlace,
    pub about: &'static str,
    pub(super) action: fn(&mut App) -> Result<()>,
}

const fn bind(
    keys: &'static str,
    place: KeyPlace,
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

/// In the order of the manual and the `?` list.
pub const BINDINGS: &[Binding] = &[
    // Moving and narrowing.
    bind("j Down", Browsing, "step to the next row", |app| {
        navigate::step(app, 1)
    }),
    bind("k Up", Browsing, "step to the previous row", |app| {
        navigate::step(app, -1)
    }),
    bind("PgDn Space", Browsing, "page down", |app| {
        navigate::page(app, 1)
    }),
    bind("PgUp", Browsing, "page up", |app| navigate::page(app, -1)),
    bind("g Home", Browsing, "go to the first row", |app| {
        navigate::step(app, isize::MIN)
    }),
    bind(
        "G End",
        Browsing,
        "go to the last row, and follow a running session",
        |app| navigate::step(app, isize::MAX),
    ),
    bind("n", Session, "next firing of this rule", |app| {
        navigate::firing(app, Forward)
    }),
    bind("N", Session, "previous firing", |app| {
        navigate::firing(app, Backward)
    }),
    bind("s", Session, "next suspect", |app| {
        navigate::suspect(app, Forward)
    }),
    bind("S", Session, "previous suspect", |app| {
        navigate::suspect(app, Backward)
    }),
    bind(
        "]",
        Session,
        "next change: newly caught or released",
        |app| navigate::change(app, Forward),
    ),
    bind("[", Session, "previous change", |app| {
        navigate::change(app, Backward)
    }),
    bind(
        "/",
        Browsing,
        "filter by words; start with ! to invert",
        navigate::filter,
    ),
    bind(
        "Ctrl-F",
        Session,
        "search, without hiding rows",
        navigate::search,
    ),
    bind(
        ";",
        Session,
        "next match of the search",
        navigate::next_match,
    ),
    bind(
        "f",
        Session,
        "show only firings, suspects, changes, near misses or marks",
        navigate::choose_shown_rows,
    ),
    bind(
        "o",
        Session,
        "read the row in full, and what led to it",
        story::read_in_full,
    ),
    bind(
        "J",
        Session,
        "jump to the call behind a firing or after a block, and back",
        story::jump,
    ),
    bind(
        ".",
        Session,
        "hide or show the model's text",
        story::toggle_model_text,
    ),
    bind(
        ",",
        Session,
        "hide or show the runs of hooks",
        story::toggle_hook_runs,
    ),
    // Sessions.
    bind("Enter", Picker, "open the session", sessions::open_picked),
    bind(
        "A",
        Picker,
        "list every project's sessions",
        sessions::of_every_project,
    ),
    bind("d", Picker, "open the demo", sessions::open_demo),
    bind(
        "A",
        Session,
        "all sessions at once, or back to one",
        sessions::toggle_all,
    ),
    bind("p", Session, "pick a session", sessions::pick),
    // Rules and their files.
    bind("e", Session, "edit the rule", |app| {
        navigate::focus(app, Pane::Editor)
    }),
    bind(
        "Enter",
        Session,
        "open another rule that fires on this row, or else read the row",
        rules::open_firing,
    ),
    bind("E", Session, "edit it in $EDITOR", edit::in_external_editor),
    bind(
        "c",
        Session,
        "create a rule from this row",
        drafts::from_row,
    ),
    bind(
        "t",
        Session,
        "create a rule from a template",
        drafts::from_template,
    ),
    bind(
        "r",
        Session,
        "list the rules, with their totals",
        rules::list,
    ),
    bind("l Right", Session, "next rule", |app| {
        rules::cycle(app, Forward)
    }),
    bind("h Left", Session, "previous rule", |app| {
        rules::cycle(app, Backward)
    }),
    bind(
        "Ctrl-S",
        Everywhere,
        "save the draft; nothing is installed",
        edit::save,
    ),
    bind("u", Session, "undo an edit, a mark or a fix", edit::undo),
    bind("U", Session, "redo", edit::redo),
    bind("Ctrl-Z", Editor, "undo", edit::undo),
    bind("Ctrl-Y", Editor, "redo", edit::redo),
    bind("Ctrl-K", Editor, "delete the line", edit::delete_line),
    bind(
        "Ctrl-O",
        Everywhere,
        "switch between a rule and its script",
        edit::other_file,
    ),
    bind("F6", Session, "rename the draft", drafts::rename),
    bind("Del", Session, "delete the draft", drafts::delete),
    // Judging a rule.
    bind("m", Session, "mark this right, and move on", marks::right),
    bind(
        "w",
        Session,
        "mark a firing wrong or a pass missed, and move on",
        marks::wrong_or_missed,
    ),
    bind("M", Session, "take the mark away", marks::remove),
    bind(
        "F",
        Session,
        "propose fixes, each one replayed",
        fixes::propose,
    ),
    bind(
        "b",
        Session,
        "group the firings by shape, and exempt a group",
        fixes::list_groups,
    ),
    bind(
        "R",
        Session,
        "respell this command, and see what gets through",
        reports::spellings,
    ),
    bind(
        "T",
        Session,
        "drift: firings by context depth",
        reports::drift,
    ),
    bind(
        "O",
        Session,
        "overlap: several rules at once, and the text they add",
        reports::overlap,
    ),
    bind(
        "I",
        Session,
        "suggest rules from CLAUDE.md and refused calls",
        drafts::from_suggestion,
    ),
    bind(
        "=",
        Session,
        "compare with what is installed, or with the last save",
        display::comparison,
    ),
    bind(
        "v",
        Session,
        "view the payload that a hook gets",
        display::payload,
    ),
    // What is installed.
    bind("x", Session, "export to settings.json", export::export),
    bind(
        "X",
        Session,
        "remove the rule from settings.json",
        export::remove,
    ),
    bind(
        "z",
        Session,
        "switch the rule off or on, for you alone",
        export::switch,
    ),
    bind(
        "i",
        Browsing,
        "activity: what your hooks really did, and what they cost",
        activity::open,
    ),
    bind("H", Session, "replay my installed hooks", hooks::list),
    bind(
        "!",
        Session,
        "run the script in the sandbox, or stop it",
        scripts::run_or_stop,
    ),
    bind(
        "a",
        Session,
        "adopt an installed hook as a draft, for tests and export",
        hooks::adopt,
    ),
    bind(
        "D",
        Browsing,
        "doctor: what is wrong with the installed hooks",
        reports::doctor,
    ),
    bind(
        "L",
        Browsing,
        "the log of shadow rules",
        reports::shadow_log,
    ),
    bind(
        "K",
        Browsing,
        "the lines that could not be read",
        reports::skipped_lines,
    ),
    // The screen and the terminal.
    bind(
        "y",
        Session,
        "copy the row's command, file or text",
        copy::row,
    ),
    bind("Y", Session, "copy the rule", copy::rule),
    bind(
        "Tab",
        Everywhere,
        "next pane; in the editor, complete a word first",
        |app| navigate::cycle_focus(app, Forward),
    ),
    bind("Shift-Tab", Everywhere, "previous pane", |app| {
        navigate::cycle_focus(app, Backward)
    }),
    bind("1", Session, "focus the timeline", |app| {
        navigate::focus(app, Pane::Timeline)
    }),
    bind("2", Session, "focus the editor", |app| {
        navigate::focus(app, Pane::Editor)
    }),
    bind("3", Session, "focus the detail, to scroll it", |app| {
        navigate::focus(app, Pane::Detail)
    }),
    bind("+", Session, "enlarge the pane", display::enlarge),
    bind("C", Browsing, "next theme", display::next_theme),
    bind(
        "P",
        Browsing,
        "privacy: mask secrets and home folders",
        display::privacy,
    ),
    bind(
        "F2",
        Everywhere,
        "hand the mouse to the terminal, to select text",
        display::mouse,
    ),
    bind("Ctrl-Z", Browsing, "suspend", quit::suspend),
    bind("Esc", Everywhere, "go back one level", navigate::back),
    bind("?", Browsing, "list all keys", help),
    bind("F1", Editor, "list all keys", help),
    bind("q", Browsing, "quit", quit::quit),
    bind("Ctrl-C", Everywhere, "quit", quit::quit),
];

/// A key as the table spells it.
pub fn name(key: &KeyEvent) -> String {
    match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            format!("Ctrl-{}", letter.to_ascii_uppercase())
        }
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::ALT) => {
            format!("Alt-{letter}")
        }
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(letter) => letter.into(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::Delete => "Del".into(),
        // Such as `Enter`, `Esc` and `Left`.
        other => format!("{other:?}"),
    }
}

pub(super) fn find(key: &str, here: KeyPlace) -> Option<&'static Binding> {
    BINDINGS
        .iter()
        .find(|binding| binding.place.covers(here) && binding.keys.split(' ').any(|own| own == key))
}

/// Opens the table as a menu, from which each key can also be run.
fn help(app: &mut App) -> Result<()> {
    let here = KeyPlace::of(app.screen());
    let items = BINDINGS
        .iter()
        .map(|binding| help_item(binding, here))
        .collect();
    app.open_overlay(Overlay::menu("Keys", "No key does that.", items));
    Ok(())
}

fn help_item(binding: &'static Binding, here: KeyPlace) -> MenuItem {
    // In the editor a session's keys would be typed as text, but from the menu they can be run.
    let works = binding.place.covers(here) || (here == Editor && binding.place.covers(Session));
    let note = if binding.place == Session && !works {
        "once a session is open"
    } else {
        binding.place.name()
    };

    let role = if works { Role::Plain } else { Role::Muted };
    let label = styled!(
        Accent => pad(binding.keys, 12),
        role => binding.about,
        Muted => format!("  {note}"),
    );
    let run = Choice::on_enter("do it", move |app| {
        ensure!(works, "That key works {note}.");
        (binding.action)(app)
    });
    MenuItem {
        label,
        preview: Vec::new(),
        choices: vec![run],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another() {
        for here in [Picker, Editor, Session] {
            for binding in BINDINGS.iter().filter(|binding| binding.place.covers(here)) {
                for key in binding.keys.split(' ') {
                    assert_eq!(find(key, here).unwrap().about, binding.about, "{key}");
                }
            }
        }
    }

    #[test]
    fn keys_are_named_as_the_table_spells_them() {
        for (code, modifiers, expected) in [
            (KeyCode::Char('N'), KeyModifiers::SHIFT, "N"),
            (KeyCode::Char('s'), KeyModifiers::CONTROL, "Ctrl-S"),
            (KeyCode::Char('f'), KeyModifiers::ALT, "Alt-f"),
            (KeyCode::Char(' '), KeyModifiers::NONE, "Space"),
            (KeyCode::BackTab, KeyModifiers::SHIFT, "Shift-Tab"),
            (KeyCode::F(6), KeyModifiers::NONE, "F6"),
            (KeyCode::Esc, KeyModifiers::NONE, "Esc"),
        ] {
            assert_eq!(name(&KeyEvent::new(code, modifiers)), expected);
        }
    }
}
