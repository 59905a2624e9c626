//! All tests of the whole program, in one binary to keep link time down.

#[path = "../support/pty.rs"]
mod pty;
#[path = "../support/scratch.rs"]
mod scratch;
#[path = "../support/story.rs"]
mod story;

mod docs;
mod doctor;
mod export;
mod live;
mod properties;
mod protocol;
mod review;
mod rules;
mod scripts;
mod transcripts;
mod tui;

use std::path::{Path, PathBuf};

fn scratch() -> scratch::Scratch {
    scratch::Scratch::with_binary(env!("CARGO_BIN_EXE_dryhook").as_ref())
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn data(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/data").join(name)).unwrap()
}

/// A rule on PreToolUse that blocks, with the given conditions.
fn blocking(conditions: &str) -> String {
    format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n{conditions}\n")
}
