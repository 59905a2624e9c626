//! The installed rules, and which of them a session should have had, from when on.
//!
//! A lock holds no time, so the time of its file stands for the export. An export that changes
//! nothing leaves that alone, and git sets it to when the lock arrived in this checkout.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::written;
use crate::activity::own::has_spoken;
use crate::base::{files, git};
use crate::places::Places;
use crate::replay::{self, Recording, Replay, ScriptPolicy};
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::rule::drafts::{self, Draft};
use crate::settings::{Lock, LockedRule, Reach, Scope, ScopeFiles};
use crate::workspace::Workspace;

/// An open session takes a little over a second to notice new settings.
const RELOAD_MS: i64 = 2000;

/// A rule in a lock.
#[derive(Clone)]
pub struct RuleStatus {
    pub rule: Arc<Rule>,
    pub scope: Scope,
    pub mode: RuleMode,
    pub draft: DraftState,
    /// When its lock was written, in milliseconds since 1970.
    pub since: i64,
    /// From then on it has also had today's switches and wrappers.
    pub(super) unchanged_since: i64,
    pub(super) locked: Arc<LockedRule>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RuleMode {
    Enforced,
    Shadow,
    Off,
}

/// How a rule's draft relates to what is installed.
#[derive(Clone, Copy, PartialEq)]
pub enum DraftState {
    Same,
    Differs,
    Missing,
}

impl RuleMode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforced => "enforced",
            Self::Shadow => "shadow",
            Self::Off => "off",
        }
    }

    fn of(locked: &LockedRule, config: &Config) -> Self {
        if config.off.contains(&locked.id) {
            Self::Off
        } else if locked.shadow {
            Self::Shadow
        } else {
            Self::Enforced
        }
    }
}

impl DraftState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Differs => "differs",
            Self::Missing => "missing",
        }
    }

    fn of(locked: &LockedRule, drafts: &[Draft], places: &Places) -> Self {
        let mut state = Self::Missing;
        // The project and the user may each have a draft of this name.
        for draft in drafts.iter().filter(|draft| draft.id == locked.id) {
            if draft.parse(places).is_ok_and(|rule| locked.is(&rule)) {
                return Self::Same;
            }
            state = Self::Differs;
        }
        state
    }
}

pub fn read(workspace: &Workspace) -> Result<Vec<RuleStatus>> {
    let places = workspace.places();
    let drafts = drafts::load(&[], places)?;
    let configured =
        written(&Config::user_file(places)).max(written(&Config::project_file(places)));

    let mut rules = Vec::new();
    for files in ScopeFiles::in_force(places) {
        let since = written(&files.lock).unwrap_or_default();
        for locked in Lock::read(&files.lock)?.unwrap_or_default().rules {
            rules.push(RuleStatus {
                rule: locked.to_rule()?.into(),
                scope: files.scope,
                mode: RuleMode::of(&locked, workspace.config()),
                draft: DraftState::of(&locked, &drafts, places),
                since,
                unchanged_since: since.max(configured.unwrap_or_default()),
                locked: locked.into(),
            });
        }
    }
    Ok(rules)
}

/// The scopes that hold any of the rules.
pub fn scopes(rules: &[RuleStatus]) -> Vec<Scope> {
    let mut scopes: Vec<Scope> = rules.iter().map(|rule| rule.scope).collect();
    scopes.dedup();
    scopes
}

/// The rules that are meant for one session, with the times that hold for it.
pub struct SessionRules {
    pub(super) all: Vec<RuleStatus>,
    /// Those whose firings a transcript shows, each once.
    pub(super) replayed: Vec<ReplayedRule>,
    pub(super) reach: Reach,
}

pub(super) struct ReplayedRule {
    pub status: RuleStatus,
    pub replay: Arc<Replay>,
}

impl SessionRules {
    pub(super) fn replay(installed: &[RuleStatus], recording: &Recording, places: &Places) -> Self {
        let reach = Reach::of(recording.session.root.as_ref(), places);
        let meant = installed.iter();
        let meant = meant.filter_map(|rule| rule.in_session(recording, reach, places));
        let mut rules = Self {
            all: meant.collect(),
            replayed: Vec::new(),
            reach,
        };

        let latest = recording.steps().map(|(_, step)| step.time).max();
        if latest >= rules.since() {
            rules.replayed = replay_enforced(&rules.all, recording);
        }
        rules
    }

    /// When the first of them was installed; `None` if there is none.
    pub(super) fn since(&self) -> Option<i64> {
        self.all.iter().map(|rule| rule.since).min()
    }
}

fn replay_enforced(all: &[RuleStatus], recording: &Recording) -> Vec<ReplayedRule> {
    let mut enforced: Vec<&RuleStatus> = Vec::new();
    for status in all {
        let is_new = enforced.iter().all(|known| known.locked != status.locked);
        if status.mode == RuleMode::Enforced && status.rule.script().is_none() && is_new {
            enforced.push(status);
        }
    }

    let policy = ScriptPolicy::default();
    let rules: Vec<Arc<Rule>> = enforced.iter().map(|one| one.rule.clone()).collect();
    let alone = rules.iter();
    let alone = alone.map(|rule| replay::replay_one(rule, recording, &policy).into());
    let replays = replay::together(&rules, alone.collect(), recording);

    let paired = enforced.into_iter().cloned().zip(replays);
    let paired = paired.map(|(status, replay)| ReplayedRule { status, replay });
    paired.collect()
}

impl RuleStatus {
    /// The rule with the times that hold for the session; `None` if it is not meant for that.
    fn in_session(&self, recording: &Recording, reach: Reach, places: &Places) -> Option<Self> {
        let session = &recording.session;
        let folder = &*files::native(&session.root);
        if reach == Reach::Elsewhere && self.scope != Scope::User {
            // Of a session from another machine, only a firing shows that it had the rule.
            let mut runs = session.story.hook_runs.iter();
            if folder.exists() || !runs.any(|run| has_spoken(&self.rule, run)) {
                return None;
            }
        }

        let mut rule = self.clone();
        if self.scope == Scope::Project && reach != Reach::Elsewhere {
            rule.follow_worktree(folder, places);
        }
        if session.started < rule.since {
            rule.since += RELOAD_MS;
        }
        rule.unchanged_since = rule.unchanged_since.max(rule.since);
        Some(rule)
    }

    /// A worktree has a lock of its own, which may be newer, or hold other rules.
    fn follow_worktree(&mut self, folder: &Path, places: &Places) {
        let Some(checkout) = git::checkout(folder) else {
            return;
        };
        let there = Places {
            project: files::native(&checkout.top).into(),
            ..places.clone()
        };
        let file = Scope::Project.files(&there).lock;
        if git::checkout(&places.project) != Some(checkout)
            && let Ok(Some(lock)) = Lock::read(&file)
        {
            self.since = self.since.max(written(&file).unwrap_or_default());
            if !lock.rules.contains(&self.locked) {
                self.unchanged_since = i64::MAX;
            }
        }
    }
}
