//! What a rule or a script wants to happen at an event.

use serde_json::Value;

use super::{EventKind, Passthrough};

/// A hook's say on whether the action goes ahead. Of several, the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    #[default]
    None,
    Allow,
    Ask,
    /// The call is put off, and the turn ends.
    Defer,
    Block,
}

/// The one word for a firing. Of several, the greatest is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// The script changed a file, and said nothing. Only replay can tell.
    Change,
    Allow,
    /// The hook meant something, but Claude Code ignores it.
    Error,
    Warn,
    Remind,
    Rewrite,
    Ask,
    Stop,
    Block,
}

impl Verdict {
    /// Whether the live hook counts it as a firing, which uses up a `once`.
    pub fn is_remembered(self) -> bool {
        !matches!(self, Self::Change | Self::Error)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Allow => "allow",
            Self::Error => "error",
            Self::Warn => "warn",
            Self::Remind => "remind",
            Self::Rewrite => "rewrite",
            Self::Ask => "ask",
            Self::Stop => "stop",
            Self::Block => "block",
        }
    }
}

/// What one or more hooks want at an event. The default is a plain pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub decision: Decision,
    pub reason: String,
    /// Text for the model.
    pub context: Vec<String>,
    /// Text for the model from a hook that is not waited for. It comes with a later request.
    pub late_context: Vec<String>,
    /// Text with which such a hook wakes the model, even after its turn has ended.
    pub wake_ups: Vec<String>,
    /// Text for the user.
    pub notices: Vec<String>,
    /// The call's new input.
    pub input: Option<Value>,
    /// The call's new result.
    pub output: Option<Value>,
    /// `continue: false`, with its reason.
    pub stop: Option<String>,
    /// Why a hook's output, or a part of it, did nothing.
    pub error: Option<String>,
    pub passthrough: Passthrough,
}

impl Answer {
    /// Whether it spares the user a question. Only a script's answer can.
    pub fn approves(&self) -> bool {
        self.decision == Decision::Allow
    }

    /// Takes back an approval, with the parts that cannot stand without it. A new input stays
    /// where it works by itself, and Claude Code then checks its permissions as usual.
    pub fn withhold_approval(&mut self) {
        if self.approves() {
            self.drop_decision();
        }
    }

    pub(super) fn drop_decision(&mut self) {
        if self.passthrough.ties_input_to_decision() {
            self.input = None;
        }
        self.passthrough.of_decision.clear();
        self.decision = Decision::None;
        self.reason.clear();
    }

    /// Adds a later answer to the same event. Unlike with separate hooks, no reason is lost.
    pub fn merge(&mut self, mut later: Self) {
        if later.decision > self.decision {
            self.drop_decision();
            self.decision = later.decision;
            self.reason = later.reason;
        } else if later.decision < self.decision {
            later.drop_decision();
        } else if !self.reason.contains(&later.reason) {
            let both = format!("{}\n{}", self.reason, later.reason);
            self.reason = both.trim_start().into();
        }

        self.context.extend(later.context);
        self.late_context.extend(later.late_context);
        self.wake_ups.extend(later.wake_ups);
        self.notices.extend(later.notices);
        self.input = later.input.or(self.input.take());
        self.output = later.output.or(self.output.take());
        self.stop = later.stop.or(self.stop.take());
        self.error = later.error.or(self.error.take());
        self.passthrough.merge(later.passthrough);
    }

    /// The verdict and its message; `None` for a plain pass.
    pub fn verdict(&self, kind: EventKind) -> Option<(Verdict, String)> {
        // On Stop, `continue: false` overrides a block. Elsewhere the block is what shows.
        let stop_wins = kind.is_stop() || self.decision != Decision::Block;
        if stop_wins && let Some(reason) = &self.stop {
            return Some((Verdict::Stop, reason.clone()));
        }

        match self.decision {
            Decision::Block => Some((Verdict::Block, self.reason.trim_end().into())),
            Decision::Defer => Some((Verdict::Stop, self.reason.clone())),
            Decision::Ask => Some((Verdict::Ask, self.reason.clone())),
            Decision::Allow | Decision::None => self.verdict_when_going_ahead(kind),
        }
    }

    fn verdict_when_going_ahead(&self, kind: EventKind) -> Option<(Verdict, String)> {
        let replaces_result = self.output.is_some() || self.passthrough.replaces_mcp_result();
        if self.input.is_some() || replaces_result {
            Some((Verdict::Rewrite, self.context.join("\n")))
        } else if !self.context.is_empty() && kind.is_stop() {
            // Context on Stop keeps the agent working, just as a block does.
            Some((Verdict::Block, self.context.join("\n")))
        } else if !self.context.is_empty() {
            Some((Verdict::Remind, self.context.join("\n")))
        } else if !self.wake_ups.is_empty() {
            Some((Verdict::Remind, self.wake_ups.join("\n")))
        } else if !self.late_context.is_empty() {
            Some((Verdict::Remind, self.late_context.join("\n")))
        } else if !self.notices.is_empty() {
            Some((Verdict::Warn, self.notices.join("\n")))
        } else if self.decision == Decision::Allow {
            Some((Verdict::Allow, self.reason.clone()))
        } else {
            Some((Verdict::Error, self.error.clone()?))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deciding(decision: Decision, reason: &str) -> Answer {
        Answer {
            decision,
            reason: reason.into(),
            ..Answer::default()
        }
    }

    #[test]
    fn the_strongest_decision_wins_and_equal_ones_share_their_reasons() {
        use Decision::*;
        for (first, later, expected) in [
            ((Allow, "a"), (Ask, "b"), (Ask, "b")),
            ((Block, "a"), (Defer, "b"), (Block, "a")),
            ((Block, "a"), (Block, "b"), (Block, "a\nb")),
            ((Block, "a"), (Block, "a"), (Block, "a")),
        ] {
            let mut merged = deciding(first.0, first.1);
            merged.merge(deciding(later.0, later.1));
            assert_eq!(merged, deciding(expected.0, expected.1));
        }
    }

    #[test]
    fn the_verdict_depends_on_the_event() {
        let context = Answer {
            context: vec!["x".into()],
            ..Answer::default()
        };
        let block_and_stop = Answer {
            stop: Some("x".into()),
            ..deciding(Decision::Block, "y")
        };

        for (answer, kind, expected) in [
            (&Answer::default(), EventKind::PreToolUse, None),
            (&context, EventKind::PreToolUse, Some(Verdict::Remind)),
            (&context, EventKind::Stop, Some(Verdict::Block)),
            (&block_and_stop, EventKind::PreToolUse, Some(Verdict::Block)),
            (&block_and_stop, EventKind::Stop, Some(Verdict::Stop)),
        ] {
            let verdict = answer.verdict(kind).map(|(verdict, _)| verdict);
            assert_eq!(verdict, expected, "{answer:?} on {kind}");
        }
    }
}
