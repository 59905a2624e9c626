//! Reads a rule from a draft or from a lock.

use std::time::Duration;

use serde_json::Value;

use super::condition::Reader;
use super::node::{Entry, Node};
use super::{Effect, Once, Problem, Rewrite, Rule, Stage, Test, keys, sanity};
use crate::base::hash;
use crate::protocol::{EventKind, Handler, Matcher};
use crate::rule::ConditionKey;

const DEFAULT_MAX_BLOCKS: usize = 3;

impl Rule {
    /// Reads and checks a draft. A script's command is still its path as written.
    pub fn parse(id: &str, text: &str) -> Result<Self, Problem> {
        let node = Node::from_toml(text)?;
        let mut rule = read(id, &node, true)?;
        sanity::check(&mut rule, &node)?;
        rule.definition = node.to_json();
        rule.definition
            .as_object_mut()
            .map(|fields| fields.shift_remove("test"));
        Ok(rule)
    }

    /// Reads a rule that was checked before it was locked.
    pub fn from_definition(id: &str, definition: Value) -> Result<Self, Problem> {
        let rule = read(id, &Node::from_json(&definition), false)?;
        Ok(Self { definition, ..rule })
    }
}

pub(super) fn event_kind(node: &Node) -> Result<EventKind, Problem> {
    let name = node.text()?;
    EventKind::named(name)
        .ok_or_else(|| Problem::unknown(&node.span, "event", name, EventKind::names()))
}

fn read(id: &str, node: &Node, is_draft: bool) -> Result<Rule, Problem> {
    for entry in node.entries()? {
        keys::check(entry, &[keys::RULE])?;
    }
    let mut reader = Reader {
        id: id.into(),
        checks_patterns: is_draft,
        ..Reader::default()
    };
    let value = |key: &str| node.get(key).map(|entry| &entry.node);
    let text = |key: &str| {
        value(key)
            .map(|node| node.text().map(String::from))
            .transpose()
    };
    let on = node.get("on").ok_or_else(|| {
        Problem::new(&(0..0), "the rule has no `on`")
            .help("start with the event, such as on = \"PreToolUse\"")
    })?;
    let events = on.node.each(event_kind)?;
    let mut rule = Rule::blank(id, effect(node, on, &reader)?);
    rule.events = events;
    rule.message = text("message")?.unwrap_or_default();
    rule.instead = text("instead")?.unwrap_or_default();
    (rule.why, rule.skill) = (text("why")?, text("skill")?);
    let stretches = [
        ("turn", Once::Turn),
        ("compaction", Once::Compaction),
        ("session", Once::Session),
    ];
    rule.once = value("once")
        .map(|node| node.choice("stretch", &stretches))
        .transpose()?;
    let tables =
        |reader: &mut Reader, key| value(key).map_or(Ok(Vec::new()), |node| reader.tables(node));
    (rule.when, rule.unless) = (tables(&mut reader, "when")?, tables(&mut reader, "unless")?);
    rule.follow_up = tables(
        &mut Reader {
            checks_patterns: is_draft,
            ..Reader::default()
        },
        "follow_up",
    )?;
    rule.tools = match value("tool") {
        Some(node) => reader.tool_matcher(node)?,
        None => rule
            .when
            .iter()
            .map(|table| table.tools())
            .reduce(Matcher::or)
            .unwrap_or_default(),
    };
    if let Some(node) = value("source") {
        let known: Vec<&str> = rule
            .events
            .iter()
            .flat_map(|kind| kind.sources())
            .copied()
            .collect();
        rule.source = reader.matcher(node, &known)?;
    }
    // A script without conditions is installed as it is, so no safety net can be put around it.
    let is_bare_script = rule.script().is_some() && rule.when.is_empty() && rule.unless.is_empty();
    let guards_stop = rule.events.iter().any(|kind| kind.is_stop()) && !is_bare_script;
    rule.skip_idle = value("skip_idle").map_or(
        Ok(guards_stop && !rule.uses(ConditionKey::Reply)),
        Node::flag,
    )?;
    let can_block = guards_stop && !matches!(rule.effect, Effect::Warn);
    let written = value("max_blocks").map(Node::count).transpose()?;
    rule.max_blocks = written.or(can_block.then_some(DEFAULT_MAX_BLOCKS));
    rule.splits = rule
        .when
        .iter()
        .chain(&rule.unless)
        .any(|table| table.splits())
        || [&rule.message, &rule.instead]
            .iter()
            .any(|text| text.contains("{path}"));
    rule.tests = value("test").map_or(Ok(Vec::new()), |tests| {
        tests.items().iter().map(Test::read).collect()
    })?;
    if rule.remembers_firings() {
        let written = ["once", "when", "unless"].map(|key| {
            value(key)
                .map(|node| node.to_json().to_string())
                .unwrap_or_default()
        });
        rule.key = hash::of(&[id, &written.concat()]);
    }
    rule.stages[0].span = node.get("tool").or(node.get("source")).unwrap_or(on).span();
    number_stages(&mut rule);
    (rule.seens, rule.prompts, rule.warnings) = (reader.seens, reader.prompts, reader.warnings);
    Ok(rule)
}

/// Each condition of `[when]` is a stage, and so is each `[unless]` as a whole.
fn number_stages(rule: &mut Rule) {
    let whens = rule.when.iter_mut().flat_map(|table| &mut table.conditions);
    let unlesses = rule
        .unless
        .iter_mut()
        .filter_map(|table| table.conditions.last_mut());
    for condition in whens.chain(unlesses).take(u32::BITS as usize - 1) {
        condition.stage = 1 << rule.stages.len();
        rule.stages.push(Stage {
            key: condition.key.name(),
            span: condition.span.clone(),
        });
    }
}

fn effect(node: &Node, on: &Entry, reader: &Reader) -> Result<Effect, Problem> {
    let action = match (node.get("action"), node.get("script")) {
        (Some(action), None) => action,
        (None, Some(script)) => {
            let seconds = node
                .get("timeout")
                .map(|entry| entry.node.count())
                .transpose()?;
            let timeout = seconds.map(|seconds| Duration::from_secs(seconds as u64));
            return Ok(Effect::Script(Handler {
                timeout,
                ..Handler::shell(script.node.text()?)
            }));
        }
        (Some(_), Some(script)) => {
            return Err(Problem::new(
                &script.span(),
                "a rule has an `action` or a `script`, not both",
            ));
        }
        (None, None) => {
            return Err(Problem::new(&on.span(), "the rule has no `action`")
                .help("add one, such as action = \"block\""));
        }
    };
    Ok(
        match action.node.choice(
            "action",
            &["block", "ask", "remind", "rewrite", "warn"].map(|word| (word, word)),
        )? {
            "block" => Effect::Block,
            "ask" => Effect::Ask,
            "remind" => Effect::Remind,
            "warn" => Effect::Warn,
            _ => Effect::Rewrite(rewrite(node, action, reader)?),
        },
    )
}

fn rewrite(node: &Node, action: &Entry, reader: &Reader) -> Result<Rewrite, Problem> {
    let mut rewrite = Rewrite::default();
    if let Some(set) = node.get("set") {
        rewrite.set = set
            .node
            .entries()?
            .iter()
            .map(|entry| (entry.key.clone(), entry.node.to_json()))
            .collect();
    }
    for item in node
        .get("replace")
        .map_or(&[][..], |entry| entry.node.items())
    {
        const KEYS: [&str; 3] = ["field", "pattern", "with"];
        if let Some(entry) = item
            .entries()?
            .iter()
            .find(|entry| !KEYS.contains(&entry.key.as_str()))
        {
            return Err(Problem::unknown(&entry.key_span, "key", &entry.key, KEYS));
        }
        let missing = |key| Problem::new(&item.span, format!("`replace` needs `{key}`"));
        let [field, pattern, with] = KEYS.map(|key| {
            item.get(key)
                .map(|entry| &entry.node)
                .ok_or_else(|| missing(key))
        });
        let (field, patterns, with_node) =
            (field?.text()?, reader.patterns(pattern?, false)?, with?);
        let with = with_node.text()?;
        if let Some(name) = patterns
            .iter()
            .filter(|_| reader.checks_patterns)
            .find_map(|own| own.missing_group(with))
        {
            let problem = Problem::new(
                &with_node.span,
                format!("the pattern has no group `{name}`"),
            );
            return Err(problem
                .help("write `$$` for a dollar sign, and `${1}` for a group that letters follow"));
        }
        rewrite.replace.extend(
            patterns
                .into_iter()
                .map(|pattern| (field.to_owned(), pattern, with.to_owned())),
        );
    }
    if rewrite.set.is_empty() && rewrite.replace.is_empty() {
        let problem = Problem::new(&action.span(), "this rewrite changes nothing");
        return Err(problem
            .help("add `set = { timeout = 600000 }` or `replace = { field, pattern, with }`"));
    }
    Ok(rewrite)
}
