//! The state of a walk through a line, and the limits that keep the walk short.
//!
//! The *walk* goes through a parsed line in the order in which a shell would, and
//! records its commands without running any. A command is named by its index among those recorded.
//!
//! The steps of the walk are further methods of [`Walker`], in `statements`, `expand`, `variables`
//! and `run`. They call each other, because statements hold words and words hold statements.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::choices::Variables;
use super::environment::Exports;
use super::line::{Command, CommandLine, Env, MAX_BYTES, Word};
use super::nesting;
use super::readings::OrSide;
use super::zsh::Dialect;
use crate::base::pairs::LetterPairs;
use crate::base::path;

/// The most shells within shells, or functions within functions, that are followed.
const MAX_DEPTH: usize = 16;
const MAX_COMMANDS: usize = 10_000;
/// The work that one line may cause, counted roughly in bytes handled. Loops, functions and
/// variables let a short line cause any amount.
const BUDGET: usize = 16 << 20;
/// The cost of starting the parser, beyond the text itself.
const PARSE_COST: usize = 1024;
/// The cost of copying a word, a variable or a function, beyond its text.
pub const COPY_COST: usize = 64;
/// The most commands of which a later one knows that they have succeeded. In a long chain of `&&`,
/// the lists would otherwise grow with the square of its length.
const MAX_PROVEN: usize = 256;

/// The name under which `$1`, `$2` and so on are kept among the variables.
pub const ARGUMENTS: &str = "@";

/// The part of the shell's state that a subshell keeps to itself.
#[derive(Clone, Default)]
pub struct ShellState {
    pub cwd: Arc<str>,
    /// `cwd` is only the likeliest folder, as after a `cd` in one branch of an `if`.
    pub is_cwd_a_guess: bool,
    /// The folders that the shell may be in, `cwd` first, if there is more than one.
    pub folders: Vec<Word>,
    /// The folder that `cd -` goes back to.
    pub previous_folder: Option<Word>,
    /// The folders that `popd` goes back to, the latest last.
    pub pushed_folders: Vec<Word>,
    /// The variables that a child process gets.
    pub exported: Exports,
    /// `set -a`: every assignment exports its variable.
    pub allexport: bool,
    pub variables: Variables,
    /// The source text of each function's body.
    pub functions: BTreeMap<String, Arc<str>>,
    /// `set -e`: a failure ends the line.
    pub errexit: bool,
    /// `set -o pipefail`: a pipe fails if any stage does.
    pub pipefail: bool,
}

/// What a command inherits from its place in the line. Most of it ends up in its [`Command`].
#[derive(Clone, Default)]
pub struct Inherited {
    pub stdin: Option<Arc<str>>,
    /// The commands whose output is piped into it.
    pub piped_from: Arc<[usize]>,
    /// The command that starts this one, such as `sudo`.
    pub via: Option<usize>,
    /// It comes from text that a shell is handed, as with `bash -c` or `eval`.
    pub is_from_text: bool,
    /// Set within code that is parsed on its own, such as a function's body or the text of
    /// `bash -c`. Offsets in that code mean nothing in the line, so this span stands for them all.
    pub outer_span: Option<Range<usize>>,
    /// The shell that reads the code, if the line names it or the present reading assumes it.
    pub dialect: Option<Dialect>,
    /// Whose output the present reading takes for that of `a || b`.
    pub or_side: Option<OrSide>,
    /// The commands of the earlier readings of the statement.
    pub other_readings: Range<usize>,
}

/// What comes out of a statement.
#[derive(Default)]
pub struct Flow {
    /// The commands that succeeded if the statement did.
    pub succeeded: Vec<usize>,
    /// What it prints, where the line spells that out.
    pub stdout: Option<Arc<str>>,
}

impl Flow {
    /// The flow of one command whose output is not known.
    pub fn of_command(index: usize) -> Self {
        Self {
            succeeded: vec![index],
            stdout: None,
        }
    }
}

/// What comes out of a command, before the statement's redirections are applied.
pub struct CommandFlow {
    pub flow: Flow,
    /// The simple command that the redirections belong to: the `tee` in `sudo tee a > b`.
    /// A loop or a group has none.
    pub innermost: Option<usize>,
}

/// Goes through a line in the order in which a shell would, and records its commands.
pub struct Walker<'a> {
    pub env: &'a Env<'a>,
    /// The result so far.
    pub line: CommandLine,
    pub shell: ShellState,
    /// The state in which the present `&&` list ends if one of its tests fails.
    pub shell_at_failed_test: Option<ShellState>,
    pub inherited: Inherited,
    /// The commands that have succeeded whenever the shell gets to where the walk is.
    succeeded: Vec<usize>,
    /// How many of the words so far have a part that the line does not tell.
    pub untold_words: usize,
    /// How many separately parsed texts the walk is within.
    depth: usize,
    /// How much of `BUDGET` is used up.
    spent: usize,
}

impl<'a> Walker<'a> {
    pub fn new(env: &'a Env<'a>) -> Self {
        Self {
            shell_at_failed_test: None,
            env,
            line: CommandLine::default(),
            shell: ShellState {
                cwd: path::normal(env.cwd).into(),
                ..ShellState::default()
            },
            inherited: Inherited::default(),
            succeeded: Vec::new(),
            untold_words: 0,
            depth: 0,
            spent: 0,
        }
    }

    /// Ends the walk through `text`, out of which came `flow`.
    pub fn finish(mut self, text: &str, flow: Flow) -> CommandLine {
        for index in flow.succeeded {
            self.line.commands[index].decides_status = true;
        }
        // A walk that was cut short may have missed any command.
        if !self.has_budget() {
            self.line.unparsed.push(text.into());
        }
        self.line.end = self.shell.cwd;

        if !self.line.unparsed.is_empty() {
            self.line.programs = LetterPairs::ALL;
        }
        for command in &self.line.commands {
            command.add_program_to(&mut self.line.programs);
        }

        // Callers may keep every line that they have parsed, so spare room adds up.
        self.line.commands.shrink_to_fit();
        self.line
    }

    /// Counts work against the budget.
    pub fn charge_budget(&mut self, cost: usize) {
        self.spent += cost;
    }

    /// Counts the work of copying these words.
    pub fn charge_for_words(&mut self, words: &[Word]) {
        self.charge_budget(words.iter().map(|word| word.text.len() + COPY_COST).sum());
    }

    /// Gives up on the rest of the line.
    pub fn exhaust_budget(&mut self) {
        self.charge_budget(BUDGET);
    }

    /// Whether the walk may go on.
    pub fn has_budget(&self) -> bool {
        self.spent < BUDGET && self.line.commands.len() <= MAX_COMMANDS
    }

    /// Whether the limits allow the text to be parsed. It charges the budget for that.
    pub fn admit_code(&mut self, text: &str) -> bool {
        if text.len() > MAX_BYTES || self.depth > MAX_DEPTH || !nesting::is_shallow(text) {
            return false;
        }
        self.charge_budget(text.len() + PARSE_COST);
        self.has_budget()
    }

    /// Notes code that could not be followed.
    pub fn record_unparsed(&mut self, text: &str) {
        // A loop or a recursion meets the same code again and again.
        if self.line.unparsed.last().is_none_or(|last| last != text) {
            self.line.unparsed.push(text.into());
        }
    }

    /// Adds a command to the line and returns its index.
    pub fn record(&mut self, words: Vec<Word>, span: Range<usize>) -> usize {
        let forgotten = self.succeeded.len().saturating_sub(MAX_PROVEN);
        let env = self.environment();
        self.line.commands.push(Command {
            words,
            env,
            cwd: self.shell.cwd.clone(),
            via: self.inherited.via,
            piped_from: self.inherited.piped_from.clone(),
            stdin: self.inherited.stdin.clone(),
            after_success_of: self.succeeded[forgotten..].to_vec(),
            other_readings: self.inherited.other_readings.clone(),
            is_from_text: self.inherited.is_from_text,
            span: self.span_in_line(span),
            ..Command::default()
        });
        self.line.commands.len() - 1
    }

    /// Takes the output of the commands from index `start` on, for a pipe or a substitution.
    /// Returns those whose output nothing else has taken before.
    pub fn take_output_from(&mut self, start: usize) -> Vec<usize> {
        let mut printing = Vec::new();
        for (index, command) in self.line.commands.iter_mut().enumerate().skip(start) {
            if !mem::replace(&mut command.is_output_taken, true) {
                printing.push(index);
            }
        }
        printing
    }

    /// Whether offsets in the code being walked are offsets in the line itself.
    pub fn is_in_line(&self) -> bool {
        self.inherited.outer_span.is_none()
    }

    /// The stretch of the line that stands for a stretch of the code being walked.
    pub fn span_in_line(&self, span: Range<usize>) -> Range<usize> {
        self.inherited.outer_span.clone().unwrap_or(span)
    }

    /// Walks a text that was parsed on its own.
    pub fn one_level_deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// Walks commands that inherit something else than those around them.
    pub fn inheriting<T>(&mut self, inherited: Inherited, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.inherited, inherited);
        let result = walk(self);
        self.inherited = outer;
        result
    }

    /// The shell's state as it is now. Copying it is charged to the budget.
    pub fn copy_of_shell(&mut self) -> ShellState {
        let shell = &self.shell;
        let names = shell.variables.count() + shell.exported.count() + shell.functions.len();
        self.charge_budget(COPY_COST * (names + shell.pushed_folders.len()));
        self.shell.clone()
    }

    /// Walks commands whose changes to the shell's state do not last.
    pub fn in_subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.copy_of_shell();
        let result = walk(self);
        self.shell = outer;
        result
    }

    /// Walks what runs only once the given commands have succeeded.
    pub fn after_success_of<T>(
        &mut self,
        commands: &[usize],
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.succeeded.len();
        self.succeeded.extend(commands);
        let result = walk(self);
        self.succeeded.truncate(outer_count);
        result
    }
}

#[cfg(test)]
mod tests {
    use crate::shell::analyse;
    use crate::shell::testing::ENV;

    #[track_caller]
    fn check_gives_up(text: &str) {
        assert!(!analyse(text, &ENV).unparsed.is_empty());
    }

    #[test]
    fn a_line_beyond_the_limits_counts_as_unparsed() {
        check_gives_up("f() { f; }; f");
        check_gives_up(&format!("a=x; {}", "a=$a$a; ".repeat(40)));
        check_gives_up(&format!("{}ls", "sudo ".repeat(40)));
        check_gives_up(&format!("{}ls", "time ".repeat(100)));
        check_gives_up(&"ls; ".repeat(super::MAX_COMMANDS + 1));
    }
}
