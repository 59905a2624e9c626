//! How a scope's settings and docs differ from what its lock needs.

use anyhow::Result;
use serde_json::Value;

use super::groups::NeededGroups;
use super::hooks::{InstalledHook, Settings};
use super::live_command;
use super::lock::Lock;
use super::plan::Plan;
use super::register::EditPurpose;
use super::registration::Registrar;
use super::scope::Scope;
use super::{codex, docs};
use crate::places::Places;
use crate::protocol::{EventKind, Matcher};

/// One file that an export of the very same rules would change.
pub enum StaleFile {
    /// The settings do not register something that the rules need.
    Lacking(String),
    /// The local settings lag behind the project's lock. They are this user's own, and reaching
    /// subfolders is an extra.
    Relay(String),
    /// An export cannot edit the file as it is.
    Damaged(String),
    Other(String),
}

impl StaleFile {
    /// What is wrong, as a clause.
    pub fn text(&self) -> &str {
        match self {
            Self::Lacking(text) | Self::Relay(text) | Self::Damaged(text) | Self::Other(text) => {
                text
            }
        }
    }
}

pub fn stale_files(scope: Scope, places: &Places) -> Result<Vec<StaleFile>> {
    let lock = Lock::of(scope, places)?;
    let mut plan = Plan::default();
    Registrar::following(places, EditPurpose::Check).plan(&mut plan, scope, &lock, &lock)?;
    docs::plan(&mut plan, &lock, &lock, scope, places)?;

    let files = scope.files(places);
    let mut found = Vec::new();
    for change in plan
        .changes
        .iter()
        .filter(|change| change.path != files.lock)
    {
        let shown = places.show(&change.path);
        let mismatch = format!("{shown} does not match the lock");
        if change.path != files.settings {
            found.push(StaleFile::Other(mismatch));
            continue;
        }

        let text = change.before.as_deref().unwrap_or_default();
        let lacking = lacking(&lock, &Settings::parse(&change.path, text)?)?.join(", ");
        found.push(if !lacking.is_empty() {
            StaleFile::Lacking(format!("{mismatch}: it does not register {lacking}"))
        } else if lock.relays_project {
            StaleFile::Relay(format!("{shown} lags behind the project's lock"))
        } else {
            StaleFile::Other(mismatch)
        });
    }
    found.extend(codex::difference(&lock, scope, places));
    Ok(found)
}

/// Each event that the lock's rules need and do not get, with the part of its matcher that is
/// missing.
fn lacking(lock: &Lock, settings: &Settings) -> Result<Vec<String>> {
    let needed = NeededGroups::of(&lock.rules)?;
    let mut lacking = Vec::new();
    for kind in needed.events() {
        for group in needed.on(kind) {
            let wanted = Matcher::new(group["matcher"].as_str().unwrap_or_default());
            let missing = uncovered(wanted, &registered(kind, group, &settings.hooks));
            match missing.text() {
                _ if missing.is_empty() => {}
                Some(names) => lacking.push(format!("{kind} for {names}")),
                None => lacking.push(kind.to_string()),
            }
        }
    }
    Ok(lacking)
}

/// All that the group's command is started for on this event.
fn registered(kind: EventKind, group: &Value, hooks: &[InstalledHook]) -> Matcher {
    let command = group["hooks"][0]["command"].as_str().unwrap_or_default();
    let is_live = live_command::is_own(command);
    hooks
        .iter()
        .filter(|hook| hook.kind == kind)
        .filter(|hook| hook.handler.command == command || (is_live && hook.is_own()))
        .fold(Matcher::none(), |all, hook| all.or(hook.matcher.clone()))
}

fn uncovered(wanted: Matcher, registered: &Matcher) -> Matcher {
    let Some(text) = registered.text() else {
        return Matcher::none();
    };
    match wanted {
        Matcher::Names(mut names) => {
            names.retain(|name| !registered.matches(name));
            Matcher::Names(names)
        }
        // Regexes cannot be compared, but joining keeps the text of each.
        Matcher::Regex(ref source, _) if text.contains(source) => Matcher::none(),
        Matcher::Regex(..) | Matcher::Any => wanted,
    }
}
