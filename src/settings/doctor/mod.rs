//! What is wrong with installed hooks. Their commands and scripts are read, never run.
//!
//! Reading a settings file already finds the faults of its shape. The checks here are about hooks
//! that are well formed: their `matchers`, their `commands`, and dryhook's own `installation`.

mod commands;
mod installation;
mod matchers;

use std::path::Path;

use anyhow::Result;

use self::commands::ProjectFolder;
use super::finding::{Finding, FindingCode};
use super::hooks::{self, HandlerType, Settings};
use super::switched_off;
use crate::places::Places;

/// Checks one file, or else everything that is installed for the project.
pub fn examine(file: Option<&Path>, places: &Places) -> Result<Vec<Finding>> {
    match file {
        Some(file) => examine_file(file, places),
        None => examine_installed(places),
    }
}

fn examine_installed(places: &Places) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for settings in hooks::installed(places)? {
        findings.extend(check_settings(settings, ProjectFolder::Known, places));
    }

    // Whether a file's `disableAllHooks` counts depends on the other files.
    findings.retain(|finding| finding.code != FindingCode::HooksDisabled);
    findings.extend(switched_off::in_project(places)?);
    findings.extend(installation::check(places));
    Ok(findings)
}

fn examine_file(file: &Path, places: &Places) -> Result<Vec<Finding>> {
    let absolute = std::path::absolute(file)?;
    let folder = absolute.parent().unwrap_or(Path::new(""));

    // Scripts can be looked for only if the file is where it belongs.
    let mut places = places.clone();
    let project = if folder == places.claude {
        ProjectFolder::Known
    } else if folder.ends_with(".claude") {
        // The file may be that of another project than the current one.
        places.project = folder.parent().unwrap_or(folder).into();
        ProjectFolder::Known
    } else if folder == places.project {
        ProjectFolder::Known
    } else {
        ProjectFolder::Unknown
    };

    Ok(check_settings(Settings::read(file)?, project, &places))
}

/// All findings of one file, in the order of their lines.
fn check_settings(settings: Settings, project: ProjectFolder, places: &Places) -> Vec<Finding> {
    let mut findings = settings.findings;
    // The live hook stands under several events, and a missing binary is told only at the first.
    let first_own = settings.hooks.iter().position(|hook| hook.is_own());

    for (index, hook) in settings.hooks.iter().enumerate() {
        for diagnosis in matchers::check_matcher(hook.kind, &hook.matcher) {
            findings.push(diagnosis.at(&hook.file, hook.matcher_line));
        }
        if let Some(filter) = &hook.handler.filter
            && let Some(diagnosis) = matchers::check_filter(hook.kind, &hook.matcher, filter)
        {
            findings.push(diagnosis.at(&hook.file, hook.line));
        }

        if first_own == Some(index)
            && let Some(diagnosis) = installation::check_binary()
        {
            findings.push(diagnosis.at(&hook.file, hook.line));
        }
        if hook.is_own()
            && let Some(diagnosis) = installation::check_event(hook.kind)
        {
            findings.push(diagnosis.at(&hook.file, hook.line));
        }
        if !hook.is_own() && hook.handler_type == HandlerType::Command {
            for diagnosis in commands::check(hook.kind, &hook.handler, project, places) {
                findings.push(diagnosis.at(&hook.file, hook.line));
            }
        }
    }

    findings.sort_by_key(|finding| finding.line);
    // The handlers of a group share its matcher, and each has reported that matcher's faults.
    findings.dedup();
    findings
}
