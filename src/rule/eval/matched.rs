//! The text that `{match}` stands for in a message.

use super::{Eval, EvalMode, Truth};
use crate::facts::{Act, Facts};
use crate::protocol::EventKind;
use crate::rule::{ConditionKey, Table};

/// How much the text that a condition matches says about a firing, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchRank {
    Context,
    Command,
    Glob,
    Regex,
}

/// `None` for a condition that matches no text on this event.
fn rank(key: ConditionKey, kind: EventKind) -> Option<MatchRank> {
    use ConditionKey::*;
    match key {
        Text | FlagValue | Content | Removed | Command | Input | Output | Reply => {
            Some(MatchRank::Regex)
        }
        // Prompts are not stored, so later events only know that one matched.
        Prompt => (kind == EventKind::UserPromptSubmit).then_some(MatchRank::Regex),
        Args | Env | Writes | Creates | Deletes | Reads | Names => Some(MatchRank::Glob),
        Runs => Some(MatchRank::Command),
        PipedFrom | Via | Tool | Cwd | Branch | Agent | Mode => Some(MatchRank::Context),
        Has | Failed | Worktree | Seen | All | Not => None,
    }
}

impl Table {
    /// Whether it has a condition that can give `{match}` a text on this event.
    pub(in crate::rule) fn can_match_text(&self, kind: EventKind) -> bool {
        let mut required = Vec::new();
        self.collect_required(&mut required);
        required.iter().any(|one| rank(one.key, kind).is_some())
    }
}

/// What the most telling condition matched, in the first table that the act meets. Of equals, the
/// last one counts.
pub fn matched_text<'a>(when: &[Table], act: &Act<'a>, facts: &Facts<'a>) -> Option<String> {
    let mut eval = Eval::new(*facts, None, EvalMode::Explain);
    // Without a memory, a table with `seen` comes out as unknown, and is the second choice.
    let table = when
        .iter()
        .rev()
        .max_by_key(|table| eval.table(table, act))?;
    let mut required = Vec::new();
    table.collect_required(&mut required);

    let mut matches = Vec::new();
    for condition in required {
        if let Some(rank) = rank(condition.key, facts.event.kind)
            && eval.check(&condition.check, act) == Truth::Yes
            && let Some(range) = eval.observation.matched.take()
        {
            matches.push((rank, eval.observation.subject[range].to_owned()));
        }
    }
    let (_, text) = matches.into_iter().max_by_key(|(rank, _)| *rank)?;
    Some(text)
}
