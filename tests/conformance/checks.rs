//! What a scenario can require once the client has worked.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::isolation::PROJECT;
use crate::rig::{Rig, tag};
use crate::spy;

/// A firing, by what both a hook's payload and a row of `replay --json` say about it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct FiringId {
    rule: String,
    event: String,
    call: Option<String>,
}

impl FiringId {
    fn new(rule: &str, event: &Value, call: &Value) -> Self {
        // The payload of a batch names no single call, though replay does.
        let call = if event == "PostToolBatch" {
            None
        } else {
            call.as_str()
        };
        Self {
            rule: rule.into(),
            event: event.as_str().unwrap_or_default().into(),
            call: call.map(Into::into),
        }
    }
}

impl Rig {
    /// The scenarios' calls leave files behind, which show that they ran.
    pub fn has_files(&self, names: &[&str]) -> Result<()> {
        for name in names {
            ensure!(is_in_project(name), "{name}: the file is missing");
        }
        Ok(())
    }

    pub fn lacks_files(&self, names: &[&str]) -> Result<()> {
        for name in names {
            ensure!(!is_in_project(name), "{name}: the file is there");
        }
        Ok(())
    }

    /// The messages of these rules reached the model.
    pub fn model_heard(&self, ids: &[&str]) -> Result<()> {
        for id in ids {
            ensure!(
                self.model.has_heard(&tag(id)),
                "{id}: the model was not told"
            );
        }
        Ok(())
    }

    pub fn model_never_heard(&self, ids: &[&str]) -> Result<()> {
        for id in ids {
            ensure!(!self.model.has_heard(&tag(id)), "{id}: the model was told");
        }
        Ok(())
    }

    pub fn user_saw(&self, text: &str) -> Result<()> {
        ensure!(
            self.user.printed.contains(text),
            "the user was not shown `{text}`"
        );
        Ok(())
    }

    /// The user was asked to permit one call, with this input, and no other.
    pub fn user_was_asked_about(&self, input: Value) -> Result<()> {
        let asked = &self.user.asked;
        ensure!(*asked == [input], "asked {asked:?}");
        Ok(())
    }

    /// Replaying the transcripts gives the firings that happened live, and each rule fired as
    /// often as expected. That is written `id=count id=count`, for all rules as they were added.
    pub fn replay_agrees(&self, expected: &str) -> Result<()> {
        let live = self.live_firings()?;
        let replayed = self.replayed_firings()?;
        ensure!(
            live == replayed,
            "replay and live disagree:\n  live   {live:?}\n  replay {replayed:?}"
        );

        let mut counts = Vec::new();
        for id in self.rule_ids() {
            let count = live.iter().filter(|firing| firing.rule == *id).count();
            counts.push(format!("{id}={count}"));
        }
        let counts = counts.join(" ");
        ensure!(counts == expected, "expected {expected}\n     got {counts}");
        self.status_finds_no_fault()
    }

    /// Where the live hook and replay agree, `status` must see that from the transcripts alone.
    fn status_finds_no_fault(&self) -> Result<()> {
        for row in self.rows("status --all --json")? {
            ensure!(row["type"] != "disagreement", "status sees {row}");
        }
        Ok(())
    }

    /// The rows that dryhook prints, for arguments that ask for JSON.
    pub fn rows(&self, args: &str) -> Result<Vec<Value>> {
        let stdout = self.dryhook(args)?;
        stdout
            .lines()
            .map(|line| Ok(serde_json::from_str(line)?))
            .collect()
    }

    fn live_firings(&self) -> Result<Vec<FiringId>> {
        let mut firings = Vec::new();
        for run in spy::runs()? {
            let event = &run.payload["hook_event_name"];
            for id in self.rule_ids() {
                if run.stdout.contains(&tag(id)) {
                    firings.push(FiringId::new(id, event, &run.payload["tool_use_id"]));
                }
            }
        }
        firings.sort();
        Ok(firings)
    }

    fn replayed_firings(&self) -> Result<Vec<FiringId>> {
        let mut firings = Vec::new();
        for row in self.rows("replay --all --json --run-scripts")? {
            // A command that only changes files gives no reply live.
            if row["verdict"] == "change" {
                continue;
            }
            let rule = row["rule"].as_str().unwrap_or_default();
            firings.push(FiringId::new(rule, &row["event"], &row["tool_use_id"]));
        }
        firings.sort();
        Ok(firings)
    }
}

fn is_in_project(name: &str) -> bool {
    Path::new(PROJECT).join(name).exists()
}
