//! Words as the shell would expand them, as far as the line itself tells.
//!
//! One written word becomes any number of *fields*, the arguments that the program gets. A word can
//! hold commands, as in `$(…)`. The `Walker`, which goes through a line and records its commands,
//! records those too. It charges its work to a budget, and gives up on a line that exceeds it.
//!
//! `source` is always the text that the parser's spans point into.

use std::ops::Range;
use std::sync::Arc;

use shuck_ast as ast;

use super::fields::{FieldBuilder, Splitting};
use super::line::Word;
use super::quoting::{Escapable, Quoting, unescape};
use super::walker::{Flow, Inherited, Walker};
use super::{patterns, printed, zsh};
use crate::base::glob;

/// The path that bash puts in place of `<(…)`. As a device, it is no command's target.
const PROCESS_PIPE: &str = "/dev/fd/63";

/// The byte offsets of one of the parser's spans.
pub fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

impl Walker<'_> {
    /// Appends the arguments that one written word becomes.
    pub fn expand_into(&mut self, word: &ast::Word, source: &str, words: &mut Vec<Word>) {
        let first_new = words.len();
        self.expand_word(word, source, Splitting::On, words);

        if let Some(field) = words[first_new..].last_mut()
            && field.is_glob
            && source
                .get(range(word.span))
                .is_some_and(|written| written.ends_with(')'))
        {
            let length = zsh::without_glob_qualifiers(&field.text).len();
            field.text.truncate(length);
        }

        let groups = count_unquoted('(', word, source);
        if groups > 0 {
            for field in words.split_off(first_new) {
                self.expand_groups(field, groups, words);
            }
        }

        // zsh expands the variable in `{1..$n}` first, and bash does not.
        if word.has_active_brace_expansion()
            || (self.is_zsh() && count_unquoted('{', word, source) > 0)
        {
            for field in words.split_off(first_new) {
                words.extend(self.expand_braces(&field));
            }
        }
    }

    /// Each spelling of a field such as `a.{js,ts}`.
    pub fn expand_braces(&mut self, field: &Word) -> Vec<Word> {
        self.charge_budget(glob::MAX_SPELLINGS * field.text.len());
        if !self.has_budget() {
            return Vec::new();
        }
        patterns::brace_spellings(field)
    }

    /// Appends each spelling of a field such as `*.(js|ts)`, whose word has this many groups.
    fn expand_groups(&mut self, field: Word, groups: usize, words: &mut Vec<Word>) {
        let count = field.text.matches('(').count();
        // The parentheses of `eval a=(b)` make an array.
        if count == 0 || field.text.contains("=(") {
            words.push(field);
            return;
        }

        self.charge_budget(glob::MAX_SPELLINGS * count * field.text.len());
        if count <= groups && self.has_budget() {
            words.extend(patterns::group_spellings(&field));
        } else {
            words.push(patterns::untold(&field));
        }
    }

    /// The word as one piece.
    pub fn expand_unsplit(&mut self, word: &ast::Word, source: &str) -> Word {
        let mut words = Vec::new();
        self.expand_word(word, source, Splitting::Off, &mut words);
        words.pop().unwrap_or_default()
    }

    /// Sets a variable. The `Flow` says which commands have succeeded if the assignment has: as in
    /// bash, its exit status is that of its last `$(…)`.
    pub fn assign(&mut self, assignment: &ast::Assignment, source: &str) -> Flow {
        use ast::ArrayElem::{Keyed, KeyedAppend, Sequential};

        let name = assignment.target.name.to_string();
        // The value before `+=`. Expanding the new one cannot change it: that runs in subshells.
        let earlier = match self.shell.variables.get(&name) {
            Some(values) if assignment.append => values.clone(),
            _ => Arc::default(),
        };

        let mut values = Vec::new();
        let mut flow = Flow::default();
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => {
                flow.succeeded = self.expand_word(word, source, Splitting::Off, &mut values);
                if let Some(earlier) = earlier.first()
                    && let Some(value) = values.first_mut()
                {
                    if !earlier.text.is_empty() {
                        value.is_unknown = earlier.is_unknown;
                        value.is_guess = earlier.is_guess;
                    }
                    let own_told = value.untold_from.map(|at| at + earlier.text.len());
                    value.untold_from = earlier.untold_from.or(own_told);
                    value.text.insert_str(0, &earlier.text);
                }
            }
            ast::AssignmentValue::Compound(array) => {
                values = earlier.to_vec();
                for element in &array.elements {
                    let (Sequential(value) | Keyed { value, .. } | KeyedAppend { value, .. }) =
                        element;
                    self.expand_into(&value.word, source, &mut values);
                }
            }
        }

        self.charge_for_words(&values);
        if self.shell.allexport {
            self.shell.exported.add(&name);
        }
        self.shell.variables.insert(name, values.into());
        flow
    }

    /// Appends the word's fields. Returns the commands that have succeeded if its last `$(…)` has.
    fn expand_word(
        &mut self,
        word: &ast::Word,
        source: &str,
        splitting: Splitting,
        words: &mut Vec<Word>,
    ) -> Vec<usize> {
        let first_new = words.len();
        let mut fields = FieldBuilder::new(words, splitting);
        self.expand_parts(&word.parts, source, Quoting::Unquoted, &mut fields);
        fields.close_field();
        let succeeded = fields.last_substitution;
        self.count_untold(&words[first_new..]);

        // Offsets in code that was parsed on its own, as for `bash -c`, mean nothing in the line.
        if self.is_in_line() {
            for field in &mut words[first_new..] {
                field.span = range(word.span);
            }
        }
        succeeded
    }

    fn expand_parts(
        &mut self,
        mut parts: &[ast::WordPartNode],
        source: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        while let Some((part, rest)) = parts.split_first() {
            parts = rest;
            // To zsh, the start of the text after a variable may belong to it, as in `$file:h`.
            if self.is_zsh()
                && let ast::WordPart::Variable(name) = &part.kind
                && let Some(written) = source.get(range(part.span))
                && !written.ends_with('}')
                && let Some(text) = rest.first().and_then(|next| literal_text(next, source))
                && let length @ 1.. = zsh::suffix_length(text)
            {
                let (suffix, after) = text.split_at(length);
                let written = format!("{written}{suffix}");
                self.expand_with_suffix(name, suffix, &written, quoting, fields);
                if !after.is_empty() {
                    self.expand_literal(after, quoting, fields);
                }
                parts = &rest[1..];
            } else {
                self.expand_part(part, source, quoting, fields);
            }
        }
    }

    fn expand_part(
        &mut self,
        part: &ast::WordPartNode,
        source: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        use ast::WordPart::*;

        let span = range(part.span);
        match &part.kind {
            Literal(text) => {
                let text = text.syntax_str(source, part.span);
                if quoting == Quoting::Unquoted
                    && let Some(code) = zsh::file_substitution(text)
                {
                    self.walk_for_file(|walker| walker.walk_nested(code, span), fields);
                } else {
                    self.expand_literal(text, quoting, fields);
                }
            }
            SingleQuoted { value, .. } => fields.push(value.slice(source)),
            // `""` is an argument, although there is nothing in it.
            DoubleQuoted { parts, .. } if parts.is_empty() => fields.push(""),
            DoubleQuoted { parts, .. } => {
                self.expand_parts(parts, source, Quoting::Quoted, fields);
            }
            CommandSubstitution { body, .. } => {
                self.expand_substitution(body, span, source, quoting, fields);
            }
            ProcessSubstitution { body, .. } => {
                self.walk_for_file(|walker| walker.walk_sequence(body, source), fields);
            }
            ZshQualifiedGlob(_) => {
                self.expand_literal(source.get(span).unwrap_or_default(), quoting, fields);
            }
            Variable(name) => {
                let written = source.get(span).unwrap_or_default();
                self.expand_variable(name, written, quoting, fields);
            }
            _ => self.expand_parameter(span, source, quoting, fields),
        }
    }

    /// Walks the commands of `<(…)` or its kin, and adds the name of their pipe to the fields.
    fn walk_for_file(&mut self, walk: impl FnOnce(&mut Self) -> Flow, fields: &mut FieldBuilder) {
        self.line.has_substitution = true;
        let start = self.line.commands.len();
        self.in_subshell(walk);
        self.take_output_from(start);
        fields.push(PROCESS_PIPE);
    }

    fn expand_literal(&self, mut text: &str, quoting: Quoting, fields: &mut FieldBuilder) {
        if quoting == Quoting::Quoted {
            let field = fields.open_field();
            unescape(text, Escapable::IN_DOUBLE_QUOTES, &mut field.text);
            return;
        }

        if fields.is_at_start() {
            // The name of the program is known, but not the folder that holds it.
            if self.is_zsh()
                && let Some(name) = zsh::command_after_equals(text)
            {
                fields.push_unknown(name);
                return;
            }
            text = self.expand_tilde(text, fields);
        }
        if zsh::starts_with_flagged_variable(text) {
            fields.push_unknown(text);
            return;
        }

        let field = fields.open_field();
        // A backslash may escape the wildcard, and a lone `[` is the test command.
        field.is_glob |= glob::is_wild(text) && !text.contains('\\') && text != "[";
        unescape(text, Escapable::Any, &mut field.text);
    }

    /// Walks the commands of `$(…)` or backticks, and adds what they print to the fields.
    fn expand_substitution(
        &mut self,
        body: &ast::StmtSeq,
        span: Range<usize>,
        source: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        self.line.has_substitution = true;
        let written = source.get(span.clone()).unwrap_or_default();

        // A pipe feeds the command that the word belongs to, and not the commands in the word.
        let inherited = Inherited {
            stdin: None,
            piped_from: Arc::default(),
            ..self.inherited.clone()
        };
        let start = self.line.commands.len();
        let untold_before = self.untold_words;
        let flow = self.inheriting(inherited, |walker| {
            walker.in_subshell(|walker| match escaped_backtick_code(written) {
                Some(code) => walker.walk_nested(&code, span),
                None => walker.walk_sequence(body, source),
            })
        });

        let printing = self.take_output_from(start);
        match flow.stdout {
            Some(text) => {
                let mut value =
                    printed::as_value(&text, &self.line.commands, &printing, self.env.root);
                // Printed text is plain, and an unknown part stands in it as it was written.
                if self.untold_words > untold_before {
                    value.untold_from = Some(value.text.find(['$', '`']).unwrap_or(0));
                } else if value.text.starts_with(['$', '`']) {
                    value.is_unknown = false;
                }
                fields.push_value(&value, quoting);
            }
            None => fields.push_unknown(written),
        }
        fields.last_substitution = flow.succeeded;
    }

    /// A heredoc's text. Unless its delimiter is quoted, it is expanded as if in double quotes.
    pub fn expand_heredoc(&mut self, body: &ast::HeredocBody, source: &str) -> String {
        use ast::HeredocBodyPart::{CommandSubstitution, Literal, Variable};

        let expands = body.mode == ast::HeredocBodyMode::Expanding;
        self.line.is_dynamic |= expands;

        let mut words = Vec::new();
        let mut fields = FieldBuilder::new(&mut words, Splitting::Off);
        for part in &body.parts {
            let span = range(part.span);
            match &part.kind {
                Literal(text) if expands => {
                    let text = text.syntax_str(source, part.span);
                    unescape(text, Escapable::IN_HEREDOC, &mut fields.open_field().text);
                }
                Literal(text) => fields.push(text.as_str(source, part.span)),
                Variable(name) => {
                    self.expand_variable(name, &format!("${name}"), Quoting::Quoted, &mut fields);
                }
                CommandSubstitution { body, .. } => {
                    self.expand_substitution(body, span, source, Quoting::Quoted, &mut fields);
                }
                _ => self.expand_parameter(span, source, Quoting::Quoted, &mut fields),
            }
        }
        fields.close_field();
        self.count_untold(&words);
        words.pop().unwrap_or_default().text
    }

    fn count_untold(&mut self, words: &[Word]) {
        let untold = words.iter().filter(|word| word.untold_from.is_some());
        self.untold_words += untold.count();
    }
}

/// The part as it is written, if it is plain text.
fn literal_text<'s>(part: &'s ast::WordPartNode, source: &'s str) -> Option<&'s str> {
    match &part.kind {
        ast::WordPart::Literal(text) => Some(text.syntax_str(source, part.span)),
        ast::WordPart::ZshQualifiedGlob(_) => source.get(range(part.span)),
        _ => None,
    }
}

/// How often the word has the character outside quotes and expansions, with no backslash before it.
fn count_unquoted(character: char, word: &ast::Word, source: &str) -> usize {
    let mut count = 0;
    for text in word
        .parts
        .iter()
        .filter_map(|part| literal_text(part, source))
    {
        let places = text.match_indices(character);
        count += places
            .filter(|(at, _)| !text[..*at].ends_with('\\'))
            .count();
    }
    count
}

/// The code in backticks that hold a backslash. It must be parsed anew without its escapes,
/// because the parser misses backticks within backticks.
fn escaped_backtick_code(written: &str) -> Option<String> {
    let inside = written.strip_prefix('`')?.strip_suffix('`')?;
    if !inside.contains('\\') {
        return None;
    }
    let mut code = String::new();
    unescape(inside, Escapable::IN_BACKTICKS, &mut code);
    Some(code)
}

#[cfg(test)]
mod tests {
    use crate::shell::Word;
    use crate::shell::testing::parsed;

    fn show(word: &Word) -> String {
        if word.is_unknown {
            format!("unknown {}", word.text)
        } else if word.is_glob {
            format!("glob {}", word.text)
        } else {
            word.text.clone()
        }
    }

    /// Compares the arguments of the line's last command.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let line = parsed(text);
        let args = line.commands.last().unwrap().args();
        assert_eq!(args.iter().map(show).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn quotes_and_escapes_are_removed() {
        check(r#"ls 'a b' "c d" e\ f """#, &["a b", "c d", "e f", ""]);
        check(r#"ls "a\$b\c" g'h'"i""#, &[r"a$b\c", "ghi"]);
    }

    #[test]
    fn only_unquoted_wildcards_tildes_and_braces_expand() {
        check(r"ls *.rs '*.rs' \*.rs", &["glob *.rs", "*.rs", "*.rs"]);
        check("ls ~/a '~' a~", &["/home/me/a", "~", "a~"]);
        check("ls a.{js,ts} '{a,b}'", &["a.js", "a.ts", "{a,b}"]);
    }

    #[test]
    fn variables_that_the_line_sets_are_known() {
        check(r#"x='a b'; ls $x "$x""#, &["a", "b", "a b"]);
        check("x=a; x+=b; ls ${x}c", &["abc"]);
        check(r#"x=(a 'b c'); ls "${x[@]}""#, &["a", "b c"]);
        check("bash -c 'x=(a b); ls $x'", &["a"]);
        check("zsh -c 'x=(a b); ls $x'", &["a", "b"]);
        check("x=(a); x+=(b); y=${x[*]}; ls \"$y\"", &["a b"]);
        check("x=a; ls ${x:-b} ${y:-c} ${x:?}", &["a", "c", "a"]);
        check("export x=a; ls $x", &["a"]);
        check("ls $HOME $PWD", &["/home/me", "/shop"]);
    }

    #[test]
    fn other_variables_are_unknown() {
        check("ls $x/a src/$x", &["unknown $x/a", "src/$x"]);
        check("x=a; read x; ls $x", &["unknown $x"]);
        check("(x=a); ls $x", &["unknown $x"]);
        check("x=a true; ls $x", &["unknown $x"]);
    }

    #[test]
    fn a_substitution_becomes_what_it_prints() {
        check("ls $(echo a b) \"$(pwd)/c\"", &["a", "b", "/shop/c"]);
        check(r"ls `echo \`echo a\``", &["a"]);
        check("ls $(date)", &["unknown $(date)"]);
        check("x=a; ls \"$(cat <<END\n$x \\$x\nEND\n)\"", &["a $x"]);
    }
}
