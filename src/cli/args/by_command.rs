//! The arguments of each command. The order of the fields is their order in `--help`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{
    FormatArgs, ListingArgs, LookArgs, ManyRulesArgs, OneRuleArgs, RuleFileArgs, ScriptArgs,
    SessionArgs, TargetArgs,
};
use crate::protocol::{EventKind, Version};
use crate::rule::Problem;

/// For `dryhook` with no command.
#[derive(Args)]
pub struct TuiArgs {
    #[command(flatten)]
    pub sessions: SessionArgs,
    #[command(flatten)]
    pub rules: RuleFileArgs,
    #[command(flatten)]
    pub look: LookArgs,
    /// Replay scripts without a sandbox: they run for real
    #[arg(long)]
    pub no_sandbox: bool,
}

#[derive(Args)]
pub struct DemoArgs {
    #[command(flatten)]
    pub look: LookArgs,
    /// Put the project in this new folder, and keep it
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
}

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub common: ManyRulesArgs,
    /// Replay this shell command as a hook, in place of rules
    #[arg(long, value_name = "COMMAND", requires = "on")]
    #[arg(conflicts_with_all = ["rules", "ids", "settings", "installed"])]
    pub hook: Option<String>,
    /// The hook's event
    #[arg(long, value_name = "EVENT", requires = "hook", value_parser = replayed_event)]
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
    /// List the events that have no verdict, and why, in place of the firings
    #[arg(long, conflicts_with_all = ["suspects", "follow", "fail_on"])]
    pub unknown: bool,
    /// List at most this many firings of a rule; --json lists all
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub limit: usize,
    /// Keep running, and list new firings as sessions grow
    #[arg(long, conflicts_with = "fail_on")]
    pub follow: bool,
}

/// The values of `replay --fail-on`.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Any,
    Suspect,
}

/// Reads the value of `replay --on`.
fn replayed_event(name: &str) -> Result<EventKind, String> {
    let Some(kind) = EventKind::named(name) else {
        // The name stands in no file, so the problem has an empty span.
        let problem = Problem::unknown(&(0..0), "event", name, EventKind::names());
        return Err(problem.sentence());
    };
    if !kind.is_replayed() {
        return Err(format!("transcripts do not record {kind}"));
    }
    Ok(kind)
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    pub listing: ListingArgs,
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
    pub scripts: ScriptArgs,
}

#[derive(Args)]
pub struct NewArgs {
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
pub struct SkillArgs {
    /// Put it among your own skills, not the project's
    #[arg(long)]
    pub user: bool,
    /// Replace a skill that differs, with any edits in it
    #[arg(long)]
    pub force: bool,
    /// Print it, and install nothing
    #[arg(long, exclusive = true)]
    pub print: bool,
}

#[derive(Args)]
pub struct TestArgs {
    /// The rules to test; all by default
    #[arg(value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub rules: RuleFileArgs,
    #[command(flatten)]
    pub scripts: ScriptArgs,
    #[command(flatten)]
    pub output: FormatArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The rules to install; by default the scope's drafts, and no others stay
    #[arg(value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub rules: RuleFileArgs,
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
    /// Also reach sessions that begin in a subfolder, through the local settings
    #[arg(long, conflicts_with = "no_subfolders")]
    pub subfolders: bool,
    /// Do not reach them, even with --yes
    #[arg(long)]
    pub no_subfolders: bool,
    /// Enforce the rules in this client too, and say what it cannot do
    #[arg(long, value_name = "CLIENT")]
    pub client: Vec<OtherClient>,
    /// Take the hook out of Codex again
    #[arg(long)]
    pub no_codex: bool,
    #[command(flatten)]
    pub scripts: ScriptArgs,
}

/// An agent other than Claude Code that can enforce rules.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OtherClient {
    Codex,
    Copilot,
}

#[derive(Args)]
pub struct RemoveArgs {
    /// The rules to remove; all by default
    #[arg(value_name = "RULE")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Args)]
pub struct DoctorArgs {
    /// Check this file in place of the installed ones
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    #[command(flatten)]
    pub output: FormatArgs,
}

#[derive(Args)]
pub struct GroupsArgs {
    #[command(flatten)]
    pub common: OneRuleArgs,
    /// Edit the rule so that this group passes
    #[arg(long, value_name = "N")]
    pub exempt: Option<usize>,
}

#[derive(Args)]
pub struct FixesArgs {
    #[command(flatten)]
    pub common: OneRuleArgs,
    /// Make this edit
    #[arg(long, value_name = "N")]
    pub apply: Option<usize>,
}

#[derive(Args)]
pub struct MarkArgs {
    #[command(flatten)]
    pub common: OneRuleArgs,
    /// The call's tool_use_id, or the FILE:LINE that `replay` prints
    #[arg(long, value_name = "CALL")]
    pub at: String,
    #[arg(long = "as", value_name = "MARK")]
    pub mark: MarkWord,
}

/// The values of `mark --as`. `None` takes a mark away.
#[derive(Clone, Copy, ValueEnum)]
pub enum MarkWord {
    Right,
    Wrong,
    Missed,
    None,
}

#[derive(Args)]
pub struct RespellArgs {
    pub rule: String,
    pub command: String,
    #[command(flatten)]
    pub rules: RuleFileArgs,
    #[command(flatten)]
    pub scripts: ScriptArgs,
    #[command(flatten)]
    pub output: FormatArgs,
}

#[derive(Args)]
pub struct SuggestArgs {
    #[command(flatten)]
    pub listing: ListingArgs,
    /// Save this suggestion as a draft
    #[arg(long, value_name = "RULE")]
    pub save: Vec<String>,
}
