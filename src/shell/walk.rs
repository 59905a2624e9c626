//! Follows the structure of a line: lists, pipes, groups, loops and redirections.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::nesting::is_shallow;
use super::{Access, Command, CommandLine, Env, MAX_BYTES, Target, Word, files};
use crate::base::path;

/// Shells within shells, and functions within functions.
const MAX_DEPTH: usize = 16;
const MAX_COMMANDS: usize = 10_000;
/// Bytes that loops, functions and variables may add to the work.
const MAX_EXPANSION: usize = 16 << 20;

/// The part of the shell's state that a subshell keeps to itself.
#[derive(Clone, Default)]
pub struct Scope {
    pub cwd: Arc<str>,
    /// For `cd -` and `popd`.
    pub earlier: Vec<Arc<str>>,
    pub variables: BTreeMap<String, Arc<[Word]>>,
    pub functions: BTreeMap<String, Arc<str>>,
    pub errexit: bool,
    pub pipefail: bool,
}

/// What a command inherits from its place in the line.
#[derive(Clone, Default)]
pub struct Place {
    pub stdin: Option<Arc<str>>,
    pub piped_from: Range<usize>,
    pub via: Option<usize>,
    /// The span of the command whose text is being followed, since spans inside that text mean nothing outside.
    pub outer_span: Option<Range<usize>>,
    pub is_from_text: bool,
}

/// What comes out of a statement.
#[derive(Default)]
pub struct Flow {
    /// The commands that succeeded if the statement did.
    pub succeeded: Vec<usize>,
    /// What it prints, where the line spells that out.
    pub stdout: Option<Arc<str>>,
}

pub struct Walker<'a> {
    pub setting: &'a Env<'a>,
    pub line: CommandLine,
    pub scope: Scope,
    pub place: Place,
    proven: Vec<usize>,
    depth: usize,
    spent: usize,
}

pub fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

impl<'a> Walker<'a> {
    pub fn analyse(text: &str, setting: &'a Env<'a>) -> CommandLine {
        let scope = Scope {
            cwd: path::normal(setting.cwd).into(),
            ..Scope::default()
        };
        let (line, place, proven) = Default::default();
        let mut walker = Self {
            setting,
            line,
            scope,
            place,
            proven,
            depth: 0,
            spent: 0,
        };
        for index in walker.code(text).succeeded {
            walker.line.commands[index].decides_status = true;
        }
        if !walker.afford(0) {
            walker.line.unparsed.push(text.into());
        }
        walker.line.end = walker.scope.cwd;
        // The TUI keeps every line that it has parsed.
        walker.line.commands.shrink_to_fit();
        walker.line
    }

    /// Counts work against the limits, and tells whether there is room for more.
    pub fn afford(&mut self, bytes: usize) -> bool {
        self.spent += bytes;
        self.spent < MAX_EXPANSION && self.line.commands.len() < MAX_COMMANDS
    }

    fn code(&mut self, text: &str) -> Flow {
        let allowed = text.len() <= MAX_BYTES
            && self.depth < MAX_DEPTH
            && is_shallow(text)
            && self.afford(text.len() + 1024);
        let Some(parsed) = allowed
            .then(|| Parser::new(text).parse())
            .filter(|parsed| parsed.is_ok())
        else {
            if self.line.unparsed.last().is_none_or(|last| last != text) {
                self.line.unparsed.push(text.into());
            }
            return Flow::default();
        };
        self.depth += 1;
        let flow = self.sequence(&parsed.file.body, text);
        self.depth -= 1;
        flow
    }

    /// Follows shell code that is not a plain part of the line, on behalf of the command at `span`.
    pub fn nested(&mut self, text: &str, span: Range<usize>) -> Flow {
        let place = Place {
            outer_span: Some(self.span(span)),
            ..self.place.clone()
        };
        self.placed(place, |walker| walker.code(text))
    }

    pub fn placed<T>(&mut self, place: Place, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = walk(self);
        self.place = outer;
        result
    }

    pub fn subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.afford(
            64 * (self.scope.variables.len()
                + self.scope.functions.len()
                + self.scope.earlier.len()),
        );
        let outer = self.scope.clone();
        let result = walk(self);
        self.scope = outer;
        result
    }

    pub fn span(&self, span: Range<usize>) -> Range<usize> {
        self.place.outer_span.clone().unwrap_or(span)
    }

    /// Adds a command to the line and returns its index.
    pub fn record(&mut self, words: Vec<Word>, span: Range<usize>) -> usize {
        self.afford(8 * self.proven.len());
        self.line.commands.push(Command {
            words,
            cwd: self.scope.cwd.clone(),
            via: self.place.via,
            piped_from: self.place.piped_from.clone(),
            stdin: self.place.stdin.clone(),
            after_success_of: self.proven.clone(),
            is_from_text: self.place.is_from_text,
            span: self.span(span),
            ..Command::default()
        });
        self.line.commands.len() - 1
    }

    /// Walks what runs only once the given commands have succeeded.
    fn given<T>(&mut self, succeeded: &[usize], walk: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.proven.len();
        self.proven.extend(succeeded);
        let result = walk(self);
        self.proven.truncate(known);
        result
    }

    fn comments<'c>(&mut self, comments: impl IntoIterator<Item = &'c ast::Comment>) {
        if self.place.outer_span.is_none() {
            let offset = |size: ast::TextSize| size.to_u32() as usize;
            self.line.comments.extend(
                comments
                    .into_iter()
                    .map(|c| offset(c.range.start())..offset(c.range.end())),
            );
        }
    }

    pub fn sequence(&mut self, sequence: &ast::StmtSeq, source: &str) -> Flow {
        self.comments(
            sequence
                .leading_comments
                .iter()
                .chain(&sequence.trailing_comments),
        );
        let mut flow = Flow::default();
        for statement in sequence.iter() {
            if !self.scope.errexit {
                flow.succeeded.clear();
            }
            let next = self.given(&flow.succeeded, |walker| {
                walker.statement(statement, source)
            });
            flow.succeeded.extend(next.succeeded);
            flow.stdout = match (flow.stdout, next.stdout) {
                (Some(first), Some(then)) if self.afford(first.len()) => {
                    Some(format!("{first}{then}").into())
                }
                (first, then) => then.or(first),
            };
        }
        flow
    }

    fn statement(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        if !self.afford(16) {
            return Flow::default();
        }
        self.comments(
            statement
                .leading_comments
                .iter()
                .chain(&statement.inline_comment),
        );
        let in_background = matches!(
            statement.terminator,
            Some(ast::StmtTerminator::Background(_))
        );
        let mut flow = if in_background {
            self.subshell(|walker| walker.redirected(statement, source))
        } else {
            self.redirected(statement, source)
        };
        if in_background || statement.negated {
            flow.succeeded.clear();
        }
        flow
    }

    fn redirected(&mut self, statement: &ast::Stmt, source: &str) -> Flow {
        if statement.redirects.is_empty() {
            return self.command(&statement.command, source).0;
        }
        let (mut place, mut targets, mut heredoc) =
            (self.place.clone(), Vec::<Target>::new(), None);
        let mut captures_stdout = false;
        for redirect in &statement.redirects {
            use ast::RedirectKind::*;
            match (&redirect.target, redirect.kind) {
                (ast::RedirectTarget::Heredoc(document), _) => {
                    place.stdin = Some(self.heredoc(&document.body, source).into());
                    heredoc = self
                        .place
                        .outer_span
                        .is_none()
                        .then(|| range(document.body.span));
                }
                (ast::RedirectTarget::Word(word), kind) => {
                    let word = self.joined(word, source);
                    let is_descriptor =
                        word.text == "-" || word.text.bytes().all(|byte| byte.is_ascii_digit());
                    let access = match kind {
                        HereString => {
                            place.stdin = Some(word.text.into());
                            continue;
                        }
                        DupInput | DupOutput if is_descriptor => continue,
                        Input | DupInput => Access::Read,
                        _ => Access::Write,
                    };
                    captures_stdout |=
                        access == Access::Write && redirect.fd.is_none_or(|fd| fd == 1);
                    targets.extend(files::target(&word, &self.scope.cwd, access));
                }
            }
        }
        let (mut flow, owner) =
            self.placed(place, |walker| walker.command(&statement.command, source));
        let content = if captures_stdout {
            flow.stdout.take()
        } else {
            None
        };
        targets
            .iter_mut()
            .filter(|t| t.access == Access::Write)
            .for_each(|target| target.content = content.clone());
        if owner.is_some() || !targets.is_empty() {
            let owner = owner.unwrap_or_else(|| self.record(Vec::new(), range(statement.span)));
            self.line.commands[owner].targets.extend(targets);
            self.line.commands[owner].heredoc = heredoc;
        }
        flow
    }

    /// Also returns the simple command, if any, that the statement's redirections belong to.
    fn command(&mut self, command: &ast::Command, source: &str) -> (Flow, Option<usize>) {
        let flow = match command {
            ast::Command::Simple(simple) => return self.simple(simple, source),
            ast::Command::Binary(binary) => self.binary(binary, source),
            ast::Command::Compound(compound) => self.compound(compound, source),
            ast::Command::Decl(declaration) => self.declaration(declaration, source),
            ast::Command::Function(function) => {
                let body: Arc<str> = source
                    .get(range(function.body.span))
                    .unwrap_or_default()
                    .into();
                for name in function
                    .header
                    .entries
                    .iter()
                    .filter_map(|entry| entry.static_name.as_ref())
                {
                    self.scope.functions.insert(name.to_string(), body.clone());
                }
                Flow::default()
            }
            ast::Command::AnonymousFunction(function) => self.statement(&function.body, source),
            ast::Command::Builtin(ast::BuiltinCommand::Exit(exit)) => {
                exit.code
                    .iter()
                    .for_each(|word| drop(self.joined(word, source)));
                Flow::default()
            }
            ast::Command::Builtin(_) => Flow::default(),
        };
        (flow, None)
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, source: &str) -> (Flow, Option<usize>) {
        let mut words = Vec::with_capacity(simple.args.len() + 1);
        for word in [&simple.name].into_iter().chain(&simple.args) {
            self.fields(word, source, &mut words);
        }
        if words.first().is_none_or(|name| name.text.is_empty()) {
            let mut flow = Flow::default();
            simple
                .assignments
                .iter()
                .for_each(|assignment| flow = self.assign(assignment, source));
            return (flow, None);
        }
        if !simple.assignments.is_empty() {
            self.subshell(|walker| {
                simple
                    .assignments
                    .iter()
                    .for_each(|each| drop(walker.assign(each, source)))
            });
        }
        let (flow, innermost) = self.run(words, range(simple.span));
        (flow, Some(innermost))
    }

    fn declaration(&mut self, declaration: &ast::DeclClause, source: &str) -> Flow {
        let mut words = vec![Word::plain(declaration.variant.as_str())];
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Assignment(assignment) => {
                    self.assign(assignment, source);
                    words.push(Word::plain(
                        source.get(range(assignment.span)).unwrap_or_default(),
                    ));
                }
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    self.fields(word, source, &mut words)
                }
                ast::DeclOperand::Name(name) => words.push(Word::plain(name.name.as_str())),
            }
        }
        Flow {
            succeeded: vec![self.record(words, range(declaration.span))],
            stdout: None,
        }
    }

    fn binary(&mut self, binary: &ast::BinaryCommand, source: &str) -> Flow {
        let (left, right) = (&*binary.left, &*binary.right);
        match binary.op {
            ast::BinaryOp::And => {
                let mut first = self.statement(left, source);
                let then = self.given(&first.succeeded, |walker| walker.statement(right, source));
                first.succeeded.extend(then.succeeded);
                Flow {
                    succeeded: first.succeeded,
                    stdout: then.stdout.or(first.stdout),
                }
            }
            ast::BinaryOp::Or => {
                let first = self.statement(left, source);
                // What follows `||` is the unusual way, so its `cd` is not the one to believe.
                let cwd = self.scope.cwd.clone();
                self.statement(right, source);
                self.scope.cwd = cwd;
                let gives_up = matches!(&right.command, ast::Command::Builtin(ast::BuiltinCommand::Exit(exit))
                    if exit.code.as_ref().is_none_or(|code| source.get(range(code.span)) != Some("0")));
                Flow {
                    succeeded: if gives_up {
                        first.succeeded
                    } else {
                        Vec::new()
                    },
                    stdout: first.stdout,
                }
            }
            ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => {
                let start = self.line.commands.len();
                let first = self.subshell(|walker| walker.statement(left, source));
                let end = self.line.commands.len();
                let last_stage = self.line.commands[start..]
                    .iter()
                    .map(|c| c.piped_from.end)
                    .fold(start, usize::max);
                let place = Place {
                    stdin: first.stdout,
                    piped_from: last_stage..end,
                    ..self.place.clone()
                };
                let mut then = self.placed(place, |walker| {
                    walker.subshell(|walker| walker.statement(right, source))
                });
                if self.scope.pipefail {
                    then.succeeded.extend(first.succeeded);
                }
                then
            }
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, source: &str) -> Flow {
        use ast::CompoundCommand::*;
        match compound {
            Subshell(body) => return self.subshell(|walker| walker.sequence(body, source)),
            BraceGroup(body) => {
                self.line.is_dynamic = true;
                return self.sequence(body, source);
            }
            Time(time) => {
                let via = Some(self.record(vec![Word::plain("time")], range(time.span)));
                let place = Place {
                    via,
                    ..self.place.clone()
                };
                let timed = time.command.as_ref();
                return timed
                    .map(|timed| self.placed(place, |w| w.statement(timed, source)))
                    .unwrap_or_default();
            }
            If(branches) => {
                let others = branches
                    .elif_branches
                    .iter()
                    .map(|(condition, body)| (condition, body));
                for (condition, body) in [(&branches.condition, &branches.then_branch)]
                    .into_iter()
                    .chain(others)
                {
                    let held = self.sequence(condition, source).succeeded;
                    self.given(&held, |walker| walker.sequence(body, source));
                }
                self.each(&branches.else_branch, source);
            }
            For(each) => {
                let mut values = Vec::new();
                each.words
                    .iter()
                    .flatten()
                    .for_each(|word| self.fields(word, source, &mut values));
                let name = each
                    .targets
                    .first()
                    .and_then(|target| target.name.as_ref())
                    .map_or("", |n| n.as_str());
                if values.is_empty() {
                    self.sequence(&each.body, source);
                }
                for value in values {
                    self.scope.variables.insert(name.into(), [value].into());
                    self.afford(range(each.body.span).len());
                    self.sequence(&each.body, source);
                }
            }
            While(repeat) => self.each([&repeat.condition, &repeat.body], source),
            Until(repeat) => self.each([&repeat.condition, &repeat.body], source),
            Case(case) => {
                self.joined(&case.word, source);
                self.each(case.cases.iter().map(|item| &item.body), source);
            }
            ArithmeticFor(repeat) => self.each([&repeat.body], source),
            Select(select) => self.each([&select.body], source),
            Coproc(coproc) => drop(self.statement(&coproc.body, source)),
            Conditional(test) => self.substitutions_in(range(test.span), source),
            Arithmetic(sum) => self.substitutions_in(range(sum.span), source),
            // Only zsh has these, and the parser reads bash.
            Repeat(_) | Foreach(_) | Always(_) => {}
        }
        Flow::default()
    }

    fn each<'s>(&mut self, sequences: impl IntoIterator<Item = &'s ast::StmtSeq>, source: &str) {
        for sequence in sequences {
            self.sequence(sequence, source);
        }
    }
}
