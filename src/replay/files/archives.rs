//! Copies of a file from before a session's first change to it, kept outside the transcript.
//! They are only candidates, which the records have to confirm.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use crate::base::git;
use crate::transcript::{Session, Step};

/// What Claude Code saved for `/rewind`, in the folder beside that of its transcripts.
pub fn backup(session: &Session, file: &str) -> Option<String> {
    let claude = session.files.first()?.ancestors().nth(3)?;
    let hash = format!("{:x}", Sha256::digest(file));
    let folder = claude.join("file-history").join(&*session.id);
    fs::read_to_string(folder.join(format!("{}@v1", &hash[..16]))).ok()
}

/// The file in the last commit before the step on its branch, if the checkout is still here.
pub fn committed(step: &Step, file: &str) -> Option<String> {
    let top = git::checkout(Path::new(file))?.top;
    let name = Path::new(file).strip_prefix(&top).ok()?.to_str()?;
    let before = format!("--min-age={}", step.time / 1000);

    // A branch that has been merged since is often gone, and its commits are on the current one.
    let branch = step
        .branch
        .as_ref()
        .map(|name| format!("refs/heads/{name}"));
    let mut starts = [branch.as_deref(), Some("HEAD")].into_iter().flatten();
    let commit =
        starts.find_map(|start| ask_git(&top, &["rev-list", "-1", &before, start, "--"]))?;
    ask_git(
        &top,
        &["cat-file", "blob", &format!("{}:{name}", commit.trim())],
    )
}

fn ask_git(top: &str, args: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(["-C", top])
        .args(args)
        // A partial clone would fetch what it lacks.
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    (output.status.success() && !text.is_empty()).then_some(text)
}
