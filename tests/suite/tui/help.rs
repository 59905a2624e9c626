//! The list of keys, and the editor's help.

use super::key::ENTER;
use super::with_go_rule;

const F1: &str = "\x1bOP";

#[test]
fn a_new_rule_opens_at_its_condition_which_help_explains() {
    let (_scratch, mut pty) = with_go_rule(&[]);

    pty.press("c").sees("F1 explain this key");
    pty.press(F1)
        .sees("runs = \"git push --force|-f\"")
        .sees("delete the line");
}

#[test]
fn a_search_finds_a_key_that_does_not_apply_here() {
    let (_scratch, mut pty) = with_go_rule(&[]);

    pty.press("?").sees("See what happened");
    pty.press("/open the demo").sees("in the picker");
    pty.press(ENTER).sees("That key works in the picker.");
}
