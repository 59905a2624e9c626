//! The rule language.

mod changes;
mod commands;
mod drafts;
mod errors;
mod files;
mod globs;
mod guards;
mod history;
mod powershell;
mod programs;
mod readings;
mod remote;
mod skill;
mod syntax;
mod targets;
mod unparsed;
mod values;

use dryhook::replay::ScriptPolicy;
use dryhook::replay::check::{TestResult, run_test};
use dryhook::rule::{Rule, Test};
use serde_json::{Value, json};

use crate::blocking;
use crate::scratch::with_fields;

/// Whether a blocking rule with these conditions fires on an event, which is written as a
/// `[[test]]` is. The project has `with-env` as a wrapper of its own.
fn fires(conditions: &str, event: Value) -> bool {
    let rule = Rule::parse("rule", &blocking(conditions))
        .unwrap_or_else(|problem| panic!("{conditions}: {problem:?}"));
    let test = Test::from_json(&with_fields(event, json!({ "expect": "fire" }))).unwrap();
    let wrappers = ["with-env".to_owned()].into();

    run_test(&rule, &test, &wrappers, &ScriptPolicy::default()) == TestResult::Passed
}

fn fires_on_command(conditions: &str, command: &str) -> bool {
    fires(conditions, json!({ "command": command }))
}

/// The conditions hold on each of the first commands, and on none of the second.
#[track_caller]
fn check(conditions: &str, firing: &[&str], passing: &[&str]) {
    for command in firing {
        assert!(
            fires_on_command(conditions, command),
            "{conditions} passes: {command}"
        );
    }
    for command in passing {
        assert!(
            !fires_on_command(conditions, command),
            "{conditions} fires: {command}"
        );
    }
}
