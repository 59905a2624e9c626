//! Conditions, and reading them from a rule file.

use std::ops::Range;
use std::sync::Arc;

use super::node::{Entry, Kind, Node};
use super::{ConditionKey, Paths, Pattern, Problem, Runs, keys};
use crate::base::{glob, hash};
use crate::protocol::{Matcher, ToolKind, tool};
use crate::shell::Access;

const MODES: [&str; 6] = [
    "default",
    "plan",
    "acceptEdits",
    "auto",
    "dontAsk",
    "bypassPermissions",
];

/// Conditions that must all hold for one act.
#[derive(Default)]
pub struct Table {
    pub conditions: Vec<Condition>,
    pub span: Range<usize>,
}

pub struct Condition {
    pub key: ConditionKey,
    pub span: Range<usize>,
    pub check: Check,
    /// Its bit in `Judgment::reached`; 0 if it is not counted.
    pub(super) stage: u32,
}

/// In each list, any one is enough.
pub enum Check {
    Runs(Vec<Runs>),
    PipedFrom(Vec<Runs>),
    Via(Vec<Runs>),
    Args(Vec<String>),
    Text(Vec<Pattern>),
    File(Access, Paths),
    Content(Vec<Pattern>),
    Command(Vec<Pattern>),
    Input(Vec<(String, Vec<Pattern>)>),
    Has(Vec<String>),
    Tool(Matcher),
    Failed(bool),
    Output(Vec<Pattern>),
    Prompt(Arc<PromptWatch>),
    Reply(Vec<Pattern>),
    Cwd(Paths),
    Branch(Vec<String>),
    Agent(Vec<String>),
    Mode(Vec<String>),
    Seen(Vec<Arc<Seen>>),
    All(Vec<Table>),
    Not(Vec<Table>),
}

/// A `prompt` condition. Prompts are not stored, so each is tested as it comes and leaves a mark.
pub struct PromptWatch {
    pub patterns: Vec<Pattern>,
    pub(super) key: u64,
}

/// A `seen` condition: a count of calls, which starts again at each of its `since`.
#[derive(Default)]
pub struct Seen {
    pub table: Table,
    pub at_least: usize,
    pub same_path: bool,
    pub since_turn: bool,
    pub since_compaction: bool,
    pub since_fired: bool,
    pub since: Vec<Table>,
    /// The tools of the calls that can change the count.
    pub tools: Matcher,
    pub(super) key: u64,
}

impl Table {
    /// Holds for an act that changes a file of the project.
    pub fn of_writes() -> Self {
        let table =
            Reader::default().table(&Node::from_json(&serde_json::json!({ "writes": "*" })));
        table.unwrap_or_default()
    }

    pub(super) fn collect<'a>(&'a self, found: &mut Vec<&'a Condition>) {
        for condition in &self.conditions {
            found.push(condition);
            if let Check::All(tables) = &condition.check {
                tables.iter().for_each(|table| table.collect(found));
            }
        }
    }

    /// Whether any condition, however deep, is such a one.
    pub fn any(&self, wanted: &dyn Fn(&Condition) -> bool) -> bool {
        self.conditions.iter().any(|condition| {
            wanted(condition)
                || match &condition.check {
                    Check::All(tables) | Check::Not(tables) => {
                        tables.iter().any(|table| table.any(wanted))
                    }
                    Check::Seen(seens) => seens
                        .iter()
                        .flat_map(|seen| seen.tables())
                        .any(|table| table.any(wanted)),
                    _ => false,
                }
        })
    }

    pub fn uses(&self, key: ConditionKey) -> bool {
        self.any(&|condition| condition.key == key)
    }

    /// Whether the acts of one command line can differ in it.
    pub(super) fn splits(&self) -> bool {
        self.any(&|condition| match &condition.check {
            Check::Seen(seens) => seens.iter().any(|seen| seen.same_path),
            Check::All(_) | Check::Not(_) => false,
            check => !check.is_same_for_every_act(),
        })
    }

    /// Whether it asks for a call that failed, the only way for an invalid one to count.
    pub fn wants_failure(&self) -> bool {
        let mut found = Vec::new();
        self.collect(&mut found);
        found
            .iter()
            .any(|condition| matches!(condition.check, Check::Failed(true)))
    }

    /// The tools whose calls it can hold for.
    pub fn tools(&self) -> Matcher {
        self.conditions
            .iter()
            .fold(Matcher::Any, |tools, condition| {
                tools.and(condition.check.tools())
            })
    }
}

impl Check {
    pub(super) fn is_same_for_every_act(&self) -> bool {
        use Check::*;
        matches!(
            self,
            Command(_)
                | Input(_)
                | Has(_)
                | Tool(_)
                | Output(_)
                | Prompt(_)
                | Reply(_)
                | Agent(_)
                | Mode(_)
        )
    }

    pub(super) fn tools(&self) -> Matcher {
        use Check::*;
        match self {
            Runs(_) | PipedFrom(_) | Via(_) | Args(_) | Text(_) | File(Access::Delete, _) => {
                Matcher::of_tools(|kind| kind == ToolKind::Shell)
            }
            Command(_) => Matcher::of_tools(ToolKind::has_command),
            File(Access::Write, _) | Content(_) => {
                Matcher::of_tools(|kind| kind == ToolKind::Shell || kind.writes_file())
            }
            File(Access::Read, _) => {
                Matcher::of_tools(|kind| kind == ToolKind::Shell || kind.reads_file())
            }
            Tool(matcher) => matcher.clone(),
            All(tables) => tables
                .iter()
                .fold(Matcher::Any, |tools, table| tools.and(table.tools())),
            _ => Matcher::Any,
        }
    }
}

impl Seen {
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        [&self.table].into_iter().chain(&self.since)
    }
}

/// Reads the conditions of one rule, and gathers those that need history.
#[derive(Default)]
pub(super) struct Reader {
    pub id: String,
    /// A lock's regexes were checked when it was written, and are compiled only if they are needed.
    pub checks_patterns: bool,
    pub seens: Vec<Arc<Seen>>,
    pub prompts: Vec<Arc<PromptWatch>>,
    pub warnings: Vec<Problem>,
}

impl Reader {
    pub fn tables(&mut self, node: &Node) -> Result<Vec<Table>, Problem> {
        node.each(|item| self.table(item))
    }

    fn table(&mut self, node: &Node) -> Result<Table, Problem> {
        let conditions = node
            .entries()?
            .iter()
            .map(|entry| self.condition(entry))
            .collect::<Result<Vec<_>, _>>()?;
        if conditions.is_empty() {
            return Err(Problem::new(&node.span, "this table is empty")
                .help("add a condition such as `runs`, or remove it"));
        }
        Ok(Table {
            conditions,
            span: node.span.clone(),
        })
    }

    pub fn patterns(&self, node: &Node, by_line: bool) -> Result<Vec<Pattern>, Problem> {
        node.texts(|source| {
            let pattern = Pattern::new(source, by_line);
            if source.contains('\u{8}') {
                return Err(
                    "in \"double quotes\" `\\b` is a backspace; put the regex in 'single quotes'"
                        .into(),
                );
            }
            if self.checks_patterns {
                pattern.regex()?;
            }
            Ok(pattern)
        })
    }

    pub fn matcher(&mut self, node: &Node, known: &[&str]) -> Result<Matcher, Problem> {
        let mut all = Matcher::none();
        for item in node.items() {
            let text = item.text()?;
            let matcher = Matcher::new(text);
            if self.checks_patterns {
                self.check_matcher(&matcher, item, known)?;
            }
            all = all.or(matcher);
        }
        if all.is_empty() {
            Err(Problem::new(&node.span, "this matches nothing"))
        } else {
            Ok(all)
        }
    }

    fn check_matcher(
        &mut self,
        matcher: &Matcher,
        node: &Node,
        known: &[&str],
    ) -> Result<(), Problem> {
        if let Some(error) = matcher.error() {
            return Err(Problem::new(&node.span, format!("invalid regex: {error}")));
        }
        if node.text()?.starts_with("Bash(") && !matcher.matches("Bash") {
            return Err(
                Problem::new(&node.span, "this is tested on the tool's name alone")
                    .help("use `runs` for the command"),
            );
        }
        let Matcher::Names(names) = matcher else {
            return Ok(());
        };
        names
            .iter()
            .filter(|name| !name.starts_with(tool::MCP_PREFIX))
            .try_for_each(|name| self.check_name(name, node, known))
    }

    fn check_name(&mut self, name: &str, node: &Node, known: &[&str]) -> Result<(), Problem> {
        if known.is_empty() || known.contains(&name) {
            return Ok(());
        }
        let problem = Problem::unknown(&node.span, "name", name, known.iter().copied());
        // A newer client may have a name that is not known here, but not one that differs only in case.
        if name.contains(' ') || known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Err(problem);
        }
        self.warnings.push(problem);
        Ok(())
    }

    fn modes(&mut self, node: &Node) -> Result<Vec<String>, Problem> {
        for item in node.items() {
            if self.checks_patterns && !glob::is_wild(item.text()?) {
                self.check_name(item.text()?, item, &MODES)?;
            }
        }
        node.texts(|text| Ok(text.to_owned()))
    }

    pub fn tool_matcher(&mut self, node: &Node) -> Result<Matcher, Problem> {
        let known: Vec<&str> = if self.checks_patterns {
            tool::names().collect()
        } else {
            Vec::new()
        };
        self.matcher(node, &known)
    }

    fn paths(&mut self, node: &Node) -> Result<Paths, Problem> {
        let mut paths = Paths::default();
        node.texts(|source| paths.add(source))?;
        for item in node.items() {
            let text = item.text()?;
            if ["/tmp/", "/etc/", "/home/", "/Users/", "/var/", "/usr/"]
                .iter()
                .any(|folder| text.starts_with(folder))
            {
                let problem = Problem::new(&item.span, "one slash starts at the project root");
                self.warnings
                    .push(problem.help(format!("for the file system's root write \"/{text}\"")));
            }
        }
        Ok(paths)
    }

    fn condition(&mut self, entry: &Entry) -> Result<Condition, Problem> {
        let key = ConditionKey::named(&entry.key)
            .ok_or_else(|| keys::unknown(entry, &[keys::CONDITION]))?;
        let node = &entry.node;
        let words = || node.texts(|text| Ok(text.to_owned()));
        let check = match key {
            ConditionKey::Runs => Check::Runs(node.texts(Runs::new)?),
            ConditionKey::PipedFrom => Check::PipedFrom(node.texts(Runs::new)?),
            ConditionKey::Via => Check::Via(node.texts(Runs::new)?),
            ConditionKey::Args => Check::Args(words()?),
            ConditionKey::Text => Check::Text(self.patterns(node, false)?),
            ConditionKey::Writes => Check::File(Access::Write, self.paths(node)?),
            ConditionKey::Deletes => Check::File(Access::Delete, self.paths(node)?),
            ConditionKey::Reads => Check::File(Access::Read, self.paths(node)?),
            ConditionKey::Content => Check::Content(self.patterns(node, true)?),
            ConditionKey::Command => Check::Command(self.patterns(node, false)?),
            ConditionKey::Input => {
                let field =
                    |entry: &Entry| Ok((entry.key.clone(), self.patterns(&entry.node, false)?));
                Check::Input(
                    node.entries()?
                        .iter()
                        .map(field)
                        .collect::<Result<_, Problem>>()?,
                )
            }
            ConditionKey::Has => Check::Has(words()?),
            ConditionKey::Tool => Check::Tool(self.tool_matcher(node)?),
            ConditionKey::Failed => Check::Failed(node.flag()?),
            ConditionKey::Output => Check::Output(self.patterns(node, true)?),
            ConditionKey::Prompt => {
                let key = hash::of(&["prompt", &node.to_json().to_string()]);
                let prompt = Arc::new(PromptWatch {
                    patterns: self.patterns(node, false)?,
                    key,
                });
                self.prompts.push(prompt.clone());
                Check::Prompt(prompt)
            }
            ConditionKey::Reply => Check::Reply(self.patterns(node, false)?),
            ConditionKey::Cwd => Check::Cwd(self.paths(node)?),
            ConditionKey::Branch => Check::Branch(words()?),
            ConditionKey::Agent => Check::Agent(words()?),
            ConditionKey::Mode => Check::Mode(self.modes(node)?),
            ConditionKey::Seen => Check::Seen(node.each(|item| self.seen(item))?),
            ConditionKey::All => Check::All(self.tables(node)?),
            ConditionKey::Not => Check::Not(self.tables(node)?),
        };
        Ok(Condition {
            key,
            span: entry.span(),
            check,
            stage: 0,
        })
    }

    fn seen(&mut self, node: &Node) -> Result<Arc<Seen>, Problem> {
        let mut seen = Seen {
            at_least: 1,
            ..Seen::default()
        };
        for entry in node.entries()? {
            match keys::check(entry, &[keys::CONDITION, keys::SEEN])? {
                "at_least" => seen.at_least = entry.node.count()?,
                "same_path" => seen.same_path = entry.node.flag()?,
                "since" => drop(entry.node.each(|item| self.since(item, &mut seen))?),
                _ => seen.table.conditions.push(self.condition(entry)?),
            }
        }
        seen.table.span = node.span.clone();
        seen.tools = seen
            .tables()
            .fold(Matcher::none(), |tools, table| tools.or(table.tools()));
        let written = node.to_json().to_string();
        seen.key = hash::of(&[
            "seen",
            &written,
            if written.contains("\"fired\"") {
                &self.id
            } else {
                ""
            },
        ]);
        let seen = Arc::new(seen);
        self.seens.push(seen.clone());
        Ok(seen)
    }

    fn since(&mut self, node: &Node, seen: &mut Seen) -> Result<(), Problem> {
        if matches!(node.kind, Kind::Table(_)) {
            seen.since.push(self.table(node)?);
            return Ok(());
        }
        let word = node.choice(
            "stretch",
            &["session", "turn", "compaction", "fired"].map(|word| (word, word)),
        )?;
        seen.since_turn |= word == "turn";
        seen.since_compaction |= word == "compaction";
        seen.since_fired |= word == "fired";
        Ok(())
    }
}
