//! The text in a line that nothing executes: messages, search patterns, heredoc data and comments.

use std::ops::Range;

use super::options::{Arg, Args};
use super::wrappers::SHELLS;
use super::{Command, CommandLine, Word};
use crate::base::words::listed;

/// Programs that act on the text that they read.
const OBEYS_STDIN: &str = "ssh psql mysql sqlite3 xargs kubectl docker";

/// Each inert stretch of the line, in order, with a few words for what it is.
pub fn inert_ranges(line: &CommandLine) -> Vec<(Range<usize>, &'static str)> {
    let mut ranges: Vec<_> = line
        .comments
        .iter()
        .map(|range| (range.clone(), "a comment"))
        .collect();
    let obeys = |command: &Command| {
        listed(SHELLS, command.program()) || listed(OBEYS_STDIN, command.program())
    };
    for (index, command) in line.commands.iter().enumerate() {
        let feeds_a_shell = line
            .commands
            .iter()
            .any(|next| next.piped_from.contains(&index) && obeys(next));
        if obeys(command) || feeds_a_shell || command.is_obeyed {
            continue;
        }
        let heredoc = command.heredoc.clone().map(|range| (range, "a heredoc"));
        let words = inert_words(command)
            .into_iter()
            .map(|(word, what)| (word.span.clone(), what));
        ranges.extend(heredoc.into_iter().chain(words));
    }
    let runs_something = |range: &Range<usize>| {
        line.commands
            .iter()
            .any(|inner| range.contains(&inner.span.start) && inner.program() != "cat")
    };
    ranges.retain(|(range, _)| !range.is_empty() && !runs_something(range));
    ranges.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
    ranges.dedup_by(|inner, outer| inner.0.start < outer.0.end);
    ranges
}

fn inert_words(command: &Command) -> Vec<(&Word, &'static str)> {
    let all = |what| command.args().iter().map(|word| (word, what)).collect();
    let is_file = |word: &Word| {
        command
            .targets
            .iter()
            .any(|target| target.path == word.path_from(&command.cwd))
    };
    let patterns = || {
        let operands = command
            .args()
            .iter()
            .filter(|word| !word.text.starts_with('-') && !is_file(word));
        operands.map(|word| (word, "a search pattern")).collect()
    };
    match command.program() {
        "echo" | "printf" => all("printed text"),
        "which" | "type" | "man" | "whereis" => all("a look-up"),
        "command" if command.args().first().is_some_and(|word| word.text == "-v") => {
            all("a look-up")
        }
        "grep" | "egrep" | "fgrep" | "rg" | "sed" | "awk" | "jq" | "pgrep" => patterns(),
        "find" => {
            let names = command
                .args()
                .windows(2)
                .filter(|pair| listed("-name -iname -path", &pair[0].text));
            names.map(|pair| (&pair[1], "a search pattern")).collect()
        }
        program @ ("git" | "gh" | "glab") => {
            let is_text = |name: &str| {
                listed("--message --title --body --grep -t -b -S -G", name) || name.ends_with('m')
            };
            let values: Vec<&str> = Args::of(&command.words)
                .filter_map(|arg| match arg {
                    Arg::Flag { name, value }
                        if is_text(name) && !(program == "git" && name == "-b") =>
                    {
                        value
                    }
                    _ => None,
                })
                .collect();
            let searches = command
                .args()
                .first()
                .is_some_and(|word| word.text == "grep");
            let what = match command.args().iter().any(|word| word.text == "commit") {
                true => "a commit message",
                false => "quoted text",
            };
            let is_inert = |word: &&Word| {
                searches
                    || word.text.contains(char::is_whitespace)
                    || values.contains(&word.text.as_str())
            };
            command
                .args()
                .iter()
                .skip(1)
                .filter(is_inert)
                .map(|word| (word, what))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The line with the given stretches emptied. It is still the same commands.
pub fn blank(text: &str, ranges: &[(Range<usize>, &str)]) -> String {
    let mut blanked = text.to_owned();
    for (range, what) in ranges.iter().rev() {
        if blanked.get(range.clone()).is_some() {
            blanked.replace_range(
                range.clone(),
                if matches!(*what, "a comment" | "a heredoc") {
                    ""
                } else {
                    "''"
                },
            );
        }
    }
    blanked
}
