//! The conditions of a rule, as types.
//!
//! `properties` says what is known of each without evaluating it. `parse::conditions` reads them,
//! and `eval` evaluates them.

mod properties;

use std::ops::Range;
use std::sync::Arc;

pub(super) use properties::NestedTables;
pub use properties::StartNeed;

use super::keys::ConditionKey;
use super::paths::Paths;
use super::pattern::Pattern;
use super::runs::Runs;
use crate::base::glob;
use crate::protocol::Matcher;
use crate::shell::options::{FlagStyle, is_flag};
use crate::shell::{Access, QuickScan};

/// Conditions that must all hold for one act.
#[derive(Default)]
pub struct Table {
    /// In the order of the file, which is also the order of evaluation.
    pub conditions: Vec<Condition>,
    pub span: Range<usize>,
}

/// One line of a table, such as `runs = "git push"`.
pub struct Condition {
    pub key: ConditionKey,
    pub span: Range<usize>,
    pub check: Check,
    /// The bits that it sets in `Evaluation::reached`: one if it is a stage of the rule, else none.
    pub(super) stage_mask: u32,
}

/// What a condition looks for. `keys::CONDITION` describes each. In a list, any one item is enough,
/// unless the variant says otherwise.
///
/// A function that has to decide something for every variant lists them all, with no wildcard arm,
/// so that a new one does not compile until each has been decided.
pub enum Check {
    Runs(Vec<Runs>),
    PipedFrom(Vec<Runs>),
    Via(Vec<Runs>),
    /// Globs.
    Args(Vec<String>),
    Text(Vec<Pattern>),
    /// Every flag must match.
    Flag(Vec<WantedFlagValue>),
    /// Every variable must match.
    Env(Vec<WantedVariable>),
    Names(Paths),
    /// `reads`, `writes` or `deletes`.
    File(Access, Paths),
    Creates(Paths),
    Content(Vec<Pattern>),
    Removed(Vec<Pattern>),
    Command(Vec<Pattern>),
    /// Every field must match.
    Input(Vec<InputField>),
    /// Names of fields.
    Has(Vec<String>),
    Tool(Matcher),
    /// `false` asks for a call that is known to have succeeded.
    Failed(bool),
    Output(Vec<Pattern>),
    Prompt(Arc<PromptWatch>),
    Reply(Vec<Pattern>),
    Cwd(Paths),
    /// Globs.
    Branch(Vec<String>),
    Worktree(CheckoutKind),
    /// Globs.
    Agent(Vec<String>),
    /// Globs.
    Mode(Vec<String>),
    Seen(Vec<Arc<Seen>>),
    /// Every table must hold.
    All(Vec<Table>),
    /// No table may hold.
    Not(Vec<Table>),
}

/// A field of a call's input, and the patterns of which one must be found in it.
pub struct InputField {
    pub name: String,
    pub patterns: Vec<Pattern>,
}

/// The spellings of a flag, and the patterns of which one must be found in its first value.
pub struct WantedFlagValue {
    pub names: Vec<String>,
    pub patterns: Vec<Pattern>,
}

impl WantedFlagValue {
    /// Whether a word of code that cannot be parsed may be the flag.
    pub(super) fn may_be_given_by(&self, word: &str) -> bool {
        let written = word.split('=').next().unwrap_or_default();
        let mut names = self.names.iter();
        word.starts_with('-') && names.any(|name| is_flag(written, name, FlagStyle::Clusters))
    }
}

/// Globs on the name of a variable, and on its value.
pub struct WantedVariable {
    pub names: Vec<String>,
    pub values: Vec<String>,
}

impl WantedVariable {
    /// False only if the line cannot set the variable.
    fn may_be_set(&self, scan: &QuickScan) -> bool {
        let mut names = self.names.iter();
        names.any(|name| scan.may_contain(glob::longest_literal(name)))
    }
}

/// What `worktree` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum CheckoutKind {
    Linked,
    Main,
}

/// The calls that a `seen` counts for an agent.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum WhoseCalls {
    #[default]
    Anyones,
    Own,
    /// The default for a rule on SubagentStop: a subagent answers only for what it did itself.
    OwnOnSubagentStop,
}

/// What has to be the same for `same_command`.
#[derive(Clone, Copy, PartialEq)]
pub enum RepeatOf {
    Line,
    /// The words of one simple command, for a `seen` that says which by `runs`.
    Command,
}

/// A `prompt` condition. Prompts are not stored, so each is tested as it comes, and the memory
/// keeps only that it matched.
pub struct PromptWatch {
    pub patterns: Vec<Pattern>,
    /// Names the condition in a memory.
    pub(super) key: u64,
}

/// A `seen` condition: a count of calls, which starts again at each of its `since`.
#[derive(Default)]
pub struct Seen {
    /// What a call must meet to be counted.
    pub table: Table,
    pub at_least: usize,
    /// Each file has a count of its own.
    pub same_path: bool,
    /// Each command line, or each command, has a count of its own.
    pub same_command: Option<RepeatOf>,
    pub whose: WhoseCalls,
    pub since_turn: bool,
    pub since_compaction: bool,
    pub since_fired: bool,
    /// A call that meets one of these starts the count again.
    pub since: Vec<Table>,
    /// The tools of the calls that can change the count.
    pub tools: Matcher,
    /// Names the count in a memory.
    pub(super) key: u64,
}

impl Seen {
    /// Whether the acts of one call can have different counts.
    pub(super) fn tells_acts_apart(&self) -> bool {
        self.same_path || self.same_command == Some(RepeatOf::Command)
    }

    pub fn tells_agents_apart(&self) -> bool {
        self.whose != WhoseCalls::Anyones
    }

    /// The table of the calls that count, and then those under `since`.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        std::iter::once(&self.table).chain(&self.since)
    }
}

impl Table {
    /// Holds for an act that changes a file of the project.
    pub fn of_writes() -> Self {
        let writes = Condition {
            key: ConditionKey::Writes,
            span: 0..0,
            check: Check::File(Access::Write, Paths::whole_project()),
            stage_mask: 0,
        };
        Self {
            conditions: vec![writes],
            span: 0..0,
        }
    }

    /// Adds the conditions that the act itself must meet: the table's own and those under `all`.
    pub(super) fn collect_required<'a>(&'a self, found: &mut Vec<&'a Condition>) {
        for condition in &self.conditions {
            found.push(condition);
            match condition.check.nested_tables() {
                NestedTables::Required(tables) => {
                    for table in tables {
                        table.collect_required(found);
                    }
                }
                NestedTables::None | NestedTables::Negated(_) | NestedTables::History(_) => {}
            }
        }
    }

    /// Whether any condition, however deep, is such a one.
    pub fn any(&self, is_wanted: &dyn Fn(&Condition) -> bool) -> bool {
        self.conditions
            .iter()
            .any(|condition| is_wanted(condition) || condition.any_inside(is_wanted))
    }

    /// Whether any condition, however deep, is of this key.
    pub fn uses(&self, key: ConditionKey) -> bool {
        self.any(&|condition| condition.key == key)
    }

    /// Whether the acts of one command line can differ in it.
    pub(super) fn splits(&self) -> bool {
        self.any(&Condition::tells_acts_apart)
    }

    /// Whether it asks for a call that failed, the only way for an invalid one to count.
    pub fn wants_failure(&self) -> bool {
        let mut required = Vec::new();
        self.collect_required(&mut required);
        required
            .iter()
            .any(|condition| matches!(condition.check, Check::Failed(true)))
    }

    /// How much it depends on where a call started.
    pub(super) fn start_need(&self) -> StartNeed {
        let needs = self
            .conditions
            .iter()
            .map(|condition| condition.check.start_need());
        needs.max().unwrap_or(StartNeed::Nothing)
    }

    /// The tools whose calls it can hold for.
    pub fn tools(&self) -> Matcher {
        self.conditions
            .iter()
            .map(|condition| condition.check.tools())
            .fold(Matcher::Any, Matcher::and)
    }
}

impl Condition {
    /// Whether any condition in the tables that this one holds is such a one.
    fn any_inside(&self, is_wanted: &dyn Fn(&Condition) -> bool) -> bool {
        match self.check.nested_tables() {
            NestedTables::None => false,
            NestedTables::Required(tables) | NestedTables::Negated(tables) => {
                tables.iter().any(|table| table.any(is_wanted))
            }
            NestedTables::History(seens) => seens
                .iter()
                .flat_map(|seen| seen.tables())
                .any(|table| table.any(is_wanted)),
        }
    }

    /// Whether the acts of one command line can differ in it, leaving aside the tables inside it.
    fn tells_acts_apart(&self) -> bool {
        match self.check.nested_tables() {
            NestedTables::None => !self.check.is_same_for_every_act(),
            NestedTables::Required(_) | NestedTables::Negated(_) => false,
            NestedTables::History(seens) => seens.iter().any(|seen| seen.tells_acts_apart()),
        }
    }
}
