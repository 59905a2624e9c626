//! The commands by job, as `--help` and the manual list them.

use clap::{Command, CommandFactory};

use super::Cli;
use crate::report::UserJob;

const COMMAND_GROUPS: &[(UserJob, &[&str])] = &[
    (
        UserJob::Read,
        &["demo", "activity", "sessions", "calls", "payloads"],
    ),
    (UserJob::Write, &["new", "suggest", "skill", "test"]),
    (
        UserJob::Judge,
        &[
            "replay", "mark", "fixes", "diff", "groups", "near", "respell", "overlap", "drift",
        ],
    ),
    (UserJob::Export, &["export", "remove", "off", "on"]),
    (UserJob::Check, &["status", "doctor", "shadow"]),
    (UserJob::Other, &["hook", "completions", "man", "schema"]),
];

/// The command line, with a help that has the groups in place of clap's one list of commands.
pub fn with_grouped_help() -> Command {
    let cli = Cli::command();
    let header = cli.get_styles().get_header();
    let literal = cli.get_styles().get_literal();

    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in COMMAND_GROUPS {
        template += &format!("\n{header}{}:{header:#}\n", job.title());
        for name in *names {
            let about = cli.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            template += &format!("  {literal}{name:<12}{literal:#} {about}\n");
        }
    }
    template += &format!("\n{header}Arguments of the TUI:{header:#}\n{{positionals}}\n");
    template += &format!("\n{header}Options of the TUI:{header:#}\n{{options}}{{after-help}}");
    cli.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = Cli::command();
        let visible = cli.get_subcommands().filter(|one| !one.is_hide_set());
        let mut declared: Vec<&str> = visible.map(Command::get_name).collect();
        let groups = COMMAND_GROUPS.iter();
        let mut grouped: Vec<&str> = groups.flat_map(|(_, names)| *names).copied().collect();

        declared.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, declared);
    }
}
