//! Changes to files, worked out in full before any is made, so that the user can see them first.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::base::files;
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

    fn write(&self) -> Result<()> {
        match &self.after {
            Some(text) => files::write(&self.path, text),
            // A link is the user's own, so what goes is the file that was written through it.
            None => fs::remove_file(files::behind_links(&self.path))
                .with_context(|| format!("cannot delete {}", self.path.display())),
        }
    }
}

impl Plan {
    /// Makes the changes, provided that every file is still as it was when they were planned.
    pub fn apply(&self) -> Result<()> {
        for change in &self.changes {
            ensure!(
                files::read(&change.path)? == change.before,
                "{} has changed meanwhile; nothing was written",
                change.path.display()
            );
        }

        for change in &self.changes {
            change.write()?;
        }
        Ok(())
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
