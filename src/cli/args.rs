//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::protocol::{EventKind, Version};
use crate::rule::Problem;
use crate::settings::Scope;

/// Replay Claude Code hooks on your recorded sessions before you install them.
///
/// Without a command, dryhook opens the TUI on this project's sessions. New here? Try `dryhook demo`.
#[derive(Parser)]
#[command(name = "dryhook", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit codes: 0 fine, 1 findings, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub sessions: Sessions,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub look: Look,
    /// Replay scripts without a sandbox: they run for real
    #[arg(long)]
    pub no_sandbox: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the TUI on the bundled recordings and drafts, in a scratch project
    Demo {
        #[command(flatten)]
        look: Look,
        /// Put the project in this new folder, and keep it
        #[arg(long, value_name = "DIR")]
        keep: Option<PathBuf>,
    },
    /// List sessions
    Sessions(Listing),
    /// List tool calls
    Calls(Listing),
    /// Print each event as the JSON that a hook would get
    Payloads(Listing),
    /// Show what rules or hooks would have done
    Replay(ReplayArgs),
    /// Show the events that are newly caught, released or changed
    Diff(Diff),
    /// Start a rule
    New(New),
    /// Run the rules' tests
    Test {
        /// The rules to test; all by default
        #[arg(value_name = "RULE")]
        ids: Vec<String>,
        #[command(flatten)]
        rules: Rules,
        #[command(flatten)]
        scripts: ScriptOptions,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Install rules in settings.json
    Export(Export),
    /// Uninstall rules
    Remove {
        /// The rules to remove; all by default
        #[arg(value_name = "RULE")]
        ids: Vec<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Switch a rule off for yourself, wherever it is installed
    Off { rule: String },
    /// Switch a rule on again
    On { rule: String },
    /// Show what shadow rules would have done
    Shadow {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Answer one event on stdin; this is what settings.json calls
    Hook,
    /// Find what is wrong with the installed hooks, without running them
    Doctor {
        /// Check this file in place of the installed ones
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Group a rule's firings by the shape of their command or path
    Groups {
        #[command(flatten)]
        study: Study,
        /// Edit the rule so that this group passes
        #[arg(long, value_name = "N")]
        exempt: Option<usize>,
    },
    /// Propose edits to a rule, each with what its replay showed
    Fixes {
        #[command(flatten)]
        study: Study,
        /// Make this edit
        #[arg(long, value_name = "N")]
        apply: Option<usize>,
    },
    /// Mark a firing right or wrong, or a pass missed; the mark becomes a test
    Mark {
        #[command(flatten)]
        study: Study,
        /// The call's tool_use_id, or the FILE:LINE that `replay` prints
        #[arg(long, value_name = "CALL")]
        at: String,
        #[arg(long = "as", value_name = "MARK")]
        mark: MarkWord,
    },
    /// List the passes that look like what a rule is after
    Near(Study),
    /// Judge other spellings of a command that a rule catches
    Respell {
        rule: String,
        command: String,
        #[command(flatten)]
        rules: Rules,
        #[command(flatten)]
        scripts: ScriptOptions,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Show where several rules fire at once, and how much text reminders add
    Overlap(Survey),
    /// Draft rules from CLAUDE.md, AGENTS.md and the calls that you refused
    Suggest {
        #[command(flatten)]
        listing: Listing,
        /// Save this suggestion as a draft
        #[arg(long, value_name = "RULE")]
        save: Vec<String>,
    },
    /// Chart firings by context depth
    Drift(Survey),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the JSON Schema of rule files
    Schema,
    #[command(name = crate::script::RUNNER_COMMAND, hide = true)]
    ScriptRunner {
        #[arg(long)]
        confined: bool,
    },
}

#[derive(Args)]
pub struct Sessions {
    /// Transcripts, or folders of them; this project's sessions by default
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Use every project's sessions
    #[arg(long, conflicts_with = "paths")]
    pub all: bool,
}

#[derive(Args)]
pub struct Rules {
    /// Use these rule files or folders in place of the drafts
    #[arg(id = "rules", long, value_name = "FILE|DIR")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Look {
    /// terminal, dark, light, high-contrast, colourless, or a theme of your own
    #[arg(long, value_name = "NAME|FILE")]
    pub theme: Option<String>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Args, Default)]
pub struct ScriptOptions {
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

#[derive(Args)]
pub struct Listing {
    #[command(flatten)]
    pub sessions: Sessions,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

/// Some rules over some sessions.
#[derive(Args)]
pub struct Survey {
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub rules: Rules,
    /// Use only this rule
    #[arg(long = "rule", value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub scripts: ScriptOptions,
}

/// One rule over some sessions.
#[derive(Args)]
pub struct Study {
    pub rule: String,
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub scripts: ScriptOptions,
}

#[derive(Args)]

pub struct ReplayArgs {
    #[command(flatten)]
    pub survey: Survey,
    /// Replay this shell command as a hook, in place of rules
    #[arg(long, value_name = "COMMAND", requires = "on", conflicts_with_all = ["rules", "settings", "installed"])]
    pub hook: Option<String>,
    /// The hook's event
    #[arg(long, value_name = "EVENT", requires = "hook", value_parser = event)]
    pub on: Option<EventKind>,
    /// The hook's matcher
    #[arg(long, requires = "hook")]
    pub matcher: Option<String>,
    /// Replay the hooks of this settings file, in place of rules
    #[arg(long, value_name = "FILE", conflicts_with_all = ["rules", "installed"])]
    pub settings: Option<PathBuf>,
    /// Replay every installed hook, in place of rules
    #[arg(long, conflicts_with = "rules")]
    pub installed: bool,
    /// Exit 1 on any firing, or on a suspect
    #[arg(long, value_name = "WHAT")]
    pub fail_on: Option<FailOn>,
    /// List only the suspects
    #[arg(long)]
    pub suspects: bool,
    /// List at most this many firings of a rule; --json lists all
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub limit: usize,
    /// Keep running, and list new firings as sessions grow
    #[arg(long, conflicts_with = "fail_on")]
    pub follow: bool,
}

#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    pub listing: Listing,
    /// The earlier rules: files, folders or a lock; what is installed by default
    #[arg(long, value_name = "RULES")]
    pub before: Vec<PathBuf>,
    /// The later rules; the drafts by default
    #[arg(long, value_name = "RULES", alias = "rules")]
    pub after: Vec<PathBuf>,
    /// Print Markdown for a pull request, with secrets masked
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// List at most this many events; --json lists all
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub limit: usize,
    #[command(flatten)]
    pub scripts: ScriptOptions,
}

#[derive(Args)]
pub struct New {
    /// The rule's id
    #[arg(required_unless_present = "list")]
    pub name: Option<String>,
    /// Start from a template
    #[arg(long, value_name = "TEMPLATE")]
    pub from: Option<String>,
    /// Put it among your own drafts, not the project's
    #[arg(long)]
    pub user: bool,
    /// Also write the subagent that the template hands work to
    #[arg(long)]
    pub with_agent: bool,
    /// List the templates
    #[arg(long, exclusive = true)]
    pub list: bool,
}

#[derive(Args)]
pub struct Target {
    #[arg(long, default_value = "project")]
    pub scope: Scope,
    /// Show the changes, but do not make them
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask before changing files
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Export {
    /// The rules to install; by default the scope's drafts, and no others stay
    #[arg(value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub rules: Rules,
    /// Change nothing, and exit 1 if the installation differs from the drafts
    #[arg(long)]
    pub check: bool,
    /// Install the rules to log what they would do, and nothing more
    #[arg(long)]
    pub shadow: bool,
    /// Keep each rule's `why` in CLAUDE.md, and its reminder in its `skill`
    #[arg(long)]
    pub docs: bool,
    /// Record the oldest Claude Code that the team uses
    #[arg(long, value_name = "VERSION")]
    pub min_client: Option<Version>,
    #[command(flatten)]
    pub scripts: ScriptOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Any,
    Suspect,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MarkWord {
    Right,
    Wrong,
    Missed,
    None,
}

impl ValueEnum for Scope {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name().into())
    }
}

fn event(name: &str) -> Result<EventKind, String> {
    match EventKind::named(name) {
        Some(kind) if kind.is_replayed() => Ok(kind),
        Some(kind) => Err(format!("transcripts do not record {kind}")),
        None => Err(Problem::unknown(&(0..0), "event", name, EventKind::names()).sentence()),
    }
}
