//! Completion of a rule's keys and values.

use crate::protocol::{EventKind, tool};
use crate::rule::keys::{self, Key, Shape};

const MOST: usize = 6;

pub struct Completion {
    pub word: String,
    pub about: &'static str,
    /// What is missing of it.
    pub rest: String,
}

/// What the word before the cursor could become. `before` is the whole text up to there.
pub fn completions<'a>(before: &str, tools_seen: impl Iterator<Item = &'a str>) -> Vec<Completion> {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let lead = line.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    let (typed, in_string) = (
        &line[lead.len()..],
        lead.matches(['"', '\'']).count() % 2 == 1,
    );
    if line.trim_start().starts_with('#') || (typed.is_empty() && !lead.ends_with(['"', '|'])) {
        return Vec::new();
    }
    let header = before
        .lines()
        .rev()
        .map(str::trim)
        .find(|line| line.starts_with('[') && line.ends_with(']'))
        .unwrap_or_default();
    let is_inline = lead.matches('{').count() > lead.matches('}').count();
    let tables: &[&[Key]] = match () {
        _ if header.contains("test") => &[keys::TEST],
        _ if header.contains("seen") || (is_inline && lead.contains("seen")) => {
            &[keys::CONDITION, keys::SEEN]
        }
        _ if header.is_empty() && !is_inline => &[keys::RULE],
        _ => &[keys::CONDITION],
    };
    let keys = || tables.iter().copied().flatten();
    let words: Vec<(&str, &'static str, &str)> = if in_string {
        let name = lead.rsplit_once('=').and_then(|(key, _)| {
            key.split([' ', '{', ',', '.'])
                .rfind(|word| !word.is_empty())
        });
        let values = match keys()
            .find(|key| Some(key.name) == name)
            .map(|key| (key.name, key.shape))
        {
            Some(("tool", _)) => tools_seen
                .chain(tool::names().map(|name| -> &str { name }))
                .collect(),
            Some((_, Shape::Events)) => EventKind::names().collect(),
            Some((_, Shape::Word(words))) => words.into(),
            Some((_, Shape::Since)) => vec!["session", "turn", "compaction", "fired"],
            _ => Vec::new(),
        };
        values.into_iter().map(|word| (word, "", "")).collect()
    } else if matches!(lead.trim(), "[" | "[[") {
        let closing = if lead.trim() == "[" { "]" } else { "]]" };
        keys::RULE
            .iter()
            .filter(|key| matches!(key.shape, Shape::Conditions | Shape::Steps))
            .map(|key| (key.name, key.about, closing))
            .collect()
    } else if !typed.is_empty()
        && (lead.trim().is_empty() || (is_inline && lead.trim_end().ends_with(['{', ','])))
    {
        keys().map(|key| (key.name, key.about, " = ")).collect()
    } else {
        Vec::new()
    };
    let mut found: Vec<Completion> = Vec::new();
    for (word, about, after) in words {
        let rest = word
            .strip_prefix(typed)
            .map(|rest| format!("{rest}{after}"))
            .filter(|rest| !rest.is_empty());
        found.extend(
            rest.filter(|_| found.iter().all(|other| other.word != word))
                .map(|rest| Completion {
                    word: word.into(),
                    about,
                    rest,
                }),
        );
    }
    found.truncate(MOST);
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_and_values_depend_on_the_place() {
        let rests = |before| {
            super::completions(before, ["mcp__stock__lookup"].into_iter())
                .into_iter()
                .map(|c| c.rest)
                .collect::<Vec<_>>()
        };
        assert_eq!(rests("ac"), ["tion = "]);
        assert_eq!(rests("[when]\nru"), ["ns = "]);
        assert_eq!(rests("[when]\nseen = { at"), ["_least = "]);
        assert_eq!(rests("tool = \"Edit|mcp"), ["__stock__lookup"]);
        assert_eq!(rests("action = \"re"), ["mind", "write"]);
        assert!(rests("message = \"ac").is_empty());
    }
}
