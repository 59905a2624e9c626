//! What is wrong with dryhook's own installation: its binary, its config and its locks.

use anyhow::Result;

use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind;
use crate::rule::config::Config;
use crate::rule::drafts::{self, Draft};
use crate::settings::compare::{self, StaleFile};
use crate::settings::finding::{Diagnosis, Finding, FindingCode};
use crate::settings::lock::{Lock, LockedRule};
use crate::settings::scope::{Scope, ScopeFiles};
use crate::settings::{codex, obstacles};

/// Whether the registered command can find dryhook.
pub fn check_binary() -> Option<Diagnosis> {
    files::on_path("dryhook").is_none().then(|| Diagnosis {
        code: FindingCode::BinaryMissing,
        what: "`dryhook` is not on PATH".into(),
        consequence: "no rule is enforced".into(),
        fix: "add its folder to the PATH that Claude Code starts with".into(),
    })
}

/// Whether the live hook keeps Claude Code from work that it does while the event has no hook.
pub fn check_event(kind: EventKind) -> Option<Diagnosis> {
    let work = kind.traits().hands_over?;
    Some(Diagnosis {
        code: FindingCode::TakesOver,
        what: format!("any hook on {kind} has to {work}, and `dryhook hook` stands there"),
        consequence: "that work can be left undone".into(),
        fix: "remove its rule with `dryhook remove`, or export it as a `script` \
              without conditions and without --shadow"
            .into(),
    })
}

/// Checks the config, and the lock of each scope.
pub fn check(places: &Places) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(diagnosis) = check_config(places) {
        findings.push(diagnosis.at(&Config::project_file(places), 1));
    }

    let drafts = drafts::load(&[], places).unwrap_or_default();
    for scope_files in ScopeFiles::of_client(places) {
        // An unreadable settings file has its own finding.
        if files::read(&scope_files.settings).is_err() {
            continue;
        }
        for diagnosis in check_lock(&scope_files, &drafts, places) {
            findings.push(diagnosis.at(&scope_files.lock, 1));
        }
    }
    for scope in Scope::ALL {
        findings.extend(codex::check_trust(scope, places));
    }
    findings
}

fn check_config(places: &Places) -> Option<Diagnosis> {
    let error = Config::load(places).err()?;
    Some(Diagnosis {
        code: FindingCode::BrokenConfig,
        what: format!("{error:#}"),
        consequence: "the hook ignores that key, or the whole file if it is not TOML".into(),
        fix: "correct it".into(),
    })
}

/// Whether a lock can be read, and agrees with both the drafts and the settings.
fn check_lock(files: &ScopeFiles, drafts: &[Draft], places: &Places) -> Vec<Diagnosis> {
    let rules = match usable_rules(files) {
        Ok(rules) => rules,
        Err(error) => {
            return vec![Diagnosis {
                code: FindingCode::BrokenLock,
                what: format!("{error:#}"),
                consequence: "its rules are not enforced".into(),
                fix: export_again(files.scope),
            }];
        }
    };
    if rules.is_empty() && !files.has_relay() {
        return Vec::new();
    }

    let mut found: Vec<Diagnosis> = rules
        .iter()
        .filter_map(|locked| compare_with_drafts(locked, files, drafts, places))
        .collect();
    found.extend(compare_with_settings(files.scope, places));
    found
}

/// The rules of a lock, or the error that the live hook would meet.
fn usable_rules(files: &ScopeFiles) -> Result<Vec<LockedRule>> {
    // This finds a registration without its lock. A lock without its registration is read too.
    Lock::in_force(files)?;
    let lock = Lock::read(&files.lock)?.unwrap_or_default();

    for locked in &lock.rules {
        locked.to_rule()?;
    }
    Ok(lock.rules)
}

fn compare_with_drafts(
    locked: &LockedRule,
    files: &ScopeFiles,
    drafts: &[Draft],
    places: &Places,
) -> Option<Diagnosis> {
    let id = &locked.id;
    // The project and the user may each have a draft of this name.
    let namesakes: Vec<&Draft> = drafts.iter().filter(|draft| draft.id == *id).collect();

    if namesakes.is_empty() {
        // The other scopes may hold rules whose drafts lie in another project or checkout.
        let needs_draft = *files == Scope::Project.files(places);
        return needs_draft.then(|| Diagnosis {
            code: FindingCode::StaleLock,
            what: format!("`{id}` has no draft"),
            consequence: "it still runs".into(),
            fix: format!("restore the draft, or run `dryhook remove {id}`"),
        });
    }

    let is_current = namesakes
        .iter()
        .any(|draft| draft.parse(places).is_ok_and(|rule| locked.is(&rule)));
    (!is_current).then(|| Diagnosis {
        code: FindingCode::StaleLock,
        what: format!("`{id}` differs from its draft"),
        consequence: "the older rule is the one that runs".into(),
        fix: export_again(files.scope),
    })
}

fn compare_with_settings(scope: Scope, places: &Places) -> Vec<Diagnosis> {
    // A file that is dropped has its own finding, and an export would not mend it.
    if !obstacles::in_file(scope, places).is_ok_and(|found| found.is_empty()) {
        return Vec::new();
    }

    let stale_files = compare::stale_files(scope, places).unwrap_or_default();
    stale_files
        .into_iter()
        .map(|stale| match stale {
            StaleFile::Lacking(what) | StaleFile::Other(what) => Diagnosis {
                code: FindingCode::StaleSettings,
                what,
                consequence: "some rules may not run".into(),
                fix: export_again(scope),
            },
            StaleFile::Damaged(what) => Diagnosis {
                code: FindingCode::StaleSettings,
                what,
                consequence: "no hook in that file runs".into(),
                fix: format!("correct or delete that file, then {}", export_again(scope)),
            },
            StaleFile::Relay(what) => Diagnosis {
                code: FindingCode::StaleRelay,
                what,
                consequence: "some rules may not run in sessions that begin in a subfolder".into(),
                fix: export_again(Scope::Project),
            },
        })
        .collect()
}

fn export_again(scope: Scope) -> String {
    format!("run `dryhook export --scope {}`", scope.name())
}
