//! The arguments of the command line: the commands here, the arguments of each in `by_command`,
//! and those that several commands take in `shared`. `groups` sorts the commands for `--help`.
//!
//! A doc comment on `Cli`, on a command, on a field or on the value of an option is also its text
//! in `--help`, the man page and the completions. A note for maintainers there is a plain comment.

mod by_command;
mod groups;
mod shared;

use clap::{Parser, Subcommand};

pub use by_command::{
    DemoArgs, DiffArgs, DoctorArgs, ExportArgs, FailOn, FixesArgs, GroupsArgs, MarkArgs, MarkWord,
    NewArgs, OtherClient, RemoveArgs, ReplayArgs, RespellArgs, SkillArgs, SuggestArgs, TestArgs,
    TuiArgs,
};
pub use groups::with_grouped_help;
pub use shared::{
    FormatArgs, ListingArgs, LookArgs, ManyRulesArgs, OneRuleArgs, RuleFileArgs, ScriptArgs,
    SessionArgs, TargetArgs,
};

/// Replay Claude Code hooks on your recorded sessions before you install them.
///
/// Without a command, dryhook opens the TUI on this project's sessions. New here? Try
/// `dryhook demo`.
#[derive(Parser)]
#[command(name = "dryhook", bin_name = "dryhook")]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit codes: 0 fine, 1 findings, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub tui: TuiArgs,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Open the TUI on the bundled recordings and drafts, in a scratch project
    Demo(DemoArgs),
    /// List sessions
    Sessions(ListingArgs),
    /// List tool calls
    Calls(ListingArgs),
    /// Print each event as the JSON that a hook would get
    Payloads(ListingArgs),
    /// Show what your hooks really did: their time, errors and blocks
    Activity(ListingArgs),
    /// Show what rules or hooks would have done
    Replay(ReplayArgs),
    /// Show the events that are newly caught, released or changed
    Diff(DiffArgs),
    /// Start a rule
    New(NewArgs),
    /// Run the rules' tests
    Test(TestArgs),
    /// Install rules in settings.json
    Export(ExportArgs),
    /// List the installed rules, and check that they ran in your sessions
    Status(ListingArgs),
    /// Uninstall rules
    Remove(RemoveArgs),
    /// Switch a rule off for yourself, wherever it is installed
    Off { rule: String },
    /// Switch a rule on again
    On { rule: String },
    /// Show what shadow rules would have done
    Shadow(FormatArgs),
    /// Answer one event on stdin; this is what settings.json calls
    Hook,
    /// Find what is wrong with the installed hooks, without running them
    Doctor(DoctorArgs),
    /// Group a rule's firings by their target and cause
    Groups(GroupsArgs),
    /// Propose edits to a rule, each with what its replay showed
    Fixes(FixesArgs),
    /// Mark a firing right or wrong, or a pass missed; the mark becomes a test
    Mark(MarkArgs),
    /// List the passes that look like what a rule is after
    Near(OneRuleArgs),
    /// Judge other spellings of a command that a rule catches
    Respell(RespellArgs),
    /// Show where several rules fire at once, and how much text reminders add
    Overlap(ManyRulesArgs),
    /// List ready rules: templates that would have fired, hookify rules, prohibitions in CLAUDE.md
    Suggest(SuggestArgs),
    /// Install a skill that teaches Claude to write, test and tune rules
    Skill(SkillArgs),
    /// Chart firings by context depth
    Drift(ManyRulesArgs),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the JSON Schema of rule files
    Schema,
    // dryhook starts itself with this command, as the process that runs scripts in the sandbox.
    #[command(name = crate::script::RUNNER_COMMAND, hide = true)]
    ScriptRunner {
        #[arg(long)]
        confined: bool,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_declarations_are_consistent() {
        Cli::command().debug_assert();
    }

    /// `None` expects the line to be accepted.
    #[track_caller]
    fn check(line: &str, expected_error: Option<&str>) {
        let words = format!("dryhook {line}");
        let error = Cli::try_parse_from(words.split(' ')).err();
        match (error, expected_error) {
            (Some(error), Some(part)) => assert!(error.to_string().contains(part), "{error}"),
            (Some(error), None) => panic!("{error}"),
            (None, expected) => assert_eq!(expected, None),
        }
    }

    #[test]
    fn arguments_that_make_no_sense_are_refused() {
        check("replay --hook true --on Stop", None);
        check("replay --hook true", Some("--on"));
        check("replay --hook true --on Stpo", Some("`Stop`"));
        check("replay --hook true --on Notification", Some("not record"));
        check("replay --installed --rules a.toml", Some("cannot be used"));
        check("replay --follow --fail-on any", Some("cannot be used"));
        check("diff --markdown --json", Some("cannot be used"));
        check("calls a.jsonl --all", Some("cannot be used"));
        check("test --timeout 0", Some("invalid value"));
        check("new --list", None);
        check("new", Some("<NAME>"));
    }
}
