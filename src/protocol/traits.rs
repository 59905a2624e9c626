//! The terms in which `event_table` describes an event.

use std::time::Duration;

use super::Version;

/// What an event carries, and what Claude Code lets its hooks do.
pub struct EventTraits {
    pub basis: Basis,
    /// The oldest client taken to know the name, unless every client does.
    pub since: Option<Version>,

    pub topic: Topic,
    /// The payload's field that says what the event is about.
    pub field: &'static str,
    pub matching: Matching,
    /// Whether the payload has `permission_mode`.
    pub has_mode: bool,
    /// How long a hook may take if its settings do not say.
    pub timeout: Duration,

    /// `None` if nothing can be blocked.
    pub blocking: Option<Blocking>,
    pub decision_form: DecisionForm,
    /// Whether `additionalContext` reaches the model.
    pub takes_context: bool,
    pub plain_text: PlainText,
    pub notice: Notice,
    pub halt: Halt,
    /// The keys of its `hookSpecificOutput`. With none, that object spoils a hook's whole output.
    pub output_keys: &'static [&'static str],
    /// The work that Claude Code leaves to the hooks as soon as there is one.
    pub hands_over: Option<&'static str>,
    /// What happens if no hook objects, for people to read.
    pub passing: &'static str,
}

/// How an event's traits are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The real client was seen to behave so.
    Observed,
    /// The event could not be brought about, so they follow the client's type declarations.
    Declared,
}

/// What an event is about, which decides the shape of its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A call that has not run.
    Call,
    FinishedCall,
    /// The finished calls of one message.
    Batch,
    TurnEnd,
    Other,
}

/// What a hook's matcher is tested on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// Nothing: the hook runs whatever its matcher is.
    Ignored,
    /// The event's field, which can hold any name.
    AnyName,
    /// The event's field, which holds one of these. The most usual comes first.
    OneOf(&'static [&'static str]),
    /// The last part of the path in the event's field. Only files that a matcher names are watched.
    FileName,
}

/// What a block does.
#[derive(Clone, Copy, Debug)]
pub struct Blocking {
    pub effect: BlockEffect,
    pub hearer: Hearer,
    /// The effect, for people to read.
    pub summary: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockEffect {
    /// The action does not happen.
    Cancels,
    /// The agent may not finish. A hook that fails never counts as such a block, since the agent
    /// could do nothing about it.
    KeepsWorking,
    /// The action is over, and the turn goes on.
    Confronts,
    /// The action is over, and so is the turn.
    EndsTurn,
}

/// Who gets the reason for a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hearer {
    Nobody,
    User,
    /// In this frame, where `{hook}` stands for the hook's name and `{reason}` for the reason.
    Model(&'static str),
}

/// How a hook states its decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionForm {
    /// With exit 2 or `decision: "block"`.
    Block,
    /// Also with `permissionDecision`, which can approve, ask or refuse.
    Permission,
    /// Also with `permissionDecision`, but all that is not a plain approval refuses.
    Veto,
    /// Also with `action`, which answers an MCP server in the user's place.
    Action,
    /// Only with `decision.behavior`.
    Behavior,
}

/// What becomes of stdout that is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlainText {
    Ignored,
    /// It reaches the model.
    Context,
    /// Claude Code itself uses it, or shows it, as it is.
    Verbatim,
}

/// Where a `systemMessage` shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    Nowhere,
    Everywhere,
    /// Only in the interactive client, for a few seconds.
    InTerminal,
    /// Only in the subagent's own transcript.
    InSubagent,
    /// Only in the output of `/compact`, as the JSON that the hook printed.
    InCommandOutput,
    Unknown,
}

/// What `continue: false` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Ignored,
    /// The turn ends, but the action is not held back.
    EndsTurn,
    /// The turn ends before the model is called.
    DropsPrompt,
    /// The call that led to the event fails, and the turn goes on.
    FailsCall,
}
