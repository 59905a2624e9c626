//! A regex that is compiled only once a text could match it. Compiling costs more than the rest of
//! a live hook.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder, bytes};
use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};
use regex_syntax::hir::Look;
use regex_syntax::hir::literal::Extractor;

/// What `^` and `$` stand for the ends of.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchors {
    Text,
    Lines,
}

pub struct Pattern {
    pub source: String,
    anchors: Anchors,
    /// Every match contains one of these, in some letter case. `None` if the regex has no such
    /// texts, as `\d+` has not.
    needles: OnceLock<Option<Vec<String>>>,
    regex: OnceLock<Result<Regex, regex::Error>>,
    /// The same regex for texts in ASCII, which compiles in a third of the time. `None` if it names
    /// characters beyond ASCII.
    ascii_regex: OnceLock<Option<bytes::Regex>>,
}

impl Pattern {
    pub(super) fn new(source: &str, anchors: Anchors) -> Self {
        Self {
            source: source.into(),
            anchors,
            needles: OnceLock::new(),
            regex: OnceLock::new(),
            ascii_regex: OnceLock::new(),
        }
    }

    /// The compiled regex, or why there is none.
    pub fn regex(&self) -> Result<&Regex, String> {
        let compiled = self.regex.get_or_init(|| self.compile());
        compiled.as_ref().map_err(describe_error)
    }

    fn compile(&self) -> Result<Regex, regex::Error> {
        let by_line = self.anchors == Anchors::Lines;
        RegexBuilder::new(&self.source)
            .multi_line(by_line)
            .crlf(by_line)
            .build()
    }

    fn compile_for_ascii(&self) -> Option<bytes::Regex> {
        // Under `(?i)`, a letter beyond ASCII can match one within it.
        let escapes = [r"\x", r"\u", r"\U"];
        if !self.source.is_ascii() || escapes.iter().any(|escape| self.source.contains(escape)) {
            return None;
        }
        let by_line = self.anchors == Anchors::Lines;
        bytes::RegexBuilder::new(&self.source)
            .multi_line(by_line)
            .crlf(by_line)
            .unicode(false)
            .build()
            .ok()
    }

    /// Where it first matches.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        // Once it is compiled, the regex itself is the faster test.
        let is_compiled = self.regex.get().is_some();
        if !is_compiled && !self.may_match(text) {
            return None;
        }
        if !is_compiled
            && text.is_ascii()
            && let Some(regex) = self.ascii_regex.get_or_init(|| self.compile_for_ascii())
        {
            return Some(regex.find(text.as_bytes())?.range());
        }
        let found = self.regex().ok()?.find(text)?;
        Some(found.range())
    }

    /// Whether it matches every text that starts with this one.
    pub(super) fn is_sure_after(&self, start: &str) -> bool {
        // Only `$` and `\b` look past a match, and to them the next character is a letter or not.
        let mut texts = ["", "a", " "]
            .into_iter()
            .map(|next| format!("{start}{next}"));
        texts.all(|text| {
            self.find(&text)
                .is_some_and(|found| found.end <= start.len())
        }) || (self.find(start).is_some() && !self.looks_ahead())
    }

    fn looks_ahead(&self) -> bool {
        let hir = regex_syntax::parse(&self.source);
        hir.is_ok_and(|hir| !hir.properties().look_set().remove(Look::Start).is_empty())
    }

    /// Whether it matches no text that starts with this one. That is known only of a regex that
    /// begins with `^` and then with fixed texts.
    pub(super) fn is_ruled_out_by(&self, start: &str) -> bool {
        let Ok(hir) = regex_syntax::parse(&self.source) else {
            return false;
        };
        if !hir.properties().look_set_prefix().contains(Look::Start) {
            return false;
        }

        let beginnings = Extractor::new().extract(&hir);
        beginnings.literals().is_some_and(|beginnings| {
            beginnings.iter().all(|beginning| {
                let mut pairs = beginning.as_bytes().iter().zip(start.as_bytes());
                pairs.any(|(wanted, told)| wanted != told)
            })
        })
    }

    /// Replaces every match. `with` may name the groups, as in `$1`.
    pub(super) fn replace_all(&self, text: &mut String, with: &str) {
        // `find` comes first, since it can answer without compiling.
        if self.find(text).is_some()
            && let Ok(regex) = self.regex()
        {
            *text = regex.replace_all(text, with).into_owned();
        }
    }

    /// The first `$name` of a replacement that is none of the regex's groups, and so would vanish.
    pub fn missing_group<'w>(&self, with: &'w str) -> Option<&'w str> {
        let regex = self.regex().ok()?;
        let mut rest = with;
        while let Some((_, after_dollar)) = rest.split_once('$') {
            if let Some(name) = group_name(after_dollar)
                && !has_group(regex, name)
            {
                return Some(name);
            }
            // The second sign of `$$` starts no name.
            rest = after_dollar.strip_prefix('$').unwrap_or(after_dollar);
        }
        None
    }

    /// False only if the regex cannot match. It is not compiled for this.
    fn may_match(&self, text: &str) -> bool {
        let Some(needles) = self.needles.get_or_init(|| needles_of(&self.source)) else {
            return true;
        };

        // Under `(?i)`, two letters outside ASCII match one inside it. The Kelvin sign lowers to
        // `k`, but the long s stays as it is.
        let lower = text.to_lowercase();
        lower.contains('ſ') || needles.iter().any(|needle| lower.contains(needle))
    }
}

/// The error on one line. The library's own text draws the regex above its cause.
fn describe_error(error: &regex::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit("error: ").next().unwrap_or_default();
    if cause.contains("look-around") {
        format!("invalid regex: {cause}; use [unless] or `not` for it")
    } else {
        format!("invalid regex: {cause}")
    }
}

/// The group that a replacement names with the text after a `$`.
fn group_name(after_dollar: &str) -> Option<&str> {
    let name = match after_dollar.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?.0,
        None => after_dollar
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()?,
    };
    (!name.is_empty()).then_some(name)
}

fn has_group(regex: &Regex, name: &str) -> bool {
    match name.parse::<usize>() {
        Ok(number) => number < regex.captures_len(),
        Err(_) => regex.capture_names().any(|own| own == Some(name)),
    }
}

fn needles_of(source: &str) -> Option<Vec<String>> {
    let ast = ast::parse::Parser::new().parse(source).ok()?;
    needles(&ast)
}

/// Texts in lower case of which every match of this piece of a regex contains one.
fn needles(ast: &Ast) -> Option<Vec<String>> {
    match ast {
        Ast::Literal(_) => Some(vec![lower_ascii(ast)?.into()]),
        Ast::Group(group) => needles(&group.ast),
        Ast::Repetition(repetition) if is_at_least_once(&repetition.op.kind) => {
            needles(&repetition.ast)
        }
        Ast::Alternation(choices) => needles_of_any(&choices.asts),
        Ast::Concat(sequence) => needles_of_sequence(&sequence.asts),
        _ => None,
    }
}

fn is_at_least_once(kind: &RepetitionKind) -> bool {
    use RepetitionRange::{AtLeast, Bounded, Exactly};
    match kind {
        RepetitionKind::ZeroOrOne | RepetitionKind::ZeroOrMore => false,
        RepetitionKind::OneOrMore => true,
        RepetitionKind::Range(Exactly(least) | AtLeast(least) | Bounded(least, _)) => *least > 0,
    }
}

/// A match may come from any of the choices, so each has to bring needles.
fn needles_of_any(choices: &[Ast]) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for choice in choices {
        all.extend(needles(choice)?);
    }
    Some(all)
}

/// A match has every piece of a sequence, so the needles of one will do. Those whose shortest is
/// longest rule out the most texts.
fn needles_of_sequence(pieces: &[Ast]) -> Option<Vec<String>> {
    pieces
        .chunk_by(|a, b| lower_ascii(a).is_some() && lower_ascii(b).is_some())
        .filter_map(|chunk| match chunk {
            [piece] => needles(piece),
            literals => Some(vec![literals.iter().filter_map(lower_ascii).collect()]),
        })
        .max_by_key(|needles| needles.iter().map(String::len).min())
}

/// The character of an ASCII literal, in lower case.
fn lower_ascii(ast: &Ast) -> Option<char> {
    match ast {
        Ast::Literal(literal) if literal.c.is_ascii() => Some(literal.c.to_ascii_lowercase()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(source: &str, anchors: Anchors, text: &str, expected: Option<&str>) {
        let found = Pattern::new(source, anchors).find(text);
        assert_eq!(found.map(|range| &text[range]), expected);
    }

    #[test]
    fn anchors_are_the_ends_of_the_text_or_of_its_lines() {
        check("^b$", Anchors::Text, "b", Some("b"));
        check("^b$", Anchors::Text, "a\nb\n", None);
        check("^b$", Anchors::Lines, "a\nb\n", Some("b"));
        check("^b$", Anchors::Lines, "a\r\nb\r\n", Some("b"));
    }

    #[test]
    fn a_text_without_a_needle_compiles_nothing() {
        let pattern = Pattern::new("push.*main", Anchors::Text);
        assert_eq!(pattern.find("git status"), None);
        assert!(pattern.regex.get().is_none());
        assert!(pattern.ascii_regex.get().is_none());
    }

    #[test]
    fn the_needles_are_the_longest_texts_that_a_match_needs() {
        for (source, expected) in [
            (r"git\s+Push", Some("push")),
            ("(npm|yarn) i", Some("npm yarn")),
            ("(long)?x", Some("x")),
            ("(ab){2,}", Some("ab")),
            (r"npm|\d", None),
        ] {
            let needles = needles_of(source).map(|needles| needles.join(" "));
            assert_eq!(needles.as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn a_replacement_may_name_only_groups_that_exist() {
        let pattern = Pattern::new("(a)(?<name>b)", Anchors::Text);
        for (with, missing) in [
            ("$0 $2 $name ${1}x", None),
            ("$$HOME costs 5$", None),
            ("$3", Some("3")),
            ("$1x", Some("1x")),
            ("$1 ${HOME}", Some("HOME")),
        ] {
            assert_eq!(pattern.missing_group(with), missing, "{with}");
        }
    }

    /// Fewer than `limit` random pieces in a row, and at least one.
    fn random_text(rng: &mut fastrand::Rng, pieces: &[&str], limit: usize) -> String {
        let count = rng.usize(1..limit);
        (0..count)
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect()
    }

    #[test]
    fn the_needles_never_change_a_result() {
        let pieces = [
            "a", "B", "k", "s", "(?i)", "(a|bk)", "b*", "(sk)+", r"\b", ".", "[ab]", "|", "a{0,2}",
            r"\x41", "é", "^",
        ];
        let letters = [
            "a", "A", "b", "B", "k", "\u{212a}", "s", "ſ", " ", "é", "É", "İ",
        ];
        let mut rng = fastrand::Rng::with_seed(1);

        for _ in 0..1500 {
            let source = random_text(&mut rng, &pieces, 5);
            let Ok(regex) = Regex::new(&source) else {
                continue;
            };
            let pattern = Pattern::new(&source, Anchors::Text);
            for _ in 0..20 {
                let text = random_text(&mut rng, &letters, 6);
                let is_missed = regex.is_match(&text) && !pattern.may_match(&text);
                assert!(!is_missed, "{source} on {text}");
            }
        }
    }

    #[test]
    fn a_regex_finds_the_same_before_and_after_it_is_compiled_in_full() {
        let pieces = [
            "a",
            "K",
            "s",
            "(?i)",
            "(?u)",
            r"\s",
            r"\S",
            r"\w+",
            r"\W",
            r"\d",
            r"\b",
            r"\B",
            ".",
            "[^a]",
            r"[\w--k]",
            r"\p{Lu}",
            r"\x{212a}",
            "ſ",
            "|",
            "*",
            "^",
            "$",
            r"\<",
        ];
        let mut rng = fastrand::Rng::with_seed(1);

        for _ in 0..1500 {
            let source = random_text(&mut rng, &pieces, 5);
            let anchors = [Anchors::Text, Anchors::Lines][rng.usize(..2)];
            let live = Pattern::new(&source, anchors);
            let Ok(regex) = live.compile() else {
                continue;
            };
            for _ in 0..20 {
                let any_ascii = char::from(rng.u8(..128)).to_string();
                let letters = ["a", "k", "S", "1", " ", "\r", "\n", &any_ascii];
                let text = random_text(&mut rng, &letters, 6);
                let expected = regex.find(&text).map(|found| found.range());
                assert_eq!(live.find(&text), expected, "{source} on {text:?}");
            }
        }
    }
}
