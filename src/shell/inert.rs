//! The text in a line that nothing executes: messages, search patterns, heredoc data and comments.
//!
//! A pattern that matches only there has found a mention of a command, and not the command.

use std::cmp::Reverse;
use std::ops::Range;

use super::line::{Command, CommandLine, Word, first_text, has_word};
use super::options::{Arg, Args};
use super::shells::is_shell;
use crate::base::words::listed;

// What a stretch of inert text is, in words for users.
const COMMENT: &str = "a comment";
const HEREDOC: &str = "a heredoc";
const PRINTED_TEXT: &str = "printed text";
const LOOK_UP: &str = "a look-up";
const SEARCH_PATTERN: &str = "a search pattern";
const COMMIT_MESSAGE: &str = "a commit message";
const QUOTED_TEXT: &str = "quoted text";

/// Programs, other than shells, that act on the text that they read.
const OBEY_STDIN: &str = "ssh psql mysql sqlite3 xargs kubectl docker";
/// The options of `git`, `gh` and `glab` whose value is prose or a pattern.
const TEXT_OPTIONS: &str = "--message --title --body --grep -t -b -S -G";
/// The tests of `find` whose value is a pattern.
const FIND_PATTERN_TESTS: &str = "-name -iname -path";

/// The inert arguments of one command.
struct InertWords<'a> {
    words: Vec<&'a Word>,
    description: &'static str,
}

/// Each inert stretch of the line, in order, with a few words for what it is.
pub fn inert_ranges(line: &CommandLine) -> Vec<(Range<usize>, &'static str)> {
    let mut ranges = Vec::new();
    for comment in &line.comments {
        ranges.push((comment.clone(), COMMENT));
    }
    for (index, command) in line.commands.iter().enumerate() {
        if is_text_obeyed(line, index) {
            continue;
        }
        if let Some(heredoc) = &command.heredoc {
            ranges.push((heredoc.clone(), HEREDOC));
        }
        if let Some(InertWords { words, description }) = inert_words(command) {
            ranges.extend(words.iter().map(|word| (word.span.clone(), description)));
        }
    }
    ranges.retain(|(range, _)| !range.is_empty() && !runs_something(line, range));

    // Of stretches within each other, the outermost sorts first and is the one that stays.
    ranges.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    ranges.dedup_by(|(inner, _), (outer, _)| inner.start < outer.end);
    ranges
}

/// Whether the text of the command at `index` gets executed: by the command itself, by the next
/// stage of its pipe, or as a script that it writes.
fn is_text_obeyed(line: &CommandLine, index: usize) -> bool {
    let command = &line.commands[index];
    command.is_obeyed
        || obeys_stdin(command)
        || line
            .commands
            .iter()
            .any(|next| next.piped_from.contains(&index) && obeys_stdin(next))
}

fn obeys_stdin(command: &Command) -> bool {
    is_shell(command.program()) || listed(OBEY_STDIN, command.program())
}

/// Whether a command starts within the stretch, as in `echo "$(rm x)"`.
fn runs_something(line: &CommandLine, range: &Range<usize>) -> bool {
    // `"$(cat <<EOF …)"` is the usual way to write a long message, and is only text.
    line.commands
        .iter()
        .any(|command| range.contains(&command.span.start) && command.program() != "cat")
}

fn inert_words(command: &Command) -> Option<InertWords<'_>> {
    let args = command.args();
    let (words, description) = match command.program() {
        "echo" | "printf" => (args.iter().collect(), PRINTED_TEXT),
        "which" | "type" | "man" | "whereis" => (args.iter().collect(), LOOK_UP),
        "command" if first_text(args) == "-v" => (args.iter().collect(), LOOK_UP),
        "grep" | "egrep" | "fgrep" | "rg" | "sed" | "awk" | "jq" | "pgrep" => {
            (search_patterns(command), SEARCH_PATTERN)
        }
        "find" => (find_patterns(args), SEARCH_PATTERN),
        "git" | "gh" | "glab" if has_word(args, "commit") => (git_texts(command), COMMIT_MESSAGE),
        "git" | "gh" | "glab" => (git_texts(command), QUOTED_TEXT),
        _ => return None,
    };
    Some(InertWords { words, description })
}

/// The arguments that are neither flags nor files.
fn search_patterns(command: &Command) -> Vec<&Word> {
    command
        .args()
        .iter()
        .filter(|word| !word.text.starts_with('-') && !names_a_target(command, word))
        .collect()
}

fn names_a_target(command: &Command, word: &Word) -> bool {
    let path = word.path_from(&command.cwd);
    command.targets.iter().any(|target| target.path == path)
}

fn find_patterns(args: &[Word]) -> Vec<&Word> {
    args.windows(2)
        .filter(|pair| listed(FIND_PATTERN_TESTS, &pair[0].text))
        .map(|pair| &pair[1])
        .collect()
}

/// The arguments of `git`, `gh` or `glab` that are prose or patterns.
fn git_texts(command: &Command) -> Vec<&Word> {
    let Some((subcommand, rest)) = command.args().split_first() else {
        return Vec::new();
    };
    if subcommand.text == "grep" {
        return rest.iter().collect();
    }

    let option_texts: Vec<&str> = Args::of(&command.words)
        .filter_map(|arg| match arg {
            Arg::Flag { name, value } if takes_text(command.program(), name) => value,
            _ => None,
        })
        .collect();
    // No branch or subcommand has a space in its name, so a word with one is taken for prose.
    rest.iter()
        .filter(|word| {
            word.text.contains(char::is_whitespace) || option_texts.contains(&word.text.as_str())
        })
        .collect()
}

fn takes_text(program: &str, flag: &str) -> bool {
    // `-b` gives `gh` a body, but `git` a branch.
    if program == "git" && flag == "-b" {
        return false;
    }
    // `-m` may end a cluster, as in `-am`.
    listed(TEXT_OPTIONS, flag) || flag.ends_with('m')
}

/// The line with the given stretches emptied. It is still the same commands.
pub fn blank(text: &str, ranges: &[(Range<usize>, &str)]) -> String {
    let mut blanked = text.to_owned();
    // Going backwards keeps the offsets of the stretches that are still to come.
    for (range, description) in ranges.iter().rev() {
        // An argument has to stay one, or the next word would take its place.
        let replacement = match *description {
            COMMENT | HEREDOC => "",
            _ => "''",
        };
        if blanked.get(range.clone()).is_some() {
            blanked.replace_range(range.clone(), replacement);
        }
    }
    blanked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::parsed;

    #[track_caller]
    fn check(text: &str, blanked: &str, descriptions: &[&str]) {
        let ranges = inert_ranges(&parsed(text));
        assert_eq!(blank(text, &ranges), blanked);

        let found: Vec<&str> = ranges.iter().map(|(_, what)| *what).collect();
        assert_eq!(found, descriptions);
    }

    #[test]
    fn text_that_only_mentions_a_command_is_inert() {
        check("ls # rm x", "ls ", &[COMMENT]);
        check("echo 'rm x'", "echo ''", &[PRINTED_TEXT]);
        check("which rm", "which ''", &[LOOK_UP]);
        check("grep -n rm a.sh", "grep -n '' a.sh", &[SEARCH_PATTERN]);
        check("find . -name rm", "find . -name ''", &[SEARCH_PATTERN]);
        check("git commit -am rm", "git commit -am ''", &[COMMIT_MESSAGE]);
        check("gh pr create -b rm", "gh pr create -b ''", &[QUOTED_TEXT]);
        check("cat <<END\nrm x\nEND", "cat <<END\nEND", &[HEREDOC]);
    }

    #[test]
    fn a_message_from_a_heredoc_is_one_stretch() {
        let text = "git commit -m \"$(cat <<'END'\nrm x\nEND\n)\"";
        check(text, "git commit -m ''", &[COMMIT_MESSAGE]);
    }

    #[test]
    fn text_that_is_acted_on_stays() {
        for text in [
            "echo 'rm x' | sh",
            "echo 'rm x' > s; sh s",
            "echo \"$(rm x)\"",
            "psql <<END\ndrop table a;\nEND",
            "git checkout -b topic",
        ] {
            check(text, text, &[]);
        }
    }
}
