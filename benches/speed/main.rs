//! Every figure of docs/performance.md, as ratios in one run.

mod commands;
mod corpus;
mod hook;
mod project;
#[allow(dead_code)]
#[path = "../../tests/support/pty.rs"]
mod pty;
mod replay;
#[allow(dead_code)]
#[path = "../../tests/support/scratch.rs"]
mod scratch;
mod timing;
mod tui;
mod views;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;

use corpus::{Corpus, MB};

#[derive(Parser)]
struct Args {
    /// A folder of transcripts to make the corpus from
    transcripts: PathBuf,
    /// The parts to run
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "hook,history,replay,large,scripts,commands,tui,views,huge"
    )]
    only: Vec<String>,
    /// The binary of rippy 0.2.6
    #[arg(long)]
    rippy: Option<PathBuf>,
    /// The binary of ruleprobe 0.2.0
    #[arg(long)]
    ruleprobe: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let corpus = Corpus::new(&args.transcripts)?;

    // The corpus only grows, so the default order has the parts that need less of it first.
    for part in &args.only {
        println!("\n{part}");
        match part.as_str() {
            "hook" => hook::time_answers(args.rippy.as_deref()),
            "history" => hook::time_long_history(),
            "replay" => {
                let sessions = corpus.many_sessions(400 * MB)?;
                replay::time_rules(&sessions, args.ruleprobe.as_deref());
            }
            "large" => replay::time_rules(&corpus.large_sessions(415 * MB)?, None),
            "scripts" => replay::time_scripts(&corpus.source),
            "commands" => {
                commands::time_on_sessions(&corpus.source, &corpus.many_sessions(400 * MB)?);
                commands::time_on_rules();
            }
            "tui" => tui::time_all(&corpus)?,
            "views" => {
                views::time_all("one copy", &corpus.source);
                views::time_all("many sessions", &corpus.many_sessions(1050 * MB)?);
                views::time_all("one session", &corpus.one_session(1000 * MB)?);
            }
            "huge" => replay::time_rules(&corpus.many_sessions(4000 * MB)?, None),
            other => bail!("there is no part `{other}`"),
        }
    }
    Ok(())
}
