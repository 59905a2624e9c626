//! Plans a scope's new lock together with the settings that go with it.
//!
//! The local settings may relay the project's lock, so they follow each change of that lock too.

use anyhow::Result;

use super::groups::Extras;
use super::lock::{Lock, LockedRule};
use super::plan::{FileChange, Plan};
use super::register::{self, EditPurpose};
use super::scope::Scope;
use crate::base::files;
use crate::places::Places;
use crate::protocol::EventKind::PreSkillShellCommand;
use crate::protocol::Version;

/// What an export to project scope does about sessions that begin in a subfolder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subfolders {
    /// They stay reached if they are, and else stay out.
    #[default]
    AsBefore,
    Reached,
    LeftOut,
}

/// How settings files are brought in line with locks.
pub struct Registrar<'a> {
    pub places: &'a Places,
    pub purpose: EditPurpose,
    pub subfolders: Subfolders,
    /// The oldest client that reads the project's settings. With `None`, a registration for a
    /// skill's inline commands is neither added nor taken out.
    pub team_client: Option<Version>,
    /// The same for the local and the user's settings.
    pub own_client: Option<Version>,
}

impl<'a> Registrar<'a> {
    /// One that makes no choice of its own, and so only follows the locks.
    pub fn following(places: &'a Places, purpose: EditPurpose) -> Self {
        Self {
            places,
            purpose,
            subfolders: Subfolders::AsBefore,
            team_client: None,
            own_client: None,
        }
    }

    /// Plans the scope's files for when `new` takes the place of `old`.
    pub fn plan(&self, plan: &mut Plan, scope: Scope, old: &Lock, new: &Lock) -> Result<()> {
        let mut new = new.clone();
        let mut relayed = Vec::new();
        if scope == Scope::Local && new.relays_project {
            relayed = Lock::of(Scope::Project, self.places)?.rules;
            new.relays_project = !relayed.is_empty();
        }
        self.plan_files(plan, scope, old, new, &relayed)
    }

    /// Plans the local files for when the project's lock has these rules.
    pub fn plan_relay(&self, plan: &mut Plan, rules: &[LockedRule]) -> Result<()> {
        let old = match Lock::of(Scope::Local, self.places) {
            // A damaged local lock must not stand in the way of work on the project's.
            Err(_) if self.subfolders != Subfolders::Reached => return Ok(()),
            lock => lock?,
        };
        let is_wanted = match self.subfolders {
            Subfolders::AsBefore => old.relays_project,
            Subfolders::Reached => true,
            Subfolders::LeftOut => false,
        };
        let mut new = old.clone();
        new.relays_project = is_wanted && !rules.is_empty();

        let relayed = match (old.relays_project, new.relays_project) {
            (false, false) => return Ok(()),
            (true, true) => rules,
            (false, true) => {
                let note = "reach sessions that begin in a subfolder, on this machine";
                plan.notes.push(note.into());
                rules
            }
            (true, false) => {
                let note = "stop reaching sessions that begin in a subfolder";
                plan.notes.push(note.into());
                &[]
            }
        };
        self.plan_files(plan, Scope::Local, &old, new, relayed)
    }

    fn plan_files(
        &self,
        plan: &mut Plan,
        scope: Scope,
        old: &Lock,
        mut new: Lock,
        relayed: &[LockedRule],
    ) -> Result<()> {
        let files = scope.files(self.places);
        let extras = Extras {
            relayed,
            covers_skills: self.covers_skills(scope)?,
        };
        // The settings are worked out first, because the lock records what is created in them.
        let settings = FileChange::by_editing(files.settings, |text| {
            register::apply(text, old, &mut new, extras, self.purpose)
        })?;

        // The order of the two writes is such that the hook is never registered without its lock.
        if new.is_empty() {
            plan.add(settings);
            return plan.edit(files.lock, |_| Ok(None));
        }
        let lock_text = new.text()?;
        plan.edit(files.lock, |before| {
            let styled = files::styled_like(&lock_text, before.unwrap_or_default());
            Ok(Some(styled))
        })?;
        plan.add(settings);
        Ok(())
    }

    /// Whether the scope's settings may name the event of a skill's inline commands. An old client
    /// would drop the file over it.
    fn covers_skills(&self, scope: Scope) -> Result<bool> {
        let oldest = match scope {
            Scope::Project => self.team_client,
            Scope::User | Scope::Local => self.own_client,
        };
        if oldest.is_some() {
            return Ok(oldest >= PreSkillShellCommand.needs_client());
        }

        let settings = files::read(&scope.files(self.places).settings)?;
        Ok(settings.is_some_and(|text| register::starts_live_hook(&text, PreSkillShellCommand)))
    }

    /// The warning that a skill's inline commands get past these rules, if they do.
    pub fn skill_gap(&self, scope: Scope, rules: &[LockedRule]) -> Result<Option<String>> {
        let mut stops_commands = false;
        for locked in rules {
            stops_commands |= locked.to_rule()?.stops_commands();
        }
        if !stops_commands || self.covers_skills(scope)? {
            return Ok(None);
        }

        let who = match scope {
            Scope::Project => "everybody has",
            Scope::User | Scope::Local => "you have",
        };
        Ok(PreSkillShellCommand.needs_client().map(|version| {
            format!(
                "a skill's inline commands (!`…`) get past these rules; if {who} Claude Code \
                 {version} or later, `export --min-client {version}` covers them"
            )
        }))
    }
}
