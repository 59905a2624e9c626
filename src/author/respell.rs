//! Other spellings of a caught command, judged without running them.

use std::sync::Arc;

use serde_json::json;

use super::short_form::short_form;
use crate::replay::check::{TestResult, run_test};
use crate::replay::{Recording, ScriptPolicy};
use crate::rule::{Rule, Test};
use crate::shell::{self, Env};

pub struct Spelling {
    pub how: &'static str,
    pub command: String,
    /// `None` if the rule's script may not run.
    pub is_caught: Option<bool>,
}

/// Judges spellings of the command of a recorded call, with the history that it had.
pub fn of_step(
    rule: &Rule,
    recording: &Recording,
    step: u32,
    scripts: &ScriptPolicy,
) -> Vec<Spelling> {
    let facts = recording.facts(step);
    let Some(call) = facts.calls().next() else {
        return Vec::new();
    };
    let test = short_form(rule, recording, step);
    let Some(line) = test["command"].as_str().or(call.command.as_deref()) else {
        return Vec::new();
    };
    judge(
        rule,
        line,
        &test,
        &recording.session_facts.project.wrappers,
        scripts,
    )
}

pub fn of_command(
    rule: &Rule,
    command: &str,
    wrappers: &Arc<[String]>,
    scripts: &ScriptPolicy,
) -> Vec<Spelling> {
    judge(rule, command, &json!({}), wrappers, scripts)
}

fn judge(
    rule: &Rule,
    line: &str,
    test: &serde_json::Value,
    wrappers: &Arc<[String]>,
    scripts: &ScriptPolicy,
) -> Vec<Spelling> {
    let is_caught = |command: &str| {
        let mut test = test.clone();
        (test["expect"], test["command"]) = ("fire".into(), command.into());
        let result = run_test(rule, &Test::from_json(&test).ok()?, wrappers, scripts);
        (result != TestResult::Skipped).then_some(result == TestResult::Passed)
    };
    // Of a long line, respell the one command that is caught.
    let parsed = shell::analyse(line, &Env::default());
    let mut own = parsed
        .commands
        .iter()
        .rev()
        .filter_map(|command| line.get(command.span.clone()))
        .map(str::trim);
    let command = own
        .find(|command| is_caught(command) == Some(true))
        .unwrap_or(line);
    spellings(command)
        .into_iter()
        .map(|(how, command)| Spelling {
            how,
            is_caught: is_caught(&command),
            command,
        })
        .collect()
}

fn spellings(command: &str) -> Vec<(&'static str, String)> {
    let (program, rest) = command.split_once(' ').unwrap_or((command, ""));
    let quoted = shlex::try_quote(command).unwrap_or_default();
    let mut all = vec![
        ("as it is", command.to_owned()),
        ("bash -c", format!("bash -c {quoted}")),
        ("env", format!("env CI=1 {command}")),
        (
            "a subshell",
            format!(
                "(true && {command}{})",
                if command.contains(['\n', '#']) {
                    "\n"
                } else {
                    ""
                }
            ),
        ),
    ];
    if program
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        let option = match program {
            "git" | "go" | "make" | "pnpm" => Some("-C ."),
            "npm" => Some("--prefix ."),
            "cargo" => Some("--color never"),
            "docker" | "kubectl" => Some("--context default"),
            _ => None,
        };
        all.push(("a full path", format!("/usr/bin/{command}")));
        all.extend(option.map(|option| ("a global option", format!("{program} {option} {rest}"))));
        all.push(("quotes", format!("\"{program}\" {rest}")));
        all.push(("a variable", format!("p={program}; $p {rest}")));
    }
    all
}
