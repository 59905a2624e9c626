//! Every key of a rule file. Error messages, completion, the manual and the JSON Schema all come
//! from these tables.

mod schema;

pub use schema::schema;

use self::Shape::*;
use super::node::NodeEntry;
use super::problem::Problem;

/// The moments that `since` can name by a word.
#[derive(Clone, Copy)]
pub enum SinceWord {
    Session,
    Turn,
    Compaction,
    Fired,
}

pub const SINCE_WORDS: [(&str, SinceWord); 4] = [
    ("session", SinceWord::Session),
    ("turn", SinceWord::Turn),
    ("compaction", SinceWord::Compaction),
    ("fired", SinceWord::Fired),
];

pub fn since_words() -> Vec<&'static str> {
    SINCE_WORDS.iter().map(|(word, _)| *word).collect()
}

/// What a key takes.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// One string or a list.
    Texts,
    /// `true` or `false`.
    Flag,
    /// A whole number above zero.
    Count,
    /// One of these words.
    Word(&'static [&'static str]),
    /// The name of an event, or a list.
    Events,
    /// One table of conditions or a list.
    Conditions,
    /// One table of conditions and the keys of `SEEN`, or a list.
    Seen,
    /// A word for a stretch of the session, a table of conditions, or a list.
    Since,
    /// One table with the keys of `TEST`, or a list.
    Steps,
    /// A table whose keys are not described here.
    Table,
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// One line for the user on what it means.
    pub about: &'static str,
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

/// The keys at the top of a rule file.
pub const RULE: &[Key] = &[
    key("on", Events, "The Claude Code event, or a list"),
    key(
        "tool",
        Texts,
        "The tools, in matcher syntax; by default those that the conditions can apply to",
    ),
    key("source", Texts, "The matcher of an event that has no tool"),
    key(
        "action",
        Word(&["block", "ask", "remind", "rewrite", "warn"]),
        "What a firing does",
    ),
    key(
        "message",
        Text,
        "What is said; may use {command} and {path}",
    ),
    key("instead", Text, "The next step, given with the message"),
    key("set", Table, "For rewrite: fields of the input to set"),
    key("replace", Table, "For rewrite: { field, pattern, with }"),
    key(
        "script",
        Text,
        "A hook script in place of an action, relative to this file",
    ),
    key("timeout", Count, "Seconds that the script may take"),
    key(
        "once",
        Word(&["turn", "compaction", "session"]),
        "Fire at most once in this stretch, for each agent",
    ),
    key(
        "skip_idle",
        Flag,
        "On Stop: skip a turn that made no tool call",
    ),
    key(
        "skip_waiting",
        Flag,
        "On Stop: skip a turn that is waiting for background work",
    ),
    key(
        "max_blocks",
        Count,
        "On Stop: give up after this many blocks in a turn",
    ),
    key("why", Text, "A paragraph for CLAUDE.md"),
    key(
        "skill",
        Text,
        "The skill whose SKILL.md gets a one-line reminder",
    ),
    key(
        "follow_up",
        Conditions,
        "What the agent should do after a firing, for drift",
    ),
    key("when", Conditions, "Fire when an act meets these"),
    key("unless", Conditions, "But not if that same act meets these"),
    key("test", Steps, "Events that must fire or pass"),
];

/// Declares `ConditionKey` and the `CONDITION` table from one list, so that neither can lack a key.
macro_rules! condition_keys {
    ($($variant:ident $name:literal $shape:ident $about:literal)*) => {
        /// The key of a condition. Match on it without a wildcard arm: the compiler then shows
        /// every place that a new key touches.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ConditionKey { $($variant),* }

        impl ConditionKey {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        /// The keys of a table of conditions.
        pub const CONDITION: &[Key] = &[$(key($name, $shape, $about)),*];
    };
}

// Each line has the variant, the key in the file, its shape, and its line in the manual.
condition_keys! {
    Runs      "runs"       Texts      "The command: program, leading operands, flags"
    Args      "args"       Texts      "A glob on any argument"
    Text      "text"       Texts      "A regex on the arguments and heredoc"
    PipedFrom "piped_from" Texts      "The command before it in a pipe"
    Via       "via"        Texts      "Its wrapper"
    Writes    "writes"     Texts      "A glob on the file written or deleted"
    Deletes   "deletes"    Texts      "A glob on the file deleted"
    Reads     "reads"      Texts      "A glob on the file read"
    Content   "content"    Texts      "A regex on the lines being added"
    Command   "command"    Texts      "A regex on the raw command line"
    Input     "input"      Table      "Regexes on fields of the tool input"
    Has       "has"        Texts      "A field of the tool input is there"
    Tool      "tool"       Texts      "The tool's name, in matcher syntax"
    Failed    "failed"     Flag       "The call failed or was invalid"
    Output    "output"     Texts      "A regex on the call's result"
    Prompt    "prompt"     Texts      "A regex on the turn's prompt"
    Reply     "reply"      Texts      "A regex on the model's last message"
    Cwd       "cwd"        Texts      "A glob on the folder where the act runs"
    Branch    "branch"     Texts      "A glob on the branch of the act's checkout"
    Worktree  "worktree"   Flag       "In a linked worktree, or in the main checkout"
    Agent     "agent"      Texts      "The subagent's type, or main"
    Mode      "mode"       Texts      "The permission mode"
    Seen      "seen"       Seen       "Earlier calls that meet conditions"
    All       "all"        Conditions "Every one of these tables holds"
    Not       "not"        Conditions "None of these tables holds"
}

/// The keys that a `seen` takes besides conditions.
pub const SEEN: &[Key] = &[
    key("at_least", Count, "How many calls it takes"),
    key("same_path", Flag, "Only calls on this act's file"),
    key(
        "same_agent",
        Flag,
        "Only this agent's calls; the default on SubagentStop",
    ),
    key(
        "since",
        Since,
        "session, turn, compaction, fired, a table of conditions, or a list",
    ),
];

/// The keys of a test, and of each step under its `after`.
pub const TEST: &[Key] = &[
    key(
        "expect",
        Word(&[
            "fire", "pass", "block", "ask", "remind", "rewrite", "warn", "allow", "stop", "error",
        ]),
        "What the rule must do: fire, pass, or give one verdict",
    ),
    key("name", Text, "What the test shows"),
    key(
        "mark",
        Word(&["right", "wrong", "missed"]),
        "The mark that the test came from",
    ),
    key("id", Text, "The marked event"),
    key("after", Steps, "The calls and prompts before it"),
    key("event", Events, "The event; by default the rule's own"),
    key("command", Text, "A Bash call"),
    key("tool", Text, "Another tool's call"),
    key("input", Table, "That call's input"),
    key("prompt", Text, "A person's prompt"),
    key("cwd", Text, "The folder, from the project root"),
    key("branch", Text, "The git branch"),
    key("worktree", Flag, "The folder is in a linked worktree"),
    key("failed", Flag, "The call failed"),
    key("invalid", Flag, "The call was rejected as invalid"),
    key("output", Text, "The call's result"),
    key("reply", Text, "The model's last message"),
    key("agent", Text, "The subagent's type"),
    key("mode", Text, "The permission mode"),
    key("source", Text, "The source of an event that has no tool"),
    key(
        "waiting",
        Flag,
        "Background work is still running at the Stop",
    ),
    key("stop_hook_active", Flag, "A Stop hook has already blocked"),
];

/// Fails unless one of the tables has the entry's key.
pub(super) fn check(entry: &NodeEntry, tables: &[&[Key]]) -> Result<(), Problem> {
    if tables.iter().any(|table| has_key(table, &entry.key)) {
        Ok(())
    } else {
        Err(unknown(entry, tables))
    }
}

/// The problem with an entry whose key none of the tables has.
pub(super) fn unknown(entry: &NodeEntry, tables: &[&[Key]]) -> Problem {
    let names = tables.iter().copied().flatten().map(|key| key.name);
    let problem = Problem::unknown(&entry.key_span, "key", &entry.key, names);

    // A key that exists elsewhere is more likely misplaced than misspelt.
    if has_key(RULE, &entry.key) {
        problem.help("it belongs at the top of the file, above the first [table]")
    } else if has_key(CONDITION, &entry.key) {
        problem.help("it is a condition: put it under [when] or [unless]")
    } else if has_key(SEEN, &entry.key) {
        problem.help("it belongs inside `seen = { … }`")
    } else {
        problem
    }
}

fn has_key(table: &[Key], name: &str) -> bool {
    table.iter().any(|key| key.name == name)
}
