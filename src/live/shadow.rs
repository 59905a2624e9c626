//! The log of what shadow rules would have done, one for each project.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::write_turn::{self, WriteTurn};
use crate::base::{files, git, hash, secrets, words};
use crate::facts::Facts;
use crate::places::Places;
use crate::protocol::Answer;
use crate::rule::Rule;

/// A longer log is set aside, in place of the one set aside before.
const MAX_BYTES: u64 = 2 << 20;
const SET_ASIDE: &str = "old";
const MAX_TEXT_LENGTH: usize = 300;

/// One line of the log.
#[derive(Serialize, Deserialize)]
pub struct ShadowEntry {
    pub time: String,
    pub rule: String,
    pub event: String,
    pub verdict: String,
    pub session: String,
    pub tool_use_id: Option<String>,
    /// The command or file, with secrets masked.
    pub about: String,
    pub message: String,
}

/// Logs the answer, unless it is a plain pass.
pub fn append(rule: &Rule, facts: &Facts, answer: &Answer, places: &Places) -> Result<()> {
    let event = facts.event;
    let Some((verdict, message)) = answer.verdict(event.kind) else {
        return Ok(());
    };
    let about = facts.calls().next().map(|call| call.summary());
    let entry = ShadowEntry {
        time: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
        rule: rule.id.clone(),
        event: event.kind.to_string(),
        verdict: verdict.name().into(),
        session: event.context.session_id.to_string(),
        tool_use_id: event.call().map(|call| call.id.clone()),
        about: fit_to_keep(&about.unwrap_or_default()),
        message: fit_to_keep(&message),
    };

    let path = file(places);
    append_line(&path, &(serde_json::to_string(&entry)? + "\n"))
        .with_context(|| format!("cannot write the shadow log {}", path.display()))
}

/// The project's log, oldest first.
pub fn read(places: &Places) -> Result<Vec<ShadowEntry>> {
    let path = file(places);
    let older = files::read(&path.with_extension(SET_ASIDE))?.unwrap_or_default();
    let newer = files::read(&path)?.unwrap_or_default();

    // A full disk can leave a torn line, which costs only itself.
    let lines = older.lines().chain(newer.lines());
    Ok(lines.flat_map(serde_json::from_str).collect())
}

/// A project's worktrees share its log.
fn file(places: &Places) -> PathBuf {
    let project = git::main_checkout(&places.project).unwrap_or(places.project.clone());
    let name = hash::of(&[&project.to_string_lossy()]);
    places.state.join(format!("shadow/{name:016x}.jsonl"))
}

fn fit_to_keep(text: &str) -> String {
    words::brief(&secrets::mask(text), MAX_TEXT_LENGTH)
}

fn is_full(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > MAX_BYTES)
}

fn append_line(path: &Path, line: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if is_full(path) {
        let _turn = WriteTurn::at_file(path, write_turn::BRIEF).map_err(io::Error::other)?;
        // A parallel hook may have set the log aside meanwhile, and that one must stay.
        if is_full(path) {
            fs::rename(path, path.with_extension(SET_ASIDE))?;
        }
    }

    let mut options = File::options();
    options.append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // One write, so that the lines of parallel hooks do not mix.
    options.open(path)?.write_all(line.as_bytes())
}
