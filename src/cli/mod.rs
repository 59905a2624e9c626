//! The command line: it reads arguments and prints results, and never decides a verdict.
//!
//! `args` declares the arguments, and `commands` has a function for each command. What the
//! commands share lies beside them: `sessions` chooses and reads transcripts, `permission` says
//! which scripts may run, `rows` is the format of `--json`, and `output` and `progress` do the
//! printing.

mod args;
mod commands;
mod ending;
mod output;
mod permission;
mod progress;
mod rows;
mod sessions;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

use crate::script;
use args::Cli;
use ending::Ending;

const EXIT_FINDINGS: u8 = 1;
const EXIT_COULD_NOT_RUN: u8 = 2;
/// Claude Code takes exit 2 from a hook for a block, so a hook that cannot run must not use it.
const EXIT_HOOK_FAILED: u8 = 1;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse_arguments(&error),
    };

    let result = commands::run(cli).and_then(|ending| {
        output::finish().context("cannot write the output")?;
        Ok(ending)
    });
    script::clean_up();

    match result {
        Ok(Ending::Fine) => ExitCode::SUCCESS,
        Ok(Ending::Findings) => ExitCode::from(EXIT_FINDINGS),
        // A reader such as `head` has had all that it wanted.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(&error_message(&error));
            ExitCode::from(EXIT_COULD_NOT_RUN)
        }
    }
}

/// Ends a run whose arguments name no command to run. To clap, `--help` is such an error too.
fn refuse_arguments(error: &clap::Error) -> ExitCode {
    let is_hook = std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == "hook");
    if is_hook && error.use_stderr() {
        output::tell("dryhook hook: it takes no arguments, only an event on stdin");
        return ExitCode::from(EXIT_HOOK_FAILED);
    }
    // Only now are the groups laid out, so that the live hook never spends time on them.
    if error.kind() == clap::error::ErrorKind::DisplayHelp
        && let Err(help) = args::with_grouped_help().try_get_matches()
    {
        help.exit()
    }
    error.exit()
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// The error with its causes, after the word "error".
fn error_message(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    // A problem in a rule file comes as a whole diagnostic, which has that word already.
    if message.starts_with("error") {
        return message;
    }
    format!("error: {message}")
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn a_message_says_error_once() {
        for (error, expected) in [
            (anyhow!("no rule"), "error: no rule"),
            (anyhow!("error: bad key"), "error: bad key"),
            (anyhow!("denied").context("a.toml"), "error: a.toml: denied"),
        ] {
            assert_eq!(error_message(&error), expected);
        }
    }
}
