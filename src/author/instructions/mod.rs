//! The rule that a hard line of CLAUDE.md spells out.

mod demands;

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::definition::{DraftAction, NamedDefinition, RuleDefinition};
use crate::base::words;
use crate::protocol::EventKind;
use crate::review::conditions::ConditionSet;
use crate::rule::ConditionKey;
use crate::rule::edit::one_or_all;
use demands::{Demands, GuardedPath, first_word};

/// Programs that run other commands: where one is asked for, what it runs is not forbidden.
const RUNNERS: &str = "uv poetry pipenv mise bundle";

static HARD_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let regex = concat!(
        r"(?i)\b(never|always|must|do not|don['’]t|avoid|forbidden|instead of|rather than|prefer",
        r"|only use|no)\b|, not\b|\bbefore (commit|push|finish)",
    );
    Regex::new(regex).expect("the regex is valid")
});

/// Whether the line demands something, rather than just informs.
pub fn is_hard(line: &str) -> bool {
    HARD_WORDS.is_match(line)
}

/// The rule that enforces a hard line; `None` if the line names nothing that can be checked.
pub fn rule_of(line: &str) -> Option<NamedDefinition> {
    let demands = Demands::of(line);
    let lower = line.to_lowercase();
    let wanted = demands.wanted_commands.first();

    if let Some(forbidden) = demands.forbidden_commands.first() {
        return Some(match wanted {
            // "Never run `git push` without `make test`" forbids it only until then.
            Some(check) if lower.contains("without") => {
                require_before(line, check, forbidden).named(&format!("{check} before {forbidden}"))
            }
            _ => block_commands(line, &demands).named(&format!("no {forbidden}")),
        });
    }
    if let Some(first) = demands.guarded_paths.first() {
        return guard_paths(line, &demands, first);
    }

    let check = wanted?;
    if let Some(subcommand) = gated_git_subcommand(&lower) {
        let definition = require_before(line, check, &format!("git {subcommand}"));
        return Some(definition.named(&format!("{check} before {subcommand}")));
    }
    if lower.contains("after") || lower.contains("before") {
        let definition = require_before_finishing(line, check);
        return Some(definition.named(&format!("{check} before finishing")));
    }
    None
}

/// What a line such as "lint before committing" makes wait.
fn gated_git_subcommand(lower: &str) -> Option<&'static str> {
    let (_, gated) = lower.rsplit_once("before")?;
    ["commit", "push"]
        .into_iter()
        .find(|subcommand| gated.contains(subcommand))
}

/// Blocks the command unless the check has run since the last change to a file.
fn require_before(line: &str, check: &str, command: &str) -> RuleDefinition {
    RuleDefinition {
        unless: vec![runs(check).seen_since(ConditionSet::any_write())],
        ..RuleDefinition::blocking(runs(command), line)
    }
}

/// Blocks the end of a turn that changed a file, and has not run the check since.
fn require_before_finishing(line: &str, check: &str) -> RuleDefinition {
    let unchecked_change = ConditionSet::any_write().seen_since(json!(["turn", runs(check)]));
    RuleDefinition::new(EventKind::Stop, DraftAction::Block, line).when(unchecked_change)
}

fn block_commands(line: &str, demands: &Demands) -> RuleDefinition {
    let when = ConditionSet::of(ConditionKey::Runs, one_or_all(&demands.forbidden_commands));
    prohibition(line, demands, when, ConditionKey::Writes)
}

/// The verb of the first path decides what is forbidden for all of them.
fn guard_paths(line: &str, demands: &Demands, first: &GuardedPath) -> Option<NamedDefinition> {
    let key = match first.verb.as_deref() {
        Some("commit") if demands.excused_paths.is_empty() => ConditionKey::Args,
        None | Some("run" | "commit") => return None,
        Some("read" | "open") => ConditionKey::Reads,
        Some("delete" | "remove") => ConditionKey::Deletes,
        Some(_) => ConditionKey::Writes,
    };

    let globs: Vec<&str> = demands.guarded_paths.iter().map(|path| path.glob).collect();
    let when = if key == ConditionKey::Args {
        // A commit does not name its files, so they are stopped when they are staged.
        runs("git add").and(key, one_or_all(&globs))
    } else {
        ConditionSet::of(key, one_or_all(&globs))
    };

    let title = match demands.excused_paths.first() {
        Some(only) if first.glob == "*" => format!("only {only}"),
        _ => format!("guard {}", first.glob),
    };
    Some(prohibition(line, demands, when, key).named(&title))
}

/// Blocks what meets `when`, with the line's alternative and exceptions. `path_key` is the
/// condition that names an excused path.
fn prohibition(
    line: &str,
    demands: &Demands,
    when: ConditionSet,
    path_key: ConditionKey,
) -> RuleDefinition {
    let mut definition = RuleDefinition::blocking(when, line);
    definition.instead = demands.wanted_commands.first().cloned();

    if let Some(program) = definition.instead.as_deref().map(first_word)
        && words::listed(RUNNERS, program)
    {
        let through_runner = ConditionSet::of(ConditionKey::Via, program);
        definition.unless.push(through_runner);
    }
    for command in &demands.excused_commands {
        definition.unless.push(runs(command));
    }
    for path in &demands.excused_paths {
        definition.unless.push(ConditionSet::of(path_key, path));
    }
    definition
}

fn runs(command: &str) -> ConditionSet {
    ConditionSet::of(ConditionKey::Runs, command)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn check(line: &str, key: &str, expected: Value) {
        assert!(is_hard(line), "{line}");
        let definition = json!(rule_of(line).map(|named| named.definition));
        assert_eq!(definition[key], expected, "{line}");
    }

    #[test]
    fn hard_lines_become_conditions() {
        for (line, when) in [
            (
                "Never run `go build` directly; use `make build`.",
                json!({ "runs": "go build" }),
            ),
            ("Use pnpm, not npm.", json!({ "runs": "npm" })),
            (
                "Always use `uv` instead of `pip` or `python`",
                json!({ "runs": ["pip", "python"] }),
            ),
            (
                "NEVER use git push --force on shared branches",
                json!({ "runs": "git push --force" }),
            ),
            (
                "Do not edit `api/gen/` by hand.",
                json!({ "writes": "api/gen/" }),
            ),
            ("Never read `.env`.", json!({ "reads": ".env" })),
            (
                "Always run `make lint` before committing.",
                json!({ "runs": "git commit" }),
            ),
        ] {
            check(line, "when", when);
        }
    }

    #[test]
    fn exceptions_become_unless() {
        for (line, when, unless) in [
            (
                "Never run `rm -rf` outside `build/`.",
                json!({ "runs": "rm -rf" }),
                json!({ "writes": "build/" }),
            ),
            (
                "Do not edit files outside `src/`.",
                json!({ "writes": "*" }),
                json!({ "writes": "src/" }),
            ),
            (
                "Never use `npm`, except `npm run`.",
                json!({ "runs": "npm" }),
                json!({ "runs": "npm run" }),
            ),
        ] {
            check(line, "when", when);
            check(line, "unless", unless);
        }
    }

    #[test]
    fn other_lines_become_no_rule() {
        let double_negation = "Don't forget to run `cargo fmt`. Never skip `make lint`.";
        check(double_negation, "on", Value::Null);
        check(
            "Always prefer small, readable functions.",
            "on",
            Value::Null,
        );
        assert!(!is_hard("The API lives in `api/`."));
    }
}
