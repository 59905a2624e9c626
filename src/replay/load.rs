//! Reads sessions on every core, and hands them over in order.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::Recording;
use crate::base::parallel;
use crate::places::Places;
use crate::transcript::{self, SessionFiles};

/// Remembers what it has read, so that it can be asked again when sessions have grown.
pub struct Loader {
    places: Places,
    wrappers: Arc<[String]>,
    /// By main file: the session's number, and its files as they were.
    known: HashMap<PathBuf, (usize, SessionFiles)>,
    /// The session that each event belongs to, where several repeat it.
    owners: HashMap<u64, u32>,
}

/// A session that is new, or has changed.
pub struct LoadedSession {
    /// Counts from 0, and stays the same when the session is read again.
    pub number: usize,
    pub bytes: u64,
    pub recording: Recording,
}

impl Loader {
    pub fn new(places: &Places, wrappers: &Arc<[String]>) -> Self {
        Self {
            places: places.clone(),
            wrappers: wrappers.clone(),
            known: HashMap::default(),
            owners: HashMap::default(),
        }
    }

    /// `work` runs in parallel, before it is known which steps are repeats. `sink` gets each recording with that
    /// settled, and only as many stay in memory as it keeps.
    pub fn each<T: Send>(
        &mut self,
        sources: &[SessionFiles],
        work: impl Fn(&Recording) -> T + Sync,
        mut sink: impl FnMut(LoadedSession, T) -> ControlFlow<()> + Send,
    ) {
        let Self {
            places,
            wrappers,
            known,
            owners,
        } = self;
        let is_changed = |source: &&SessionFiles| {
            known
                .get(&source.files[0])
                .is_none_or(|(_, old)| old != *source)
        };
        let changed: Vec<&SessionFiles> = sources.iter().filter(is_changed).collect();
        let read = |source: &&SessionFiles| {
            let recording = Recording::new(transcript::read(source, places), wrappers.clone());
            (work(&recording), recording, SessionFiles::clone(source))
        };
        parallel::in_order(&changed, read, |(result, mut recording, source)| {
            let (number, bytes) = (
                known
                    .get(&source.files[0])
                    .map_or(known.len(), |(number, _)| *number),
                source.bytes,
            );
            known.insert(source.files[0].clone(), (number, source));
            let steps = recording.session.steps.iter();
            recording.repeated = steps
                .map(|step| *owners.entry(step.key).or_insert(number as u32) != number as u32)
                .collect();
            sink(
                LoadedSession {
                    number,
                    bytes,
                    recording,
                },
                result,
            )
        });
    }
}
