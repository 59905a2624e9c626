//! Keeps what the client gave each hook and what the hook answered, to compare with replay.

use std::fs;
use std::path::Path;

use anyhow::Result;
use dryhook::base::files;
use serde_json::Value;

/// Has two files for each run of a hook: `NAME` with its stdin, and `NAME.out` with its stdout.
const FOLDER: &str = "/tmp/rig/spied";

pub struct SpiedRun {
    pub payload: Value,
    pub stdout: String,
}

pub fn start() -> Result<()> {
    Ok(fs::create_dir_all(FOLDER)?)
}

/// A script that runs the command as a hook, and keeps its stdin and stdout. In a replay's
/// sandbox the folder cannot be written, so only live runs are kept.
pub fn around(command: &str) -> String {
    format!(
        r#"#!/bin/sh
hook() {{ {command}; }}
f=$(mktemp {FOLDER}/XXXXXX 2>/dev/null) || {{ hook "$@"; exit; }}
cat >$f
hook "$@" <$f >$f.out
code=$?
cat $f.out
exit $code
"#
    )
}

/// Every run so far, in no particular order.
pub fn runs() -> Result<Vec<SpiedRun>> {
    let entries = files::entries(Path::new(FOLDER));
    let inputs = entries.iter().filter(|path| path.extension().is_none());
    inputs.map(|input| read_run(input)).collect()
}

fn read_run(input: &Path) -> Result<SpiedRun> {
    Ok(SpiedRun {
        payload: serde_json::from_str(&files::read_existing(input)?).unwrap_or_default(),
        stdout: files::read_existing(&input.with_extension("out"))?,
    })
}
