//! The text in a line that nothing executes: messages, search patterns, heredoc data and comments.
//!
//! A pattern that matches only there has found a mention of a command, and not the command.

use std::cmp::Reverse;
use std::ops::Range;

use super::line::{Command, CommandLine, Word, first_text, has_word};
use super::options::{Arg, Args};
use super::shells::is_shell;
use crate::base::words::listed;

/// Programs, other than shells, that act on the text that they read.
const OBEY_STDIN: &str = "ssh psql mysql sqlite3 xargs kubectl docker";
/// The options of `git`, `gh` and `glab` whose value is prose or a pattern.
const TEXT_OPTIONS: &str = "--message --title --body --grep -t -b -S -G";
/// The tests of `find` whose value is a pattern.
const FIND_PATTERN_TESTS: &str = "-name -iname -path";

/// A stretch of a line that nothing executes.
pub struct InertRange {
    pub range: Range<usize>,
    pub kind: InertKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InertKind {
    Comment,
    Heredoc,
    PrintedText,
    LookUp,
    SearchPattern,
    CommitMessage,
    QuotedText,
}

impl InertKind {
    /// In words for users.
    pub fn description(self) -> &'static str {
        match self {
            Self::Comment => "a comment",
            Self::Heredoc => "a heredoc",
            Self::PrintedText => "printed text",
            Self::LookUp => "a look-up",
            Self::SearchPattern => "a search pattern",
            Self::CommitMessage => "a commit message",
            Self::QuotedText => "quoted text",
        }
    }
}

/// The inert arguments of one command.
struct InertWords<'a> {
    words: Vec<&'a Word>,
    kind: InertKind,
}

/// Each inert stretch of the line, in order.
pub fn inert_ranges(line: &CommandLine) -> Vec<InertRange> {
    let mut ranges = Vec::new();
    for comment in &line.comments {
        ranges.push(InertRange {
            range: comment.clone(),
            kind: InertKind::Comment,
        });
    }
    for (index, command) in line.commands.iter().enumerate() {
        if is_text_obeyed(line, index) {
            continue;
        }
        if let Some(heredoc) = &command.heredoc {
            ranges.push(InertRange {
                range: heredoc.clone(),
                kind: InertKind::Heredoc,
            });
        }
        if let Some(InertWords { words, kind }) = inert_words(command) {
            ranges.extend(words.iter().map(|word| InertRange {
                range: word.span.clone(),
                kind,
            }));
        }
    }
    ranges.retain(|InertRange { range, .. }| !range.is_empty() && !runs_something(line, range));

    // Of stretches within each other, the outermost sorts first and is the one that stays.
    ranges.sort_by_key(|InertRange { range, .. }| (range.start, Reverse(range.end)));
    ranges.dedup_by(|inner, outer| inner.range.start < outer.range.end);
    ranges
}

/// Whether the text of the command at `index` gets executed: by the command itself, by the next
/// stage of its pipe, or as a script that it writes and the line then runs (`is_obeyed`). The
/// quoted text of `git` is code wherever `git` starts something, as with `rebase -x`.
fn is_text_obeyed(line: &CommandLine, index: usize) -> bool {
    let command = &line.commands[index];
    command.is_obeyed
        || obeys_stdin(command)
        || (command.program() == "git" && line.commands.iter().any(|each| each.via == Some(index)))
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
    let (words, kind) = match command.program() {
        "echo" | "printf" | "Write-Output" | "Write-Host" => {
            (args.iter().collect(), InertKind::PrintedText)
        }
        "which" | "type" | "man" | "whereis" => (args.iter().collect(), InertKind::LookUp),
        "command" if first_text(args) == "-v" => (args.iter().collect(), InertKind::LookUp),
        "grep" | "egrep" | "fgrep" | "rg" | "sed" | "awk" | "jq" | "pgrep" | "Select-String" => {
            (search_patterns(command), InertKind::SearchPattern)
        }
        "find" => (find_patterns(args), InertKind::SearchPattern),
        "git" | "gh" | "glab" if has_word(args, "commit") => {
            (git_texts(command), InertKind::CommitMessage)
        }
        "git" | "gh" | "glab" => (git_texts(command), InertKind::QuotedText),
        _ => return None,
    };
    Some(InertWords { words, kind })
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
    listed(TEXT_OPTIONS, flag) || (flag.ends_with('m') && !flag.starts_with("--"))
}

/// The line with the given stretches emptied. It is still the same commands.
pub fn blank(text: &str, ranges: &[InertRange]) -> String {
    let mut blanked = text.to_owned();
    // Going backwards keeps the offsets of the stretches that are still to come.
    for InertRange { range, kind } in ranges.iter().rev() {
        // An argument has to stay one, or the next word would take its place.
        let replacement = match kind {
            InertKind::Comment | InertKind::Heredoc => "",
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
    use super::InertKind::*;
    use super::*;
    use crate::shell::testing::parsed;

    #[track_caller]
    fn check(text: &str, blanked: &str, kinds: &[InertKind]) {
        let ranges = inert_ranges(&parsed(text));
        assert_eq!(blank(text, &ranges), blanked);

        let found: Vec<InertKind> = ranges.iter().map(|inert| inert.kind).collect();
        assert_eq!(found, kinds);
    }

    #[test]
    fn text_that_only_mentions_a_command_is_inert() {
        check("ls # rm x", "ls ", &[Comment]);
        check("echo 'rm x'", "echo ''", &[PrintedText]);
        check("which rm", "which ''", &[LookUp]);
        check("grep -n rm a.sh", "grep -n '' a.sh", &[SearchPattern]);
        check("find . -name rm", "find . -name ''", &[SearchPattern]);
        check("git commit -am rm", "git commit -am ''", &[CommitMessage]);
        check("gh pr create -b rm", "gh pr create -b ''", &[QuotedText]);
        check("cat <<END\nrm x\nEND", "cat <<END\nEND", &[Heredoc]);
    }

    #[test]
    fn a_message_from_a_heredoc_is_one_stretch() {
        let text = "git commit -m \"$(cat <<'END'\nrm x\nEND\n)\"";
        check(text, "git commit -m ''", &[CommitMessage]);
    }

    #[test]
    fn text_that_is_acted_on_stays() {
        for text in [
            "echo 'rm x' | sh",
            "echo 'rm x' > s; sh s",
            "echo \"$(rm x)\"",
            "psql <<END\ndrop table a;\nEND",
            "git checkout -b topic",
            "git rebase -x 'rm x' main",
        ] {
            check(text, text, &[]);
        }
    }
}
