//! Whether the installed rules really ran in the sessions since their export. Nothing is run.
//!
//! `rules` lists what is installed and since when. For each session, `signs` collects the traces of
//! the hook, `compare` sets its firings against replay's, `hearing` weighs both, and `cause` looks
//! for the reason of a silence.

mod cause;
mod compare;
mod hearing;
mod rules;
mod signs;

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::Result;

pub use cause::Cause;
pub use compare::{Comparison, Disagreement, Side};
pub use hearing::{Hearing, Proof};
pub use rules::{DraftState, RuleMode, RuleStatus, SessionRules};
pub use signs::Failure;

use self::signs::Signs;
use crate::replay::Recording;
use crate::settings::{self, Finding};
use crate::workspace::Workspace;

/// What is installed, against which sessions are checked.
pub struct Installed {
    pub rules: Vec<RuleStatus>,
    /// What keeps them from running in a session that begins now.
    pub obstacles: Vec<Finding>,
    workspace: Workspace,
}

/// What the sessions show.
#[derive(Default)]
pub struct Status {
    pub sessions: Vec<SessionStatus>,
    /// How many have no event that is dated after the export.
    pub earlier: usize,
    /// How many belong to a project that no installed rule is meant for.
    pub elsewhere: usize,
}

pub struct SessionStatus {
    pub id: String,
    pub title: String,
    pub date: String,
    pub file: PathBuf,
    pub hearing: Hearing,
    pub proof: Option<Proof>,
    /// Why the hook was silent, if it was.
    pub cause: Option<Cause>,
    pub failures: Vec<Failure>,
    pub comparison: Comparison,
}

impl Installed {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let rules = rules::read(workspace)?;
        let mut obstacles = Vec::new();
        for scope in rules::scopes(&rules) {
            for finding in settings::find_obstacles(scope, workspace.places())? {
                if !obstacles.contains(&finding) {
                    obstacles.push(finding);
                }
            }
        }
        Ok(Self {
            rules,
            obstacles,
            workspace: workspace.clone(),
        })
    }

    /// The costly part of a check, which can be done for several sessions at once.
    pub fn replay(&self, recording: &Recording) -> SessionRules {
        SessionRules::replay(&self.rules, recording, self.workspace.places())
    }
}

impl Status {
    pub fn add(&mut self, installed: &Installed, recording: &Recording, rules: &SessionRules) {
        let Some(since) = rules.since() else {
            self.elsewhere += 1;
            return;
        };
        let session = &recording.session;
        let places = installed.workspace.places();
        let signs = Signs::collect(recording, rules, since, places);
        if !signs.is_any_recorded() && recording.own_steps().all(|(_, step)| step.time < since) {
            self.earlier += 1;
            return;
        }

        let comparison = Comparison::of(recording, rules);
        let weighed = hearing::weigh(&signs, &comparison, rules, session, places);
        self.sessions.push(SessionStatus {
            id: session.id.to_string(),
            title: session.title.clone(),
            date: session.date(),
            file: session.files[0].to_path_buf(),
            hearing: weighed.hearing,
            proof: weighed.proof,
            cause: weighed.cause,
            failures: signs.failures,
            comparison,
        });
    }

    pub fn with(&self, hearing: Hearing) -> impl Iterator<Item = &SessionStatus> {
        let sessions = self.sessions.iter();
        sessions.filter(move |session| session.hearing == hearing)
    }

    /// Whether rules that were installed did not run in some session.
    pub fn has_silence(&self) -> bool {
        let mut sessions = self.sessions.iter();
        sessions.any(|session| matches!(session.hearing, Hearing::Never | Hearing::Partly))
    }
}

/// When the file was last written, in milliseconds since 1970.
fn written(file: &Path) -> Option<i64> {
    let time = file.metadata().ok()?.modified().ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_millis() as i64)
}
