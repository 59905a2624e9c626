//! Runs the real Claude Code against a scripted model, and checks that what ran live is what
//! replay shows.
//!
//! The program runs in two roles. Started by a person, it is the runner, and starts itself once
//! for each scenario, in new namespaces and with `--inside`. There it plays that one scenario.
//!
//! | module | owns |
//! |---|---|
//! | `isolation` | the namespaces: loopback only, no account, a scratch home |
//! | `turn`, `model` | what the scripted model says, and the server that says it |
//! | `rig`, `client` | the scratch project, and one process of Claude Code in it |
//! | `spy`, `checks` | what the hooks answered live, and what a scenario can require |
//! | `scenarios` | the tests |
//! | `demo`, `recording` | the sessions of `dryhook demo`, and how they are stored |

mod checks;
mod client;
mod demo;
mod isolation;
mod model;
mod recording;
mod rig;
mod scenarios;
mod spy;
mod turn;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dryhook::base::parallel;

use rig::{Rig, Scenario};

#[derive(Parser)]
struct Args {
    /// Only the scenarios whose name contains this
    filter: Option<String>,
    /// The `claude` binary of a fresh npm install
    #[arg(long)]
    client: PathBuf,
    /// The `cli.js` of version 2.0.76
    #[arg(long)]
    old_client: PathBuf,
    /// Record the demo's sessions into this folder, in place of checking
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The scratch folder of the one scenario to run in this process
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

impl Args {
    fn scenarios(&self) -> &'static [Scenario] {
        if self.record.is_some() {
            demo::SESSIONS
        } else {
            scenarios::ALL
        }
    }

    fn filter(&self) -> &str {
        self.filter.as_deref().unwrap_or_default()
    }
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let Some(scratch) = &args.inside else {
        return Ok(run_all(&args));
    };

    play(scratch, &args)?;
    Ok(ExitCode::SUCCESS)
}

fn run_all(args: &Args) -> ExitCode {
    let names: Vec<&str> = args
        .scenarios()
        .iter()
        .map(|scenario| scenario.name)
        .filter(|name| name.contains(args.filter()))
        .collect();

    let results = parallel::map(&names, |name| {
        let result = launch(name, args);
        match &result {
            Ok(()) => println!("{name}: ok"),
            Err(error) => println!("{name}: FAILED\n{error:#}"),
        }
        result
    });

    let passed = results.iter().filter(|result| result.is_ok()).count();
    let failed = results.len() - passed;
    println!("conformance: {passed} passed, {failed} failed");

    // A filter that matches nothing has checked nothing, which must not look like success.
    if failed > 0 || passed == 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

/// Runs one scenario in an isolated copy of this process.
fn launch(name: &str, args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut command = isolation::this_program()?;
    command.arg(name).arg("--inside").arg(scratch.path());
    command.arg("--client").arg(args.client.canonicalize()?);
    command
        .arg("--old-client")
        .arg(args.old_client.canonicalize()?);
    if args.record.is_some() {
        // The copy needs the flag only to find its scenario, and never writes to the folder.
        command.args(["--record", "."]);
    }

    let output = command.output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{stderr}");

    if let Some(folder) = &args.record {
        recording::keep(name, scratch.path(), folder)?;
    }
    Ok(())
}

/// Plays the scenario whose whole name is the filter, in the namespaces that `launch` made.
fn play(scratch: &Path, args: &Args) -> Result<()> {
    let scenario = args
        .scenarios()
        .iter()
        .find(|scenario| scenario.name == args.filter())
        .context("no such scenario")?;

    isolation::enter(scratch, &args.client, &args.old_client)?;
    (scenario.play)(&mut Rig::new()?)
}
