//! What a script may approve, and how a rule's tests tell one verdict from another.

use serde_json::json;

use crate::scratch::Scratch;
use crate::{blocking, scratch, scratch_with_session};

const COMMANDS: [&str; 3] = [
    "git status",
    "git status && rm -r src",
    "git status; git status -s",
];

/// Saves a rule whose script gives this decision on each line that runs `git status`.
fn decide_on_status(scratch: &Scratch, decision: &str, tests: &str) {
    let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": decision });
    let reply = json!({ "hookSpecificOutput": output });
    let script = format!("#!/bin/sh\ncat >/dev/null\necho '{reply}'\n");
    scratch.write(".claude/dryhook/decide.sh", &script);
    let rule = "on = 'PreToolUse'\nscript = 'decide.sh'\nwhen.runs = 'git status'";
    scratch.rule("status", &format!("{rule}\n{tests}"));
}

fn test_of(command: &str, expect: &str) -> String {
    format!("[[test]]\ncommand = '{command}'\nexpect = '{expect}'\n")
}

#[test]
#[cfg(unix)]
fn an_approval_needs_every_act_to_meet_the_conditions_and_a_denial_only_one() {
    for (decision, verdict, expected) in [
        ("allow", "allow", [true, false, true]),
        ("deny", "block", [true, true, true]),
    ] {
        let scratch = scratch_with_session(&COMMANDS);
        decide_on_status(&scratch, decision, "");
        scratch.export();
        let rows = scratch.run("replay s.jsonl --json --run-scripts").rows();

        for (index, command) in COMMANDS.into_iter().enumerate() {
            let id = format!("toolu_{index}");
            let reply = scratch.bash("PreToolUse", &id, command).exits(0).stdout;
            assert_eq!(reply.contains(decision), expected[index], "{command}");

            let row = rows.iter().find(|row| row["tool_use_id"] == id);
            let replayed = row.is_some_and(|row| row["verdict"] == verdict);
            assert_eq!(replayed, expected[index], "{command}");
        }
    }
}

#[test]
fn a_test_that_names_a_verdict_passes_on_that_one_alone() {
    let scratch = scratch();
    let tests = ["fire", "block", "ask", "allow", "pass"].map(|expect| test_of("rm a", expect));
    let conditions = format!("when.runs = 'rm'\n{}", tests.concat());
    scratch.rule("rm", &blocking(&conditions));

    let passed = scratch.run("test --json").exits(1).column("passed");
    assert_eq!(passed, ["true", "true", "false", "false", "false"]);
}

#[test]
#[cfg(unix)]
fn a_test_sees_that_an_approval_is_withheld() {
    let scratch = scratch();
    let tests = [
        test_of(COMMANDS[0], "allow"),
        test_of(COMMANDS[0], "block"),
        test_of(COMMANDS[1], "allow"),
        test_of(COMMANDS[1], "pass"),
    ];
    decide_on_status(&scratch, "allow", &tests.concat());

    let ran = scratch.run("test --json --run-scripts").exits(1);
    assert_eq!(ran.column("passed"), ["true", "false", "false", "true"]);
}
