//! Firings grouped by the shape of their command or path.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Reviewed, phrases};
use crate::base::{glob, path};
use crate::facts::{Act, Facts};
use crate::replay::Recording;
use crate::rule::ConditionKey;
use crate::rule::{EvalMode, Rule};
use crate::shell::options::{self, Arg, Args};
use crate::shell::{Access, Command};

/// Operands that say what a command is for, rather than which file it is about.
const TELLING: &[&str] = &["./...", ".", "/", "-"];

pub struct Group {
    pub shape: Shape,
    /// A recording's index and a step.
    pub members: Vec<(usize, u32)>,
    pub suspects: usize,
}

#[derive(Clone)]
pub struct Shape {
    pub text: String,
    /// Conditions that single the shape out, for an `[unless]`.
    pub conditions: Option<Value>,
    /// The outermost wrapper, in the syntax of `runs`.
    pub via: Option<String>,
}

/// The largest first.
pub fn groups(rule: &Rule, recordings: &[Arc<Recording>], results: &[Reviewed]) -> Vec<Group> {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for (index, (recording, result)) in recordings.iter().zip(results).enumerate() {
        for (firing, suspect) in result.firings(recording) {
            let mut shape = shape(rule, &recording.facts(firing.step));
            if let Some(suspect) =
                suspect.filter(|_| recording.step(firing.step).event.calls().is_empty())
            {
                shape.text = format!("{}: {}", shape.text, suspect.reason);
            }
            let group = groups.entry(shape.text.clone()).or_insert(Group {
                shape,
                members: Vec::new(),
                suspects: 0,
            });
            group.members.push((index, firing.step));
            group.suspects += usize::from(suspect.is_some());
        }
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}

/// The act that the rule is about in this event.
pub fn act<'a>(rule: &Rule, facts: &Facts<'a>) -> Act<'a> {
    let mut act = rule.judge(facts, None, EvalMode::Explain).act;
    if let Some(call) = act.call.filter(|_| act.command.is_none()) {
        let text = call.command.as_deref().unwrap_or_default();
        let found = phrases::command_patterns(rule)
            .iter()
            .find_map(|pattern| pattern.find(text));
        let holds_match = |act: &Act| {
            act.command
                .zip(found.as_ref())
                .is_some_and(|((_, own), found)| own.span.contains(&found.start))
        };
        act = call
            .acts()
            .filter(holds_match)
            .last()
            .unwrap_or_else(|| main_act(call));
    }
    act
}

fn shape(rule: &Rule, facts: &Facts) -> Shape {
    let is_about_files = [
        ConditionKey::Writes,
        ConditionKey::Deletes,
        ConditionKey::Reads,
        ConditionKey::Content,
    ]
    .into_iter()
    .any(|key| rule.uses(key));
    shape_of(&self::act(rule, facts), facts, is_about_files)
}

/// The act that says most about a call: its first command that does more than look around.
pub fn main_act(call: &crate::facts::CallFacts) -> Act<'_> {
    let is_wrapper = |act: &Act| {
        act.command
            .is_some_and(|(index, _)| act.commands().iter().any(|inner| inner.via == Some(index)))
    };
    let weight = |act: &Act| match act.command.map(|(_, command)| command) {
        Some(command)
            if is_wrapper(act)
                || matches!(
                    command.program(),
                    "" | "cd" | "echo" | "export" | "set" | "sleep"
                ) =>
        {
            2
        }
        Some(command) if crate::shell::is_read_only(&name(command)) => 1,
        _ => 0,
    };
    call.acts().min_by_key(weight).unwrap_or(call.whole())
}

pub fn shape_of(act: &Act, facts: &Facts, prefers_file: bool) -> Shape {
    let via = act.wrappers().last().map(name);
    let plain = |text: &str, conditions| Shape {
        text: text.into(),
        conditions,
        via: None,
    };
    match (
        act.command
            .filter(|_| !prefers_file || act.target.is_none()),
        act.target,
        act.call,
    ) {
        (Some((_, command)), ..) if !command.words.is_empty() => {
            let (mut runs, mut shown, mut args) = (name(command), name(command), Vec::new());
            let mut skipped = runs.split(' ').count() - 1;
            for arg in Args::of(&command.words) {
                match arg {
                    Arg::Operand(_) if skipped > 0 => skipped -= 1,
                    Arg::Flag { .. } if skipped > 0 => {}
                    Arg::Flag { name, value } => {
                        let value = value.map_or("", |value| {
                            if value == "/dev/null" {
                                " /dev/null"
                            } else {
                                " …"
                            }
                        });
                        shown += &format!(" {name}{value}");
                        runs += &format!(" {}{}", glob::escape(name), value.trim_end_matches(" …"));
                    }
                    Arg::Operand(word)
                        if TELLING.contains(&word.text.as_str()) || word.text.ends_with("/...") =>
                    {
                        let is_exact = TELLING.contains(&word.text.as_str());
                        args.push(if is_exact {
                            word.text.as_str()
                        } else {
                            "*/..."
                        });
                        shown += &if shown.ends_with("*/...") {
                            String::new()
                        } else {
                            format!(" {}", args[args.len() - 1])
                        };
                    }
                    Arg::Operand(_) => shown += if shown.ends_with('…') { "" } else { " …" },
                }
            }
            let text = via
                .as_ref()
                .map_or(shown.clone(), |via| format!("{via} {shown}"));
            Shape {
                text,
                conditions: Some(json!({ "runs": runs, "args": args.first(), "via": via })),
                via,
            }
        }
        (_, Some(target), _) => {
            let name = facts
                .session
                .project
                .name(&target.path, &facts.event.context.home);
            let folder = glob::escape(&name[..name.len() - path::name(&name).len()]);
            let file = path::name(&name)
                .rsplit_once('.')
                .filter(|(stem, _)| !stem.is_empty() && !folder.is_empty());
            let file = file.map_or(glob::escape(path::name(&name)), |(_, extension)| {
                format!("*.{extension}")
            });
            let anchor = if folder.is_empty() || folder.starts_with('/') {
                "/"
            } else {
                ""
            };
            plain(
                &format!("{folder}{file}"),
                Some(json!({ key_of(target.access): format!("{anchor}{folder}{file}") })),
            )
        }
        (.., Some(call)) => plain(&call.call.tool, Some(json!({ "tool": call.call.tool }))),
        _ => plain(facts.event.kind.name(), None),
    }
}

pub fn key_of(access: Access) -> &'static str {
    match access {
        Access::Read => "reads",
        Access::Write | Access::Delete => "writes",
    }
}

/// The program with its subcommand, such as `go build` or `npm run test`.
pub fn name(command: &Command) -> String {
    let program = command.program();
    let is_word = |text: &&str| {
        text.starts_with(char::is_lowercase)
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "-:".contains(c))
    };
    let mut operands = Args::of(&command.words)
        .operands()
        .map(|word| word.text.as_str())
        .take_while(is_word);
    let has_subcommands = options::valued(program, None).is_some() && program != "rm";
    let first = operands
        .next()
        .filter(|first| has_subcommands || matches!(*first, "run" | "exec"));
    let has_second = |first: &&str| {
        matches!(
            (program, *first),
            ("npm" | "pnpm" | "yarn" | "bun", "run") | ("gh" | "aws", _) | (_, "compose")
        )
    };
    let second = first.filter(has_second).and_then(|_| operands.next());
    [glob::escape(program).as_str()]
        .into_iter()
        .chain(first)
        .chain(second)
        .collect::<Vec<_>>()
        .join(" ")
}
