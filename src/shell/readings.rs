//! Walks a statement once for each way in which it can be meant.
//!
//! A *reading* settles what the line leaves open: the value of each variable that the statement
//! uses, the folder, and the shell. The commands of all readings are recorded, so that each can
//! fire a rule, and the statement is excused only if all of them are.

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

use super::choices::Choice;
use super::line::{Command, Word};
use super::walker::{ARGUMENTS, Flow, ShellState, Walker};
use super::zsh::{self, Dialect};

/// The most readings of one statement. A variable that would make more stays a guess.
const MAX_READINGS: usize = 32;

/// Whose output is taken for that of `a || b`.
#[derive(Clone, Copy, PartialEq)]
pub enum OrSide {
    Left,
    Right,
}

/// One answer to a question that the line leaves open.
#[derive(Clone)]
enum Assumption {
    Folder(Word),
    Value(String, Choice),
    Dialect(Dialect),
    Output(OrSide),
}

/// The readings of a statement, each with an answer to every open question.
#[derive(Default)]
pub struct Readings(Vec<Vec<Assumption>>);

impl Readings {
    /// Whether the statement has only one meaning.
    pub fn is_settled(&self) -> bool {
        self.0.is_empty()
    }

    /// Splits each reading into one for each answer, unless that makes too many.
    fn split(&mut self, answers: &[Assumption]) {
        if self.is_settled() {
            self.0.push(Vec::new());
        }
        if self.0.len() * answers.len() > MAX_READINGS {
            return;
        }
        for reading in mem::take(&mut self.0) {
            for answer in answers {
                let mut longer = reading.clone();
                longer.push(answer.clone());
                self.0.push(longer);
            }
        }
    }
}

impl Walker<'_> {
    /// The readings of a statement with this text, and with these heredocs.
    pub fn readings_of<'t>(
        &mut self,
        text: &'t str,
        heredocs: impl Iterator<Item = &'t str>,
    ) -> Readings {
        let mut readings = self.readings_of_folder();

        let mut names: Vec<&str> = used_variables(text).collect();
        names.extend(heredocs.flat_map(used_variables));
        self.charge_budget(names.len());
        names.sort_unstable();
        names.dedup();
        // A guess stands well for one told value and an untold one, so those variables come last.
        names.sort_by_key(|name| Reverse(self.count_told_choices(name)));

        if self.inherited.dialect.is_none()
            && (zsh::may_read_otherwise(text) || names.iter().any(|name| self.is_array(name)))
        {
            readings.split(&[Dialect::Bash, Dialect::Zsh].map(Assumption::Dialect));
        }
        for name in names {
            self.split_by_value(&mut readings, name);
        }
        if self.inherited.or_side.is_none() && may_substitute_either_side(text) {
            readings.split(&[OrSide::Left, OrSide::Right].map(Assumption::Output));
        }
        readings
    }

    /// The readings of a statement that leaves open only the folder and these variables.
    pub fn readings_of_variables(&self, names: &[String]) -> Readings {
        let mut readings = self.readings_of_folder();
        for name in names {
            self.split_by_value(&mut readings, name);
        }
        readings
    }

    fn readings_of_folder(&self) -> Readings {
        let mut readings = Readings::default();
        if !self.shell.folders.is_empty() {
            let folders = self.shell.folders.iter().cloned();
            readings.split(&folders.map(Assumption::Folder).collect::<Vec<_>>());
        }
        readings
    }

    fn split_by_value(&self, readings: &mut Readings, name: &str) {
        if let Some(choices) = self.shell.variables.choices(name) {
            let answers = choices
                .iter()
                .map(|choice| Assumption::Value(name.into(), choice.clone()));
            readings.split(&answers.collect::<Vec<_>>());
        }
    }

    fn count_told_choices(&self, name: &str) -> usize {
        let choices = self.shell.variables.choices(name);
        choices.map_or(0, |choices| choices.iter().flatten().count())
    }

    fn is_array(&self, name: &str) -> bool {
        let values = self.shell.variables.get(name);
        name != ARGUMENTS && values.is_some_and(|values| values.len() > 1)
    }

    /// Walks each reading from the same state, and goes on from all their ends.
    pub fn walk_readings(&mut self, readings: Readings, walk: impl Fn(&mut Self) -> Flow) -> Flow {
        let first_new = self.line.commands.len();
        let mut recorded: Vec<Range<usize>> = Vec::new();
        let mut joined: Option<(ShellState, Flow)> = None;

        for reading in readings.0 {
            let start = self.line.commands.len();
            let (end, mut flow) = self.walk_reading(reading, first_new..start, &walk);

            // What was left open often makes no difference to the commands.
            let commands = &self.line.commands;
            let mut earlier = recorded.iter().map(|range| &commands[range.clone()]);
            if earlier.any(|earlier| are_alike(earlier, &commands[start..])) {
                self.line.commands.truncate(start);
                flow.succeeded.clear();
            } else {
                recorded.push(start..commands.len());
            }

            let Some((all_ends, all_flows)) = &mut joined else {
                joined = Some((end, flow));
                continue;
            };
            all_ends.join(end);
            all_flows.succeeded.extend(flow.succeeded);
            if all_flows.stdout != flow.stdout {
                all_flows.stdout = None;
            }
        }

        let Some((end, flow)) = joined else {
            return Flow::default();
        };
        self.shell = end;
        flow
    }

    /// Returns the state at the reading's end, and leaves the shell as it was.
    fn walk_reading(
        &mut self,
        reading: Vec<Assumption>,
        other_readings: Range<usize>,
        walk: impl FnOnce(&mut Self) -> Flow,
    ) -> (ShellState, Flow) {
        let start = self.copy_of_shell();
        let mut inherited = self.inherited.clone();
        if !other_readings.is_empty() {
            inherited.other_readings = other_readings;
        }
        for assumption in reading {
            match assumption {
                Assumption::Folder(folder) => self.shell.settle_in(&folder),
                Assumption::Value(name, choice) => self.shell.variables.set(&name, choice),
                Assumption::Dialect(dialect) => inherited.dialect = Some(dialect),
                Assumption::Output(side) => inherited.or_side = Some(side),
            }
        }

        let flow = self.inheriting(inherited, walk);
        (mem::replace(&mut self.shell, start), flow)
    }
}

/// The names in `$name`, `${name}` and `name+=`. Quotes get no heed, since a name too many only
/// costs a reading.
fn used_variables(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr2_iter(b'$', b'+', text.as_bytes()).filter_map(|at| {
        let (before, after) = text.split_at(at);
        if after.starts_with("+=") {
            return before.rsplit(is_outside_name).next();
        }
        let rest = after.strip_prefix('$')?.trim_start_matches('{');
        if rest.starts_with(|c: char| c.is_ascii_digit() || c == '@' || c == '*') {
            return Some(ARGUMENTS);
        }
        rest.split(is_outside_name).next()
    })
}

fn is_outside_name(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

/// Whether the text may hold something like `$(test -d a && echo a || echo b)`.
fn may_substitute_either_side(text: &str) -> bool {
    let opening = memchr::memchr2(b'(', b'`', text.as_bytes());
    opening.is_some_and(|at| text[at..].contains("||"))
}

/// Whether no rule could tell the two runs of commands apart.
fn are_alike(some: &[Command], others: &[Command]) -> bool {
    some.len() == others.len()
        && some.iter().zip(others).all(|(one, other)| {
            Word::are_alike(&one.words, &other.words)
                && one.cwd == other.cwd
                && one.env.len() == other.env.len()
                && one.env.iter().zip(&other.env).all(|(a, b)| a.is_like(b))
                && one.stdin == other.stdin
                && one.targets == other.targets
        })
}
