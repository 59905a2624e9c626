//! Why the hook was silent in a session.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rules::{self, SessionRules};
use super::signs::{Failure, Signs};
use super::written;
use crate::base::{files, git};
use crate::places::Places;
use crate::settings::{self, Finding, FindingCode, Reach, Scope, ScopeFiles};
use crate::transcript::Session;

/// The first two are recorded in the transcript. The rest are likely, no more.
pub enum Cause {
    MissingBinary,
    Failed(Failure),
    /// Hooks are switched off, or the settings file is dropped.
    Obstacle(Finding),
    Subfolder(String),
    Worktree(String),
    /// This settings file does not start the hook.
    Unregistered(PathBuf),
    NotOnPath,
    Untrusted,
    AlreadyOpen,
    Untold,
}

impl Cause {
    pub fn name(&self) -> &'static str {
        match self {
            Self::MissingBinary | Self::NotOnPath => "missing-binary",
            Self::Failed(_) => "hook-failed",
            Self::Obstacle(finding) if finding.code == FindingCode::HooksDisabled => {
                "hooks-disabled"
            }
            Self::Obstacle(_) => "settings-dropped",
            Self::Subfolder(_) => "subfolder",
            Self::Worktree(_) => "worktree",
            Self::Unregistered(_) => "not-registered",
            Self::Untrusted => "untrusted",
            Self::AlreadyOpen => "already-open",
            Self::Untold => "unknown",
        }
    }

    pub fn is_recorded(&self) -> bool {
        matches!(self, Self::MissingBinary | Self::Failed(_))
    }
}

/// What in today's files keeps the rules of a scope from a session.
pub struct Barriers {
    pub first: Option<Cause>,
    /// Every scope has one, in a file that is unchanged since the session began.
    pub shut_out_all: bool,
}

struct Barrier {
    cause: Cause,
    /// The file whose content it depends on.
    file: PathBuf,
}

impl Barriers {
    pub fn before(session: &Session, rules: &SessionRules, places: &Places) -> Self {
        let mut barriers = Self {
            first: None,
            shut_out_all: true,
        };
        for scope in rules::scopes(&rules.all) {
            let barrier = barrier_of(scope, &session.root, rules, places);
            let stood = barrier.as_ref().is_some_and(|one| one.stood_in(session));
            barriers.shut_out_all &= stood;
            barriers.first = barriers.first.or(barrier.map(|one| one.cause));
        }
        barriers
    }
}

impl Barrier {
    fn stood_in(&self, session: &Session) -> bool {
        let unchanged = written(&self.file).is_none_or(|time| time <= session.started);
        match &self.cause {
            // A worktree that is gone may have had the settings.
            Cause::Worktree(folder) => unchanged && Path::new(folder).exists(),
            Cause::Unregistered(file) => unchanged && file.exists(),
            // Claude Code rewrites the local settings, but does not take the relay out.
            Cause::Subfolder(_) => true,
            _ => unchanged,
        }
    }
}

fn barrier_of(
    scope: Scope,
    folder: &str,
    rules: &SessionRules,
    places: &Places,
) -> Option<Barrier> {
    let there = Places {
        project: folder.into(),
        ..places.clone()
    };
    let files = match (scope, rules.reach) {
        (Scope::User, _) => scope.files(places),
        (_, Reach::Elsewhere) => return None,
        (Scope::Project, Reach::Missed) | (_, Reach::Unreachable) => {
            return Some(Barrier {
                cause: Cause::Subfolder(folder.into()),
                file: scope.files(places).settings,
            });
        }
        (Scope::Project, Reach::Direct) => scope.files(&there),
        // These are the local settings of the main checkout.
        _ => ScopeFiles::of_client(&there).pop()?,
    };

    let obstacles = settings::find_obstacles_in_session(&files, &there).unwrap_or_default();
    if let Some(finding) = obstacles.into_iter().next() {
        return Some(Barrier {
            file: finding.file.clone(),
            cause: Cause::Obstacle(finding),
        });
    }
    missing_registration(files, rules, places)
}

fn missing_registration(
    files: ScopeFiles,
    rules: &SessionRules,
    places: &Places,
) -> Option<Barrier> {
    let mut of_scope = rules.all.iter().filter(|rule| rule.scope == files.scope);
    let text = files::read(&files.settings).ok()?.unwrap_or_default();
    if settings::is_registered(&text) || !of_scope.any(|rule| rule.locked.needs_live_hook()) {
        return None;
    }

    let cause = match files.project {
        Some(top) if files.scope == Scope::Project && top != places.project => {
            Cause::Worktree(top.display().to_string())
        }
        _ => Cause::Unregistered(files.settings.clone()),
    };
    Some(Barrier {
        cause,
        file: files.settings,
    })
}

/// The cause that the transcript or the settings show.
pub fn evident(signs: &Signs, barriers: Barriers) -> Option<Cause> {
    if signs.lacked_binary {
        return Some(Cause::MissingBinary);
    }
    let failure = signs.failures.last().cloned();
    failure.map(Cause::Failed).or(barriers.first)
}

/// The cause that fits the circumstances best.
pub fn guessed(signs: &Signs, rules: &SessionRules, session: &Session, places: &Places) -> Cause {
    if signs.started.is_some() {
        Cause::NotOnPath
    } else if Some(session.started) < rules.since() {
        Cause::AlreadyOpen
    } else if is_untrusted(session.root.as_ref(), places) {
        Cause::Untrusted
    } else if files::on_path("dryhook").is_none() {
        Cause::NotOnPath
    } else {
        Cause::Untold
    }
}

/// Whether Claude Code has noted that its question about trusting the folder is still open.
fn is_untrusted(folder: &Path, places: &Places) -> bool {
    let homes = [&places.claude, &places.home].into_iter();
    let mut texts = homes.filter_map(|home| files::read(&home.join(".claude.json")).ok()?);
    let state: Value = serde_json::from_str(&texts.next().unwrap_or_default()).unwrap_or_default();

    // Trust in a folder holds for those below it, and for its worktrees.
    let main = git::main_checkout(folder);
    let folders = folder.ancestors().chain(main.as_deref());
    let answers = folders.filter_map(|one| {
        state["projects"][&*one.to_string_lossy()]["hasTrustDialogAccepted"].as_bool()
    });
    answers.max() == Some(false)
}
