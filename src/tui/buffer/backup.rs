//! Copies of unsaved texts in the state folder, which outlive a TUI that is killed.

use std::path::{Path, PathBuf};
use std::{fs, mem};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::{files, hash};
use crate::places::Places;

/// The contents of a backup file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnsavedText {
    /// The file that was being edited.
    pub path: PathBuf,
    /// What the file held, so that a change made meanwhile is noticed.
    pub saved: Option<String>,
    pub text: String,
}

/// The backup of one edited file.
pub struct EditBackup {
    file: PathBuf,
    /// What `file` holds, remembered so that it is written only when that changes.
    stored: Option<UnsavedText>,
}

impl EditBackup {
    pub fn open(edited: &Path, places: &Places) -> Self {
        let file = backup_file(edited, places);
        let stored = read(&file);
        Self { file, stored }
    }

    pub fn stored(&self) -> Option<&UnsavedText> {
        self.stored.as_ref()
    }

    /// Writes the backup, or deletes it if nothing is unsaved.
    pub fn store(&mut self, unsaved: Option<UnsavedText>) -> Result<()> {
        // The text counts as stored even if writing fails, or that would be retried on every tick.
        let old = mem::replace(&mut self.stored, unsaved);
        if old == self.stored {
            return Ok(());
        }

        match &self.stored {
            Some(unsaved) => files::write(&self.file, &serde_json::to_string(unsaved)?)?,
            None if self.file.exists() => fs::remove_file(&self.file)?,
            None => {}
        }
        Ok(())
    }

    /// Deletes the backup, and from now on stands for the edited file under its new name.
    pub fn move_to(&mut self, edited: &Path, places: &Places) -> Result<()> {
        self.store(None)?;
        self.file = backup_file(edited, places);
        Ok(())
    }
}

/// The edited files that have a backup, in any project.
pub fn backed_up_files(places: &Places) -> Vec<PathBuf> {
    files::entries(&backup_folder(places))
        .iter()
        .filter_map(|file| Some(read(file)?.path))
        .collect()
}

fn backup_folder(places: &Places) -> PathBuf {
    places.state.join("unsaved")
}

fn backup_file(edited: &Path, places: &Places) -> PathBuf {
    let name = format!("{:016x}", hash::of(&[&edited.to_string_lossy()]));
    backup_folder(places).join(name)
}

/// A backup that cannot be read counts as none, so that it never keeps a draft from opening.
fn read(file: &Path) -> Option<UnsavedText> {
    let text = files::read(file).ok()??;
    serde_json::from_str(&text).ok()
}
