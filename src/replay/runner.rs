//! Runs a rule's script on a recording's events, in one sandbox process.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::transcript_copies::TranscriptCopies;
use super::{Recording, ScriptPolicy};
use crate::base::path;
use crate::protocol::{Answer, Event, EventKind, Handler, payload};
use crate::rule::Rule;
use crate::script::{Launch, Sandbox, SandboxProcess, ScriptRun};

/// Claude Code waits ten minutes for a hook without a timeout; a replay of thousands cannot.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// After this many stopped runs in a row, the rest of the session is left out.
const MAX_STOPPED: usize = 3;

pub struct ScriptRunner<'a> {
    rule: &'a Rule,
    /// `None` if the rule has no script that may run.
    handler: Option<&'a Handler>,
    recording: &'a Recording,
    policy: &'a ScriptPolicy,
    /// Started for the first run, and kept so that the script's state lasts through the session.
    process: Option<SandboxProcess>,
    copies: TranscriptCopies<'a>,
    stopped_in_a_row: usize,
}

impl<'a> ScriptRunner<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording, policy: &'a ScriptPolicy) -> Self {
        let may_run = !policy.withholds(rule);
        Self {
            rule,
            handler: if may_run { rule.script() } else { None },
            recording,
            policy,
            process: None,
            copies: TranscriptCopies::new(&recording.session),
            stopped_in_a_row: 0,
        }
    }

    /// Runs the script on a step's event, or on a variation of it. `None` if it may not run.
    pub fn run(&mut self, step: u32, event: &Event) -> Option<(ScriptRun, Answer)> {
        self.run_edited(step, event, |_| {})
    }

    /// The same, with a change to the payload.
    pub fn run_edited(
        &mut self,
        step: u32,
        event: &Event,
        edit: impl FnOnce(&mut Value),
    ) -> Option<(ScriptRun, Answer)> {
        let handler = self.handler?;
        let sandbox = self.policy.sandbox.as_ref()?;
        if self.stopped_in_a_row >= MAX_STOPPED || self.policy.is_cancelled() {
            return None;
        }
        self.policy.runs.fetch_add(1, Ordering::Relaxed);

        let run = match self.launch(handler, sandbox, step, event, edit) {
            Ok(run) => run,
            Err(error) => {
                // The sandbox itself failed, and would fail again.
                self.stopped_in_a_row = MAX_STOPPED;
                ScriptRun {
                    stopped: Some(format!("{error:#}")),
                    ..ScriptRun::default()
                }
            }
        };

        let mut answer = Answer::read(event.kind, &run.output, handler);
        match &run.stopped {
            Some(why) => {
                self.stopped_in_a_row += 1;
                answer.error = Some(format!("the script was stopped: {why}"));
            }
            None => {
                self.stopped_in_a_row = 0;
                answer.note_unheard(event.kind, &run.output);
            }
        }
        Some((run, answer))
    }

    fn launch(
        &mut self,
        handler: &Handler,
        sandbox: &Sandbox,
        step: u32,
        event: &Event,
        edit: impl FnOnce(&mut Value),
    ) -> Result<ScriptRun> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => sandbox.open(handler)?,
        };
        self.copies.grow_to(step, &process.scratch)?;
        let mut payload = self.payload(step, event, &process.scratch);
        edit(&mut payload);

        let mut launch = Launch::new(
            handler,
            sandbox.project(),
            &self.recording.session.id,
            payload.to_string(),
            self.timeout(handler, event.kind),
        );
        if let Some(folder) = self.folder_today(event, &launch.cwd) {
            launch.cwd = folder;
        }

        let run = process.run(&launch);
        self.process = Some(process);
        run
    }

    /// The event's payload, pointing at the copies of its transcripts.
    fn payload(&self, step: u32, event: &Event, scratch: &Path) -> Value {
        let mut payload = payload::write(event);
        if self.rule.sees_as_bash(event) {
            payload::disguise_as_bash(&mut payload);
        }
        payload["transcript_path"] = self.copies.path(0, scratch).to_string_lossy().into();
        if let Some(path) = payload.get_mut("agent_transcript_path") {
            let file = self.recording.step(step).origin.file;
            *path = self.copies.path(file, scratch).to_string_lossy().into();
        }
        payload
    }

    fn timeout(&self, handler: &Handler, kind: EventKind) -> Duration {
        let default = handler.timeout_on(kind).min(DEFAULT_TIMEOUT);
        self.policy.timeout.or(handler.timeout).unwrap_or(default)
    }

    /// The event's folder as it is in today's project, if it is there.
    fn folder_today(&self, event: &Event, project: &Path) -> Option<PathBuf> {
        let cwd = path::normal(&event.context.cwd);
        let inside = self.recording.session_facts.project.inside(&cwd)?;
        Some(project.join(inside)).filter(|folder| folder.is_dir())
    }
}
