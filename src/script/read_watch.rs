//! Tells by their access times whether a script has read the stand-ins that it got.

use std::fs::{File, FileTimes};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::placed::{PlacedFile, PlacedKind};

/// Most file systems record a read only if the last one is older than the last write.
const LONG_AGO: SystemTime = SystemTime::UNIX_EPOCH;

pub struct ReadWatch<'a>(Vec<&'a Path>);

impl<'a> ReadWatch<'a> {
    /// `None` if there is no stand-in, or the file system records no reads.
    pub fn start(files: &[PlacedFile], places: &'a [PathBuf]) -> Option<Self> {
        let mut watched = Vec::new();
        for (_, place) in files
            .iter()
            .zip(places)
            .filter(|(file, _)| file.kind == PlacedKind::StandIn)
        {
            let mut file = File::open(place).ok()?;
            forget_reads(&file)?;
            file.read_exact(&mut [0]).ok()?;
            if !was_read(place) {
                return None;
            }
            forget_reads(&file)?;
            watched.push(place.as_path());
        }
        (!watched.is_empty()).then_some(Self(watched))
    }

    pub fn has_seen_a_read(self) -> bool {
        self.0.into_iter().any(was_read)
    }
}

fn forget_reads(file: &File) -> Option<()> {
    file.set_times(FileTimes::new().set_accessed(LONG_AGO)).ok()
}

fn was_read(place: &Path) -> bool {
    let accessed = place.metadata().and_then(|metadata| metadata.accessed());
    accessed.ok() != Some(LONG_AGO)
}
