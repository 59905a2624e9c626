//! The guard templates, on more spellings than a template has room for.
//!
//! Each guard has a file in `guards/`. A line there is `fire` or `pass`, and then a command, or
//! `@Tool path` for a file tool. `⏎` stands for a line break.

use std::fs;

use dryhook::replay::ScriptPolicy;
use dryhook::replay::check::{TestResult, run_test};
use dryhook::rule::{Rule, Test, templates};
use serde_json::json;

use crate::in_repository;

fn test_of(line: &str) -> Test {
    let (expect, call) = line.split_once(' ').unwrap();
    let fields = match call.strip_prefix('@').and_then(|call| call.split_once(' ')) {
        Some((tool, path)) => {
            json!({ "expect": expect, "tool": tool, "input": { "file_path": path } })
        }
        None => json!({ "expect": expect, "command": call.replace('⏎', "\n") }),
    };
    Test::from_json(&fields).unwrap()
}

#[track_caller]
fn check(guard: &str) {
    let rule = Rule::parse(guard, templates::named(guard).unwrap().text).unwrap();
    let file = in_repository(&format!("tests/suite/rules/guards/{guard}.txt"));
    let cases = fs::read_to_string(file).unwrap();

    let mut failed = Vec::new();
    for line in cases.lines().filter(|line| !line.is_empty()) {
        let result = run_test(&rule, &test_of(line), &[].into(), &ScriptPolicy::default());
        if result != TestResult::Passed {
            failed.push(line);
        }
    }
    assert!(failed.is_empty(), "should:\n{}", failed.join("\n"));
}

#[test]
fn conventional_commits() {
    check("conventional-commits");
}

#[test]
fn no_destroying_data() {
    check("no-destroying-data");
}

#[test]
fn no_discarding_work() {
    check("no-discarding-work");
}

#[test]
fn no_pipe_to_shell() {
    check("no-pipe-to-shell");
}

#[test]
fn no_reading_secrets() {
    check("no-reading-secrets");
}

#[test]
fn no_risky_delete() {
    check("no-risky-delete");
}

#[test]
fn no_skipping_checks() {
    check("no-skipping-checks");
}

#[test]
fn protect_rules() {
    check("protect-rules");
}

#[test]
fn stay_in_project() {
    check("stay-in-project");
}
