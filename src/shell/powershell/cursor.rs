//! The reader's place in the text. Each of its methods gives `None` for code that it cannot read.

use std::ops::Range;

use super::tree::{Expression, ExpressionKind};

/// The most constructs within each other. The reader and the walk both recurse on them.
pub const MAX_NESTING: usize = 64;

pub struct CodeCursor<'s> {
    pub text: &'s str,
    pub at: usize,
    /// By their start, since a look ahead may come across one twice.
    pub comments: Vec<Range<usize>>,
    nesting: usize,
}

impl<'s> CodeCursor<'s> {
    pub fn new(text: &'s str) -> Self {
        Self {
            text,
            at: 0,
            comments: Vec::new(),
            nesting: 0,
        }
    }

    pub fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn advance(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.at += character.len_utf8();
        Some(character)
    }

    /// Moves past the text, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.at += text.len();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let length = rest.find(|c| !is_wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Moves past spaces, comments and continued line ends.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && !is_line_end(c));
            if !(self.eat("`\r\n") || self.eat("`\n") || self.eat("` ") || self.skip_comment()) {
                return;
            }
        }
    }

    /// Moves past line ends too.
    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while !self.take_while(is_line_end).is_empty() {
            self.skip_blanks();
        }
    }

    fn skip_comment(&mut self) -> bool {
        let start = self.at;
        if self.eat("#") {
            self.take_while(|c| !is_line_end(c));
        } else if let Some(inside) = self.rest().strip_prefix("<#")
            && let Some(length) = inside.find("#>")
        {
            self.at += length + "<##>".len();
        } else {
            return false;
        }

        if self.comments.last().is_none_or(|last| last.start < start) {
            self.comments.push(start..self.at);
        }
        true
    }

    /// The word that comes next, in lower case, if it has only letters and so may be a keyword.
    pub fn keyword(&self) -> Option<String> {
        let rest = self.rest();
        let after = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let word = &rest[..rest.len() - after.len()];
        after
            .chars()
            .next()
            .is_none_or(ends_word)
            .then(|| word.to_ascii_lowercase())
    }

    /// Moves past the keyword, if it comes next on this line or a later one.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let is_next = self.keyword().is_some_and(|next| next == keyword);
        self.at = if is_next {
            self.at + keyword.len()
        } else {
            start
        };
        is_next
    }

    /// Whether the command or the expression ends here.
    pub fn is_at_stage_end(&self) -> bool {
        self.peek()
            .is_none_or(|c| is_line_end(c) || ";|&)}".contains(c))
    }

    /// Reads a construct within another.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.nesting >= MAX_NESTING {
            return None;
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// The expression that has been read since `start`.
    pub fn since(&self, start: usize, kind: ExpressionKind) -> Expression {
        let span = start..self.at;
        Expression { kind, span }
    }
}

pub fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Whether the character ends a word that has no quotes.
pub fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){},".contains(c)
}

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// PowerShell takes typographic quotes and dashes for the plain ones.
pub fn is_single_quote(c: char) -> bool {
    matches!(c, '\'' | '‘' | '’' | '‚' | '‛')
}

pub fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '–' | '—' | '―')
}
