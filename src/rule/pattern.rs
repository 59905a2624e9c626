//! A regex that is compiled only once a text could match it. Compiling costs more than the rest of a live hook.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};

pub struct Pattern {
    pub source: String,
    /// `^` and `$` stand for the ends of a line.
    by_line: bool,
    /// Every match contains one of these, in some letter case.
    needles: OnceLock<Option<Vec<String>>>,
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    pub fn new(source: &str, by_line: bool) -> Self {
        Self {
            source: source.into(),
            by_line,
            needles: OnceLock::new(),
            regex: OnceLock::new(),
        }
    }

    /// The compiled regex, or why there is none.
    pub fn regex(&self) -> Result<&Regex, String> {
        let build = || {
            RegexBuilder::new(&self.source)
                .multi_line(self.by_line)
                .crlf(self.by_line)
                .build()
        };
        self.regex.get_or_init(build).as_ref().map_err(|error| {
            let text = error.to_string();
            let cause = text.rsplit("error: ").next().unwrap_or_default();
            let instead = if cause.contains("look-around") {
                "; use [unless] or `not` for it"
            } else {
                ""
            };
            format!("invalid regex: {cause}{instead}")
        })
    }

    /// The first `$name` of a replacement that is none of the regex's groups, and so would vanish.
    pub fn missing_group<'w>(&self, mut with: &'w str) -> Option<&'w str> {
        let regex = self.regex().ok()?;
        loop {
            let rest = with.split_once('$')?.1;
            let name = match rest.strip_prefix('{') {
                Some(braced) => braced.split_once('}').map_or("", |(name, _)| name),
                None => rest
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or_default(),
            };
            let exists = name.parse().map_or_else(
                |_| regex.capture_names().any(|own| own == Some(name)),
                |number: usize| number < regex.captures_len(),
            );
            if !name.is_empty() && !exists {
                return Some(name);
            }
            with = rest.strip_prefix('$').unwrap_or(rest);
        }
    }

    /// Where it first matches.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        if self.regex.get().is_none() && !self.may_match(text) {
            return None;
        }
        self.regex().ok()?.find(text).map(|found| found.range())
    }

    fn may_match(&self, text: &str) -> bool {
        let parsed = || ast::parse::Parser::new().parse(&self.source).ok();
        let Some(needles) = self.needles.get_or_init(|| needles(&parsed()?)) else {
            return true;
        };
        // Two letters outside ASCII fold into it: the Kelvin sign, which lowers to `k`, and the long s.
        let lower = text.to_lowercase();
        lower.contains('ſ') || needles.iter().any(|needle| lower.contains(needle))
    }
}

fn letter(ast: &Ast) -> Option<char> {
    if let Ast::Literal(literal) = ast {
        literal.c.is_ascii().then(|| literal.c.to_ascii_lowercase())
    } else {
        None
    }
}

fn needles(ast: &Ast) -> Option<Vec<String>> {
    match ast {
        Ast::Literal(_) => letter(ast).map(|letter| vec![letter.into()]),
        Ast::Group(group) => needles(&group.ast),
        Ast::Repetition(repetition) => {
            use RepetitionRange::*;
            match repetition.op.kind {
                RepetitionKind::OneOrMore
                | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _)) => {
                    needles(&repetition.ast)
                }
                _ => None,
            }
        }
        Ast::Alternation(choices) => choices
            .asts
            .iter()
            .map(needles)
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat()),
        Ast::Concat(parts) => {
            let stretches = parts
                .asts
                .chunk_by(|a, b| letter(a).is_some() && letter(b).is_some());
            let candidates = stretches.filter_map(|stretch| match stretch {
                [one] => needles(one),
                letters => Some(vec![letters.iter().filter_map(letter).collect()]),
            });
            candidates.max_by_key(|needles| needles.iter().map(String::len).min())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let mut pick = |from: &[&str], most| {
            (0..rng.usize(1..most))
                .map(|_| from[rng.usize(..from.len())])
                .collect::<String>()
        };
        for _ in 0..1500 {
            let source = pick(&pieces, 5);
            let Ok(plain) = Regex::new(&source) else {
                continue;
            };
            for _ in 0..20 {
                let text = pick(&letters, 6);
                assert!(
                    Pattern::new(&source, false).may_match(&text) || !plain.is_match(&text),
                    "{source} on {text}"
                );
            }
        }
    }
}
