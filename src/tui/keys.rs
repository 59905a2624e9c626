//! Keys. One `table` feeds dispatch, the footer, the `?` list of `help`, and the manual.

mod help;
mod rule_help;
mod table;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub use table::KEY_GROUPS;

use super::App;
use super::layout::Pane;
use super::state::ScreenState;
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

/// What must be open for a key to be of use. It only decides what `?` lists: pressed without it,
/// the key's action says what is missing.
#[derive(Clone, Copy, PartialEq)]
enum KeyNeed {
    /// A draft or an installed hook.
    Rule,
    Draft,
    Hook,
    Script,
    TwoFiles,
}

pub struct Binding {
    /// As `name` spells them, with spaces between.
    pub keys: &'static str,
    pub place: KeyPlace,
    pub about: &'static str,
    pub(super) action: fn(&mut App) -> Result<()>,
    need: Option<KeyNeed>,
    /// A newcomer cannot do without it, so it is on the first screen of `?`.
    is_essential: bool,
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
        need: None,
        is_essential: false,
    }
}

impl Binding {
    const fn needs(mut self, need: KeyNeed) -> Self {
        self.need = Some(need);
        self
    }

    const fn essential(mut self) -> Self {
        self.is_essential = true;
        self
    }
}

fn bindings() -> impl Iterator<Item = &'static Binding> {
    KEY_GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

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
    bindings()
        .find(|binding| binding.place.covers(here) && binding.keys.split(' ').any(|own| own == key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another() {
        for here in [Picker, Editor, Session] {
            for binding in bindings().filter(|binding| binding.place.covers(here)) {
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
