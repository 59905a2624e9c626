//! The folders in which sandboxed scripts may write.
//!
//! They hold copies of transcripts. So they all lie in one parent folder that only the user can
//! enter, and that is deleted however the process ends.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

use super::platform;

/// The parent of all scratch folders, made when the first is needed. A static is never dropped, so
/// `clean_up` has to delete it.
static PARENT: Mutex<Option<TempDir>> = Mutex::new(None);

/// A new scratch folder, which is deleted when it is dropped.
pub fn new_folder() -> io::Result<TempDir> {
    tempfile::tempdir_in(parent_path()?)
}

/// Deletes every scratch folder, also those whose scripts still run. It is for the end of the
/// process.
pub fn clean_up() {
    // `PARENT` keeps the deleted folder's name, so that no later scratch folder can be made.
    if let Some(parent) = &*lock_parent() {
        let _ = fs::remove_dir_all(parent.path());
    }
}

/// Has a signal that ends the process delete the scratch folders first.
pub fn clean_up_on_signals() -> io::Result<()> {
    platform::before_ending_by_signal(clean_up)
}

fn parent_path() -> io::Result<PathBuf> {
    let mut parent = lock_parent();
    let folder = match &*parent {
        Some(folder) => folder,
        None => parent.insert(platform::private_folder()?),
    };
    Ok(folder.path().into())
}

fn lock_parent() -> MutexGuard<'static, Option<TempDir>> {
    PARENT.lock().unwrap_or_else(PoisonError::into_inner)
}
