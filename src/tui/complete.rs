//! Completion of a rule's keys and values.
//!
//! A text in the middle of an edit is rarely valid TOML, so the cursor's place is guessed from its
//! line and the last table header, without a parser.

use crate::protocol::{EventKind, tool};
use crate::rule::keys::{self, Key, Shape};

const MAX_COMPLETIONS: usize = 6;

pub struct Completion {
    pub word: String,
    /// What a key means; empty for a value.
    pub about: &'static str,
    /// What accepting it inserts: the rest of the word, and the punctuation after it.
    pub rest: String,
}

/// What the word before the cursor could become. `before` is the whole text up to there, and
/// `tools_seen` are the tools that the loaded sessions call.
pub fn completions<'a>(before: &str, tools_seen: impl Iterator<Item = &'a str>) -> Vec<Completion> {
    let Some(cursor) = CursorContext::at_end_of(before) else {
        return Vec::new();
    };

    let mut found: Vec<Completion> = Vec::new();
    for candidate in cursor.candidates(tools_seen) {
        let is_repeat = found.iter().any(|other| other.word == candidate.word);
        if !is_repeat && let Some(completion) = candidate.completing(cursor.typed) {
            found.push(completion);
        }
    }
    found.truncate(MAX_COMPLETIONS);
    found
}

/// A word that may stand at the cursor, whatever has been typed of it.
struct CandidateWord<'a> {
    word: &'a str,
    about: &'static str,
    punctuation: &'static str,
}

impl<'a> CandidateWord<'a> {
    fn value(word: &'a str) -> Self {
        Self {
            word,
            about: "",
            punctuation: "",
        }
    }

    fn key(key: &Key, punctuation: &'static str) -> Self {
        Self {
            word: key.name,
            about: key.about,
            punctuation,
        }
    }

    /// `None` if the word does not start with `typed`, or if there is nothing to add.
    fn completing(&self, typed: &str) -> Option<Completion> {
        let rest = [self.word.strip_prefix(typed)?, self.punctuation].concat();
        if rest.is_empty() {
            return None;
        }
        Some(Completion {
            word: self.word.into(),
            about: self.about,
            rest,
        })
    }
}

/// The text around the cursor.
struct CursorContext<'t> {
    /// The last table header, such as `[when]`; empty at the top of the rule.
    header: &'t str,
    /// The cursor's line, up to the word.
    lead: &'t str,
    /// The word, as far as it has been typed.
    typed: &'t str,
}

impl<'t> CursorContext<'t> {
    /// `None` in a comment, and where no word has been begun.
    fn at_end_of(text: &'t str) -> Option<Self> {
        let line = text.rsplit('\n').next().unwrap_or_default();
        let lead = line.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let typed = &line[lead.len()..];

        // Values are offered before their first letter, also after the `|` between two tools.
        let has_begun = !typed.is_empty() || lead.ends_with(['"', '|']);
        if !has_begun || line.trim_start().starts_with('#') {
            return None;
        }

        let header = text
            .lines()
            .map(str::trim)
            .rfind(|line| line.starts_with('[') && line.ends_with(']'))
            .unwrap_or_default();
        Some(Self {
            header,
            lead,
            typed,
        })
    }

    fn candidates<'a>(&self, tools_seen: impl Iterator<Item = &'a str>) -> Vec<CandidateWord<'a>> {
        if self.is_in_string() {
            let key = self.assigned_key();
            let values = key
                .map(|key| values_of(key, tools_seen))
                .unwrap_or_default();
            return values.into_iter().map(CandidateWord::value).collect();
        }

        match self.lead.trim() {
            "[" => table_names("]"),
            "[[" => table_names("]]"),
            _ if self.is_at_key() => self
                .keys()
                .map(|key| CandidateWord::key(key, " = "))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn is_in_string(&self) -> bool {
        self.lead.matches(['"', '\'']).count() % 2 == 1
    }

    fn is_in_inline_table(&self) -> bool {
        self.lead.matches('{').count() > self.lead.matches('}').count()
    }

    fn is_at_key(&self) -> bool {
        let lead = self.lead.trim();
        lead.is_empty() || (self.is_in_inline_table() && lead.ends_with(['{', ',']))
    }

    /// The keys of the table that the cursor is in.
    fn keys(&self) -> impl Iterator<Item = &'static Key> {
        let is_inline = self.is_in_inline_table();
        let tables: &[&[Key]] = if self.header.contains("test") {
            &[keys::TEST]
        } else if self.header.contains("seen") || (is_inline && self.lead.contains("seen")) {
            &[keys::CONDITION, keys::SEEN]
        } else if self.header.is_empty() && !is_inline {
            &[keys::RULE]
        } else {
            &[keys::CONDITION]
        };
        tables.iter().copied().flatten()
    }

    /// The key before the last `=`, which is the one whose value is being typed.
    fn assigned_key(&self) -> Option<&'static Key> {
        let (left, _) = self.lead.rsplit_once('=')?;
        let name = left
            .split([' ', '{', ',', '.'])
            .rfind(|word| !word.is_empty())?;
        self.keys().find(|key| key.name == name)
    }
}

/// The keys of a rule that can be written as a header.
fn table_names(closing: &'static str) -> Vec<CandidateWord<'static>> {
    keys::RULE
        .iter()
        .filter(|key| matches!(key.shape, Shape::Conditions | Shape::Steps))
        .map(|key| CandidateWord::key(key, closing))
        .collect()
}

/// The strings that the key is known to take.
fn values_of<'a>(key: &Key, tools_seen: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    if key.name == "tool" {
        // The user's own tools come first, as only the first few completions are shown.
        let mut tools: Vec<&str> = tools_seen.collect();
        for name in tool::names() {
            tools.push(name);
        }
        return tools;
    }

    match key.shape {
        Shape::Events => EventKind::names().collect(),
        Shape::Word(words) => words.into(),
        Shape::Since => keys::since_words(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, expected: &[&str]) {
        let found = completions(before, ["mcp__stock__lookup", "Bash"].into_iter());
        let rests: Vec<&str> = found.iter().map(|found| found.rest.as_str()).collect();
        assert_eq!(rests, expected);
    }

    #[test]
    fn keys_depend_on_the_table() {
        check("ac", &["tion = "]);
        check("[when]\nru", &["ns = "]);
        check("[when]\nac", &[]);
        check("[when]\nseen = { at", &["_least = "]);
        check("[[test]]\nexp", &["ect = "]);
    }

    #[test]
    fn a_header_is_closed_as_it_was_opened() {
        check("[unl", &["ess]"]);
        check("[[unl", &["ess]]"]);
    }

    #[test]
    fn values_depend_on_the_key() {
        check("tool = \"Edit|mcp", &["__stock__lookup"]);
        check("action = \"re", &["mind", "write"]);
        check("on = 'UserPromptS", &["ubmit"]);
        check("[when]\nseen = { since = \"t", &["urn"]);
    }

    #[test]
    fn nothing_is_offered_in_free_text_or_for_a_finished_value() {
        check("message = \"ac", &[]);
        check("# ac", &[]);
        check("action = \"block", &[]);
        check("", &[]);
    }
}
