//! Walks the structure of a line: lists, pipes, groups, loops and redirections.
//!
//! To *walk* is to go through the parsed line in the order in which a shell would, and record its
//! commands without running any. Every branch is walked, since only running the line would tell
//! which one is taken. The work is charged to a budget, and a line that exceeds it counts as
//! unparsed.
//!
//! A statement gives a `Flow`: what it prints, and which commands have succeeded if it has. That is
//! how the success of `a && b` proves that of `a`. `source` is always the text that the parser's
//! spans point into.

use std::ops::Range;
use std::sync::Arc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::expand::range;
use super::line::{CommandLine, Env, Word};
use super::run::Redirections;
use super::targets::Touch;
use super::walker::{CommandFlow, Flow, Inherited, Walker};

/// What a statement costs of the budget, so that even a loop of empty ones comes to an end.
const STATEMENT_COST: usize = 16;

/// Takes a command line apart.
pub fn analyse(text: &str, env: &Env) -> CommandLine {
    let mut walker = Walker::new(env);
    let flow = walker.walk_code(text);
    walker.finish(text, flow)
}

impl Walker<'_> {
    /// Walks code that the line holds only as text, on behalf of the command at `span`.
    pub fn walk_nested(&mut self, text: &str, span: Range<usize>) -> Flow {
        let inherited = Inherited {
            outer_span: Some(self.span_in_line(span)),
            ..self.inherited.clone()
        };
        self.inheriting(inherited, |walker| walker.walk_code(text))
    }

    fn walk_code(&mut self, text: &str) -> Flow {
        if self.admit_code(text) {
            let parsed = Parser::new(text).parse();
            if parsed.is_ok() {
                let body = &parsed.file.body;
                return self.one_level_deeper(|walker| walker.walk_sequence(body, text));
            }
        }
        self.record_unparsed(text);
        Flow::default()
    }

    /// Walks statements that follow each other after `;`, `&` or a line break.
    pub fn walk_sequence(&mut self, sequence: &ast::StmtSeq, source: &str) -> Flow {
        self.record_comments(&sequence.leading_comments);
        self.record_comments(&sequence.trailing_comments);

        let mut flow = Flow::default();
        for statement in sequence.iter() {
            // Without `set -e`, a statement runs whatever became of the one before.
            if !self.shell.errexit {
                flow.succeeded.clear();
            }
            let next = self.after_success_of(&flow.succeeded, |walker| {
                walker.walk_statement(statement, source)
            });
            flow.succeeded.extend(next.succeeded);
            flow.stdout = self.concatenate(flow.stdout, next.stdout);
        }
        flow
    }

    /// As much as is known of two outputs, one after the other.
    fn concatenate(&mut self, first: Option<Arc<str>>, then: Option<Arc<str>>) -> Option<Arc<str>> {
        if let Some(first) = &first
            && let Some(then) = &then
        {
            self.charge_budget(first.len());
            if self.has_budget() {
                return Some(format!("{first}{then}").into());
            }
        }
        then.or(first)
    }

    fn record_comments(&mut self, comments: &[ast::Comment]) {
        if !self.is_in_line() {
            return;
        }
        for comment in comments {
            let start = comment.range.start().to_u32() as usize;
            let end = comment.range.end().to_u32() as usize;
            self.line.comments.push(start..end);
        }
    }

    fn walk_statement(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        self.charge_budget(STATEMENT_COST);
        if !self.has_budget() {
            return Flow::default();
        }
        self.record_comments(&statement.leading_comments);
        self.record_comments(statement.inline_comment.as_slice());

        let in_background = matches!(
            statement.terminator,
            Some(ast::StmtTerminator::Background(_))
        );
        let mut flow = if in_background {
            self.in_subshell(|walker| walker.walk_redirected(statement, source))
        } else {
            self.walk_redirected(statement, source)
        };

        // After `&` or `!`, the statement's success does not mean that of its commands.
        if in_background || statement.negated {
            flow.succeeded.clear();
        }
        flow
    }

    /// Walks the statement's command with its redirections applied.
    fn walk_redirected(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        if statement.redirects.is_empty() {
            return self.walk_command(&statement.command, source).flow;
        }

        let mut redirections = Redirections::default();
        for redirect in &statement.redirects {
            self.add_redirect(redirect, source, &mut redirections);
        }

        let mut inherited = self.inherited.clone();
        inherited.stdin = redirections.stdin.take().or(inherited.stdin);
        let walked = self.inheriting(inherited, |walker| {
            walker.walk_command(&statement.command, source)
        });
        self.apply_redirections(redirections, walked, range(statement.span))
    }

    fn add_redirect(&mut self, redirect: &ast::Redirect, source: &str, all: &mut Redirections) {
        use ast::RedirectKind::{DupInput, DupOutput, HereString, Input};

        let word = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.expand_unsplit(word, source),
            ast::RedirectTarget::Heredoc(heredoc) => {
                all.stdin = Some(self.expand_heredoc(&heredoc.body, source).into());
                if self.is_in_line() {
                    all.heredoc = Some(range(heredoc.body.span));
                }
                return;
            }
        };

        match redirect.kind {
            HereString => all.stdin = Some(word.text.into()),
            DupInput | DupOutput if is_descriptor(&word.text) => {}
            Input | DupInput => all
                .targets
                .extend(Touch::READ.target(&word, &self.shell.cwd)),
            _ => {
                all.captures_stdout |= redirect.fd.is_none_or(|fd| fd == 1);
                all.targets
                    .extend(Touch::WRITE.target(&word, &self.shell.cwd));
            }
        }
    }

    fn walk_command(&mut self, command: &ast::Command, source: &str) -> CommandFlow {
        let mut flow = Flow::default();
        match command {
            ast::Command::Simple(simple) => return self.walk_simple(simple, source),
            ast::Command::Binary(binary) => flow = self.walk_binary(binary, source),
            ast::Command::Compound(compound) => flow = self.walk_compound(compound, source),
            ast::Command::Decl(declaration) => flow = self.walk_declaration(declaration, source),
            ast::Command::AnonymousFunction(function) => {
                flow = self.walk_statement(&function.body, source);
            }
            ast::Command::Function(function) => self.define_function(function, source),
            ast::Command::Builtin(ast::BuiltinCommand::Exit(exit)) => {
                // The exit code is expanded only for the commands in it, as in `exit $(check)`.
                if let Some(code) = &exit.code {
                    self.expand_unsplit(code, source);
                }
            }
            ast::Command::Builtin(_) => {}
        }
        CommandFlow {
            flow,
            innermost: None,
        }
    }

    fn walk_simple(&mut self, simple: &ast::SimpleCommand, source: &str) -> CommandFlow {
        let mut words = Vec::with_capacity(simple.args.len() + 1);
        self.expand_into(&simple.name, source, &mut words);
        for arg in &simple.args {
            self.expand_into(arg, source, &mut words);
        }

        if words.first().is_none_or(|name| name.text.is_empty()) {
            return CommandFlow {
                flow: self.assign_all(&simple.assignments, source),
                innermost: None,
            };
        }
        // Assignments before a command do not outlast it, but the commands in their values run.
        if !simple.assignments.is_empty() {
            self.in_subshell(|walker| walker.assign_all(&simple.assignments, source));
        }
        self.run(words, range(simple.span))
    }

    /// Makes assignments that stand in a row. Their exit status is that of the last one.
    fn assign_all(&mut self, assignments: &[ast::Assignment], source: &str) -> Flow {
        let mut flow = Flow::default();
        for assignment in assignments {
            flow = self.assign(assignment, source);
        }
        flow
    }

    /// Walks `export`, `local`, `declare` and their kin.
    fn walk_declaration(&mut self, declaration: &ast::DeclClause, source: &str) -> Flow {
        let mut words = vec![Word::plain(declaration.variant.as_str())];
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Assignment(assignment) => {
                    self.assign(assignment, source);
                    let written = source.get(range(assignment.span)).unwrap_or_default();
                    words.push(Word::plain(written));
                }
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    self.expand_into(word, source, &mut words);
                }
                ast::DeclOperand::Name(name) => words.push(Word::plain(name.name.as_str())),
            }
        }
        Flow::of_command(self.record(words, range(declaration.span)))
    }

    fn define_function(&mut self, function: &ast::FunctionDef, source: &str) {
        // The body is kept as text, because it may be called after this tree is gone.
        let body = source.get(range(function.body.span)).unwrap_or_default();
        let body: Arc<str> = body.into();
        for entry in &function.header.entries {
            if let Some(name) = &entry.static_name {
                self.shell.functions.insert(name.to_string(), body.clone());
            }
        }
    }

    fn walk_binary(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        match binary.op {
            ast::BinaryOp::And => self.walk_and(binary, source),
            ast::BinaryOp::Or => self.walk_or(binary, source),
            ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => self.walk_pipe(binary, source),
        }
    }

    fn walk_and(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let mut flow = self.walk_statement(&binary.left, source);
        let right = self.after_success_of(&flow.succeeded, |walker| {
            walker.walk_statement(&binary.right, source)
        });

        flow.succeeded.extend(right.succeeded);
        flow.stdout = right.stdout.or(flow.stdout);
        flow
    }

    fn walk_or(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let mut flow = self.walk_statement(&binary.left, source);

        // What follows `||` is the unusual way, so its `cd` is not the one to believe.
        let cwd = self.shell.cwd.clone();
        self.walk_statement(&binary.right, source);
        self.shell.cwd = cwd;

        // The success of `a || b` does not prove that of `a`, unless `b` is an `exit` that fails.
        if !is_failing_exit(&binary.right, source) {
            flow.succeeded.clear();
        }
        flow
    }

    fn walk_pipe(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let start = self.line.commands.len();
        let left = self.in_subshell(|walker| walker.walk_statement(&binary.left, source));

        // The left side may be a pipe itself, of which only the last stage feeds the right side.
        let last_stage = self.line.commands[start..]
            .iter()
            .map(|command| command.piped_from.end)
            .fold(start, usize::max);
        let inherited = Inherited {
            stdin: left.stdout,
            piped_from: last_stage..self.line.commands.len(),
            ..self.inherited.clone()
        };
        let mut flow = self.inheriting(inherited, |walker| {
            walker.in_subshell(|walker| walker.walk_statement(&binary.right, source))
        });

        if self.shell.pipefail {
            flow.succeeded.extend(left.succeeded);
        }
        flow
    }

    /// Walks a group, a branch or a loop. Only groups and `time` hand on a `Flow`: the success of a
    /// branch or a loop proves nothing about the commands in it.
    fn walk_compound(&mut self, compound: &ast::CompoundCommand, source: &str) -> Flow {
        use ast::CompoundCommand::*;

        match compound {
            Subshell(body) => return self.in_subshell(|walker| walker.walk_sequence(body, source)),
            BraceGroup(body) => {
                self.line.is_dynamic = true;
                return self.walk_sequence(body, source);
            }
            Time(time) => return self.walk_timed(time, source),
            If(branches) => self.walk_if(branches, source),
            For(repeat) => self.walk_for(repeat, source),
            While(repeat) => self.walk_each([&repeat.condition, &repeat.body], source),
            Until(repeat) => self.walk_each([&repeat.condition, &repeat.body], source),
            ArithmeticFor(repeat) => self.walk_each([&repeat.body], source),
            Select(select) => self.walk_each([&select.body], source),
            Case(case) => {
                self.expand_unsplit(&case.word, source);
                self.walk_each(case.cases.iter().map(|item| &item.body), source);
            }
            Coproc(coproc) => {
                self.walk_statement(&coproc.body, source);
            }
            Conditional(test) => self.walk_substitutions_in(range(test.span), source),
            Arithmetic(sum) => self.walk_substitutions_in(range(sum.span), source),
            // Only zsh has these, and the parser reads bash.
            Repeat(_) | Foreach(_) | Always(_) => {}
        }
        Flow::default()
    }

    /// `time` is a keyword to the parser, but is recorded as the wrapper that it looks like.
    fn walk_timed(&mut self, time: &ast::TimeCommand, source: &str) -> Flow {
        let index = self.record(vec![Word::plain("time")], range(time.span));
        let Some(timed) = &time.command else {
            return Flow::default();
        };

        let inherited = Inherited {
            via: Some(index),
            ..self.inherited.clone()
        };
        self.inheriting(inherited, |walker| walker.walk_statement(timed, source))
    }

    fn walk_if(&mut self, branches: &ast::IfCommand, source: &str) {
        self.walk_branch(&branches.condition, &branches.then_branch, source);
        for (condition, body) in &branches.elif_branches {
            self.walk_branch(condition, body, source);
        }
        if let Some(body) = &branches.else_branch {
            self.walk_sequence(body, source);
        }
    }

    fn walk_branch(&mut self, condition: &ast::StmtSeq, body: &ast::StmtSeq, source: &str) {
        let succeeded = self.walk_sequence(condition, source).succeeded;
        self.after_success_of(&succeeded, |walker| walker.walk_sequence(body, source));
    }

    /// Walks the body once for each value, so that its commands get their real arguments.
    fn walk_for(&mut self, repeat: &ast::ForCommand, source: &str) {
        let mut values = Vec::new();
        for word in repeat.words.iter().flatten() {
            self.expand_into(word, source, &mut values);
        }
        // The body may run although the line tells no value, as in `for file; do …`.
        if values.is_empty() {
            self.walk_sequence(&repeat.body, source);
            return;
        }

        let variable = repeat.targets.first().and_then(|first| first.name.as_ref());
        let name = variable.map_or("", |name| name.as_str());
        for value in values {
            self.shell.variables.insert(name.into(), [value].into());
            self.charge_budget(range(repeat.body.span).len());
            self.walk_sequence(&repeat.body, source);
        }
    }

    fn walk_each<'s>(&mut self, bodies: impl IntoIterator<Item = &'s ast::StmtSeq>, source: &str) {
        for body in bodies {
            self.walk_sequence(body, source);
        }
    }
}

/// Whether what follows `>&` or `<&` is no file, but a descriptor to copy or the `-` that closes.
fn is_descriptor(text: &str) -> bool {
    text == "-" || text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the statement is an `exit` other than `exit 0`.
fn is_failing_exit(statement: &ast::Stmt, source: &str) -> bool {
    let ast::Command::Builtin(ast::BuiltinCommand::Exit(exit)) = &statement.command else {
        return false;
    };
    let code = exit.code.as_ref();
    code.is_none_or(|code| source.get(range(code.span)) != Some("0"))
}

#[cfg(test)]
mod tests {
    use crate::shell::testing::{commands, parsed};

    /// Compares the line's commands. A `!` marks those that have succeeded if the line has.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let line = parsed(text);
        let mut shown = commands(&line);
        for (shown, command) in shown.iter_mut().zip(&line.commands) {
            if command.decides_status {
                shown.push('!');
            }
        }
        assert_eq!(shown, expected);
    }

    #[test]
    fn success_of_the_line_proves_that_of_some_commands() {
        check("a && b", &["a!", "b!"]);
        check("a; b", &["a", "b!"]);
        check("a || b", &["a", "b"]);
        check("a || exit 1", &["a!"]);
        check("a || exit 0", &["a"]);
        check("a | b", &["a", "b!"]);
        check("! a", &["a"]);
        check("a &", &["a"]);
        check("time (a && b)", &["time", "a!", "b!"]);
    }

    #[test]
    fn shell_options_prove_more() {
        check("set -e; a; b", &["set -e!", "a!", "b!"]);
        check("set -o pipefail; a | b", &["set -o pipefail", "a!", "b!"]);
    }

    #[test]
    fn every_branch_and_round_is_walked() {
        check("if a; then b; else c; fi", &["a", "b", "c"]);
        check("case $(a) in x) b;; y) c;; esac", &["a", "b", "c"]);
        check("while a; do b; done", &["a", "b"]);
        check("for f in x y; do rm $f; done", &["rm x", "rm y"]);
        check("[[ -n $(a) ]]", &["a"]);
    }

    #[test]
    fn a_function_runs_when_it_is_called() {
        check("f() { rm $1; }", &[]);
        check("f() { rm $1; }; f x", &["f x!", "rm x!"]);
        check("ls() { rm x; }; command ls", &["command ls!", "ls!"]);
    }
}
