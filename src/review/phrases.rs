//! The commands that a regex was probably written to catch: `go\s+build` is after the phrase
//! `go build`.

use regex_syntax::ast::{self, Ast, Repetition, RepetitionKind};

use crate::rule::{Check, Pattern, Rule, Runs};

/// A regex with more spellings than this is given up on, since choices multiply.
const MAX_SPELLINGS: usize = 64;

/// The regexes that the rule's `[when]` runs over the raw command line.
pub fn command_patterns(rule: &Rule) -> Vec<&Pattern> {
    rule.own_conditions()
        .into_iter()
        .flat_map(|condition| command_patterns_in(&condition.check))
        .collect()
}

/// The regexes that one condition runs over the raw command line.
///
/// For a new condition: return its regexes only if they are matched against the whole unparsed
/// line, where they can hit a mere mention of a command or miss another spelling of it. Regexes on
/// parsed words, on a file's content or on any other text belong in the last arm. So do conditions
/// that only hold others, which the callers look into themselves.
pub fn command_patterns_in(check: &Check) -> &[Pattern] {
    use Check::*;
    match check {
        Command(patterns) => patterns,
        Input(fields) => fields
            .iter()
            .find(|field| field.name == "command")
            .map_or(&[], |field| &field.patterns),
        Runs(_) | PipedFrom(_) | Via(_) | Args(_) | Text(_) | Flag(_) | Creates(_) | Removed(_)
        | Env(_) | Names(_) | File(..) | Content(_) | Has(_) | Tool(_) | Failed(_) | Output(_)
        | Prompt(_) | Reply(_) | Cwd(_) | Branch(_) | Worktree(_) | Agent(_) | Mode(_)
        | Seen(_) | All(_) | Not(_) => &[],
    }
}

/// Whether any of the regexes matches in the text.
pub fn is_found<'a>(patterns: impl IntoIterator<Item = &'a Pattern>, text: &str) -> bool {
    patterns
        .into_iter()
        .any(|pattern| pattern.find(text).is_some())
}

/// What the rule's regexes are after, in the syntax of `runs`. Empty unless all of them name
/// commands.
pub fn intended(rule: &Rule) -> Vec<Runs> {
    let mut intended = Vec::new();
    for pattern in command_patterns(rule) {
        let Some(phrases) = phrases(&pattern.source) else {
            return Vec::new();
        };
        intended.extend(phrases.iter().filter_map(|phrase| Runs::new(phrase).ok()));
    }
    intended
}

/// The distinct phrases of a regex; `None` if any of its spellings is not like a command.
fn phrases(regex: &str) -> Option<Vec<String>> {
    let ast = ast::parse::Parser::new().parse(regex).ok()?;
    let mut phrases = Vec::new();
    for spelling in spellings(&ast)? {
        let phrase = phrase(&spelling)?;
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    Some(phrases)
}

fn phrase(spelling: &str) -> Option<String> {
    // Regexes often spell out the separator before or after the command.
    let words: Vec<&str> = spelling
        .trim_matches([' ', ';', '&', '|', '('])
        .split_whitespace()
        .collect();
    let is_like_a_command = words.first()?.starts_with(char::is_alphabetic)
        && words.iter().all(|word| is_plain_word(word));
    is_like_a_command.then(|| words.join(" "))
}

fn is_plain_word(word: &str) -> bool {
    word.chars()
        .all(|c| c.is_alphanumeric() || "-_./:=@+".contains(c))
}

/// The texts that the regex spells out, with a space for whatever it leaves open. `None` if there
/// are too many.
fn spellings(ast: &Ast) -> Option<Vec<String>> {
    let all = match ast {
        Ast::Literal(literal) => vec![literal.c.into()],
        Ast::Empty(_) | Ast::Flags(_) | Ast::Assertion(_) => vec![String::new()],
        Ast::Dot(_) | Ast::ClassPerl(_) | Ast::ClassBracketed(_) | Ast::ClassUnicode(_) => {
            vec![" ".into()]
        }
        Ast::Group(group) => spellings(&group.ast)?,
        Ast::Repetition(repetition) => spellings_of_repetition(repetition)?,
        Ast::Alternation(choices) => spellings_of_choices(&choices.asts)?,
        Ast::Concat(parts) => spellings_of_sequence(&parts.asts)?,
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn spellings_of_repetition(repetition: &Repetition) -> Option<Vec<String>> {
    let mut all = spellings(&repetition.ast)?;
    // A `*` mostly stands for the gap between two words, so only `?` is ever left out.
    if repetition.op.kind == RepetitionKind::ZeroOrOne {
        all.insert(0, String::new());
    }
    Some(all)
}

fn spellings_of_choices(choices: &[Ast]) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for choice in choices {
        all.extend(spellings(choice)?);
    }
    Some(all)
}

fn spellings_of_sequence(parts: &[Ast]) -> Option<Vec<String>> {
    let mut starts = vec![String::new()];
    for part in parts {
        let ends = spellings(part)?;
        if starts.len() * ends.len() > MAX_SPELLINGS {
            return None;
        }
        starts = starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
            .collect();
    }
    Some(starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(regex: &str, expected: &[&str]) {
        assert_eq!(phrases(regex).unwrap_or_default(), expected, "{regex}");
    }

    #[test]
    fn regexes_become_phrases() {
        check(r"\bpython3?\b", &["python", "python3"]);
        check(r"(^|[;&|]\s*)go\s+build", &["go build"]);
        check(
            "git push.*(-f|--force)",
            &["git push -f", "git push --force"],
        );
    }

    #[test]
    fn a_regex_that_names_no_plain_command_has_no_phrase() {
        check("--no-verify", &[]);
        check(r"curl.*\|\s*sh", &[]);
        check("go a?b?c?d?e?f?g?", &[]);
    }
}
