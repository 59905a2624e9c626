//! Reads tables of conditions, and the matchers and patterns in them.

use std::sync::Arc;

use crate::base::{glob, hash};
use crate::protocol::{Matcher, tool};
use crate::rule::InputField;
use crate::rule::condition::{Check, Condition, PromptWatch, Seen, Table};
use crate::rule::condition::{CheckoutKind, RepeatOf, WantedFlagValue, WantedVariable, WhoseCalls};
use crate::rule::keys::{self, ConditionKey, SINCE_WORDS, SinceWord};
use crate::rule::node::{Node, NodeEntry};
use crate::rule::paths::Paths;
use crate::rule::pattern::{Anchors, Pattern};
use crate::rule::problem::Problem;
use crate::rule::runs::Runs;
use crate::shell::Access;

const PERMISSION_MODES: [&str; 6] = [
    "default",
    "plan",
    "acceptEdits",
    "auto",
    "dontAsk",
    "bypassPermissions",
];

/// A glob that starts with one of these was most likely meant to start at the file system's root.
const SYSTEM_FOLDERS: [&str; 6] = ["/tmp/", "/etc/", "/home/", "/Users/", "/var/", "/usr/"];

/// What TOML makes of `\b` in double quotes.
const BACKSPACE: char = '\u{8}';

/// Where a rule is read from.
#[derive(Clone, Copy, PartialEq)]
pub enum RuleOrigin {
    /// A file that a person writes. Its regexes are compiled and its names checked at once.
    Draft,
    /// The lock. Its rules were checked when it was written, so a regex is compiled only if needed.
    Lock,
}

/// Reads the conditions of one rule, and gathers those that need history.
pub struct ConditionReader<'a> {
    rule_id: &'a str,
    origin: RuleOrigin,
    /// For a `seen` that does not say.
    pub default_whose: WhoseCalls,
    /// Inner ones first.
    pub seens: Vec<Arc<Seen>>,
    pub prompts: Vec<Arc<PromptWatch>>,
    pub warnings: Vec<Problem>,
}

impl<'a> ConditionReader<'a> {
    pub fn new(rule_id: &'a str, origin: RuleOrigin) -> Self {
        Self {
            rule_id,
            origin,
            default_whose: WhoseCalls::Anyones,
            seens: Vec::new(),
            prompts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn is_draft(&self) -> bool {
        self.origin == RuleOrigin::Draft
    }

    /// The tables under a top-level key; none if the file lacks the key.
    pub fn tables_under(&mut self, file: &Node, key: &str) -> Result<Vec<Table>, Problem> {
        match file.get(key) {
            Some(entry) => self.tables(&entry.node),
            None => Ok(Vec::new()),
        }
    }

    fn tables(&mut self, node: &Node) -> Result<Vec<Table>, Problem> {
        node.each(|item| self.table(item))
    }

    fn table(&mut self, node: &Node) -> Result<Table, Problem> {
        let entries = node.entries()?;
        if entries.is_empty() {
            return Err(Problem::new(&node.span, "this table is empty")
                .help("add a condition such as `runs`, or remove it"));
        }

        let conditions = entries.iter().map(|entry| self.condition(entry));
        Ok(Table {
            conditions: conditions.collect::<Result<_, _>>()?,
            span: node.span.clone(),
        })
    }

    fn condition(&mut self, entry: &NodeEntry) -> Result<Condition, Problem> {
        let Some(key) = ConditionKey::named(&entry.key) else {
            return Err(keys::unknown(entry, &[keys::CONDITION]));
        };
        Ok(Condition {
            key,
            span: entry.span(),
            check: self.check(key, &entry.node)?,
            stage_mask: 0,
        })
    }

    /// Reads the value of a condition.
    ///
    /// For a new condition: read the shape that its line in `condition_keys!` declares. Use
    /// `word_globs` for globs on a word, `paths` for those on files, `patterns` for regexes, with
    /// `Anchors::Lines` if the text is a file's or a program's output. Put a check that takes time
    /// behind `is_draft`, since the live hook reads every locked rule on each start.
    fn check(&mut self, key: ConditionKey, node: &Node) -> Result<Check, Problem> {
        Ok(match key {
            ConditionKey::Runs => Check::Runs(node.each_text(Runs::new)?),
            ConditionKey::PipedFrom => Check::PipedFrom(node.each_text(Runs::new)?),
            ConditionKey::Via => Check::Via(node.each_text(Runs::new)?),
            ConditionKey::Args => Check::Args(word_globs(node)?),
            ConditionKey::Text => Check::Text(self.patterns(node, Anchors::Text)?),
            ConditionKey::FlagValue => Check::Flag(self.flags(node)?),
            ConditionKey::Env => Check::Env(variables(node)?),
            ConditionKey::Names => Check::Names(self.paths(node)?),
            ConditionKey::Writes => Check::File(Access::Write, self.paths(node)?),
            ConditionKey::Creates => Check::Creates(self.paths(node)?),
            ConditionKey::Removed => Check::Removed(self.patterns(node, Anchors::Lines)?),
            ConditionKey::Deletes => Check::File(Access::Delete, self.paths(node)?),
            ConditionKey::Reads => Check::File(Access::Read, self.paths(node)?),
            ConditionKey::Content => Check::Content(self.patterns(node, Anchors::Lines)?),
            ConditionKey::Command => Check::Command(self.patterns(node, Anchors::Text)?),
            ConditionKey::Input => self.input(node)?,
            ConditionKey::Has => Check::Has(node.texts()?),
            ConditionKey::Tool => Check::Tool(self.tool_matcher(node)?),
            ConditionKey::Failed => Check::Failed(node.flag()?),
            ConditionKey::Output => Check::Output(self.patterns(node, Anchors::Lines)?),
            ConditionKey::Prompt => Check::Prompt(self.prompt(node)?),
            ConditionKey::Reply => Check::Reply(self.patterns(node, Anchors::Text)?),
            ConditionKey::Cwd => Check::Cwd(self.paths(node)?),
            ConditionKey::Branch => Check::Branch(word_globs(node)?),
            ConditionKey::Worktree if node.flag()? => Check::Worktree(CheckoutKind::Linked),
            ConditionKey::Worktree => Check::Worktree(CheckoutKind::Main),
            ConditionKey::Agent => Check::Agent(word_globs(node)?),
            ConditionKey::Mode => Check::Mode(self.modes(node)?),
            ConditionKey::Seen => Check::Seen(node.each(|item| self.seen(item))?),
            ConditionKey::All => Check::All(self.tables(node)?),
            ConditionKey::Not => Check::Not(self.tables(node)?),
        })
    }

    /// Reads one regex or several.
    pub fn patterns(&self, node: &Node, anchors: Anchors) -> Result<Vec<Pattern>, Problem> {
        node.each_text(|source| self.pattern(source, anchors))
    }

    fn pattern(&self, source: &str, anchors: Anchors) -> Result<Pattern, String> {
        if source.contains(BACKSPACE) {
            let message = "in \"double quotes\" `\\b` is a backspace; \
                put the regex in 'single quotes'";
            return Err(message.into());
        }

        let pattern = Pattern::new(source, anchors);
        if self.is_draft() {
            pattern.regex()?;
        }
        Ok(pattern)
    }

    fn input(&self, node: &Node) -> Result<Check, Problem> {
        let mut fields = Vec::new();
        for entry in node.entries()? {
            let patterns = self.patterns(&entry.node, Anchors::Text)?;
            fields.push(InputField {
                name: entry.key.clone(),
                patterns,
            });
        }
        Ok(Check::Input(fields))
    }

    fn flags(&self, node: &Node) -> Result<Vec<WantedFlagValue>, Problem> {
        let mut flags = Vec::new();
        for entry in filled_entries(node, r#"{ "-m|--message" = '^WIP' }"#)? {
            let names: Vec<String> = entry.key.split('|').map(String::from).collect();
            if !names.iter().all(|name| is_flag_name(name)) {
                return Err(
                    Problem::new(&entry.key_span, "expected the name of a flag").help(
                        "write it with its dashes, and `|` between spellings: \"-m|--message\"",
                    ),
                );
            }
            let patterns = self.patterns(&entry.node, Anchors::Text)?;
            flags.push(WantedFlagValue { names, patterns });
        }
        Ok(flags)
    }

    fn paths(&mut self, node: &Node) -> Result<Paths, Problem> {
        let mut paths = Paths::default();
        node.each_text(|source| paths.add(source))?;

        for item in node.items() {
            let source = item.text()?;
            if SYSTEM_FOLDERS.iter().any(|top| source.starts_with(top)) {
                let warning = Problem::new(&item.span, "one slash starts at the project root")
                    .help(format!("for the file system's root write \"/{source}\""));
                self.warnings.push(warning);
            }
        }
        Ok(paths)
    }

    fn modes(&mut self, node: &Node) -> Result<Vec<String>, Problem> {
        if self.is_draft() {
            for item in node.items() {
                for mode in word_globs(item)? {
                    if !glob::is_wild(&mode) {
                        self.check_name(&mode, item, &PERMISSION_MODES)?;
                    }
                }
            }
        }
        word_globs(node)
    }

    fn prompt(&mut self, node: &Node) -> Result<Arc<PromptWatch>, Problem> {
        let watch = Arc::new(PromptWatch {
            patterns: self.patterns(node, Anchors::Text)?,
            key: hash::of(&["prompt", &node.to_json().to_string()]),
        });
        self.prompts.push(watch.clone());
        Ok(watch)
    }

    fn seen(&mut self, node: &Node) -> Result<Arc<Seen>, Problem> {
        let mut seen = Seen {
            at_least: 1,
            // A count that names its agents is not about the one that stops.
            whose: if node.get("agent").is_some() {
                WhoseCalls::Anyones
            } else {
                self.default_whose
            },
            ..Seen::default()
        };
        seen.table.span = node.span.clone();
        for entry in node.entries()? {
            keys::check(entry, &[keys::CONDITION, keys::SEEN])?;
            match entry.key.as_str() {
                "at_least" => seen.at_least = entry.node.count()?,
                "same_path" => seen.same_path = entry.node.flag()?,
                "same_command" => {
                    let repeat = match node.get("runs") {
                        Some(_) => RepeatOf::Command,
                        None => RepeatOf::Line,
                    };
                    seen.same_command = entry.node.flag()?.then_some(repeat);
                }
                "same_agent" if entry.node.flag()? => seen.whose = WhoseCalls::Own,
                "same_agent" => seen.whose = WhoseCalls::Anyones,
                "since" => {
                    entry.node.each(|item| self.since(item, &mut seen))?;
                }
                _ => seen.table.conditions.push(self.condition(entry)?),
            }
        }
        seen.key = hash::mix(self.seen_key(node), seen.whose as u64);
        let tools = seen.tables().map(Table::tools);
        seen.tools = tools.fold(Matcher::none(), Matcher::or);

        let seen = Arc::new(seen);
        self.seens.push(seen.clone());
        Ok(seen)
    }

    /// The name of a count in a memory. Rules with the same `seen` share the count, unless it
    /// starts again when its own rule fires.
    fn seen_key(&self, node: &Node) -> u64 {
        let written = node.to_json().to_string();
        // The text is searched so that the `since` of a nested `seen` is found too.
        let is_own = written.contains("\"fired\"");
        let owner = if is_own { self.rule_id } else { "" };
        hash::of(&["seen", &written, owner])
    }

    /// Adds one item of `since`, a table or a word, to the `seen`.
    fn since(&mut self, node: &Node, seen: &mut Seen) -> Result<(), Problem> {
        if node.is_table() {
            seen.since.push(self.table(node)?);
            return Ok(());
        }

        match node.choice("stretch", &SINCE_WORDS)? {
            // Every count starts with its session.
            SinceWord::Session => {}
            SinceWord::Turn => seen.since_turn = true,
            SinceWord::Compaction => seen.since_compaction = true,
            SinceWord::Fired => seen.since_fired = true,
        }
        Ok(())
    }

    pub fn tool_matcher(&mut self, node: &Node) -> Result<Matcher, Problem> {
        let known: Vec<&str> = match self.origin {
            RuleOrigin::Draft => tool::names().collect(),
            RuleOrigin::Lock => Vec::new(),
        };
        self.matcher(node, &known)
    }

    /// Reads one matcher or several as one. The names in a draft's are checked against the known
    /// ones, if any are given.
    pub fn matcher(&mut self, node: &Node, known: &[&str]) -> Result<Matcher, Problem> {
        let mut any_of = Matcher::none();
        for item in node.items() {
            let matcher = Matcher::new(item.text()?);
            if self.is_draft() {
                self.check_matcher(&matcher, item, known)?;
            }
            any_of = any_of.or(matcher);
        }

        if any_of.is_empty() {
            return Err(Problem::new(&node.span, "this matches nothing"));
        }
        Ok(any_of)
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
        // `Bash(git push:*)` is the syntax of permissions, and easily mistaken for a matcher's.
        let after_bash = node.text()?.strip_prefix(tool::BASH);
        if after_bash.is_some_and(|rest| rest.starts_with('(')) && !matcher.matches(tool::BASH) {
            let message = "this is tested on the tool's name alone";
            return Err(Problem::new(&node.span, message).help("use `runs` for the command"));
        }

        if let Matcher::Names(names) = matcher {
            for name in names {
                // Which MCP tools there are depends on the user's servers.
                if !name.starts_with(tool::MCP_PREFIX) {
                    self.check_name(name, node, known)?;
                }
            }
        }
        Ok(())
    }

    fn check_name(&mut self, name: &str, node: &Node, known: &[&str]) -> Result<(), Problem> {
        if known.is_empty() || known.contains(&name) {
            return Ok(());
        }

        // A newer client may have a name that is not known here, so that is only a warning. It
        // will not have one with a space, or one that differs from a known name only in case.
        let problem = Problem::unknown(&node.span, "name", name, known.iter().copied());
        if name.contains(' ') || known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Err(problem);
        }
        self.warnings.push(problem);
        Ok(())
    }
}

/// Reads one glob on a word or several, and spells out their braces.
fn word_globs(node: &Node) -> Result<Vec<String>, Problem> {
    Ok(node.each_text(glob::word_spellings)?.concat())
}

fn is_flag_name(name: &str) -> bool {
    name.starts_with('-') && !name.trim_start_matches('-').is_empty() && !name.contains([' ', '='])
}

fn variables(node: &Node) -> Result<Vec<WantedVariable>, Problem> {
    let mut variables = Vec::new();
    for entry in filled_entries(node, r#"{ HUSKY = "0" }"#)? {
        let names: Vec<String> = entry.key.split('|').map(String::from).collect();
        if names
            .iter()
            .any(|name| name.is_empty() || name.contains([' ', '=', '$']))
        {
            return Err(Problem::new(
                &entry.key_span,
                "expected the name of a variable",
            ));
        }
        let values = word_globs(&entry.node)?;
        variables.push(WantedVariable { names, values });
    }
    Ok(variables)
}

/// The entries of a table that would hold for anything if it had none.
fn filled_entries<'n>(node: &'n Node, example: &str) -> Result<&'n [NodeEntry], Problem> {
    match node.entries() {
        Ok(entries) if !entries.is_empty() => Ok(entries),
        _ => Err(Problem::new(
            &node.span,
            format!("expected a table such as {example}"),
        )),
    }
}
