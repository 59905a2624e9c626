//! Runs a rule's script on a recording's events, in one sandbox process.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use super::files::{FileStage, TodaysFiles};
use super::transcript_copies::TranscriptCopies;
use super::{Recording, ScriptPolicy};
use crate::base::path;
use crate::protocol::{Answer, Event, EventKind, Handler, payload};
use crate::rule::{LaunchSetting, Rule, RunInput, RunRequest};
use crate::script::{
    OutsidePaths, PathMapping, RecordedPlaces, Sandbox, SandboxProcess, ScriptRun,
};

/// Claude Code waits ten minutes for a hook without a timeout; a replay of thousands cannot.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// After this many stopped runs in a row, the rest of the session is left out.
const MAX_STOPPED: usize = 3;
const NOTHING_TO_RUN: &str = "the rule has nothing to run";

pub struct ScriptRunner<'a> {
    rule: &'a Rule,
    /// `None` if the rule has no script that may run.
    handler: Option<&'a Handler>,
    recording: &'a Recording,
    policy: &'a ScriptPolicy,
    /// Started for the first run, and kept so that the script's state lasts through the session.
    process: Option<SandboxProcess>,
    copies: TranscriptCopies<'a>,
    /// Set up for the first run, like the process.
    stage: Option<FileStage<'a>>,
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
            stage: None,
            stopped_in_a_row: 0,
        }
    }

    /// The session's files; `None` if the script may not run.
    pub fn stage(&mut self) -> Option<&mut FileStage<'a>> {
        let sandbox = self.policy.sandbox.as_ref()?;
        let handler = self.handler?;
        let recording = self.recording;
        Some(self.stage.get_or_insert_with(|| {
            let today = TodaysFiles::new(&recording.session_facts.project, sandbox, handler);
            FileStage::new(recording, today)
        }))
    }

    /// Runs the rule's process on a step's event, or on a variation of it. `None` if it may not run.
    pub fn run(
        &mut self,
        step: u32,
        event: &Event,
        request: &RunRequest,
    ) -> Option<(Vec<ScriptRun>, Answer)> {
        self.run_edited(step, event, request, |_| {})
    }

    /// The same, with a change to the payload.
    pub fn run_edited(
        &mut self,
        step: u32,
        event: &Event,
        request: &RunRequest,
        edit: impl Fn(&mut Value),
    ) -> Option<(Vec<ScriptRun>, Answer)> {
        let rule = self.rule;
        let (runs, mut answer) = rule.answer_by_running(request, event, |input| {
            self.start(step, event, input, &edit)
        })?;
        if let (None, [run]) = (&rule.run, &runs[..])
            && run.stopped.is_none()
        {
            answer.note_unheard(event.kind, &run.output);
        }
        Some((runs, answer))
    }

    fn start(
        &mut self,
        step: u32,
        event: &Event,
        input: &RunInput,
        edit: impl Fn(&mut Value),
    ) -> Option<ScriptRun> {
        let sandbox = self.policy.sandbox.as_ref()?;
        if self.handler.is_none()
            || self.stopped_in_a_row >= MAX_STOPPED
            || self.policy.is_cancelled()
        {
            return None;
        }
        self.policy.runs.fetch_add(1, Ordering::Relaxed);

        let run = self
            .launch(sandbox, step, event, input, edit)
            .unwrap_or_else(|error| {
                // The sandbox itself failed, and would fail again.
                self.stopped_in_a_row = MAX_STOPPED;
                ScriptRun {
                    stopped: Some(format!("{error:#}")),
                    ..ScriptRun::default()
                }
            });
        match run.stopped {
            Some(_) => self.stopped_in_a_row += 1,
            None => self.stopped_in_a_row = 0,
        }
        Some(run)
    }

    fn launch(
        &mut self,
        sandbox: &Sandbox,
        step: u32,
        event: &Event,
        input: &RunInput,
        edit: impl Fn(&mut Value),
    ) -> Result<ScriptRun> {
        let handler = self.handler.context(NOTHING_TO_RUN)?;
        let mut process = match self.process.take() {
            Some(process) => process,
            None => sandbox.open(handler)?,
        };
        self.copies.grow_to(step, &process.scratch)?;
        let mut payload = self.payload(step, event, &process.scratch);
        edit(&mut payload);

        let stage = self.stage().context(NOTHING_TO_RUN)?;
        let files = stage.due(step, input.path.as_deref());
        let recorded = RecordedPlaces {
            project: &self.recording.session_facts.project,
            home: &event.context.home,
        };
        process.paths.expect(&files, recorded);
        let mut mapping = PathMapping::new(&process.paths, recorded);
        let input = mapped_input(input, event, &mut mapping);
        mapping.payload(&mut payload, outside_paths(event.kind));
        let way_back = mapping.into_way_back();

        let project = &process.paths.tree;
        let folder = self.folder_today(event, sandbox.project());
        let folder = folder.map(|inside| project.join(inside));
        let setting = LaunchSetting {
            project,
            folder: folder.as_deref().unwrap_or(project),
            session_id: &self.recording.session.id,
            stdin: payload.to_string(),
            timeout: self.timeout(handler, event.kind),
        };
        let mut launch = self.rule.launch(&input, setting).context(NOTHING_TO_RUN)?;
        launch.files = files;

        let run = process.run(launch, recorded);
        self.process = Some(process);
        let mut run = run?;
        way_back.restore(&mut run.output);
        Ok(run)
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

    /// The event's folder from the project's root, if today's project has it.
    fn folder_today(&self, event: &Event, project: &Path) -> Option<PathBuf> {
        let cwd = path::normal(&event.context.cwd);
        let inside = self.recording.session_facts.project.inside(&cwd)?;
        project.join(inside).is_dir().then(|| inside.into())
    }
}

fn mapped_input(input: &RunInput, event: &Event, mapping: &mut PathMapping) -> RunInput {
    let mut mapped = input.clone();
    if let Some(path) = &mut mapped.path {
        *path = mapping.path(path, OutsidePaths::Followed);
    }
    if let Some(command) = &mut mapped.command {
        *command = mapping.command(command, &event.context.cwd);
    }
    mapped
}

/// Before a call, a hook mostly judges the path itself. Afterwards, it mostly opens the file.
fn outside_paths(kind: EventKind) -> OutsidePaths {
    match kind {
        EventKind::PreToolUse | EventKind::PermissionRequest => OutsidePaths::Kept,
        _ => OutsidePaths::Followed,
    }
}
