//! Runs a rule's script on a recording's events, in a room of the sandbox.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::{Recording, Replay};
use crate::base::{negation, path};
use crate::protocol::{Answer, Event, EventKind, Handler, STOP_BLOCK_CAP, Verdict, payload};
use crate::rule::Rule;
use crate::script::{Launch, Sandbox, SandboxProcess, ScriptRun};
use crate::shell;

/// Claude Code waits ten minutes for a hook without a timeout; a replay of thousands of calls cannot.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// After this many stopped runs in a row, the rest of the session is left out.
const MAX_STOPPED: usize = 3;

/// Which scripts a replay may run, and how. By default, none.
#[derive(Clone, Default)]
pub struct ScriptPolicy {
    pub sandbox: Option<Sandbox>,
    /// The command lines that the user named or agreed to.
    pub allowed: Vec<String>,
    /// In place of the handlers' own.
    pub timeout: Option<Duration>,
    pub cancelled: Arc<AtomicBool>,
    /// Counts the runs, for progress.
    pub runs: Arc<AtomicUsize>,
}

impl ScriptPolicy {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Whether the rule has a script that may not run.
    pub fn withholds(&self, rule: &Rule) -> bool {
        rule.script().is_some_and(|handler| {
            self.sandbox.is_none() || !self.allowed.contains(&handler.line())
        })
    }
}

pub struct Runner<'a> {
    handler: Option<&'a Handler>,
    recording: &'a Recording,
    scripts: &'a ScriptPolicy,
    room: Option<SandboxProcess>,
    copies: BTreeMap<u32, Copy>,
    /// The steps before this one are in the copies.
    copied: usize,
    stopped: usize,
}

/// A transcript that grows with the replay, so that a script cannot see the future.
struct Copy {
    from: File,
    to: File,
    length: u64,
}

impl<'a> Runner<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording, scripts: &'a ScriptPolicy) -> Self {
        let handler = rule.script().filter(|_| !scripts.withholds(rule));
        Self {
            handler,
            recording,
            scripts,
            room: None,
            copies: BTreeMap::new(),
            copied: 0,
            stopped: 0,
        }
    }

    /// `None` if the script may not run.
    pub fn run(&mut self, index: u32, event: &Event) -> Option<(ScriptRun, Answer)> {
        self.run_with(index, event, None)
    }

    fn run_with(
        &mut self,
        index: u32,
        event: &Event,
        blanked: Option<&str>,
    ) -> Option<(ScriptRun, Answer)> {
        let (handler, sandbox) = self.handler.zip(self.scripts.sandbox.as_ref())?;
        if self.stopped >= MAX_STOPPED || self.scripts.is_cancelled() {
            return None;
        }
        self.scripts.runs.fetch_add(1, Ordering::Relaxed);
        let run = self
            .launch(handler, sandbox, index, event, blanked)
            .unwrap_or_else(|error| {
                self.stopped = MAX_STOPPED;
                ScriptRun {
                    stopped: Some(format!("{error:#}")),
                    ..ScriptRun::default()
                }
            });
        self.stopped = if run.stopped.is_some() {
            self.stopped + 1
        } else {
            0
        };
        let mut answer = Answer::read(event.kind, &run.output, handler);
        if let Some(why) = &run.stopped {
            answer.error = Some(format!("the script was stopped: {why}"));
        }
        Some((run, answer))
    }

    fn launch(
        &mut self,
        handler: &Handler,
        sandbox: &Sandbox,
        index: u32,
        event: &Event,
        blanked: Option<&str>,
    ) -> Result<ScriptRun> {
        let mut room = self.room.take().map_or_else(|| sandbox.open(handler), Ok)?;
        let session = &self.recording.session;
        self.copy_up_to(index, &room.scratch)?;
        let mut payload = payload::write(event);
        payload["transcript_path"] = self.copy_path(0, &room.scratch).to_string_lossy().into();
        if let Some(path) = payload.get_mut("agent_transcript_path") {
            *path = self
                .copy_path(self.recording.step(index).origin.file, &room.scratch)
                .to_string_lossy()
                .into();
        }
        if let Some(text) = blanked {
            *(if event.call().is_some() {
                &mut payload["tool_input"]["command"]
            } else {
                &mut payload["prompt"]
            }) = text.into();
        }
        let own_timeout = handler
            .timeout
            .unwrap_or(handler.timeout_on(event.kind).min(DEFAULT_TIMEOUT));
        let timeout = self.scripts.timeout.unwrap_or(own_timeout);
        let mut launch = Launch::new(
            handler,
            sandbox.project(),
            &session.id,
            payload.to_string(),
            timeout,
        );
        // The session's folder, as it is in today's project.
        let cwd = path::normal(&event.context.cwd);
        let today = self
            .recording
            .session_facts
            .project
            .inside(&cwd)
            .map(|inside| launch.cwd.join(inside));
        launch.cwd = today.filter(|folder| folder.is_dir()).unwrap_or(launch.cwd);
        let run = room.run(&launch);
        self.room = Some(room);
        run
    }

    fn copy_path(&self, file: u32, scratch: &Path) -> PathBuf {
        let name = |file: u32| {
            self.recording
                .session
                .files
                .get(file as usize)
                .and_then(|path| path.file_name())
        };
        let main = scratch.join(name(0).unwrap_or("session.jsonl".as_ref()));
        if file == 0 {
            main
        } else {
            main.with_extension("")
                .join("subagents")
                .join(name(file).unwrap_or_default())
        }
    }

    fn copy_up_to(&mut self, index: u32, scratch: &Path) -> io::Result<()> {
        let session = &self.recording.session;
        // All are opened before the script first runs, so that it cannot put a link in the place of one.
        for (file, source) in (0..).zip(&session.files).skip(self.copies.len()) {
            let path = self.copy_path(file, scratch);
            path.parent().map(fs::create_dir_all).transpose()?;
            self.copies.insert(
                file,
                Copy {
                    from: File::open(source)?,
                    to: File::create(path)?,
                    length: 0,
                },
            );
        }
        let mut ends = BTreeMap::new();
        for step in session
            .steps
            .get(self.copied..=index as usize)
            .unwrap_or_default()
        {
            let end = ends.entry(step.origin.file).or_insert(0);
            *end = step.origin.end().max(*end);
        }
        self.copied = self.copied.max(index as usize + 1);
        for (file, end) in ends {
            if let Some(copy) = self
                .copies
                .get_mut(&file)
                .filter(|copy| end > copy.length.max(1))
            {
                copy.length += io::copy(
                    &mut copy.from.by_ref().take(end - copy.length),
                    &mut copy.to,
                )?;
            }
        }
        Ok(())
    }
}

/// Puts further questions to a script that fired: would it block the stop again, and would it fire without the
/// text that nothing executes or asks for? That happens in a second room, so that its answers above stay undisturbed.
pub fn probe(rule: &Rule, recording: &Recording, scripts: &ScriptPolicy, pass: &mut Replay) {
    let inert = |index: u32| {
        if let Some(prompt) = recording.step(index).event.person_prompt() {
            return Some((negation::blank(prompt), "words that forbid or quote it"))
                .filter(|(blanked, _)| blanked != prompt);
        }
        let call = recording
            .facts(index)
            .calls()
            .next()
            .filter(|_| recording.step(index).event.kind != EventKind::PostToolBatch)?;
        let ranges = shell::inert_ranges(call.line()?);
        Some((
            shell::blank(call.command.as_ref()?, &ranges),
            ranges.first()?.1,
        ))
    };
    let has_question = |firing: &&super::Firing| {
        firing.blocks_in_a_row > 0
            || (!matches!(firing.verdict, Verdict::Error | Verdict::Allow)
                && inert(firing.step).is_some())
    };
    let Some(last) = pass
        .firings
        .iter()
        .rev()
        .filter(|_| !pass.runs.is_empty())
        .find(has_question)
        .map(|firing| firing.step)
    else {
        return;
    };
    let mut runner = Runner::new(rule, recording, scripts);
    let steps: Vec<u32> = pass
        .runs
        .iter()
        .map(|ran| ran.step)
        .take_while(|step| *step <= last)
        .collect();
    for index in steps {
        let event = &recording.step(index).event;
        let mut firing = pass
            .firing_at(index)
            .map(|at| &mut pass.firings[at])
            .filter(|firing| has_question(&&**firing));
        let blanked = firing.as_ref().and_then(|_| inert(index));
        let verdict = |ran: Option<(ScriptRun, Answer)>| {
            ran.map(|(_, answer)| answer.verdict(event.kind).map(|(verdict, _)| verdict))
        };
        let again = verdict(runner.run_with(
            index,
            event,
            blanked.as_ref().map(|(command, _)| command.as_str()),
        ));
        if let Some(firing) = &mut firing {
            firing.rests_on = blanked
                .filter(|_| again.is_some_and(|again| again != Some(firing.verdict)))
                .map(|(_, what)| what);
            if firing.blocks_in_a_row > 0 {
                let repeated = event.repeated();
                let blocks_again =
                    |_: &usize| verdict(runner.run(index, &repeated)) == Some(Some(Verdict::Block));
                firing.blocks_in_a_row = 1
                    + (0..STOP_BLOCK_CAP.min(firing.blocks_in_a_row - 1))
                        .take_while(blocks_again)
                        .count();
            }
        }
    }
}
