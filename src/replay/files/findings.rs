//! What a script's run shows about the session's files, in a form that is small enough to keep.

use std::time::Duration;

use similar::TextDiff;

use super::complaints::{LinterRemark, remarks};
use super::stage::FileStage;
use crate::base::{path, words};
use crate::replay::Recording;
use crate::script::{ChangedFile, ScriptRun};

const MAX_DIFF_BYTES: usize = 32 << 10;
/// After this long, the search for the shortest diff settles for a longer one.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);
const CUT_REMARK: &str = "\\ The rest of the change is left out\n";
const MAX_COMPLAINTS: usize = 20;
/// Remarks on other files are passed over, so more are read than kept.
const MAX_REMARKS: usize = 200;
const MAX_LINE_LENGTH: usize = 300;
const MAX_NAMED: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub struct FileFindings {
    /// What the script changed, as a unified diff; empty if nothing.
    pub diff: String,
    pub complaints: Vec<Complaint>,
    /// On a stop, the first of the files that could not be rebuilt, and how many there are.
    pub not_rebuilt: Vec<String>,
    pub not_rebuilt_count: usize,
}

/// What a script said about one line, with that line as it was.
#[derive(Debug, PartialEq)]
pub struct Complaint {
    /// From the project root.
    pub file: String,
    pub line: usize,
    pub message: String,
    /// That line and its neighbours, each with its number.
    pub source: Vec<(usize, String)>,
}

/// Gathers the findings of the runs at one step.
pub struct FindingsReader<'s, 'a> {
    pub recording: &'a Recording,
    pub stage: &'s mut FileStage<'a>,
    pub step: u32,
    pub findings: FileFindings,
}

impl FindingsReader<'_, '_> {
    /// Takes the changes out of the run, since they hold whole files.
    pub fn take_changes(&mut self, run: &mut ScriptRun) {
        for change in std::mem::take(&mut run.changes) {
            if self.findings.diff.ends_with(CUT_REMARK) {
                return;
            }
            let name = self.name(&change.path);
            let diff = &mut self.findings.diff;
            diff.push_str(&unified(&change, &name));

            if diff.len() > MAX_DIFF_BYTES || change.is_cut {
                diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
                diff.truncate(diff.rfind('\n').map_or(0, |at| at + 1));
                diff.push_str(CUT_REMARK);
            }
        }
    }

    /// `own` is the file that the run was about.
    pub fn read_complaints(&mut self, run: &ScriptRun, own: Option<&str>) {
        for stream in [&run.output.stdout, &run.output.stderr] {
            self.read_complaints_in(stream, own);
        }
    }

    pub fn read_complaints_in(&mut self, text: &str, own: Option<&str>) {
        for remark in remarks(text, MAX_REMARKS) {
            if self.findings.complaints.len() < MAX_COMPLAINTS
                && let Some(complaint) = self.complaint(&remark, own)
                && !self.findings.complaints.contains(&complaint)
            {
                self.findings.complaints.push(complaint);
            }
        }
    }

    fn complaint(&mut self, remark: &LinterRemark, own: Option<&str>) -> Option<Complaint> {
        let file = self.file_meant(&remark.file, own)?;
        let text = self.stage.text_at(&file, self.step)?;
        let numbered = (1..).zip(text.text()?.lines());
        let source: Vec<(usize, String)> = numbered
            .skip(remark.line.saturating_sub(2))
            .take_while(|(number, _)| number - 1 <= remark.line)
            .map(|(number, line)| (number, line.chars().take(MAX_LINE_LENGTH).collect()))
            .collect();
        source.iter().find(|(number, _)| *number == remark.line)?;

        Some(Complaint {
            file: self.name(&file),
            line: remark.line,
            message: words::brief(&remark.message, MAX_LINE_LENGTH),
            source,
        })
    }

    /// A linter names a file from any folder, and in a moved project by its new path.
    fn file_meant(&self, spelled: &str, own: Option<&str>) -> Option<String> {
        if spelled.is_empty() {
            return own.map(String::from);
        }
        let ending = path::normal(spelled);
        let project = &self.recording.session_facts.project;
        let mut meant = self.stage.paths().filter(|file| {
            let from_root = project.inside(file).map(path::normal);
            file.ends_with(&ending)
                || spelled.starts_with('/') && from_root.is_some_and(|name| ending.ends_with(&name))
        });

        let first = meant.next()?;
        let others: Vec<&str> = meant.collect();
        if others.is_empty() {
            return Some(first.into());
        }
        own.filter(|own| *own == first || others.contains(own))
            .map(String::from)
    }

    pub fn note_files_not_rebuilt(&mut self) {
        let files = self.stage.not_rebuilt(self.step);
        let names = files.iter().take(MAX_NAMED).map(|file| self.name(file));
        self.findings.not_rebuilt = names.collect();
        self.findings.not_rebuilt_count = files.len();
    }

    fn name(&self, file: &str) -> String {
        let home = &self.recording.step(self.step).event.context.home;
        self.recording.session_facts.project.name(file, home)
    }
}

fn unified(change: &ChangedFile, name: &str) -> String {
    let before = change.before.as_deref();
    let after = change.after.as_deref();
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(before.unwrap_or_default(), after.unwrap_or_default());

    let name = name.trim_start_matches('/');
    let old_name = before.map_or("/dev/null".into(), |_| format!("a/{name}"));
    let new_name = after.map_or("/dev/null".into(), |_| format!("b/{name}"));
    format!("--- {old_name}\n+++ {new_name}\n{}", diff.unified_diff())
}
