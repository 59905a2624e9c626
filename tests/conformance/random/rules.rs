//! Random rules. Each has one leading condition on one event, and consecutive seeds go through
//! every pair of the two that a rule file accepts.

use dryhook::protocol::EventKind::{self, *};
use dryhook::rule::{ConditionKey, Rule, keys};

use super::dice::Dice;
use super::plan::PlannedRule;
use crate::rig::action_rule;

const RULES_IN_A_PLAN: usize = 24;
const TRIES: usize = 20;

/// The rules of a seed.
pub fn generate(seed: u64, dice: &mut Dice) -> Vec<PlannedRule> {
    let pairs = accepted_pairs();
    // A stride spreads one plan's rules over all events.
    let stride = pairs.len().div_ceil(RULES_IN_A_PLAN);
    let own = pairs.iter().skip(seed as usize % stride).step_by(stride);

    let mut rules = Vec::new();
    for (index, &(event, key)) in own.enumerate() {
        let id = format!("r{index:02}");
        let mut tries = (0..TRIES).map(|_| rule(&id, event, key, dice));
        rules.extend(tries.find(is_accepted));
    }
    rules
}

fn accepted_pairs() -> Vec<(EventKind, ConditionKey)> {
    let mut pairs = Vec::new();
    for &event in EventKind::ALL.iter().filter(|event| event.is_replayed()) {
        for key in all_keys() {
            let mut plain_rules = values(key).iter().map(|value| PlannedRule {
                id: "any".into(),
                on: event.to_string(),
                action: mildest_action(event).into(),
                rest: format!("when.{} = {value}", key.name()),
            });
            if plain_rules.any(|rule| is_accepted(&rule)) {
                pairs.push((event, key));
            }
        }
    }
    pairs
}

fn all_keys() -> Vec<ConditionKey> {
    let names = keys::CONDITION.iter().map(|key| key.name);
    names.filter_map(ConditionKey::named).collect()
}

fn is_accepted(rule: &PlannedRule) -> bool {
    let text = action_rule(&rule.id, &rule.on, &rule.action, &rule.rest);
    Rule::parse(&rule.id, &text).is_ok()
}

fn rule(id: &str, event: EventKind, key: ConditionKey, dice: &mut Dice) -> PlannedRule {
    let mut action = mildest_action(event);
    let mut lines = Vec::new();
    // A call that is refused tells less, so few rules refuse one.
    match (event, dice.roll()) {
        (PreToolUse, 0..6) if is_narrow(key) => action = "block",
        (PreToolUse, 6..10) if is_narrow(key) => action = "ask",
        (PreToolUse, 10..16) if is_narrow(key) => {
            action = "rewrite";
            lines.push("replace = { field = 'command', pattern = 'a.py', with = 'b.md' }".into());
        }
        (PostToolUse | PostToolUseFailure, 0..15) => action = "block",
        (Stop | SubagentStop, 0..30) => {
            action = "block";
            lines.push("max_blocks = 1".into());
        }
        _ => {}
    }

    if dice.percent(12) {
        let stretch = dice.pick(&["turn", "compaction", "session"]);
        lines.push(format!("once = '{stretch}'"));
    }
    if event.is_stop() && dice.percent(30) {
        lines.push("skip_idle = false".into());
    }

    lines.push(format!("when.{}", condition(key, dice)));
    if dice.percent(40) {
        let table = dice.pick(&["when", "unless"]);
        let other = dice.pick(&all_keys());
        lines.push(format!("{table}.{}", condition(other, dice)));
    }
    PlannedRule {
        id: id.into(),
        on: event.to_string(),
        action: action.into(),
        rest: lines.join("\n"),
    }
}

fn mildest_action(event: EventKind) -> &'static str {
    if event.takes_context() && !event.is_stop() {
        "remind"
    } else {
        "warn"
    }
}

fn is_narrow(key: ConditionKey) -> bool {
    use ConditionKey::*;
    matches!(key, Runs | Args | Writes | Reads | Content | Via | Deletes)
}

fn condition(key: ConditionKey, dice: &mut Dice) -> String {
    format!("{} = {}", key.name(), dice.pick(values(key)))
}

/// Values, as TOML, that some of the random sessions' events meet and others do not.
fn values(key: ConditionKey) -> &'static [&'static str] {
    match key {
        ConditionKey::Runs => &[
            "'touch'",
            "'git commit'",
            "'cat|stat'",
            "'mkdir -p'",
            "'ls'",
        ],
        ConditionKey::Args => &["'*.py'", "'src*'", "'-q'"],
        ConditionKey::Text => &["'alpha|beta'", "'TODO'"],
        ConditionKey::FlagValue => &["{ '-m|--message' = 'alpha|TODO' }", "{ -c = '^fix-[12]' }"],
        ConditionKey::Env => &["{ A = '1' }", "{ 'A|B' = '*' }"],
        ConditionKey::Names => &["'src/**'", "'*.md'", "'/a.py'"],
        ConditionKey::PipedFrom => &["'cat'", "'echo'"],
        ConditionKey::Via => &["'env'", "'timeout'"],
        ConditionKey::Writes => &["'src/**'", "'*.py'", "'/a.py'", "'docs/'", "'*'"],
        ConditionKey::Creates => &["'*.py'", "'src/'", "'*'"],
        ConditionKey::Removed => &["'1'", "'alpha|TODO'"],
        ConditionKey::Deletes => &["'*.py'", "'src/'"],
        ConditionKey::Reads => &["'src/**'", "'*.md'", "'/a.py'"],
        ConditionKey::Content => &["'TODO'", "'alpha|beta'"],
        ConditionKey::Command => &["'&&'", "'^git'", "'cd '"],
        ConditionKey::Input => &["{ file_path = 'src' }", "{ command = 'py' }"],
        ConditionKey::Has => &["'timeout'", "'file_path'", "'pattern'"],
        ConditionKey::Tool => &[
            "'Bash'",
            "'Edit|Write'",
            "'Agent'",
            "'Monitor'",
            "'.*Edit|G.*'",
        ],
        ConditionKey::Failed => &["true", "false"],
        ConditionKey::Output => &["'No such file'", "'alpha|TODO'", "'Switched'"],
        ConditionKey::Prompt => &["'^deploy'", "'deploy'", "'fix'"],
        ConditionKey::Reply => &["'done'", r"'\?$'", "'^$'"],
        ConditionKey::Cwd => &["'src'", "'.'", "'lib'"],
        ConditionKey::Branch => &["'main'", "'feat'", "['fix-*', 'worktree-*']"],
        ConditionKey::Worktree => &["true", "false"],
        ConditionKey::Agent => &["'main'", "'general-purpose'", "'Explore'"],
        ConditionKey::Mode => &["'default'", "'plan'", "'acceptEdits'"],
        ConditionKey::Seen => &[
            "{ writes = 'src/**' }",
            "{ writes = '*.py', since = { runs = 'stat', failed = false } }",
            "{ runs = 'git commit', since = 'turn' }",
            "{ runs = 'git commit', branch = 'main' }",
            "{ writes = '*', same_agent = true }",
            "{ failed = true, at_least = 2 }",
            "{ same_command = true }",
            "{ runs = 'ls|cat|git', same_command = true, since = { creates = '*' } }",
            "{ reads = '*', same_path = true }",
            "{ tool = 'Bash', at_least = 3, since = 'fired' }",
            "{ tool = 'Agent', since = 'compaction' }",
        ],
        ConditionKey::All => &["[{ runs = 'touch' }, { args = '*.py' }]", "{ cwd = 'src' }"],
        ConditionKey::Not => &["{ cwd = '.' }", "{ agent = 'main' }", "{ writes = '*' }"],
    }
}
