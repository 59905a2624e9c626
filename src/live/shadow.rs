//! The log of what shadow rules would have done, one for each project.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::{files, hash, secrets, words};
use crate::facts::Facts;
use crate::places::Places;
use crate::protocol::Answer;
use crate::rule::Rule;

/// A longer log is set aside, in place of the one set aside before.
const MAX_BYTES: u64 = 2 << 20;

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

fn file(places: &Places) -> PathBuf {
    let project =
        crate::base::git::main_checkout(&places.project).unwrap_or(places.project.clone());
    places.state.join(format!(
        "shadow/{:016x}.jsonl",
        hash::of(&[&project.to_string_lossy()])
    ))
}

pub fn append(rule: &Rule, facts: &Facts, answer: &Answer, places: &Places) -> Result<()> {
    let event = facts.event;
    let Some((verdict, message)) = answer.verdict(event.kind) else {
        return Ok(());
    };
    let short = |text: &str| words::brief(&secrets::mask(text), 300);
    let entry = ShadowEntry {
        time: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
        rule: rule.id.clone(),
        event: event.kind.to_string(),
        verdict: verdict.name().into(),
        session: event.context.session_id.to_string(),
        tool_use_id: event.call().map(|call| call.id.clone()),
        about: facts
            .calls()
            .next()
            .map(|call| short(&call.summary()))
            .unwrap_or_default(),
        message: short(&message),
    };
    let (path, line) = (file(places), serde_json::to_string(&entry)? + "\n");
    let append = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            fs::rename(&path, path.with_extension("old"))?;
        }
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options
            .append(true)
            .create(true)
            .open(&path)?
            .write_all(line.as_bytes())
    };
    append().with_context(|| format!("cannot write the shadow log {}", path.display()))
}

/// The project's log, oldest first.
pub fn read(places: &Places) -> Result<Vec<ShadowEntry>> {
    let path = file(places);
    let text = files::read(&path.with_extension("old"))?.unwrap_or_default()
        + &files::read(&path)?.unwrap_or_default();
    Ok(text
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect())
}
