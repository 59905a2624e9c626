//! The lock: the rules as they were when they were exported.
//!
//! The live hook reads nothing else of them, so a half-edited draft never reaches a session.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::live_command::is_registered;
use super::scope::{Scope, ScopeFiles};
use crate::base::files;
use crate::places::Places;
use crate::rule::{Effect, Rule};

/// The format that is written, and the newest that can be read.
const VERSION: u64 = 1;

/// The content of a lock file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lock {
    version: u64,
    /// In the order of their ids.
    pub rules: Vec<LockedRule>,
    /// The names of what export had to create, so that `remove` takes out just that.
    #[serde(default)]
    pub created: Vec<String>,
    /// In local scope: the settings also start the live hook for the project's lock, which so
    /// reaches the sessions that begin in a subfolder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relays_project: bool,
    /// The live hook is registered for Codex too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub codex: Option<CodexRegistration>,
    /// Rules that it does not list, though an export may have put their entries into the settings.
    #[serde(skip)]
    pub(super) unlisted: Vec<LockedRule>,
}

/// What a lock keeps of the registration for Codex.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CodexRegistration {
    /// As `Lock::created`, for Codex's file.
    #[serde(default)]
    pub created: Vec<String>,
}

/// One exported rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LockedRule {
    pub id: String,
    /// It only logs what it would have done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
    /// Its `why` and its reminder are kept in CLAUDE.md and SKILL.md.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub docs: bool,
    /// What starts its script. The definition names that only relative to the draft.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Its definition: the draft as JSON, without the tests.
    pub rule: Value,
}

impl Lock {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        match files::read(path)? {
            Some(text) => Self::parse(files::without_bom(&text), path).map(Some),
            None => Ok(None),
        }
    }

    /// The scope's lock, which is empty if nothing was exported.
    pub(super) fn of(scope: Scope, places: &Places) -> Result<Self> {
        Ok(Self::read(&scope.files(places).lock)?.unwrap_or_default())
    }

    /// The rules whose entries in the settings are dryhook's, as far as they can be read.
    pub(super) fn readable_claims(&self) -> Vec<LockedRule> {
        let all = self.rules.iter().chain(&self.unlisted);
        let readable = all.filter(|locked| locked.to_rule().is_ok());
        readable.cloned().collect()
    }

    /// Whether it gives the live hook nothing to do.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && !self.relays_project
    }

    /// The lock of a settings file that registers the live hook; `None` if it does not.
    pub fn in_force(files: &ScopeFiles) -> Result<Option<Self>> {
        let settings = files::read(&files.settings)?;
        if !settings.is_some_and(|text| is_registered(&text)) {
            return Ok(None);
        }

        let lock = Self::read(&files.lock)?;
        ensure!(
            lock.is_some(),
            "{} is missing; run `dryhook export`, or `dryhook remove`",
            files.lock.display()
        );
        Ok(lock)
    }

    /// The text of its file, in the current format.
    pub fn text(&self) -> Result<String> {
        let current = Self {
            version: VERSION,
            ..self.clone()
        };
        Ok(serde_json::to_string_pretty(&current)? + "\n")
    }

    pub fn get(&self, id: &str) -> Option<&LockedRule> {
        self.rules.iter().find(|locked| locked.id == id)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let parsed = serde_json::from_str::<Self>(text);
        let path = path.display();

        // A later format may not parse at all, and its version is the better explanation.
        let version = match &parsed {
            Ok(lock) => Some(lock.version),
            Err(_) => version_of_any_format(text),
        };
        ensure!(
            version.is_none_or(|version| version <= VERSION),
            "{path} is from a newer dryhook; upgrade dryhook"
        );

        parsed.with_context(|| {
            format!("{path} is damaged; `dryhook export` of all drafts in its scope rebuilds it")
        })
    }

    /// Whether the text is in a later format, which must not be taken for damage.
    pub(super) fn is_newer(text: &str) -> bool {
        version_of_any_format(files::without_bom(text)) > Some(VERSION)
    }
}

fn version_of_any_format(text: &str) -> Option<u64> {
    let lock: Value = serde_json::from_str(text).ok()?;
    lock["version"].as_u64()
}

impl LockedRule {
    /// The rule as a plain export locks it: enforced, and not documented.
    pub fn of(rule: &Rule) -> Self {
        Self {
            id: rule.id.clone(),
            shadow: false,
            docs: false,
            command: rule.script().map(|handler| handler.command.clone()),
            rule: rule.definition.clone(),
        }
    }

    /// Whether it is this draft, as far as behaviour goes.
    pub fn is(&self, rule: &Rule) -> bool {
        let command = rule.script().map(|handler| &handler.command);
        self.rule == rule.definition && self.command.as_ref() == command
    }

    /// The rule, ready to be evaluated.
    pub fn into_rule(self) -> Result<Rule> {
        let id = self.id;
        let mut rule = Rule::from_definition(&id, self.rule).map_err(|problem| {
            let message = problem.message;
            anyhow!("locked rule {id}: {message}; upgrade dryhook or export again")
        })?;

        if let Effect::Script(handler) = &mut rule.effect {
            handler.command = self
                .command
                .with_context(|| format!("locked rule {id} has no command"))?;
        }
        Ok(rule)
    }

    /// Claude Code starts a script without conditions itself, unless that is only to be logged.
    pub fn needs_live_hook(&self) -> bool {
        self.shadow
            || !self
                .to_rule()
                .is_ok_and(|rule| rule.plain_script().is_some())
    }

    pub fn to_rule(&self) -> Result<Rule> {
        self.clone().into_rule()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let found = match Lock::parse(text, Path::new("lock")) {
            Ok(_) => "read".into(),
            Err(error) => error.to_string(),
        };
        assert!(found.starts_with(expected), "{found}");
    }

    #[test]
    fn a_newer_lock_is_told_from_a_damaged_one() {
        check(&Lock::default().text().unwrap(), "read");
        check(r#"{"version": 1, "rules": []}"#, "read");
        check(r#"{"version": 2, "rules": []}"#, "lock is from a newer");
        check(r#"{"version": 2, "rules": {}}"#, "lock is from a newer");
        check(r#"{"version": 1, "rules": {}}"#, "lock is damaged");
        check("<<<<<<< HEAD", "lock is damaged");
    }
}
