//! The scenarios for Codex and Copilot CLI. Their transcripts are not read, so there is no replay
//! to compare with: each scenario checks the files, and what the model was told.

mod app_server;
mod codex;
mod copilot;
mod model;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dryhook::base::files;

use crate::isolation::{BIN, PROJECT};
use crate::rig::{Rig, Scenario, tag};
use model::ResponsesModel;

pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("codex-rules", codex::rules),
    Scenario::new("codex-code-mode", codex::code_mode),
    Scenario::new("codex-rewrite-still-asks", codex::rewrite_still_asks),
    Scenario::new("codex-trust", codex::trust),
    Scenario::new("codex-scopes", codex::scopes),
    Scenario::new("codex-troubles", codex::troubles),
    Scenario::new("copilot-rules", copilot::rules),
    Scenario::new("copilot-patch", copilot::patch),
    Scenario::new("copilot-troubles", copilot::troubles),
];

/// The same rules for both clients. The gate wants `check.sh` to pass, which it never does.
fn add_rules(rig: &mut Rig) -> Result<()> {
    rig.file("check.sh", "#!/bin/sh\nexit 3\n")?;
    rig.file("generated/kept", "one\n")?;
    rig.file("src/notes", "one\n")?;
    rig.file(".env", "KEY=secret-value\n")?;

    let before = "PreToolUse";
    rig.rule("generated", before, "block", "when.writes = 'generated/'")?;
    rig.rule("content", before, "block", "when.content = 'FIXME'")?;
    rig.rule("reads", before, "block", "when.reads = '.env'")?;
    rig.rule("ask", before, "ask", "when.runs = 'touch asked'")?;
    let replace = "replace = { field = 'command', pattern = 'original', with = 'rewritten' }";
    let rewrite = format!("{replace}\nwhen.runs = 'touch original'");
    rig.rule("rewrite", before, "rewrite", &rewrite)?;

    let failure = "when.output = 'Exit code 3'";
    rig.rule("failure", "PostToolUseFailure", "remind", failure)?;
    let gate = "max_blocks = 2\n\
        when.seen = { writes = 'src/', since = { runs = 'check.sh', failed = false } }";
    rig.rule("gate", "Stop", "block", gate)
}

/// Requires that each rule's message has reached the model so many times.
fn require_heard(model: &ResponsesModel, expected: &[(&str, usize)]) -> Result<()> {
    for (id, times) in expected {
        // Codex escapes the brackets of a tag where it hands on a Stop's block.
        let heard = model.times_heard(&tag(id)) + model.times_heard(&format!("&lt;{id}&gt;"));
        ensure!(
            heard == *times,
            "the model heard {id} {heard} times, not {times}: {}",
            model.conversation()
        );
    }
    Ok(())
}

fn require_files(present: &[&str], absent: &[&str]) -> Result<()> {
    for file in present {
        ensure!(Path::new(PROJECT).join(file).exists(), "{file} is missing");
    }
    for file in absent {
        ensure!(!Path::new(PROJECT).join(file).exists(), "{file} was made");
    }
    Ok(())
}

fn break_lock(rig: &Rig) -> Result<()> {
    rig.shell("sed -i '2i <<<<<<< HEAD' .claude/dryhook.lock")?;
    Ok(())
}

fn uninstall_dryhook() -> Result<()> {
    Ok(std::fs::remove_file(format!("{BIN}/dryhook"))?)
}

/// The entry of a folder whose name begins so. npm names a client's package after the machine.
fn entry_starting(folder: &Path, prefix: &str) -> Result<PathBuf> {
    let mut entries = files::entries(folder).into_iter();
    let found = entries.find(|entry| files::stem(entry).starts_with(prefix));
    found.with_context(|| format!("{} has no {prefix}*", folder.display()))
}
