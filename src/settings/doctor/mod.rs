//! What is wrong with installed hooks. Their commands and scripts are read, never run.
//!
//! Reading a settings file already finds the faults of its shape. The checks here are about hooks
//! that are well formed: their `matchers`, their `commands`, and dryhook's own `installation`.
//! `commands` has the help of `launch`, `syntax` and `contract`. `unread` finds hooks in the wrong
//! file, and `causes` joins the findings that say the same.

mod causes;
mod commands;
mod contract;
mod installation;
mod launch;
mod matchers;
mod syntax;
mod unread;

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;

use self::commands::ProjectFolder;
use super::finding::{Finding, FindingCode};
use super::hooks::{self, HandlerType, InstalledHook, Settings, front_matter};
use super::switched_off;
use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind;
use crate::script::named;

/// Checks one file, or else everything that is installed for the project.
pub fn examine(file: Option<&Path>, places: &Places) -> Result<Vec<Finding>> {
    match file {
        Some(file) => examine_file(file, places),
        None => examine_installed(places),
    }
}

fn examine_installed(places: &Places) -> Result<Vec<Finding>> {
    let mut all = hooks::installed(places)?;
    all.extend(front_matter::read_all(places)?);
    let uses = ScriptUse::all_in(&all, places);

    let mut findings = unread::check(&all, places);
    for settings in all {
        findings.extend(check_settings(
            settings,
            &uses,
            ProjectFolder::Known,
            places,
        ));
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

    let settings = if file.extension() == Some("md".as_ref()) {
        front_matter::parse(file, &files::read_existing(file)?)?.unwrap_or_default()
    } else {
        Settings::read(file)?
    };
    let uses = ScriptUse::all_in(std::slice::from_ref(&settings), &places);
    Ok(check_settings(settings, &uses, project, &places))
}

/// A script, and an event that it is installed under. One script often serves several.
struct ScriptUse {
    path: PathBuf,
    kind: EventKind,
}

impl ScriptUse {
    fn all_in(all: &[Settings], places: &Places) -> Vec<Self> {
        let mut uses = Vec::new();
        for hook in all.iter().flat_map(|settings| &settings.hooks) {
            for script in named::scripts(&hook.handler, places) {
                uses.push(Self {
                    path: script.path,
                    kind: hook.kind,
                });
            }
        }
        uses
    }
}

/// The hook's own event, and then every event that one of its scripts is installed under.
fn events_served(hook: &InstalledHook, uses: &[ScriptUse], places: &Places) -> Vec<EventKind> {
    let mut kinds = vec![hook.kind];
    for script in named::scripts(&hook.handler, places) {
        let of_script = uses.iter().filter(|other| other.path == script.path);
        kinds.extend(of_script.map(|other| other.kind));
    }
    kinds
}

/// All findings of one file, in the order of their lines.
fn check_settings(
    settings: Settings,
    uses: &[ScriptUse],
    project: ProjectFolder,
    places: &Places,
) -> Vec<Finding> {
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
            let kinds = events_served(hook, uses, places);
            for diagnosis in commands::check(hook.kind, &kinds, &hook.handler, project, places) {
                findings.push(diagnosis.at(&hook.file, hook.line));
            }
        }
    }

    findings.sort_by_key(|finding| finding.line);
    causes::merge(findings)
}

fn fixed_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed, and tested")
}
