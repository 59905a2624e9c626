//! Rules and hooks that would do harm, or nothing, on their event.

use serde_json::json;

use crate::scratch;
use crate::scratch::LOCK;

const HANDED_OVER: [&str; 2] = ["WorktreeCreate", "WorktreeRemove"];

#[test]
fn a_rule_that_takes_over_work_cannot_be_a_shadow() {
    for event in HANDED_OVER {
        let scratch = scratch();
        scratch.write(".claude/dryhook/tree.sh", "#!/bin/sh\necho /tmp/tree\n");
        scratch.rule("tree", &format!("on = '{event}'\nscript = 'tree.sh'\n"));

        let refused = scratch.run("export --yes --shadow");
        refused.exits(2).says("tree cannot be a shadow");
        assert!(!scratch.has(LOCK));

        scratch.run("export --yes --min-client 2.1.300").exits(0);
        assert!(scratch.has(LOCK));
    }
}

#[test]
fn doctor_finds_the_live_hook_where_it_takes_over_work() {
    let is_flagged = |event: &str, command: &str| {
        let scratch = scratch();
        let group = json!({ "hooks": [{ "type": "command", "command": command }] });
        let settings = json!({ "hooks": { event: [group] } });
        scratch.write(".claude/settings.json", &settings.to_string());
        scratch.run("doctor --json").stdout.contains("takes-over")
    };

    for event in HANDED_OVER {
        assert!(is_flagged(event, "dryhook hook"));
        assert!(!is_flagged(event, "echo /tmp/tree"));
    }
    assert!(!is_flagged("Stop", "dryhook hook"));
}
