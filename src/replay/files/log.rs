//! For each file that a session wrote, the steps that bear on it. It holds no recorded text.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::FileText;
use super::reach::{self, FileReach, LineEnding};
use crate::base::path;
use crate::facts::CallFacts;
use crate::protocol::{CallStatus, EventKind, ToolKind, tool};
use crate::replay::Recording;
use crate::shell::{self, Access, Env, Target};
use crate::transcript::{FileNotice, NoticeKind};

/// A point between steps, from which on something holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

impl Moment {
    /// The step's hooks already see it.
    pub fn at(step: u32) -> Self {
        Self(2 * u64::from(step))
    }

    pub fn after(step: u32) -> Self {
        Self(2 * u64::from(step) + 1)
    }
}

pub struct FileIncident {
    pub moment: Moment,
    pub kind: IncidentKind,
}

#[derive(Clone, PartialEq)]
pub enum IncidentKind {
    /// A file tool was used on it, by the call that starts at this step.
    Call(u32),
    /// From here on it is this, whatever it was before.
    Becomes(FileText),
    /// It has changed at some time since the incident before.
    FoundChanged,
}

pub struct LoggedFile {
    pub path: String,
    /// In the order of their moments.
    pub incidents: Vec<FileIncident>,
    /// When the session first wrote it, if it ever did.
    pub first_change: Option<Moment>,
    /// The moments from which commands have surely left it there, or may not have.
    presence: Vec<(Moment, bool)>,
}

impl LoggedFile {
    /// Whether the latest command that reached it has surely left it there.
    pub fn was_written_by(&self, moment: Moment) -> bool {
        let mut changes = self.presence.iter();
        let latest = changes.rfind(|(from, _)| *from <= moment);
        latest.is_some_and(|(_, is_there)| *is_there)
    }
}

#[derive(Default)]
pub struct FileLog {
    /// In the order of their paths.
    pub files: Vec<LoggedFile>,
    /// The moment of each incident with the index of its file, in order.
    pub agenda: Vec<(Moment, usize)>,
}

/// A call that may have run, with the moment from which its effect shows.
struct EndedCall<'a> {
    facts: &'a CallFacts,
    start: u32,
    moment: Moment,
}

impl FileLog {
    pub fn of(recording: &Recording) -> Self {
        let calls = ended_calls(recording);
        let mut log = Self::with_paths(written_paths(&calls));

        let mut notices = placed_notices(recording, &calls).into_iter().peekable();
        for call in &calls {
            while let Some((step, notice)) =
                notices.next_if(|(step, _)| Moment::after(*step) < call.moment)
            {
                log.add_notice(recording, step, &notice);
            }
            log.add_call(call);
        }
        for (step, notice) in notices {
            log.add_notice(recording, step, &notice);
        }
        log.with_agenda()
    }

    pub fn with_paths(paths: BTreeMap<String, Option<Moment>>) -> Self {
        let files = paths.into_iter().map(|(path, first_change)| LoggedFile {
            path,
            incidents: Vec::new(),
            first_change,
            presence: Vec::new(),
        });
        Self {
            files: files.collect(),
            agenda: Vec::new(),
        }
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        let found = self.files.binary_search_by_key(&path, |file| &file.path);
        found.ok()
    }

    /// Incidents must come in the order of their moments.
    pub fn add(&mut self, path: &str, moment: Moment, kind: IncidentKind) {
        if let Some(index) = self.index_of(path) {
            self.add_to(index, moment, kind);
        }
    }

    fn add_to(&mut self, index: usize, moment: Moment, kind: IncidentKind) {
        let incidents = &mut self.files[index].incidents;
        // Of a row of commands that each reach every file, only the first and the last matter.
        let lost = IncidentKind::Becomes(FileText::Unknown);
        if let [.., first, last] = &mut incidents[..]
            && [&first.kind, &last.kind, &kind] == [&lost; 3]
        {
            last.moment = moment;
        } else {
            incidents.push(FileIncident { moment, kind });
        }
    }

    /// To be called once all incidents are added.
    pub fn with_agenda(mut self) -> Self {
        for (index, file) in self.files.iter().enumerate() {
            let moments = file.incidents.iter().map(|one| (one.moment, index));
            self.agenda.extend(moments);
        }
        self.agenda.sort_unstable();
        self
    }

    fn add_call(&mut self, ended: &EndedCall) {
        let EndedCall { facts, moment, .. } = *ended;
        let call = &facts.call;
        let kind = call.tool_kind();
        let may_have_run = !matches!(call.status, CallStatus::Denied | CallStatus::Invalid);

        if let Some(file) = &facts.file {
            if kind.writes_file() && call.status == CallStatus::Pending {
                self.add(&file.path, moment, IncidentKind::Becomes(FileText::Unknown));
            } else if kind != ToolKind::SearchFiles {
                self.add(&file.path, moment, IncidentKind::Call(ended.start));
            }
        } else if may_have_run {
            self.add_reaches(&reaches_of(facts), moment);
        }
    }

    fn add_reaches(&mut self, reaches: &[FileReach], moment: Moment) {
        if reaches.is_empty() {
            return;
        }
        for index in 0..self.files.len() {
            let file = &mut self.files[index];
            let Some(reach) = reaches.iter().rfind(|reach| reach.covers(&file.path)) else {
                continue;
            };
            let is_there = matches!(reach, FileReach::Written(_));
            if is_there != file.was_written_by(moment) {
                file.presence.push((moment, is_there));
            }

            let text = match reach {
                FileReach::Removed(_) => FileText::Absent,
                _ => FileText::Unknown,
            };
            self.add_to(index, moment, IncidentKind::Becomes(text));
        }
    }

    fn add_notice(&mut self, recording: &Recording, step: u32, notice: &FileNotice) {
        let moment = Moment::after(step);
        let facts = recording.facts(step);
        let context = &facts.event.context;
        let project = &recording.session_facts.project;
        let cwd = path::normal(&context.cwd);
        let root = project.root_of(&cwd).unwrap_or(&cwd);

        match &notice.kind {
            NoticeKind::Changed(file) => {
                let file = path::resolve(&context.cwd, file);
                self.add(&file, moment, IncidentKind::FoundChanged);
            }
            NoticeKind::Hook { words, call_id } if reach::sounds_like_rewriting(words) => {
                let call = facts.calls().find(|facts| facts.call.id == *call_id);
                let reach = match call.and_then(|call| call.file.clone()) {
                    // The client names the file that changed. A command may have taken in all.
                    Some(file) if notice.kind.is_clients_own() => FileReach::Target(file),
                    _ => FileReach::Below(root.into()),
                };
                self.add_reaches(&[reach], moment);
            }
            NoticeKind::Hook { .. } => {}
            NoticeKind::UsersCommand(command) => {
                let env = Env {
                    cwd: &context.cwd,
                    home: &context.home,
                    root: &project.start,
                    wrappers: &project.wrappers,
                };
                let line = shell::analyse(command, &env);
                self.add_reaches(&reach::of_line(&line, LineEnding::Unsure, root), moment);
            }
        }
    }
}

/// In the order of their moments.
fn ended_calls(recording: &Recording) -> Vec<EndedCall<'_>> {
    let mut calls = BTreeMap::new();
    for (index, step) in recording.steps() {
        let Some(call) = step.event.call() else {
            continue;
        };
        let (start, moment) = match step.event.kind {
            EventKind::PreToolUse => (index, Moment::after(index)),
            EventKind::PostToolUse | EventKind::PostToolUseFailure => {
                (step.anchor, Moment::at(index))
            }
            _ => continue,
        };
        let facts = recording.session_facts.call(call);
        let ended = EndedCall {
            facts,
            start,
            moment,
        };
        calls.insert(call.index, ended);
    }

    let mut calls: Vec<_> = calls.into_values().collect();
    calls.sort_by_key(|call| call.moment);
    calls
}

/// The files of the file tools, and those that a command changes by name.
fn written_paths(calls: &[EndedCall]) -> BTreeMap<String, Option<Moment>> {
    let mut paths = BTreeMap::new();
    for EndedCall { facts, moment, .. } in calls {
        let mut written = Vec::from_iter(&facts.file);
        for command in facts.line().iter().flat_map(|line| &line.commands) {
            let targets = reach::changed_targets(command);
            written.extend(targets.filter(|target| is_one_file(target) && !command.is_remote));
        }

        for target in written
            .iter()
            .filter(|target| target.access != Access::Read)
        {
            let first_change = paths.entry(target.path.clone()).or_insert(None);
            if facts.call.status == CallStatus::Ok && target.access == Access::Write {
                first_change.get_or_insert(*moment);
            }
        }
    }
    paths
}

fn is_one_file(target: &Target) -> bool {
    let has_extension = path::name(&target.path).trim_matches('.').contains('.');
    !target.is_glob && !target.path.contains('$') && (!target.is_tree || has_extension)
}

fn reaches_of(facts: &CallFacts) -> Vec<FileReach> {
    let call = &facts.call;
    let cwd = path::normal(&call.context.cwd);
    let root = facts.project().root_of(&cwd).unwrap_or(&cwd);

    if let Some(line) = facts.line() {
        // Whether it went to the background takes its result, so that is asked only if it matters.
        let mut targets = line.commands.iter().flat_map(|command| &command.targets);
        let changes = targets.any(|target| target.access != Access::Read);
        let ending = if changes && call.status == CallStatus::Ok && !facts.is_in_background() {
            LineEnding::Succeeded
        } else {
            LineEnding::Unsure
        };
        reach::of_line(line, ending, root)
    } else if tool::mcp_server(&call.tool).is_some() {
        vec![FileReach::NamedIn(call.raw_input.whole().get().into())]
    } else {
        Vec::new()
    }
}

/// Each notice with the step that it follows, in their order.
fn placed_notices(recording: &Recording, calls: &[EndedCall]) -> Vec<(u32, FileNotice)> {
    let notices = recording.session.file_notices();
    if notices.is_empty() || calls.is_empty() {
        return Vec::new();
    }

    let mut ends = HashMap::default();
    let mut by_place = BTreeMap::new();
    for (index, step) in recording.steps() {
        // A batch and a session's end borrow the place of another step.
        if !matches!(
            step.event.kind,
            EventKind::PostToolBatch | EventKind::SessionEnd
        ) {
            by_place.insert((step.origin.file, step.origin.start), index);
        }
        if let Some(call) = step.event.call() {
            ends.insert(call.id.as_str(), index);
        }
    }

    let mut placed = Vec::new();
    for notice in notices {
        let file = notice.origin.file;
        let earlier = by_place.range((file, 0)..(file, notice.origin.start));
        let of_call = match &notice.kind {
            NoticeKind::Hook { call_id, .. } => ends.get(call_id.as_str()),
            NoticeKind::Changed(_) | NoticeKind::UsersCommand(_) => None,
        };
        if let Some(step) = of_call.or(earlier.map(|(_, step)| step).next_back()) {
            placed.push((*step, notice));
        }
    }
    placed.sort_by_key(|(step, _)| *step);
    placed
}
