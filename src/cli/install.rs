//! The commands about what is installed: `export`, `remove`, `on`, `off`, `shadow` and `doctor`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::args::{Export, Target};
use super::output::{Output, tell};
use super::rules::report_tests;
use super::{Ending, Run};
use crate::places::Places;
use crate::protocol::EventKind;
use crate::report::{self, Line};
use crate::rule::config::Config;
use crate::rule::config::Switch;
use crate::rule::drafts;
use crate::settings::export::{self, ExportOptions};
use crate::settings::{Plan, doctor};
use crate::{live, styled};

pub fn export(run: &Run, args: &Export) -> Result<Ending> {
    let (mut out, places, scope) = (Output::new(), &run.places, args.target.scope);
    let is_complete = args.ids.is_empty() && args.rules.paths.is_empty();
    let drafts = match is_complete {
        true => export::default_drafts(drafts::load(&[], places)?, scope, places)?,
        false => run.drafts(&args.rules.paths, &args.ids)?,
    };
    let rules = run.rules(&drafts)?;
    let options = ExportOptions {
        scope,
        shadow: args.shadow,
        docs: args.docs,
        is_complete,
        min_client: args.min_client,
    };
    if args.check {
        let differences = export::differences(&rules, options, places)?;
        out.lines(
            &differences
                .iter()
                .map(|difference| styled!(Bad => "✗ ", Plain => difference))
                .collect::<Vec<_>>(),
        )?;
        out.line(&if differences.is_empty() {
            styled!(Good => "✓ What is installed is what the drafts say.")
        } else {
            styled!(Muted => "Run `dryhook export`.")
        })?;
        return Ending::findings_if(!differences.is_empty());
    }
    ensure!(
        !rules.is_empty(),
        "there are no drafts for {} scope; start one with `dryhook new NAME`, or name a rule",
        scope.name()
    );
    let plan = export::install(&rules, options, places)?;
    // Installing a script unasked is more than replaying it.
    let scripts = run.scripts(
        &rules,
        !is_complete || (args.target.yes && !args.target.dry_run),
        &args.scripts,
    )?;
    if !report_tests(run, &drafts, &rules, &scripts, &mut out)? {
        tell("error: a test fails, so nothing was exported");
        return Ok(Ending::Findings);
    }
    // A plain yes covers clients of version 1. Shutting out a more recent one has to be said in so many words.
    let is_recent =
        |(version, _): &(_, _)| Some(*version) > EventKind::PostToolUseFailure.needs_client();
    if let Some((version, event)) = plan
        .raises_client
        .filter(|needed| is_recent(needed) && args.target.yes && !args.target.dry_run)
    {
        bail!(
            "these rules need {event}. A Claude Code before {version} would drop the whole settings file over it, deny rules \
             included. If nobody on the team has one, pass --min-client {version}; or else use --scope local"
        );
    }
    let undo = format!("To undo it: dryhook remove --scope {}", scope.name());
    carry_out(
        &plan,
        &args.target,
        places,
        &mut out,
        &format!("Exported. {undo}"),
    )
}

pub fn remove(ids: &[String], target: &Target) -> Result<Ending> {
    let places = Places::here()?;
    carry_out(
        &export::remove(ids, target.scope, &places)?,
        target,
        &places,
        &mut Output::new(),
        "Removed. The drafts are still there.",
    )
}

fn carry_out(
    plan: &Plan,
    target: &Target,
    places: &Places,
    out: &mut Output,
    done: &str,
) -> Result<Ending> {
    out.lines(&report::changes::plan(plan, places))?;
    let last = match () {
        _ if plan.changes.is_empty() => {
            styled!(Muted => format!("There is nothing to change in {} scope.", target.scope.name()))
        }
        _ if target.dry_run => styled!(Muted => "A dry run: nothing was changed."),
        _ if target.yes || out.confirm("\nMake these changes?", "--yes")? => {
            plan.apply()?;
            styled!(Good => done)
        }
        _ => styled!(Muted => "Nothing was changed."),
    };
    out.lines(&[Line::default(), last])?;
    Ok(Ending::Fine)
}

pub fn switch(run: &Run, id: &str, on: bool) -> Result<Ending> {
    let installed = export::installed(&run.places)?;
    match installed.iter().find(|(_, locked)| locked.id == id) {
        _ if on => {}
        Some((_, locked)) => ensure!(
            locked.to_rule()?.plain_script().is_none(),
            "Claude Code runs {id} itself, so dryhook cannot switch it off"
        ),
        None => drop(run.drafts(&[], &[id.into()])?),
    }
    let switch = if on { Switch::On } else { Switch::Off };
    Config::switch(&run.places, id, switch)?;
    let file = run.places.show(&Config::user_file(&run.places));
    Output::new().line(
        &styled!(Plain => format!("{id} is {} for you ({file}).", if on { "on" } else { "off" })),
    )?;
    Ok(Ending::Fine)
}

pub fn shadow(as_json: bool) -> Result<Ending> {
    let (entries, mut out) = (live::shadow::read(&Places::here()?)?, Output::new());
    match as_json {
        true => entries
            .iter()
            .try_for_each(|entry| out.json(&json!(entry)))?,
        false => out.lines(&report::findings::shadow(&entries))?,
    }
    Ok(Ending::Fine)
}

pub fn doctor(file: Option<&Path>, as_json: bool) -> Result<Ending> {
    let (places, mut out) = (Places::here()?, Output::new());
    let findings = doctor::examine(file, &places)?;
    if !as_json {
        out.lines(&report::findings::doctor(&findings, &places))?;
    }
    for finding in findings.iter().filter(|_| as_json) {
        out.json(&json!({
            "code": finding.code,
            "severity": finding.severity.name(),
            "file": finding.file.to_string_lossy(),
            "line": finding.line,
            "message": finding.message(),
        }))?;
    }
    Ending::findings_if(!findings.is_empty())
}
