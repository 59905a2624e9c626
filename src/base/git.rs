//! The little that is needed from a repository, read from its files: starting git costs more than a whole hook.

use std::fs;
use std::path::{Path, PathBuf};

use super::{files, path};

/// The repository folder of the checkout that holds `folder`.
fn git_dir(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder
        .ancestors()
        .map(|folder| folder.join(".git"))
        .find(|path| path.exists())?;
    match fs::read_to_string(&dot_git) {
        Ok(link) => Some(dot_git.parent()?.join(link.strip_prefix("gitdir:")?.trim())),
        Err(_) => Some(dot_git),
    }
}

/// The branch that is checked out at `folder`.
pub fn branch(folder: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir(folder)?.join("HEAD")).ok()?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}

/// The top of the main checkout, from anywhere in it or in one of its worktrees.
pub fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let git_dir = git_dir(folder)?;
    let common = if git_dir.parent()?.ends_with("worktrees") {
        git_dir.parent()?.parent()?
    } else {
        &git_dir
    };
    common
        .ends_with(".git")
        .then(|| common.parent().map(Path::to_owned))?
}

/// The linked worktrees of the checkout whose top is `root`.
pub fn worktrees(root: &str) -> Vec<String> {
    let entries = files::entries(&Path::new(root).join(".git/worktrees"));
    let top = |entry: &PathBuf| {
        let link = fs::read_to_string(entry.join("gitdir")).ok()?;
        Some(path::resolve(
            &entry.to_string_lossy(),
            &format!("{}/..", link.trim()),
        ))
    };
    entries.iter().filter_map(top).collect()
}
