//! The page of the installed rules.

use super::with_go_rule;

#[test]
fn an_exported_rule_is_listed() {
    let (scratch, mut pty) = with_go_rule(&[]);
    pty.press("V").sees("No rule is installed");

    scratch.export();
    pty.press("r").sees("enforced");
}
