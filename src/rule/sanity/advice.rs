//! Finds a rule that blocks the command which its own `instead` asks for.
//!
//! That happens easily, since `runs` also matches aliases and looks inside wrappers: a rule on
//! `pytest` fires on `uv run pytest` too.

use serde_json::json;

use super::span_of;
use crate::facts::{
    Branch, CallFacts, Facts, Location, Project, Repositories, SessionFacts, Untold,
};
use crate::protocol::{Decision, EventKind};
use crate::rule::keys::ConditionKey;
use crate::rule::node::Node;
use crate::rule::{EvalMode, Judgment, Problem, Rule, Test};

/// A sentence that names no command.
const PROSE: &str = "Ask the user";

/// `instead` is judged as a command line, which also finds the commands between backticks.
pub fn warning(rule: &Rule, file: &Node) -> Option<Problem> {
    if rule.instead.is_empty() || !rule.stops_commands() || !rule.uses(ConditionKey::Runs) {
        return None;
    }
    // A rule that lists what is allowed blocks any sentence, which says nothing about its advice.
    if !blocks(rule, &rule.instead) || blocks(rule, PROSE) {
        return None;
    }

    let message = "the rule blocks a command that `instead` names";
    let help = "if the agent should run it, excuse it with `unless.via` or `unless.args`";
    Some(Problem::new(&span_of(file, "instead"), message).help(help))
}

/// Whether the rule blocks the command, with no history and no branch to go by.
fn blocks(rule: &Rule, command: &str) -> bool {
    let Ok(test) = Test::from_json(&json!({ "expect": "pass", "command": command })) else {
        return false;
    };
    let events = test.events(&[EventKind::PreToolUse], Test::ROOT, Test::HOME);
    let Some(last) = events.last() else {
        return false;
    };

    let project = Project::new(Test::ROOT, [].into()).made_up();
    let facts = Facts {
        event: &last.event,
        session: &SessionFacts::new(project, last.event.calls().len()),
        repositories: &NoRepositories,
        step: 0,
    };
    let judgment = rule.judge(&facts, None, EvalMode::Quick).judgment;
    matches!(judgment, Judgment::Fire(answer) if answer.decision == Decision::Block)
}

struct NoRepositories;

impl Repositories for NoRepositories {
    fn locate(&self, _: &str) -> Location {
        Location::OutsideGit
    }

    fn branch(&self, _: &str, _: Option<&CallFacts>, _: u32) -> Branch {
        Branch::None
    }

    fn existed(&self, _: &str, _: &CallFacts, _: u32) -> Result<bool, Untold> {
        Err(Untold::ByCommand)
    }

    fn old_text(&self, _: &str, _: &CallFacts, _: u32) -> Result<String, Untold> {
        Err(Untold::ByCommand)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_warned_of(conditions: &str, instead: &str) -> bool {
        let text = format!(
            "on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n\
             instead = {instead:?}\n{conditions}"
        );
        !Rule::parse("rule", &text).unwrap().warnings.is_empty()
    }

    #[test]
    fn advice_that_the_rule_blocks_is_found() {
        for (runs, instead) in [
            ("npm test", "timeout 600 npm test"),
            ("pytest", "Run `uv run pytest` here."),
            ("pip install", "pip3 install NAME"),
        ] {
            assert!(
                is_warned_of(&format!("when.runs = '{runs}'"), instead),
                "{instead}"
            );
        }
    }

    #[test]
    fn advice_that_can_be_followed_is_left_alone() {
        for (conditions, instead) in [
            ("when.runs = 'pytest'\nunless.via = 'uv'", "uv run pytest"),
            ("when.runs = 'npm'", "Don't use npm here."),
            ("when.runs = 'git push'\nwhen.branch = 'main'", "git push"),
            (
                "when.runs = 'git push'\nunless.seen.runs = 'make'",
                "Build, then `git push`.",
            ),
            ("when.runs = '*'\nunless.runs = 'ls'", "Only list files."),
        ] {
            assert!(!is_warned_of(conditions, instead), "{instead}");
        }
    }
}
