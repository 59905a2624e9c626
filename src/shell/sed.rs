//! What a `sed` script, or a Perl one-liner in its manner, adds to a file.
//!
//! A script's patterns are left out: they name what goes, not what comes.

#[derive(Clone, Copy, PartialEq)]
pub enum SedDialect {
    Sed,
    /// It has no `a`, `i` and `c` commands, but has `s{old}{new}`.
    Perl,
}

/// The text of the script's replacements and of its `a`, `i` and `c` commands, one to a line.
pub fn additions(script: &str, dialect: SedDialect) -> String {
    let mut reader = SedReader { rest: script };
    let mut added = Vec::new();
    while let Some(command) = reader.take() {
        match command {
            '/' => reader.skip_pattern('/'),
            // An address may choose its own delimiter, as in `\,src/,d`.
            '\\' => {
                if let Some(delimiter) = reader.take() {
                    reader.skip_pattern(delimiter);
                }
            }
            's' if let Some(delimiter) = reader.take_delimiter() => {
                added.push(reader.take_replacement(delimiter, dialect));
            }
            'a' | 'i' | 'c' if dialect == SedDialect::Sed => added.push(reader.take_added_line()),
            // Capitals are passed over: they include the flags of an address, and then the command
            // is still to come.
            'a'..='z' | '#' => reader.skip_command(),
            _ => {}
        }
    }
    added.join("\n")
}

/// The part of a script that is not read yet.
struct SedReader<'a> {
    rest: &'a str,
}

impl SedReader<'_> {
    fn take(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let first = chars.next()?;
        self.rest = chars.as_str();
        Some(first)
    }

    /// Takes the character after an `s`, unless it makes the `s` the start of a word.
    fn take_delimiter(&mut self) -> Option<char> {
        if self.rest.starts_with(char::is_alphanumeric) {
            return None;
        }
        self.take()
    }

    /// Takes the rest of an `s` command, and gives its replacement.
    fn take_replacement(&mut self, delimiter: char, dialect: SedDialect) -> String {
        let replacement = if delimiter == '{' && dialect == SedDialect::Perl {
            self.skip_pattern('}');
            self.take_text('{');
            self.take_text('}')
        } else {
            self.skip_pattern(delimiter);
            self.take_text(delimiter)
        };
        self.skip_command();
        replacement
    }

    /// Takes the text of an `a`, `i` or `c` command, which may follow a backslash and a line break.
    fn take_added_line(&mut self) -> String {
        self.rest = self.rest.trim_start_matches(' ');
        if let Some(text) = self.rest.strip_prefix('\\') {
            self.rest = text.strip_prefix('\n').unwrap_or(text);
        }
        self.take_text('\n')
    }

    /// Takes everything through `end`, and gives the text before it without its escapes.
    fn take_text(&mut self, end: char) -> String {
        let mut text = String::new();
        while let Some(next) = self.take() {
            match next {
                _ if next == end => break,
                '\\' => match self.take() {
                    Some('n') => text.push('\n'),
                    Some('t') => text.push('\t'),
                    Some(escaped) => text.push(escaped),
                    None => {}
                },
                _ => text.push(next),
            }
        }
        text
    }

    /// Skips a regex through `end`, which is a plain character inside brackets.
    fn skip_pattern(&mut self, end: char) {
        let mut in_brackets = false;
        while let Some(next) = self.take() {
            match next {
                _ if next == end && !in_brackets => break,
                '[' => in_brackets = true,
                ']' => in_brackets = false,
                '\\' => {
                    self.take();
                }
                _ => {}
            }
        }
    }

    /// Skips what is left of the current command.
    fn skip_command(&mut self) {
        self.rest = match self.rest.split_once([';', '\n', '}']) {
            Some((_, rest)) => rest,
            None => "",
        };
    }
}

#[cfg(test)]
mod tests {
    use super::SedDialect::{Perl, Sed};
    use super::*;

    #[track_caller]
    fn check(script: &str, dialect: SedDialect, expected: &str) {
        assert_eq!(additions(script, dialect), expected);
    }

    #[test]
    fn replacements_are_added() {
        check("s/old/new/g; s|a|b|", Sed, "new\nb");
        check(r"s/[/]/a\/b\nc/", Sed, "a/b\nc");
        check(r"\,src/,I s/a/b/", Sed, "b");
        check("s{old} {new}g", Perl, "new");
    }

    #[test]
    fn only_sed_appends_lines() {
        check("/start/a added", Sed, "added");
        check("2i\\\nadded", Sed, "added");
        check("chomp; s/a/b/", Perl, "b");
    }

    #[test]
    fn patterns_add_nothing() {
        check("/secret/d", Sed, "");
        check("s/secret//", Sed, "");
    }
}
