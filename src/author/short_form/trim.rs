//! Cuts a test's command lines down to what the rule needs. No mask knows every kind of secret,
//! so what is not needed is not kept.
//!
//! A test should also hold after the rule is edited. So a statement that the rule may be about
//! keeps all its arguments, and loses only values that mean nothing to a reader.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::ShortForm;
use super::needs::TestNeeds;
use crate::base::scrub::{Replacement, replaced};
use crate::base::secrets::{self, MaskStyle};
use crate::base::words;
use crate::protocol::Verdict;
use crate::rule::{Mark, Rule, Test};
use crate::shell::{Command, CommandLine, Env, ShellLanguage};

/// Programs that decide the folder of the statements after them.
const SETTING_PROGRAMS: &str = "cd pushd popd Set-Location Push-Location Pop-Location";
/// The most tests that are run for one kind of cut in one line. A script takes longer over each.
const MAX_TRIALS: usize = 64;
const MAX_SCRIPT_TRIALS: usize = 3;

static SEPARATOR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:&&|\|\||;|\n)\s*").ok());

pub struct CommandTrimmer<'a> {
    pub rule: &'a Rule,
    pub wrappers: &'a [String],
    pub mark: Mark,
    /// What the rule does on the marked event.
    pub verdict: Option<Verdict>,
    /// Whether a form still gives that verdict.
    pub is_faithful: &'a dyn Fn(&ShortForm) -> bool,
}

/// One command line of a form, or one of its other texts.
struct LineInForm<'a> {
    form: &'a mut ShortForm,
    kind: FormText,
    position: usize,
    language: ShellLanguage,
}

#[derive(Clone, Copy, PartialEq)]
enum FormText {
    Command,
    Free,
}

impl LineInForm<'_> {
    fn text(&mut self) -> &mut String {
        let mut texts = match self.kind {
            FormText::Command => self.form.commands_mut(),
            FormText::Free => self.form.free_texts_mut(),
        };
        texts.swap_remove(self.position)
    }
}

impl CommandTrimmer<'_> {
    /// The form must be faithful, and stays so.
    pub fn trim(&self, form: &mut ShortForm) {
        self.trim_commands(form);

        for position in 0..form.free_texts_mut().len() {
            let kind = FormText::Free;
            let mut line = LineInForm {
                form,
                kind,
                position,
                language: ShellLanguage::Bash,
            };
            let masks = self.opaque_values(line.text());
            self.make_harmless_cuts(&mut line, masks);
        }
    }

    fn trim_commands(&self, form: &mut ShortForm) {
        let languages = form.languages();
        let count = languages.len();
        let has_own = form.call().is_some_and(|call| call.command.is_some());

        for (position, language) in languages.into_iter().enumerate() {
            let is_own = has_own && position + 1 == count;
            let kind = FormText::Command;
            let mut line = LineInForm {
                form,
                kind,
                position,
                language,
            };
            // Nothing tells which part a rule has missed, or which part a script reads.
            let is_missed = is_own && self.mark == Mark::Missed;
            if !is_missed && self.rule.script().is_none() {
                let spare = if is_own && self.verdict.is_some() {
                    self.statements_that_do_not_fire(&mut line)
                } else {
                    self.spare_statements(line.language, line.text())
                };
                self.make_harmless_cuts(&mut line, spare);

                let spare = self.spare_heredoc_lines(language, line.text());
                self.make_harmless_cuts(&mut line, spare);
            }
            let masks = self.opaque_values(line.text());
            self.make_harmless_cuts(&mut line, masks);
        }
    }

    /// Makes those of the cuts that leave the verdict as it is. They are tried all at once, and
    /// then by halves.
    fn make_harmless_cuts(&self, line: &mut LineInForm, cuts: Vec<Replacement>) {
        let mut trials = match self.rule.script() {
            Some(_) => MAX_SCRIPT_TRIALS,
            None => MAX_TRIALS,
        };
        // The later half is taken first, since a cut moves the text after it.
        let mut pending = vec![&cuts[..]];
        while let Some(batch) = pending.pop() {
            if batch.is_empty() || trials == 0 {
                continue;
            }
            trials -= 1;

            let before = line.text().clone();
            *line.text() = replaced(&before, batch);
            let is_harmless = line.kind == FormText::Free
                || self.reads_alike(line.language, &before, line.text());
            if !is_harmless || !(self.is_faithful)(line.form) {
                *line.text() = before;
                if batch.len() > 1 {
                    let (earlier, later) = batch.split_at(batch.len() / 2);
                    pending.extend([earlier, later]);
                }
            }
        }
    }

    /// Whether a cut has broken no loop or quote, which could turn text into commands.
    fn reads_alike(&self, language: ShellLanguage, before: &str, after: &str) -> bool {
        let before = self.analyse(language, before);
        let after = self.analyse(language, after);
        let programs: BTreeSet<&str> = before.commands.iter().map(Command::program).collect();
        after.unparsed.len() <= before.unparsed.len()
            && !after.commands.is_empty()
            && (after.commands.iter()).all(|command| programs.contains(command.program()))
    }

    /// For a pass or an earlier call: the statements that the rule comes nowhere near.
    fn spare_statements(&self, language: ShellLanguage, text: &str) -> Vec<Replacement> {
        let terms = self.terms();
        let reads_files = TestNeeds::of(self.rule).command_cwd
            || self.rule.events.iter().any(|kind| kind.is_stop());

        let mut statements = self.statements(language, text);
        for statement in &mut statements {
            statement.is_kept |= mentions(&text[statement.range.clone()], &terms)
                || (reads_files && statement.touches_files);
        }
        cuts_of(&statements)
    }

    /// A statement that fires by itself stays, or a fix for another would seem to be enough.
    fn statements_that_do_not_fire(&self, line: &mut LineInForm) -> Vec<Replacement> {
        let text = line.text().clone();
        let mut statements = self.statements(line.language, &text);
        let mut firing = Vec::new();
        for index in 0..statements.len().min(MAX_TRIALS) {
            let mut alone = statements.clone();
            alone[index].is_kept = true;
            *line.text() = replaced(&text, &cuts_of(&alone));
            if self.reads_alike(line.language, &text, line.text()) && (self.is_faithful)(line.form)
            {
                firing.push(index);
            }
        }
        *line.text() = text;

        // The parts of a loop do not even parse by themselves.
        if firing.is_empty() {
            return self.spare_statements(line.language, line.text());
        }
        for index in firing {
            statements[index].is_kept = true;
        }
        cuts_of(&statements)
    }

    /// The pipelines of the line, with those kept that set something up for the others.
    fn statements(&self, language: ShellLanguage, text: &str) -> Vec<LineStatement> {
        let commands = self.analyse(language, text).commands;
        let extents: Vec<Range<usize>> = commands.iter().map(|one| extent(one, text)).collect();

        let mut statements = Vec::new();
        let mut start = 0;
        for separator in SEPARATOR.iter().flat_map(|regex| regex.find_iter(text)) {
            let at = separator.start();
            let goes_on = text[..at].trim_end_matches(' ').ends_with(['\\', '|']);
            let is_inside = extents.iter().any(|extent| extent.contains(&at));
            if !goes_on && !is_inside && separator.end() < text.len() {
                let end = text[..at].trim_end_matches(' ').len().max(start);
                statements.push(LineStatement::of(start..end, text, &commands));
                start = separator.end();
            }
        }
        statements.push(LineStatement::of(start..text.len(), text, &commands));
        statements
    }

    fn spare_heredoc_lines(&self, language: ShellLanguage, text: &str) -> Vec<Replacement> {
        let terms = self.terms();
        let commands = self.analyse(language, text).commands.into_iter();
        let bodies: Vec<Range<usize>> = commands.filter_map(|command| command.heredoc).collect();

        let mut cuts = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let range = start..start + line.len();
            start = range.end;
            if bodies.iter().any(|body| body.contains(&range.start)) && !mentions(line, &terms) {
                cuts.push(removal(range));
            }
        }
        cuts
    }

    /// Masks for what may be a secret, unless the rule has it.
    fn opaque_values(&self, text: &str) -> Vec<Replacement> {
        let mut ranges = secrets::suspected(text);
        let terms = self.terms();
        ranges.retain(|range| !terms.contains(&text[range.clone()].to_lowercase()));
        ranges
            .into_iter()
            .map(|range| Replacement {
                text: MaskStyle::Blank.cover(&text[range.clone()]),
                range,
            })
            .collect()
    }

    /// The words in the values of the rule's conditions, in lower case.
    fn terms(&self) -> BTreeSet<String> {
        let mut terms = BTreeSet::new();
        add_terms(&self.rule.definition["when"], &mut terms);
        add_terms(&self.rule.definition["unless"], &mut terms);
        terms
    }

    fn analyse(&self, language: ShellLanguage, text: &str) -> CommandLine {
        let env = Env {
            cwd: Test::ROOT,
            home: Test::HOME,
            root: Test::ROOT,
            wrappers: self.wrappers,
        };
        language.analyse(text, &env)
    }
}

/// A stretch of a command line between two of `&&`, `||`, `;` and the end of a line.
#[derive(Clone)]
struct LineStatement {
    range: Range<usize>,
    is_kept: bool,
    touches_files: bool,
}

impl LineStatement {
    fn of(range: Range<usize>, text: &str, commands: &[Command]) -> Self {
        let mut own = commands
            .iter()
            .filter(|one| range.contains(&one.span.start));
        let changes_folder =
            (own.clone()).any(|one| words::listed(SETTING_PROGRAMS, one.program()));
        Self {
            is_kept: changes_folder || sets_used_variable(&text[range.clone()], &text[range.end..]),
            touches_files: own.any(|command| !command.targets.is_empty()),
            range,
        }
    }
}

fn sets_used_variable(statement: &str, rest: &str) -> bool {
    let names = statement.split_whitespace().take(2);
    names
        .filter_map(|word| Some(word.split_once('=')?.0))
        .any(|name| rest.contains(&format!("${name}")) || rest.contains(&format!("${{{name}")))
}

/// A cut for each statement that is not kept, with one of the separators beside it. If none is
/// kept, the first stays.
fn cuts_of(statements: &[LineStatement]) -> Vec<Replacement> {
    let last_kept = statements.iter().rposition(|one| one.is_kept).unwrap_or(0);
    let mut cuts = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        if index > last_kept {
            cuts.push(removal(
                statements[index - 1].range.end..statement.range.end,
            ));
        } else if index < last_kept && !statement.is_kept {
            let next = &statements[index + 1];
            cuts.push(removal(statement.range.start..next.range.start));
        }
    }
    cuts
}

fn removal(range: Range<usize>) -> Replacement {
    let text = String::new();
    Replacement { range, text }
}

/// Where the command stands, up to the word that ends its heredoc.
fn extent(command: &Command, text: &str) -> Range<usize> {
    let Some(body) = &command.heredoc else {
        return command.span_without_separator(text);
    };
    let rest = text.get(body.end..).unwrap_or_default();
    command.span.start..body.end + rest.find('\n').unwrap_or(rest.len())
}

fn add_terms(value: &Value, terms: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => {
            // The letter of `\b` or `\s` is no part of the word after it.
            let text = text.replace(r"\b", " ").replace(r"\s", " ").to_lowercase();
            let runs = secrets::runs(&text).filter(|run| run.len() > 1);
            terms.extend(runs.map(|run| text[run].to_owned()));
        }
        Value::Array(items) => {
            for item in items {
                add_terms(item, terms);
            }
        }
        Value::Object(fields) => {
            for field in fields.values() {
                add_terms(field, terms);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn mentions(text: &str, terms: &BTreeSet<String>) -> bool {
    secrets::runs(text).any(|run| terms.contains(&text[run].to_lowercase()))
}
