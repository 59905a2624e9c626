//! Rules and hooks that would do harm, or nothing, on their event.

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
