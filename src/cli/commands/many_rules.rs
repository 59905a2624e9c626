//! Replaying several rules as if they were installed together, and the two reports that need no
//! more than that: `overlap` and `drift`.

use std::sync::Arc;

use anyhow::Result;

use crate::cli::args::{ManyRulesArgs, SessionArgs};
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::cli::rows::{DriftRow, OverlapRow};
use crate::cli::sessions;
use crate::replay::{Recording, ScriptPolicy};
use crate::report;
use crate::review::drift::Drift;
use crate::review::{self, Reviewed};
use crate::rule::Rule;
use crate::styled;
use crate::workspace::Workspace;

/// The rules that a command replays, and which of their scripts may run.
pub struct ChosenRules {
    pub rules: Vec<Arc<Rule>>,
    pub policy: ScriptPolicy,
}

impl ChosenRules {
    /// The rules that the arguments name, or else all drafts.
    pub fn load(workspace: &Workspace, args: &ManyRulesArgs) -> Result<Self> {
        let drafts = workspace.drafts(&args.rules.paths, &args.ids)?;
        let rules = workspace.rules(&drafts)?;

        let permission = ScriptPermission::of_choice(&args.rules.paths, &args.ids);
        let policy = script_policy(&rules, permission, &args.scripts, workspace.places())?;
        Ok(Self { rules, policy })
    }

    /// The result of each rule on the recording.
    pub fn review(&self, recording: &Recording) -> Vec<Reviewed> {
        review::review(&self.rules, recording, &self.policy)
    }

    /// Hands each chosen session to `sink`, with the result of each rule.
    pub fn replay(
        &self,
        workspace: &Workspace,
        args: &SessionArgs,
        mut sink: impl FnMut(&Recording, &[Reviewed]) -> Result<()> + Send,
    ) -> Result<Ending> {
        sessions::read(
            workspace,
            args,
            |recording| self.review(recording),
            |recording, results| sink(&recording, &results),
        )
    }
}

pub fn overlap(workspace: &Workspace, args: &ManyRulesArgs) -> Result<Ending> {
    let chosen = ChosenRules::load(workspace, args)?;

    let mut out = Output::new();
    chosen.replay(workspace, &args.listing.sessions, |recording, results| {
        let overlap = review::overlap::overlap(&chosen.rules, results, recording);
        match args.listing.format() {
            OutputFormat::Text => out.lines(&report::review::overlap(&overlap, recording))?,
            OutputFormat::Json => out.json(&OverlapRow::new(recording, &overlap))?,
        }
        Ok(())
    })
}

pub fn drift(workspace: &Workspace, args: &ManyRulesArgs) -> Result<Ending> {
    let chosen = ChosenRules::load(workspace, args)?;

    let mut drifts = vec![Drift::default(); chosen.rules.len()];
    let ending = chosen.replay(workspace, &args.listing.sessions, |recording, results| {
        for (index, rule) in chosen.rules.iter().enumerate() {
            drifts[index].add(rule, &results[index].replay, recording);
        }
        Ok(())
    })?;

    let mut out = Output::new();
    let mut silent = Vec::new();
    for (rule, drift) in chosen.rules.iter().zip(&drifts) {
        let is_silent = drift.0.iter().all(|band| band.firings == 0);
        match args.listing.format() {
            OutputFormat::Text if is_silent => silent.push(rule.id.as_str()),
            OutputFormat::Text => {
                out.lines(&report::review::drift(rule, drift))?;
                out.blank_line()?;
            }
            OutputFormat::Json => {
                for row in DriftRow::all(rule, drift) {
                    out.json(&row)?;
                }
            }
        }
    }
    if !silent.is_empty() {
        let ids = silent.join(", ");
        out.line(&styled!(Muted => format!("{ids}: no firing to chart")))?;
    }
    Ok(ending)
}
