//! Reads strings, and the name, arguments and redirections of a command.

use super::cursor::{
    CodeCursor, ends_word, is_dash, is_double_quote, is_line_end, is_name_character,
    is_single_quote,
};
use super::tree::{Expression, ExpressionKind, FileRedirection, WrittenArgument};

/// After this argument, the rest of the command goes to the program as it is written.
const STOP_PARSING: &str = "--%";

/// The pieces of a string, as far as it has been read.
#[derive(Default)]
struct StringPieces(Vec<Expression>);

impl StringPieces {
    fn push(&mut self, character: char) {
        match self.0.last_mut().map(|last| &mut last.kind) {
            Some(ExpressionKind::Text(text)) => text.push(character),
            _ => self.0.push(Expression {
                kind: ExpressionKind::Text(character.into()),
                span: 0..0,
            }),
        }
    }

    fn finish(self) -> ExpressionKind {
        ExpressionKind::Joined(self.0)
    }
}

impl CodeCursor<'_> {
    pub fn command_name(&mut self) -> Option<Expression> {
        let is_dot_sourced = self
            .rest()
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with([' ', '\t', '{', '(', '$', '\'', '"']));
        if is_dot_sourced || self.peek() == Some('&') {
            self.advance();
            self.skip_blanks();
        }
        if self.is_at_redirection() {
            return None;
        }
        self.argument_value()
    }

    pub fn add_argument(&mut self, arguments: &mut Vec<WrittenArgument>) -> Option<()> {
        if self.eat(STOP_PARSING) {
            let rest = self.take_while(|c| !is_line_end(c) && c != '|');
            arguments.extend(super::cmd::split_arguments(rest).into_iter().map(|text| {
                let value = Some(self.since(self.at, ExpressionKind::Text(text)));
                let parameter = None;
                WrittenArgument { parameter, value }
            }));
            return Some(());
        }

        let parameter = self.parameter_name();
        let mut value = None;
        if parameter.is_none() || self.eat(":") {
            self.skip_blanks();
            value = Some(self.argument_list()?);
        }
        arguments.push(WrittenArgument { parameter, value });
        Some(())
    }

    /// Reads `-Name`, if the word ends there or goes on with a colon.
    fn parameter_name(&mut self) -> Option<String> {
        let name = self.rest().strip_prefix(is_dash)?;
        let after = name.trim_start_matches(is_name_character);
        let is_whole = after.chars().next().is_none_or(|c| {
            // The comma of `-a,b` makes a list.
            c == ':' || (ends_word(c) && c != ',')
        });
        if !name.starts_with(char::is_alphabetic) || !is_whole {
            return None;
        }
        self.advance();
        Some(self.take_while(is_name_character).into())
    }

    /// Reads one value, or several with commas between them.
    fn argument_list(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut items = vec![self.argument_value()?];
        while self.rest().trim_start_matches(' ').starts_with(',') {
            self.skip_blanks();
            self.advance();
            self.skip_lines();
            items.push(self.argument_value()?);
        }
        match items.len() {
            1 => items.pop(),
            _ => Some(self.since(start, ExpressionKind::List(items))),
        }
    }

    pub fn argument_value(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut characters = self.rest().chars();
        let is_primary = match (characters.next()?, characters.next().unwrap_or(' ')) {
            ('(' | '{', _) | ('$', '(') | ('@', '(' | '{' | '\'' | '"') => true,
            ('@', next) if is_name_character(next) => return self.splat(),
            ('$', _) => self.is_at_variable_with_member(),
            ('<', _) => return None,
            (first, _) => is_single_quote(first) || is_double_quote(first),
        };
        if is_primary {
            let value = self.primary()?;
            return self.with_members(value);
        }

        let mut pieces = StringPieces::default();
        while let Some(next) = self.peek().filter(|c| !ends_word(*c)) {
            if is_single_quote(next) || is_double_quote(next) {
                pieces.0.push(self.primary()?);
            } else if self.rest().starts_with("`\n") || self.rest().starts_with("`\r") {
                break;
            } else {
                self.add_expanding(&mut pieces)?;
            }
        }
        match &pieces.0[..] {
            [] => None,
            // A variable on its own may stand for several arguments.
            [only] if matches!(only.kind, ExpressionKind::Variable(_)) => pieces.0.pop(),
            _ => Some(self.since(start, pieces.finish())),
        }
    }

    /// Reads `@name`. With more after the name, as in `@scope/package`, it is plain text.
    fn splat(&mut self) -> Option<Expression> {
        let start = self.at;
        let word = self.take_while(|c| !ends_word(c));
        let kind = if word[1..].chars().all(is_name_character) {
            ExpressionKind::Splat(word[1..].into())
        } else if word.contains(['$', '`', '\'', '"']) {
            return None;
        } else {
            ExpressionKind::Text(word.into())
        };
        Some(self.since(start, kind))
    }

    fn is_at_variable_with_member(&mut self) -> bool {
        let start = self.at;
        let has_member = self.variable_name().is_some()
            && match self.rest().strip_prefix('.') {
                Some(name) => name.starts_with(is_name_character),
                None => self.peek() == Some('['),
            };
        self.at = start;
        has_member
    }

    /// Reads `$name`, `$env:NAME` or `${name}`, and stays where it is if there is none.
    pub fn variable_name(&mut self) -> Option<String> {
        let rest = self.rest().strip_prefix('$')?;
        if let Some(inside) = rest.strip_prefix('{') {
            let (name, _) = inside.split_once('}')?;
            self.at += name.len() + "${}".len();
            return Some(name.into());
        }

        let mut after = rest.trim_start_matches(is_name_character);
        if after.len() == rest.len() {
            after = rest.strip_prefix(['?', '$', '^'])?;
        } else if let Some(name) = after.strip_prefix(':')
            && name.starts_with(is_name_character)
        {
            after = name.trim_start_matches(is_name_character);
        }
        self.at = self.text.len() - after.len();
        Some(rest[..rest.len() - after.len()].into())
    }

    /// Reads one character, escape, variable or `$(…)` of text in which those are expanded.
    fn add_expanding(&mut self, pieces: &mut StringPieces) -> Option<()> {
        let start = self.at;
        if self.rest().starts_with("$(") {
            pieces.0.push(self.primary()?);
        } else if let Some(name) = self.variable_name() {
            let variable = ExpressionKind::Variable(name);
            pieces.0.push(self.since(start, variable));
        } else if self.rest().starts_with("${") {
            return None;
        } else if self.eat("`") {
            pieces.push(unescaped(self.advance()?));
        } else {
            pieces.push(self.advance()?);
        }
        Some(())
    }

    pub fn quoted_string(&mut self) -> Option<ExpressionKind> {
        let opening = self.advance()?;
        let expands = is_double_quote(opening);
        let is_quote = if expands {
            is_double_quote
        } else {
            is_single_quote
        };
        is_quote(opening).then_some(())?;

        let mut pieces = StringPieces::default();
        loop {
            if is_quote(self.peek()?) {
                self.advance();
                // Two quotes in a row stand for one.
                if !self.peek().is_some_and(is_quote) {
                    return Some(pieces.finish());
                }
                pieces.push(self.advance()?);
            } else if expands {
                self.add_expanding(&mut pieces)?;
            } else {
                pieces.push(self.advance()?);
            }
        }
    }

    /// Reads `@'…'@` or `@"…"@`, whose text has lines of its own.
    pub fn here_string(&mut self) -> Option<ExpressionKind> {
        self.expect("@")?;
        let quote = self.advance().filter(|c| *c == '\'' || *c == '"')?;
        self.take_while(|c| c == ' ' || c == '\t' || c == '\r');
        let closing = format!("\n{quote}@");
        let mut pieces = StringPieces::default();
        if self.eat(&closing) {
            return Some(pieces.finish());
        }

        self.expect("\n")?;
        loop {
            if self.rest().starts_with("\r\n") {
                self.advance();
            }
            if self.eat(&closing) {
                return Some(pieces.finish());
            }
            if quote == '"' {
                self.add_expanding(&mut pieces)?;
            } else {
                pieces.push(self.advance()?);
            }
        }
    }

    pub fn is_at_redirection(&self) -> bool {
        let rest = self.rest();
        let after_stream = rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']);
        after_stream.unwrap_or(rest).starts_with('>')
    }

    /// Reads a redirection. One such as `2>&1` has no file.
    pub fn redirection(&mut self) -> Option<Option<FileRedirection>> {
        let stream = self.take_while(|c| c != '>');
        self.take_while(|c| c == '>');
        if self.eat("&1") {
            return Some(None);
        }
        self.skip_blanks();
        Some(Some(FileRedirection {
            file: self.argument_value()?,
            takes_output: matches!(stream, "" | "1" | "*"),
        }))
    }
}

/// What a character stands for after a backtick.
fn unescaped(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'v' => '\x0b',
        other => other,
    }
}
