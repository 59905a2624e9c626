//! The permission mode, which transcripts record only now and then.

use serde_json::{Value, json};

use super::twin::Twin;
use super::{NONE, warn};
use crate::scratch;
use crate::scratch::{SETTINGS, Scratch};

fn with_mode_rules() -> Scratch {
    let scratch = scratch();
    for (id, mode) in [("plan", "plan"), ("edits", "acceptEdits")] {
        let conditions = format!("tool = 'Bash'\nwhen.mode = '{mode}'");
        warn(&scratch, id, "PreToolUse", &conditions);
    }
    scratch
}

fn approve_plan(twin: &mut Twin, mode: &'static str, decision: Value) {
    let result = "User has approved your plan.";
    twin.call_that("ExitPlanMode", json!({}), result, |twin, record| {
        twin.mode = mode;
        record["permissionDecision"] = decision;
    });
}

#[test]
fn an_approved_plan_returns_to_the_mode_before_it() {
    let scratch = with_mode_rules();
    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.bash("ls"), NONE);

    twin.mode = "acceptEdits";
    twin.prompt("Plan it.");
    twin.call_that("EnterPlanMode", json!({}), "ok", |twin, _| {
        twin.mode = "plan"
    });
    assert_eq!(twin.bash("ls"), ["plan"]);
    approve_plan(&mut twin, "acceptEdits", json!({ "grantScope": "once" }));
    assert_eq!(twin.bash("ls"), ["edits"]);
    twin.check_replay();
}

#[test]
fn a_mode_picked_on_approval_is_unknown_until_a_record_names_it() {
    let scratch = with_mode_rules();
    let mut twin = Twin::begin(&scratch);
    twin.mode = "plan";
    twin.prompt("Plan it.");
    approve_plan(&mut twin, "acceptEdits", Value::Null);
    assert_eq!(twin.bash("ls"), ["edits"]);
    assert_eq!(twin.replay("").stdout, "");
    assert_eq!(twin.replay("--unknown").column("why"), ["mode", "mode"]);

    twin.add(json!({ "type": "permission-mode", "permissionMode": "acceptEdits" }));
    twin.check_replay();
}

#[test]
fn a_mode_is_refused_on_an_event_that_has_none() {
    let scratch = scratch();
    warn(&scratch, "plan", "SessionStart", "when.mode = 'plan'");
    let ran = scratch.run("export --yes").exits(2);
    ran.says("does not send the mode with this event");
    assert!(!scratch.has(SETTINGS));
}
