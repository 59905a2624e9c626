//! Hooks in files that look like settings, but that Claude Code never opens.

use std::path::Path;

use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind;
use crate::settings::finding::{Diagnosis, Finding, FindingCode};
use crate::settings::hooks::{InstalledHook, Settings};

/// Where people put hooks by mistake, within a Claude folder. A backup or an example has none of
/// these names. The local settings count only in a project.
const MISTAKEN_NAMES: [&str; 11] = [
    "hooks.json",
    "hooks.local.json",
    "hooks/hooks.json",
    "hooks/settings.json",
    "config.json",
    "claude.json",
    "setting.json",
    "settings.jsonc",
    "settings-local.json",
    "local.settings.json",
    "settings.local.json",
];

/// `read` are the files that Claude Code does open.
pub fn check(read: &[Settings], places: &Places) -> Vec<Finding> {
    let mut folders = vec![places.claude.clone(), places.project_claude()];
    folders.dedup();

    let mut findings = Vec::new();
    for folder in folders {
        for name in MISTAKEN_NAMES {
            let file = folder.join(name);
            if file.is_file() && has_lost_hooks(&file, read) {
                let settings = places.show(&folder.join("settings.json"));
                let diagnosis = Diagnosis {
                    code: FindingCode::UnreadFile,
                    what: format!("Claude Code does not read `{}`", places.show(&file)),
                    consequence: "its hooks never run".into(),
                    fix: format!("move them into `{settings}`"),
                };
                findings.push(diagnosis.at(&file, 1));
            }
        }
    }
    findings
}

fn has_lost_hooks(file: &Path, read: &[Settings]) -> bool {
    let real = files::behind_links(file);
    if read.iter().any(|it| files::behind_links(&it.file) == real) {
        return false;
    }
    let Ok(settings) = Settings::read(file) else {
        return false;
    };

    if settings.hooks.is_empty() {
        // Such a file often has a made-up shape too, so the name of an event has to do.
        let text = files::read_existing(file).unwrap_or_default();
        let mut names = EventKind::names();
        return !settings.findings.is_empty()
            && names.any(|name| text.contains(&format!("\"{name}\"")));
    }
    // Some tools keep their hooks in such a file, and copy them into the settings.
    !settings.hooks.iter().any(|hook| is_installed(hook, read))
}

fn is_installed(hook: &InstalledHook, read: &[Settings]) -> bool {
    let mut installed = read.iter().flat_map(|settings| &settings.hooks);
    installed.any(|other| other.kind == hook.kind && other.handler.line() == hook.handler.line())
}
