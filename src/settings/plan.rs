//! Changes to files, worked out in full before any is made.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::base::files;
use crate::protocol::Version;

/// `None` stands for no file.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In an order in which the installation works after each one.
    pub changes: Vec<FileChange>,
    /// What happens to each rule.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The `min_client` that the plan sets, and the event that needs it.
    pub raises_client: Option<(Version, &'static str)>,
}

impl Plan {
    /// Adds the change that `edit` makes to a file, if it makes one.
    pub(super) fn edit(
        &mut self,
        path: PathBuf,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<()> {
        let before = files::read(&path)?;
        let after =
            edit(before.as_deref()).with_context(|| format!("cannot change {}", path.display()))?;
        self.changes.extend((before != after).then_some(FileChange {
            path,
            before,
            after,
        }));
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        for FileChange { path, before, .. } in &self.changes {
            ensure!(
                files::read(path)? == *before,
                "{} has changed meanwhile; nothing was written",
                path.display()
            );
        }
        for FileChange { path, after, .. } in &self.changes {
            match after {
                Some(text) => files::write(path, text)?,
                None => fs::remove_file(files::behind_links(path))
                    .with_context(|| format!("cannot delete {}", path.display()))?,
            }
        }
        Ok(())
    }
}
