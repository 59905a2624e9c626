//! The commands that a regex was probably written to catch.

use regex_syntax::ast::{self, Ast, RepetitionKind};

use crate::rule::{Check, Pattern, Rule, Runs};
use crate::shell::options::is_known_program;

const MAX_SPELLINGS: usize = 64;

/// The regexes that the rule runs over the raw command line.
pub fn command_patterns(rule: &Rule) -> Vec<&Pattern> {
    let of_condition = |condition: &'_ crate::rule::Condition| {
        matches!(condition.check, Check::Command(_) | Check::Input(_))
    };
    let conditions = rule
        .own_conditions()
        .into_iter()
        .filter(|condition| of_condition(condition));
    conditions
        .flat_map(|condition| patterns_in(&condition.check))
        .collect()
}

pub fn patterns_in(check: &Check) -> &[Pattern] {
    match check {
        Check::Command(patterns) => patterns,
        Check::Input(fields) => fields
            .iter()
            .find(|(name, _)| name == "command")
            .map_or(&[], |(_, patterns)| patterns),
        _ => &[],
    }
}

/// What the rule's regexes are after, in the syntax of `runs`. Empty unless all of them name commands.
pub fn intended(rule: &Rule) -> Vec<Runs> {
    let phrases: Option<Vec<Vec<String>>> = command_patterns(rule)
        .iter()
        .map(|pattern| phrases(&pattern.source))
        .collect();
    phrases
        .unwrap_or_default()
        .concat()
        .iter()
        .filter_map(|phrase| Runs::new(phrase).ok())
        .collect()
}

/// Whether the phrases start with programs that everybody knows, so that they are surely meant as commands.
pub fn are_surely_commands(phrases: &[Runs]) -> bool {
    !phrases.is_empty()
        && phrases
            .iter()
            .all(|runs| runs.program().is_some_and(is_known_program))
}

fn phrases(regex: &str) -> Option<Vec<String>> {
    let mut phrases: Vec<String> = Vec::new();
    for spelling in spellings(&ast::parse::Parser::new().parse(regex).ok()?)? {
        let words: Vec<&str> = spelling
            .trim_matches([' ', ';', '&', '|', '('])
            .split_whitespace()
            .collect();
        let is_plain = |word: &&str| {
            word.chars()
                .all(|c| c.is_alphanumeric() || "-_./:=@+".contains(c))
        };
        if !words.first()?.starts_with(char::is_alphabetic) || !words.iter().all(is_plain) {
            return None;
        }
        let phrase = words.join(" ");
        phrases.extend((!phrases.contains(&phrase)).then_some(phrase));
    }
    Some(phrases)
}

/// The texts that the regex spells out, with a space for whatever it leaves open.
fn spellings(ast: &Ast) -> Option<Vec<String>> {
    let all: Vec<String> = match ast {
        Ast::Literal(literal) => vec![literal.c.into()],
        Ast::Empty(_) | Ast::Flags(_) | Ast::Assertion(_) => vec![String::new()],
        Ast::Dot(_) | Ast::ClassPerl(_) | Ast::ClassBracketed(_) | Ast::ClassUnicode(_) => {
            vec![" ".into()]
        }
        Ast::Group(group) => spellings(&group.ast)?,
        Ast::Repetition(repetition) => {
            let once = spellings(&repetition.ast)?;
            let is_optional = repetition.op.kind == RepetitionKind::ZeroOrOne;
            is_optional
                .then(String::new)
                .into_iter()
                .chain(once)
                .collect()
        }
        Ast::Alternation(choices) => choices
            .asts
            .iter()
            .map(spellings)
            .collect::<Option<Vec<_>>>()?
            .concat(),
        Ast::Concat(parts) => parts
            .asts
            .iter()
            .try_fold(vec![String::new()], |starts, part| {
                let ends =
                    spellings(part).filter(|ends| starts.len() * ends.len() <= MAX_SPELLINGS)?;
                Some(
                    starts
                        .iter()
                        .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
                        .collect(),
                )
            })?,
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

#[cfg(test)]
mod tests {
    #[test]
    fn regexes_become_phrases() {
        for (regex, expected) in [
            (r"\bpython3?\b", Some(vec!["python", "python3"])),
            (r"(^|[;&|]\s*)go\s+build", Some(vec!["go build"])),
            (
                r"git push.*(-f|--force)",
                Some(vec!["git push -f", "git push --force"]),
            ),
            (r"--no-verify", None),
            (r"curl.*\|\s*sh", None),
        ] {
            assert_eq!(
                super::phrases(regex),
                expected.map(|all| all.into_iter().map(String::from).collect()),
                "{regex}"
            );
        }
    }
}
