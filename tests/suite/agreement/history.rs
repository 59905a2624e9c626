//! Whose calls a `seen` counts, and since when.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, gate, warn};
use crate::scratch;

fn hand_over(twin: &mut Twin, agent: &'static str) {
    twin.agent = Some(agent);
    twin.user_record("Help out.", json!({}));
}

#[test]
fn same_agent_leaves_out_the_calls_of_others() {
    let scratch = scratch();
    for (id, same_agent) in [("own", true), ("any", false)] {
        let seen = format!("when.seen = {{ runs = 'make', same_agent = {same_agent} }}");
        let conditions = format!("when.runs = 'git commit'\n{seen}");
        warn(&scratch, id, "PreToolUse", &conditions);
    }

    let mut twin = Twin::begin(&scratch);
    hand_over(&mut twin, "a1");
    twin.bash("make");
    assert_eq!(twin.bash("git commit"), ["any", "own"]);
    hand_over(&mut twin, "a2");
    assert_eq!(twin.bash("git commit"), ["any"]);
    twin.agent = None;
    assert_eq!(twin.bash("git commit"), ["any"]);
    twin.check_replay();
}

#[test]
fn a_subagent_that_stops_answers_only_for_its_own_calls() {
    let scratch = scratch();
    gate(&scratch, "SubagentStop", "when.seen = { writes = '*.rs' }");

    let mut twin = Twin::begin(&scratch);
    twin.write("a.rs");
    hand_over(&mut twin, "a1");
    twin.bash("ls");
    assert_eq!(twin.stop("Looked."), NONE);
    hand_over(&mut twin, "a2");
    twin.write("b.rs");
    assert_eq!(twin.stop("Wrote."), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_count_since_the_last_firing_lasts_over_a_resume() {
    let scratch = scratch();
    let seen = "when.seen = { runs = 'make', at_least = 3, since = 'fired' }";
    warn(&scratch, "third", "PostToolUse", seen);

    let mut twin = Twin::begin(&scratch);
    let mut firings: Vec<_> = (0..4).map(|_| twin.bash("make").len()).collect();
    twin.stop("Done.");
    twin.resume();
    twin.prompt("Go on.");
    firings.extend((0..3).map(|_| twin.bash("make").len()));

    assert_eq!(firings, [0, 0, 1, 0, 0, 1, 0]);
    twin.check_replay();
}
