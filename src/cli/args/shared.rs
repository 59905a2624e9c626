//! The groups of arguments that several commands take.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, ValueHint};

use crate::cli::output::OutputFormat;
use crate::settings::Scope;
use crate::transcript::Search;

/// Which sessions to read.
#[derive(Args)]
pub struct SessionArgs {
    /// Transcripts, or folders of them; this project's sessions by default
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Use every project's sessions
    #[arg(long, conflicts_with = "paths")]
    all: bool,
}

impl SessionArgs {
    pub fn search(&self) -> Search {
        if self.all {
            Search::All
        } else if self.paths.is_empty() {
            Search::Project
        } else {
            Search::Paths(self.paths.clone())
        }
    }
}

/// Where to read rules from.
#[derive(Args)]
pub struct RuleFileArgs {
    /// Use these rule files or folders in place of the drafts
    #[arg(id = "rules", long, value_name = "FILE|DIR")]
    pub paths: Vec<PathBuf>,
}

/// How the TUI looks.
#[derive(Args)]
pub struct LookArgs {
    /// terminal, dark, light, high-contrast, colourless, or a theme of your own
    #[arg(long, value_name = "NAME|FILE")]
    pub theme: Option<String>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
}

/// Whether and how scripts run.
#[derive(Args)]
pub struct ScriptArgs {
    /// Also run the scripts of drafts that you have not named or agreed to
    #[arg(long)]
    pub run_scripts: bool,
    /// Replay scripts without a sandbox: they run for real
    #[arg(long)]
    pub no_sandbox: bool,
    /// Stop a script after this long [default: its own timeout, or 10]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,
}

/// The choice between text and JSON.
#[derive(Args)]
#[group(skip)]
pub struct FormatArgs {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl FormatArgs {
    pub fn format(&self) -> OutputFormat {
        if self.json {
            OutputFormat::Json
        } else {
            OutputFormat::Text
        }
    }
}

/// For a command that lists something about some sessions.
#[derive(Args)]
pub struct ListingArgs {
    #[command(flatten)]
    pub sessions: SessionArgs,
    #[command(flatten)]
    output: FormatArgs,
}

impl ListingArgs {
    pub fn format(&self) -> OutputFormat {
        self.output.format()
    }
}

/// For a command that replays several rules over some sessions.
#[derive(Args)]
pub struct ManyRulesArgs {
    #[command(flatten)]
    pub listing: ListingArgs,
    #[command(flatten)]
    pub rules: RuleFileArgs,
    /// Use only this rule
    #[arg(long = "rule", value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub scripts: ScriptArgs,
}

/// For a command that replays one rule over some sessions.
#[derive(Args)]
pub struct OneRuleArgs {
    pub rule: String,
    #[command(flatten)]
    pub listing: ListingArgs,
    #[command(flatten)]
    pub rules: RuleFileArgs,
    #[command(flatten)]
    pub scripts: ScriptArgs,
}

/// Which installation to change, and whether to ask first.
#[derive(Args)]
pub struct TargetArgs {
    #[arg(long, default_value = "project")]
    pub scope: Scope,
    /// Show the changes, but do not make them
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask before changing files
    #[arg(long, short)]
    pub yes: bool,
}

impl TargetArgs {
    /// Whether files will be changed with no question asked.
    pub fn changes_unasked(&self) -> bool {
        self.yes && !self.dry_run
    }
}

// Written out here, and not derived, so that `settings` need not know clap.
impl ValueEnum for Scope {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}
