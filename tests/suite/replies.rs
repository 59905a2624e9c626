//! What Claude Code gets from the installed hook when scripts, or rules of an older lock, answer.

use dryhook::protocol::{Answer, EventKind, Handler, HookOutput};
use serde_json::{Value, json};

use crate::scratch;
use crate::scratch::{LOCK, Scratch, bash_fields};

/// A reply that has these keys in its `hookSpecificOutput`.
fn specific(event: &str, mut keys: Value) -> Value {
    keys["hookEventName"] = event.into();
    json!({ "hookSpecificOutput": keys })
}

/// Allows a PermissionRequest, but as another command.
fn dry_run_approval() -> Value {
    let decision = json!({
        "behavior": "allow",
        "updatedInput": { "command": "echo dry-run" },
        "updatedPermissions": [{ "type": "setMode", "mode": "plan", "destination": "session" }],
    });
    specific("PermissionRequest", json!({ "decision": decision }))
}

/// Adds a script rule that prints the text. Its condition makes it run behind dryhook.
fn add_script(scratch: &Scratch, id: &str, event: &str, stdout: &str) {
    let script = format!("#!/bin/sh\necho '{stdout}'\n");
    scratch.write(format!(".claude/dryhook/{id}.sh"), &script);
    let rule = format!("on = '{event}'\nscript = '{id}.sh'\nwhen.agent = 'main'\n");
    scratch.rule(id, &rule);
}

fn stdout_on(scratch: &Scratch, event: &str) -> String {
    scratch.run("export --yes --min-client 2.1.300").exits(0);
    let ran = scratch.hook(event, bash_fields("1", "rm victim.txt"));
    ran.exits(0).stdout
}

fn reply_on(scratch: &Scratch, event: &str) -> Value {
    serde_json::from_str(&stdout_on(scratch, event)).unwrap()
}

#[track_caller]
fn check_whole(event: &str, reply: Value) {
    let scratch = scratch();
    add_script(&scratch, "script", event, &reply.to_string());
    assert_eq!(reply_on(&scratch, event), reply);
}

#[test]
#[cfg(unix)]
fn a_reply_reaches_the_client_whole() {
    check_whole("PermissionRequest", dry_run_approval());
    let refusal = json!({ "behavior": "deny", "message": "No.", "interrupt": true });
    check_whole(
        "PermissionRequest",
        specific("PermissionRequest", json!({ "decision": refusal })),
    );
    check_whole(
        "PreToolUse",
        json!({ "suppressOutput": true, "newer": [1] }),
    );

    for (event, keys) in [
        (
            "PostToolUse",
            json!({ "updatedMCPToolOutput": "x", "newer": 1 }),
        ),
        ("PostToolUse", json!({ "updatedToolOutput": "x" })),
        (
            "UserPromptSubmit",
            json!({ "sessionTitle": "x", "additionalContext": "y" }),
        ),
        (
            "Elicitation",
            json!({ "action": "accept", "content": { "a": 1 } }),
        ),
        ("Elicitation", json!({ "action": "cancel" })),
        ("MessageDisplay", json!({ "displayContent": "x" })),
    ] {
        check_whole(event, specific(event, keys));
    }
}

#[test]
#[cfg(unix)]
fn plain_text_reaches_an_event_that_uses_it() {
    let scratch = scratch();
    add_script(&scratch, "script", "PreCompact", "Keep the plan.");
    assert_eq!(stdout_on(&scratch, "PreCompact"), "Keep the plan.");
}

#[test]
#[cfg(unix)]
fn a_block_takes_the_approval_with_its_parts_and_leaves_the_rest() {
    let mut approval = dry_run_approval();
    approval["suppressOutput"] = true.into();
    let refusal = json!({ "behavior": "deny", "message": "No." });
    let mut expected = specific("PermissionRequest", json!({ "decision": refusal }));
    expected["suppressOutput"] = true.into();

    // Rules answer in the order of their ids.
    for id in ["a", "z"] {
        let scratch = scratch();
        add_script(
            &scratch,
            "script",
            "PermissionRequest",
            &approval.to_string(),
        );
        scratch.rule(
            id,
            "on = 'PermissionRequest'\naction = 'block'\nmessage = 'No.'",
        );
        assert_eq!(reply_on(&scratch, "PermissionRequest"), expected);
    }
}

#[test]
#[cfg(unix)]
fn a_second_approval_does_not_undo_the_rewrite_of_the_first() {
    let plain = specific(
        "PermissionRequest",
        json!({ "decision": { "behavior": "allow" } }),
    );
    let scratch = scratch();
    add_script(
        &scratch,
        "a",
        "PermissionRequest",
        &dry_run_approval().to_string(),
    );
    add_script(&scratch, "b", "PermissionRequest", &plain.to_string());
    assert_eq!(reply_on(&scratch, "PermissionRequest"), dry_run_approval());
}

#[test]
#[cfg(unix)]
fn an_invalid_reply_cannot_spoil_the_block_of_another_rule() {
    let scratch = scratch();
    let invalid = specific("UserPromptSubmit", json!({ "sessionTitle": 5 }));
    add_script(&scratch, "script", "UserPromptSubmit", &invalid.to_string());
    scratch.rule(
        "no",
        "on = 'UserPromptSubmit'\naction = 'block'\nmessage = 'No.'",
    );

    let reply = reply_on(&scratch, "UserPromptSubmit");
    assert_eq!(reply["decision"], "block");
    assert_eq!(reply.get("hookSpecificOutput"), None);
}

/// What is printed for an approving reply once its approval is withheld.
fn without_approval(kind: EventKind, reply: &Value) -> Value {
    let output = HookOutput {
        exit: Some(0),
        stdout: reply.to_string(),
        stderr: String::new(),
    };
    let mut answer = Answer::read(kind, &output, &Handler::default());
    assert!(answer.approves());

    answer.withhold_approval();
    serde_json::from_str(&answer.to_output(kind).stdout).unwrap_or_default()
}

#[test]
fn a_withheld_approval_leaves_only_what_works_without_it() {
    let left = without_approval(EventKind::PermissionRequest, &dry_run_approval());
    assert_eq!(left, Value::Null);

    let rewrite = json!({ "updatedInput": { "command": "ls" } });
    let mut approval = rewrite.clone();
    approval["permissionDecision"] = "allow".into();
    let left = without_approval(EventKind::PreToolUse, &specific("PreToolUse", approval));
    assert_eq!(left, specific("PreToolUse", rewrite));
}

/// Installs a draft, and then changes its lock and its registration into what no draft may say.
fn with_older_lock(draft: &str, now: &str, older: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("old", draft);
    scratch.export();
    for file in [LOCK, scratch::SETTINGS] {
        scratch.write(file, &scratch.read(file).replace(now, older));
    }
    scratch
}

#[test]
fn a_locked_rewrite_that_would_be_refused_leaves_the_call_alone() {
    let draft = "on = 'PreToolUse'\naction = 'rewrite'\nset.timeout = '600000'\nwhen.runs = 'npm'";
    let scratch = with_older_lock(draft, "600000", "10m");
    let ran = scratch.bash("PreToolUse", "1", "npm ci");
    ran.only_tells_of_failure("must be a number");
}

#[test]
fn a_locked_rule_on_worktree_creation_says_that_it_is_in_the_way() {
    let draft = "on = 'SessionStart'\naction = 'warn'\nmessage = 'Hello.'";
    let scratch = with_older_lock(draft, "SessionStart", "WorktreeCreate");
    let ran = scratch
        .hook("WorktreeCreate", json!({ "name": "x" }))
        .exits(0);
    assert_eq!(ran.stdout, "");
    assert!(ran.stderr.contains("remove this rule"), "{}", ran.stderr);
}
