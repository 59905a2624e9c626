//! Walks statements. As in bash, every branch is walked, since only running the code would tell
//! which one is taken.

use std::mem;
use std::ops::Range;

use super::cursor::CodeCursor;
use super::names::{self, is_cmdlet};
use super::tree::{Block, ChainLink, ConditionalBlock, PipelineStage, Statement};
use super::values::{self, untold};
use crate::shell::line::Word;
use crate::shell::walker::{Flow, Inherited, ShellState, Walker};

/// What a statement costs of the budget, so that even a loop of empty ones comes to an end.
const STATEMENT_COST: usize = 16;

/// The code that is being walked, which the spans of its tree point into.
#[derive(Clone, Copy)]
pub struct SourceCode<'s>(pub &'s str);

/// What comes out of a statement.
#[derive(Default)]
pub struct Produced {
    /// The commands that succeeded if the statement did.
    pub succeeded: Vec<usize>,
    /// The objects that it puts out.
    pub values: Vec<Word>,
}

impl Walker<'_> {
    pub(in crate::shell) fn walk_powershell(&mut self, text: &str) -> Flow {
        let mut cursor = CodeCursor::new(text);
        let code = SourceCode(text);
        if !self.admit_code(text) {
            code.give_up(self);
            return Flow::default();
        }
        let Some(block) = cursor.script() else {
            code.give_up(self);
            return Flow::default();
        };

        if self.is_in_line() {
            self.line.comments = cursor.comments;
        }
        let produced = self.one_level_deeper(|walker| code.walk_block(walker, &block));
        Flow {
            succeeded: produced.succeeded,
            stdout: values::as_text(&produced.values),
        }
    }

    /// Walks code that the line holds only as text, on behalf of the command at `span`.
    pub(in crate::shell) fn walk_nested_powershell(
        &mut self,
        text: &str,
        span: Range<usize>,
    ) -> Flow {
        let inherited = Inherited {
            outer_span: Some(self.span_in_line(span)),
            is_from_text: true,
            ..self.inherited.clone()
        };
        self.inheriting(inherited, |walker| walker.walk_powershell(text))
    }
}

impl<'s> SourceCode<'s> {
    pub fn written(self, span: &Range<usize>) -> &'s str {
        self.0.get(span.clone()).unwrap_or_default()
    }

    /// Notes that the code may do anything that its text names.
    pub fn give_up(self, walker: &mut Walker) {
        walker.charge_budget(self.0.len());
        walker.record_unparsed(&names::with_plain_spellings(self.0));
        walker.doubt_variables();
    }

    pub fn walk_block(self, walker: &mut Walker, block: &Block) -> Produced {
        let mut all = Produced::default();
        let mut has_exit_code = false;
        for statement in block {
            let own_start = walker.line.commands.len();
            let next = self.walk_statement(walker, statement);
            all.values.extend(next.values);

            // The exit code is that of the last program, whatever cmdlets follow it.
            let sets_exit_code = ran_program(walker, own_start);
            if sets_exit_code || !has_exit_code {
                all.succeeded = next.succeeded;
            }
            has_exit_code |= sets_exit_code;
        }
        all
    }

    pub fn walk_statement(self, walker: &mut Walker, statement: &Statement) -> Produced {
        walker.charge_budget(STATEMENT_COST);
        if !walker.has_budget() {
            return Produced::default();
        }

        match statement {
            Statement::Pipeline(stages) => {
                let span = stages[0].span.start..stages[stages.len() - 1].span.end;
                self.in_each_reading(walker, &span, |walker| self.walk_pipeline(walker, stages))
            }
            Statement::Assignment(assignment) => {
                let span = &assignment.span;
                self.in_each_reading(walker, span, |walker| self.assign(walker, assignment))
            }
            Statement::Chain(links) => self.walk_chain(walker, links),
            Statement::Sequence(block) => self.walk_block(walker, block),
            Statement::Branches(branches) => self.walk_branches(walker, branches),
            Statement::Foreach {
                variable,
                list,
                body,
            } => {
                let items = self.walk_statement(walker, list).values;
                self.walk_for_each(walker, variable, &items, body)
            }
            Statement::Function { name, body } => {
                let functions = &mut walker.shell.functions;
                functions.insert(names::function_key(name), self.written(body).into());
                Produced::default()
            }
            Statement::Exit { value, is_success } => {
                if let Some(value) = value {
                    self.walk_statement(walker, value);
                }
                // It hides the failure of an earlier program, as a later program does.
                if *is_success {
                    walker.record(vec![Word::plain("exit")], 0..0);
                }
                Produced::default()
            }
            Statement::Background(statement) => {
                walker.in_subshell(|walker| self.walk_statement(walker, statement));
                Produced::default()
            }
        }
    }

    /// Walks a statement once for each folder and each value of its variables that it may meet.
    fn in_each_reading(
        self,
        walker: &mut Walker,
        span: &Range<usize>,
        walk: impl Fn(&mut Walker) -> Produced,
    ) -> Produced {
        let written = self.written(span);
        walker.charge_budget(written.len());
        let readings = walker.readings_of_variables(&values::keys_used_in(written));
        if readings.is_settled() {
            return walk(walker);
        }

        let flow = walker.walk_readings(readings, |walker| Flow {
            succeeded: walk(walker).succeeded,
            stdout: None,
        });
        Produced {
            succeeded: flow.succeeded,
            values: vec![untold(written)],
        }
    }

    fn walk_chain(self, walker: &mut Walker, links: &[(ChainLink, Statement)]) -> Produced {
        let mut all = Produced::default();
        for (link, statement) in links {
            if *link == ChainLink::And {
                let next = walker.after_success_of(&all.succeeded, |walker| {
                    self.walk_statement(walker, statement)
                });
                all.succeeded.extend(next.succeeded);
                all.values.extend(next.values);
            } else {
                let usual = walker.copy_of_shell();
                let next = self.walk_statement(walker, statement);
                let unusual = mem::replace(&mut walker.shell, usual);
                walker.shell.join(unusual);
                all.succeeded.clear();
                all.values.extend(next.values);
            }
        }
        all
    }

    fn walk_branches(self, walker: &mut Walker, branches: &[ConditionalBlock]) -> Produced {
        let mut ends: Vec<ShellState> = Vec::new();
        let mut values = Vec::new();
        for ConditionalBlock { condition, body } in branches {
            if let Some(condition) = condition {
                self.walk_block(walker, condition);
            }
            let start = walker.copy_of_shell();
            values.extend(self.walk_block(walker, body).values);
            let end = mem::replace(&mut walker.shell, start);
            if !matches!(body.last(), Some(Statement::Exit { .. })) {
                ends.push(end);
            }
        }

        let has_else = branches.iter().any(|branch| branch.condition.is_none());
        if has_else && let Some(last) = ends.pop() {
            walker.join_branches_with(last, ends);
        } else {
            walker.join_branches(ends);
        }
        Produced {
            succeeded: Vec::new(),
            values: values.iter().map(Word::as_guess).collect(),
        }
    }

    /// Walks the body once for each item, so that its commands get their real arguments.
    pub fn walk_for_each(
        self,
        walker: &mut Walker,
        variable: &str,
        items: &[Word],
        body: &Block,
    ) -> Produced {
        let key = values::variable_key(variable);
        let any_item = [untold(&format!("${variable}"))];
        let items = if items.is_empty() { &any_item } else { items };

        let outer = walker.shell.variables.remove(&key);
        let mut all = Produced::default();
        for item in items {
            let variables = &mut walker.shell.variables;
            variables.insert(key.clone(), [item.clone()].into());
            all.values.extend(self.walk_block(walker, body).values);
        }
        // The `$_` of a pipeline within another is that pipeline's alone.
        if variable == "_" {
            walker.shell.variables.set(&key, outer);
        }
        all
    }

    fn walk_pipeline(self, walker: &mut Walker, stages: &[PipelineStage]) -> Produced {
        let start = walker.line.commands.len();
        let mut all = self.walk_stage(walker, &stages[0], &[]);
        let mut has_exit_code = ran_program(walker, start);

        for stage in &stages[1..] {
            let own_start = walker.line.commands.len();
            let inherited = Inherited {
                stdin: values::as_text(&all.values),
                piped_from: walker.take_output_from(start).into(),
                ..walker.inherited.clone()
            };
            walker.charge_budget(own_start - start);
            let next = walker.inheriting(inherited, |walker| {
                self.walk_stage(walker, stage, &all.values)
            });

            let sets_exit_code = ran_program(walker, own_start);
            if sets_exit_code || !has_exit_code || stops_pipeline(walker) {
                all.succeeded = next.succeeded;
            }
            has_exit_code |= sets_exit_code;
            all.values = next.values;
        }
        all
    }
}

/// Whether one of the commands from index `start` on is a program, which sets the exit code.
fn ran_program(walker: &Walker, start: usize) -> bool {
    let commands = &walker.line.commands[start..];
    commands
        .iter()
        .any(|command| !command.words.is_empty() && !is_cmdlet(command.program()))
}

/// Whether the latest command is `Select-Object -First`, which ends the program before it without
/// an exit code.
fn stops_pipeline(walker: &Walker) -> bool {
    walker.line.commands.last().is_some_and(|command| {
        let mut args = command.args().iter();
        command.program() == "Select-Object" && args.any(|word| word.text == "-First")
    })
}
