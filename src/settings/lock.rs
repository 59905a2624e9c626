//! The lock: the rules as they were when they were exported. The live hook reads nothing else of them.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ScopeFiles, is_registered};
use crate::base::files;
use crate::rule::{Effect, Rule};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lock {
    version: u64,
    pub rules: Vec<LockedRule>,
    /// What the settings file lacked, so that `remove` takes out just that.
    #[serde(default)]
    pub created: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LockedRule {
    pub id: String,
    /// It only logs what it would have done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
    /// Its `why` and its reminder are kept in CLAUDE.md and SKILL.md.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub docs: bool,
    /// What starts its script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    pub rule: Value,
}

impl Lock {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = files::read(path)? else {
            return Ok(None);
        };
        let text = files::without_bom(&text);
        let lock = serde_json::from_str::<Self>(text);
        // A later format may not parse at all, and its version is the better explanation.
        let of_any_format = || serde_json::from_str::<Value>(text).ok()?["version"].as_u64();
        let version = lock
            .as_ref()
            .map_or_else(|_| of_any_format(), |lock| Some(lock.version));
        ensure!(
            version <= Some(VERSION),
            "{} is from a newer dryhook; upgrade dryhook",
            path.display()
        );
        lock.map(Some).with_context(|| {
            format!(
                "{} is damaged; delete it and run `dryhook export`",
                path.display()
            )
        })
    }

    /// The lock of a settings file that registers the live hook.
    pub fn in_force(files: &ScopeFiles) -> Result<Option<Self>> {
        if !files::read(&files.settings)?.is_some_and(|text| is_registered(&text)) {
            return Ok(None);
        }
        let missing = || {
            anyhow!(
                "{} is missing; run `dryhook export`, or `dryhook remove`",
                files.lock.display()
            )
        };
        Self::read(&files.lock)?.ok_or_else(missing).map(Some)
    }

    pub fn text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&Self {
            version: VERSION,
            ..self.clone()
        })? + "\n")
    }

    pub fn get(&self, id: &str) -> Option<&LockedRule> {
        self.rules.iter().find(|locked| locked.id == id)
    }
}

impl LockedRule {
    pub fn of(rule: &Rule) -> Self {
        let command = rule.script().map(|handler| handler.command.clone());
        Self {
            id: rule.id.clone(),
            shadow: false,
            docs: false,
            command,
            rule: rule.definition.clone(),
        }
    }

    /// Whether it is this draft, as far as behaviour goes.
    pub fn is(&self, rule: &Rule) -> bool {
        self.rule == rule.definition
            && self.command.as_ref() == rule.script().map(|handler| &handler.command)
    }

    pub fn into_rule(self) -> Result<Rule> {
        let unreadable = |problem: crate::rule::Problem| {
            anyhow!(
                "locked rule {}: {}; upgrade dryhook or export again",
                self.id,
                problem.message
            )
        };
        let mut rule = Rule::from_definition(&self.id, self.rule).map_err(unreadable)?;
        if let Effect::Script(handler) = &mut rule.effect {
            handler.command = self
                .command
                .with_context(|| format!("locked rule {} has no command", self.id))?;
        }
        Ok(rule)
    }

    pub fn to_rule(&self) -> Result<Rule> {
        self.clone().into_rule()
    }
}
