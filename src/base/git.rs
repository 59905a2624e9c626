//! The little that is needed from a repository.
//!
//! It is read from the repository's files, because starting git takes milliseconds. A linked
//! worktree has a `.git` file that points at `.git/worktrees/NAME` in the main checkout, and that
//! folder has a `gitdir` file that points back.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::{files, path};

/// What `HEAD` names in a repository that keeps its references in tables.
const REFTABLE_HEAD: &str = ".invalid";

/// A working tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkout {
    pub top: String,
    /// It was made with `git worktree add`.
    pub is_linked: bool,
}

impl Checkout {
    pub fn main(top: String) -> Self {
        Self {
            top,
            is_linked: false,
        }
    }

    pub fn linked(top: String) -> Self {
        Self {
            top,
            is_linked: true,
        }
    }
}

/// The innermost checkout that holds a path, which need not exist.
pub fn checkout(path: &Path) -> Option<Checkout> {
    let path = files::native(path);
    let top = path
        .ancestors()
        .find(|folder| folder.join(".git").exists())?;
    let above_git_dir = git_dir(top).and_then(|dir| dir.parent().map(Path::to_owned));
    Some(Checkout {
        top: path::normal(&top.to_string_lossy()),
        is_linked: above_git_dir.is_some_and(|dir| dir != top && dir.ends_with("worktrees")),
    })
}

/// The branch that is checked out at `folder`.
pub fn branch(folder: &Path) -> Option<String> {
    match branch_in_head(&git_dir(folder)?)? {
        name if name == REFTABLE_HEAD => ask_for_branch(folder),
        name => Some(name),
    }
}

/// When the checkout at `top` last changed its branch, or a later time.
pub fn last_switched(top: &Path) -> Option<SystemTime> {
    let git_dir = git_dir(top).filter(|_| files::native(top).join(".git").exists())?;
    // Tables hold the head too, and are written for every commit.
    let file = match branch_in_head(&git_dir).as_deref() {
        Some(REFTABLE_HEAD) => "reftable/tables.list",
        _ => "HEAD",
    };
    git_dir.join(file).metadata().ok()?.modified().ok()
}

fn branch_in_head(git_dir: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}

/// Only git reads its tables. This command runs nothing that a repository can configure.
fn ask_for_branch(folder: &Path) -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(files::native(folder))
        .args(["symbolic-ref", "--quiet", "HEAD"]);
    let printed = String::from_utf8(git.output().ok()?.stdout).ok()?;
    Some(printed.trim().strip_prefix("refs/heads/")?.into())
}

/// Whether git has the file as executable, and so checks it out as that on Unix. A file that git
/// does not know is not.
pub fn is_tracked_as_executable(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
        return false;
    };
    let mut git = Command::new("git");
    // A repository can configure a program as its monitor.
    git.current_dir(folder)
        .args(["-c", "core.fsmonitor=false", "--literal-pathspecs"])
        .args(["ls-files", "--stage", "--"])
        .arg(name);
    git.output()
        .is_ok_and(|listed| listed.stdout.starts_with(b"100755 "))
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
    files::entries(&files::native(root).join(".git/worktrees"))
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
    let dot_git = files::native(folder)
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_index_tells_what_is_executable() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["gate.sh", "plain.sh", "new.sh"] {
            files::create(&folder.path().join(name), "#!/bin/sh\n").unwrap();
        }
        for args in ["init", "add --chmod=+x gate.sh", "add --chmod=-x plain.sh"] {
            let mut git = Command::new("git");
            git.env_clear().current_dir(&folder).args(args.split(' '));
            assert!(git.output().unwrap().status.success());
        }

        for (name, expected) in [("gate.sh", true), ("plain.sh", false), ("new.sh", false)] {
            let file = folder.path().join(name);
            assert_eq!(is_tracked_as_executable(&file), expected, "{name}");
        }
    }
}
