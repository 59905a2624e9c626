//! Runs a rule's script at one step, if the files that it needs could be rebuilt.

use super::Recording;
use super::files::{FileFindings, FileText, FindingsReader, UnknownFile, UnknownKind, variations};
use super::runner::ScriptRunner;
use crate::facts::CallFacts;
use crate::protocol::{Answer, CallStatus, Verdict};
use crate::rule::{Rule, RunRequest};
use crate::script::{PlacedFile, ScriptRun};
use crate::transcript::Provenance;

pub enum RunAttempt {
    Ran(Box<FinishedRun>),
    /// The script may not run.
    Withheld,
    /// The files that it would run on are gone, so the live hook runs nothing either.
    NothingToRun,
    FileUnknown,
}

pub struct FinishedRun {
    pub runs: Vec<ScriptRun>,
    pub answer: Answer,
    pub findings: FileFindings,
}

pub struct StepAttempt<'r, 'a> {
    pub rule: &'a Rule,
    pub recording: &'a Recording,
    pub runner: &'r mut ScriptRunner<'a>,
    pub step: u32,
}

impl<'a> StepAttempt<'_, 'a> {
    /// Takes the files that are gone out of the request.
    pub fn make(mut self, request: &mut RunRequest) -> RunAttempt {
        let step = self.step;
        let mut own: Vec<&CallFacts> = self.writing_calls().collect();
        let Some(stage) = self.runner.stage() else {
            return RunAttempt::Withheld;
        };

        let mut inputs = Vec::new();
        for input in request.inputs.drain(..) {
            match input
                .path
                .as_ref()
                .map(|path| (path, stage.text_at(path, step)))
            {
                Some((_, Some(FileText::Absent))) => {}
                Some((_, Some(FileText::Unknown))) => return RunAttempt::FileUnknown,
                Some((path, None)) if !stage.is_left_to_today(path) => return self.without_file(),
                _ => inputs.push(input),
            }
        }
        request.inputs = inputs;
        if request.inputs.is_empty() {
            return RunAttempt::NothingToRun;
        }

        let mut unknown = stage.unknown_markers(step);
        // A `run` for each file has named those that it needs.
        if request.inputs[0].path.is_none() {
            own.retain(|call| stage.text_at(file_of(call), step) == Some(FileText::Unknown));
            unknown.extend(own.into_iter().map(unknown_file_of));
        }
        if unknown.is_empty() {
            let ran = self.run(request);
            return self.finish(ran, request);
        }
        self.with_stand_ins(unknown, request)
    }

    /// In a test, a file that is neither listed nor in the project is known to be absent.
    fn without_file(&self) -> RunAttempt {
        match self.recording.session.provenance {
            Provenance::MadeUp => RunAttempt::NothingToRun,
            Provenance::Recorded | Provenance::RecordedWithoutBranch => RunAttempt::FileUnknown,
        }
    }

    fn writing_calls(&self) -> impl Iterator<Item = &'a CallFacts> + use<'a> {
        let calls = self.recording.facts(self.step).calls();
        calls.filter(|facts| facts.call.tool_kind().writes_file() && facts.file.is_some())
    }

    /// A script that has no use for the files keeps its verdict. It has none if it does not read a
    /// stand-in, and answers the same however else they may have been.
    fn with_stand_ins(mut self, mut unknown: Vec<UnknownFile>, request: &RunRequest) -> RunAttempt {
        self.stand_in(unknown.iter().map(UnknownFile::stand_in).collect());
        let Some((runs, answer)) = self.run(request) else {
            return RunAttempt::Withheld;
        };
        if has_used(&runs, &unknown) {
            return RunAttempt::FileUnknown;
        }

        // Where reads go unnoticed, a run without the files shows whether they matter. That is
        // avoided otherwise, since a script may count its runs.
        if runs.iter().any(|run| run.has_read_stand_in.is_none()) {
            for file in &mut unknown {
                file.surely_exists = false;
            }
        }
        for files in variations(&unknown) {
            self.stand_in(files);
            let agrees = self.run(request).is_some_and(|(runs, other)| {
                !has_used(&runs, &unknown) && self.verdict(&other) == self.verdict(&answer)
            });
            if !agrees {
                return RunAttempt::FileUnknown;
            }
        }
        self.finish(Some((runs, answer)), request)
    }

    fn stand_in(&mut self, files: Vec<PlacedFile>) {
        if let Some(stage) = self.runner.stage() {
            stage.stand_in(files);
        }
    }

    fn run(&mut self, request: &RunRequest) -> Option<(Vec<ScriptRun>, Answer)> {
        let event = &self.recording.step(self.step).event;
        self.runner.run(self.step, event, request)
    }

    fn verdict(&self, answer: &Answer) -> Option<Verdict> {
        let kind = self.recording.step(self.step).event.kind;
        answer.verdict(kind).map(|(verdict, _)| verdict)
    }

    fn finish(self, ran: Option<(Vec<ScriptRun>, Answer)>, request: &RunRequest) -> RunAttempt {
        let own = self.writing_calls().last().map(file_of);
        let kind = self.recording.step(self.step).event.kind;
        let (Some((mut runs, answer)), Some(stage)) = (ran, self.runner.stage()) else {
            return RunAttempt::Withheld;
        };
        let mut reader = FindingsReader {
            recording: self.recording,
            stage,
            step: self.step,
            findings: FileFindings::default(),
        };

        let message = answer.verdict(kind).map(|(_, message)| message);
        for (run, input) in runs.iter_mut().zip(&request.inputs) {
            reader.take_changes(run);
            if message.is_some() {
                reader.read_complaints(run, input.path.as_deref().or(own));
            }
        }
        // A script may have wrapped its linter's output in JSON.
        if let (Some(message), None) = (&message, &self.rule.run) {
            reader.read_complaints_in(message, own);
        }
        if kind.is_stop() {
            reader.note_files_not_rebuilt();
        }

        RunAttempt::Ran(Box::new(FinishedRun {
            runs,
            answer,
            findings: reader.findings,
        }))
    }
}

/// Whether a run has read or changed one of the files.
fn has_used(runs: &[ScriptRun], files: &[UnknownFile]) -> bool {
    let mut changes = runs.iter().flat_map(|run| &run.changes);
    runs.iter().any(|run| run.has_read_stand_in == Some(true))
        || changes.any(|change| files.iter().any(|file| file.path == change.path))
}

fn file_of(call: &CallFacts) -> &str {
    call.file.as_ref().map_or("", |file| &file.path)
}

fn unknown_file_of(call: &CallFacts) -> UnknownFile<'_> {
    let added = call.whole().added_lines().unwrap_or_default();
    UnknownFile {
        path: file_of(call),
        kind: UnknownKind::Written(added.into()),
        surely_exists: call.call.status == CallStatus::Ok,
    }
}
