//! What an export or a removal leaves at work, though the user may think it replaced or gone.

use anyhow::Result;
use serde_json::Value;

use super::lock::Lock;
use super::plan::Plan;
use super::scope::{Scope, ScopeFiles};
use super::{live_command, recovery, register};
use crate::base::alike::AlikeNotes;
use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind;

/// Sentences on the commands that stay in the settings after the plan, in which `new` takes the
/// place of `old`, and that have to do with dryhook without being its to change.
pub fn in_settings(
    plan: &Plan,
    old: &Lock,
    new: &Lock,
    scope: Scope,
    places: &Places,
) -> Result<Vec<String>> {
    let path = scope.files(places).settings;
    let text = plan.text_after(&path)?.unwrap_or_default();
    let root: Value = serde_json::from_str(files::without_bom(&text)).unwrap_or_default();

    let mut left = AlikeNotes::default();
    for kind in EventKind::ALL {
        for handler in register::handlers_on(&root, *kind) {
            if let Some(line) = live_command::line_of(handler)
                && let Some(consequence) = consequence(handler, &line, old, new)
            {
                left.add(format!("`{line}` on {kind}"), consequence);
            }
        }
    }

    let file = places.show(&path);
    let found = left.groups().iter().map(|group| {
        let commands = group.all();
        format!(
            "{file} still runs {commands}, {}; take it out by hand",
            group.sentence
        )
    });
    Ok(found.collect())
}

fn consequence(handler: &Value, line: &str, old: &Lock, new: &Lock) -> Option<&'static str> {
    if register::is_live_hook(handler) {
        return None;
    }
    if live_command::is_started_by_handler(handler) {
        return Some(if new.is_empty() {
            "which will report a missing lock"
        } else {
            "so the rules can run twice"
        });
    }

    let was_ours = runs_script_of(old, line) || recovery::runs_draft_script(line);
    (was_ours && !runs_script_of(new, line)).then_some("which no installed rule accounts for")
}

fn runs_script_of(lock: &Lock, line: &str) -> bool {
    let rules = lock.rules.iter();
    let mut commands = rules.filter_map(|locked| locked.command.as_deref());
    commands.any(|command| line.contains(command))
}

/// A sentence for each other scope that has some of the rules that leave this one.
pub fn in_other_scopes(old: &Lock, new: &Lock, scope: Scope, places: &Places) -> Vec<String> {
    let mut found = Vec::new();
    for files in ScopeFiles::of_client(places) {
        if files.scope == scope {
            continue;
        }
        let Ok(Some(other)) = Lock::read(&files.lock) else {
            continue;
        };
        let ids: Vec<&str> = other
            .rules
            .iter()
            .map(|locked| locked.id.as_str())
            .filter(|id| old.get(id).is_some() && new.get(id).is_none())
            .collect();
        if !ids.is_empty() {
            let verb = if ids.len() == 1 { "is" } else { "are" };
            let name = files.scope.name();
            found.push(format!(
                "{} {verb} still installed in {name} scope",
                ids.join(", ")
            ));
        }
    }
    found
}
