//! `near` and `respell`, which look for what a rule lets through: among the recorded events, and
//! among made-up spellings of a command.

use anyhow::{Result, ensure};

use super::one_rule::NamedRule;
use crate::author::respell::{self, Spelling};
use crate::cli::args::{OneRuleArgs, RespellArgs};
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::{NearMissRow, SpellingRow};
use crate::cli::sessions;
use crate::replay::{Recording, replay_one};
use crate::report::{self, Line};
use crate::review::near::{NearMiss, NearMissFinder};
use crate::styled;
use crate::workspace::Workspace;

pub fn near(workspace: &Workspace, args: &OneRuleArgs) -> Result<Ending> {
    let NamedRule { rule, policy, .. } =
        NamedRule::load(workspace, &args.rule, &args.rules, &args.scripts)?;
    let finder = NearMissFinder::of(&rule);

    let mut out = Output::new();
    sessions::read(
        workspace,
        &args.listing.sessions,
        |recording| finder.near_misses(&replay_one(&rule, recording, &policy), recording),
        |recording, misses| {
            // The finder ran before it was known which steps repeat an earlier session.
            for miss in misses.iter().filter(|miss| recording.is_own(miss.step)) {
                match args.listing.format() {
                    OutputFormat::Text => out.lines(&near_miss_lines(&recording, miss))?,
                    OutputFormat::Json => out.json(&NearMissRow::new(&rule, &recording, miss))?,
                }
            }
            Ok(())
        },
    )
}

fn near_miss_lines(recording: &Recording, miss: &NearMiss) -> [Line; 2] {
    let step = report::replay::step(recording, miss.step, 90);
    let place = report::replay::place(recording, miss.step);
    [
        step.then(styled!(Muted => format!("  {place}"))),
        styled!(Suspect => format!("  ≈ {}", miss.reason)),
    ]
}

/// A spelling that gets through is a finding.
pub fn respell(workspace: &Workspace, args: &RespellArgs) -> Result<Ending> {
    let NamedRule { rule, policy, .. } =
        NamedRule::load(workspace, &args.rule, &args.rules, &args.scripts)?;
    let spellings = respell::of_command(&rule, &args.command, workspace.wrappers(), &policy);

    // The first spelling is the command itself.
    ensure!(
        spellings.first().is_some_and(|plain| !gets_through(plain)),
        "{} does not catch this command as it is",
        rule.id
    );

    let mut out = Output::new();
    match args.output.format() {
        OutputFormat::Text => out.lines(&report::review::spellings(&spellings))?,
        OutputFormat::Json => {
            for spelling in &spellings {
                out.json(&SpellingRow::new(spelling))?;
            }
        }
    }
    Ok(Ending::findings_if(spellings.iter().any(gets_through)))
}

fn gets_through(spelling: &Spelling) -> bool {
    spelling.is_caught == Some(false)
}
