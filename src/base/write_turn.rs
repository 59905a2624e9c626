//! Lets dryhook's processes take turns at reading, changing and writing a file.
//!
//! The turn is the system's lock on a folder. So it leaves no file behind, and it ends with its
//! process however that ends.

use std::cell::RefCell;
use std::fs::{File, TryLockError};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Result, ensure};

use super::files;

/// How long a command waits. One that is ahead of it may be replaying many sessions.
pub const PATIENT: Duration = Duration::from_secs(60);
/// How long to wait where a screen or a session stands still meanwhile.
pub const BRIEF: Duration = Duration::from_secs(2);
const RETRY_EVERY: Duration = Duration::from_millis(5);

thread_local! {
    /// The folders whose turn this thread has, so that it never waits for itself.
    static HELD: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

/// Others wait until it is dropped.
#[must_use]
pub struct WriteTurn {
    locked: Option<LockedFolder>,
    /// `HELD` is right only on the thread that took the turn.
    _stays_on_thread: PhantomData<*const ()>,
}

struct LockedFolder {
    path: PathBuf,
    handle: File,
}

impl WriteTurn {
    pub fn in_folder(folder: &Path, patience: Duration) -> Result<Self> {
        Ok(Self {
            locked: lock(folder, patience)?,
            _stays_on_thread: PhantomData,
        })
    }

    /// The turn of the folder that holds the file.
    pub fn at_file(path: &Path, patience: Duration) -> Result<Self> {
        let file = files::behind_links(path);
        Self::in_folder(file.parent().unwrap_or(&file), patience)
    }
}

/// `None` if this thread has the lock already, or if the folder cannot have one, as on some network
/// drives. Writing must still be possible there.
fn lock(folder: &Path, patience: Duration) -> Result<Option<LockedFolder>> {
    let Ok(path) = folder.canonicalize() else {
        return Ok(None);
    };
    if HELD.with_borrow(|held| held.contains(&path)) {
        return Ok(None);
    }
    let Ok(handle) = open_for_locking(&path) else {
        return Ok(None);
    };

    let start = Instant::now();
    loop {
        match handle.try_lock() {
            Ok(()) => break,
            Err(TryLockError::Error(_)) => return Ok(None),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_EVERY),
        }
        ensure!(
            start.elapsed() < patience,
            "another process is writing in {}, so nothing was changed; try again",
            folder.display()
        );
    }
    HELD.with_borrow_mut(|held| held.push(path.clone()));
    Ok(Some(LockedFolder { path, handle }))
}

#[cfg(not(windows))]
fn open_for_locking(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows locks no folder, so an empty file among the user's temporary ones stands in for it.
#[cfg(windows)]
fn open_for_locking(folder: &Path) -> io::Result<File> {
    let name = super::hash::of(&[&folder.to_string_lossy()]);
    let path = std::env::temp_dir().join(format!("dryhook-{name:016x}.turn"));
    let mut options = File::options();
    options.write(true).create(true).truncate(false).open(path)
}

impl Drop for WriteTurn {
    fn drop(&mut self) {
        if let Some(LockedFolder { path, handle }) = &self.locked {
            HELD.with_borrow_mut(|held| held.retain(|other| other != path));
            // Closing is not enough while a child that is being started shares the handle.
            let _ = handle.unlock();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_free_for_others(folder: &Path) -> bool {
        thread::scope(|scope| {
            let other = scope.spawn(|| WriteTurn::in_folder(folder, Duration::ZERO).is_ok());
            other.join().unwrap()
        })
    }

    #[test]
    fn a_turn_keeps_out_others_but_not_its_holder() {
        let folder = tempfile::tempdir().unwrap();
        let outer = WriteTurn::in_folder(folder.path(), Duration::ZERO).unwrap();
        assert!(WriteTurn::at_file(&folder.path().join("a"), Duration::ZERO).is_ok());
        assert!(!is_free_for_others(folder.path()));

        drop(outer);
        assert!(is_free_for_others(folder.path()));
    }
}
