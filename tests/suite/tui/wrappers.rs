//! `wrappers` that change while the TUI is open.

use super::open_story;
use crate::{blocking, scratch_with_session};

#[test]
fn a_new_wrapper_is_seen_through_at_once() {
    let scratch = scratch_with_session(&["go build", "with-env go build"]);
    let test = "[[test]]\nexpect = 'fire'\ncommand = 'with-env go build'";
    scratch.rule("go", &blocking(&format!("when.runs = 'go build'\n{test}")));
    let mut pty = open_story(&scratch);
    pty.sees("✗ 1 block").sees("0/1");

    scratch.write(".claude/dryhook.toml", "wrappers = ['with-env']");
    pty.sees("✗ 2 block").loses("0/1");
}
