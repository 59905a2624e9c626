//! A mark masks what privacy mode masks, also outside of command lines.

use serde_json::json;

use super::mark;
use crate::scratch;
use crate::scratch::Scratch;
use crate::story::{CallResult, Story};

fn marked_with(pattern: &str) -> Scratch {
    let scratch = scratch();
    let head = "on = 'PostToolUse'\naction = 'block'\nmessage = 'No.'";
    scratch.rule("r", &format!("{head}\nwhen.output = '{pattern}'"));
    let output = CallResult::Ok("failed with X=hunter and q8Zr2LmX");
    Story::begin(&scratch)
        .prompt("Go.")
        .call_with("Bash", json!({ "command": "make" }), output)
        .save(&scratch);

    mark(&scratch, "r", 0, "right");
    scratch
}

#[test]
fn an_output_keeps_only_the_values_that_the_verdict_needs() {
    let rule = marked_with("failed").read_rule("r");
    assert!(rule.contains("failed with X=XXXXXX and XXXXXXXX"), "{rule}");

    let rule = marked_with("X=h").read_rule("r");
    assert!(rule.contains("failed with X=hunter and XXXXXXXX"), "{rule}");
}
