//! Works out a file's text at a step, from the incidents around it.

use foldhash::HashMap;

use super::log::{FileIncident, FileLog, IncidentKind, LoggedFile, Moment};
use super::testimony::Testimony;
use super::{FileText, archives};
use crate::protocol::CallStatus;
use crate::replay::Recording;

/// How much text is kept, so that a file's calls are not read again for each step.
const MAX_KEPT_BYTES: usize = 32 << 20;
/// How many later incidents are asked whether they found the file as it is believed to be.
const MAX_WITNESSES: usize = 16;

pub struct FileRebuilder<'a> {
    recording: &'a Recording,
    pub log: &'a FileLog,
    /// By a file's index, its text after some of its incidents.
    kept: HashMap<usize, KeptText>,
    kept_bytes: usize,
}

struct KeptText {
    incidents: usize,
    text: FileText,
}

impl<'a> FileRebuilder<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        Self {
            recording,
            log: recording.file_log(),
            kept: HashMap::default(),
            kept_bytes: 0,
        }
    }

    /// The file as the step's hooks found it.
    pub fn text_at(&mut self, file: usize, step: u32) -> FileText {
        let incidents = &self.log.files[file].incidents;
        let past = incidents.partition_point(|one| one.moment <= Moment::at(step));
        let believed = self.text_after(file, past);
        let later = &incidents[past..];

        // Next to its own call, nothing else has had the time to change the file.
        if later
            .first()
            .is_some_and(|next| next.kind == IncidentKind::Call(step))
        {
            let passage = self.testimony(step).passage(&believed);
            if passage.before != FileText::Unknown || passage.after != FileText::Unknown {
                return passage.before;
            }
        }
        match incidents[..past].last() {
            Some(FileIncident {
                moment,
                kind: IncidentKind::Call(start),
            }) if *moment == Moment::at(step) => self.right_after(*start, believed, later),
            _ => self.confirmed(believed, later),
        }
    }

    fn right_after(&self, start: u32, believed: FileText, later: &[FileIncident]) -> FileText {
        if believed != FileText::Unknown {
            return believed;
        }
        match self.confirmed(believed, later) {
            FileText::Text(text) if self.could_leave(start, &text) => FileText::Text(text),
            _ => FileText::Unknown,
        }
    }

    /// Whether the call's own patch confirms a text that a later call found.
    fn could_leave(&self, start: u32, text: &str) -> bool {
        let testimony = self.testimony(start);
        testimony.leaves_file_alone()
            || (!testimony.patch.is_empty() && testimony.patch.leads_to(text))
    }

    /// The text between two incidents. A later call can tell it, or show that it changed unseen,
    /// and then nobody knows when.
    fn confirmed(&self, believed: FileText, later: &[FileIncident]) -> FileText {
        for incident in later.iter().take(MAX_WITNESSES) {
            let testimony = match incident.kind {
                IncidentKind::Call(start) => self.testimony(start),
                IncidentKind::Becomes(_) => break,
                IncidentKind::FoundChanged => return FileText::Unknown,
            };
            let passage = testimony.passage(&believed);
            if passage.is_surprise {
                return FileText::Unknown;
            }
            if testimony.found != FileText::Unknown || !testimony.leaves_file_alone() {
                return passage.before;
            }
        }
        believed
    }

    /// The text after the file's first `count` incidents, by those alone.
    pub fn text_after(&mut self, file: usize, count: usize) -> FileText {
        let incidents = &self.log.files[file].incidents[..count];
        let mut from = 0;
        let mut text = FileText::Unknown;
        if let Some(kept) = self.kept.remove(&file) {
            self.kept_bytes -= kept.text.bytes();
            if kept.incidents <= count {
                from = kept.incidents;
                text = kept.text;
            }
        }

        let unread = &incidents[from..];
        let fresh_start = unread
            .iter()
            .rposition(|one| !matches!(one.kind, IncidentKind::Call(_)));
        for incident in &unread[fresh_start.unwrap_or(0)..] {
            text = match &incident.kind {
                IncidentKind::Call(start) => self.testimony(*start).passage(&text).after,
                IncidentKind::Becomes(text) => text.clone(),
                IncidentKind::FoundChanged => FileText::Unknown,
            };
        }

        self.keep(file, count, text.clone());
        text
    }

    fn keep(&mut self, file: usize, incidents: usize, text: FileText) {
        if self.kept_bytes > MAX_KEPT_BYTES {
            self.kept.clear();
            self.kept_bytes = 0;
        }
        self.kept_bytes += text.bytes();
        self.kept.insert(file, KeptText { incidents, text });
    }

    /// The account of the call that starts at this step, completed from an archive if need be.
    pub fn testimony(&self, start: u32) -> Testimony {
        let mut testimony = self.recorded_testimony(start);
        if testimony.can_confirm_original()
            && let Some(original) = self.archived_original(start, &testimony)
        {
            testimony.found = original;
        }
        testimony
    }

    fn recorded_testimony(&self, start: u32) -> Testimony {
        let call = self.recording.step(start).event.call();
        call.map(|call| Testimony::of(call)).unwrap_or_default()
    }

    fn archived_original(&self, start: u32, edit: &Testimony) -> Option<FileText> {
        let call = self.recording.facts(start).calls().next()?;
        let file = &self.log.files[self.log.index_of(&call.file.as_ref()?.path)?];
        let mut incidents = file.incidents.iter();
        let count = incidents.position(|one| one.kind == IncidentKind::Call(start))?;
        let earlier = &file.incidents[..count];
        if earlier
            .iter()
            .any(|incident| self.is_change_by_tool(incident))
        {
            return None;
        }

        let text = match archives::backup(&self.recording.session, &file.path) {
            Some(text) => FileText::Text(text.into()),
            None => self.committed_original(start, file, earlier)?,
        };
        (!edit.passage(&text).is_surprise).then_some(text)
    }

    /// A patch says nothing of uncommitted changes below its lines. So the Reads before it must
    /// agree too, and one of them must have counted the file's lines.
    fn committed_original(
        &self,
        start: u32,
        file: &LoggedFile,
        earlier: &[FileIncident],
    ) -> Option<FileText> {
        let mut reads = Vec::new();
        for incident in earlier {
            let IncidentKind::Call(read) = incident.kind else {
                return None;
            };
            reads.push(self.recorded_testimony(read));
        }
        if !reads.iter().any(Testimony::tells_length) {
            return None;
        }

        let text = archives::committed(self.recording.step(start), &file.path)?;
        let text = FileText::Text(text.into());
        let agrees = reads.iter().all(|read| !read.passage(&text).is_surprise);
        agrees.then_some(text)
    }

    fn is_change_by_tool(&self, incident: &FileIncident) -> bool {
        let IncidentKind::Call(start) = incident.kind else {
            return false;
        };
        let call = self.recording.step(start).event.call();
        call.is_some_and(|call| call.tool_kind().writes_file() && call.status == CallStatus::Ok)
    }
}
