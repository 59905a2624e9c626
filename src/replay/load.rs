//! Reads sessions on every core, and hands them over in order.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Enforcement, Recording};
use crate::base::parallel;
use crate::places::Places;
use crate::transcript::ReadingDepth;
use crate::transcript::{self, SessionFiles};

/// Remembers what it has read, so that it can be asked again when sessions have grown.
pub struct Loader {
    places: Places,
    wrappers: Arc<[String]>,
    enforcement: EnforcementIn,
    depth: ReadingDepth,
    read: ReadSessions,
}

/// Tells it from the folder in which a session began.
type EnforcementIn = Box<dyn Fn(&Path) -> Enforcement + Send + Sync>;

/// A session that is new, or has changed.
pub struct LoadedSession {
    /// Counts from 0, and stays the same when the session is read again.
    pub number: usize,
    pub bytes: u64,
    pub recording: Recording,
}

#[derive(Default)]
struct ReadSessions {
    by_main_file: HashMap<PathBuf, ReadSession>,
    /// By the key of a step or of a hook's run: the number of the first session that had it. Forks repeat steps.
    owners: HashMap<u64, u32>,
}

struct ReadSession {
    number: usize,
    files: SessionFiles,
}

impl Loader {
    pub fn new(places: &Places, wrappers: &Arc<[String]>, enforcement: EnforcementIn) -> Self {
        Self {
            places: places.clone(),
            wrappers: wrappers.clone(),
            enforcement,
            depth: ReadingDepth::Events,
            read: ReadSessions::default(),
        }
    }

    /// A loader that reads more than the events.
    pub fn to_depth(self, depth: ReadingDepth) -> Self {
        Self { depth, ..self }
    }

    /// `work` runs in parallel, before it is known which steps are repeats. `sink` gets each
    /// recording with that settled, and only as many stay in memory as it keeps.
    pub fn each<T: Send>(
        &mut self,
        sessions: &[SessionFiles],
        work: impl Fn(&Recording) -> T + Sync,
        mut sink: impl FnMut(LoadedSession, T) -> ControlFlow<()> + Send,
    ) {
        let changed = sessions.iter().filter(|files| !self.read.has(files));
        let changed: Vec<&SessionFiles> = changed.collect();

        parallel::in_order(
            &changed,
            |&files| {
                let session = transcript::read(files, &self.places, self.depth);
                let mut recording = Recording::new(session, self.wrappers.clone());
                recording.enforcement = (self.enforcement)(recording.session.root.as_ref());
                let result = work(&recording);
                (files, recording, result)
            },
            |(files, recording, result)| sink(self.read.add(files, recording), result),
        );
    }
}

impl ReadSessions {
    /// Whether the session has been read as it is now.
    fn has(&self, files: &SessionFiles) -> bool {
        let read = self.by_main_file.get(&files.files[0]);
        read.is_some_and(|read| read.files == *files)
    }

    fn add(&mut self, files: &SessionFiles, mut recording: Recording) -> LoadedSession {
        let main = &files.files[0];
        let number = match self.by_main_file.get(main) {
            Some(read) => read.number,
            None => self.by_main_file.len(),
        };
        let read = ReadSession {
            number,
            files: files.clone(),
        };
        self.by_main_file.insert(main.clone(), read);

        let own = number as u32;
        let steps = recording.session.steps.iter();
        let owners = steps.map(|step| *self.owners.entry(step.key).or_insert(own));
        recording.repeated = owners.map(|owner| owner != own).collect();
        mark_copied_history(&mut recording);
        for run in &mut recording.session.story.hook_runs {
            run.is_repeat = *self.owners.entry(run.key).or_insert(own) != own;
        }
        LoadedSession {
            number,
            bytes: files.bytes,
            recording,
        }
    }
}

/// A fork leaves out empty messages and all before a compaction, so a few of the steps that it
/// copies have other keys than in the original.
fn mark_copied_history(recording: &mut Recording) {
    let fork = recording
        .session
        .steps
        .iter()
        .position(|step| step.event.start_source() == Some("fork"));
    let copied = &mut recording.repeated[..fork.unwrap_or(0)];
    if copied.contains(&true) {
        copied.fill(true);
    }
}
