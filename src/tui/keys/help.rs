//! The `?` list: the keys that apply here, by job, with the essential ones first.

use anyhow::{Result, bail};

use super::{Binding, KEY_GROUPS, KeyNeed, KeyPlace, bindings, rule_help};
use crate::report::{Role, pad};
use crate::styled;
use crate::tui::App;
use crate::tui::entry::RuleEntry;
use crate::tui::overlay::{Choice, MenuItem, MenuSection, Overlay};

/// Opens the list as a menu, from which each key can also be run.
pub fn open(app: &mut App) -> Result<()> {
    let situation = KeySituation::of(app);
    let sections = situation.sections().into_iter().map(|section| MenuSection {
        heading: section.heading,
        items: situation.items(section.bindings.into_iter()),
    });
    let every_key = situation.items(bindings());

    let (title, intro) = match app.rules().current() {
        Some(entry) if situation.place == KeyPlace::Editor => ("Help", rule_help::lines(entry)),
        _ => ("Keys", Vec::new()),
    };
    let menu = Overlay::menu(title, "No key does that.", every_key);
    app.open_overlay(menu.with_sections(intro, sections.collect()));
    Ok(())
}

/// What decides which keys apply.
struct KeySituation {
    place: KeyPlace,
    met: Vec<KeyNeed>,
}

struct KeySection {
    heading: String,
    bindings: Vec<&'static Binding>,
}

impl KeySituation {
    fn of(app: &App) -> Self {
        let place = KeyPlace::of(app.screen());
        let met = match app.rules().current() {
            Some(entry) if place != KeyPlace::Picker => needs_met_by(entry),
            _ => Vec::new(),
        };
        Self { place, met }
    }

    fn unmet_need(&self, binding: &Binding) -> Option<KeyNeed> {
        binding.need.filter(|need| !self.met.contains(need))
    }

    fn applies(&self, binding: &Binding) -> bool {
        binding.place.covers(self.place) && self.unmet_need(binding).is_none()
    }

    /// The essential keys of each job, and then the others of each. No section is empty.
    fn sections(&self) -> Vec<KeySection> {
        let mut first = Vec::new();
        let mut later = Vec::new();
        for &(job, bindings) in KEY_GROUPS {
            let (essential, others): (Vec<_>, Vec<_>) = bindings
                .iter()
                .filter(|binding| self.applies(binding))
                .partition(|binding| binding.is_essential);

            let mut heading = job.title().to_owned();
            if !essential.is_empty() {
                first.push(KeySection {
                    heading: heading.clone(),
                    bindings: essential,
                });
                heading += ": more";
            }
            if !others.is_empty() {
                later.push(KeySection {
                    heading,
                    bindings: others,
                });
            }
        }
        first.append(&mut later);
        first
    }

    fn items(&self, bindings: impl Iterator<Item = &'static Binding>) -> Vec<MenuItem> {
        bindings.map(|binding| self.item(binding)).collect()
    }

    fn item(&self, binding: &'static Binding) -> MenuItem {
        let elsewhere = self.where_else(binding);
        let note = elsewhere.or(self.unmet_need(binding).map(KeyNeed::name));
        let role = if note.is_some() {
            Role::Muted
        } else {
            Role::Plain
        };
        let label = styled!(
            Accent => format!("  {}", pad(binding.keys, 12)),
            role => binding.about,
            Muted => format!("  {}", note.unwrap_or_default()),
        );

        // In the editor a session's keys would be typed as text, but from the menu they can be run.
        let runs_from_menu =
            self.place == KeyPlace::Editor && binding.place.covers(KeyPlace::Session);
        let run = Choice::on_enter("do it", move |app| match elsewhere {
            Some(place) if !runs_from_menu => bail!("That key works {place}."),
            _ => (binding.action)(app),
        });
        MenuItem {
            label,
            preview: Vec::new(),
            choices: vec![run],
        }
    }

    /// Where the key works, if not here.
    fn where_else(&self, binding: &Binding) -> Option<&'static str> {
        if binding.place.covers(self.place) {
            return None;
        }
        Some(match binding.place {
            KeyPlace::Editor | KeyPlace::Picker => binding.place.name(),
            _ if self.place == KeyPlace::Editor => "outside the editor",
            _ => "once a session is open",
        })
    }
}

fn needs_met_by(entry: &RuleEntry) -> Vec<KeyNeed> {
    let kind = if entry.hook().is_some() {
        KeyNeed::Hook
    } else {
        KeyNeed::Draft
    };
    let mut met = vec![KeyNeed::Rule, kind];
    if entry
        .subject()
        .is_some_and(|subject| subject.rule.script().is_some())
    {
        met.push(KeyNeed::Script);
    }
    if entry.has_two_files() {
        met.push(KeyNeed::TwoFiles);
    }
    met
}

impl KeyNeed {
    fn name(self) -> &'static str {
        match self {
            Self::Rule => "with a rule",
            Self::Draft => "with a draft",
            Self::Hook => "with an installed hook",
            Self::Script => "with a script",
            Self::TwoFiles => "with a draft that has a script",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KeyNeed::*;
    use super::*;

    /// The rows of a menu on a screen of 80x24.
    const FIRST_SCREEN: usize = 19;

    #[track_caller]
    fn check(place: KeyPlace, met: &[KeyNeed], on_first_screen: &str, unlisted: &str) {
        let situation = KeySituation {
            place,
            met: met.into(),
        };
        let mut rows = Vec::new();
        for section in situation.sections() {
            rows.push("");
            rows.extend(section.bindings.iter().map(|binding| binding.keys));
        }

        for key in on_first_screen.split(' ') {
            assert!(
                rows.iter().take(FIRST_SCREEN).any(|row| *row == key),
                "{key}"
            );
        }
        for key in unlisted.split(' ') {
            assert!(!rows.contains(&key), "{key}");
        }
    }

    #[test]
    fn the_main_loop_comes_first_and_only_what_applies_is_listed() {
        check(KeyPlace::Picker, &[], "Enter i D", "c x Ctrl-S");
        check(KeyPlace::Editor, &[Rule, Draft], "Ctrl-S Esc", "c q Ctrl-O");
        check(KeyPlace::Session, &[], "i o c t D", "e n x a d");
        check(
            KeyPlace::Session,
            &[Rule, Draft],
            "i o c e n w F x D",
            "a !",
        );
        check(KeyPlace::Session, &[Rule, Hook, Script], "! n e", "x m F");
    }
}
