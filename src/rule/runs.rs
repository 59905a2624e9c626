//! The syntax of `runs`: a program, its leading operands, and flags in any order.

use crate::base::{glob, path};
use crate::shell::options::{self, Arg, Args};
use crate::shell::{Command, QuickScan, Word, program};

/// A word of the pattern, in each of its spellings.
type Spellings = Vec<String>;

pub struct Runs {
    pub source: String,
    program: Spellings,
    operands: Vec<Spellings>,
    /// Each with the value that it must have, if any.
    flags: Vec<(Spellings, Option<String>)>,
}

fn any_matches(spellings: &Spellings, text: &str) -> bool {
    spellings
        .iter()
        .any(|spelling| glob::matches(spelling, text))
}

impl Runs {
    pub fn new(source: &str) -> Result<Self, String> {
        let spellings = |word: &str| {
            word.split('|')
                .filter(|part| !part.is_empty())
                .map(String::from)
                .collect::<Spellings>()
        };
        let mut words = source.split_whitespace();
        if words
            .clone()
            .any(|word| matches!(word, "|" | "||" | "&&" | ";" | ">" | ">>"))
        {
            return Err(
                "this takes one command; use a list for several, or `piped_from` for a pipe".into(),
            );
        }
        if source.contains(['"', '\'']) {
            return Err(
                "commands are matched without their quotes; for an argument with spaces use `text`"
                    .into(),
            );
        }
        if words
            .clone()
            .next()
            .is_some_and(|first| first.contains('='))
        {
            return Err(
                "start with the program; to match a variable in front of it use `command`".into(),
            );
        }
        let program = spellings(words.next().unwrap_or_default());
        let program: Spellings = program.iter().map(|name| path::name(name).into()).collect();
        if program
            .first()
            .is_none_or(|name| name.is_empty() || name.starts_with(['-', '^']))
            || source.contains("\\s")
        {
            return Err(
                "expected a program and its words, such as \"git push --force\"; for a regex use `command`".into()
            );
        }
        let mut runs = Self {
            source: source.into(),
            program,
            operands: Vec::new(),
            flags: Vec::new(),
        };
        while let Some(word) = words.next() {
            if word.len() < 2 || !word.starts_with('-') {
                runs.operands.push(spellings(word));
            } else if let Some((name, value)) = word.split_once('=') {
                runs.flags.push((spellings(name), Some(value.into())));
            } else if word != "--" {
                let subcommand = runs
                    .operands
                    .first()
                    .and_then(|first| first.first())
                    .map(String::as_str);
                let valued = options::valued(&runs.program[0], subcommand).unwrap_or_default();
                let has_value = word
                    .split('|')
                    .any(|name| crate::base::words::listed(valued, name))
                    && words
                        .clone()
                        .next()
                        .is_some_and(|next| !next.starts_with('-'));
                runs.flags.push((
                    spellings(word),
                    has_value.then(|| words.next()).flatten().map(String::from),
                ));
            }
        }
        Ok(runs)
    }

    /// The program, where there is just one.
    pub fn program(&self) -> Option<&str> {
        if let [name] = &self.program[..] {
            Some(name)
        } else {
            None
        }
    }

    pub fn is_program_of(&self, command: &Command) -> bool {
        self.has_program(&command.words)
    }

    fn has_program(&self, words: &[Word]) -> bool {
        !words.is_empty() && any_matches(&self.program, program(words))
    }

    pub fn matches(&self, command: &Command) -> bool {
        command.spellings().any(|words| {
            self.has_program(words)
                && self.has_operands(words)
                && self
                    .flags
                    .iter()
                    .all(|(spellings, value)| has_flag(words, spellings, value.as_deref()))
                && !options::asks_for_help(words)
        })
    }

    fn has_operands(&self, words: &[Word]) -> bool {
        let mut wanted = &self.operands[..];
        let (mut subcommand, mut may_be_value) = (None, false);
        for arg in Args::of(words) {
            let Some(next) = wanted.first() else { break };
            match arg {
                // Of a program that is not known, any option may take the next word.
                Arg::Flag { value, .. } => {
                    may_be_value =
                        value.is_none() && options::valued(program(words), subcommand).is_none();
                }
                Arg::Operand(word) if any_matches(next, &word.text) => {
                    subcommand.get_or_insert(word.text.as_str());
                    (wanted, may_be_value) = (&wanted[1..], false);
                }
                Arg::Operand(_) if may_be_value || options::takes_tasks(program(words)) => {
                    may_be_value = false
                }
                Arg::Operand(_) => return false,
            }
        }
        wanted.is_empty()
    }

    fn words(&self) -> impl Iterator<Item = &Spellings> {
        [&self.program].into_iter().chain(&self.operands)
    }

    /// False only if no command of the line can match.
    pub fn may_match(&self, scan: &QuickScan) -> bool {
        self.words().all(|word| {
            word.iter()
                .any(|spelling| scan.may_contain(glob::longest_literal(spelling)))
        })
    }

    /// Whether the program and its operands stand in the text as words.
    pub fn is_named_in(&self, text: &str) -> bool {
        let words = || text.split(|c: char| c.is_whitespace() || "\"'`;&|()<>{}[],\\".contains(c));
        self.words().all(|wanted| {
            words().any(|word| any_matches(wanted, word) || any_matches(wanted, path::name(word)))
        })
    }
}

fn has_flag(words: &[Word], spellings: &Spellings, wanted_value: Option<&str>) -> bool {
    let clusters = options::has_clusters(program(words));
    let has = |wanted: &str| {
        Args::of(words).any(|arg| {
            let Arg::Flag { name, value } = arg else {
                return false;
            };
            (options::is_flag(name, wanted, clusters) || glob::matches(wanted, name))
                && wanted_value
                    .is_none_or(|wanted| value.is_some_and(|value| glob::matches(wanted, value)))
        })
    };
    // `-rf` in a pattern is its letters, in any order.
    let is_cluster =
        |wanted: &str| clusters && wanted[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
    spellings
        .iter()
        .filter(|wanted| wanted.len() > 1 && wanted.starts_with('-'))
        .any(|wanted| {
            has(wanted)
                || (is_cluster(wanted)
                    && wanted[1..].chars().all(|letter| has(&format!("-{letter}"))))
        })
}
