//! What the tests of this module share.

use super::{CommandLine, Env, Word};

/// A shell that stands at the top of the project `/shop`.
pub const ENV: Env = Env {
    cwd: "/shop",
    home: "/home/me",
    root: "/shop",
    wrappers: &[],
};

/// The line, taken apart in [`ENV`]. All of it must be understood.
#[track_caller]
pub fn parsed(text: &str) -> CommandLine {
    let line = super::analyse(text, &ENV);
    assert!(line.unparsed.is_empty(), "{text} was not understood");
    line
}

/// The text as plain words, split at whitespace.
pub fn words(text: &str) -> Vec<Word> {
    text.split_whitespace().map(Word::plain).collect()
}

/// The words of each command in the line, joined by spaces.
pub fn commands(line: &CommandLine) -> Vec<String> {
    line.commands
        .iter()
        .map(|command| super::line::join(&command.words))
        .collect()
}
