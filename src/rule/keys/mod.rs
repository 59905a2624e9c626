//! Every key of a rule file. Error messages, completion, the editor's help, the manual and the JSON
//! Schema all come from these tables.

mod help;
mod locate;
mod schema;

pub use locate::at;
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
    /// As `Texts`, of patterns such as `git push -f`.
    Commands,
    /// As `Texts`, of globs on a word.
    Globs,
    /// As `Texts`, of globs on a path.
    Paths,
    /// As `Texts`, of regexes.
    Regexes,
    /// As `Texts`, in Claude Code's matcher syntax.
    Matchers,
    /// As `Texts`, of permission modes.
    Modes,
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
    /// A value that it could have, as TOML.
    sample: &'static str,
}

const fn key(name: &'static str, shape: Shape, about: &'static str, sample: &'static str) -> Key {
    Key {
        name,
        shape,
        about,
        sample,
    }
}

/// The keys at the top of a rule file.
pub const RULE: &[Key] = &[
    key("on", Events, "The Claude Code event", r#""PreToolUse""#),
    key(
        "tool",
        Matchers,
        "The tools, in matcher syntax; by default those that the conditions can apply to",
        r#""Edit|Write""#,
    ),
    key(
        "source",
        Matchers,
        "The matcher of an event that has no tool",
        r#""compact""#,
    ),
    key(
        "action",
        Word(&["block", "ask", "remind", "rewrite", "warn"]),
        "What a firing does",
        r#""block""#,
    ),
    key(
        "message",
        Text,
        "What is said; may use {command}, {path} and {match}",
        r#""Do not edit {path} by hand.""#,
    ),
    key(
        "instead",
        Text,
        "The next step, given with the message",
        r#""make release""#,
    ),
    key(
        "set",
        Table,
        "For rewrite: fields of the input to set",
        "{ timeout = 600000 }",
    ),
    key(
        "replace",
        Table,
        "For rewrite: { field, pattern, with }",
        r#"{ field = "command", pattern = "^npm", with = "pnpm" }"#,
    ),
    key(
        "script",
        Text,
        "A hook script in place of an action, relative to this file",
        r#""check.sh""#,
    ),
    key(
        "run",
        Text,
        "A command on whose result the action depends; may use {path} and {command}",
        r#""ruff check {path}""#,
    ),
    key(
        "timeout",
        Count,
        "Seconds that the script or the command may take",
        "30",
    ),
    key(
        "once",
        Word(&["turn", "compaction", "session"]),
        "Fire at most once in this stretch, for each agent",
        r#""turn""#,
    ),
    key(
        "skip_idle",
        Flag,
        "On Stop: skip a turn that made no tool call",
        "false",
    ),
    key(
        "skip_waiting",
        Flag,
        "On Stop: skip a turn that is waiting for background work",
        "false",
    ),
    key(
        "max_blocks",
        Count,
        "On Stop: give up after this many blocks in a turn",
        "2",
    ),
    key(
        "why",
        Text,
        "A paragraph for CLAUDE.md",
        r#""Releases go through make.""#,
    ),
    key(
        "skill",
        Text,
        "The skill whose SKILL.md gets a one-line reminder",
        r#""release""#,
    ),
    key(
        "follow_up",
        Conditions,
        "What the agent should do after a firing, for drift",
        r#"{ runs = "cargo test" }"#,
    ),
    key(
        "when",
        Conditions,
        "Fire when an act meets these",
        r#"{ runs = "git push" }"#,
    ),
    key(
        "unless",
        Conditions,
        "But not if that same act meets these",
        r#"{ args = "--dry-run" }"#,
    ),
    key(
        "test",
        Steps,
        "Events that must fire or pass",
        r#"[{ expect = "fire", command = "git push" }]"#,
    ),
];

/// Declares `ConditionKey` and the `CONDITION` table from one list, so that neither can lack a key.
macro_rules! condition_keys {
    ($($variant:ident $name:literal $shape:ident $about:literal $example:literal)*) => {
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
        pub const CONDITION: &[Key] = &[$(key($name, $shape, $about, $example)),*];
    };
}

// Each entry has the variant, the key in the file, its shape, what it means, and an example value.
condition_keys! {
    Runs      "runs"       Commands   "The command: program, leading operands, flags"
              r#""git push --force|-f""#
    Args      "args"       Globs      "A glob on any argument"
              r#""--dry-run""#
    Text      "text"       Regexes    "A regex on the arguments and heredoc"
              r#""(?i)drop table""#
    FlagValue "flag"       Table      "Regexes on the first value of flags"
              r#"{ "-m|--message" = '^WIP' }"#
    Env       "env"        Table      "Globs on variables that the line sets for the command"
              r#"{ HUSKY = "0" }"#
    PipedFrom "piped_from" Commands   "The command before it in a pipe"
              r#""curl""#
    Via       "via"        Commands   "Its wrapper"
              r#"["docker*", "ssh"]"#
    Writes    "writes"     Paths      "A glob on the file written or deleted"
              r#"["dist/", "*.lock"]"#
    Creates   "creates"    Paths      "A glob on the file written, if it did not exist"
              r#""*.md""#
    Deletes   "deletes"    Paths      "A glob on the file deleted"
              r#""migrations/""#
    Reads     "reads"      Paths      "A glob on the file read"
              r#""~/.ssh/""#
    Names     "names"      Paths      "A glob on any file that an argument or inline code names"
              r#"".env""#
    Content   "content"    Regexes    "A regex on the lines being added"
              r"'console\.log'"
    Removed   "removed"    Regexes    "A regex on the lines that an edit takes out"
              r"'\bassert'"
    Command   "command"    Regexes    "A regex on the raw command line"
              "'^sudo '"
    Input     "input"      Table      "Regexes on fields of the tool input"
              r#"{ url = "^http:" }"#
    Has       "has"        Texts      "A field of the tool input is there"
              r#""timeout""#
    Tool      "tool"       Matchers   "The tool's name, in matcher syntax"
              r#""Edit|Write""#
    Failed    "failed"     Flag       "The call failed or was invalid"
              "true"
    Output    "output"     Regexes    "A regex on the call's result"
              r#""(?i)permission denied""#
    Prompt    "prompt"     Regexes    "A regex on the turn's prompt"
              r#""(?i)deploy""#
    Reply     "reply"      Regexes    "A regex on the model's last message"
              r#""(?i)all tests pass""#
    Cwd       "cwd"        Paths      "A glob on the folder where the act runs"
              r#""web/""#
    Branch    "branch"     Globs      "A glob on the branch of the act's checkout"
              r#"["main", "release/*"]"#
    Worktree  "worktree"   Flag       "In a linked worktree, or in the main checkout"
              "false"
    Agent     "agent"      Globs      "The subagent's type, or main"
              r#""main""#
    Mode      "mode"       Modes      "The permission mode"
              r#"["plan", "acceptEdits"]"#
    Seen      "seen"       Seen       "Earlier calls that meet conditions"
              r#"{ writes = "src/", since = "turn" }"#
    All       "all"        Conditions "Every one of these tables holds"
              r#"[{ args = "origin" }, { args = "main" }]"#
    Not       "not"        Conditions "None of these tables holds"
              r#"{ seen = { runs = "cargo test" } }"#
}

/// The keys that a `seen` takes besides conditions.
pub const SEEN: &[Key] = &[
    key("at_least", Count, "How many calls it takes", "3"),
    key("same_path", Flag, "Only calls on this act's file", "true"),
    key(
        "same_command",
        Flag,
        "Only repeats of this command line; with `runs`, of that one command",
        "true",
    ),
    key(
        "same_agent",
        Flag,
        "Only this agent's calls; the default on SubagentStop",
        "true",
    ),
    key(
        "since",
        Since,
        "Where the count starts again",
        r#"{ runs = "cargo test" }"#,
    ),
];

/// The keys of a test, and of each step under its `after`.
pub const TEST: &[Key] = &[
    key(
        "expect",
        Word(&[
            "fire", "pass", "block", "ask", "remind", "rewrite", "warn", "change", "allow", "stop",
            "error",
        ]),
        "What the rule must do: fire, pass, or give one verdict",
        r#""fire""#,
    ),
    key(
        "name",
        Text,
        "What the test shows",
        r#""a push from a subfolder""#,
    ),
    key(
        "mark",
        Word(&["right", "wrong", "missed"]),
        "The mark that the test came from",
        r#""right""#,
    ),
    key("id", Text, "The marked event", r#""5f3a9c0e12b4d678""#),
    key(
        "after",
        Steps,
        "The calls and prompts before it",
        r#"[{ command = "cargo test" }]"#,
    ),
    key(
        "event",
        Events,
        "The event; by default the rule's own",
        r#""PreToolUse""#,
    ),
    key("command", Text, "A Bash call", r#""git push -f""#),
    key("tool", Text, "Another tool's call", r#""Write""#),
    key(
        "input",
        Table,
        "That call's input",
        r#"{ file_path = ".env", content = "A=1" }"#,
    ),
    key(
        "existing",
        Table,
        "For `creates` and `removed`: the files there before the call, with their text",
        r#"{ "docs/a.md" = "Old text" }"#,
    ),
    key(
        "files",
        Table,
        "The files that a script or `run` finds",
        r#"{ "a.py" = "import os" }"#,
    ),
    key("prompt", Text, "A person's prompt", r#""Ship it""#),
    key("cwd", Text, "The folder, from the project root", r#""web""#),
    key("branch", Text, "The git branch", r#""main""#),
    key(
        "worktree",
        Flag,
        "The folder is in a linked worktree",
        "true",
    ),
    key("failed", Flag, "The call failed", "true"),
    key("invalid", Flag, "The call was rejected as invalid", "true"),
    key("output", Text, "The call's result", r#""2 tests failed""#),
    key("reply", Text, "The model's last message", r#""All done.""#),
    key("agent", Text, "The subagent's type", r#""Explore""#),
    key("mode", Text, "The permission mode", r#""plan""#),
    key(
        "source",
        Text,
        "The source of an event that has no tool",
        r#""compact""#,
    ),
    key(
        "waiting",
        Flag,
        "Background work is still running at the Stop",
        "true",
    ),
    key(
        "stop_hook_active",
        Flag,
        "A Stop hook has already blocked",
        "true",
    ),
    key(
        "ignore_case",
        Flag,
        "Paths ignore case; the default if `cwd` or `file_path` is one of Windows or macOS",
        "true",
    ),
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
    if entry.key == "run" {
        problem.help("did you mean `runs`? A command to run belongs above the first [table]")
    } else if has_key(RULE, &entry.key) {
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
