//! Reads a rule from a draft or from a lock.
//!
//! This file reads the top-level keys, `effect` those that say what a firing does, and
//! `conditions` the tables. The live hook comes through here for every locked rule on each start,
//! so whatever only serves a rule's author is done for drafts alone.

mod conditions;
mod edited;
mod effect;

use std::ops::Range;

use serde_json::Value;

pub use self::edited::EarlierReading;

use self::conditions::{ConditionReader, RuleOrigin};
use super::condition::WhoseCalls;
use super::keys::{self, ConditionKey};
use super::node::{Node, NodeEntry};
use super::{Effect, Once, Problem, Rule, Stage, Table, Test, sanity};
use crate::base::hash;
use crate::protocol::{EventKind, Matcher, tool};

const DEFAULT_MAX_BLOCKS: usize = 3;
/// Each stage takes one bit of `Evaluation::reached`.
const MAX_STAGES: usize = u32::BITS as usize;

const ONCE_WORDS: [(&str, Once); 3] = [
    ("turn", Once::Turn),
    ("compaction", Once::Compaction),
    ("session", Once::Session),
];

impl Rule {
    /// Reads and checks a draft. A script's command is still its path as written.
    pub fn parse(id: &str, text: &str) -> Result<Self, Problem> {
        let file = Node::from_toml(text)?;
        let mut rule = read_rule(id, &file, RuleOrigin::Draft)?;
        sanity::check(&rule, &file)?;
        rule.warnings.extend(sanity::warnings(&rule, &file));
        rule.only_tests_from = edited::start_of_closing_tests(&file, text);

        let mut definition = file.to_json_fields()?;
        definition.shift_remove("test");
        rule.definition = definition.into();
        Ok(rule)
    }

    /// Reads a rule that was checked before it was locked.
    pub fn from_definition(id: &str, definition: Value) -> Result<Self, Problem> {
        let mut rule = read_rule(id, &Node::from_json(&definition), RuleOrigin::Lock)?;
        rule.definition = definition;
        Ok(rule)
    }
}

fn read_rule(id: &str, file: &Node, origin: RuleOrigin) -> Result<Rule, Problem> {
    for entry in file.entries()? {
        keys::check(entry, &[keys::RULE])?;
    }
    let Some(on) = file.get("on") else {
        return Err(Problem::new(&(0..0), "the rule has no `on`")
            .help("start with the event, such as on = \"PreToolUse\""));
    };

    let mut reader = ConditionReader::new(id, origin);
    let events = on.node.each(Node::event_kind)?;
    if events.contains(&EventKind::SubagentStop) {
        reader.default_whose = WhoseCalls::OwnOnSubagentStop;
    }
    let effect = effect::read(file, on, &reader)?;
    let mut rule = Rule::unconditional(id, events, effect);
    rule.run = effect::read_run(file, &rule.effect)?;
    read_texts(&mut rule, file)?;
    rule.once = file.optional("once", |once| once.choice("stretch", &ONCE_WORDS))?;

    rule.when = reader.tables_under(file, "when")?;
    rule.unless = reader.tables_under(file, "unless")?;
    // A follow-up is judged without history, so its `seen` and `prompt` must not join the rule's.
    rule.follow_up = ConditionReader::new(id, origin).tables_under(file, "follow_up")?;

    // The defaults of these keys depend on the conditions.
    read_matchers(&mut rule, file, &mut reader)?;
    read_stop_limits(&mut rule, file)?;

    for test in file.items_under("test") {
        rule.tests.push(Test::read(test)?);
    }

    rule.seens = reader.seens;
    rule.prompts = reader.prompts;
    rule.warnings = reader.warnings;
    rule.splits = rule.when_and_unless().any(Table::splits) || rule.mentions_path();
    if rule.remembers_firings() {
        rule.key = firings_key(id, file);
    }
    number_stages(&mut rule, first_stage_span(file, on));
    Ok(rule)
}

fn read_texts(rule: &mut Rule, file: &Node) -> Result<(), Problem> {
    let message = file.optional("message", Node::owned_text)?;
    let instead = file.optional("instead", Node::owned_text)?;
    rule.message = message.unwrap_or_default();
    rule.instead = instead.unwrap_or_default();
    rule.why = file.optional("why", Node::owned_text)?;
    rule.skill = file.optional("skill", Node::owned_text)?;
    Ok(())
}

/// Reads `tool` and `source`.
fn read_matchers(
    rule: &mut Rule,
    file: &Node,
    reader: &mut ConditionReader,
) -> Result<(), Problem> {
    rule.tools = match file.get("tool") {
        Some(tool) => reader.tool_matcher(&tool.node)?,
        None => implied_tools(rule),
    };

    if let Some(source) = file.get("source") {
        let sources = rule.events.iter().flat_map(|kind| kind.sources());
        let known: Vec<&str> = sources.copied().collect();
        rule.source = reader.matcher(&source.node, &known)?;
    }
    Ok(())
}

/// The tools for which one of the tables can hold; every tool if there is no table.
fn implied_tools(rule: &Rule) -> Matcher {
    let tools = rule.when.iter().map(Table::tools).reduce(Matcher::or);
    let tools = tools.unwrap_or(Matcher::Any);

    // What a rule writes into a command line is taken to be bash, unless the rule names its tools.
    let rewrites_command =
        matches!(&rule.effect, Effect::Rewrite(rewrite) if rewrite.changes("command"));
    if rewrites_command && !rule.when.iter().any(|table| table.uses(ConditionKey::Tool)) {
        return tools.and(Matcher::new(tool::BASH));
    }
    tools
}

/// Reads `skip_idle`, `max_blocks` and `skip_waiting`. They are on by default for a gate on Stop,
/// which could otherwise block a greeting, go on blocking, or keep an agent from waiting.
fn read_stop_limits(rule: &mut Rule, file: &Node) -> Result<(), Problem> {
    // A script without conditions is installed as it is, so no limit can be put around it.
    let is_bare_script = matches!(rule.effect, Effect::Script(_)) && !rule.has_conditions();
    let guards_stop = rule.events.iter().any(|kind| kind.is_stop()) && !is_bare_script;

    rule.skip_idle = match file.get("skip_idle") {
        Some(skip_idle) => skip_idle.node.flag()?,
        // A rule on the reply has something to judge even in a turn without a call.
        None => guards_stop && !rule.uses(ConditionKey::Reply),
    };

    rule.max_blocks = file.optional("max_blocks", Node::count)?;
    let can_block = guards_stop && !matches!(rule.effect, Effect::Warn);
    if can_block && rule.max_blocks.is_none() {
        rule.max_blocks = Some(DEFAULT_MAX_BLOCKS);
    }

    // A rule that fires on what was said is no completion gate.
    let judges_reply = rule
        .when
        .iter()
        .any(|table| table.uses(ConditionKey::Reply));
    let is_gate = can_block && rule.events.contains(&EventKind::Stop) && !judges_reply;
    rule.skip_waiting = file
        .optional("skip_waiting", Node::flag)?
        .unwrap_or(is_gate);
    Ok(())
}

/// The name of the rule's firings in a memory. It changes with the keys that decide when the rule
/// fires, so that a changed rule starts afresh, but a reworded one does not.
fn firings_key(id: &str, file: &Node) -> u64 {
    let written: String = ["once", "when", "unless"]
        .into_iter()
        .filter_map(|key| file.get(key))
        .map(|entry| entry.node.to_json().to_string())
        .collect();
    hash::of(&[id, &written])
}

/// The line that says most narrowly which events the rule is asked about.
fn first_stage_span(file: &Node, on: &NodeEntry) -> Range<usize> {
    let matcher = file.get("tool").or(file.get("source"));
    matcher.unwrap_or(on).span()
}

/// Each condition of `[when]` is a stage, and so is each `[unless]` as a whole.
fn number_stages(rule: &mut Rule, first_span: Range<usize>) {
    rule.stages[0].span = first_span;

    let of_when = rule.when.iter_mut().flat_map(|table| &mut table.conditions);
    let of_unless = rule
        .unless
        .iter_mut()
        .filter_map(|table| table.conditions.last_mut());
    for condition in of_when.chain(of_unless) {
        if rule.stages.len() == MAX_STAGES {
            break;
        }
        condition.stage_mask = 1 << rule.stages.len();
        rule.stages.push(Stage {
            key: condition.key.name(),
            span: condition.span.clone(),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: &str = "action = 'block'\nmessage = 'No.'";

    fn parse(on: &str, rest: &str) -> Rule {
        Rule::parse("rule", &format!("on = '{on}'\n{rest}")).unwrap()
    }

    /// Checks that a rule on PreToolUse is refused, at the given text and with the given message.
    #[track_caller]
    fn check(rest: &str, at: &str, message: &str) {
        let text = format!("on = 'PreToolUse'\n{rest}");
        let problem = Rule::parse("rule", &text).err().expect("it is refused");
        assert_eq!(&text[problem.span], at);
        assert!(problem.message.contains(message), "{}", problem.message);
    }

    #[test]
    fn a_wrong_effect_is_refused_where_it_stands() {
        check("", "on = 'PreToolUse'", "no `action`");
        check("action = 'deny'", "'deny'", "unknown action");
        check("action = 'ask'\nscript = 'x'", "script = 'x'", "not both");
        check("script = 'x'\ntimeout = 0", "0", "from 1 to 10000");
        check(
            "action = 'rewrite'",
            "action = 'rewrite'",
            "changes nothing",
        );
        for (replace, at, message) in [
            ("{ field = 'a' }", "{ field = 'a' }", "needs `pattern`"),
            ("{ by = 'a' }", "by", "unknown key"),
            (
                "{ field = 'a', pattern = 'b', with = '$1' }",
                "'$1'",
                "group",
            ),
        ] {
            let rest = format!("action = 'rewrite'\nreplace = {replace}");
            check(&rest, at, message);
        }
    }

    #[test]
    fn a_wrong_key_or_value_is_refused_where_it_stands() {
        for (line, at, message) in [
            ("runs = 'x'", "runs", "unknown key `runs`"),
            ("once = 'day'", "'day'", "unknown stretch"),
            ("tool = 'bash'", "'bash'", "unknown name"),
            ("tool = 'Bash(rm *)'", "'Bash(rm *)'", "name alone"),
            ("when = {}", "{}", "table is empty"),
            ("when.run = 'x'", "run", "unknown key `run`"),
            ("when.runs = []", "[]", "empty list"),
            ("when.runs = ['x', 1]", "1", "expected a string"),
            ("when.command = '('", "'('", "invalid regex"),
            (r#"when.command = "\bx""#, r#""\bx""#, "backspace"),
            ("when.mode = 'Plan'", "'Plan'", "unknown name"),
            ("when.seen.since = 'ever'", "'ever'", "unknown stretch"),
        ] {
            check(&format!("{BLOCK}\n{line}"), at, message);
        }
    }

    #[test]
    fn the_conditions_imply_the_tools() {
        for (when, tools) in [
            ("{ runs = 'x' }", Some("Bash|PowerShell")),
            ("{ command = 'x' }", Some("Bash|PowerShell")),
            (
                "{ all = { reads = '*', args = 'x' } }",
                Some("Bash|PowerShell"),
            ),
            (
                "[{ runs = 'x' }, { tool = 'Read' }]",
                Some("Bash|PowerShell|Read"),
            ),
            ("{ not = { runs = 'x' } }", None),
        ] {
            let rule = parse("PreToolUse", &format!("{BLOCK}\nwhen = {when}"));
            assert_eq!(rule.tools.text().as_deref(), tools, "{when}");
        }
    }

    #[test]
    fn a_command_line_is_split_only_where_its_acts_can_differ() {
        for (line, splits) in [
            ("when.command = 'x'", false),
            ("when.not.command = 'x'", false),
            ("when.not.runs = 'x'", true),
            ("unless.branch = 'x'", true),
            ("when.seen = { tool = 'Read' }", false),
            ("when.seen = { tool = 'Read', same_path = true }", true),
            ("instead = 'Leave {path}.'", true),
        ] {
            let rule = parse("PreToolUse", &format!("{BLOCK}\n{line}"));
            assert_eq!(rule.splits, splits, "{line}");
        }
    }

    #[test]
    fn a_rule_on_stop_has_limits_by_default() {
        for (rest, skip_idle, max_blocks) in [
            (BLOCK, true, Some(3)),
            ("action = 'warn'\nmessage = 'No.'", true, None),
            ("script = 'x'", false, None),
            ("script = 'x'\nwhen.reply = 'x'", false, Some(3)),
            ("script = 'x'\nmax_blocks = 1", false, Some(1)),
        ] {
            let rule = parse("Stop", rest);
            assert_eq!(rule.skip_idle, skip_idle, "{rest}");
            assert_eq!(rule.max_blocks, max_blocks, "{rest}");
        }
    }

    #[test]
    fn a_lock_gives_the_rule_of_its_draft() {
        let rest = "once = 'turn'\nwhen.seen.runs = 'x'\nunless = { args = 'a', cwd = 'b' }";
        let draft = parse("PreToolUse", &format!("{BLOCK}\n{rest}"));
        let locked = Rule::from_definition("rule", draft.definition.clone()).unwrap();

        assert_eq!(locked.key, draft.key);
        assert_eq!(locked.seens[0].key, draft.seens[0].key);
        let stages: Vec<&str> = locked.stages.iter().map(|stage| stage.key).collect();
        assert_eq!(stages, ["on", "seen", "cwd"]);
    }
}
