//! A snapshot of the rule in the editor and of all loaded sessions. Reports and fixes work on it on
//! another thread, which cannot touch the `App`.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::author::fixes::FixFinder;
use crate::base::parallel;
use crate::replay::{Recording, ScriptPolicy};
use crate::review::Reviewed;
use crate::rule::Rule;
use crate::rule::drafts::Draft;
use crate::tui::App;
use crate::tui::entry::Subject;
use crate::tui::view::TimelineSession;
use crate::workspace::Workspace;

pub struct RuleStudy {
    /// The rule as it is replayed, and whether its script may run.
    subject: Subject,
    /// The rule file, which fixes edit. An installed hook has none.
    draft: Option<Draft>,
    sessions: Vec<TimelineSession>,
    workspace: Workspace,
    /// Which scripts may run, and in what sandbox.
    policy: ScriptPolicy,
}

/// The rule alone on every session: one result for each recording.
pub struct StudyReplay {
    pub recordings: Vec<Arc<Recording>>,
    pub results: Vec<Reviewed>,
}

impl RuleStudy {
    /// It fails if the rule in the editor is invalid.
    pub fn of(app: &mut App) -> Result<Self> {
        let subject = app.valid_subject()?;
        Ok(Self {
            policy: app.script_policy(std::slice::from_ref(&subject))?,
            subject,
            draft: app.rules().require_current()?.draft(),
            sessions: app.sessions().loaded().to_vec(),
            workspace: app.workspace().clone(),
        })
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn rule(&self) -> &Rule {
        &self.subject.rule
    }

    pub fn policy(&self) -> &ScriptPolicy {
        &self.policy
    }

    pub fn replay(&self) -> StudyReplay {
        StudyReplay {
            recordings: self
                .sessions
                .iter()
                .map(|session| session.recording.clone())
                .collect(),
            results: parallel::map(&self.sessions, |session| self.replay_one(session)),
        }
    }

    fn replay_one(&self, session: &TimelineSession) -> Reviewed {
        let TimelineSession {
            recording, results, ..
        } = session;
        // Behind the screen, a script has run only on the sessions that were looked at.
        if self.subject.may_run && !results.has_run(&self.subject) {
            results.run(&self.subject, recording, &self.policy);
        }
        results.of(&[&self.subject], recording).remove(0)
    }

    /// Replays the rule, and lets `work` look for edits to it.
    pub fn with_fix_finder<T>(&self, work: impl FnOnce(&FixFinder) -> T) -> Result<T> {
        let draft = self
            .draft
            .as_ref()
            .context("An installed hook has no rule to edit; a adopts it as a draft.")?;
        let replay = self.replay();
        Ok(work(&FixFinder {
            draft,
            rule: self.rule(),
            recordings: &replay.recordings,
            results: &replay.results,
            places: self.workspace.places(),
            wrappers: self.workspace.wrappers(),
            policy: &self.policy,
        }))
    }
}
