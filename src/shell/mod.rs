//! What a command line runs, reads and writes, found without running it.
//!
//! The parser's types stay inside `walk` and `expand`, so that it can be replaced.

mod builtins;
mod expand;
mod files;
mod inert;
mod lists;
mod nesting;
pub mod options;
mod scan;
mod sed;
mod walk;
mod wrappers;

use std::ops::Range;
use std::sync::Arc;

pub use inert::{blank, inert_ranges};
pub use scan::{QuickScan, is_read_only};

use crate::base::path;

/// The longest command line that is parsed.
pub const MAX_BYTES: usize = 1 << 20;
/// Stands for a folder that the line alone does not tell, as after `cd "$DIR"`.
pub const UNKNOWN_FOLDER: &str = "/$";

/// What is known before the line starts.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    pub cwd: &'a str,
    pub home: &'a str,
    pub root: &'a str,
    /// The user's own wrappers, such as `with-env` or `bin/run --`.
    pub wrappers: &'a [String],
}

/// A command line, taken apart.
#[derive(Debug, Default)]
pub struct CommandLine {
    /// Every simple command, in the order in which it starts.
    pub commands: Vec<Command>,
    /// Shell code that could not be followed.
    pub unparsed: Vec<String>,
    /// The folder that the shell is left in.
    pub end: Arc<str>,
    pub has_substitution: bool,
    /// It has a brace group, an expanding heredoc, or a variable that may hold anything.
    pub is_dynamic: bool,
    comments: Vec<Range<usize>>,
}

/// One simple command. A wrapper and what it wraps are two.
#[derive(Debug, Default)]
pub struct Command {
    /// The program, then its arguments. Empty for a bare redirection.
    pub words: Vec<Word>,
    pub cwd: Arc<str>,
    /// The wrapper that started it, by index.
    pub via: Option<usize>,
    /// The commands of the pipe's previous stage.
    pub piped_from: Range<usize>,
    /// What it gets on stdin, where the line spells that out.
    pub stdin: Option<Arc<str>>,
    pub targets: Vec<Target>,
    /// The line's success means that this command succeeded.
    pub decides_status: bool,
    /// The commands that have succeeded whenever this one runs.
    pub after_success_of: Vec<usize>,
    /// It comes from text that a shell is handed, as with `bash -c` or `eval`.
    pub is_from_text: bool,
    /// Where it stands in the line.
    pub span: Range<usize>,
    heredoc: Option<Range<usize>>,
    /// What it writes is a script that the line goes on to run.
    is_obeyed: bool,
}

/// An argument after quote removal and expansion.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// It has wildcards that the shell will expand.
    pub is_glob: bool,
    /// It begins with something that only running the line would tell.
    pub is_unknown: bool,
    span: Range<usize>,
}

/// A file that a command touches.
#[derive(Clone, Debug)]
pub struct Target {
    /// Absolute; below `UNKNOWN_FOLDER` if the line does not tell where.
    pub path: String,
    pub access: Access,
    pub is_glob: bool,
    /// The path may be a folder, and then everything below it is touched too.
    pub is_tree: bool,
    /// The text being written, where the line spells it out.
    pub content: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
    Delete,
}

impl Command {
    /// The program's base name.
    pub fn program(&self) -> &str {
        program(&self.words)
    }

    /// Its words, and those of the script if it is a shell that runs one.
    pub fn spellings(&self) -> impl Iterator<Item = &[Word]> {
        [&self.words[..]]
            .into_iter()
            .chain(wrappers::script_of(&self.words))
    }

    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl Word {
    fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// The absolute path that the word names.
    pub fn path_from(&self, cwd: &str) -> String {
        if self.is_unknown {
            format!("{UNKNOWN_FOLDER}{}", path::normal(&self.text))
        } else {
            path::resolve(cwd, &self.text)
        }
    }
}

/// The base name of the first word.
pub fn program(words: &[Word]) -> &str {
    let name = words.first().map_or("", |word| path::name(&word.text));
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Takes a command line apart.
pub fn analyse(text: &str, setting: &Env) -> CommandLine {
    walk::Walker::analyse(text, setting)
}

/// The folder in which a line started, given the one that it left the shell in (`setting.cwd`).
/// A folder that the line climbed out of cannot be named, and appears as `?`.
pub fn start_of(text: &str, setting: &Env) -> Option<String> {
    const PROBE: &str = "/?/?/?/?/?/?/?/?";
    if !text.contains("cd") && !text.contains("pushd") {
        return None;
    }
    let end = analyse(
        text,
        &Env {
            cwd: PROBE,
            ..*setting
        },
    )
    .end;
    let kept = end
        .split('/')
        .skip(1)
        .take_while(|part| *part == "?")
        .count();
    let base = path::normal(setting.cwd)
        .strip_suffix(end.get(2 * kept..)?)?
        .to_owned();
    (kept > 0).then(|| base + &PROBE[(2 * kept).min(PROBE.len())..])
}
