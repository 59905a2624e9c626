//! A new rule, before it becomes the text of a file.

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::protocol::EventKind;
use crate::review::conditions::ConditionSet;
use crate::rule::edit;

/// How many words of a text go into an id.
const WORDS_IN_ID: usize = 5;

/// The keys of a rule file, in the order in which they are written. Those that are `None` or
/// empty are left out.
#[derive(Default, Serialize)]
pub struct RuleDefinition {
    pub on: &'static str,
    pub tool: Option<String>,
    pub source: Option<String>,
    pub action: Option<DraftAction>,
    pub message: Option<String>,
    pub instead: Option<String>,
    pub script: Option<String>,
    pub timeout: Option<u64>,
    pub once: Option<&'static str>,
    pub when: Option<ConditionSet>,
    #[serde(serialize_with = "as_one_or_all")]
    pub unless: Vec<ConditionSet>,
}

/// The actions that dryhook gives to the rules that it drafts.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DraftAction {
    Block,
    Ask,
    Remind,
    Warn,
}

/// A definition with the id that is proposed for it.
pub struct NamedDefinition {
    pub id: String,
    pub definition: RuleDefinition,
}

impl RuleDefinition {
    /// A rule that fires on every event of this kind.
    pub fn new(on: EventKind, action: DraftAction, message: impl Into<String>) -> Self {
        Self {
            on: on.name(),
            action: Some(action),
            message: Some(message.into()),
            ..Self::default()
        }
    }

    /// A rule that blocks the calls that meet the conditions.
    pub fn blocking(conditions: ConditionSet, message: impl Into<String>) -> Self {
        Self::new(EventKind::PreToolUse, DraftAction::Block, message).when(conditions)
    }

    pub fn when(mut self, conditions: ConditionSet) -> Self {
        self.when = Some(conditions);
        self
    }

    /// Gives the rule an id made of a few words about it.
    pub fn named(self, title: &str) -> NamedDefinition {
        NamedDefinition {
            id: slug(title),
            definition: self,
        }
    }

    /// The text of the rule file.
    pub fn to_toml(&self) -> String {
        edit::write(&json!(self))
    }
}

fn as_one_or_all<S: Serializer>(tables: &[ConditionSet], to: S) -> Result<S::Ok, S::Error> {
    edit::one_or_all(tables).serialize(to)
}

/// A name made of the text's first words, fit to be a rule's id and so a file's name.
pub fn slug(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(WORDS_IN_ID)
        .collect();
    words.join("-").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_a_few_plain_words() {
        for (text, expected) in [
            ("no git push --force", "no-git-push-force"),
            ("guard ../README.md", "guard-readme-md"),
            ("a b c d e f", "a-b-c-d-e"),
        ] {
            assert_eq!(slug(text), expected);
        }
    }
}
