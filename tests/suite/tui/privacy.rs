//! Privacy mode.

use super::open_story;
use crate::{blocking, scratch_with_session};

#[test]
fn no_pane_shows_a_secret() {
    let command = "curl -H 'Authorization: Bearer FAKEpw01' --client-secret FAKEpw02 /home/alice/x";
    let scratch = scratch_with_session(&[command]);
    let test = "[[test]]\nexpect = 'pass'\ncommand = 'PASS=FAKEpw03 make'";
    let conditions = format!("when.command = 'Bearer'\nwhen.args = '*02'\n{test}");
    scratch.rule("r", &blocking(&conditions));

    let mut pty = open_story(&scratch);
    pty.sees("Why #1 fires").sees("FAKEpw03");
    pty.press("P").loses("FAKE").loses("alice");
    pty.press("v")
        .sees("Payload")
        .sees("hook_event_name")
        .loses("FAKE");
}
