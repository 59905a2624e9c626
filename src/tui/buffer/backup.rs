//! Copies of unsaved texts in the state folder, which outlive a TUI that is killed.
//!
//! Each TUI writes backups of its own, and holds a lock on a file beside each. A backup whose lock
//! is free was left by a run that has ended, and the next one to open its file takes it over.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::{files, hash};
use crate::places::Places;

const CLAIM_EXTENSION: &str = "claim";

/// The contents of a backup file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnsavedText {
    /// The file that was being edited.
    pub path: PathBuf,
    /// What the file held, so that a change made meanwhile is noticed.
    pub saved: Option<String>,
    pub text: String,
}

/// This run's backup of one edited file.
pub struct EditBackup {
    folder: PathBuf,
    claim: Option<ClaimedBackup>,
    /// What the backup holds, remembered so that it is written only when that changes.
    stored: Option<UnsavedText>,
    /// `stored` did not reach the disk.
    has_failed: bool,
}

impl EditBackup {
    /// Takes over the latest backup that an ended run left of the file. Older ones stay for later.
    pub fn open(edited: &Path, places: &Places) -> Self {
        let mut backup = Self {
            folder: backup_folder(places),
            claim: None,
            stored: None,
            has_failed: false,
        };
        for file in backups_named(&name_start(edited), &backup.folder) {
            if let Ok(claim) = ClaimedBackup::take(file)
                && let Some(unsaved) = read(&claim.file)
            {
                backup.claim = Some(claim);
                backup.stored = Some(unsaved);
                break;
            }
        }
        backup
    }

    pub fn stored(&self) -> Option<&UnsavedText> {
        self.stored.as_ref()
    }

    /// Writes the backup, or deletes it if nothing is unsaved.
    pub fn store(&mut self, unsaved: Option<UnsavedText>) -> Result<()> {
        if unsaved == self.stored {
            return Ok(());
        }
        // The text counts as stored even if writing fails, or that would be retried on every tick.
        self.stored = unsaved;
        self.write()
    }

    /// Tries once more, if the last write failed.
    pub fn retry(&mut self) -> Result<()> {
        if self.has_failed {
            self.write()?;
        }
        Ok(())
    }

    fn write(&mut self) -> Result<()> {
        self.has_failed = true;
        if let Some(unsaved) = &self.stored {
            let claim = match self.claim.take() {
                Some(claim) => claim,
                None => ClaimedBackup::fresh(&unsaved.path, &self.folder)?,
            };
            let claim = self.claim.insert(claim);
            files::write(&claim.file, &serde_json::to_string(unsaved)?)?;
        } else if let Some(claim) = self.claim.take()
            && claim.file.exists()
        {
            fs::remove_file(&claim.file)?;
        }
        self.has_failed = false;
        Ok(())
    }
}

/// A backup file that no other TUI touches while this lives.
struct ClaimedBackup {
    file: PathBuf,
    lock: File,
}

impl ClaimedBackup {
    fn fresh(edited: &Path, folder: &Path) -> Result<Self> {
        let now = jiff::Timestamp::now().as_nanosecond();
        let name = format!("{}-{}-{now}", name_start(edited), process::id());
        fs::create_dir_all(folder)
            .and_then(|()| Self::take(folder.join(name)))
            .with_context(|| format!("cannot keep unsaved edits in {}", folder.display()))
    }

    fn take(file: PathBuf) -> std::io::Result<Self> {
        let claim = file.with_extension(CLAIM_EXTENSION);
        let lock = File::options().append(true).create(true).open(claim)?;
        match lock.try_lock() {
            Err(error @ TryLockError::WouldBlock) => Err(error.into()),
            // On a drive without locks, a backup is still better than none.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { file, lock }),
        }
    }
}

impl Drop for ClaimedBackup {
    fn drop(&mut self) {
        // A name is never used again, so nobody needs the claim of a backup that is gone.
        if !self.file.exists() {
            let _ = fs::remove_file(self.file.with_extension(CLAIM_EXTENSION));
        }
        let _ = self.lock.unlock();
    }
}

/// The edited files of which an ended run has left a backup, in any project.
pub fn backed_up_files(places: &Places) -> Vec<PathBuf> {
    backups_named("", &backup_folder(places))
        .into_iter()
        .flat_map(ClaimedBackup::take)
        .filter_map(|claim| Some(read(&claim.file)?.path))
        .collect()
}

fn backup_folder(places: &Places) -> PathBuf {
    places.state.join("unsaved")
}

/// How the names of a file's backups begin. Version 0.1.0 used it as the whole name.
fn name_start(edited: &Path) -> String {
    format!("{:016x}", hash::of(&[&edited.to_string_lossy()]))
}

/// The backups whose names begin so, the latest first.
fn backups_named(start: &str, folder: &Path) -> Vec<PathBuf> {
    let mut found = files::entries(folder);
    found.retain(|file| file.extension().is_none() && files::stem(file).starts_with(start));
    found.sort_by_cached_key(|file| {
        Reverse(file.metadata().and_then(|about| about.modified()).ok())
    });
    found
}

/// A backup that cannot be read counts as none, so that it never keeps a draft from opening.
fn read(file: &Path) -> Option<UnsavedText> {
    let text = files::read(file).ok()??;
    serde_json::from_str(&text).ok()
}
