//! The files that a replay puts in place for a script, and what the script does to them.
//!
//! All of this happens in the runner, where a link that a script has planted leads nowhere that
//! the script could not go itself.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::mirror;

/// How much of a changed file is told, and how much of all that one run has changed.
const FILE_BYTES: u64 = 1 << 20;
const RUN_BYTES: usize = 8 << 20;

/// A file to put in place before a run. It stays for later runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedFile {
    /// As the session recorded it.
    pub path: String,
    /// `None` for a file that is to be absent.
    pub text: Option<String>,
    pub kind: PlacedKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlacedKind {
    Plain,
    /// The real text is not known, so the next run tells whether it read this one.
    StandIn,
    /// It is older than every other file.
    Backdated,
}

/// What a run did to a placed file. A text is `None` where the file is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// As the session recorded it.
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The texts are only the beginnings, and may be equal.
    pub is_cut: bool,
}

/// The files that have been placed in one session.
pub struct PlacedFiles {
    /// The folders in which the runner may write.
    writable: Vec<PathBuf>,
    /// Holds a second copy of each file, so that memory does not grow with the session.
    originals: PathBuf,
    by_place: BTreeMap<PathBuf, WatchedFile>,
}

struct WatchedFile {
    recorded_path: String,
    /// The second copy, which is absent if the file is to be.
    original: PathBuf,
    stamp: Option<FileStamp>,
}

/// Differs after any write.
#[derive(PartialEq)]
struct FileStamp {
    length: u64,
    modified: SystemTime,
}

impl PlacedFiles {
    pub fn new(writable: Vec<PathBuf>, originals: PathBuf) -> Self {
        Self {
            writable,
            originals,
            by_place: BTreeMap::new(),
        }
    }

    pub fn put(&mut self, file: &PlacedFile, place: &Path) -> io::Result<()> {
        // A link within the project gives one file two names, and both are to show the text.
        let place = match place.canonicalize() {
            Ok(target) if self.root_of(&target).is_some() => target,
            _ => place.to_owned(),
        };
        let original = match self.by_place.get(&place) {
            Some(known) => known.original.clone(),
            None => self.originals.join(self.by_place.len().to_string()),
        };

        let bytes = file.text.as_ref().map(String::as_bytes);
        self.write(&original, bytes)?;
        self.write(&place, bytes)?;
        if file.kind == PlacedKind::Backdated {
            let written = File::options().write(true).open(&place)?;
            written.set_modified(SystemTime::UNIX_EPOCH)?;
        }
        let watched = WatchedFile {
            recorded_path: file.path.clone(),
            original,
            stamp: stamp(&place),
        };
        self.by_place.insert(place, watched);
        Ok(())
    }

    /// Tells how the files differ from what was placed, and puts them back.
    pub fn take_changes(&mut self) -> io::Result<Vec<ChangedFile>> {
        let touched: Vec<PathBuf> = self
            .by_place
            .iter()
            .filter(|(place, watched)| stamp(place) != watched.stamp)
            .map(|(place, _)| place.clone())
            .collect();

        let mut changes = Vec::new();
        let mut room = RUN_BYTES;
        for place in touched {
            let watched = &self.by_place[&place];
            let before = read(&watched.original, u64::MAX);
            let length = before.as_ref().map_or(0, Vec::len) as u64;
            let after = read(&place, length.max(FILE_BYTES) + 1);
            if before != after {
                let path = &watched.recorded_path;
                changes.push(change(path, before.as_deref(), after.as_deref(), &mut room));
            }

            self.write(&place, before.as_deref())?;
            if let Some(watched) = self.by_place.get_mut(&place) {
                watched.stamp = stamp(&place);
            }
        }
        Ok(changes)
    }

    fn root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.writable.iter().find(|root| path.starts_with(root))
    }

    /// Replaces whatever is at the place, and never writes through a link to a real file.
    fn write(&self, place: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
        let (Some(root), Some(folder)) = (self.root_of(place), place.parent()) else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        if bytes.is_none() && place.symlink_metadata().is_err() {
            return Ok(());
        }
        let replaced = place.metadata().ok().filter(fs::Metadata::is_file);
        mirror::make_folder(root, folder)?;
        mirror::remove(place)?;

        let Some(bytes) = bytes else { return Ok(()) };
        let mut file = File::create_new(place)?;
        file.write_all(bytes)?;
        if let Some(replaced) = replaced {
            file.set_permissions(replaced.permissions())?;
        }
        // The file system's own clock is coarse, and could give a script's write the same time.
        file.set_modified(SystemTime::now())
    }
}

fn stamp(path: &Path) -> Option<FileStamp> {
    let metadata = path.metadata().ok()?;
    Some(FileStamp {
        length: metadata.len(),
        modified: metadata.modified().ok()?,
    })
}

/// The start of a regular file. Opening anything else, such as a named pipe, could wait forever.
fn read(path: &Path, most_bytes: u64) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let file = File::open(path).ok()?;
    file.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Takes the length of its texts from `room`.
fn change(
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    room: &mut usize,
) -> ChangedFile {
    let limit = (FILE_BYTES as usize).min(*room / 2);
    let longest = before.map(<[u8]>::len).max(after.map(<[u8]>::len));
    let longest = longest.unwrap_or_default();
    *room -= 2 * longest.min(limit);
    ChangedFile {
        path: path.into(),
        before: before.map(|bytes| start_of(bytes, limit)),
        after: after.map(|bytes| start_of(bytes, limit)),
        is_cut: longest > limit,
    }
}

fn start_of(bytes: &[u8], limit: usize) -> String {
    String::from_utf8_lossy(&bytes[..limit.min(bytes.len())]).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::script::platform;

    fn file(text: Option<&str>) -> PlacedFile {
        PlacedFile {
            path: "/shop/a".into(),
            text: text.map(Into::into),
            kind: PlacedKind::Plain,
        }
    }

    fn placed_in(root: &Path) -> PlacedFiles {
        PlacedFiles::new(vec![root.into()], root.join("originals"))
    }

    #[track_caller]
    fn check(before: Option<&str>, after: Option<&str>) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let place = root.join("a");
        let mut placed = placed_in(&root);
        placed.put(&file(before), &place).unwrap();

        match after {
            Some(text) => fs::write(&place, text).unwrap(),
            None => fs::remove_file(&place).unwrap(),
        }
        let changes = placed.take_changes().unwrap();

        assert_eq!(changes.len(), usize::from(before != after));
        for change in changes {
            assert_eq!(change.before.as_deref(), before);
            assert_eq!(change.after.as_deref(), after);
        }
        assert_eq!(fs::read_to_string(&place).ok().as_deref(), before);
        assert_eq!(placed.take_changes().unwrap(), []);
    }

    #[test]
    fn a_change_is_told_once_and_undone() {
        check(Some("old"), Some("new"));
        check(Some("old"), Some("old"));
        check(Some("old"), None);
        check(None, Some("new"));
    }

    #[test]
    fn nothing_is_written_through_a_link_to_a_real_folder() {
        let real = tempfile::tempdir().unwrap();
        fs::write(real.path().join("a"), "real").unwrap();
        fs::write(real.path().join("b"), "beside").unwrap();
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        platform::link(real.path(), &root.join("src")).unwrap();

        let place = root.join("src/a");
        placed_in(&root).put(&file(Some("then")), &place).unwrap();

        assert_eq!(fs::read(real.path().join("a")).unwrap(), b"real");
        assert_eq!(fs::read(place).unwrap(), b"then");
        assert_eq!(fs::read(root.join("src/b")).unwrap(), b"beside");
    }
}
