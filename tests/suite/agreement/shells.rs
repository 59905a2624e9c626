//! Commands that run outside the Bash tool.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, export_for_new_client, gate, warn};
use crate::scratch::bash_fields;
use crate::{blocking, scratch};

fn monitor(twin: &mut Twin, command: &str) -> Vec<String> {
    let input = json!({ "command": command, "description": "Watch" });
    twin.call("Monitor", input, "ok")
}

#[test]
fn a_monitor_counts_as_bash_whatever_other_rules_are_installed() {
    for has_gate in [false, true] {
        let scratch = scratch();
        let conditions = "tool = 'Bash'\nwhen.runs = 'rm'";
        warn(&scratch, "before", "PreToolUse", conditions);
        warn(&scratch, "after", "PostToolUse", conditions);
        if has_gate {
            // A gate hears of every tool, which widens the exported matchers.
            gate(&scratch, "Stop", "unless.seen = { runs = 'make' }");
        }

        let mut twin = Twin::begin(&scratch);
        assert_eq!(monitor(&mut twin, "rm -r build"), ["before", "after"]);
        assert_eq!(monitor(&mut twin, "echo rm"), NONE);
        twin.check_replay();
    }
}

#[test]
fn a_monitors_command_is_seen() {
    let scratch = scratch();
    let seen = "unless.seen = { tool = 'Bash', runs = 'make' }";
    gate(&scratch, "Stop", seen);

    let mut twin = Twin::begin(&scratch);
    twin.bash("ls");
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.prompt("Build it.");
    monitor(&mut twin, "make");
    assert_eq!(twin.stop("Built."), NONE);
    twin.check_replay();
}

#[test]
fn a_skills_inline_command_is_refused_by_a_rule_that_blocks_or_asks() {
    for action in ["block", "ask"] {
        let scratch = scratch();
        let rule = blocking("when.runs = 'git push'").replace("block", action);
        scratch.rule("push", &rule);
        export_for_new_client(&scratch);

        let event = "PreSkillShellCommand";
        let refused = scratch.hook(event, bash_fields("1", "git push"));
        let refused = refused.exits(0).says("No.");
        assert!(!refused.stdout.contains("\"ask\""), "{}", refused.stdout);
        refused.says("deny");

        let passed = scratch.hook(event, bash_fields("2", "git status"));
        passed.exits(0).gives_no_reply();
    }
}
