//! The commands. They read arguments and print results; none of them decides a verdict.

mod args;
mod diff;
mod install;
mod list;
mod output;
mod replay;
mod review;
mod rules;
mod run;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::base::{json, words};
use crate::rule::keys;
use crate::{script, tui};
use args::{Cli, Command};
use run::Run;

/// How a command ended, if it could run at all.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Fine,
    Findings,
}

impl Ending {
    fn findings_if(found: bool) -> Result<Self> {
        Ok(if found { Self::Findings } else { Self::Fine })
    }
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // Exit 2 from a hook would block every call.
        Err(error)
            if error.use_stderr()
                && std::env::args_os()
                    .nth(1)
                    .is_some_and(|first| first == "hook") =>
        {
            output::tell("dryhook hook: it takes no arguments, only an event on stdin");
            return ExitCode::from(1);
        }
        Err(error) => error.exit(),
    };
    let ending = dispatch(cli);
    script::clean_up();
    match ending {
        Ok(Ending::Fine) => ExitCode::SUCCESS,
        Ok(Ending::Findings) => ExitCode::from(1),
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let message = format!("{error:#}");
            output::tell(&if message.starts_with("error") {
                message
            } else {
                format!("error: {message}")
            });
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> Result<Ending> {
    let done = |result: Result<()>| result.map(|()| Ending::Fine);
    let print = |bytes: &[u8]| done(Ok(io::stdout().write_all(bytes)?));
    let Some(command) = cli.command else {
        return done(open_tui(cli));
    };
    match command {
        Command::Demo { look, keep } => done(tui::demo(
            look.theme.as_deref(),
            look.ascii,
            keep.as_deref(),
        )),
        Command::Sessions(listing) => list::sessions(&Run::new()?, &listing),
        Command::Calls(listing) => list::calls(&Run::new()?, &listing),
        Command::Payloads(listing) => list::payloads(&Run::new()?, &listing),
        Command::Replay(args) => replay::replay(&Run::new()?, &args),
        Command::Diff(args) => diff::diff(&Run::new()?, &args),
        Command::New(args) => rules::new(&Run::new()?, &args),
        Command::Test {
            ids,
            rules,
            scripts,
            json,
        } => rules::test(&Run::new()?, &ids, &rules, &scripts, json),
        Command::Export(args) => install::export(&Run::new()?, &args),
        Command::Remove { ids, target } => install::remove(&ids, &target),
        Command::Off { rule } => install::switch(&Run::new()?, &rule, false),
        Command::On { rule } => install::switch(&Run::new()?, &rule, true),
        Command::Shadow { json } => install::shadow(json),
        Command::Hook => Ending::findings_if(crate::live::main() != ExitCode::SUCCESS),
        Command::Doctor { settings, json } => install::doctor(settings.as_deref(), json),
        Command::Groups { study, exempt } => review::groups(&Run::new()?, &study, exempt),
        Command::Fixes { study, apply } => review::fixes(&Run::new()?, &study, apply),
        Command::Mark { study, at, mark } => review::mark(&Run::new()?, &study, &at, mark),
        Command::Near(study) => review::near(&Run::new()?, &study),
        Command::Respell {
            rule,
            command,
            rules,
            scripts,
            json,
        } => review::respell(&Run::new()?, &rule, &command, &rules, &scripts, json),
        Command::Overlap(survey) => review::overlap(&Run::new()?, &survey),
        Command::Suggest { listing, save } => review::suggest(&Run::new()?, &listing, &save),
        Command::Drift(survey) => review::drift(&Run::new()?, &survey),
        Command::Completions { shell } => {
            let mut bytes = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dryhook", &mut bytes);
            print(&bytes)
        }
        Command::Man => done(Ok(
            clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?
        )),
        Command::Schema => print((json::pretty(&keys::schema()) + "\n").as_bytes()),
        Command::ScriptRunner { confined } => done(script::serve(confined)),
    }
}

fn open_tui(cli: Cli) -> Result<()> {
    if let Some(missing) = cli
        .sessions
        .paths
        .iter()
        .chain(&cli.rules.paths)
        .find(|path| !path.exists())
    {
        let commands = Cli::command();
        let meant = words::closest(
            &missing.to_string_lossy(),
            commands.get_subcommands().map(clap::Command::get_name),
        );
        let hint = meant
            .map(|name| format!("; did you mean `dryhook {name}`?"))
            .unwrap_or_default();
        anyhow::bail!("{} does not exist{hint}", missing.display());
    }
    let (places, search) = (crate::places::Places::here()?, run::search(&cli.sessions));
    let (theme, ascii) = (cli.look.theme, cli.look.ascii);
    tui::open(tui::TuiOptions {
        places,
        search,
        rules: cli.rules.paths,
        theme,
        ascii,
        no_sandbox: cli.no_sandbox,
        is_demo: false,
        is_throwaway: false,
    })
}
