//! Walks the commands that hold others: groups, branches and loops.
//!
//! Every branch is walked, since only running the line would tell which one is taken. Afterwards the
//! folder and each variable may have the value from any of them. `source` is always the text that
//! the parser's spans point into.

use std::mem;

use shuck_ast as ast;

use super::expand::range;
use super::line::Word;
use super::walker::{ARGUMENTS, Flow, Inherited, ShellState, Walker};

impl Walker<'_> {
    /// Walks a group, a branch or a loop. The success of a branch or a loop proves nothing about
    /// the commands in it.
    pub fn walk_compound(&mut self, compound: &ast::CompoundCommand, source: &str) -> Flow {
        use ast::CompoundCommand::*;

        match compound {
            Subshell(body) => return self.in_subshell(|walker| walker.walk_sequence(body, source)),
            BraceGroup(body) => {
                self.line.is_dynamic = true;
                return self.walk_sequence(body, source);
            }
            Time(time) => return self.walk_timed(time, source),
            If(branches) => self.walk_if(branches, source),
            For(repeat) => {
                let variable = repeat.targets.first().and_then(|first| first.name.as_ref());
                let name = variable.map_or("", |name| name.as_str());
                return self.walk_for(name, repeat.words.as_deref(), &repeat.body, source);
            }
            Foreach(repeat) => {
                let name = repeat.variable.as_str();
                return self.walk_for(name, Some(&repeat.words), &repeat.body, source);
            }
            While(repeat) => self.walk_loop(Some(&repeat.condition), &repeat.body, source),
            Until(repeat) => self.walk_loop(Some(&repeat.condition), &repeat.body, source),
            ArithmeticFor(repeat) => self.walk_loop(None, &repeat.body, source),
            Select(select) => {
                self.walk_for(
                    select.variable.as_str(),
                    Some(&select.words),
                    &select.body,
                    source,
                );
            }
            Case(case) => self.walk_case(case, source),
            Coproc(coproc) => {
                self.walk_statement(&coproc.body, source);
            }
            Conditional(test) => self.walk_substitutions_in(range(test.span), source),
            Arithmetic(sum) => self.walk_substitutions_in(range(sum.span), source),
            Repeat(repeat) => {
                self.expand_unsplit(&repeat.count, source);
                self.walk_each([&repeat.body], source);
            }
            Always(both) => self.walk_each([&both.body, &both.always_body], source),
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
        let mut ends = Vec::new();
        ends.extend(self.walk_then(&branches.condition, &branches.then_branch, source));
        for (condition, body) in &branches.elif_branches {
            ends.extend(self.walk_then(condition, body, source));
        }
        if let Some(body) = &branches.else_branch
            && let Some(end) = self.walk_branch(body, source)
        {
            self.join_branches_with(end, ends);
            return;
        }
        self.join_branches(ends);
    }

    fn walk_case(&mut self, case: &ast::CaseCommand, source: &str) {
        self.expand_unsplit(&case.word, source);
        let mut ends = Vec::new();
        for item in &case.cases {
            let Some(end) = self.walk_branch(&item.body, source) else {
                continue;
            };
            // After `;&` and its kin, a later item may start where this one ends.
            if item.terminator != ast::CaseTerminator::Break {
                self.shell.join(end.clone());
            }
            ends.push(end);
        }

        let mut patterns = case.cases.iter().flat_map(|item| &item.patterns);
        let has_default = patterns.any(|pattern| source.get(range(pattern.span)) == Some("*"));
        if has_default && let Some(last) = ends.pop() {
            self.join_branches_with(last, ends);
        } else {
            self.join_branches(ends);
        }
    }

    /// Walks a loop whose body may not run at all.
    fn walk_loop(&mut self, condition: Option<&ast::StmtSeq>, body: &ast::StmtSeq, source: &str) {
        self.walk_each(condition, source);
        let end = self.walk_branch(body, source);
        self.join_branches(Vec::from_iter(end));
    }

    fn walk_then(
        &mut self,
        condition: &ast::StmtSeq,
        body: &ast::StmtSeq,
        source: &str,
    ) -> Option<ShellState> {
        let succeeded = self.walk_sequence(condition, source).succeeded;
        self.after_success_of(&succeeded, |walker| walker.walk_branch(body, source))
    }

    /// Walks one of several branches, which the others see nothing of. Returns the state at its
    /// end, unless the line does not go on from there.
    fn walk_branch(&mut self, body: &ast::StmtSeq, source: &str) -> Option<ShellState> {
        let start = self.copy_of_shell();
        self.walk_sequence(body, source);
        let end = mem::replace(&mut self.shell, start);
        (!body.iter().last().is_some_and(ends_in_exit)).then_some(end)
    }

    /// Goes on after branches of which none may have been taken.
    pub fn join_branches(&mut self, ends: Vec<ShellState>) {
        let untouched = self.copy_of_shell();
        self.join_branches_with(untouched, ends);
    }

    /// Goes on after branches of which one has been taken.
    pub fn join_branches_with(&mut self, last: ShellState, others: Vec<ShellState>) {
        let start = mem::replace(&mut self.shell, last);
        for end in others {
            self.shell.join_branch(end, &start);
        }
    }

    /// Walks the body once for each value, so that its commands get their real arguments. Without
    /// `words`, the values are the shell's arguments.
    fn walk_for(
        &mut self,
        name: &str,
        words: Option<&[ast::Word]>,
        body: &ast::StmtSeq,
        source: &str,
    ) -> Flow {
        let mut values = match (words, self.shell.variables.get(ARGUMENTS)) {
            (None, Some(arguments)) => arguments.to_vec(),
            _ => Vec::new(),
        };
        for word in words.unwrap_or_default() {
            self.expand_into(word, source, &mut values);
        }
        // The body may run although the line tells no value.
        if values.is_empty() {
            values.push(Word::from_expanded(&format!("${name}")));
        }

        let mut flow = Flow::default();
        for value in values {
            self.shell.variables.insert(name.into(), [value].into());
            self.charge_budget(range(body.span).len());
            let round = self.walk_sequence(body, source);
            flow.stdout = self.concatenate(flow.stdout, round.stdout);
        }
        flow
    }

    fn walk_each<'s>(&mut self, bodies: impl IntoIterator<Item = &'s ast::StmtSeq>, source: &str) {
        for body in bodies {
            self.walk_sequence(body, source);
        }
    }
}

/// Whether the statement ends in an `exit`, so that nothing after it runs.
pub fn ends_in_exit(statement: &ast::Stmt) -> bool {
    matches!(final_jump(statement), Some(ast::BuiltinCommand::Exit(_)))
}

/// The `exit`, `return`, `break` or `continue` that the statement ends in.
pub fn final_jump(statement: &ast::Stmt) -> Option<&ast::BuiltinCommand> {
    match &statement.command {
        ast::Command::Builtin(jump) => Some(jump),
        ast::Command::Compound(ast::CompoundCommand::BraceGroup(body)) => {
            final_jump(body.iter().last()?)
        }
        _ => None,
    }
}
