//! Changes to files, worked out in full before any is made, so that the user can see them first.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::files::{self, StagedWrite};
use crate::base::write_turn::{self, WriteTurn};
use crate::protocol::{EventKind, Version};

/// A file's text before and after a change. `None` stands for no file.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// All that an export or a removal would do.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In an order in which the installation works after each one.
    pub changes: Vec<FileChange>,
    /// What happens to each rule, such as `install no-force-push`.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The `min_client` that the plan sets, and the event that needs it.
    pub raises_client: Option<ClientNeed>,
    /// It is a removal that leaves something at work, which the warnings name.
    pub is_partial: bool,
    /// The folder whose turn is taken for the changes.
    pub(super) turn_folder: PathBuf,
}

/// The oldest Claude Code that knows an event. The greatest need is that for the newest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientNeed {
    pub version: Version,
    /// The event's name.
    pub event: &'static str,
}

impl ClientNeed {
    /// `None` for an event that every Claude Code knows.
    pub(super) fn of(kind: EventKind) -> Option<Self> {
        Some(Self {
            version: kind.needs_client()?,
            event: kind.name(),
        })
    }
}

impl FileChange {
    /// Reads the file, and has `edit` work out its new text. Nothing is written.
    pub(super) fn by_editing(
        path: PathBuf,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<Self> {
        let before = files::read(&path)?;
        let after =
            edit(before.as_deref()).with_context(|| format!("cannot change {}", path.display()))?;
        Ok(Self {
            path,
            before,
            after,
        })
    }

    /// Does all of the change that can fail for lack of room or leave. A deletion stages nothing.
    fn stage(&self) -> Result<Option<StagedWrite>> {
        ensure!(
            files::read(&self.path)? == self.before,
            "{} has changed meanwhile",
            self.path.display()
        );
        match &self.after {
            Some(text) => StagedWrite::new(&self.path, text).map(Some),
            None => files::ensure_writable(&self.path).map(|()| None),
        }
    }

    fn delete(&self) -> Result<()> {
        // A link is the user's own, so what goes is the file that was written through it.
        fs::remove_file(files::behind_links(&self.path))
            .with_context(|| format!("cannot delete {}", self.path.display()))
    }
}

impl Plan {
    /// Makes the changes, provided that every file is still as it was when they were planned, and
    /// that each new text can be written.
    pub fn apply(&self) -> Result<()> {
        let _turn = WriteTurn::in_folder(&self.turn_folder, write_turn::PATIENT)?;
        let staged: Result<Vec<_>> = self.changes.iter().map(FileChange::stage).collect();
        let staged = staged.context("nothing was written")?;

        for (change, staged) in self.changes.iter().zip(staged) {
            match staged {
                Some(write) => write.commit()?,
                None => change.delete()?,
            }
        }
        Ok(())
    }

    /// What the file holds once the plan is applied.
    pub(super) fn text_after(&self, path: &Path) -> Result<Option<String>> {
        match self.changes.iter().find(|change| change.path == path) {
            Some(change) => Ok(change.after.clone()),
            None => files::read(path),
        }
    }

    /// Adds a change, unless it leaves the file as it is.
    pub(super) fn add(&mut self, change: FileChange) {
        if change.before != change.after {
            self.changes.push(change);
        }
    }

    /// Adds the change that `edit` makes to a file, if it makes one.
    pub(super) fn edit(
        &mut self,
        path: PathBuf,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<()> {
        self.add(FileChange::by_editing(path, edit)?);
        Ok(())
    }
}
