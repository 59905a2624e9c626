//! `export`, `remove`, `on` and `off`, which change what is in force.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::test;
use crate::base::write_turn::WriteTurn;
use crate::cli::args::{ExportArgs, OtherClient, RemoveArgs, TargetArgs};
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat, tell};
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::places::Places;
use crate::protocol::EventKind;
use crate::rule::config::{Config, Switch};
use crate::rule::{Rule, drafts};
use crate::settings::client_gaps;
use crate::settings::codex::CodexChoice;
use crate::settings::export::{self, ExportOptions};
use crate::settings::{self, ClientNeed, Lock, Plan, Scope, ScopeFiles, StaleFile, Subfolders};
use crate::workspace::{SubfolderSessions, Workspace};
use crate::{report, script, styled};

pub fn export(workspace: &Workspace, args: &ExportArgs) -> Result<Ending> {
    let places = workspace.places();
    let scope = args.target.scope;
    let mut options = export_options(args);
    ensure!(
        scope == Scope::Project || options.subfolders == Subfolders::AsBefore,
        "--subfolders and --no-subfolders are for project scope"
    );
    ensure!(
        !(args.no_codex && options.codex == CodexChoice::Registered),
        "--no-codex cannot be used with --client codex"
    );
    let drafts = if options.replaces_all {
        export::default_drafts(drafts::load(&[], places)?, scope, places)?
    } else {
        workspace.drafts(&args.rules.paths, &args.ids)?
    };
    let rules = workspace.rules(&drafts)?;

    if args.check {
        return check_installation(&rules, options, places);
    }
    ensure!(
        !rules.is_empty(),
        "there are no drafts for {} scope; start one with `dryhook new NAME`, or name a rule",
        scope.name()
    );
    options.recent_client = workspace.recent_client();
    // An export that is refused fails here, before any test or question.
    let plan = export::install(&rules, options, places)?;

    let policy = script_policy(&rules, permission_for_tests(args), &args.scripts, places)?;
    let tests = test::run_and_print(workspace, &drafts, &rules, &policy, OutputFormat::Text)?;
    if tests == Ending::Findings {
        tell("error: a test fails, so nothing was exported");
        return Ok(Ending::Findings);
    }

    if args.target.changes_unasked() {
        ensure_no_recent_client_is_shut_out(&plan)?;
    }
    let mut sessions = SubfolderSessions::default();
    if scope == Scope::Project {
        sessions = workspace.subfolder_sessions();
        if takes_subfolder_offer(sessions, args, places)? {
            options.subfolders = Subfolders::Reached;
        }
    }

    // Another export may have been made while the tests ran, so the plan is made anew.
    let _turn = turn_unless_asking(&args.target, places)?;
    let mut plan = export::install(&rules, options, places)?;
    plan.warnings.extend(sessions.warning());
    if args.client.contains(&OtherClient::Copilot) {
        let note = "Copilot CLI needs no registration: \
                    it runs the project's settings in a folder that you have trusted in it";
        plan.notes.push(note.into());
        plan.warnings.extend(client_gaps::of_copilot(&rules));
    }

    let done = format!(
        "Exported. To undo it: dryhook remove --scope {}",
        scope.name()
    );
    carry_out(&plan, &args.target, places, &done)
}

/// The turn that lasts from planning to writing. Nobody is kept waiting for a person's answer; a
/// plan that has gone stale by then is refused.
fn turn_unless_asking(target: &TargetArgs, places: &Places) -> Result<Option<WriteTurn>> {
    if !target.changes_unasked() {
        return Ok(None);
    }
    target.scope.take_turn(places).map(Some)
}

fn export_options(args: &ExportArgs) -> ExportOptions {
    ExportOptions {
        scope: args.target.scope,
        shadow: args.shadow,
        docs: args.docs,
        replaces_all: args.ids.is_empty() && args.rules.paths.is_empty(),
        min_client: args.min_client,
        recent_client: None,
        subfolders: if args.subfolders {
            Subfolders::Reached
        } else if args.no_subfolders {
            Subfolders::LeftOut
        } else {
            Subfolders::AsBefore
        },
        codex: if args.client.contains(&OtherClient::Codex) {
            CodexChoice::Registered
        } else if args.no_codex {
            CodexChoice::LeftOut
        } else {
            CodexChoice::AsBefore
        },
    }
}

/// Tells of the sessions that the project's settings miss, and asks whether to reach such ones.
fn takes_subfolder_offer(
    sessions: SubfolderSessions,
    args: &ExportArgs,
    places: &Places,
) -> Result<bool> {
    if sessions.reachable == 0 || export::reaches_subfolders(places) {
        return Ok(false);
    }

    let mut out = Output::new();
    out.line(&styled!(Warn => "note: ", Plain => sessions.offer()))?;
    if args.no_subfolders {
        return Ok(false);
    }
    // Where nobody is asked, the plan shows what --yes would do.
    if args.subfolders || args.target.yes || args.target.dry_run || !io::stdin().is_terminal() {
        return Ok(true);
    }
    out.confirm("Reach such sessions too?", "--subfolders")
}

fn permission_for_tests(args: &ExportArgs) -> ScriptPermission {
    // Where no script can be tested, one of them must not keep all rules from being exported.
    if script::ensure_scripts_replay().is_err() {
        return ScriptPermission::AgreedOnly;
    }
    // To have a script installed unasked is to allow more than running its tests.
    if args.target.changes_unasked() {
        return ScriptPermission::All;
    }
    ScriptPermission::of_choice(&args.rules.paths, &args.ids)
}

/// `export --check`: each way in which the installation differs from the rules is a finding.
fn check_installation(
    rules: &[Arc<Rule>],
    options: ExportOptions,
    places: &Places,
) -> Result<Ending> {
    let check = settings::check_installation(rules, options, places)?;

    let mut out = Output::new();
    let mut faults = check.of_rules.clone();
    faults.extend(check.obstacles.iter().map(|found| found.located(places)));
    let mut lacks = 0;
    for stale in &check.of_files {
        if let StaleFile::Relay(what) = stale {
            let note = format!("{what}; `dryhook export` brings it up to date");
            out.line(&styled!(Warn => "note: ", Plain => note))?;
        } else {
            lacks += usize::from(matches!(stale, StaleFile::Lacking(_)));
            faults.push(stale.text().into());
        }
    }

    if faults.is_empty() {
        out.line(&styled!(Good => "✓ What is installed is what the drafts say."))?;
        return Ok(Ending::Fine);
    }
    for fault in &faults {
        out.line(&styled!(Bad => "✗ ", Plain => fault))?;
    }
    let mut of_files = check.of_files.iter();
    let advice = if !check.obstacles.is_empty() {
        "No rule runs until that is corrected."
    } else if of_files.any(|stale| matches!(stale, StaleFile::Damaged(_))) {
        "Correct or delete the damaged file, then run `dryhook export`."
    } else if lacks == faults.len() {
        "The lock is current, and only the registration lacks this. `dryhook export` adds it."
    } else {
        "Run `dryhook export`."
    };
    out.line(&styled!(Muted => advice))?;
    Ok(Ending::Findings)
}

/// `--yes` is enough to leave behind the clients that lack PostToolUseFailure, which are very old.
/// Shutting out a more recent one has to be said in so many words, with `--min-client`.
fn ensure_no_recent_client_is_shut_out(plan: &Plan) -> Result<()> {
    let covered_by_yes = EventKind::PostToolUseFailure.needs_client();
    if let Some(ClientNeed { version, event }) = plan.raises_client
        && Some(version) > covered_by_yes
    {
        bail!(
            "these rules need {event}. A Claude Code before {version} would drop the whole \
             settings file over it, deny rules included. If nobody on the team has one, pass \
             --min-client {version}; or else use --scope local"
        );
    }
    Ok(())
}

pub fn remove(places: &Places, args: &RemoveArgs) -> Result<Ending> {
    let _turn = turn_unless_asking(&args.target, places)?;
    let plan = export::remove(&args.ids, args.target.scope, places)?;
    let done = if plan.is_partial {
        "Done only in part: what the warnings name still runs."
    } else {
        "Removed. The drafts are still there."
    };
    carry_out(&plan, &args.target, places, done)
}

/// Shows the plan, and applies it if the user agrees. `done` is the message for that case.
fn carry_out(plan: &Plan, target: &TargetArgs, places: &Places, done: &str) -> Result<Ending> {
    let mut out = Output::new();
    out.lines(&report::changes::plan(plan, places))?;

    let conclusion = if plan.changes.is_empty() {
        let scope = target.scope.name();
        styled!(Muted => format!("There is nothing to change in {scope} scope."))
    } else if target.dry_run {
        styled!(Muted => "A dry run: nothing was changed.")
    } else if target.yes || out.confirm("\nMake these changes?", "--yes")? {
        plan.apply()?;
        if plan.is_partial {
            styled!(Warn => done)
        } else {
            styled!(Good => done)
        }
    } else {
        styled!(Muted => "Nothing was changed.")
    };

    out.blank_line()?;
    out.line(&conclusion)?;
    Ok(Ending::Fine)
}

/// `on` and `off`.
pub fn switch(places: &Places, id: &str, switch: Switch) -> Result<Ending> {
    // Any id may be switched on, so that the switch of a deleted rule can be cleared.
    if switch == Switch::Off {
        ensure_can_be_off(id, places)?;
    }
    Config::switch(places, id, switch)?;

    let position = match switch {
        Switch::On => "on",
        Switch::Off => "off",
    };
    let file = places.show(&Config::user_file(places));
    Output::new().line(&styled!(Plain => format!("{id} is {position} for you ({file}).")))?;
    Ok(Ending::Fine)
}

fn ensure_can_be_off(id: &str, places: &Places) -> Result<()> {
    // A damaged lock in one scope must not keep a rule of another from being switched off.
    let scopes = ScopeFiles::in_force(places);
    let locks = scopes.iter().flat_map(|files| Lock::read(&files.lock));
    let Some(locked) = locks.flatten().find_map(|lock| lock.get(id).cloned()) else {
        // Looking for the draft turns a mistyped id into an error.
        drafts::pick(drafts::load(&[], places)?, &[id.into()])?;
        return Ok(());
    };
    ensure!(
        locked.to_rule()?.plain_script().is_none(),
        "Claude Code runs {id} itself, so dryhook cannot switch it off"
    );
    Ok(())
}
