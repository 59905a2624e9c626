//! The rules that the live hook enforces: those of every lock in force, each once.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};

use super::troubles::Troubles;
use crate::base::{files, hash};
use crate::facts::Project;
use crate::places::Places;
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::settings::live_command::{self, Caller};
use crate::settings::{Lock, LockedRule, Scope, ScopeFiles};

pub struct InstalledRule {
    pub rule: Rule,
    /// It only logs what it would do.
    pub shadow: bool,
    /// The project that holds its lock; `None` in user scope.
    pub project: Option<PathBuf>,
    /// Claude Code reads the settings beside its lock, and so starts a plain script itself.
    is_known_to_client: bool,
}

/// The installed rules whose globs start at one folder. There is only one such, unless the session
/// began in a worktree, or in a project within a project.
pub struct Installation {
    pub root: PathBuf,
    pub caller: Caller,
    pub rules: Vec<InstalledRule>,
    pub wrappers: Arc<[String]>,
    /// Every file that says which rules are installed, or how they read a command.
    sources: Vec<PathBuf>,
}

impl Installation {
    /// `places.project` is the folder in which the session began.
    pub fn load_all(caller: Caller, places: &Places, troubles: &mut Troubles) -> Vec<Self> {
        // The user's rules belong to no project, and take the one that the session is in.
        let around = places.nearest_project(&places.project);
        let around = Places {
            project: around.unwrap_or(&places.project).to_owned(),
            ..places.clone()
        };
        let mut errors = Vec::new();
        let config = Config::load_sound_parts(&around, &mut errors);
        troubles
            .0
            .extend(errors.iter().map(|error| format!("{error:#}")));

        let mut rules = Vec::new();
        let mut sources = vec![Config::user_file(places)];
        let mut is_any_registered = false;
        for files in scopes_of(caller, places) {
            let Some(lock) = troubles.attempt(lock_of(caller, &files)).flatten() else {
                continue;
            };
            is_any_registered = true;
            for locked in lock.rules {
                if !config.off.contains(&locked.id) {
                    add(&mut rules, locked, &files, troubles);
                }
            }
            sources.push(files.lock);
        }
        rules.retain(InstalledRule::is_ours_to_run);
        // Something has started this process, such as a script that stands in for the command.
        if !is_any_registered && caller == Caller::Settings {
            troubles.0.extend(unregistered_locks(places));
        }

        let wrappers: Arc<[String]> = config.wrappers.into();
        let mut all: Vec<Self> = Vec::new();
        for installed in rules {
            let root = installed.project.as_ref().unwrap_or(&around.project);
            match all
                .iter_mut()
                .find(|installation| installation.root == *root)
            {
                Some(installation) => installation.rules.push(installed),
                None => all.push(Self {
                    root: root.clone(),
                    caller,
                    rules: vec![installed],
                    wrappers: wrappers.clone(),
                    sources: sources.clone(),
                }),
            }
        }
        all
    }

    pub fn project(&self, places: &Places) -> Project {
        let project = Project::new(&places.project.to_string_lossy(), self.wrappers.clone());
        project.with_root(&self.root.to_string_lossy())
    }

    /// The rules whose verdicts depend on earlier events.
    pub fn remembering(&self) -> Vec<&Rule> {
        let rules = self.rules.iter().map(|installed| &installed.rule);
        rules.filter(|rule| rule.has_memory()).collect()
    }

    /// Changes whenever a lock or the user's switches are written.
    pub fn stamp(&self) -> u64 {
        let mut stamp = 0;
        for file in &self.sources {
            if let Ok(written) = file.metadata().and_then(|metadata| metadata.modified())
                && let Ok(time) = written.duration_since(UNIX_EPOCH)
            {
                stamp = hash::mix(stamp, time.as_nanos() as u64);
            }
        }
        stamp
    }
}

/// The scopes that a caller's hook enforces. Codex starts the user's hook and the project's side by
/// side, and the user's must not run the scripts of a project that nobody has trusted.
fn scopes_of(caller: Caller, places: &Places) -> Vec<ScopeFiles> {
    if caller == Caller::Settings {
        return ScopeFiles::in_force(places);
    }
    let mut scopes = ScopeFiles::of_client(places);
    scopes.retain(|files| (files.scope == Scope::User) == (caller == Caller::CodexUser));
    for files in &mut scopes {
        files.is_relayed = true;
    }
    scopes
}

/// Codex's registration is what starts this process, whatever Claude Code's settings say.
fn lock_of(caller: Caller, files: &ScopeFiles) -> Result<Option<Lock>> {
    if caller == Caller::Settings {
        return Lock::in_force(files);
    }
    let lock = Lock::read(&files.lock)?;
    if files.scope == Scope::Local {
        return Ok(lock);
    }
    let path = files.lock.display();
    lock.map(Some)
        .with_context(|| format!("{path} is missing; run `dryhook export`, or `dryhook remove`"))
}

/// A sentence for the user, if one scope was exported by 0.1.0 and another since.
pub fn double_registration(places: &Places) -> Option<String> {
    let scopes = ScopeFiles::of_client(places).into_iter();
    let texts = scopes.filter_map(|scope| files::read(&scope.settings).ok().flatten());
    live_command::is_registered_both_ways(&texts.collect::<Vec<_>>()).then(|| {
        "dryhook: every rule runs twice, since one settings file still has the command of 0.1.0. \
         Run `dryhook export --scope SCOPE` for each scope that you use."
            .into()
    })
}

/// A sentence for each lock whose rules need the live hook, but whose settings do not start it.
pub fn unregistered_locks(places: &Places) -> Vec<String> {
    let mut found = Vec::new();
    for files in ScopeFiles::of_client(places) {
        if let Ok(Some(lock)) = Lock::read(&files.lock)
            && matches!(Lock::in_force(&files), Ok(None))
            && lock.rules.iter().any(LockedRule::needs_live_hook)
        {
            found.push(format!(
                "the rules in {} are not enforced, since no command in {} is `dryhook hook`; \
                 run `dryhook export` or `dryhook remove` with --scope {}",
                places.show(&files.lock),
                places.show(&files.settings),
                files.scope.name()
            ));
        }
    }
    found
}

impl InstalledRule {
    /// Claude Code runs a script without conditions itself, unless that is only to be logged.
    fn is_ours_to_run(&self) -> bool {
        self.shadow || !self.is_known_to_client || self.rule.plain_script().is_none()
    }
}

/// A rule that several scopes have is enforced if any of them enforces it.
fn add(
    rules: &mut Vec<InstalledRule>,
    locked: LockedRule,
    files: &ScopeFiles,
    troubles: &mut Troubles,
) {
    let shadow = locked.shadow;
    let is_known_to_client = !files.is_relayed && !shadow;
    let mut others = rules.iter_mut();
    if let Some(same) = others.find(|other| other.rule.id == locked.id && locked.is(&other.rule)) {
        same.shadow &= shadow;
        same.is_known_to_client |= is_known_to_client;
    } else if let Some(rule) = troubles.attempt(locked.into_rule()) {
        rules.push(InstalledRule {
            rule,
            shadow,
            project: files.project.clone(),
            is_known_to_client,
        });
    }
}
