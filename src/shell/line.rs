//! A command line as data: its commands, their words, and the files that they touch.
//!
//! A *wrapper* is a program that starts another command, as `sudo` does.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::environment::EnvSetting;
use crate::base::pairs::LetterPairs;
use crate::base::path::{self, PathCase};

/// The longest command line that is parsed.
pub const MAX_BYTES: usize = 1 << 20;
/// Stands for a folder that the line alone does not tell, as after `cd "$DIR"`.
pub const UNKNOWN_FOLDER: &str = "/$";

/// What is known before the line starts.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    pub cwd: &'a str,
    pub home: &'a str,
    /// The top folder of the project.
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
    /// It has a command within a word: `$(…)`, `<(…)` or backticks.
    pub has_substitution: bool,
    /// It has a brace group, an expanding heredoc, or a variable that may hold anything.
    pub is_dynamic: bool,
    /// The pairs in the names of all programs that it may run.
    pub programs: LetterPairs,
    /// Where the comments stand in the line.
    pub(super) comments: Vec<Range<usize>>,
}

/// One simple command. A wrapper and what it wraps are two.
///
/// Other commands are named by their index in [`CommandLine::commands`].
#[derive(Debug, Default)]
pub struct Command {
    /// The program, then its arguments. Empty for a bare redirection.
    pub words: Vec<Word>,
    /// The folder that it works in, which an option such as `git -C` may have changed.
    pub cwd: Arc<str>,
    /// The variables that the line puts into its environment.
    pub env: Box<[EnvSetting]>,
    /// The wrapper that started it.
    pub via: Option<usize>,
    /// The commands whose output is piped into it.
    pub piped_from: Arc<[usize]>,
    /// What it gets on stdin, where the line spells that out.
    pub stdin: Option<Arc<str>>,
    /// The files that it reads, writes or deletes, by its arguments or by redirection.
    pub targets: Vec<Target>,
    /// The line's success means that this command succeeded.
    pub decides_status: bool,
    /// The commands that have succeeded whenever this one runs.
    pub after_success_of: Vec<usize>,
    /// Earlier commands that are other readings of its own statement, and so do not run before it.
    pub other_readings: Range<usize>,
    /// It comes from text that a shell is handed, as with `bash -c` or `eval`.
    pub is_from_text: bool,
    /// It runs on another machine or in a container, as after `ssh` or `docker exec`.
    pub is_remote: bool,
    /// Its program may be named in any case, as in PowerShell.
    pub ignores_case: bool,
    /// The same command in other words, such as `rm -r a` for `Remove-Item -Recurse a`.
    pub(super) other_spellings: Box<[Vec<Word>]>,
    /// Where it stands in the line.
    pub span: Range<usize>,
    /// Where the text of its heredoc stands in the line.
    pub heredoc: Option<Range<usize>>,
    /// What it writes is a script that the line goes on to run.
    pub(super) is_obeyed: bool,
    /// A pipe or a substitution takes what it prints.
    pub(super) is_output_taken: bool,
}

impl Command {
    /// The program's base name.
    pub fn program(&self) -> &str {
        program(&self.words)
    }

    /// Adds the pairs in every name under which its program counts.
    pub fn add_program_to(&self, pairs: &mut LetterPairs) {
        for words in self.spellings() {
            pairs.add(program(words));
            if self.ignores_case {
                pairs.add(&program(words).to_lowercase());
            }
        }
    }

    /// Its `span` takes in the `;`, `&&` or `|` after it, and this does not.
    pub fn span_without_separator(&self, line: &str) -> Range<usize> {
        let written = line.get(self.span.clone()).unwrap_or_default();
        let bare = written.trim_end_matches([';', '&', '|', '\n']);
        // The `\;` of `find -exec` is an argument.
        let escaped = usize::from(bare.ends_with('\\') && bare.len() < written.len());
        self.span.start..self.span.start + bare.len() + escaped
    }

    /// The words after the program.
    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

/// An argument after quote removal and expansion.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// It has wildcards that the shell will expand.
    pub is_glob: bool,
    /// It begins with something that only running the line would tell.
    pub is_unknown: bool,
    /// It begins with a value that is only the likeliest one, as that of `${DIR:-build}` is.
    pub(super) is_guess: bool,
    /// Where in the text the first such part, unknown or guessed, begins.
    pub(super) untold_from: Option<usize>,
    /// Where it is written in the line. Empty for a word that is not, or only within another word.
    pub(super) span: Range<usize>,
}

impl Word {
    /// A word that means just its text.
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// A word from text in which an unknown expansion still stands as it was written, such as the
    /// value of an option or the output of `echo`.
    pub(super) fn from_expanded(text: &str) -> Self {
        Self {
            is_unknown: text.starts_with(['$', '`']),
            ..Self::plain(text)
        }
    }

    /// The word as a value that is only the likeliest one.
    pub(super) fn as_guess(&self) -> Self {
        Self {
            is_guess: true,
            ..self.clone()
        }
    }

    /// If a part of the word is unknown or guessed, the text before that part.
    pub fn told_start(&self) -> Option<&str> {
        if self.is_unknown || self.is_guess {
            return Some("");
        }
        Some(self.text.get(..self.untold_from?).unwrap_or_default())
    }

    /// The last `length` bytes as a word, such as the value in `--name=value`.
    pub(super) fn end(&self, length: usize) -> Self {
        let start = self.text.len() - length;
        let text = &self.text[start..];
        let told = self.told_start();
        let untold_from = told.map(|told| told.len().saturating_sub(start));
        Self {
            is_glob: self.is_glob,
            is_unknown: untold_from == Some(0) && text.starts_with(['$', '`']),
            is_guess: untold_from == Some(0) && !text.starts_with(['$', '`']),
            untold_from,
            ..Self::plain(text)
        }
    }

    /// Whether the words mean the same, wherever they are written.
    pub(super) fn are_alike(some: &[Self], others: &[Self]) -> bool {
        some.len() == others.len()
            && some.iter().zip(others).all(|(one, other)| {
                one.text == other.text
                    && one.is_glob == other.is_glob
                    && one.is_unknown == other.is_unknown
                    && one.is_guess == other.is_guess
            })
    }

    /// The absolute path that the word names.
    pub fn path_from(&self, cwd: &str) -> String {
        if self.is_unknown {
            return in_unknown_folder(&self.text);
        }

        // No number of `..` leads from an unknown folder to a known one.
        if let Some(rest) = path::below(&self.text, UNKNOWN_FOLDER) {
            return in_unknown_folder(rest);
        }
        let is_relative = !self.text.starts_with('/') && !path::has_drive(&self.text);
        match path::below(cwd, UNKNOWN_FOLDER) {
            Some(rest) if is_relative => in_unknown_folder(&path::resolve(rest, &self.text)),
            _ => path::resolve(cwd, &self.text),
        }
    }
}

/// The path as one of which the line does not tell where it starts.
pub(super) fn in_unknown_folder(path: &str) -> String {
    format!("{UNKNOWN_FOLDER}{}", path::normal(path))
}

/// A file that a command touches.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Absolute; below `UNKNOWN_FOLDER` if the line does not tell where.
    pub path: String,
    pub access: Access,
    /// The path has wildcards, and stands for every file that they match.
    pub is_glob: bool,
    /// The path may be a folder, and then everything below it is touched too.
    pub is_tree: bool,
    /// The text being written, where the line spells it out.
    pub content: Option<Arc<str>>,
}

impl Target {
    /// The target with the path that all its spellings share.
    pub fn folded(&self, case: PathCase) -> Cow<'_, Self> {
        match case.fold(&self.path) {
            Cow::Borrowed(_) => Cow::Borrowed(self),
            Cow::Owned(path) => Cow::Owned(Self {
                path,
                ..self.clone()
            }),
        }
    }
}

/// What is done to a file, from the least harmful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
    Delete,
}

/// The base name of the first word.
pub fn program(words: &[Word]) -> &str {
    let name = path::name(first_text(words));
    name.strip_suffix(".exe").unwrap_or(name)
}

/// The text of the first word; empty if there is none.
pub fn first_text(words: &[Word]) -> &str {
    words.first().map_or("", |word| &word.text)
}

/// Whether one of the words is exactly this text.
pub fn has_word(words: &[Word], text: &str) -> bool {
    words.iter().any(|word| word.text == text)
}

/// The texts of the words, with a space between each two.
pub fn join(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

/// The words after the first `--`, if there is one.
pub fn after_dashes(words: &[Word]) -> Option<&[Word]> {
    let dashes = words.iter().position(|word| word.text == "--")?;
    Some(&words[dashes + 1..])
}
