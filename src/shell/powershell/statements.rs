//! Reads statements: pipelines, assignments, branches and loops.

use super::cursor::{CodeCursor, ends_word, is_line_end};
use super::tree::{
    Assignment, Block, ChainLink, ConditionalBlock, PipelineStage, StageAction, Statement,
};
use crate::base::words::listed;

/// Keywords of constructs that are not read.
const UNREAD_KEYWORDS: &str =
    "class enum using trap data workflow configuration dynamicparam else elseif catch finally";
const LOOP_KEYWORDS: &str = "for foreach while do switch";
const ASSIGNMENT_OPERATORS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];
/// The conditions that ask whether the statement before has succeeded, without their spaces.
const SUCCESS_TESTS: [&str; 2] = ["if($?)", "if($lastexitcode-eq0)"];

impl CodeCursor<'_> {
    /// Reads the whole text.
    pub fn script(&mut self) -> Option<Block> {
        let block = self.statements()?;
        self.rest().is_empty().then_some(block)
    }

    /// Reads the statements between two brackets.
    pub fn block(&mut self, opening: &str, closing: &str) -> Option<Block> {
        self.skip_lines();
        self.expect(opening)?;
        let block = self.statements()?;
        self.expect(closing)?;
        Some(block)
    }

    fn body(&mut self) -> Option<Block> {
        self.block("{", "}")
    }

    fn condition(&mut self) -> Option<Block> {
        self.block("(", ")")
    }

    fn statements(&mut self) -> Option<Block> {
        let mut block = Vec::new();
        loop {
            self.skip_separators();
            if self.peek().is_none_or(|c| ")}]".contains(c)) {
                return Some(block);
            }

            let start = self.at;
            let statement = self.statement()?;
            let written = &self.text[start..self.at];
            add_statement(&mut block, statement, written);
        }
    }

    pub fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    pub fn statement(&mut self) -> Option<Statement> {
        self.nested(|cursor| {
            cursor.skip_loop_label()?;
            let keyword = cursor.keyword().unwrap_or_default();
            let start = cursor.at;
            cursor.at += keyword.len();
            match keyword.as_str() {
                "if" => cursor.if_statement(),
                "foreach" => cursor.foreach_loop(),
                "for" | "while" => Some(Statement::perhaps(cursor.condition()?, cursor.body()?)),
                "do" => cursor.do_loop(),
                "switch" => cursor.switch_statement(),
                "try" => cursor.try_statement(),
                "function" | "filter" => cursor.function(),
                // The defaults of parameters hold only where the caller gives no value.
                "param" => Some(Statement::perhaps(Vec::new(), cursor.condition()?)),
                "begin" | "process" | "end" => cursor.body().map(Statement::Sequence),
                "exit" | "throw" | "return" | "break" | "continue" => cursor.jump(&keyword),
                other if !other.is_empty() && listed(UNREAD_KEYWORDS, other) => None,
                _ => {
                    cursor.at = start;
                    cursor.chain()
                }
            }
        })
    }

    /// Moves past the `:name` before a loop. A colon before anything else is not read.
    fn skip_loop_label(&mut self) -> Option<()> {
        if !self.eat(":") {
            return Some(());
        }
        self.take_while(char::is_alphanumeric);
        self.skip_lines();
        let keyword = self.keyword().filter(|word| !word.is_empty())?;
        listed(LOOP_KEYWORDS, &keyword).then_some(())
    }

    fn if_statement(&mut self) -> Option<Statement> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat_keyword("elseif") {
            branches.push(ConditionalBlock {
                condition: Some(self.condition()?),
                body: self.body()?,
            });
        }
        if self.eat_keyword("else") {
            branches.push(ConditionalBlock {
                condition: None,
                body: self.body()?,
            });
        }
        Some(Statement::Branches(branches))
    }

    fn foreach_loop(&mut self) -> Option<Statement> {
        self.skip_lines();
        self.expect("(")?;
        self.skip_lines();
        let variable = self.variable_name()?;
        self.eat_keyword("in").then_some(())?;
        self.skip_lines();
        let list = Box::new(self.statement()?);
        self.skip_lines();
        self.expect(")")?;
        Some(Statement::Foreach {
            variable,
            list,
            body: self.body()?,
        })
    }

    fn do_loop(&mut self) -> Option<Statement> {
        let mut block = self.body()?;
        (self.eat_keyword("while") || self.eat_keyword("until")).then_some(())?;
        block.extend(self.condition()?);
        Some(Statement::Sequence(block))
    }

    fn switch_statement(&mut self) -> Option<Statement> {
        self.skip_lines();
        while self.eat("-") {
            self.take_while(char::is_alphabetic);
            self.skip_lines();
        }
        let mut block = self.condition()?;

        self.skip_lines();
        self.expect("{")?;
        self.skip_separators();
        while !self.eat("}") {
            let label = Statement::of_value(self.argument_value()?);
            block.push(Statement::perhaps(vec![label], self.body()?));
            self.skip_separators();
        }
        Some(Statement::Sequence(block))
    }

    fn try_statement(&mut self) -> Option<Statement> {
        let mut block = self.body()?;
        while self.eat_keyword("catch") {
            // The types of the errors that it catches.
            self.take_while(|c| c.is_alphanumeric() || c.is_whitespace() || "[].,".contains(c));
            block.push(Statement::perhaps(Vec::new(), self.body()?));
        }
        if self.eat_keyword("finally") {
            block.extend(self.body()?);
        }
        Some(Statement::Sequence(block))
    }

    fn function(&mut self) -> Option<Statement> {
        self.skip_lines();
        let name = self.take_while(|c| !ends_word(c));
        let name = name.rsplit(':').next()?.to_owned();
        self.skip_lines();
        let mut defaults = Vec::new();
        if self.peek() == Some('(') {
            defaults = self.condition()?;
            self.skip_lines();
        }

        let start = self.at + 1;
        self.body()?;
        let body = start..self.at - 1;
        Some(Statement::Sequence(vec![
            Statement::perhaps(Vec::new(), defaults),
            Statement::Function { name, body },
        ]))
    }

    fn jump(&mut self, keyword: &str) -> Option<Statement> {
        self.skip_blanks();
        let start = self.at;
        let mut value = None;
        if listed("break continue", keyword) {
            // The label of the loop.
            self.take_while(char::is_alphanumeric);
        } else if !self.is_at_stage_end() {
            value = Some(self.chain()?);
        }
        if !listed("exit throw", keyword) {
            return Some(Statement::Sequence(Vec::from_iter(value)));
        }
        Some(Statement::Exit {
            value: value.map(Box::new),
            is_success: keyword == "exit" && matches!(self.text[start..self.at].trim(), "" | "0"),
        })
    }

    fn chain(&mut self) -> Option<Statement> {
        let mut links = vec![(ChainLink::And, self.pipeline()?)];
        while let Some(link) = self.link() {
            self.skip_lines();
            links.push((link, self.pipeline()?));
        }
        let chain = match links.len() {
            1 => links.pop()?.1,
            _ => Statement::Chain(links),
        };

        if self.eat("&") {
            return Some(Statement::Background(chain.into()));
        }
        let has_ended = self.is_at_stage_end() || self.peek() == Some(']');
        has_ended.then_some(chain)
    }

    fn link(&mut self) -> Option<ChainLink> {
        if self.eat("&&") {
            Some(ChainLink::And)
        } else {
            self.eat("||").then_some(ChainLink::Or)
        }
    }

    /// Reads a pipeline, or an assignment, which starts like one.
    fn pipeline(&mut self) -> Option<Statement> {
        let first = self.stage()?;
        let mut operators = ASSIGNMENT_OPERATORS.into_iter();
        if let Some(operator) = operators.find(|operator| self.eat(operator)) {
            let StageAction::Value(target) = first.action else {
                return None;
            };
            self.skip_lines();
            return Some(Statement::Assignment(Box::new(Assignment {
                target,
                operator,
                value: self.statement()?,
                span: first.span.start..self.at,
            })));
        }

        let mut stages = vec![first];
        while self.eat_pipe() {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        Some(Statement::Pipeline(stages))
    }

    /// The `|` may also start the next line.
    fn eat_pipe(&mut self) -> bool {
        let start = self.at;
        if self.peek().is_some_and(is_line_end) {
            self.skip_lines();
        }
        let is_pipe = !self.rest().starts_with("||") && self.eat("|");
        if !is_pipe {
            self.at = start;
        }
        is_pipe
    }

    fn stage(&mut self) -> Option<PipelineStage> {
        let start = self.at;
        let mut action = if self.is_at_expression() {
            StageAction::Value(self.expression()?)
        } else {
            StageAction::Command {
                name: self.command_name()?,
                arguments: Vec::new(),
            }
        };

        let mut redirections = Vec::new();
        loop {
            let span = start..self.at;
            self.skip_blanks();
            if self.is_at_redirection() {
                redirections.extend(self.redirection()?);
            } else if let StageAction::Command { arguments, .. } = &mut action
                && !self.is_at_stage_end()
            {
                self.add_argument(arguments)?;
            } else {
                return Some(PipelineStage {
                    action,
                    redirections,
                    span,
                });
            }
        }
    }
}

/// Windows PowerShell has no `&&`, so there `a && b` is written `a; if ($?) { b }`.
fn add_statement(block: &mut Block, statement: Statement, written: &str) {
    match statement {
        Statement::Branches(mut branches)
            if branches.len() == 1 && !block.is_empty() && tests_success(written) =>
        {
            let mut links = match block.remove(block.len() - 1) {
                Statement::Chain(links) => links,
                other => vec![(ChainLink::And, other)],
            };
            links.push((ChainLink::And, Statement::Sequence(branches.remove(0).body)));
            block.push(Statement::Chain(links));
        }
        other => block.push(other),
    }
}

fn tests_success(written: &str) -> bool {
    let head = written.split('{').next().unwrap_or_default();
    let head: String = head.split_whitespace().collect();
    SUCCESS_TESTS.contains(&head.to_ascii_lowercase().as_str())
}
