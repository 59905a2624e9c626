//! What would keep exported rules from ever running: a settings file that Claude Code drops, or
//! hooks that are switched off.

use std::path::Path;

use anyhow::Result;

use super::finding::Finding;
use super::hooks::Settings;
use super::scope::{Scope, ScopeFiles};
use super::switched_off;
use crate::places::Places;

/// Each reason why no rule of the scope runs, or could be put into its settings.
pub fn find(scope: Scope, places: &Places) -> Result<Vec<Finding>> {
    let mut found = in_file(scope, places)?;
    found.extend(match scope {
        // One project that switches hooks off leaves the user's rules at work in all others.
        Scope::User => switched_off::everywhere(places)?,
        Scope::Project | Scope::Local => switched_off::in_project(places)?,
    });
    Ok(found)
}

/// Those that keep the hooks of these settings from a session that begins in `places.project`.
pub fn in_session(files: &ScopeFiles, places: &Places) -> Result<Vec<Finding>> {
    let mut found = dropping(&files.settings)?;
    found.extend(switched_off::in_project(places)?);
    Ok(found)
}

/// Those that lie in the shape of the scope's own settings.
pub fn in_file(scope: Scope, places: &Places) -> Result<Vec<Finding>> {
    dropping(&scope.files(places).settings)
}

fn dropping(file: &Path) -> Result<Vec<Finding>> {
    if !file.exists() {
        return Ok(Vec::new());
    }

    let mut findings = Settings::read(file)?.findings;
    findings.retain(|finding| finding.code.drops_file());
    findings.sort_by_key(|finding| finding.line);
    Ok(findings)
}

/// Where hooks are switched off for only some of the sessions that the scope is meant for.
pub fn partial(scope: Scope, places: &Places) -> Result<Vec<Finding>> {
    let file = scope.files(places).settings;
    match scope {
        Scope::User => switched_off::in_project(places),
        // This user's local settings may switch the hooks back on, but a teammate's do not.
        Scope::Project if file.exists() => Ok(Vec::from_iter(Settings::read(&file)?.disabling())),
        Scope::Project | Scope::Local => Ok(Vec::new()),
    }
}
