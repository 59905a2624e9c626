//! The commands. Each is a function that takes its arguments, prints, and says how it ended.

mod activity;
mod diff;
mod fix;
mod hooks;
mod inspect;
mod install;
mod list;
mod many_rules;
mod mark;
mod new;
mod one_rule;
mod probe;
mod reference;
mod replay;
mod skill;
mod status;
mod suggest;
mod test;
mod tui;

use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use super::args::{Cli, CliCommand};
use super::ending::Ending;
use super::output;
use crate::base::write_turn::{self, WriteTurn};
use crate::places::Places;
use crate::rule::config::Switch;
use crate::script::ScriptIsolation;
use crate::settings::live_command::Caller;
use crate::workspace::Workspace;
use crate::{live, script};

/// Runs the command, or with none the TUI.
pub fn run(cli: Cli) -> Result<Ending> {
    let Some(command) = cli.command else {
        return tui::open(cli.tui);
    };

    if changes_or_checks(&command) {
        output::outlast_reader();
    }
    let _turn = turn_at_draft(&command)?;

    match command {
        CliCommand::Sessions(args) => list::sessions(&Workspace::here()?, &args),
        CliCommand::Calls(args) => list::calls(&Workspace::here()?, &args),
        CliCommand::Payloads(args) => list::payloads(&Workspace::here()?, &args),
        CliCommand::Activity(args) => activity::activity(&Workspace::here()?, &args),
        CliCommand::Status(args) => status::status(&Workspace::here()?, &args),
        CliCommand::Replay(args) => replay::replay(&Workspace::here()?, &args),
        CliCommand::Diff(args) => diff::diff(&Workspace::here()?, &args),
        CliCommand::New(args) => new::new(&Workspace::here()?, &args),
        CliCommand::Test(args) => test::test(&Workspace::here()?, &args),
        CliCommand::Export(args) => install::export(&Workspace::here()?, &args),
        CliCommand::Groups(args) => fix::groups(&Workspace::here()?, &args),
        CliCommand::Fixes(args) => fix::fixes(&Workspace::here()?, &args),
        CliCommand::Mark(args) => mark::mark(&Workspace::here()?, &args),
        CliCommand::Near(args) => probe::near(&Workspace::here()?, &args),
        CliCommand::Respell(args) => probe::respell(&Workspace::here()?, &args),
        CliCommand::Overlap(args) => many_rules::overlap(&Workspace::here()?, &args),
        CliCommand::Drift(args) => many_rules::drift(&Workspace::here()?, &args),
        CliCommand::Suggest(args) => suggest::suggest(&Workspace::here()?, &args),

        // These open no workspace, because that fails on a broken `dryhook.toml`.
        CliCommand::Remove(args) => install::remove(&Places::here()?, &args),
        CliCommand::Off { rule } => install::switch(&Places::here()?, &rule, Switch::Off),
        CliCommand::On { rule } => install::switch(&Places::here()?, &rule, Switch::On),
        CliCommand::Skill(args) => skill::skill(&Places::here()?, &args),
        CliCommand::Shadow(args) => inspect::shadow(&Places::here()?, args.format()),
        CliCommand::Doctor(args) => inspect::doctor(&Places::here()?, &args),

        CliCommand::Demo(args) => tui::demo(&args),
        CliCommand::Completions { shell } => reference::completions(shell),
        CliCommand::Man => reference::man(),
        CliCommand::Schema => reference::schema(),

        // The binary answers a plain `dryhook hook` before any parsing; `hook --` comes here.
        CliCommand::Hook => {
            let code = live::main(Caller::Settings);
            Ok(Ending::findings_if(code != ExitCode::SUCCESS))
        }
        CliCommand::ScriptRunner { confined } => {
            let isolation = if confined {
                ScriptIsolation::Sandboxed
            } else {
                ScriptIsolation::Unconfined
            };
            script::serve(isolation).map(|()| Ending::Fine)
        }
    }
}

/// Whether the command is there for a change or for its exit code, more than for its output.
fn changes_or_checks(command: &CliCommand) -> bool {
    match command {
        CliCommand::Replay(args) => args.fail_on.is_some(),
        _ => matches!(
            command,
            CliCommand::New(_)
                | CliCommand::Test(_)
                | CliCommand::Export(_)
                | CliCommand::Remove(_)
                | CliCommand::Groups(_)
                | CliCommand::Fixes(_)
                | CliCommand::Suggest(_)
                | CliCommand::Status(_)
                | CliCommand::Doctor(_)
        ),
    }
}

/// For a command that edits a draft, the turn that lasts from reading it to saving it.
fn turn_at_draft(command: &CliCommand) -> Result<Option<WriteTurn>> {
    let args = match command {
        CliCommand::Mark(args) => &args.common,
        CliCommand::Fixes(args) if args.apply.is_some() => &args.common,
        CliCommand::Groups(args) if args.exempt.is_some() => &args.common,
        _ => return Ok(None),
    };
    let ids = slice::from_ref(&args.rule);
    let drafts = Workspace::here()?.drafts(&args.rules.paths, ids)?;
    WriteTurn::at_file(&drafts[0].path, write_turn::PATIENT).map(Some)
}
