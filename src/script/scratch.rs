//! The folders in which sandboxed scripts may write, and the runners that write there.
//!
//! They hold copies of transcripts. So they all lie in one parent folder that only the user can
//! enter, and that is deleted however the process ends.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

use super::platform;
use crate::base::parallel;

/// A static is never dropped, so `clean_up` has to delete its folders.
static SCRATCH: Mutex<ScratchSpace> = Mutex::new(ScratchSpace {
    parent: None,
    idle_mirrors: Vec::new(),
    runners: Vec::new(),
});

struct ScratchSpace {
    /// Made when the first folder is needed.
    parent: Option<TempDir>,
    /// Left by sessions that have ended, and cheaper to reset than a new one is to fill.
    idle_mirrors: Vec<TempDir>,
    /// The process ids of those that have not been stopped.
    runners: Vec<u32>,
}

/// Where one session's scripts may write. The paths have no links in them.
pub struct SessionFolders {
    own: TempDir,
    /// `None` only while it is dropped.
    mirror: Option<TempDir>,
    is_mirror_kept: bool,
}

impl SessionFolders {
    pub fn new() -> io::Result<Self> {
        let mut space = lock();
        let mirror = match space.idle_mirrors.pop() {
            Some(mirror) => mirror,
            None => space.new_folder()?,
        };
        Ok(Self {
            own: space.new_folder()?,
            mirror: Some(mirror),
            is_mirror_kept: false,
        })
    }

    /// A new folder, which is deleted when this is dropped.
    pub fn own(&self) -> &Path {
        self.own.path()
    }

    /// It may hold whatever an earlier script left, so only a runner may open what is inside.
    pub fn mirror(&self) -> PathBuf {
        self.mirror.iter().map(TempDir::path).collect()
    }

    /// Has the mirror serve a later session.
    pub fn keep_mirror(&mut self) {
        self.is_mirror_kept = true;
    }
}

impl Drop for SessionFolders {
    fn drop(&mut self) {
        if self.is_mirror_kept {
            lock().idle_mirrors.extend(self.mirror.take());
        }
    }
}

impl ScratchSpace {
    fn new_folder(&mut self) -> io::Result<TempDir> {
        let parent = match &self.parent {
            Some(folder) => folder,
            None => self.parent.insert(platform::private_folder()?),
        };
        // Tools skip what lies in a hidden folder, as the default name would make it.
        TempDir::with_prefix_in("s", parent.path().canonicalize()?)
    }
}

pub fn note_runner(id: u32) {
    lock().runners.push(id);
}

/// Stops all that the runner has started.
pub fn stop_runner(id: u32) {
    platform::kill_rest_of_session(id);
    lock().runners.retain(|runner| *runner != id);
}

/// Stops every script, and deletes every scratch folder. It is for the end of the process.
pub fn clean_up() {
    let space = lock();
    for runner in &space.runners {
        platform::kill_session(*runner);
    }
    // Each mirror is a whole project, which takes a while to delete.
    let mirrors: Vec<&Path> = space.idle_mirrors.iter().map(TempDir::path).collect();
    parallel::map(&mirrors, |mirror| fs::remove_dir_all(mirror));

    // The deleted folder's name is kept, so that no later scratch folder can be made.
    if let Some(parent) = &space.parent
        && fs::remove_dir_all(parent.path()).is_err()
    {
        // A script may have made a folder that its owner cannot list.
        platform::unlock_folders(parent.path());
        let _ = fs::remove_dir_all(parent.path());
    }
}

/// Has a signal that ends the process delete the scratch folders first.
pub fn clean_up_on_signals() -> io::Result<()> {
    platform::before_ending_by_signal(clean_up)
}

fn lock() -> MutexGuard<'static, ScratchSpace> {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner)
}
