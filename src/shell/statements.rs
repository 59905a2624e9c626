//! Walks the structure of a line: lists, pipes and redirections.
//!
//! To *walk* is to go through the parsed line in the order in which a shell would, and record its
//! commands without running any. Every branch is walked, since only running the line would tell
//! which one is taken. The work is charged to a budget, and a line that exceeds it counts as
//! unparsed.
//!
//! A statement gives a `Flow`: what it prints, and which commands have succeeded if it has. That is
//! how the success of `a && b` proves that of `a`. `source` is always the text that the parser's
//! spans point into.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use shuck_ast as ast;

use super::compound::{ends_in_exit, final_jump};
use super::expand::range;
use super::line::{CommandLine, Env, MAX_BYTES, Target, Word};
use super::parse::{misread_groups, parse, parse_with_groups};
use super::readings::{OrSide, Readings};
use super::run::Redirections;
use super::targets::Touch;
use super::walker::{CommandFlow, Flow, Inherited, ShellState, Walker};
use super::zsh::{self, Dialect};

/// What a statement costs of the budget, so that even a loop of empty ones comes to an end.
const STATEMENT_COST: usize = 16;
/// Joining outputs is a plain copy, of which nothing is kept. At full cost, a few thousand `echo`s
/// would use up the budget.
const BYTES_COPIED_PER_COST: usize = 256;
/// How the commands start that ask a question, and for which "no" is no mishap.
const TESTS: [&str; 9] = [
    "[",
    "((",
    "test ",
    "grep ",
    "rg ",
    "command -v ",
    "which ",
    "type ",
    "pgrep ",
];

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
        if self.admit_code(text)
            && let Some(tree) = parse(text)
        {
            self.line.is_dynamic |= tree.is_second_try;
            // Unlike the spans of its statements, the whole text takes in a final heredoc.
            let groups = misread_groups(&tree.body, text);
            if !groups.is_empty() {
                return self.walk_with_groups(0..text.len(), &groups, text);
            }
            return self.one_level_deeper(|walker| walker.walk_sequence(&tree.body, text));
        }
        self.record_unparsed(text);
        self.doubt_variables();
        Flow::default()
    }

    /// Walks statements that follow each other after `;`, `&` or a line break.
    pub fn walk_sequence(&mut self, sequence: &ast::StmtSeq, source: &str) -> Flow {
        let groups = misread_groups(sequence, source);
        if !groups.is_empty() {
            let spans = sequence.iter().map(extent);
            let stretch = spans.reduce(|first, last| first.start..last.end);
            return self.walk_with_groups(stretch.unwrap_or_default(), &groups, source);
        }
        self.record_comments(&sequence.leading_comments);
        self.record_comments(&sequence.trailing_comments);

        let mut flow = Flow::default();
        // `parse` cuts a very long chain into statements, so this can start `&&` or `||` too.
        let mut separator = "";
        for statement in sequence.iter() {
            // Without `set -e`, a statement runs whatever became of the one before.
            if !self.shell.errexit && separator != "&" {
                flow.succeeded.clear();
            }
            let next = self.after_success_of(&flow.succeeded, |walker| {
                walker.walk_list(statement, source)
            });
            if separator != "|" {
                flow.succeeded.extend(next.succeeded);
            }
            separator = written_semicolon(statement, source);
            flow.stdout = self.concatenate(flow.stdout, next.stdout);
        }
        flow
    }

    /// Walks a stretch of the source that the parser has cut up at zsh's groups.
    fn walk_with_groups(
        &mut self,
        stretch: Range<usize>,
        groups: &[Range<usize>],
        source: &str,
    ) -> Flow {
        self.line.is_dynamic = true;
        if self.admit_code(source)
            && let Some(tree) = parse_with_groups(source, stretch, groups)
        {
            return self.one_level_deeper(|walker| walker.walk_sequence(&tree.body, source));
        }
        self.record_unparsed(source);
        Flow::default()
    }

    /// Walks one statement of a sequence. Commands are taken to succeed, but a test may well fail,
    /// so what follows `test &&` may not have happened by the next statement.
    fn walk_list(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        let outer = self.shell_at_failed_test.take();
        let flow = self.walk_statement(statement, source);
        if let Some(failed) = mem::replace(&mut self.shell_at_failed_test, outer) {
            if ends_in_exit(last_of(statement)) {
                self.shell = failed;
            } else {
                self.shell.join(failed);
            }
        }
        flow
    }

    /// As much as is known of two outputs, one after the other.
    pub fn concatenate(
        &mut self,
        first: Option<Arc<str>>,
        then: Option<Arc<str>>,
    ) -> Option<Arc<str>> {
        if let Some(first) = &first
            && let Some(then) = &then
        {
            self.charge_budget(first.len() / BYTES_COPIED_PER_COST);
            if first.len() + then.len() > MAX_BYTES {
                self.exhaust_budget();
            }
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

    pub fn walk_statement(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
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
            self.in_subshell(|walker| walker.walk_each_reading(statement, source))
        } else {
            self.walk_each_reading(statement, source)
        };

        // After `&` or `!`, the statement's success does not mean that of its commands.
        if in_background || statement.negated {
            flow.succeeded.clear();
        }
        flow
    }

    fn walk_each_reading(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        let readings = self.readings_of_statement(statement, source);
        if readings.is_settled() {
            return self.walk_redirected(statement, source);
        }
        self.walk_readings(readings, |walker| {
            walker.charge_budget(range(statement.span).len());
            walker.walk_redirected(statement, source)
        })
    }

    /// A list, a branch or a loop leaves its readings to the statements in it. A pipe does not,
    /// because it hands words from one stage to the next.
    fn readings_of_statement(&mut self, statement: &ast::Stmt, source: &str) -> Readings {
        use ast::BinaryOp::{Pipe, PipeAll};
        use ast::Command::{Binary, Compound, Decl, Simple};
        use ast::CompoundCommand::{For, Foreach};

        let mut span = extent(statement);
        match &statement.command {
            _ if !statement.redirects.is_empty() => {}
            Simple(_) | Decl(_) => {}
            Binary(binary) if matches!(binary.op, Pipe | PipeAll) => {}
            // The words of a `for` loop are its own.
            Compound(For(repeat)) => span.end = range(repeat.body.span).start,
            Compound(Foreach(repeat)) => span.end = range(repeat.body.span).start,
            _ => return Readings::default(),
        }

        let heredocs = statement.redirects.iter().filter_map(|redirect| {
            let ast::RedirectTarget::Heredoc(heredoc) = &redirect.target else {
                return None;
            };
            source.get(range(heredoc.body.span))
        });
        self.readings_of(source.get(span).unwrap_or_default(), heredocs)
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
            ast::RedirectTarget::Word(word) => self.expand_redirected(word, source),
            ast::RedirectTarget::Heredoc(heredoc) => {
                all.stdin = Some(self.expand_heredoc(&heredoc.body, source).into());
                if self.is_in_line() {
                    all.heredoc = Some(range(heredoc.body.span));
                }
                return;
            }
        };

        let is_stdout = redirect.fd.is_none_or(|fd| fd == 1) && redirect.fd_var.is_none();
        match redirect.kind {
            HereString => all.stdin = Some(word.text.into()),
            DupInput | DupOutput if is_descriptor(&word.text) => {}
            Input | DupInput => all.targets.extend(self.redirected(Touch::READ, word)),
            _ => {
                let first_new = all.targets.len();
                // zsh writes to each file of `> log.{1,2}`.
                let files = match &redirect.target {
                    ast::RedirectTarget::Word(written) if written.has_active_brace_expansion() => {
                        self.expand_braces(&word)
                    }
                    _ => vec![word],
                };
                for file in files {
                    all.targets.extend(self.redirected(Touch::WRITE, file));
                }
                if is_stdout {
                    all.captures_stdout = true;
                    all.stdout_targets.extend(first_new..all.targets.len());
                }
            }
        }
    }

    /// The word after a redirection. To zsh, the `!` of `>!` is a part of the operator, and to bash
    /// it starts the file's name.
    fn expand_redirected(&mut self, word: &ast::Word, source: &str) -> Word {
        let expanded = self.expand_unsplit(word, source);
        let (before, written) = source
            .split_at_checked(range(word.span).start)
            .unwrap_or_default();

        // `parse` has taken most such marks out of the word.
        let is_zsh = self.inherited.dialect == Some(Dialect::Zsh);
        if is_zsh && written.starts_with('!') && before.ends_with(['>', '&']) {
            return zsh::without_force_mark(&expanded);
        }
        if is_zsh || !before.trim_end_matches(' ').ends_with('!') {
            expanded
        } else if before.ends_with(' ') {
            Word::plain("!")
        } else {
            Word::plain(format!("!{}", expanded.text))
        }
    }

    /// The targets of a redirection to or from the word.
    fn redirected(&self, touch: Touch, word: Word) -> Vec<Target> {
        let mut targets = touch.targets([&word], &self.shell.cwd);
        self.add_unknown_for_guesses(&[word], &mut targets);
        targets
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

        // zsh's `repeat 3 make` is a loop, which bash's grammar takes for a simple command.
        if words.len() > 2 && words[0].text == "repeat" {
            words.drain(..2);
        }

        if words.first().is_none_or(|name| name.text.is_empty()) {
            return CommandFlow {
                flow: self.assign_all(&simple.assignments, source),
                innermost: None,
            };
        }

        // Assignments before a command reach what it starts, but do not outlast it.
        let mut shadowed = Vec::new();
        for assignment in &simple.assignments {
            shadowed.push(self.shadow(assignment.target.name.as_str()));
            self.assign(assignment, source);
        }
        let flow = self.run(words, range(simple.span));
        for variable in shadowed.into_iter().rev() {
            self.unshadow(variable);
        }
        flow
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
                    let first_new = words.len();
                    self.expand_into(word, source, &mut words);
                    // Quotes hide an assignment from the parser, as in `export "A=1"`.
                    for word in &words[first_new..] {
                        self.assign_from_word(word);
                    }
                }
                ast::DeclOperand::Name(name) => words.push(Word::plain(name.name.as_str())),
            }
        }

        // `export $(cat .env)` may set any variable.
        if words.iter().any(|word| word.is_unknown) {
            self.doubt_variables();
        }
        self.declare_exports(&words);

        // It sets variables for the commands after it, and has no environment of its own.
        let index = self.record(words, range(declaration.span));
        self.line.commands[index].env = Box::default();
        Flow::of_command(index)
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
        if ends_in_test(&binary.left, source) || self.replaces_a_value(&binary.right) {
            let mut failed = self.copy_of_shell();
            if let Some(earlier) = self.shell_at_failed_test.take() {
                failed.join(earlier);
            }
            self.shell_at_failed_test = Some(failed);
        }
        let right = self.after_success_of(&flow.succeeded, |walker| {
            walker.walk_statement(&binary.right, source)
        });

        flow.succeeded.extend(right.succeeded);
        flow.stdout = self.concatenate(flow.stdout, right.stdout);
        flow
    }

    /// Whether the statement sets a variable anew. After `&&`, that makes a test of any command.
    fn replaces_a_value(&self, statement: &ast::Stmt) -> bool {
        let variables = &self.shell.variables;
        bare_assignments(statement)
            .iter()
            .any(|assignment| variables.get(assignment.target.name.as_str()).is_some())
    }

    fn walk_or(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let mut flow = self.walk_statement(&binary.left, source);

        let failed = self.shell_after_failure(binary, source);
        let usual = mem::replace(&mut self.shell, failed);
        let right = self.walk_statement(&binary.right, source);
        let unusual = mem::replace(&mut self.shell, usual);
        if !ends_in_exit(&binary.right) {
            self.shell.join(unusual);
        }
        if self.inherited.or_side == Some(OrSide::Right) {
            flow.stdout = right.stdout.or(flow.stdout);
        }

        // The success of `a || b` does not prove that of `a`, unless `b` is an `exit` that fails.
        if !is_failing_exit(&binary.right, source) {
            flow.succeeded.clear();
        }
        flow
    }

    /// The state in which the right side of `||` starts, once the left has been walked.
    fn shell_after_failure(&mut self, or: &ast::BinaryCommand, source: &str) -> ShellState {
        let last = last_of(&or.left);
        let mut failed = self.copy_of_shell();

        // A `cd` that fails stays where it was. After `|| continue`, the next statement is not run
        // from there.
        let text = source.get(range(last.span)).unwrap_or_default();
        if (text.starts_with("cd ") || text.starts_with("pushd "))
            && final_jump(&or.right).is_none()
            && let Some(folder) = &self.shell.previous_folder
        {
            failed.settle_in(folder);
        }

        match self.shell_at_failed_test.take() {
            // An assignment does not fail, so a test before it has.
            Some(at_test) if !bare_assignments(last).is_empty() => return at_test,
            Some(at_test) => failed.join(at_test),
            None => {}
        }
        failed
    }

    fn walk_pipe(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let start = self.line.commands.len();
        let left = self.in_subshell(|walker| walker.walk_statement(&binary.left, source));

        let inherited = Inherited {
            stdin: left.stdout,
            piped_from: self.take_output_from(start).into(),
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
}

/// The character that stands in the text where the parser has read a `;` after the statement.
fn written_semicolon<'s>(statement: &ast::Stmt, source: &'s str) -> &'s str {
    match (&statement.terminator, statement.terminator_span) {
        (Some(ast::StmtTerminator::Semicolon), Some(span)) => {
            source.get(range(span)).unwrap_or_default()
        }
        _ => "",
    }
}

/// Whether what follows `>&` or `<&` is no file, but a descriptor to copy or the `-` that closes.
fn is_descriptor(text: &str) -> bool {
    text == "-" || text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Where the statement stands, with its redirections.
fn extent(statement: &ast::Stmt) -> Range<usize> {
    let mut span = range(statement.span);
    for redirect in &statement.redirects {
        span.start = span.start.min(range(redirect.span).start);
        span.end = span.end.max(range(redirect.span).end);
    }
    span
}

/// The last statement of a list with `&&` or `||`, or else the statement itself.
fn last_of(statement: &ast::Stmt) -> &ast::Stmt {
    match &statement.command {
        ast::Command::Binary(list) if matches!(list.op, ast::BinaryOp::And | ast::BinaryOp::Or) => {
            last_of(&list.right)
        }
        _ => statement,
    }
}

/// The assignments of a statement that has nothing else.
fn bare_assignments(statement: &ast::Stmt) -> &[ast::Assignment] {
    match &statement.command {
        ast::Command::Simple(simple) if range(simple.name.span).is_empty() => &simple.assignments,
        _ => &[],
    }
}

/// Whether the last command of the list or pipe is run for its yes or no.
fn ends_in_test(statement: &ast::Stmt, source: &str) -> bool {
    if let ast::Command::Binary(binary) = &statement.command {
        return ends_in_test(&binary.right, source);
    }
    let text = source.get(range(statement.span)).unwrap_or_default();
    statement.negated || TESTS.iter().any(|start| text.starts_with(start))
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
