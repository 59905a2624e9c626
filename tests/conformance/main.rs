//! Runs the real Claude Code against a scripted model, and checks that what ran live is what
//! replay shows.
//!
//! The program runs in two roles. Started by a person, it is the runner, and starts itself once
//! for each scenario or plan, in new namespaces and with `--inside`. There it plays that one.
//!
//! | module | owns |
//! |---|---|
//! | `runner` | choosing what to play, starting it, and reporting |
//! | `isolation` | the namespaces: loopback only, no account, a scratch home |
//! | `turn`, `model` | what the scripted model says, and the server that says it |
//! | `rig`, `client` | the scratch project, and one process of Claude Code in it |
//! | `spy`, `checks` | what the hooks answered live, and what a scenario can require |
//! | `scenarios` | the written tests |
//! | `others` | those for Codex and Copilot CLI, with their model |
//! | `random` | the generated ones |
//! | `demo`, `recording` | the sessions of `dryhook demo`, and how they are stored |

mod checks;
mod client;
mod demo;
mod isolation;
mod model;
mod others;
mod random;
mod recording;
mod rig;
mod runner;
mod scenarios;
mod spy;
mod turn;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use dryhook::base::files;

use isolation::{HOME, PLAN};
use random::Plan;
use rig::Rig;

#[derive(Parser)]
pub struct Args {
    /// Only the scenarios whose name contains this
    filter: Option<String>,
    /// The `claude` binary of a fresh npm install
    #[arg(long)]
    client: PathBuf,
    /// The `cli.js` of version 2.0.76
    #[arg(long)]
    old_client: PathBuf,
    /// A `node_modules` with Codex and Copilot CLI. Without it, their scenarios are left out
    #[arg(long, value_name = "DIR")]
    other_clients: Option<PathBuf>,
    /// Play the random plans of these seeds, in place of the scenarios
    #[arg(long, num_args = 2, value_names = ["FIRST", "LAST"])]
    seeds: Option<Vec<u64>>,
    /// How many seeds are played at once
    #[arg(long, value_name = "N", default_value_t = 5)]
    jobs: usize,
    /// Keep each seed's files in this folder. A seed that is there is only compared again
    #[arg(long, value_name = "DIR", requires = "seeds")]
    keep: Option<PathBuf>,
    /// Print the smallest plan that shows this seed's first difference without a label
    #[arg(long, value_name = "SEED")]
    shrink: Option<u64>,
    /// Record the demo's sessions into this folder, in place of checking
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The scratch folder of the one scenario or plan to run in this process
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let Some(scratch) = &args.inside else {
        return runner::run(&args);
    };

    isolation::enter(scratch, &args)?;
    match &args.filter {
        Some(name) => play_scenario(name)?,
        None => play_plan()?,
    }
    Ok(ExitCode::SUCCESS)
}

fn play_scenario(name: &str) -> Result<()> {
    let lists = [scenarios::ALL, others::SCENARIOS, demo::SESSIONS];
    let mut all = lists.into_iter().flatten();
    let scenario = all.find(|scenario| scenario.name == name);
    (scenario.context("no such scenario")?.play)(&mut Rig::new()?)
}

/// Plays the plan that the runner left, unless that has been done, and prints its comparison.
fn play_plan() -> Result<()> {
    let plan: Plan = serde_json::from_str(&files::read_existing(PLAN.as_ref())?)?;
    if !Path::new(HOME).exists() {
        plan.play(&mut Rig::new()?)?;
    }
    let comparison = random::compare(&plan, &Rig::in_existing_project()?)?;
    println!("{}", serde_json::to_string(&comparison)?);
    Ok(())
}
