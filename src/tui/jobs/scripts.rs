//! Runs the scripts that the user has agreed to. Their results go into the caches, where the next
//! replay finds them: a replay never starts a script itself, so that typing never waits for one.
//!
//! A *subject* is a valid rule as it is replayed. A *batch* is all the script runs that are missing
//! for the sessions on screen, and for the subjects' tests. One batch runs at a time.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;

use crate::base::parallel;
use crate::places::Places;
use crate::replay::ScriptPolicy;
use crate::script::{Sandbox, ScriptIsolation};
use crate::tui::App;
use crate::tui::cache::SummaryCache;
use crate::tui::entry::Subject;
use crate::tui::view::TimelineSession;
use crate::tui::worker::{UiSender, Worker};
use crate::workspace::Workspace;

/// The scripts that should have run by now, and on what.
pub struct ScriptWork<'a> {
    /// Only those that the user has agreed to.
    pub subjects: Vec<Subject>,
    /// The session that the timeline lists; `None` if it lists all.
    pub session: Option<usize>,
    /// The sessions that are on screen.
    pub sessions: &'a [TimelineSession],
    pub cache: &'a SummaryCache,
}

impl ScriptWork<'_> {
    fn target(&self) -> BatchTarget {
        BatchTarget {
            subject_keys: self.subjects.iter().map(|subject| subject.key).collect(),
            session: self.session,
        }
    }

    /// What the caches have no results for.
    fn missing(&self) -> ScriptBatch {
        let mut replays = Vec::new();
        for session in self.sessions {
            for subject in &self.subjects {
                if !session.results.has_run(subject) {
                    replays.push((subject.clone(), session.clone()));
                }
            }
        }
        let mut untested = self.subjects.clone();
        untested.retain(|subject| self.cache.tests(subject).is_none());
        ScriptBatch {
            replays,
            untested,
            cache: self.cache.clone(),
        }
    }
}

/// What a batch was started for. It is cancelled once that is no longer what is wanted.
#[derive(PartialEq)]
struct BatchTarget {
    subject_keys: Vec<u64>,
    session: Option<usize>,
}

struct ScriptBatch {
    replays: Vec<(Subject, TimelineSession)>,
    untested: Vec<Subject>,
    cache: SummaryCache,
}

impl ScriptBatch {
    fn is_empty(&self) -> bool {
        self.replays.is_empty() && self.untested.is_empty()
    }

    fn run(&self, policy: &ScriptPolicy, wrappers: &Arc<[String]>, ui: &UiSender) {
        parallel::map(&self.replays, |(subject, session)| {
            session.results.run(subject, &session.recording, policy);
            ui.send(|app| app.scripts_mut().revision += 1);
        });
        for subject in &self.untested {
            self.cache.test(subject, wrappers, policy);
        }
    }
}

struct RunningBatch {
    target: BatchTarget,
    /// Shares its cancel flag and its count of runs with the worker's copy.
    policy: ScriptPolicy,
}

pub struct ScriptJob {
    worker: Worker,
    ui: UiSender,
    isolation: ScriptIsolation,
    /// Set up when the first script is about to run.
    sandbox: Option<Sandbox>,
    running: Option<RunningBatch>,
    /// Stopped by the user or by an error, scripts stay stopped until they are asked for again.
    is_stopped: bool,
    revision: u64,
}

impl ScriptJob {
    pub fn new(isolation: ScriptIsolation, ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
            ui: ui.clone(),
            isolation,
            sandbox: None,
            running: None,
            is_stopped: false,
            revision: 0,
        })
    }

    pub fn isolation(&self) -> ScriptIsolation {
        self.isolation
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// How often a script has been started for the batch that is running.
    pub fn runs_so_far(&self) -> Option<usize> {
        Some(self.running.as_ref()?.policy.runs.load(Ordering::Relaxed))
    }

    /// Differs whenever the caches may have gained results of scripts.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn stop(&mut self) {
        self.cancel_batch();
        self.is_stopped = true;
    }

    /// Lets scripts run again after `stop`. The next `start_if_stale` starts them.
    pub fn resume(&mut self) {
        self.is_stopped = false;
        // A task such as grouping runs scripts too, and may have done so while they were stopped.
        self.revision += 1;
    }

    /// Permission to run those of the subjects' scripts that the user has agreed to.
    pub fn policy_for(&mut self, subjects: &[Subject], places: &Places) -> Result<ScriptPolicy> {
        let allowed: Vec<String> = subjects
            .iter()
            .filter(|subject| subject.may_run)
            .filter_map(|subject| subject.rule.script())
            .map(|handler| handler.line())
            .collect();

        if !allowed.is_empty() && self.sandbox.is_none() {
            self.sandbox = Some(match self.isolation {
                ScriptIsolation::Sandboxed => Sandbox::new(places)?,
                ScriptIsolation::Unconfined => Sandbox::none(places)?,
            });
        }
        Ok(ScriptPolicy {
            sandbox: self.sandbox.as_ref().map(Sandbox::afresh),
            allowed,
            ..ScriptPolicy::default()
        })
    }

    /// Starts on what is missing of the work, unless that is under way. `then` is called if the
    /// batch gets to its end.
    pub fn start_if_stale(
        &mut self,
        work: &ScriptWork,
        workspace: &Workspace,
        then: fn(&mut App),
    ) -> Result<()> {
        let target = work.target();
        if self
            .running
            .as_ref()
            .is_some_and(|running| running.target == target)
        {
            return Ok(());
        }
        self.cancel_batch();
        if self.is_stopped {
            return Ok(());
        }
        let batch = work.missing();
        if batch.is_empty() {
            return Ok(());
        }

        // Without a sandbox every refresh would fail in the same way, so an error stops the job.
        let policy = self
            .policy_for(&work.subjects, workspace.places())
            .inspect_err(|_| self.is_stopped = true)?;
        self.running = Some(RunningBatch {
            target,
            policy: policy.clone(),
        });

        let wrappers = workspace.wrappers().clone();
        let ui = self.ui.clone();
        self.worker.run(
            move || {
                batch.run(&policy, &wrappers, &ui);
                policy.is_cancelled()
            },
            move |app, was_cancelled| {
                if !was_cancelled {
                    app.scripts_mut().finish_batch();
                    then(app);
                }
            },
        );
        Ok(())
    }

    fn finish_batch(&mut self) {
        self.running = None;
        self.revision += 1;
    }

    fn cancel_batch(&mut self) {
        if let Some(running) = self.running.take() {
            running.policy.cancelled.store(true, Ordering::Relaxed);
        }
    }
}
