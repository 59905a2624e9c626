//! Reads expressions. The precedence of operators gets no heed, since only lists and sums are given
//! a value.

use super::cursor::{
    CodeCursor, MAX_NESTING, is_dash, is_double_quote, is_name_character, is_single_quote,
};
use super::tree::{Expression, ExpressionKind, Statement};
use crate::base::words::listed;

/// The operators between two values, apart from those such as `-eq`. The longer come first.
const BINARY_OPERATORS: [&str; 10] = ["..", "??", ",", "+", "-", "*", "/", "%", "?", ":"];
const UNARY_OPERATORS: [&str; 6] = ["++", "--", "!", ",", "+", "-"];
/// What may follow the digits of a number.
const NUMBER_SUFFIXES: &str = "kb mb gb tb pb d l u ul";

impl<'s> CodeCursor<'s> {
    /// Whether a statement that starts here is an expression, and no command.
    pub fn is_at_expression(&self) -> bool {
        self.is_at_operand() || self.peek().is_some_and(|c| "!,+-".contains(c))
    }

    fn is_at_operand(&self) -> bool {
        let is_opening = self
            .peek()
            .is_some_and(|c| "$(@[{".contains(c) || is_single_quote(c) || is_double_quote(c));
        is_opening || number_length(self.rest()).is_some()
    }

    pub fn expression(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut operands = vec![self.operand()?];
        let mut operators = Vec::new();
        while let Some(operator) = self.binary_operator() {
            operators.push(operator);
            self.skip_lines();
            operands.push(self.operand()?);
        }

        operators.dedup();
        let kind = match operators[..] {
            [] => return operands.pop(),
            [","] => ExpressionKind::List(operands),
            ["+"] => ExpressionKind::Sum(operands),
            _ => ExpressionKind::Computed(operands),
        };
        Some(self.since(start, kind))
    }

    fn binary_operator(&mut self) -> Option<&'s str> {
        let start = self.at;
        self.skip_blanks();
        let mut operator = None;
        if !self.is_at_redirection() {
            operator = self.operator(&BINARY_OPERATORS);
        }
        // With `=` after it, as in `+=`, it assigns.
        if operator.is_none() || self.peek() == Some('=') {
            self.at = start;
            return None;
        }
        operator
    }

    /// Reads one of the symbols, or an operator such as `-not`.
    fn operator(&mut self, symbols: &[&'static str]) -> Option<&'s str> {
        if let Some(name) = self.rest().strip_prefix(is_dash)
            && name.starts_with(char::is_alphabetic)
        {
            self.advance();
            return Some(self.take_while(char::is_alphabetic));
        }
        symbols.iter().copied().find(|symbol| self.eat(symbol))
    }

    fn operand(&mut self) -> Option<Expression> {
        let start = self.at;
        if self.operator(&UNARY_OPERATORS).is_some() {
            self.skip_lines();
            let inner = self.nested(Self::operand)?;
            return Some(self.since(start, ExpressionKind::Computed(vec![inner])));
        }

        let value = if self.peek() == Some('[') {
            let type_name = self.type_name()?;
            self.skip_blanks();
            // A cast seldom changes the text of a value.
            if self.is_at_operand() {
                return self.nested(Self::operand);
            }
            type_name
        } else if let Some(length) = number_length(self.rest()) {
            self.at += length;
            let digits = self.text[start..self.at].into();
            self.since(start, ExpressionKind::Text(digits))
        } else {
            self.primary()?
        };

        let value = self.with_members(value)?;
        if self.eat("++") || self.eat("--") {
            return Some(self.since(start, ExpressionKind::Computed(vec![value])));
        }
        Some(value)
    }

    /// Reads `[string[]]`, or an attribute such as `[Parameter(Mandatory)]`.
    fn type_name(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut open = 0;
        loop {
            match self.advance()? {
                '[' => open += 1,
                ']' if open == 1 => break,
                ']' => open -= 1,
                // The code in an attribute is not read.
                '{' => return None,
                _ => {}
            }
        }
        Some(self.since(start, ExpressionKind::Computed(Vec::new())))
    }

    /// Reads a string, a variable, or what stands in brackets.
    pub fn primary(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut openings = ["(", "$(", "@("].into_iter();
        let kind = if let Some(opening) = openings.find(|each| self.rest().starts_with(each)) {
            ExpressionKind::Group(self.block(opening, ")")?)
        } else if self.eat("@{") {
            self.hash_table()?
        } else {
            match self.peek()? {
                '{' => ExpressionKind::Script(self.block("{", "}")?),
                '$' => ExpressionKind::Variable(self.variable_name()?),
                '@' => self.here_string()?,
                _ => self.quoted_string()?,
            }
        };
        Some(self.since(start, kind))
    }

    fn hash_table(&mut self) -> Option<ExpressionKind> {
        let start = self.at;
        let mut block = Vec::new();
        self.skip_separators();
        while !self.eat("}") {
            if self.take_while(is_name_character).is_empty() {
                block.push(Statement::of_value(self.nested(Self::operand)?));
            }
            self.skip_blanks();
            self.expect("=")?;
            self.skip_lines();
            block.push(self.statement()?);
            self.skip_separators();
        }
        let values = self.since(start, ExpressionKind::Group(block));
        Some(ExpressionKind::Computed(vec![values]))
    }

    /// Reads the `.name`, `.name(…)` and `[index]` after a value.
    pub fn with_members(&mut self, mut value: Expression) -> Option<Expression> {
        for _ in 0..MAX_NESTING {
            let start = value.span.start;
            let kind = if self.peek() == Some('[') {
                let index = ExpressionKind::Group(self.block("[", "]")?);
                ExpressionKind::Computed(vec![value, self.since(start, index)])
            } else if let Some(name) = self.member_name() {
                let mut arguments = None;
                if self.peek().is_some_and(|c| c == '(' || c == '{') {
                    arguments = Some(self.primary()?.into());
                }
                ExpressionKind::Member {
                    owner: value.into(),
                    name,
                    arguments,
                }
            } else {
                return Some(value);
            };
            value = self.since(start, kind);
        }
        None
    }

    fn member_name(&mut self) -> Option<String> {
        let start = self.at;
        if self.eat(".") || self.eat("?.") || self.eat("::") {
            let name_start = self.at;
            let is_read = match self.peek() {
                Some('$') => self.variable_name().is_some(),
                Some('\'') => self.quoted_string().is_some(),
                _ => !self.take_while(is_name_character).is_empty(),
            };
            if is_read {
                return Some(self.text[name_start..self.at].into());
            }
        }
        self.at = start;
        None
    }
}

/// The length of the number that the text starts with. `7z` is none, but a program.
fn number_length(text: &str) -> Option<usize> {
    let mut rest = text.strip_prefix(|c: char| c.is_ascii_digit())?;
    if let Some(digits) = rest.strip_prefix('x') {
        rest = digits.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    }
    rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    if let Some(fraction) = rest.strip_prefix('.')
        && fraction.starts_with(|c: char| c.is_ascii_digit())
    {
        rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
    }

    let after = rest.trim_start_matches(is_name_character);
    let suffix = rest[..rest.len() - after.len()].to_ascii_lowercase();
    (suffix.is_empty() || listed(NUMBER_SUFFIXES, &suffix)).then_some(text.len() - after.len())
}
