//! Words as the shell would expand them, as far as the line itself tells.

use std::ops::Range;
use std::sync::Arc;

use shuck_ast as ast;

use super::Word;
use super::walk::{Flow, Place, Walker, range};
use crate::base::glob;

/// The fields of one word, while they are being put together.
struct Fields<'a> {
    done: &'a mut Vec<Word>,
    open: Option<Word>,
    /// Off in assignments and redirections.
    splits: bool,
    last_substitution: Flow,
}

impl Fields<'_> {
    fn push(&mut self, text: &str) -> &mut Word {
        let word = self.open.get_or_insert_default();
        word.text.push_str(text);
        word
    }

    fn push_unknown(&mut self, written: &str) {
        let word = self.push("");
        word.is_unknown |= word.text.is_empty();
        word.text.push_str(written);
    }

    fn push_value(&mut self, value: &Word, quoted: bool) {
        if value.is_unknown {
            self.push_unknown(&value.text);
        } else if quoted || !self.splits {
            self.push(&value.text).is_glob |= value.is_glob;
        } else {
            for (index, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.close();
                }
                if !piece.is_empty() {
                    self.push(piece).is_glob |= glob::is_wild(piece);
                }
            }
        }
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Walker<'_> {
    /// Appends the arguments that one written word becomes.
    pub fn fields(&mut self, word: &ast::Word, source: &str, words: &mut Vec<Word>) {
        let first = words.len();
        self.expand(word, source, words, true);
        if word.has_active_brace_expansion() {
            for field in words.split_off(first) {
                let spellings = if self.afford(256 * field.text.len()) {
                    glob::expand_braces(&field.text)
                } else {
                    vec![]
                };
                words.extend(spellings.into_iter().map(|text| Word {
                    text,
                    ..field.clone()
                }));
            }
        }
    }

    /// The word as one piece.
    pub fn joined(&mut self, word: &ast::Word, source: &str) -> Word {
        let mut words = Vec::new();
        self.expand(word, source, &mut words, false);
        words.pop().unwrap_or_default()
    }

    /// An assignment ends as its last substitution does.
    pub fn assign(&mut self, assignment: &ast::Assignment, source: &str) -> Flow {
        let name = assignment.target.name.to_string();
        let mut values = Vec::new();
        let mut flow = Flow::default();
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => {
                flow.succeeded = self.expand(word, source, &mut values, false).succeeded;
                let earlier = self
                    .scope
                    .variables
                    .get(&name)
                    .and_then(|earlier| earlier.first());
                if let (true, Some(earlier), Some(value)) =
                    (assignment.append, earlier, values.first_mut())
                {
                    value.text.insert_str(0, &earlier.text);
                }
            }
            ast::AssignmentValue::Compound(array) => {
                if assignment.append {
                    values.extend(
                        self.scope
                            .variables
                            .get(&name)
                            .into_iter()
                            .flat_map(|earlier| earlier.to_vec()),
                    );
                }
                for element in &array.elements {
                    use ast::ArrayElem::*;
                    let (Sequential(value) | Keyed { value, .. } | KeyedAppend { value, .. }) =
                        element;
                    self.fields(&value.word, source, &mut values);
                }
            }
        }
        self.afford(values.iter().map(|value| value.text.len() + 64).sum());
        self.scope.variables.insert(name, values.into());
        flow
    }

    fn expand(
        &mut self,
        word: &ast::Word,
        source: &str,
        words: &mut Vec<Word>,
        splits: bool,
    ) -> Flow {
        let first = words.len();
        let mut fields = Fields {
            done: words,
            open: None,
            splits,
            last_substitution: Flow::default(),
        };
        self.parts(&word.parts, source, false, &mut fields);
        fields.close();
        let flow = fields.last_substitution;
        for field in &mut words[first..] {
            field.span = if self.place.outer_span.is_none() {
                range(word.span)
            } else {
                0..0
            };
        }
        flow
    }

    fn parts(
        &mut self,
        parts: &[ast::WordPartNode],
        source: &str,
        quoted: bool,
        fields: &mut Fields,
    ) {
        use ast::WordPart::*;
        for part in parts {
            let written = source.get(range(part.span)).unwrap_or_default();
            match &part.kind {
                Literal(text) => self.literal(text.syntax_str(source, part.span), quoted, fields),
                SingleQuoted { value, .. } => drop(fields.push(value.slice(source))),
                DoubleQuoted { parts, .. } => {
                    if parts.is_empty() {
                        fields.push("");
                    }
                    self.parts(parts, source, true, fields);
                }
                CommandSubstitution { body, .. } => {
                    self.substitution(body, range(part.span), source, quoted, fields)
                }
                ProcessSubstitution { body, .. } => {
                    self.line.has_substitution = true;
                    self.subshell(|walker| walker.sequence(body, source));
                    fields.push("/dev/fd/63");
                }
                Variable(name) => self.variable(name, written, quoted, fields),
                _ => self.parameter(range(part.span), source, quoted, fields),
            }
        }
    }

    fn literal(&self, text: &str, quoted: bool, fields: &mut Fields) {
        let starts_at_home =
            !quoted && fields.open.is_none() && (text == "~" || text.starts_with("~/"));
        let (home, text) = if starts_at_home {
            (self.setting.home, &text[1..])
        } else {
            ("", text)
        };
        let word = fields.push(home);
        word.is_glob |= !quoted && glob::is_wild(text) && !text.contains('\\') && text != "[";
        unescape(text, |c| !quoted || "$`\"\\".contains(c), &mut word.text);
    }

    fn variable(&mut self, name: &str, written: &str, quoted: bool, fields: &mut Fields) {
        let known = match name {
            "HOME" => self.setting.home,
            "PWD" => &self.scope.cwd,
            "CLAUDE_PROJECT_DIR" => self.setting.root,
            "TMPDIR" => "/tmp",
            _ => "",
        };
        let name = if name == "*" { "@" } else { name };
        let is_list = name == "@" || written.contains("[@]") || written.contains("[*]");
        let values = match (self.scope.variables.get(name), name.parse::<usize>()) {
            (Some(values), _) => Some(values.clone()),
            (_, Ok(n @ 1..)) => self
                .scope
                .variables
                .get("@")
                .map(|all| all.get(n - 1).cloned().into_iter().collect()),
            _ => (!known.is_empty()).then(|| Arc::from([Word::plain(known)])),
        };
        self.line.is_dynamic |= !matches!(name, "HOME" | "PWD" | "CLAUDE_PROJECT_DIR");
        match values
            .filter(|values| self.afford(values.iter().map(|value| value.text.len() + 64).sum()))
        {
            None => fields.push_unknown(written),
            Some(values) => {
                for (index, value) in values
                    .iter()
                    .take(if is_list { usize::MAX } else { 1 })
                    .enumerate()
                {
                    match index {
                        0 => {}
                        _ if fields.splits => fields.close(),
                        _ => drop(fields.push(" ")),
                    }
                    fields.push_value(value, quoted);
                }
            }
        }
    }

    /// `${name}`, `${name[@]}` and `${name:-default}` are followed. Any other form is unknown.
    fn parameter(&mut self, span: Range<usize>, source: &str, quoted: bool, fields: &mut Fields) {
        let written = source.get(span.clone()).unwrap_or_default();
        self.substitutions_in(span, source);
        let inner = written
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
            .unwrap_or_default();
        let (name, rest) = inner.split_at(
            inner
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(inner.len()),
        );
        let default = rest.trim_start_matches(':').strip_prefix(['-', '=']);
        match default {
            _ if inner == "@" => self.variable(inner, written, quoted, fields),
            _ if name.is_empty() => fields.push_unknown(written),
            Some(default)
                if !self.scope.variables.contains_key(name) && !default.contains(['$', '`']) =>
            {
                self.line.is_dynamic = true;
                fields.push_value(&Word::plain(default.trim_matches(['"', '\''])), quoted);
            }
            _ if default.is_some()
                || matches!(rest, "" | "[@]" | "[*]")
                || rest.starts_with(":?") =>
            {
                self.variable(name, written, quoted, fields);
            }
            _ => fields.push_unknown(written),
        }
    }

    fn substitution(
        &mut self,
        body: &ast::StmtSeq,
        span: Range<usize>,
        source: &str,
        quoted: bool,
        out: &mut Fields,
    ) {
        self.line.has_substitution = true;
        let written = source.get(span.clone()).unwrap_or_default();
        let place = Place {
            stdin: None,
            piped_from: 0..0,
            ..self.place.clone()
        };
        let flow = self.placed(place, |walker| {
            walker.subshell(|walker| {
                match written
                    .strip_prefix('`')
                    .and_then(|rest| rest.strip_suffix('`'))
                {
                    // The parser misses backticks within backticks.
                    Some(inner) if inner.contains('\\') => walker.backticks(inner, span),
                    _ => walker.sequence(body, source),
                }
            })
        });
        match &flow.stdout {
            Some(text) => out.push_value(&Word::plain(text.trim_end_matches('\n')), quoted),
            None => out.push_unknown(written),
        }
        out.last_substitution = flow;
    }

    fn backticks(&mut self, inner: &str, span: Range<usize>) -> Flow {
        let mut code = String::new();
        unescape(inner, |c| "$`\\".contains(c), &mut code);
        self.nested(&code, span)
    }

    /// Follows the `$(…)` and backticks in text whose other structure does not matter: a test, a sum, a default.
    pub fn substitutions_in(&mut self, span: Range<usize>, source: &str) {
        let text = source.get(span.clone()).unwrap_or_default();
        let (bytes, mut at, mut in_double_quotes) = (text.as_bytes(), 0, false);
        while at < bytes.len() {
            let rest = &bytes[at + 1..];
            let inner = match bytes[at] {
                b'$' if rest.starts_with(b"(") && !rest.starts_with(b"((") => {
                    closing(rest).map(|end| at + 2..at + 1 + end)
                }
                b'`' => memchr::memchr(b'`', rest).map(|end| at + 1..at + 1 + end),
                other => {
                    in_double_quotes ^= other == b'"';
                    at += match other {
                        b'\\' => 1,
                        b'\'' if !in_double_quotes => {
                            memchr::memchr(b'\'', rest).map_or(0, |end| end + 1)
                        }
                        _ => 0,
                    };
                    at += 1;
                    continue;
                }
            };
            let Some(inner) = inner else { return };
            at = inner.end + 1;
            self.line.has_substitution = true;
            self.subshell(|walker| walker.nested(&text[inner], span.clone()));
        }
    }

    /// A heredoc's text, with the commands in an unquoted one followed.
    pub fn heredoc(&mut self, body: &ast::HeredocBody, source: &str) -> String {
        let expands = body.mode == ast::HeredocBodyMode::Expanding;
        self.line.is_dynamic |= expands;
        let mut words = Vec::new();
        let mut fields = Fields {
            done: &mut words,
            open: None,
            splits: false,
            last_substitution: Flow::default(),
        };
        for part in &body.parts {
            let span = range(part.span);
            match &part.kind {
                ast::HeredocBodyPart::Literal(text) if expands => {
                    unescape(
                        text.syntax_str(source, part.span),
                        |c| "$`\\".contains(c),
                        &mut fields.push("").text,
                    );
                }
                ast::HeredocBodyPart::Literal(text) => {
                    fields.push(text.as_str(source, part.span));
                }
                ast::HeredocBodyPart::Variable(name) => {
                    self.variable(name, &format!("${name}"), true, &mut fields)
                }
                ast::HeredocBodyPart::CommandSubstitution { body, .. } => {
                    self.substitution(body, span, source, true, &mut fields);
                }
                _ => self.parameter(span, source, true, &mut fields),
            }
        }
        fields.open.map(|word| word.text).unwrap_or_default()
    }
}

/// The offset of the bracket that closes the one that `bytes` starts with.
fn closing(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0_i32;
    bytes.iter().position(|byte| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    })
}

fn unescape(text: &str, is_special: impl Fn(char) -> bool, out: &mut String) {
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let mut chars = after.chars();
        match chars.next() {
            Some('\n') => {}
            Some(c) if is_special(c) => out.push(c),
            other => out.extend(['\\'].into_iter().chain(other)),
        }
        rest = chars.as_str();
    }
    out.push_str(rest);
}
