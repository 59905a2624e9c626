//! All tests of the whole program, in one binary to keep link time down.
//!
//! Most run the real binary in a `Scratch` project, on a session that a `Story` makes up.
//! Those that need `sh`, links, signals or a pseudo-terminal are left out on Windows, where their
//! helpers then go unused.

#![cfg_attr(windows, allow(dead_code, unused_imports))]

#[cfg(unix)]
#[path = "../support/pty.rs"]
mod pty;
#[path = "../support/scratch.rs"]
mod scratch;
#[path = "../support/story.rs"]
mod story;

mod activity;
mod agreement;
mod codex;
mod copilot;
mod coverage;
mod docs;
mod doctor;
mod event_limits;
mod export;
mod gates;
mod if_filters;
mod learning;
mod live;
mod long_sessions;
mod mishaps;
mod obstacles;
mod other_transcripts;
mod path_case;
mod properties;
mod protocol;
mod replies;
mod review;
mod rules;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod shells;
mod status;
mod stored;
mod transcripts;
#[cfg(unix)]
mod tui;
mod unheard;
mod windows;

use std::fs;
use std::path::{Path, PathBuf};

use dryhook::base::files;
use dryhook::protocol::Event;
use dryhook::protocol::payload::Payload;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use scratch::Scratch;
use story::Story;

fn scratch() -> Scratch {
    Scratch::with_binary(env!("CARGO_BIN_EXE_dryhook").as_ref())
}

/// A scratch project with the transcript `s.jsonl`, in which one turn runs the commands.
fn scratch_with_session(commands: &[&str]) -> Scratch {
    let scratch = scratch();
    Story::of_commands(&scratch, commands).save(&scratch);
    scratch
}

/// A scratch project in which this one rule is installed.
fn scratch_with_exported(rule: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("rule", rule);
    scratch.export();
    scratch
}

/// A rule on PreToolUse that blocks, with the given conditions. Those start on line 4.
fn blocking(conditions: &str) -> String {
    format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n{conditions}\n")
}

/// The event that a hook reads from this payload.
fn event_of(payload: &str) -> Event {
    let payload = Payload::parse(payload).unwrap();
    payload.into_event("/tmp/demo/home").unwrap().unwrap()
}

fn in_repository(path: &str) -> PathBuf {
    files::real(env!("CARGO_MANIFEST_DIR")).unwrap().join(path)
}

/// A path as one word of the arguments of `Scratch::run`.
fn as_argument(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into()
}

/// The text of a file in `tests/data`.
fn data(name: &str) -> String {
    fs::read_to_string(in_repository("tests/data").join(name)).unwrap()
}

/// The rows of a JSONL file in `tests/data`.
fn data_rows(name: &str) -> Vec<Value> {
    data(name)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The files in a folder, at any depth, by name.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .map(DirEntry::into_path)
        .filter(|path| path.is_file())
        .collect()
}
