//! Reads a sentence such as "Never run `pip`; use `uv`" for the commands and paths that it names,
//! and for what it says of them.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::words;
use crate::shell::options::is_known_program;

/// The verbs that say what is done with the command or path that follows.
const VERBS: &str = "run edit hand-edit modify change touch write read open delete remove commit";
/// Programs whose names are also English words, and so count only in backticks.
const AMBIGUOUS_PROGRAMS: &str = "make just find go kill sleep";
/// Words that are taken as part of a command even outside backticks.
const COMMON_SUBCOMMANDS: &str = "build push commit install test add reset rebase pull publish";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let code = r"`[^`]+`";
    let sentence_end = r"[.;!](?:\s|$)";
    let phrase = r"(?i:instead of|rather than|must not|do not)";
    let word = r"[\w'’./*:=-]*[\w*/]";
    Regex::new(&[code, sentence_end, phrase, word].join("|")).expect("the regex is valid")
});

/// The commands and paths that a line names, by what it says of them.
#[derive(Default)]
pub struct Demands<'a> {
    pub forbidden_commands: Vec<String>,
    pub wanted_commands: Vec<String>,
    pub guarded_paths: Vec<GuardedPath<'a>>,
    /// The exceptions to what is forbidden.
    pub excused_commands: Vec<&'a str>,
    pub excused_paths: Vec<&'a str>,
}

/// A path, and what must not be done to it.
pub struct GuardedPath<'a> {
    pub glob: &'a str,
    /// The last of `VERBS` before it, if there was one.
    pub verb: Option<String>,
}

impl<'a> Demands<'a> {
    pub fn of(line: &'a str) -> Self {
        let tokens: Vec<&str> = TOKEN
            .find_iter(line)
            .map(|token| token.as_str().trim())
            .collect();
        let mut reader = DemandReader::default();
        for at in 0..tokens.len() {
            reader.read(&tokens, at);
        }

        let mut demands = reader.demands;
        // "Never write outside `src/`" is about every file.
        if !demands.forbids_something() && !demands.excused_paths.is_empty() {
            let verb = reader.verb;
            demands.guarded_paths.push(GuardedPath { glob: "*", verb });
        }
        demands
    }

    fn forbids_something(&self) -> bool {
        !self.forbidden_commands.is_empty() || !self.guarded_paths.is_empty()
    }
}

/// Goes through a line's tokens, and keeps track of what the sentence is saying at each.
#[derive(Default)]
struct DemandReader<'a> {
    demands: Demands<'a>,
    /// A word such as "never" is in force.
    is_forbidding: bool,
    /// A word such as "except" came after it.
    is_excepting: bool,
    verb: Option<String>,
}

impl<'a> DemandReader<'a> {
    fn read(&mut self, tokens: &[&'a str], at: usize) {
        let word = tokens[at].to_lowercase().replace('’', "'");
        match word.as_str() {
            "never" | "don't" | "do not" | "must not" | "not" | "avoid" | "no" | "instead of"
            | "rather than" | "over" => self.is_forbidding = true,
            "." | ";" | "!" | "instead" | "always" | "but" | "unless" | "without" => {
                self.end_clause();
            }
            // Two negations ask for the thing.
            "forget" | "skip" | "skipping" | "omit" | "bypass" | "hesitate" | "fail" | "ignore" => {
                self.is_forbidding = false;
            }
            "outside" | "except" | "besides" => self.is_excepting = self.is_forbidding,
            // In "never use A, use B", only the second "use" brings in the alternative.
            "use" | "prefer" if self.demands.forbids_something() => self.end_clause(),
            _ => self.read_subject(tokens, at, word),
        }
    }

    fn end_clause(&mut self) {
        self.is_forbidding = false;
        self.is_excepting = false;
    }

    /// Takes in a token that may be a command, a path or a verb. `word` is its lower case.
    fn read_subject(&mut self, tokens: &[&'a str], at: usize, word: String) {
        let bare = without_backticks(tokens[at]);
        let is_path = is_path(tokens[at]);
        let demands = &mut self.demands;

        if let Some(command) = command_at(tokens, at, self.verb.as_deref()) {
            if self.is_excepting {
                demands.excused_commands.push(bare);
            } else if self.is_forbidding {
                demands.forbidden_commands.push(command);
            } else {
                demands.wanted_commands.push(command);
            }
        } else if is_path && self.is_excepting {
            demands.excused_paths.push(bare);
        } else if is_path && self.is_forbidding {
            let verb = self.verb.clone();
            demands.guarded_paths.push(GuardedPath { glob: bare, verb });
        } else if words::listed(VERBS, &word) {
            self.verb = Some(word);
        }
    }
}

/// The command that starts at this token, without its placeholders.
fn command_at(tokens: &[&str], at: usize, verb: Option<&str>) -> Option<String> {
    let bare = without_backticks(tokens[at]);
    let mut words: Vec<&str> = bare.split(' ').collect();

    if is_code(tokens[at]) {
        if !is_command_in_code(bare, verb) {
            return None;
        }
    } else {
        if !is_command_in_prose(bare, tokens[..at].last()?) {
            return None;
        }
        // Without backticks, nothing but its words shows where the command ends.
        let later = tokens[at + 1..].iter();
        words.extend(later.take_while(|word| continues_command(word)));
    }

    let placeholder = words.iter().position(|word| is_placeholder(word));
    words.truncate(placeholder.unwrap_or(words.len()));
    Some(words.join(" "))
}

fn is_command_in_code(code: &str, verb: Option<&str>) -> bool {
    let program = first_word(code);
    let is_to_be_run = verb == Some("run");
    let is_like_a_program = program.chars().all(|c| c.is_ascii_lowercase() || c == '-');

    is_known_program(program)
        || (is_to_be_run && program.starts_with("./"))
        || (is_like_a_program && (is_to_be_run || code.contains(' ')))
}

fn is_command_in_prose(token: &str, previous: &str) -> bool {
    is_known_program(first_word(token))
        && words::listed("use run not never", &previous.to_lowercase())
        && !words::listed(AMBIGUOUS_PROGRAMS, token)
}

fn continues_command(word: &str) -> bool {
    word.starts_with('-') || words::listed(COMMON_SUBCOMMANDS, word)
}

/// Whether the word stands for something else, as `<file>` does, or ends the simple command.
fn is_placeholder(word: &str) -> bool {
    word.starts_with(['<', '[', '|', '&', '…']) || word == "..."
}

fn is_path(token: &str) -> bool {
    let bare = without_backticks(token);
    let has_extension = bare.rsplit_once('.').is_some_and(|(_, end)| end.len() > 1);
    // Prose has its "and/or" and "Node.js", so outside backticks it takes a surer sign.
    let is_set_apart = is_code(token) || bare.ends_with('/') || bare.starts_with('.');

    !bare.contains([' ', '(']) && (bare.contains('/') || has_extension) && is_set_apart
}

fn is_code(token: &str) -> bool {
    token.starts_with('`')
}

fn without_backticks(token: &str) -> &str {
    token.trim_matches('`').trim()
}

pub fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default()
}
