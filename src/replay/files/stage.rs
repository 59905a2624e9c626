//! Keeps the files in a script's sandbox in step with the session.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::FileText;
use super::log::{IncidentKind, LoggedFile, Moment};
use super::markers;
use super::rebuild::FileRebuilder;
use super::stand_ins::{UnknownFile, UnknownKind};
use super::today::TodaysFiles;
use crate::base::path;
use crate::protocol::ToolKind;
use crate::replay::Recording;
use crate::script::{PlacedFile, PlacedKind};

/// How much text goes with one run. The rest waits for the next, and counts as not rebuilt.
const MAX_BYTES_PER_RUN: usize = 32 << 20;

pub struct FileStage<'a> {
    recording: &'a Recording,
    rebuilder: FileRebuilder<'a>,
    today: TodaysFiles<'a>,
    /// How much of the log's agenda has been dealt with; `None` before the first run.
    done: Option<usize>,
    /// The files to look at again, by their index in the log.
    stale: BTreeSet<usize>,
    /// The checkout whose files are in place. A project and its worktrees share one scratch tree.
    checkout: String,
    /// By the name that a file has in every checkout.
    placed: HashMap<&'a str, PlacedVersion>,
    unknown: BTreeSet<usize>,
    /// What the next run gets in place of files that are unknown.
    stand_ins: Vec<PlacedFile>,
    markers: Vec<&'a LoggedFile>,
}

#[derive(Clone, Copy, PartialEq)]
struct PlacedVersion {
    file: usize,
    /// A hash of its text; `None` for a stand-in.
    hash: Option<u64>,
}

impl<'a> FileStage<'a> {
    pub fn new(recording: &'a Recording, today: TodaysFiles<'a>) -> Self {
        Self {
            recording,
            markers: markers::of(recording, &today),
            rebuilder: FileRebuilder::new(recording),
            today,
            done: None,
            stale: BTreeSet::new(),
            checkout: recording.session_facts.project.root.to_string(),
            placed: HashMap::new(),
            unknown: BTreeSet::new(),
            stand_ins: Vec::new(),
        }
    }

    /// The files that the session writes at some time.
    pub fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rebuilder.log.files.iter().map(|file| &*file.path)
    }

    /// `None` for a file that a script sees as it is today.
    pub fn text_at(&mut self, path: &str, step: u32) -> Option<FileText> {
        let index = self.rebuilder.log.index_of(path)?;
        let file = &self.rebuilder.log.files[index];
        if self.today.belongs_to_hook(path) {
            return None;
        }

        match self.rebuilder.text_at(index, step) {
            FileText::Text(text) if self.lacks_its_line_endings(file, &text, step) => {
                Some(FileText::Text(text.replace('\n', "\r\n").into()))
            }
            text => Some(text),
        }
    }

    /// The markers in the step's checkout whose text is not known.
    pub fn unknown_markers(&mut self, step: u32) -> Vec<UnknownFile<'a>> {
        self.enter_checkout(&self.own_files(step, None), step);
        let mut unknown = Vec::new();
        for file in self.markers.clone() {
            if !self.is_in_other_checkout(&file.path)
                && self.text_at(&file.path, step) == Some(FileText::Unknown)
            {
                unknown.push(UnknownFile {
                    path: &file.path,
                    kind: UnknownKind::Marker,
                    surely_exists: file.was_written_by(Moment::at(step)),
                });
            }
        }
        unknown
    }

    /// Whether today's file can stand for the one that the session found.
    pub fn is_left_to_today(&self, path: &str) -> bool {
        self.rebuilder.log.index_of(path).is_none() && self.today.exists(path)
    }

    /// Only a Write records a file's line endings. Without one, today's file tells them.
    fn lacks_its_line_endings(&self, file: &LoggedFile, text: &str, step: u32) -> bool {
        let mut past = (file.incidents.iter()).take_while(|one| one.moment <= Moment::at(step));
        !text.contains('\r')
            && self.today.has_crlf(&file.path)
            && !past.any(|incident| match incident.kind {
                IncidentKind::Call(start) => (self.recording.step(start).event.call())
                    .is_some_and(|call| call.tool_kind() == ToolKind::WriteFile),
                IncidentKind::Becomes(ref text) => matches!(text, FileText::Text(_)),
                IncidentKind::FoundChanged => false,
            })
    }

    pub fn stand_in(&mut self, files: Vec<PlacedFile>) {
        self.stand_ins = files;
    }

    /// What to put in place before a run at this step, which may be `about` a file that the event
    /// does not name. Steps must come in order.
    pub fn due(&mut self, step: u32, about: Option<&str>) -> Vec<PlacedFile> {
        let log = self.rebuilder.log;
        let own = self.own_files(step, about);
        self.advance(step);
        self.enter_checkout(&own, step);
        let own: Vec<usize> = own.iter().filter_map(|path| log.index_of(path)).collect();
        let mut files = self.updates(&own, step);
        // More is known of a file next to its own call than a step later.
        self.stale.extend(own);

        for file in std::mem::take(&mut self.stand_ins) {
            if let Some(index) = log.index_of(&file.path) {
                let version = PlacedVersion {
                    file: index,
                    hash: None,
                };
                self.placed.insert(self.shared_name(index), version);
            }
            files.push(file);
        }
        files
    }

    fn advance(&mut self, step: u32) {
        let log = self.rebuilder.log;
        let reached = (log.agenda).partition_point(|(moment, _)| *moment <= Moment::at(step));
        match self.done.replace(reached) {
            Some(done) => {
                let since = log.agenda.get(done..reached).unwrap_or_default();
                self.stale.extend(since.iter().map(|(_, index)| index));
            }
            None => self.stale.extend(0..log.files.len()),
        }
    }

    fn own_files<'p>(&self, step: u32, about: Option<&'p str>) -> Vec<&'p str>
    where
        'a: 'p,
    {
        let calls = self.recording.facts(step).calls();
        let of_calls = calls.filter_map(|call| Some(&*call.file.as_ref()?.path));
        about.into_iter().chain(of_calls).collect()
    }

    fn is_in_other_checkout(&self, path: &str) -> bool {
        let checkout = self.recording.session_facts.project.root_of(path);
        checkout.is_some_and(|checkout| checkout != self.checkout)
    }

    fn enter_checkout(&mut self, own_files: &[&str], step: u32) {
        let project = &self.recording.session_facts.project;
        let cwd = path::normal(&self.recording.step(step).event.context.cwd);
        let of_file = own_files.iter().find_map(|file| project.root_of(file));
        if let Some(checkout) = of_file.or(project.root_of(&cwd))
            && checkout != self.checkout
        {
            self.checkout = checkout.into();
            self.stale.extend(0..self.rebuilder.log.files.len());
        }
    }

    fn updates(&mut self, own: &[usize], step: u32) -> Vec<PlacedFile> {
        let stale = std::mem::take(&mut self.stale);
        let mut files = Vec::new();
        let mut bytes = 0;
        for &index in own
            .iter()
            .chain(stale.iter().filter(|index| !own.contains(index)))
        {
            if bytes > MAX_BYTES_PER_RUN {
                self.stale.insert(index);
                self.unknown.insert(index);
            } else if let Some(file) = self.update(index, step) {
                bytes += file.text.as_ref().map_or(0, String::len);
                files.push(file);
            }
        }
        files
    }

    /// `None` if the right text is in place already.
    fn update(&mut self, index: usize, step: u32) -> Option<PlacedFile> {
        let path = &self.rebuilder.log.files[index].path;
        self.unknown.remove(&index);
        if self.is_in_other_checkout(path) {
            return self.withdraw(index);
        }
        let text = self.text_at(path, step)?;
        if text == FileText::Unknown {
            self.unknown.insert(index);
            return self.withdraw(index);
        }

        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let version = PlacedVersion {
            file: index,
            hash: Some(hasher.finish()),
        };
        if self.placed.insert(self.shared_name(index), version) == Some(version) {
            return None;
        }
        Some(placed(path, text.text().map(String::from)))
    }

    /// Puts today's file back, so that an outdated text does not pass for the right one.
    fn withdraw(&mut self, index: usize) -> Option<PlacedFile> {
        let name = self.shared_name(index);
        if self.placed.get(name)?.file != index {
            return None;
        }
        self.placed.remove(name);
        let path = &self.rebuilder.log.files[index].path;
        Some(placed(path, self.today.text(path)))
    }

    fn shared_name(&self, index: usize) -> &'a str {
        let path = &self.rebuilder.log.files[index].path;
        self.recording
            .session_facts
            .project
            .inside(path)
            .unwrap_or(path)
    }

    /// The project's files that the session had written by the latest run, and which that run did
    /// not get.
    pub fn not_rebuilt(&self, step: u32) -> Vec<&'a str> {
        let project = &self.recording.session_facts.project;
        let files = self
            .unknown
            .iter()
            .map(|index| &self.rebuilder.log.files[*index]);
        files
            .filter(|file| {
                file.first_change
                    .is_some_and(|first| first <= Moment::at(step))
            })
            .map(|file| &*file.path)
            .filter(|path| project.inside(path).is_some())
            .collect()
    }
}

fn placed(path: &str, text: Option<String>) -> PlacedFile {
    PlacedFile {
        path: path.into(),
        text,
        kind: PlacedKind::Plain,
    }
}
