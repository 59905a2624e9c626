//! The little that is needed from a repository.
//!
//! It is read from the repository's files, because starting git takes milliseconds. A linked
//! worktree has a `.git` file that points at `.git/worktrees/NAME` in the main checkout, and that
//! folder has a `gitdir` file that points back.

use std::fs;
use std::path::{Path, PathBuf};

use super::{files, path};

/// The branch that is checked out at `folder`.
pub fn branch(folder: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir(folder)?.join("HEAD")).ok()?;
    let name = head.trim().strip_prefix("ref: refs/heads/")?;
    Some(name.into())
}

/// The top of the main checkout, from anywhere in it or in one of its worktrees.
pub fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let git_dir = git_dir(folder)?;
    let parent = git_dir.parent()?;
    let shared_dir = if parent.ends_with("worktrees") {
        parent.parent()?
    } else {
        &git_dir
    };

    // The folder of a submodule or of a bare repository does not lie at the top of a checkout.
    if !shared_dir.ends_with(".git") {
        return None;
    }
    shared_dir.parent().map(Path::to_owned)
}

/// The linked worktrees of the checkout whose top is `root`.
pub fn worktrees(root: &str) -> Vec<String> {
    files::entries(&Path::new(root).join(".git/worktrees"))
        .iter()
        .filter_map(|git_dir| worktree_top(git_dir))
        .collect()
}

/// The top of the worktree that a folder in `.git/worktrees` belongs to.
fn worktree_top(git_dir: &Path) -> Option<String> {
    let dot_git = fs::read_to_string(git_dir.join("gitdir")).ok()?;
    let top = format!("{}/..", dot_git.trim());
    Some(path::resolve(&git_dir.to_string_lossy(), &top))
}

/// The repository folder of the checkout that holds `folder`.
fn git_dir(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder
        .ancestors()
        .map(|folder| folder.join(".git"))
        .find(|path| path.exists())?;

    // Where `.git` cannot be read as a file, it is the folder itself.
    let Ok(pointer) = fs::read_to_string(&dot_git) else {
        return Some(dot_git);
    };
    let target = pointer.strip_prefix("gitdir:")?.trim();
    Some(dot_git.parent()?.join(target))
}
