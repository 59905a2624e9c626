//! Which command lines Claude Code starts side by side with the calls next to them.
//!
//! This imitates the client's own judgment, and says nothing of what a line really changes. It is
//! asked while a transcript is read, so it goes by the text alone.

use memchr::memchr_iter;

use crate::base::words::listed;

const PROGRAMS: &str = "\
    cd ls pwd cat head tail wc grep rg find echo sleep which tree stat file du df diff sort uniq \
    cut jq date whoami true false";
const GIT_SUBCOMMANDS: &str = "status log diff show rev-parse ls-files blame grep";
/// The actions by which `find` does more than look.
const CHANGING_FIND_ACTIONS: &str = "-delete -exec -execdir";
/// What may follow a `>` without being a file.
const SINKS: &[&str] = &["&1", "&2", "/dev/null"];

pub fn runs_side_by_side(line: &str) -> bool {
    if redirects_to_file(line) || line.contains("$(") {
        return false;
    }
    line.split([';', '|', '\n'])
        .flat_map(|part| part.split("&&"))
        .all(is_listed_command)
}

fn is_listed_command(command: &str) -> bool {
    let mut words = command.split_whitespace();
    match words.next() {
        None => true,
        Some("git") => words
            .next()
            .is_some_and(|subcommand| listed(GIT_SUBCOMMANDS, subcommand)),
        Some("find") => !words.any(|word| listed(CHANGING_FIND_ACTIONS, word)),
        Some(program) => listed(PROGRAMS, program),
    }
}

/// Whether the line has a `>` that may lead to a file.
fn redirects_to_file(line: &str) -> bool {
    memchr_iter(b'>', line.as_bytes())
        .any(|at| !starts_with_sink(line[at + 1..].trim_start_matches(' ')))
}

fn starts_with_sink(text: &str) -> bool {
    SINKS
        .iter()
        .filter_map(|sink| text.strip_prefix(sink))
        .any(|rest| rest.is_empty() || rest.starts_with([' ', ';', '|', '&', ')', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_runs_side_by_side_if_all_its_commands_do() {
        for (line, expected) in [
            ("cd api && git status; ls | wc -l", true),
            ("find . -name a 2>/dev/null", true),
            ("find . -delete", false),
            ("ls && git push", false),
            ("ls > list", false),
            ("echo $(make)", false),
        ] {
            assert_eq!(runs_side_by_side(line), expected, "{line}");
        }
    }
}
