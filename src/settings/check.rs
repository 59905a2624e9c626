//! Tells how what is installed differs from the drafts.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::codex::{self, CodexChoice};
use super::compare::{self, StaleFile};
use super::export::{ExportOptions, is_among, reaches_subfolders};
use super::finding::Finding;
use super::lock::Lock;
use super::obstacles;
use super::scope::Scope;
use crate::places::Places;
use crate::rule::Rule;

/// How an installation differs from the drafts. It is current if all of this is empty.
#[derive(Default)]
pub struct InstallationCheck {
    /// Why its rules do not run at all.
    pub obstacles: Vec<Finding>,
    /// How the lock differs from the drafts.
    pub of_rules: Vec<String>,
    /// How the other files differ from the lock.
    pub of_files: Vec<StaleFile>,
}

pub fn check_installation(
    rules: &[Arc<Rule>],
    options: ExportOptions,
    places: &Places,
) -> Result<InstallationCheck> {
    let scope = options.scope;
    scope.ensure_distinct(places)?;
    let lock = Lock::of(scope, places)?;
    ensure!(
        !rules.is_empty() || !lock.is_empty(),
        "there is nothing to check: {} has no draft and no installed rule for {} scope",
        scope.claude_folder(places).display(),
        scope.name()
    );

    let mut check = InstallationCheck {
        obstacles: obstacles::find(scope, places)?,
        of_rules: rule_differences(&lock, rules, options),
        of_files: Vec::new(),
    };
    if !check.obstacles.is_empty() {
        return Ok(check);
    }

    check.of_files = compare::stale_files(scope, places)?;
    let is_in_use = codex::is_in_use(scope, places);
    if options.codex != CodexChoice::AsBefore
        && is_in_use != codex::is_wanted(options.codex, scope, places)
    {
        let state = if is_in_use { "still" } else { "not" };
        let what = format!("the hook is {state} registered for Codex");
        check.of_files.push(StaleFile::Other(what));
    }
    if scope == Scope::Project && reaches_subfolders(places) {
        // Whatever else is wrong in local scope is for a check of that scope.
        let mut local = compare::stale_files(Scope::Local, places).unwrap_or_default();
        local.retain(|stale| matches!(stale, StaleFile::Relay(_)));
        check.of_files.append(&mut local);
    }
    Ok(check)
}

fn rule_differences(lock: &Lock, rules: &[Arc<Rule>], options: ExportOptions) -> Vec<String> {
    let mut found = Vec::new();
    for rule in rules {
        match lock.get(&rule.id) {
            Some(locked) if locked.is(rule) => {}
            Some(_) => found.push(format!("{} differs from its draft", rule.id)),
            None => found.push(format!("{} is not installed", rule.id)),
        }
    }

    if options.drops_other_rules() {
        for locked in lock.rules.iter().filter(|locked| !is_among(locked, rules)) {
            found.push(format!("{} is installed, but has no draft", locked.id));
        }
    }
    found
}
